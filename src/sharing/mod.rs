//! Parses the headers that units share just once.
//!
//! A quick scan guesses what to precompile, in whatever order and for whichever units. Nothing rests on that guess:
//! after each parse, `Fit` checks that the unit would have seen the same without the precompiled header, and if not
//! the unit tries a smaller one.

mod architectures;
mod condition;
mod fit;
mod manifest;
mod plan;
mod scan;

pub use architectures::distinct_architectures;
pub use fit::{Fit, Misfit};
pub use manifest::Manifest;
pub use plan::{Plan, plans_for, pool_of};
pub use scan::Scanner;
