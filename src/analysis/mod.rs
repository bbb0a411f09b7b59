//! Pure functions of the facts and the IR.

pub mod conditionals;
pub mod directives;
pub mod layout;
pub mod models;
pub mod pass;
pub mod points_to;
pub mod reachability;
pub mod residency;
pub mod value_flow;
