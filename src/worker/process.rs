//! Starts a worker, and holds it to its limits.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::message;
use crate::sync::lock;

/// Nothing else of the environment reaches Clang.
pub const PASSED_VARIABLES: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "LD_LIBRARY_PATH"];
/// A worker leaves with this status if its Rust code panics.
pub(super) const PANIC_STATUS: i32 = 101;
const WATCH_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Pid>> {
    lock(&RUNNING)
}

/// No worker can start or end afterwards, so the process has to exit.
pub fn kill_all() {
    let workers = running();
    for worker in workers.iter() {
        let _ = kill_process(*worker, Signal::KILL).and_then(|()| waitpid(Some(*worker), WaitOptions::empty()));
    }
    std::mem::forget(workers);
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("could not start a worker: {0}")]
    NotStarted(io::Error),
    #[error("it took longer than the limit of {} s", .0.as_secs())]
    TooSlow(Duration),
    #[error("it needed more than the limit of {} of memory", bytesize::ByteSize(*.0))]
    TooLarge(u64),
    #[error("its worker was killed, perhaps because the machine ran out of memory")]
    Killed,
    #[error("Clang crashed ({0})")]
    Crashed(String),
    #[error("hipcheck has a bug: {0}")]
    Panicked(String),
}

pub struct Worker {
    child: Child,
    limits: Limits,
    /// Its standard error.
    last_words: File,
}

impl Worker {
    /// `role` is the flag that tells the program which kind of worker to be.
    pub fn start(program: &Path, role: &str, limits: Limits) -> Result<Self, Fault> {
        Self::spawn(program, role, limits).map_err(Fault::NotStarted)
    }

    /// With the whole time limit to itself.
    pub fn ask<T: DeserializeOwned>(&mut self, message: &impl Serialize) -> Result<T, Fault> {
        self.ask_until(message, Instant::now().checked_add(self.limits.time))
    }

    fn spawn(program: &Path, role: &str, limits: Limits) -> io::Result<Self> {
        let variables = PASSED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let last_words = File::from(memfd_create("hipcheck-worker", MemfdFlags::CLOEXEC)?);
        let mut workers = running();
        let mut command = Command::new(program);
        command
            .arg0("hipcheck")
            .arg(role)
            .env_clear()
            .envs(variables)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::from(last_words.try_clone()?));
        let child = command.spawn()?;
        workers.push(Pid::from_child(&child));
        Ok(Self { child, limits, last_words })
    }

    pub fn ask_until<T: DeserializeOwned>(
        &mut self,
        message: &impl Serialize,
        deadline: Option<Instant>,
    ) -> Result<T, Fault> {
        let (Some(input), Some(output)) = (&self.child.stdin, &self.child.stdout) else { return Err(Fault::Killed) };
        let mut pipes = Pipes { input, output, pid: self.child.id(), limits: self.limits, deadline, fault: None };
        let answer = rustix::io::ioctl_fionbio(input, true)
            .map_err(io::Error::from)
            .and_then(|()| message::send(&mut pipes, message));
        match (answer.and_then(|()| message::decode(&message::receive_bytes(&mut pipes)?)), pipes.fault) {
            (Ok(answer), _) => Ok(answer),
            (_, Some(fault)) => Err(fault),
            _ => Err(match self.stop() {
                Ok(status) if status.signal() == Some(Signal::KILL.as_raw()) => Fault::Killed,
                Ok(status) if status.code() == Some(PANIC_STATUS) => Fault::Panicked(self.last_words()),
                Ok(status) => Fault::Crashed(status.to_string()),
                Err(error) => Fault::Crashed(error.to_string()),
            }),
        }
    }

    fn last_words(&mut self) -> String {
        let words = self.last_words.rewind().and_then(|()| io::read_to_string(&self.last_words));
        words.unwrap_or_else(|error| error.to_string()).trim().to_owned()
    }

    fn stop(&mut self) -> io::Result<std::process::ExitStatus> {
        let pid = Pid::from_child(&self.child);
        let mut workers = running();
        workers.retain(|worker| *worker != pid);
        self.child.kill()?;
        drop(workers);
        self.child.wait()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// Reads and writes that give up once the worker is past a limit.
struct Pipes<'a> {
    input: &'a std::process::ChildStdin,
    output: &'a std::process::ChildStdout,
    pid: u32,
    limits: Limits,
    deadline: Option<Instant>,
    fault: Option<Fault>,
}

impl Pipes<'_> {
    fn wait(&mut self, pipe: PollFd) -> io::Result<()> {
        while !matches!(poll(&mut [pipe.clone()], Some(&WATCH_INTERVAL)), Ok(1..)) {
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                self.fault = Some(Fault::TooSlow(self.limits.time));
            } else if self.resident_bytes().is_some_and(|bytes| bytes > self.limits.memory_bytes) {
                self.fault = Some(Fault::TooLarge(self.limits.memory_bytes));
            } else {
                continue;
            }
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(())
    }

    fn resident_bytes(&self) -> Option<u64> {
        let pages: u64 =
            std::fs::read_to_string(format!("/proc/{}/statm", self.pid)).ok()?.split(' ').nth(1)?.parse().ok()?;
        Some(pages * rustix::param::page_size() as u64)
    }
}

impl Read for Pipes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(PollFd::new(self.output, PollFlags::IN))?;
        Ok(rustix::io::read(self.output, buffer)?)
    }
}

impl io::Write for Pipes<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.wait(PollFd::new(self.input, PollFlags::OUT))?;
        Ok(rustix::io::write(self.input, buffer)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
