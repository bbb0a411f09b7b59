//! The long comparisons with an oracle. `scripts/test --test sweeps` runs them, and so does CI.

#[path = "../common/mod.rs"]
mod common;
#[path = "../support/mod.rs"]
mod support;

mod nvcc;
mod plugin;
mod project_generator;
mod reference;
