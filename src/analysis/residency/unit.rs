//! Puts the functions of a unit together: its violations, and what it has to tell the other units.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::callers::{answered_side, at_every_call, conditions_of};
use super::client::{Observations, Residency, Settings};
use super::evidence::{AccessPath, CallCondition, Evidence, Exemption, evidence_of, exempting_evidence};
use super::invariants::{FieldUse, Invariant, UnitFields};
use super::precondition::{Fulfilment, Precondition, UnitTarget};
use super::region::Region;
use super::statistics::{KernelPointer, Statistics, UnknownOrigin};
use super::stores::{NamedFunction, Standing};
use super::summary::FunctionSummary;
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::analysis::points_to::{Instance, Object, Program, Reports, Scope, global_object};
use crate::facts::{Key, Location, Reference, ReferenceKind, Side, Space, SymbolId};
use crate::ir;

/// What a unit is told of the others.
#[derive(Default)]
pub struct Linkage {
    /// Of the functions that it calls.
    pub summaries: FxHashMap<Key, Rc<FunctionSummary>>,
    /// For its own functions that they call: what holds at all of those calls.
    pub callers: BTreeMap<Key, Vec<CallCondition>>,
    /// A finding of some unit hinges on the value flow.
    pub wants_value_flow: bool,
    /// The uses of fields that are wrong.
    pub invariants: BTreeMap<FieldUse, Invariant>,
}

pub struct Violation {
    pub precondition: Precondition,
    /// It is presumed only because nothing is seen to call this function.
    pub unless_called: Option<Key>,
    /// It is exempt if the project has any of this.
    pub unless: Vec<Evidence>,
}

/// A function that other units may call. Its summary stays encoded until one does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Export {
    pub key: Key,
    pub name: String,
    pub involves_gpu: bool,
    pub is_boundary: bool,
    pub summary: ByteBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    pub key: Key,
    pub name: String,
    /// Of its declaration.
    pub location: Location,
    /// It is given memory of the device, or its result goes there.
    pub meets_device_memory: bool,
    /// What holds at all of the unit's calls of it.
    pub conditions: Vec<CallCondition>,
}

/// What follows from the summary of one of the user's host functions.
#[derive(Serialize, Deserialize)]
struct Conclusions {
    is_called: bool,
    /// With no caller here, what was up to the callers is decided now.
    observations: Observations,
    answered_side: Option<Side>,
}

/// With it, an analysis that is given imports revisits only the functions that rest on them.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedState {
    reports: Reports<Observations>,
    conclusions: FxHashMap<SymbolId, Conclusions>,
}

pub struct Analysis {
    pub violations: Vec<Violation>,
    /// Only of the functions that were visited.
    pub exports: Vec<Export>,
    pub imports: Vec<Import>,
    /// The exports whose callers in this unit guard them by something that those in other units may not.
    pub guarded: BTreeSet<Key>,
    pub evidence: BTreeSet<Evidence>,
    pub statistics: Statistics,
    pub fields: UnitFields,
    /// For `--dump`.
    pub printed: Vec<String>,
    pub state: SavedState,
}

/// `dumped` names the functions to print.
pub fn analyse<'a>(
    (host, device): (&'a Pass<'a>, Option<&'a Pass<'a>>),
    models: &'a Models,
    target: UnitTarget,
    linkage: &'a Linkage,
    earlier: SavedState,
    dumped: Option<&str>,
) -> Analysis {
    let (unit, settings) = (target.unit, Settings { target: Rc::new(target), invariants: &linkage.invariants });
    let scope = Scope { host, device, models, unit, imported: &linkage.summaries, settings };
    let is_first = earlier.reports.is_empty();
    let has_wrong_use = |it: &Observations| it.field_uses.iter().any(|it| linkage.invariants.contains_key(it));
    let program = Program::new(scope, earlier.reports, has_wrong_use);
    let mut unit =
        UnitAnalyser { host, linkage, program, conclusions: earlier.conclusions, exports: Vec::new(), is_first };
    unit.visit_roots();
    let printed = dumped.map(|name| unit.print(name)).unwrap_or_default();
    Analysis { printed, ..unit.assemble() }
}

struct UnitAnalyser<'a> {
    host: &'a Pass<'a>,
    linkage: &'a Linkage,
    program: Program<'a, Residency>,
    conclusions: FxHashMap<SymbolId, Conclusions>,
    exports: Vec<Export>,
    is_first: bool,
}

impl UnitAnalyser<'_> {
    /// A library's functions are analysed only for the user's.
    fn roots(&self) -> Vec<Instance> {
        let (host, device) = (self.host, self.program.scope.device);
        let functions = host.in_order(|id| host.facts.is_users(host.symbol(id).location));
        let mut roots: Vec<_> = functions.into_iter().map(|id| Instance::new(Side::Host, id)).collect();
        if let Some(device) = device {
            let kernels = device.facts.roots.iter().filter(|root| device.symbol(root.symbol).kernel().is_some());
            roots.extend(kernels.map(|root| Instance::new(Side::Device, root.symbol)));
        }
        roots.retain(|root| self.program.pass(root.side).module.is_lowered(root.symbol));
        roots
    }

    fn visit_roots(&mut self) {
        let roots = self.roots();
        let stale: Vec<&Instance> = roots.iter().filter(|root| !self.program.reports.contains_key(root)).collect();
        for root in stale {
            let summary = self.summary(root);
            self.exports.extend(export(self.program.pass(root.side), root.symbol, &summary));
            if root.side == Side::Host {
                self.conclusions.remove(&root.symbol);
            }
        }
        self.exports.sort_by_key(|export| export.key);
        self.program.keep_reports_behind(roots.clone());
        let called: FxHashSet<SymbolId> = self.program.reports.values().flat_map(|it| &it.callees).copied().collect();
        for root in roots.iter().filter(|root| root.side == Side::Host) {
            let is_called = called.contains(&root.symbol);
            if self.conclusions.get(&root.symbol).is_none_or(|known| known.is_called != is_called) {
                let summary = self.summary(root);
                self.conclusions.insert(root.symbol, self.conclude(root.symbol, &summary, is_called));
            }
        }
    }

    fn summary(&mut self, root: &Instance) -> Rc<FunctionSummary> {
        self.program.summary(root).expect("a root is lowered, and nothing waits for it")
    }

    /// Of those that a function leaves to its callers. None if all of them are seen.
    fn standing_of_stores(&self, function: SymbolId, is_called_here: bool) -> Option<Standing> {
        let (host, symbol) = (self.host, self.host.symbol(function));
        let is_unseen_call = |(user, reference): (SymbolId, &Reference)| {
            let is_summarized = self.program.reports.contains_key(&Instance::new(Side::Host, user));
            let is_call = matches!(reference.kind, ReferenceKind::Call | ReferenceKind::Destruction);
            let is_mention = matches!(reference.kind, ReferenceKind::Definition | ReferenceKind::Unwind);
            let is_accounted_for = is_mention || (is_call && is_summarized);
            host.emitted.contains(user) && !reference.dead && !is_accounted_for
        };
        if host.referrers().of(host.facts, function).any(is_unseen_call) {
            Some(Standing::Final)
        } else if is_exported(host, function) {
            let function = NamedFunction { key: symbol.key, name: symbol.name.as_str().into() };
            Some(Standing::UnlessApplied { function, is_called_here })
        } else {
            (!is_called_here).then_some(Standing::Final)
        }
    }

    fn conclude(&self, function: SymbolId, summary: &FunctionSummary, is_called: bool) -> Conclusions {
        let (symbol, is_address_taken) = (self.host.symbol(function), self.host.is_address_taken(function));
        let mut observations = Observations::default();
        if let Some(signature) = self.host.facts.signatures.get(&function) {
            observations.evidence.extend(evidence_of(symbol, signature, summary));
        }
        let of_input = |input: &Object| {
            let (key, name) = (symbol.key, symbol.short_name().into());
            if input.is_from_global() {
                UnknownOrigin::Global { key, name }
            } else {
                UnknownOrigin::Input { key, name }
            }
        };
        let undecided = if is_called { &[] } else { &summary.client.preconditions[..] };
        for precondition in undecided {
            if let Some(pointer) = KernelPointer::of(precondition, None) {
                observations.statistics.note(pointer, &precondition.pointer, precondition.first_location(), of_input);
            }
            let fulfilment = precondition.fulfilment();
            observations.violated.extend(precondition.by_invariant());
            if fulfilment < Fulfilment::PresumedViolated || precondition.reported_in.is_none() {
                continue;
            }
            let exemption = match fulfilment {
                _ if precondition.condition.needs_proof() => Some(Exemption::SideChosenAtRunTime),
                Fulfilment::PresumedViolated if is_address_taken => Some(Exemption::CalledThroughPointer),
                _ => None,
            };
            observations
                .violated
                .push(Precondition { exemption: precondition.exemption.or(exemption), ..precondition.clone() });
        }
        if let Some(standing) = self.standing_of_stores(function, is_called) {
            summary.client.stores.iter().for_each(|store| observations.assignments.publish(store, &standing));
        }
        Conclusions { is_called, observations, answered_side: answered_side(&summary.memory.result) }
    }

    fn host_functions(&self) -> impl Iterator<Item = (SymbolId, &Observations)> {
        let reports = self.program.reports.iter().filter(|(instance, _)| instance.side == Side::Host);
        reports.map(|(instance, report)| (instance.symbol, &report.client))
    }

    fn conditions_at_calls(&self) -> FxHashMap<SymbolId, BTreeSet<CallCondition>> {
        let calls = || {
            let of_each = self.host_functions().map(|(caller, observations)| (caller, &observations.calls));
            of_each
                .flat_map(|(caller, calls)| calls.iter().map(move |(callee, held)| (Some(caller), *callee, &held[..])))
        };
        let called: FxHashSet<SymbolId> = calls().map(|(_, callee, _)| callee).collect();
        let from_outside = self.host_functions().filter_map(|(id, _)| {
            let held = match self.linkage.callers.get(&self.host.symbol(id).key) {
                _ if self.host.is_address_taken(id) => &[],
                Some(in_other_units) => &in_other_units[..],
                None if called.contains(&id) => return None,
                None => &[],
            };
            Some((None, id, held))
        });
        at_every_call(calls().chain(from_outside))
    }

    /// `static const bool has_hmm = asks_the_device();`
    fn initial_answers(&self) -> Vec<Evidence> {
        let (host, mut evidence) = (self.host, Vec::new());
        for (variable, body) in host.facts.definitions().filter(|(id, _)| host.symbol(*id).space() == Some(Space::Host))
        {
            for callee in body.references.iter().filter(|it| it.kind == ReferenceKind::Call).map(|it| it.to) {
                let imported = || answered_side(&self.linkage.summaries.get(&host.symbol(callee).key)?.memory.result);
                let Some(side) = self.conclusions.get(&callee).map_or_else(imported, |own| own.answered_side) else {
                    continue;
                };
                let value = global_object(host, variable, self.program.scope.unit).initial_value(0, 0);
                evidence.extend(
                    value.and_then(|it| AccessPath::of(&it, None)).map(|path| Evidence::HoldsAnswer(path, side)),
                );
            }
        }
        evidence
    }

    /// `function` is the one on the host that the precondition has got to.
    fn violation(
        &self,
        precondition: &Precondition,
        function: SymbolId,
        unless_called: Option<Key>,
        at_calls: Option<&BTreeSet<CallCondition>>,
    ) -> Violation {
        let signature = self.host.facts.signatures.get(&function);
        let (mut precondition, mut unless) = (precondition.clone(), exempting_evidence(precondition, signature));
        // No property of the device gives the host's shadow the right value.
        let is_shadow = Region::is_among(&precondition.pointer, &[Region::Shadow]);
        if let (Some(side), false) = (precondition.requirement.met_by_access_of(), is_shadow) {
            let own = conditions_of(&precondition.condition, signature);
            for condition in own.iter().chain(at_calls.into_iter().flatten()) {
                match *condition {
                    CallCondition::CanAccess(its) if its == side => {
                        _ = precondition.exemption.get_or_insert(Exemption::AskedTheDevice)
                    }
                    CallCondition::CanAccess(_) => {}
                    CallCondition::IsSet(flag) => unless.push(Evidence::HoldsAnswer(flag, side)),
                }
            }
        }
        Violation { precondition, unless_called, unless }
    }

    fn assemble(self) -> Analysis {
        let (host, at_calls) = (self.host, self.conditions_at_calls());
        let (mut violations, mut evidence) = (Vec::new(), BTreeSet::from_iter(self.initial_answers()));
        let (mut statistics, mut meeting, mut imported) =
            (Statistics::default(), FxHashSet::default(), BTreeMap::new());
        let mut fields = UnitFields::default();
        let mut add = |function: SymbolId, observations: &Observations, unless_called| {
            let violation = |it| self.violation(it, function, unless_called, at_calls.get(&function));
            violations.extend(observations.violated.iter().map(violation));
            evidence.extend(observations.evidence.iter().cloned());
            statistics.add(&observations.statistics);
            fields.uses.extend(&observations.field_uses);
            fields.assignments.add(&observations.assignments);
            fields.handed_over.extend(observations.handed_over.iter().cloned());
            meeting.extend(observations.meeting_device_memory.iter().copied());
        };
        self.program.reports.iter().for_each(|(instance, report)| add(instance.symbol, &report.client, None));
        self.conclusions.iter().for_each(|(id, it)| add(*id, &it.observations, Some(host.symbol(*id).key)));
        for (instance, report) in &self.program.reports {
            let pass = self.program.pass(instance.side);
            let function = pass.symbol(instance.symbol);
            let cut_short = |limit| (pass.locate(function.location), function.short_name().into(), limit);
            statistics.limits.extend(report.limits.iter().copied().map(cut_short));
            imported.extend(report.imports.iter().map(|id| (host.symbol(*id).key, *id)));
        }
        fields.declare(host, self.program.scope.unit);
        let import = |(key, id): (Key, SymbolId)| Import {
            key,
            name: host.symbol(id).name.clone(),
            location: host.locate(host.symbol(id).location),
            meets_device_memory: meeting.contains(&key),
            conditions: at_calls.get(&id).into_iter().flatten().copied().collect(),
        };
        let guarded = at_calls.iter().filter(|(id, held)| !held.is_empty() && is_exported(host, **id));
        Analysis {
            violations,
            imports: imported.into_iter().map(import).collect(),
            guarded: guarded.map(|(id, _)| host.symbol(*id).key).collect(),
            evidence,
            statistics,
            fields,
            printed: Vec::new(),
            exports: self.exports,
            state: SavedState { reports: self.program.reports, conclusions: self.conclusions },
        }
    }

    /// The IR and the summary of each function with this name, qualified or not. While linking, only of those that were revisited.
    fn print(&mut self, name: &str) -> Vec<String> {
        let mut printed = Vec::new();
        for pass in [Some(self.host), self.program.scope.device].into_iter().flatten() {
            let has_name =
                |id| pass.symbol(id).name.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with("::"));
            for id in pass.in_order(has_name) {
                let (instance, full_name) = (Instance::new(pass.side(), id), &pass.symbol(id).name);
                let Some(function) = pass.module.function(id) else { continue };
                if !self.program.was_summarized(&instance) && !self.is_first {
                    continue;
                }
                printed.push(format!(
                    "{full_name}, on the {}:\n{}",
                    pass.side().name(),
                    ir::print(&function, pass.facts)
                ));
                if self.program.reports.contains_key(&instance) {
                    let lines = self.summary(&instance).lines().into_iter().map(|line| format!("\n  {line}"));
                    printed.push(format!("summary of {full_name}:{}", lines.collect::<String>()));
                }
            }
        }
        printed
    }
}

fn is_exported(pass: &Pass, id: SymbolId) -> bool {
    pass.symbol(id).external && pass.facts.body(id).is_some_and(|body| body.required)
}

fn export(pass: &Pass, id: SymbolId, summary: &FunctionSummary) -> Option<Export> {
    is_exported(pass, id).then(|| Export {
        key: pass.symbol(id).key,
        name: pass.symbol(id).name.clone(),
        involves_gpu: summary.involves_gpu(),
        is_boundary: summary.is_boundary(),
        summary: postcard::to_stdvec(summary).expect("a summary is plain data").into(),
    })
}
