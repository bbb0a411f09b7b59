//! Parses the headers that units share just once, and one architecture for all that a unit cannot tell apart.
//!
//! A quick scan guesses what to precompile, in whatever order and for whichever units. Nothing rests on that guess:
//! after each parse, `Fit` checks that the unit would have seen the same without the precompiled header, and if not
//! the unit tries a smaller one.

mod architectures;
mod condition;
mod fit;
mod macros;
mod manifest;
mod names;
mod order;
mod plan;
mod pragmas;
mod scan;

pub use architectures::{Distinctions, WATCHED_MACRO, varies_with_architecture};
pub use fit::{Fit, Misfit, library_folders};
pub use manifest::Manifest;
pub use plan::{Plan, flags_of, plans_for, pool_of};
pub use scan::Scanner;
