//! hipcheck finds host/device mistakes in HIP and CUDA C++. `docs/architecture.md` is the map.

pub mod analysis;
pub mod cli;
pub mod facts;
pub mod finding;
pub mod pipeline;
pub mod project;
pub mod report;
pub mod rules;
pub mod settings;
