//! The summaries of one unit's functions, each computed once and on demand.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Invocation;
use super::effect::{Effect, Verdict};
use super::function::Interpreter;
use super::object::{Kind, Object, mix};
use super::summary::Summary;
use super::value::{Pointer, Value};
use super::{Analysis, Doubts, Export, Hazard, Import, Imports};
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::facts::{Key, ReferenceKind, Side, Symbol, SymbolId, Usage};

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
    pub doubts: Doubts,
    host: &'a Pass<'a>,
    device: Option<&'a Pass<'a>>,
    available: &'a Imports,
    /// The unit has `main`, and calls no function of the user's that it does not define.
    is_whole_program: bool,
    summaries: FxHashMap<(Side, SymbolId, u64), Entry>,
    imports: BTreeMap<Key, Import>,
    hazards: Vec<Hazard>,
}

impl<'a> Program<'a> {
    pub fn analyse(
        host: &'a Pass<'a>,
        device: Option<&'a Pass<'a>>,
        models: &'a Models,
        available: &'a Imports,
    ) -> Analysis {
        let mut program = Self {
            models,
            host,
            device,
            available,
            is_whole_program: is_whole_program(host),
            called: FxHashSet::default(),
            doubts: Doubts::default(),
            summaries: FxHashMap::default(),
            imports: BTreeMap::new(),
            hazards: Vec::new(),
        };
        // A library's functions are analysed only for the user's.
        let functions = host.in_order(|id| host.facts.is_users(host.symbol(id).place));
        let summaries: Vec<_> =
            functions.into_iter().filter_map(|id| Some((id, program.summary(host, id, &[])?))).collect();
        let mut exports = Vec::new();
        for (id, summary) in summaries {
            if !program.called.contains(&id) {
                program.conclude(id, &summary);
            }
            if let Some(signature) = host.facts.signatures.get(&id) {
                program.doubts.add_if_allocator(host.symbol(id), signature, &summary);
            }
            exports.extend(export(host, id, summary));
        }
        for (device, root) in
            device.iter().flat_map(|device| device.facts.roots.iter().map(move |root| (*device, root.symbol)))
        {
            let summary = device.symbol(root).kernel().and_then(|_| program.summary(device, root, &[]));
            exports.extend(summary.and_then(|summary| export(device, root, summary)));
        }
        exports.sort_by_key(|export| export.key);
        Analysis {
            hazards: program.hazards,
            exports,
            imports: program.imports.into_values().collect(),
            doubts: program.doubts,
        }
    }

    /// Nothing here calls the function, so what was waiting for a caller is decided now.
    fn conclude(&mut self, function: SymbolId, summary: &Summary) {
        let registers = summary.writes.iter().any(|(object, contents)| contents.registered && object.is_older());
        self.doubts.add(Doubts::SHARED_REGISTERED, registers);
        // Whoever has its address calls it, with pointers that are not seen.
        let mut uses = self.host.users().of(self.host.facts, function);
        let is_handed_on = uses.any(|(user, it)| it.kind == ReferenceKind::Address && self.host.emitted.contains(user));
        let least = if is_handed_on { Verdict::Wrong } else { Verdict::Presumed };
        for effect in summary.effects.iter().filter(|effect| effect.verdict() >= least) {
            if effect.judged_in.is_some() && !effect.guard.is_pivotal() {
                self.report(effect.clone(), Some(self.host.symbol(function).key));
            }
        }
    }

    pub fn report(&mut self, effect: Effect, unless_called: Option<Key>) {
        self.hazards.push(Hazard { effect, unless_called });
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
        let origin = object.origin().filter(|_| !summary.writes.iter().any(|(_, contents)| contents.registered))?;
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

    pub fn kernel(&mut self, kernel: &Symbol) -> Option<Arc<Summary>> {
        let own = self.device.and_then(|device| self.summary(device, device.find(kernel.key)?, &[]));
        own.or_else(|| self.import(kernel, false))
    }

    /// Notes that a function of another unit is called, and gives its summary if that is known.
    pub fn import(&mut self, function: &Symbol, has_device_memory: bool) -> Option<Arc<Summary>> {
        let new = || Import { key: function.key, name: function.name.clone(), meets_device_memory: false };
        self.imports.entry(function.key).or_insert_with(new).meets_device_memory |= has_device_memory;
        self.available.get(&function.key).cloned()
    }

    /// A pointer that another unit's function returns is worth knowing if the device gets it.
    pub fn note_imports_used_by(&mut self, effect: &Effect) {
        for pointer in effect.pointer.pointers().filter(|_| effect.need.side() == Side::Device) {
            if let Kind::Opaque(Some(source)) = pointer.object.kind() {
                self.imports.entry(*source).and_modify(|import| import.meets_device_memory = true);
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

fn export(pass: &Pass, id: SymbolId, summary: Arc<Summary>) -> Option<Export> {
    let symbol = pass.symbol(id);
    (symbol.external && pass.facts.body(id)?.required).then(|| Export {
        key: symbol.key,
        name: symbol.name.clone(),
        summary,
    })
}
