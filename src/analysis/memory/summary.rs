//! What a function does, in terms of its inputs.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::effect::{Effect, Need, Verdict};
use super::evidence::Grant;
use super::guard::Guard;
use super::object::{Kind, Object, Region, mix};
use super::state::State;
use super::value::Value;
use crate::facts::Side;

// These keep the cost of a call from growing with the code behind it. Past them, findings are lost, never made up.
pub const MAX_EFFECTS: usize = 4096;
pub const MAX_WRITES: usize = 16384;
const MAX_GUARDS_PER_POINTER: usize = 16;
const MAX_RIVALS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub effects: Vec<Effect>,
    pub result: Value,
    pub writes: Vec<(Object, Arc<Contents>)>,
    /// It wrote to too much, so its arguments are treated as an unknown function's.
    pub writes_unknown: bool,
    pub runs_unseen_code: bool,
    pub loses_globals: bool,
    pub registers_unknown: bool,
    pub never_returns: bool,
    /// The parameters that bound an index. If one is zero, the function is taken to follow nothing.
    pub counts: Vec<usize>,
    /// What must hold of its inputs for it to return.
    pub returns_if: Guard,
    /// It calls or launches a parameter, so it is worth analysing again for a known one.
    pub calls_parameter: bool,
}

fn is_gpu_memory(value: &Value) -> bool {
    value.pointers().any(|pointer| matches!(pointer.object.region(), Region::Device | Region::Pinned | Region::Managed))
}

fn tells_of_gpu(contents: &Contents) -> bool {
    contents.grants.iter().any(Grant::is_exported)
        || contents.values().any(|value| is_gpu_memory(value) || value.answered_side().is_some())
}

impl Summary {
    pub fn record_exit(&mut self, state: &State, result: Value) {
        let mut pending: Vec<Object> = state.objects.keys().filter(|object| object.is_older()).cloned().collect();
        pending.extend(result.pointers().map(|pointer| pointer.object.clone()));
        let mut seen = FxHashSet::default();
        while let Some(object) = pending.pop() {
            if let Some(contents) = state.objects.get(&object).filter(|_| seen.insert(object.id())) {
                pending.extend(contents.values().flat_map(Value::pointers).map(|pointer| pointer.object.clone()));
                pending.extend(contents.owned.iter().map(|(_, elements)| elements.clone()));
                self.writes.push((object, contents.clone()));
            }
        }
        self.result = result;
        self.runs_unseen_code = state.ran_unseen_code;
        self.registers_unknown = state.registers_unknown;
        self.loses_globals = state.globals_lost;
        if self.writes.len() > MAX_WRITES {
            self.forget_writes();
        }
    }

    fn forget_writes(&mut self) {
        self.writes.retain(|(_, contents)| !contents.grants.is_empty());
        self.writes.iter_mut().for_each(|(_, contents)| Arc::make_mut(contents).forget());
        (self.writes_unknown, self.result) = (true, Value::Unknown);
    }

    /// False if there are too many to keep them all.
    pub fn keep(&mut self, mut effects: Vec<Effect>) -> bool {
        let mut guards: FxHashMap<(Need, u64), Vec<Guard>> = FxHashMap::default();
        effects.sort_by_key(|effect| !effect.guard.is_empty());
        effects.retain(|effect| {
            let known = guards.entry((effect.need, identity(effect))).or_default();
            let is_new = known.len() < MAX_GUARDS_PER_POINTER
                && !known.iter().any(|guard| guard.is_empty() || *guard == effect.guard);
            known.extend(is_new.then(|| effect.guard.clone()));
            is_new
        });
        let fits = effects.len() <= MAX_EFFECTS;
        if !fits {
            let depth = |effect: &Effect| effect.pointer.pointers().map(|pointer| pointer.object.depth()).max();
            effects.sort_by_cached_key(|effect| (Reverse(effect.verdict()), effect.need.is_ordinary(), depth(effect)));
            effects.truncate(MAX_EFFECTS);
        }
        self.effects = effects;
        fits
    }

    /// It registers or queries something.
    pub fn grants_access(&self) -> bool {
        self.registers_unknown || self.writes.iter().any(|(_, contents)| contents.has_certain_grant())
    }

    /// What is true of a function whichever of its definitions is linked.
    pub fn common_to(mut self, other: &Self) -> Self {
        let use_of = |effect: &Effect| (effect.need, effect.pointer.clone(), effect.guard.clone(), effect.excuse);
        self.effects.retain(|own| other.effects.iter().any(|theirs| use_of(own) == use_of(theirs)));
        let regions = |summary: &Self| -> Vec<Region> {
            summary.result.pointers().map(|pointer| pointer.object.region()).collect()
        };
        let is_same_kind =
            regions(&self) == regions(other) && self.result.sole_pointer().is_some_and(|it| !it.object.is_input());
        if self.result != other.result && (!is_same_kind || other.result.may_be_unknown()) {
            self.result = Value::Unknown;
        }
        if self.writes != other.writes {
            self.writes.extend(other.writes.iter().cloned());
            self.forget_writes();
        }
        if self.returns_if != other.returns_if {
            self.returns_if = Guard::default();
        }
        self.counts.extend(&other.counts);
        self.writes_unknown |= other.writes_unknown;
        self.runs_unseen_code |= other.runs_unseen_code;
        self.loses_globals |= other.loses_globals;
        self.registers_unknown |= other.registers_unknown;
        self.never_returns &= other.never_returns;
        self
    }

    /// Knowing it can change a finding in a caller that has no device memory of its own.
    pub fn involves_gpu(&self) -> bool {
        self.effects.iter().any(|effect| !effect.need.is_ordinary() || effect.verdict() > Verdict::Open)
            || is_gpu_memory(&self.result)
            || self.registers_unknown
            || self.result.answered_side().is_some()
            || self.returns_if.grants_access_to(Side::Device)
            || self.returns_if.grants_access_to(Side::Host)
            || self.writes.iter().any(|(_, contents)| tells_of_gpu(contents))
    }

    /// A caller could plainly get it wrong: it hands a pointer that it is given to the device, or hands out the
    /// device's memory.
    pub fn is_boundary(&self) -> bool {
        let is_near = |object: &Object| match object.kind() {
            Kind::Held { holder: outer, .. } | Kind::Elements { owner: outer, .. } => {
                matches!(outer.kind(), Kind::Argument(_))
            }
            kind => matches!(kind, Kind::Argument(_)),
        };
        let takes = |effect: &Effect| {
            effect.need.side() == Side::Device && effect.pointer.pointers().any(|pointer| is_near(&pointer.object))
        };
        let gives = |(object, contents): &(Object, Arc<Contents>)| {
            matches!(object.kind(), Kind::Argument(_))
                && (contents.has_certain_grant() || contents.values().any(is_gpu_memory))
        };
        self.effects.iter().any(takes) || is_gpu_memory(&self.result) || self.writes.iter().any(gives)
    }
}

/// Effects with the same need and identity are one mistake, if they are one at all.
pub fn identity(effect: &Effect) -> u64 {
    // A use that may be excused must not stand in for one that is not.
    let excuses = mix(effect.excuse.is_some().into(), effect.unless.len() as u64);
    effect.pointer.pointers().fold(excuses, |identity, pointer| {
        let capture = pointer
            .story
            .crossing_capture()
            .map_or(pointer.story.was_taken_from_closure().into(), |capture| capture.closure.0);
        // Each access to a shadow is a mistake of its own, and so is each call that is handed a known pointer.
        let is_shadow = matches!(pointer.object.region(), Region::Shadow { .. });
        let is_own = is_shadow || (pointer.object.origin().is_some() && !effect.need.is_ordinary());
        mix(
            mix(mix(identity, pointer.object.id()), capture),
            if is_own { effect.first_site().offset.into() } else { 0 },
        )
    })
}

/// Where one branch uses a pointer as the host's and another as the device's, the program knows which it is, and the
/// analysis does not until the branch is decided.
pub fn find_pivots(effects: &mut [Effect]) {
    let mut guards: FxHashMap<(u64, Side), Vec<Guard>> = FxHashMap::default();
    for effect in effects.iter().filter(|effect| !effect.guard.is_empty() && effect.excuse.is_none()) {
        for pointer in effect.pointer.pointers() {
            let known = guards.entry((pointer.object.id(), effect.need.side())).or_default();
            if known.len() < MAX_RIVALS && !known.contains(&effect.guard) {
                known.push(effect.guard.clone());
            }
        }
    }
    for Effect { need, pointer, guard, .. } in effects {
        let rivals = pointer.pointers().filter_map(|pointer| guards.get(&(pointer.object.id(), need.side().other())));
        rivals.flatten().for_each(|rival| guard.pivot_against(rival));
    }
}
