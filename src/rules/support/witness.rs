//! Explains a violated precondition: where the pointer comes from, and how it gets to the access. The rules about pointers share it.

use super::candidate::{landmark, step};
use super::wrong_side_use::emitted_for;
use crate::analysis::models::Memory;
use crate::analysis::pass::Pass;
use crate::analysis::points_to::{Captured, ObjectKind, Origin, Pointer, ProvenanceStep, Storage};
use crate::analysis::residency::{Exemption, Precondition, Region, Requirement, Violation};
use crate::facts::{Location, Side, SymbolId};
use crate::finding::Step;
use crate::rules::{Candidate, Context, ExpectedSymbol, Prediction, Rule};

pub struct Witness<'a> {
    pub host: &'a Pass<'a>,
    pub precondition: &'a Precondition,
    /// One of the alternatives, all of which are wrong.
    pub pointer: &'a Pointer,
    device: Option<&'a Pass<'a>>,
    violation: &'a Violation,
    unit: u64,
    exemption: Option<Exemption>,
}

impl<'a> Witness<'a> {
    /// One for each alternative, so that a comment at one allocation leaves the others. None if there is nothing to report.
    pub fn each(
        context: &Context,
        host: &'a Pass<'a>,
        device: Option<&'a Pass<'a>>,
        violation: &'a Violation,
    ) -> impl Iterator<Item = Self> {
        let (precondition, unit) = (&violation.precondition, context.unit);
        let witness = move |pointer| Self { host, device, violation, precondition, pointer, unit, exemption: None };
        let witnesses = precondition.pointer.pointers().map(witness).filter(Self::is_worth_reporting);
        witnesses.map(|witness| Self { exemption: witness.find_exemption(context), ..witness })
    }

    fn is_worth_reporting(&self) -> bool {
        // `run<<<1, 1>>>([] { counter += 1; });` also has a body on the host, which is not even worth a note.
        let is_hypothetical = self.reported_in().is_some_and(|id| self.host.symbol(id).follows_its_users());
        let is_worth_a_note = (self.is_shadow() || self.has_launch()) && !is_hypothetical;
        is_worth_a_note || matches!(self.prediction(), Prediction::Emitted(_))
    }

    fn find_exemption(&self, context: &Context) -> Option<Exemption> {
        let is_unified =
            self.precondition.access.target.device_reads_host_memory || context.device_reads_host_memory(self.device);
        if is_unified && self.precondition.requirement.wants_device_access() && !self.is_shadow() {
            Some(Exemption::UnifiedMemory)
        } else if self.is_device_codes_twin() {
            Some(Exemption::DeviceCodeOnHost)
        } else {
            self.precondition.exemption
        }
    }

    /// `[=] __host__ __device__(int i) { view(i) = 0; }` is compiled for the host as well, where libraries keep a
    /// fallback that never runs. It counts only if host code is seen to own the container.
    fn is_device_codes_twin(&self) -> bool {
        let ObjectKind::Elements { owner, .. } = self.pointer.object.kind() else { return false };
        let runs_on_device = |(device, key): (&Pass, _)| device.find(key).is_some_and(|id| device.used.contains(id));
        self.precondition.requirement == Requirement::Dereference(Side::Host)
            && Region::of(owner) != Region::Pageable
            && self.device.zip(self.precondition.reported_in).is_some_and(runs_on_device)
    }

    pub fn origin(&self) -> Option<&'a Origin> {
        self.pointer.object.origin()
    }

    pub fn region(&self) -> Region {
        Region::of(&self.pointer.object)
    }

    pub fn is_shadow(&self) -> bool {
        self.region() == Region::Shadow
    }

    fn has_launch(&self) -> bool {
        self.precondition.frames().any(|frame| frame.is_launch)
    }

    /// The reference or `this` by which a closure took the pointer to the device.
    pub fn capture(&self) -> Option<&'a Captured> {
        self.pointer.provenance.crossing_capture().filter(|capture| {
            self.precondition.requirement == Requirement::Dereference(Side::Device) && !capture.location.file.system
        })
    }

    /// What the pointer points to, as the subject of a sentence.
    pub fn target(&self) -> String {
        let Some(Origin { storage, name, .. }) = self.origin() else { return "memory of unknown origin".to_owned() };
        let is_call = matches!(self.pointer.object.kind(), ObjectKind::Fresh(_)) && !name.is_empty();
        let name = if name.contains("operator new") { "new" } else { name.trim_start_matches("__builtin_") };
        match (storage, self.region()) {
            (Storage::Automatic(Side::Host), _) if name.is_empty() => "a temporary on the host's stack".to_owned(),
            (Storage::Automatic(Side::Host), _) => format!("`{name}` on the host's stack"),
            (Storage::Static(Side::Host), _) => format!("the host variable `{name}`"),
            (Storage::Literal, _) => "a string literal of the host".to_owned(),
            (Storage::Container(Memory::Host), _) => match name {
                "std::basic_string" => "the host memory of a string".to_owned(),
                _ if name.contains("::detail::") => "the host memory of a container".to_owned(),
                _ => format!("the host memory of a `{name}`"),
            },
            (_, Region::Pageable) => format!("host memory from `{name}`"),
            (_, Region::Pinned) => format!("pinned memory from `{name}`"),
            (_, Region::Managed) if is_call => format!("managed memory from `{name}`"),
            (_, Region::Device) if is_call => format!("device memory from `{name}`"),
            (_, Region::Device) if name.contains("::") => "the device memory of a container".to_owned(),
            (_, Region::Device) => "device memory".to_owned(),
            _ => format!("`{name}`"),
        }
    }

    fn reported_in(&self) -> Option<SymbolId> {
        self.host.definition(self.precondition.reported_in?)
    }

    fn prediction(&self) -> Prediction {
        let access = &self.precondition.access;
        let is_elsewhere = access.target.unit != self.unit;
        let mut expected_symbols = Vec::new();
        if access.side == Side::Device || (is_elsewhere && self.reported_in().is_none()) {
            let architecture =
                if access.side == Side::Device { access.target.architecture.clone() } else { String::new() };
            expected_symbols.push(ExpectedSymbol {
                unit: is_elsewhere.then_some(access.target.unit),
                architecture,
                symbol: access.function,
                callee: None,
            });
        }
        // A kernel is emitted even if the method that launches it is not.
        if self.capture().is_some() && !expected_symbols.is_empty() {
            return Prediction::Emitted(expected_symbols);
        }
        let Some(function) = self.reported_in() else {
            return Prediction::Emitted(expected_symbols);
        };
        expected_symbols.push(ExpectedSymbol::new(self.host, function));
        let runs = if self.has_launch() { &self.host.emitted } else { &self.host.used };
        if runs.contains(function) { Prediction::Emitted(expected_symbols) } else { Prediction::Unused }
    }

    fn origin_step(&self) -> Option<Step> {
        let origin = self.origin()?;
        let label = match (origin.storage, self.pointer.object.kind()) {
            (Storage::Literal, _) => "the literal",
            (Storage::Vtable(_), _) => "the object's class",
            (_, ObjectKind::Elements { .. }) => "taken from the container here",
            (Storage::Automatic(Side::Host), _) if origin.name.is_empty() => "made here",
            (Storage::Automatic(Side::Host), _) | (_, ObjectKind::Global(_)) => "declared here",
            _ => "allocated here",
        };
        Some(landmark(&origin.location, label))
    }

    fn path(&self, location: &Location, label: &str, end_label: &str) -> impl Iterator<Item = Step> {
        let steps = self.pointer.provenance.steps().iter().filter_map(move |taken| match taken {
            ProvenanceStep::Captured(capture) if capture.location == *location => Some(landmark(location, label)),
            ProvenanceStep::Captured(capture) => Some(landmark(&capture.location, "captured here")),
            ProvenanceStep::Copied(location) => Some(landmark(location, "copied here, inside a struct")),
            ProvenanceStep::Stored(location) => Some(landmark(location, "constructed here")),
            ProvenanceStep::Assigned(location, field) => Some(landmark(
                location,
                format!("`{field}` gets it here, and gets no other kind of memory that would do"),
            )),
            ProvenanceStep::TakenFrom(_) => None,
        });
        let frames = self.precondition.frames().map(|frame| match frame.is_launch {
            true => landmark(&frame.location, "launched here"),
            false => step(&frame.location, format!("passed to `{}`", frame.callee)),
        });
        // The last thing that happens in the user's code says more than a line of a library.
        let last_own = self.precondition.frames().filter(|frame| !frame.location.file.system).last();
        let last_own = if self.precondition.access.location.file.system { last_own } else { None };
        let frames = frames.map(move |step| Step {
            landmark: step.landmark || last_own.is_some_and(|last| step.location == last.location),
            ..step
        });
        self.origin_step()
            .into_iter()
            .chain(steps)
            .chain(frames)
            .chain([landmark(&self.precondition.access.location, end_label)])
    }

    /// Placed where the pointer is handed over, in the function that knows where it comes from.
    pub fn report(&self, rule: &Rule, message: String, end_label: &str) -> Candidate {
        let label = match self.precondition.frames().next() {
            Some(frame) if frame.is_launch => "launched here".to_owned(),
            Some(frame) => format!("passed to `{}`", frame.callee),
            None => end_label.to_owned(),
        };
        self.report_at(rule, self.precondition.first_location(), message, &label, end_label)
    }

    pub fn report_at(
        &self,
        rule: &Rule,
        location: &Location,
        message: String,
        label: &str,
        end_label: &str,
    ) -> Candidate {
        let side = self.precondition.access.side;
        let mut candidate = Candidate::new(rule, location, message, label)
            .on(side)
            .steps(self.path(location, label, end_label))
            .predicted(self.prediction());
        candidate.finding.explained_by = self.precondition.repeats.clone().map(|first| (first, rule.name.to_owned()));
        if side == Side::Device && matches!(candidate.prediction, Prediction::Emitted(_)) {
            let names = self.precondition.frames().skip_while(|frame| !frame.is_launch).map(|frame| &*frame.callee);
            candidate.finding.note = Some(emitted_for(&self.precondition.access.target.architecture, names));
        }
        Candidate {
            unless_called: self.violation.unless_called,
            unless: self.violation.unless.clone(),
            exemption: self.exemption,
            ..candidate
        }
    }
}
