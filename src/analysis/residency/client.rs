//! Turns what `points_to` sees into preconditions, grants and counts.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::callers::conditions_of;
use super::evidence::{CallCondition, Evidence, Exemption, Grant};
use super::grants::Grants;
use super::invariants::{FieldUse, Invariant};
use super::precondition::{Access, Frame, Precondition, Requirement, UnitTarget};
use super::region::Region;
use super::statistics::{KernelPointer, Statistics, UnknownOrigin};
use super::stores::{Assignments, Store};
use super::summary::{FunctionSummary, ResidencySummary};
use crate::analysis::models::{Copies, Direction, Model, Models};
use crate::analysis::points_to::{
    AccessKind, ArgumentSlot, Client, Event, Interpreter, Invocation, MemoryEffects, Object, ObjectKind, Path,
    PathCondition, Substitution, Value, cases_needing_proof,
};
use crate::facts::{FileOffset, Key, Side, SymbolId};

/// With its fingerprint.
pub(super) type Recorded = (u64, Precondition);

#[derive(Default)]
pub struct Output {
    pub(super) preconditions: Vec<Recorded>,
    pub(super) stores: Vec<Store>,
}

pub struct Settings<'a> {
    pub target: Rc<UnitTarget>,
    pub invariants: &'a BTreeMap<FieldUse, Invariant>,
}

#[derive(Default)]
pub struct Residency {
    /// That of the block at hand.
    pub(super) output: Output,
    recorded: FxHashSet<u64>,
    /// The parameters that are passed on as a callee's counts.
    pub(super) passed_counts: Vec<usize>,
}

/// What one function adds to the result of its unit.
#[derive(Default, Serialize, Deserialize)]
pub struct Observations {
    /// The preconditions that no caller has a say in any more.
    pub violated: Vec<Precondition>,
    pub evidence: BTreeSet<Evidence>,
    pub statistics: Statistics,
    /// By callee: what holds at all of its calls.
    pub calls: BTreeMap<SymbolId, Vec<CallCondition>>,
    /// The imports that are given memory of the device, or whose result goes there.
    pub meeting_device_memory: BTreeSet<Key>,
    pub field_uses: BTreeSet<FieldUse>,
    pub assignments: Assignments,
    /// The classes that imports are given to write to.
    pub handed_over: BTreeSet<(Key, Arc<str>)>,
}

pub type ResidencyInterpreter<'a, 'p> = Interpreter<'a, 'p, Residency>;

impl Client for Residency {
    type Settings<'a> = Settings<'a>;
    type State = Grants;
    type Output = Output;
    type Summary = ResidencySummary;
    type Report = Observations;

    fn observe(interpreter: &mut Interpreter<Self>, event: Event<Self>) {
        match event {
            Event::Access { kind, pointer, location, by } => {
                let requirement = match kind {
                    AccessKind::Dereference(side) => Requirement::Dereference(side),
                    AccessKind::Call(side) => Requirement::Call(side),
                };
                interpreter.require(requirement, pointer, location, by);
            }
            Event::HostCall { callee, call, is_import } => interpreter.note_call(callee, call, is_import),
            Event::ModelledCall { model, call } => interpreter.require_as_modelled(model, call),
            Event::Store { address, value, location } => interpreter.note_store(address, value, location),
            Event::OpaqueCall { callee, arguments } => {
                interpreter.grant_as_callee_may(callee, arguments);
                interpreter.note_opaque_stores(callee, arguments);
            }
            Event::Launch { location } => {
                interpreter.report.client.statistics.launches.insert(interpreter.pass.locate(location));
            }
            Event::UnseenKernel { location, kernel } => {
                interpreter
                    .report
                    .client
                    .statistics
                    .unseen_launches
                    .insert((interpreter.pass.locate(location), kernel));
            }
            Event::Entering { summary, substitution, call, is_launch } => {
                interpreter.inherit_preconditions(summary, substitution, call, is_launch);
                interpreter.inherit_stores(&summary.client.stores, substitution);
                if call.callee.key == interpreter.key() {
                    interpreter.grant_as_recursion_does(&summary.client, &call.arguments);
                }
            }
            Event::Returned { summary, substitution } => interpreter.inherit_grants(&summary.client, substitution),
        }
    }

    fn take_output(&mut self) -> Option<Output> {
        self.recorded.clear();
        (!self.output.preconditions.is_empty() || !self.output.stores.is_empty()).then(|| take(&mut self.output))
    }

    fn finish(
        interpreter: &mut Interpreter<Self>,
        outputs: Vec<Output>,
        exit: Option<&Path<Grants>>,
        memory: &MemoryEffects,
    ) -> ResidencySummary {
        let (mut preconditions, mut stores) = (Vec::new(), Vec::new());
        for mut output in outputs {
            preconditions.append(&mut output.preconditions);
            stores.append(&mut output.stores);
        }
        let summary = interpreter.summarize_residency(preconditions, exit.map(|path| &path.client), memory);
        ResidencySummary { stores: interpreter.settle_stores(stores, memory), ..summary }
    }

    fn kernel_may_write(object: &Object) -> bool {
        Region::of(object) != Region::Pageable
    }

    fn has_side_effect(summary: &ResidencySummary) -> bool {
        summary.grants_access()
    }
}

impl ResidencyInterpreter<'_, '_> {
    /// Such an access is dropped at once. A right one under a condition is not: the `*p` in
    /// `if (on_gpu) twice<<<1, 1>>>(p); else *p *= 2;` shows that the program chooses the side.
    fn is_plainly_right(&self, requirement: Requirement, pointer: &Value) -> bool {
        let is_right = |object: &Object| match (object.kind(), Region::of(object)) {
            (ObjectKind::Conjured(_), _) => {
                self.side() == Side::Device || (requirement.is_ordinary() && object.loaded_from().is_none())
            }
            (ObjectKind::Argument(_) | ObjectKind::InitialValue { .. }, _) => false,
            (_, Region::Unknown) => true,
            (_, Region::Device) => self.side() == Side::Device,
            (_, region) => region == Region::Pageable && requirement.is_ordinary() && self.path.condition.is_empty(),
        };
        match pointer {
            Value::Pointer(only) => is_right(&only.object),
            _ => pointer.pointers().all(|pointer| is_right(&pointer.object)),
        }
    }

    fn require(&mut self, requirement: Requirement, pointer: &Value, location: FileOffset, by: Option<&str>) {
        if !self.is_plainly_right(requirement, pointer) {
            self.require_if(self.path.condition.clone(), requirement, pointer, location, by);
        }
    }

    fn require_if(
        &mut self,
        condition: PathCondition,
        requirement: Requirement,
        pointer: &Value,
        location: FileOffset,
        by: Option<&str>,
    ) {
        let access = Access {
            target: self.program.scope.settings.target.clone(),
            location: self.pass.locate(location),
            function: self.key(),
            side: self.side(),
            by: by.map(|name| Models::as_written(name).into()),
        };
        self.record(Precondition {
            requirement,
            pointer: pointer.clone(),
            condition,
            call_stack: None,
            access: Rc::new(access),
            reported_in: None,
            exemption: None,
            unless: Vec::new(),
            has_unseen_past: false,
            repeats: None,
            presumed: None,
        });
    }

    fn record(&mut self, mut precondition: Precondition) {
        precondition.pointer = precondition.pointer.given(&precondition.condition);
        self.exempt(&mut precondition);
        self.presume(&mut precondition);
        let fingerprint = precondition.fingerprint();
        if self.client.recorded.insert(fingerprint) || precondition.is_worth_repeating() {
            self.client.output.preconditions.push((fingerprint, precondition));
        }
    }

    fn note_call(&mut self, callee: SymbolId, call: &Invocation, is_import: bool) {
        let facts = self.pass.facts;
        let is_own_code = facts.is_users(call.callee.location) || (facts.body(callee).is_some() && !call.callee.vendor);
        if is_own_code && callee != self.symbol {
            let here = conditions_of(&self.path.condition, self.signature());
            let at_all_calls = self.report.client.calls.entry(callee).or_insert_with(|| here.clone());
            at_all_calls.retain(|condition| here.contains(condition));
        }
        let is_on_device = |value: &Value| Region::is_among(value, &[Region::Device, Region::Shadow]);
        let holds_device_memory = |value: &Value| {
            let mut contents = value.pointers().map(|pointer| self.path.memory.contents(&pointer.object));
            is_on_device(value) || contents.any(|contents| contents.values().any(is_on_device))
        };
        if is_import && call.arguments.parameters.iter().chain([&call.arguments.this]).any(holds_device_memory) {
            self.report.client.meeting_device_memory.insert(call.callee.key);
        }
    }

    fn require_as_modelled(&mut self, model: &Model, call: &Invocation) {
        let (location, by) = (call.location, Some(call.callee.name.as_str()));
        for index in &model.device_arguments {
            self.require(Requirement::BelongTo(Side::Device), call.arguments.at(*index), location, by);
        }
        if let Some(index) = model.registers.or(model.queries) {
            let grant = if model.queries.is_some() { Grant::Queried } else { Grant::Registered };
            self.grant(call.arguments.at(index), &grant);
            self.publish_grants();
        }
        if self.side() == Side::Host {
            model
                .frees
                .iter()
                .for_each(|memory| self.require(Requirement::Free(*memory), call.arguments.at(0), location, by));
            model.copies.iter().for_each(|copies| self.require_of_copy(copies, call));
        }
    }

    fn require_of_copy(&mut self, copies: &Copies, call: &Invocation) {
        let (location, by) = (call.location, Some(call.callee.name.as_str()));
        for (number, direction) in (0..).zip(Direction::ALL) {
            let applies = match (copies.direction, copies.kind) {
                (Some(fixed), _) => Value::Integer((fixed == direction).into()),
                (None, Some(kind)) => call.arguments.at(kind).lies_in(number, number),
                (None, None) => continue,
            };
            // In `hipMemcpy(to, from, n, kind)` the program may well choose `kind` rightly.
            let Some(condition) = self.path.condition.clone().assuming_one_of(cases_needing_proof(&applies)) else {
                continue;
            };
            let (from, to) = direction.sides();
            for (index, side) in [(copies.to, to), (copies.from, from)] {
                if Some(index) != copies.symbol {
                    self.require_if(
                        condition.clone(),
                        Requirement::BelongTo(side),
                        call.arguments.at(index),
                        location,
                        by,
                    );
                }
            }
        }
        if let Some(symbol) = copies.symbol {
            self.require(Requirement::BeSymbol, call.arguments.at(symbol), location, by);
        }
    }

    fn inherit_preconditions(
        &mut self,
        callee: &FunctionSummary,
        substitution: &mut Substitution,
        call: &Invocation,
        is_launch: bool,
    ) {
        let counts = || callee.client.counts.iter().map(|index| call.arguments.at(*index));
        for count in counts().filter_map(Value::pointer) {
            if let ObjectKind::Argument(ArgumentSlot::Parameter(own)) = count.object.kind() {
                self.client.passed_counts.push(*own);
            }
        }
        let has_no_elements = counts().any(|count| *count == Value::Integer(0));
        let (location, mut name) = (self.pass.locate(call.location), None::<Arc<str>>);
        for inner in &callee.client.preconditions {
            let pointer = substitution.value(&inner.pointer);
            if !pointer.pointers().any(|pointer| pointer.object.is_input())
                && let Some(counted) = KernelPointer::of(inner, is_launch.then_some(&location))
            {
                self.report.client.statistics.note(counted, &pointer, &location, |_| UnknownOrigin::Lost);
            }
            if inner.presumed.is_none() && self.is_plainly_right(inner.requirement, &pointer) {
                continue;
            }
            let outer = self.path.condition.clone();
            let Some(condition) = outer.and_callees(&inner.condition, &mut |it| substitution.constraint(it)) else {
                continue;
            };
            let touches_nothing = has_no_elements && matches!(inner.requirement, Requirement::Dereference(_));
            let call_stack = if inner.reported_in.is_some() {
                inner.call_stack.clone()
            } else {
                let name = name.get_or_insert_with(|| call.callee.short_name().into()).clone();
                Some(Frame::above(&inner.call_stack, location.clone(), name, is_launch))
            };
            self.record(Precondition {
                pointer,
                condition,
                call_stack,
                exemption: inner.exemption.or(touches_nothing.then_some(Exemption::CountIsZero)),
                access: inner.access.clone(),
                unless: inner.unless.clone(),
                repeats: inner.repeats.clone(),
                presumed: inner.presumed.clone(),
                ..*inner
            });
        }
    }
}
