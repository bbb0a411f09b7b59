//! What the program does about signals.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;
use signal_hook::iterator::Signals;

use super::console::Console;
use super::progress::Bar;
use super::{Result, Status};
use crate::pipeline;
use crate::report::write;

const INTERRUPTS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

/// A write past `ulimit -f` then fails as on a full disk, where it would end the process and leave half a file.
pub fn survive_size_limit() -> io::Result<()> {
    flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// Runs `work` under a progress bar. From here on a signal stops the workers and ends the process.
pub fn supervised<T>(work: impl FnOnce(&Bar) -> std::result::Result<T, pipeline::Error>) -> Result<T> {
    let bar = Bar::new();
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in INTERRUPTS {
        flag::register(signal, Arc::clone(&interrupted))?;
    }
    let mut signals = Signals::new(INTERRUPTS)?;
    let watched_bar = bar.clone();
    std::thread::Builder::new().spawn(move || {
        if signals.forever().next().is_some() {
            give_up(&watched_bar);
        }
    })?;
    let result = work(&bar);
    // A terminal signals the workers too, and their deaths may end the work before that thread has woken.
    if interrupted.load(Ordering::SeqCst) {
        give_up(&bar);
    }
    bar.clear();
    Ok(result?)
}

fn give_up(bar: &Bar) -> ! {
    let _no_more_writes = write::pause();
    pipeline::interrupt();
    bar.clear();
    Console::standard().error("interrupted; the check is incomplete");
    std::process::exit(Status::Trouble as i32)
}
