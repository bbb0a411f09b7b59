//! What a function does to memory, in terms of its inputs.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::contents::{Contents, Fill};
use super::object::{Object, Storage};
use super::path_condition::PathCondition;
use super::state::MemoryState;
use super::value::Value;
use crate::dataflow::reachable;

/// It keeps the cost of a call from growing with the code behind it.
pub const MAX_WRITES: usize = 16384;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary<ClientSummary> {
    pub memory: MemoryEffects,
    pub client: ClientSummary,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MemoryEffects {
    pub result: Value,
    /// To the objects that the caller can reach.
    pub writes: Vec<(Object, Rc<Contents>)>,
    /// It wrote to too much, so its arguments are treated as an opaque function's.
    pub writes_unknown: bool,
    pub runs_opaque_code: bool,
    pub invalidates_globals: bool,
    pub never_returns: bool,
    /// What must hold of its inputs for it to return.
    pub returns_if: PathCondition,
    /// It calls or launches a parameter, so it is worth summarizing again for a known one.
    pub calls_parameter: bool,
}

impl MemoryEffects {
    pub(super) fn at_exit(memory: &MemoryState, condition: &PathCondition, result: Value) -> Self {
        let preexisting = memory.objects.keys().filter(|object| object.is_preexisting());
        let mut writes = Vec::new();
        reachable(preexisting.chain(result.pointers().map(|pointer| &pointer.object)), |&object, next| {
            if let Some(contents) = memory.objects.get(object) {
                next.extend(contents.successors());
                writes.push((object.clone(), contents.clone()));
            }
        });
        let mut effects = Self {
            result,
            writes,
            runs_opaque_code: memory.ran_opaque_code,
            invalidates_globals: memory.globals_invalidated,
            returns_if: condition.for_callers().unwrap_or_default(),
            ..Self::default()
        };
        if effects.writes.len() > MAX_WRITES {
            effects.forget_writes();
        }
        effects
    }

    fn forget_writes(&mut self) {
        (self.writes, self.writes_unknown, self.result) = (Vec::new(), true, Value::Unknown);
    }

    /// A few rounds over `last(node->next)` see only short lists. It also returns for longer ones, with a later node.
    pub(super) fn allow_for_deeper_recursion(&mut self) {
        self.returns_if = PathCondition::default();
        if self.result.pointers().count() > 1 && self.result.pointers().any(|it| it.object.is_loaded_from_argument()) {
            self.result = Value::Unknown;
        }
    }

    /// Forgets which constraint leads to which value. Around a recursion, `c ? 1 : (c ? 1 : …)` would grow for ever.
    pub fn widen(&mut self) {
        let widen =
            |value: &mut Value| *value = value.alternatives().into_iter().cloned().fold(Value::Undefined, Value::join);
        widen(&mut self.result);
        for (_, contents) in &mut self.writes {
            for binding in &mut Rc::make_mut(contents).bindings {
                if let Fill::Scalar(value) = &mut binding.fill {
                    widen(value);
                }
            }
        }
        self.returns_if = PathCondition::default();
    }

    /// What is true of a function whichever of two definitions is linked.
    pub fn common_to(mut self, other: &Self) -> Self {
        let storages = |result: &Value| -> Vec<Storage> { result.pointers().map(|it| it.object.storage()).collect() };
        // Both may end in `return malloc(n);`.
        let allocate_alike = storages(&self.result) == storages(&other.result)
            && self.result.sole_pointer().is_some_and(|pointer| !pointer.object.is_input())
            && !other.result.may_be_unknown();
        if self.result != other.result && !allocate_alike {
            self.result = Value::Unknown;
        }
        if self.writes != other.writes {
            self.forget_writes();
        }
        if self.returns_if != other.returns_if {
            self.returns_if = PathCondition::default();
        }
        self.writes_unknown |= other.writes_unknown;
        self.runs_opaque_code |= other.runs_opaque_code;
        self.invalidates_globals |= other.invalidates_globals;
        self.never_returns &= other.never_returns;
        self
    }
}
