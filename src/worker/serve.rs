//! The inside of a worker.

use std::io;
use std::process::ExitCode;
use std::sync::mpsc::{Receiver, channel};

use rustix::process::{Signal, getpid, kill_process};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message;
use super::process::PANIC_STATUS;

/// Clang recurses on deep expressions and templates, and the analyses as deeply as calls nest. Only what is touched is
/// ever mapped.
const STACK_BYTES: usize = 256 << 20;

pub struct Inbox(Receiver<Vec<u8>>);

impl Inbox {
    /// None once the parent is done.
    pub fn receive<T: DeserializeOwned>(&self) -> Option<T> {
        message::decode(&self.0.recv().ok()?).ok()
    }
}

/// Runs `work` until the parent closes the worker's input, or dies.
pub fn serve(work: fn(Inbox)) -> ExitCode {
    let _ = rustix::thread::set_name(c"hipcheck-worker");
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        signal_hook::low_level::exit(PANIC_STATUS);
    }));
    let (messages, received) = channel();
    let work = move || {
        work(Inbox(received));
        std::process::exit(1);
    };
    if std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).is_err() {
        return ExitCode::FAILURE;
    }
    while message::receive_bytes(io::stdin()).is_ok_and(|bytes| messages.send(bytes).is_ok()) {}
    let _ = kill_process(getpid(), Signal::KILL);
    ExitCode::SUCCESS
}

pub fn answer(message: &impl Serialize) {
    if message::send(io::stdout().lock(), message).is_err() {
        std::process::abort();
    }
}
