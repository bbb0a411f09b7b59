//! Pure functions of the facts.

pub mod conditionals;
pub mod dialect;
pub mod directives;
pub mod emission;
pub mod layout;
pub mod memory;
pub mod models;
pub mod pass;
pub mod scope;
pub mod spelling;
pub mod target;
