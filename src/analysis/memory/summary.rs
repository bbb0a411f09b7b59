//! What a function does, in terms of its inputs.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::effect::{Effect, Need, Verdict};
use super::guard::Guard;
use super::object::{Kind, Object, Region};
use super::state::State;
use super::value::Value;
use crate::facts::Side;

// These keep the cost of a call from growing with the code behind it. Past them, findings are lost, never made up.
const MOST_EFFECTS: usize = 96;
const MOST_WRITES: usize = 64;
const MOST_GUARDS_PER_POINTER: usize = 4;
const MOST_RIVALS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub effects: Vec<Effect>,
    pub result: Value,
    pub writes: Vec<(Object, Arc<Contents>)>,
    /// It wrote to too much, so its arguments are treated as an unknown function's.
    pub writes_unknown: bool,
    pub runs_unseen_code: bool,
    pub loses_globals: bool,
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
        self.loses_globals = state.globals_lost;
        if self.writes.len() > MOST_WRITES {
            self.writes.retain(|(_, contents)| contents.registered);
            self.writes.iter_mut().for_each(|(_, contents)| Arc::make_mut(contents).forget());
            (self.writes_unknown, self.result) = (true, Value::Unknown);
        }
    }

    pub fn keep(&mut self, effects: Vec<Effect>) {
        let mut guards: FxHashMap<(Need, u64), Vec<Guard>> = FxHashMap::default();
        let mut effects = effects;
        effects.sort_by_key(|effect| !effect.guard.is_empty());
        effects.retain(|effect| {
            let known = guards.entry((effect.need, identity(effect))).or_default();
            let is_new = known.len() < MOST_GUARDS_PER_POINTER
                && !known.iter().any(|guard| guard.is_empty() || *guard == effect.guard);
            known.extend(is_new.then(|| effect.guard.clone()));
            is_new
        });
        if effects.len() > MOST_EFFECTS {
            let depth = |effect: &Effect| effect.pointer.pointers().map(|pointer| pointer.object.depth()).max();
            effects.sort_by_cached_key(|effect| (Reverse(effect.verdict()), effect.need.is_ordinary(), depth(effect)));
            effects.truncate(MOST_EFFECTS);
        }
        self.effects = effects;
    }

    /// Knowing it can change a finding in a caller that has no device memory of its own.
    pub fn involves_gpu(&self) -> bool {
        self.effects.iter().any(|effect| !effect.need.is_ordinary() || effect.verdict() > Verdict::Open)
            || is_gpu_memory(&self.result)
            || self.writes.iter().any(|(_, contents)| contents.registered || contents.values().any(is_gpu_memory))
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
            matches!(object.kind(), Kind::Argument(_)) && (contents.registered || contents.values().any(is_gpu_memory))
        };
        self.effects.iter().any(takes) || is_gpu_memory(&self.result) || self.writes.iter().any(gives)
    }
}

/// Effects with the same need and identity are one mistake, if they are one at all.
pub fn identity(effect: &Effect) -> u64 {
    use super::object::mix;
    effect.pointer.pointers().fold(0, |identity, pointer| {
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
    for effect in effects.iter().filter(|effect| !effect.guard.is_empty()) {
        for pointer in effect.pointer.pointers() {
            let known = guards.entry((pointer.object.id(), effect.need.side())).or_default();
            if known.len() < MOST_RIVALS && !known.contains(&effect.guard) {
                known.push(effect.guard.clone());
            }
        }
    }
    for Effect { need, pointer, guard, .. } in effects {
        let rivals = pointer.pointers().filter_map(|pointer| guards.get(&(pointer.object.id(), need.side().other())));
        rivals.flatten().for_each(|rival| guard.pivot_against(rival));
    }
}
