//! Where every pointer comes from, and which side follows it.
//!
//! Each function is interpreted once over its control-flow graph, with symbols for its inputs, and leaves a summary:
//! what it returns, what it writes, and what it needs of which pointer under which conditions. A call or a launch
//! applies the callee's summary. A need that meets a pointer of the wrong kind, on every alternative, is a hazard.

mod binding;
mod calls;
mod contents;
mod doubts;
mod effect;
mod escape;
mod function;
mod guard;
mod join;
mod launch;
mod modelled;
mod needs;
mod object;
mod operation;
mod program;
mod state;
mod story;
mod summary;
mod unseen;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use doubts::Doubts;
pub use effect::{Effect, Need};
pub use object::{Kind, Origin, Region};
pub use program::Program;
pub use story::{Captured, Event};
pub use summary::Summary;
pub use value::Pointer;

use crate::facts::Key;

/// The summaries of other units' functions.
pub type Imports = FxHashMap<Key, Arc<Summary>>;

pub struct Hazard {
    pub effect: Effect,
    /// It is presumed only because nothing is seen to call this function.
    pub unless_called: Option<Key>,
}

pub struct Export {
    pub key: Key,
    pub name: String,
    pub summary: Arc<Summary>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    pub key: Key,
    pub name: String,
    /// It is given memory of the device, or its result goes there.
    pub meets_device_memory: bool,
}

pub struct Analysis {
    pub hazards: Vec<Hazard>,
    pub exports: Vec<Export>,
    pub imports: Vec<Import>,
    pub doubts: Doubts,
}
