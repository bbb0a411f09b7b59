use std::process::ExitCode;

/// It replaces `malloc` too, and Clang allocates a great deal.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let as_worker = std::env::args_os().nth(1).and_then(|role| hipcheck::pipeline::serve_as_worker(&role));
    as_worker.unwrap_or_else(hipcheck::cli::main)
}
