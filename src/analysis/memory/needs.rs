//! Records what a function needs of its pointers, and at its end reports each need, drops it or leaves it to callers.

use std::sync::Arc;

use super::effect::{Effect, Need, Use, Verdict};
use super::function::{Interpreter, Path};
use super::guard::Guard;
use super::object::{Kind, Region};
use super::summary::{Summary, find_pivots, identity};
use super::value::{Pointer, Value};
use crate::facts::{Side, Spot};

impl Interpreter<'_, '_> {
    /// A use that is right matters only as the other branch of one that is not.
    pub fn is_plainly_right(&self, need: Need, pointer: &Value) -> bool {
        pointer.pointers().all(|pointer| match (pointer.object.kind(), pointer.object.region()) {
            (Kind::Opaque(_), _) => need.is_ordinary() || self.side() == Side::Device,
            (Kind::Argument(_) | Kind::Held { .. }, _) => false,
            (_, Region::Unknown) => true,
            (_, Region::Device) => self.side() == Side::Device,
            (_, region) => region.is_pageable() && need.is_ordinary() && self.path.guard.is_empty(),
        })
    }

    pub fn demand(&mut self, need: Need, pointer: &Value, place: Spot, by: Option<&str>) {
        if !self.is_plainly_right(need, pointer) {
            self.demand_under(self.path.guard.clone(), need, pointer, place, by);
        }
    }

    pub fn demand_under(&mut self, guard: Guard, need: Need, pointer: &Value, place: Spot, by: Option<&str>) {
        let end = Use { site: self.pass.site(place), function: self.key(), side: self.side(), by: by.map(Arc::from) };
        self.record(Effect { need, pointer: pointer.clone(), guard, trail: None, end: Arc::new(end), judged_in: None });
    }

    pub fn record(&mut self, mut effect: Effect) {
        effect.pointer = effect.pointer.given(&effect.guard);
        let is_excused = (effect.pointer.pointers().map(|pointer| self.path.state.contents(&pointer.object)))
            .any(|contents| contents.queried || (contents.registered && effect.need.wants_device_access()));
        if !is_excused && self.recorded.insert((effect.need, identity(&effect), effect.guard.clone())) {
            self.effects.push(effect);
        }
    }

    pub fn finish(mut self, exit: Option<Path>) -> Summary {
        let mut summary =
            Summary { calls_parameter: self.calls_parameter, never_returns: exit.is_none(), ..Summary::default() };
        summary.counts = std::mem::take(&mut self.counts);
        if let Some(Path { state, guard }) = exit {
            summary.returns_if = guard.for_callers().unwrap_or_default();
            summary.record_exit(&state, state.load(&self.returned()));
        }
        find_pivots(&mut self.effects);
        let mut kept = Vec::new();
        for mut effect in std::mem::take(&mut self.effects) {
            let verdict = effect.verdict();
            self.program.note_imports_used_by(&effect);
            let Some(guard) = effect.guard.for_callers().filter(|_| verdict != Verdict::Silent) else { continue };
            effect.guard = guard;
            if verdict > Verdict::Open && self.side() == Side::Host && effect.judged_in.is_none() {
                let is_users =
                    |pointer: &Pointer| pointer.object.origin().is_none_or(|origin| !origin.site.file.system);
                // A container's type alone shows it, but the wrapper did not choose the type.
                let is_wrapper = self.pass.symbol(self.symbol).function.as_ref().is_some_and(|it| it.instantiation)
                    && effect.frames().any(|frame| frame.is_launch)
                    && effect.pointer.pointers().all(|pointer| matches!(pointer.object.kind(), Kind::Elements { .. }));
                if !effect.first_site().file.system && !is_wrapper {
                    effect.judged_in = Some(self.key());
                } else if effect.end.site.file.system && !effect.pointer.pointers().any(is_users) {
                    // A library that does this to memory of its own knows something that the analysis does not.
                    continue;
                }
            }
            if verdict == Verdict::Wrong && effect.judged_in.is_some() && effect.guard.is_empty() {
                self.program.report(effect, None);
            } else {
                kept.push(effect);
            }
        }
        summary.keep(kept);
        summary
    }
}
