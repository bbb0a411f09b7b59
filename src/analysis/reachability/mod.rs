//! Which side has, emits and uses each function and variable.
//!
//! ```cpp
//! __host__ __device__ inline void log() { puts("x"); }  // exists on both sides
//! __global__ void step() { if (false) log(); }          // a root; its reference is dead, so `log` is not emitted
//! ```
//!
//! The lattice is the sets of symbols. Each set is what a search of the references finds from some roots.

mod cycles;
pub mod emission;
mod referrers;
pub mod target;

pub use cycles::Cycles;
pub use referrers::Referrers;
