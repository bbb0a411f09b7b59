//! Where each object lives, and whether the side that uses it can reach it there. A client of `points_to`.
//!
//! ```cpp
//! __global__ void twice(float* p) { *p *= 2; }          // requires: the device dereferences arg0
//! void run(float* p, bool on) { if (on) twice<<<1, 1>>>(p); }   // the same, if arg1 != 0
//! int main() { float x; run(&x, true); }                // `x` is pageable, so the precondition is violated
//! ```
//!
//! A use of a pointer becomes a [`Precondition`] of its function, and each call rewrites it in the caller's terms until
//! the pointer's origin is known. It is violated only if every object that the pointer may name is out of reach.
//!
//! Along a path, the lattice is the sets of [`Grant`](evidence::Grant)s of each object, joined by union.

mod callers;
mod client;
mod evidence;
mod grants;
mod invariants;
mod precondition;
mod presumption;
mod region;
mod settle;
mod statistics;
mod stores;
mod summary;
mod unit;

pub use evidence::{CallCondition, Evidence, Exemption};
pub use invariants::{FieldUse, Fields, Functions, Invariant, UnitFields, Verdict};
pub use precondition::{Precondition, Requirement, UnitTarget};
pub use region::Region;
pub use statistics::{Statistics, UnknownOrigin};
pub use summary::{FunctionSummary, MAX_PRECONDITIONS};
pub use unit::{Analysis, Export, Import, Linkage, SavedState, Violation, analyse};
