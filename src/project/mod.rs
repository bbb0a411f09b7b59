//! From a compilation database to the units that Clang can parse.

mod unit;

pub use unit::{Compiler, Language, Pass, Unit};
