//! What the rules share.

pub mod candidate;
pub mod context;
pub mod copying;
pub mod gaps;
pub mod witness;
pub mod wrong_side_use;
