//! Processes that do what may crash, hang or run out of memory, so that it costs one unit.

mod message;
mod process;
mod serve;

pub use process::{Fault, Limits, PASSED_VARIABLES, Worker, kill_all};
pub use serve::{Inbox, answer, serve};
