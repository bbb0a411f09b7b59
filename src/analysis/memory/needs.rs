//! Records what a function needs of its pointers, and at its end reports each need, drops it or leaves it to callers.

use std::sync::Arc;

use super::census::{KernelPointer, Limit, Untraced};
use super::effect::{Effect, Need, Use, Verdict};
use super::evidence::Excuse;
use super::function::{Interpreter, Path};
use super::guard::Guard;
use super::object::{Kind, Region};
use super::summary::{Summary, find_pivots, identity};
use super::value::{Pointer, Value};
use crate::analysis::models::Models;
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
        let end = Use {
            home: self.program.home.clone(),
            site: self.pass.site(place),
            function: self.key(),
            side: self.side(),
            by: by.map(|name| Models::as_written(name).into()),
        };
        self.record(Effect {
            need,
            pointer: pointer.clone(),
            guard,
            trail: None,
            end: Arc::new(end),
            judged_in: None,
            excuse: None,
            unless: Vec::new(),
            has_unseen_past: false,
        });
    }

    pub fn record(&mut self, mut effect: Effect) {
        effect.pointer = effect.pointer.given(&effect.guard);
        self.excuse(&mut effect);
        if self.recorded.insert((effect.need, identity(&effect), effect.guard.clone())) {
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
        if summary.writes_unknown {
            self.note_limit(Limit::Writes);
        }
        find_pivots(&mut self.effects);
        let kept = std::mem::take(&mut self.effects).into_iter().filter_map(|effect| self.settle(effect)).collect();
        if !summary.keep(kept) {
            self.note_limit(Limit::Effects);
        }
        summary
    }

    /// Reports the effect or drops it, unless a caller has a say.
    fn settle(&mut self, mut effect: Effect) -> Option<Effect> {
        self.program.note_imports_used_by(&effect);
        let (verdict, guard) = (effect.verdict(), effect.guard.for_callers());
        if verdict == Verdict::Silent || guard.is_none() {
            if let Some(pointer) = KernelPointer::of(&effect, None) {
                self.program.census.note(pointer, &effect.pointer, effect.first_site(), |_| Untraced::Lost);
            }
            let mut withheld = match verdict {
                Verdict::Silent => effect.on_wrong_path()?,
                Verdict::Open => return None,
                _ => Effect { excuse: effect.excuse.or(Some(Excuse::SideChosenAtRunTime)), ..effect },
            };
            if self.judge_here(&mut withheld) && withheld.judged_in.is_some() {
                self.program.report(withheld, self.symbol, None);
            }
            return None;
        }
        effect.guard = guard?;
        if verdict > Verdict::Open && !self.judge_here(&mut effect) {
            return None;
        }
        if verdict == Verdict::Wrong && effect.judged_in.is_some() && effect.guard.is_empty() {
            self.program.report(effect, self.symbol, None);
            return None;
        }
        Some(effect)
    }

    /// Makes this the function that a wrong effect is reported in, if it is the first of the user's to see it. False
    /// if a library does it to memory of its own, and so knows something that the analysis does not.
    fn judge_here(&self, effect: &mut Effect) -> bool {
        if self.side() != Side::Host || effect.judged_in.is_some() {
            return true;
        }
        // A container's type alone shows it, but the wrapper did not choose the type.
        let is_wrapper = self.pass.symbol(self.symbol).function.as_ref().is_some_and(|it| it.instantiation)
            && effect.frames().any(|frame| frame.is_launch)
            && effect.pointer.pointers().all(|pointer| matches!(pointer.object.kind(), Kind::Elements { .. }));
        if !effect.first_site().file.system && !is_wrapper {
            effect.judged_in = Some(self.key());
            return true;
        }
        let is_users = |pointer: &Pointer| pointer.object.origin().is_none_or(|origin| !origin.site.file.system);
        !effect.end.site.file.system || effect.pointer.pointers().any(is_users)
    }
}
