//! Where a value may ever get to, by any assignments and calls in any order.
//!
//! ```cpp
//! void Pool::set_hook(Hook given) { hook = given; }
//! void Pool::add(float* p) { hook(p); }              // so `p` may get to the parameter of `pin`
//! void set_up(Pool& pool) { pool.set_hook(pin); }
//! ```
//!
//! Each unit gives a graph of its assignments, and the lattice is the sets of its nodes. One node stands for a field in
//! all objects, for a parameter in all calls, and for a pointer along with what it points to. That is far coarser than
//! `points_to`, but needs no call path, so it can tell whether two functions that never meet may share a value.

mod build;
mod search;

use serde::{Deserialize, Serialize};

pub use self::search::reaching_registration;
use super::points_to::ArgumentSlot;
use crate::facts::Key;

/// A global or a function goes by the id of its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Node {
    Global(u64),
    Field(Key),
    Argument(u64, ArgumentSlot),
    /// A local or a register of a function.
    Own(u64, u32),
    /// The address of a function.
    Code(u64),
    /// The code of all that override this method, or of this class's call operators.
    AnyCode(Key),
    /// The objects of a closure.
    Closure(Key),
    /// The arguments of the calls at this offset of this function, where the callee is not known.
    Arguments(Key, u32),
    /// The pointers that are registered or queried.
    Registered,
    /// Whatever is passed to a callee that is not known, or not defined.
    Unseen,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Edge {
    from: Node,
    to: Node,
    /// Both name the same memory, so a pointer that is stored through `to` can be loaded through `from`.
    is_alias: bool,
}

/// A call of whatever code gets to `callee`.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct IndirectCall {
    callee: Node,
    arguments: Node,
    result: Option<Node>,
}

/// One unit's part.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FlowGraph {
    edges: Vec<Edge>,
    /// Pointers are stored through these.
    written: Vec<Node>,
    calls: Vec<IndirectCall>,
    /// With the number of their parameters.
    functions: Vec<(u64, usize)>,
}
