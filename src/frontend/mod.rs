//! The only place that parses C++: what a worker does with the wrapper.

mod dialect;
mod extract;
mod ffi;
mod job;
mod lowered;
mod scope;
mod session;
mod spelling;

pub use extract::Extraction;
pub use ffi::{Tree, Vocabulary, wrapper};
pub use job::{CodegenRequest, Mode, PARSER_ROLE, ParseJob, Parsed, Reply};
pub use session::serve;
