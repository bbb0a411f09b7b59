//! At the end of a function, each precondition is reported, dropped, or left to the callers.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::client::{Recorded, ResidencyInterpreter};
use super::evidence::Exemption;
use super::grants::Grants;
use super::precondition::{Fulfilment, Precondition};
use super::statistics::{KernelPointer, UnknownOrigin};
use super::summary::ResidencySummary;
use crate::analysis::points_to::{Limit, MemoryEffects, ObjectKind, PathCondition, Pointer};
use crate::facts::Side;
use crate::ir::{Base, Function, Operand, Operation, Operator};

/// For one object and side.
const MAX_RIVALS: usize = 32;

impl ResidencyInterpreter<'_, '_> {
    pub(super) fn summarize_residency(
        &mut self,
        recorded: Vec<Recorded>,
        at_exit: Option<&Grants>,
        memory: &MemoryEffects,
    ) -> ResidencySummary {
        let mut preconditions = without_duplicates(recorded);
        require_proof_where_sides_are_chosen(&mut preconditions);
        let mut summary = ResidencySummary { counts: counts_in(self.function), ..ResidencySummary::default() };
        summary.counts.append(&mut self.client.passed_counts);
        summary.counts.sort_unstable();
        summary.counts.dedup();
        if let Some(grants) = at_exit {
            summary.grants = grants.that_outlive(memory);
            summary.registers_unknown = grants.registers_unknown;
        }
        let for_callers = preconditions.into_iter().filter_map(|precondition| self.settle(precondition)).collect();
        if !summary.keep(for_callers) {
            self.report.limits.insert(Limit::Preconditions);
        }
        summary
    }

    /// Returns it if a caller has a say.
    fn settle(&mut self, mut precondition: Precondition) -> Option<Precondition> {
        self.note_imported_results(&precondition);
        let fulfilment = precondition.fulfilment();
        let condition = if fulfilment == Fulfilment::Met { None } else { precondition.condition.for_callers() };
        let Some(condition) = condition else {
            self.withhold(precondition, fulfilment);
            return None;
        };
        precondition.condition = condition;
        let has_input = precondition.pointer.pointers().any(|pointer| pointer.object.is_input());
        if let Some(violated) = precondition.by_invariant().filter(|_| !has_input && precondition.condition.is_empty())
        {
            self.report.client.violated.push(violated);
            return None;
        }
        if fulfilment > Fulfilment::UpToCaller && !self.blame(&mut precondition) {
            return None;
        }
        let is_final = precondition.reported_in.is_some() && precondition.condition.is_empty();
        if fulfilment == Fulfilment::Violated && is_final {
            self.report.client.violated.push(precondition);
            return None;
        }
        Some(precondition)
    }

    /// `twice<<<1, 64>>>(make())` makes the summary of `make` worth importing.
    fn note_imported_results(&mut self, precondition: &Precondition) {
        if precondition.requirement.side() != Side::Device {
            return;
        }
        for pointer in precondition.pointer.pointers() {
            if let ObjectKind::Conjured(Some(producer)) = pointer.object.kind() {
                self.report.client.meeting_device_memory.insert(producer.key);
            }
        }
    }

    /// It is met on some path, or hinges on something that nobody can decide. Either way the silence is counted.
    fn withhold(&mut self, precondition: Precondition, fulfilment: Fulfilment) {
        if let Some(pointer) = KernelPointer::of(&precondition, None) {
            let (statistics, location) = (&mut self.report.client.statistics, precondition.first_location());
            statistics.note(pointer, &precondition.pointer, location, |_| UnknownOrigin::Lost);
        }
        let withheld = match fulfilment {
            Fulfilment::Met => precondition.on_wrong_path(),
            Fulfilment::UpToCaller => precondition.by_invariant(),
            Fulfilment::PresumedViolated | Fulfilment::Violated => Some(Precondition {
                exemption: precondition.exemption.or(Some(Exemption::SideChosenAtRunTime)),
                ..precondition
            }),
        };
        if let Some(mut withheld) = withheld
            && self.blame(&mut withheld)
            && withheld.reported_in.is_some()
        {
            self.report.client.violated.push(withheld);
        }
    }

    /// Makes this the function that a violation is reported in, if it is the first of the user's to see it. False if a
    /// library does it to memory of its own, and so knows something that the analysis does not.
    fn blame(&self, precondition: &mut Precondition) -> bool {
        if self.side() != Side::Host || precondition.reported_in.is_some() {
            return true;
        }
        // `template <class V> void scale(V& v) { twice<<<1, 64>>>(v.data()); }` did not choose the container.
        let is_generic_wrapper = self.pass.symbol(self.symbol).function.as_ref().is_some_and(|it| it.instantiation)
            && precondition.frames().any(|frame| frame.is_launch)
            && precondition.pointer.pointers().all(|it| matches!(it.object.kind(), ObjectKind::Elements { .. }));
        if !precondition.first_location().file.system && !is_generic_wrapper {
            precondition.reported_in = Some(self.key());
            return true;
        }
        let is_users = |pointer: &Pointer| pointer.object.origin().is_none_or(|origin| !origin.location.file.system);
        !precondition.access.location.file.system || precondition.pointer.pointers().any(is_users)
    }
}

fn without_duplicates(recorded: Vec<Recorded>) -> Vec<Precondition> {
    let mut first_by_fingerprint = FxHashMap::default();
    let keep = |(fingerprint, mut precondition): Recorded| match first_by_fingerprint.entry(fingerprint) {
        Entry::Vacant(slot) => {
            slot.insert(precondition.first_location().clone());
            Some(precondition)
        }
        Entry::Occupied(first) => {
            precondition.repeats = Some(first.get().clone());
            (precondition.is_worth_repeating() && first.get() != precondition.first_location()).then_some(precondition)
        }
    };
    recorded.into_iter().filter_map(keep).collect()
}

/// ```cpp
/// if (on_gpu) twice<<<1, 1>>>(p); else *p *= 2;
/// ```
/// The program knows which side's `p` is, and the analysis does not until a caller decides the branch.
fn require_proof_where_sides_are_chosen(preconditions: &mut [Precondition]) {
    let has_side = |side| preconditions.iter().any(|it| it.requirement.side() == side);
    if !has_side(Side::Host) || !has_side(Side::Device) {
        return;
    }
    let mut conditions: FxHashMap<(u64, Side), Vec<PathCondition>> = FxHashMap::default();
    for precondition in preconditions.iter().filter(|it| !it.condition.is_empty() && it.exemption.is_none()) {
        for pointer in precondition.pointer.pointers() {
            let known = conditions.entry((pointer.object.id(), precondition.requirement.side())).or_default();
            if known.len() < MAX_RIVALS && !known.contains(&precondition.condition) {
                known.push(precondition.condition.clone());
            }
        }
    }
    for Precondition { requirement, pointer, condition, .. } in preconditions {
        let rivals = pointer.pointers().filter_map(|it| conditions.get(&(it.object.id(), requirement.side().other())));
        rivals.flatten().for_each(|rival| condition.require_proof_against(rival));
    }
}

/// The integer parameters that something is tested to be less than, as `n` in `if (i < n) p[i] = 0;`.
fn counts_in(function: &Function) -> Vec<usize> {
    let (loaded_locals, mut parameters) = (function.loaded_locals(), vec![None; function.locals.len()]);
    let mut counts = Vec::new();
    for instruction in function.instructions() {
        match instruction.operation {
            Operation::Store { address, value: Operand { base: Base::Parameter(index), .. }, ty, .. }
                if ty.is_integer() =>
            {
                address.local().into_iter().for_each(|local| parameters[local] = Some(index as usize));
            }
            Operation::Binary { operator: Operator::Less | Operator::AtLeast, right, .. } => {
                counts.extend(right.register().and_then(|register| parameters[loaded_locals[register]?]));
            }
            _ => {}
        }
    }
    counts
}
