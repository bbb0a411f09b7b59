//! What is kept between runs. It is keyed on content, and anything doubtful is a miss.

mod inputs;
mod store;

pub use inputs::{Input, Inspector, Seen};
pub use store::{Store, build_identity, clean, digest, remove_temporary_folders, write_header};
