//! The only place that parses C++: worker processes around the wrapper.

mod extract;
mod ffi;
mod job;
mod process;
mod worker;

pub use extract::Extraction;
pub use ffi::{Tree, Vocabulary, wrapper};
pub use job::{Job, Mode, Order, Parsed, Reply};
pub use process::{Fault, Limits, PASSED_VARIABLES, Worker, kill_all};
pub use worker::serve;
