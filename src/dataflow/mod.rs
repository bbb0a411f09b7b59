//! The iteration that analyses share: a fixed-point solver, a driver for summaries, and a graph search.

mod forward;
mod search;
mod solver;
mod summaries;

pub use forward::forward;
pub use search::reachable;
pub use solver::{Exhausted, Lattice, Schedule};
pub use summaries::{Summaries, Summarizer};
