//! Where every pointer comes from, and which side follows it.
//!
//! Each function is interpreted once over its control-flow graph, with symbols for its inputs, and leaves a summary:
//! what it returns, what it writes, and what it needs of which pointer under which conditions. A call or a launch
//! applies the callee's summary. A need that meets a pointer of the wrong kind, on every alternative, is a hazard.

mod binding;
mod callers;
mod calls;
mod census;
mod contents;
mod effect;
mod escape;
mod evidence;
mod function;
mod grants;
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

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use census::{Census, Limit, Untraced};
pub use effect::{Effect, Home, Need};
pub use evidence::{Condition, Evidence, Excuse};
pub use object::{Kind, MAX_DEPTH, Origin, Region};
pub use program::Program;
pub use story::{Captured, Event};
pub use summary::{MAX_EFFECTS, MAX_WRITES, Summary};
pub use value::Pointer;

use crate::facts::{Key, Site};

/// What a unit is told of the others.
#[derive(Default)]
pub struct Linkage {
    /// Of the functions that it calls.
    pub summaries: FxHashMap<Key, Arc<Summary>>,
    /// For its own functions that they call: what holds at all of those calls.
    pub callers: FxHashMap<Key, Vec<Condition>>,
}

pub struct Hazard {
    pub effect: Effect,
    /// It is presumed only because nothing is seen to call this function.
    pub unless_called: Option<Key>,
    /// It is excused if the project has all the evidence of any one list.
    pub unless: Vec<Vec<Evidence>>,
}

pub struct Export {
    pub key: Key,
    pub name: String,
    pub summary: Arc<Summary>,
    /// Its callers in this unit guard it by something that those in other units may not.
    pub is_guarded: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    pub key: Key,
    pub name: String,
    /// Of its declaration.
    pub site: Site,
    /// It is given memory of the device, or its result goes there.
    pub meets_device_memory: bool,
    /// What holds at all of the unit's calls of it.
    pub conditions: Vec<Condition>,
}

pub struct Analysis {
    pub hazards: Vec<Hazard>,
    pub exports: Vec<Export>,
    pub imports: Vec<Import>,
    pub evidence: BTreeSet<Evidence>,
    pub census: Census,
}
