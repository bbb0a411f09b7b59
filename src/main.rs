use std::process::ExitCode;

/// It replaces `malloc` too, and Clang allocates a great deal.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == "--worker") {
        return hipcheck::pipeline::worker();
    }
    hipcheck::cli::main()
}
