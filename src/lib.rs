//! hipcheck finds host/device mistakes in HIP and CUDA C++. `docs/architecture.md` is the map.

pub mod analysis;
pub mod cache;
pub mod cli;
pub mod coverage;
pub mod dataflow;
pub mod facts;
pub mod finding;
pub mod frontend;
pub mod ir;
pub mod pipeline;
mod plugin;
pub mod project;
pub mod report;
pub mod rules;
pub mod settings;
pub mod sharing;
mod sync;
pub mod worker;
