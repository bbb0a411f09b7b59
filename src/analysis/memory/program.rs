//! The summaries of one unit's functions, each computed once and on demand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::CallGraph;
use super::calls::Invocation;
use super::census::{Census, KernelPointer, Limit, Untraced};
use super::effect::{Effect, Home, Verdict};
use super::evidence::{AccessPath, Condition, Evidence, Excuse};
use super::function::Interpreter;
use super::grants::{evidence_of, excusing_evidence};
use super::object::{Kind, Object, Origin, Region, mix};
use super::summary::Summary;
use super::value::{Pointer, Value};
use super::{Analysis, Export, Hazard, Import, Linkage};
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::facts::{Key, ReferenceKind, Side, Space, Symbol, SymbolId, Usage};

/// How often a recursive function is analysed again with its own last summary.
const RECURSION_ROUNDS: usize = 2;

#[derive(Default)]
struct Entry {
    summary: Option<Arc<Summary>>,
    asked_again: bool,
}

pub struct Program<'a> {
    pub models: &'a Models,
    pub called: FxHashSet<SymbolId>,
    pub calls: CallGraph,
    pub evidence: BTreeSet<Evidence>,
    pub census: Census,
    pub home: Arc<Home>,
    host: &'a Pass<'a>,
    device: Option<&'a Pass<'a>>,
    linkage: &'a Linkage,
    /// The unit has `main`, and calls no function of the user's that it does not define.
    is_whole_program: bool,
    summaries: FxHashMap<(Side, SymbolId, u64), Entry>,
    imports: BTreeMap<Key, Import>,
    /// Each with the function that it has got to.
    hazards: Vec<(Hazard, SymbolId)>,
}

impl<'a> Program<'a> {
    pub fn analyse(
        host: &'a Pass<'a>,
        device: Option<&'a Pass<'a>>,
        models: &'a Models,
        linkage: &'a Linkage,
        home: Home,
    ) -> Analysis {
        let mut program = Self {
            models,
            host,
            device,
            linkage,
            is_whole_program: is_whole_program(host),
            called: FxHashSet::default(),
            calls: CallGraph::default(),
            evidence: BTreeSet::new(),
            census: Census::default(),
            home: Arc::new(home),
            summaries: FxHashMap::default(),
            imports: BTreeMap::new(),
            hazards: Vec::new(),
        };
        // A library's functions are analysed only for the user's.
        let functions = host.in_order(|id| host.facts.is_users(host.symbol(id).place));
        let summaries: Vec<_> =
            functions.into_iter().filter_map(|id| Some((id, program.summary(host, id, &[])?))).collect();
        for (id, summary) in &summaries {
            if !program.called.contains(id) {
                program.conclude(*id, summary);
            }
            program.publish(*id, summary);
        }
        program.publish_initial_answers();
        let conditions = program.conditions_at_calls();
        let mut exports = Vec::new();
        for (id, summary) in summaries {
            exports.extend(export(host, id, summary, conditions.get(&id).is_some_and(|all| !all.is_empty())));
        }
        for (device, root) in
            device.iter().flat_map(|device| device.facts.roots.iter().map(move |root| (*device, root.symbol)))
        {
            let summary = device.symbol(root).kernel().and_then(|_| program.summary(device, root, &[]));
            exports.extend(summary.and_then(|summary| export(device, root, summary, false)));
        }
        exports.sort_by_key(|export| export.key);
        let at_calls_of = |function: Option<SymbolId>| function.and_then(|id| conditions.get(&id)).cloned();
        for import in program.imports.values_mut() {
            import.conditions = at_calls_of(host.find(import.key)).unwrap_or_default();
        }
        let excused = |(hazard, function): (Hazard, SymbolId)| {
            let own = hazard.effect.guard.conditions(host.facts.signatures.get(&function));
            under_conditions(hazard, own.into_iter().chain(at_calls_of(Some(function)).unwrap_or_default()))
        };
        Analysis {
            hazards: program.hazards.into_iter().map(excused).collect(),
            exports,
            imports: program.imports.into_values().collect(),
            evidence: program.evidence,
            census: program.census,
        }
    }

    /// Whoever has its address calls it, with pointers that are not seen.
    fn is_handed_on(&self, function: SymbolId) -> bool {
        let mut uses = self.host.users().of(self.host.facts, function);
        uses.any(|(user, it)| it.kind == ReferenceKind::Address && self.host.emitted.contains(user))
    }

    fn conditions_at_calls(&self) -> FxHashMap<SymbolId, Vec<Condition>> {
        let entry = |(id, _): (SymbolId, _)| match self.linkage.callers.get(&self.host.symbol(id).key) {
            _ if self.is_handed_on(id) => Some((id, Vec::new())),
            Some(conditions) => Some((id, conditions.clone())),
            None => (!self.calls.is_called(id)).then(|| (id, Vec::new())),
        };
        let analysed =
            self.host.facts.definitions().filter(|(id, _)| self.summaries.contains_key(&(Side::Host, *id, 0)));
        self.calls.conditions(analysed.filter_map(entry).collect())
    }

    fn publish(&mut self, function: SymbolId, summary: &Summary) {
        let Some(signature) = self.host.facts.signatures.get(&function) else { return };
        let symbol = self.host.symbol(function);
        let is_functor = symbol.function.as_ref().is_some_and(|it| it.closure.or(it.functor).is_some());
        let is_callback = self.is_handed_on(function) || (is_functor && !self.called.contains(&function));
        self.evidence.extend(evidence_of(symbol, signature, summary, is_callback));
    }

    /// `static const bool has_hmm = asks_the_device();`
    fn publish_initial_answers(&mut self) {
        let host = self.host;
        for (variable, body) in host.facts.definitions().filter(|(id, _)| host.symbol(*id).space() == Some(Space::Host))
        {
            for callee in body.references.iter().filter(|it| it.kind == ReferenceKind::Call).map(|it| it.to) {
                let own = self.summaries.get(&(Side::Host, callee, 0)).and_then(|entry| entry.summary.as_ref());
                let summary = own.or_else(|| self.linkage.summaries.get(&host.symbol(callee).key));
                let Some(side) = summary.and_then(|summary| summary.result.answered_side()) else { continue };
                let path = self.global(host, variable).held(0, 0).and_then(|held| AccessPath::of(&held, None));
                self.evidence.extend(path.map(|path| Evidence::HoldsAnswer(path, side)));
            }
        }
    }

    /// Nothing here calls the function, so what was waiting for a caller is decided now.
    fn conclude(&mut self, function: SymbolId, summary: &Summary) {
        let (symbol, is_handed_on) = (self.host.symbol(function), self.is_handed_on(function));
        let of_input = |input: &Object| {
            let (key, name) = (symbol.key, symbol.short_name().into());
            if input.is_from_global() { Untraced::Global { key, name } } else { Untraced::Input { key, name } }
        };
        for effect in &summary.effects {
            if let Some(pointer) = KernelPointer::of(effect, None) {
                self.census.note(pointer, &effect.pointer, effect.first_site(), of_input);
            }
            let verdict = effect.verdict();
            if verdict < Verdict::Presumed || effect.judged_in.is_none() {
                continue;
            }
            let excuse = match verdict {
                _ if effect.guard.is_pivotal() => Some(Excuse::SideChosenAtRunTime),
                Verdict::Presumed if is_handed_on => Some(Excuse::CalledThroughPointer),
                _ => None,
            };
            self.report(Effect { excuse: effect.excuse.or(excuse), ..effect.clone() }, function, Some(symbol.key));
        }
    }

    /// `function` is the one on the host that the effect has got to.
    pub fn report(&mut self, effect: Effect, function: SymbolId, unless_called: Option<Key>) {
        let unless = excusing_evidence(&effect, self.host.facts.signatures.get(&function));
        self.hazards.push((Hazard { effect, unless_called, unless }, function));
    }

    pub fn note_limit(&mut self, pass: &Pass, function: SymbolId, limit: Limit) {
        let symbol = pass.symbol(function);
        self.census.limits.insert((pass.site(symbol.place), symbol.short_name().into(), limit));
    }

    pub fn global(&self, pass: &Pass, id: SymbolId) -> Object {
        let (symbol, side) = (pass.symbol(id), pass.side());
        let region = match (&symbol.variable, side) {
            (None, _) if symbol.function.is_none() => Region::Vtable(side),
            (None, _) if !symbol.exists_on(side) && symbol.kernel().is_none() => Region::Unknown,
            (None, _) => Region::Function(side, symbol.key),
            (Some(variable), _) if variable.space == Space::Managed => Region::Managed,
            (Some(variable), _) if variable.space == Space::Texture => Region::Unknown,
            (Some(variable), Side::Host) if symbol.has_shadow() => Region::Shadow { constant: variable.constant_value },
            (Some(_), Side::Host) => Region::Static,
            // Naming a host variable there is another rule's finding.
            (Some(variable), Side::Device) if variable.space == Space::Host => Region::Unknown,
            (Some(_), Side::Device) => Region::Device,
        };
        // A variable of the device has one set of contents, whichever side names it.
        let is_shared = symbol.has_shadow() || region == Region::Managed;
        // Each unit has its own `static float table[64];`.
        let owner = if symbol.external { 0 } else { self.home.unit };
        let identity = mix(mix(symbol.key.0, owner), if is_shared { 2 } else { side as u64 });
        Object::new(identity, Kind::Global(Origin::new(region, pass.site(symbol.place), symbol.short_name())))
    }

    /// None if the function is not analysed, or is waiting for this very call.
    pub fn summary(
        &mut self,
        pass: &'a Pass<'a>,
        function: SymbolId,
        bound: &[(usize, Value)],
    ) -> Option<Arc<Summary>> {
        pass.facts.flows.get(&function)?;
        let variant = bound
            .iter()
            .flat_map(|(index, value)| value.pointers().map(|pointer| mix(*index as u64, pointer.object.id())))
            .fold(0, mix);
        let key = (pass.side(), function, variant);
        if let Some(entry) = self.summaries.get_mut(&key) {
            entry.asked_again = true;
            return entry.summary.clone();
        }
        self.summaries.insert(key, Entry::default());
        for _ in 0..=RECURSION_ROUNDS {
            let summary = Some(Arc::new(Interpreter::summarize(self, pass, function, bound)));
            if !self.summaries.insert(key, Entry { summary, asked_again: false })?.asked_again {
                break;
            }
        }
        self.summaries[&key].summary.clone()
    }

    /// What a global pointer of the host holds all along, if nothing can change it.
    pub fn fixed_value(&mut self, host: &'a Pass<'a>, variable: SymbolId) -> Option<Value> {
        host.facts.flows.get(&variable)?;
        let mut uses = host.users().of(host.facts, variable).filter(|(user, _)| host.emitted.contains(*user));
        let is_private = !host.symbol(variable).external || self.is_whole_program;
        (is_private && uses.all(|(_, reference)| reference.usage == Some(Usage::Read))).then_some(())?;
        let summary = self.summary(host, variable, &[])?;
        let Pointer { object, offset, .. } = summary.result.sole_pointer()?;
        let origin =
            object.origin().filter(|_| !summary.writes.iter().any(|(_, contents)| contents.has_certain_grant()))?;
        let id = if object.is_older() { object.id() } else { mix(object.id(), host.symbol(variable).key.0) };
        Some(Value::from(Object::new(id, Kind::Global(origin.clone()))).moved(*offset, 0))
    }

    /// The call operators of a class that an algorithm runs: the device's if it leads to a kernel, else the host's.
    pub fn functor(&mut self, algorithm: Key, class: Key) -> Vec<(Side, Arc<Summary>)> {
        // A library may hide its launch from the device pass, and instantiate the kernel some other way.
        let launches = |pass: &Pass| pass.find(algorithm).is_some_and(|id| pass.leads_to_kernel(id));
        let pass = self.device.filter(|device| launches(device) || launches(self.host)).unwrap_or(self.host);
        let operators = pass.call_operators(class).iter().filter(|id| pass.used.contains(**id));
        operators.filter_map(|id| Some((pass.side(), self.summary(pass, *id, &[])?))).collect()
    }

    /// The call operators of a class that the host's library runs.
    pub fn host_functor(&mut self, class: Key) -> Vec<Arc<Summary>> {
        let host = self.host;
        host.call_operators(class).iter().filter_map(|id| self.summary(host, *id, &[])).collect()
    }

    pub fn kernel(&mut self, kernel: &Symbol) -> Option<Arc<Summary>> {
        let own = self.device.and_then(|device| self.summary(device, device.find(kernel.key)?, &[]));
        own.or_else(|| self.import(kernel, false))
    }

    /// Notes that a function of another unit is called, and gives its summary if that is known.
    pub fn import(&mut self, function: &Symbol, has_device_memory: bool) -> Option<Arc<Summary>> {
        let host = self.host;
        let new = || Import {
            site: host.site(function.place),
            key: function.key,
            name: function.name.clone(),
            meets_device_memory: false,
            conditions: Vec::new(),
        };
        self.imports.entry(function.key).or_insert_with(new).meets_device_memory |= has_device_memory;
        self.linkage.summaries.get(&function.key).cloned()
    }

    /// A pointer that another unit's function returns is worth knowing if the device gets it.
    pub fn note_imports_used_by(&mut self, effect: &Effect) {
        for pointer in effect.pointer.pointers().filter(|_| effect.need.side() == Side::Device) {
            if let Kind::Opaque(Some(source)) = pointer.object.kind() {
                self.imports.entry(source.key).and_modify(|import| import.meets_device_memory = true);
            }
        }
    }

    /// A row in the settings says more than the function's own code.
    pub fn is_declared_by_user(&self, call: &Invocation) -> bool {
        self.models.find(&call.callee.name, call.signature, true).is_some()
    }
}

fn is_whole_program(host: &Pass) -> bool {
    let used = || {
        host.facts
            .symbols
            .iter()
            .enumerate()
            .filter(|(id, symbol)| host.emitted.contains(*id) && symbol.function.is_some())
    };
    used().any(|(_, symbol)| symbol.name == "main")
        && used().all(|(id, symbol)| host.facts.body(id).is_some() || !host.facts.is_users(symbol.place))
}

/// `conditions` hold wherever the hazard is reached.
fn under_conditions(mut hazard: Hazard, conditions: impl Iterator<Item = Condition>) -> Hazard {
    let is_shadow = hazard.effect.pointer.pointers().any(|it| matches!(it.object.region(), Region::Shadow { .. }));
    let Some(side) = hazard.effect.need.met_by_access_of().filter(|_| !is_shadow) else { return hazard };
    for condition in conditions {
        match condition {
            Condition::CanAccess(its) if its == side => _ = hazard.effect.excuse.get_or_insert(Excuse::AskedTheDevice),
            Condition::CanAccess(_) => {}
            Condition::IsSet(flag) => hazard.unless.push(vec![Evidence::HoldsAnswer(flag, side)]),
        }
    }
    hazard
}

fn export(pass: &Pass, id: SymbolId, summary: Arc<Summary>, is_guarded: bool) -> Option<Export> {
    let symbol = pass.symbol(id);
    (symbol.external && pass.facts.body(id)?.required).then(|| Export {
        key: symbol.key,
        name: symbol.name.clone(),
        summary,
        is_guarded,
    })
}
