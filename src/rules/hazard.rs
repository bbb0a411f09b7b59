//! Tells the story of a pointer that is unfit for its use. The rules about pointers share it.

use super::candidate::{landmark, step};
use super::explain::emitted_for;
use super::{Candidate, Claim, Context, Prediction, Rule};
use crate::analysis::memory::{Captured, Effect, Event, Excuse, Hazard, Kind, Need, Origin, Pointer, Region};
use crate::analysis::pass::Pass;
use crate::facts::{Side, Site, SymbolId};
use crate::finding::Step;

pub struct Scene<'a> {
    pub host: &'a Pass<'a>,
    pub effect: &'a Effect,
    /// One of the alternatives, all of which are wrong.
    pub pointer: &'a Pointer,
    device: Option<&'a Pass<'a>>,
    hazard: &'a Hazard,
    unit: u64,
    excuse: Option<Excuse>,
}

impl<'a> Scene<'a> {
    /// None if there is nothing to report.
    pub fn new(
        context: &Context,
        host: &'a Pass<'a>,
        device: Option<&'a Pass<'a>>,
        hazard: &'a Hazard,
    ) -> Option<Self> {
        let effect = &hazard.effect;
        let pointer =
            effect.pointer.pointers().min_by_key(|pointer| pointer.object.origin().map(|origin| &origin.site))?;
        let scene = Self { host, device, hazard, effect, pointer, unit: context.unit, excuse: None };
        // An ordinary lambda that only kernels run is no mistake in waiting on the host.
        let is_hypothetical = scene.judged_in().is_some_and(|id| host.symbol(id).follows_its_users());
        let is_worth_a_note = (scene.is_shadow() || scene.has_launch()) && !is_hypothetical;
        let is_emitted = matches!(scene.prediction(), Prediction::Emitted(_));
        (is_emitted || is_worth_a_note).then(|| Self { excuse: scene.find_excuse(context), ..scene })
    }

    fn find_excuse(&self, context: &Context) -> Option<Excuse> {
        let is_unified = self.effect.end.home.device_reads_host_memory || context.device_reads_host_memory(self.device);
        if is_unified && self.effect.need.wants_device_access() && !self.is_shadow() {
            Some(Excuse::UnifiedMemory)
        } else if self.is_device_codes_twin() {
            Some(Excuse::DeviceCodeOnHost)
        } else {
            self.effect.excuse
        }
    }

    /// A function that kernels use on a device container is compiled for the host as well, where libraries keep a
    /// fallback that never runs. It counts only if host code is seen to own the container.
    fn is_device_codes_twin(&self) -> bool {
        let Kind::Elements { owner, .. } = self.pointer.object.kind() else { return false };
        let runs_on_device = |(device, key): (&Pass, _)| device.find(key).is_some_and(|id| device.used.contains(id));
        self.effect.need == Need::Follow(Side::Host)
            && !owner.region().is_pageable()
            && self.device.zip(self.effect.judged_in).is_some_and(runs_on_device)
    }

    pub fn origin(&self) -> Option<&'a Origin> {
        self.pointer.object.origin()
    }

    pub fn is_shadow(&self) -> bool {
        matches!(self.pointer.object.region(), Region::Shadow { .. })
    }

    fn has_launch(&self) -> bool {
        self.effect.frames().any(|frame| frame.is_launch)
    }

    /// The reference or `this` by which a closure took the pointer to the device.
    pub fn capture(&self) -> Option<&'a Captured> {
        self.pointer
            .story
            .crossing_capture()
            .filter(|capture| self.effect.need == Need::Follow(Side::Device) && !capture.site.file.system)
    }

    /// What the pointer points to, as the subject of a sentence.
    pub fn target(&self) -> String {
        let Some(Origin { region, name, .. }) = self.origin() else { return "memory of unknown origin".to_owned() };
        let is_call = matches!(self.pointer.object.kind(), Kind::Allocated(_)) && !name.is_empty();
        let name = if name.contains("operator new") { "new" } else { name.trim_start_matches("__builtin_") };
        match region {
            Region::Stack if name.is_empty() => "a temporary on the host's stack".to_owned(),
            Region::Stack => format!("`{name}` on the host's stack"),
            Region::Static => format!("the host variable `{name}`"),
            Region::Literal => "a string literal of the host".to_owned(),
            Region::Container if name.contains("::detail::") => "the host memory of a container".to_owned(),
            Region::Container if name == "std::basic_string" => "the host memory of a string".to_owned(),
            Region::Container => format!("the host memory of a `{name}`"),
            Region::Heap => format!("host memory from `{name}`"),
            Region::Pinned => format!("pinned memory from `{name}`"),
            Region::Managed if is_call => format!("managed memory from `{name}`"),
            Region::Device if is_call => format!("device memory from `{name}`"),
            Region::Device if name.contains("::") => "the device memory of a container".to_owned(),
            Region::Device => "device memory".to_owned(),
            _ => format!("`{name}`"),
        }
    }

    fn judged_in(&self) -> Option<SymbolId> {
        self.host.definition(self.effect.judged_in?)
    }

    fn prediction(&self) -> Prediction {
        let end = &self.effect.end;
        let is_elsewhere = end.home.unit != self.unit;
        let mut claims = Vec::new();
        if end.side == Side::Device || (is_elsewhere && self.judged_in().is_none()) {
            let architecture = if end.side == Side::Device { end.home.architecture.clone() } else { String::new() };
            claims.push(Claim {
                unit: is_elsewhere.then_some(end.home.unit),
                architecture,
                symbol: end.function,
                callee: None,
            });
        }
        // A kernel is emitted even if the method that launches it is not.
        if self.capture().is_some() && !claims.is_empty() {
            return Prediction::Emitted(claims);
        }
        let Some(function) = self.judged_in() else {
            return Prediction::Emitted(claims);
        };
        claims.push(Claim::new(self.host, function));
        let runs = if self.has_launch() { &self.host.emitted } else { &self.host.used };
        if runs.contains(function) { Prediction::Emitted(claims) } else { Prediction::Unused }
    }

    fn origin_step(&self) -> Option<Step> {
        let origin = self.origin()?;
        let label = match (origin.region, self.pointer.object.kind()) {
            (Region::Literal, _) => "the literal",
            (Region::Vtable(_), _) => "the object's class",
            (_, Kind::Elements { .. }) => "taken from the container here",
            (Region::Stack, _) if origin.name.is_empty() => "made here",
            (Region::Stack, _) | (_, Kind::Global(_)) => "declared here",
            _ => "allocated here",
        };
        Some(landmark(&origin.site, label))
    }

    fn path(&self, site: &Site, label: &str, end_label: &str) -> impl Iterator<Item = Step> {
        let events = self.pointer.story.events().iter().filter_map(move |event| match event {
            Event::Captured(capture) if capture.site == *site => Some(landmark(site, label)),
            Event::Captured(capture) => Some(landmark(&capture.site, "captured here")),
            Event::Copied(site) => Some(landmark(site, "copied here, inside a struct")),
            Event::Stored(site) => Some(landmark(site, "constructed here")),
            Event::TakenFrom(_) | Event::Selected(_) => None,
        });
        let frames = self.effect.frames().map(|frame| match frame.is_launch {
            true => landmark(&frame.site, "launched here"),
            false => step(&frame.site, format!("passed to `{}`", frame.callee)),
        });
        // The last thing that happens in the user's code says more than a line of a library.
        let last_own = self
            .effect
            .frames()
            .filter(|frame| !frame.site.file.system)
            .last()
            .filter(|_| self.effect.end.site.file.system);
        let frames = frames.map(move |step| Step {
            landmark: step.landmark || last_own.is_some_and(|last| step.place == super::candidate::place(&last.site)),
            ..step
        });
        self.origin_step().into_iter().chain(events).chain(frames).chain([landmark(&self.effect.end.site, end_label)])
    }

    /// Placed where the pointer is handed over, in the function that knows where it comes from.
    pub fn report(&self, rule: &Rule, message: String, end_label: &str) -> Candidate {
        let label = match self.effect.frames().next() {
            Some(frame) if frame.is_launch => "launched here".to_owned(),
            Some(frame) => format!("passed to `{}`", frame.callee),
            None => end_label.to_owned(),
        };
        self.report_at(rule, self.effect.first_site(), message, &label, end_label)
    }

    pub fn report_at(&self, rule: &Rule, site: &Site, message: String, label: &str, end_label: &str) -> Candidate {
        let side = self.effect.end.side;
        let mut candidate = Candidate::new(rule, site, message, label)
            .on(side)
            .steps(self.path(site, label, end_label))
            .predicted(self.prediction());
        if side == Side::Device && matches!(candidate.prediction, Prediction::Emitted(_)) {
            let names = self.effect.frames().skip_while(|frame| !frame.is_launch).map(|frame| &*frame.callee);
            candidate.finding.note = Some(emitted_for(&self.effect.end.home.architecture, names));
        }
        Candidate {
            unless_called: self.hazard.unless_called,
            unless: self.hazard.unless.clone(),
            excuse: self.excuse,
            ..candidate
        }
    }
}
