//! Gives objects their grants, excuses the uses that those cover, and publishes them as evidence.

use std::sync::Arc;

use super::binding::{Arguments, Binding};
use super::calls::Invocation;
use super::effect::{Effect, Need};
use super::evidence::{AccessPath, Condition, Evidence, Excuse, Grant};
use super::function::Interpreter;
use super::object::{Kind, Object, Origin, Region};
use super::state::State;
use super::summary::Summary;
use super::value::{Pointer, Value};
use crate::facts::{By, Passing, Side, Signature, Symbol};

impl State {
    pub fn grant(&mut self, address: &Value, grant: &Grant) {
        for pointer in address.pointers() {
            self.grant_object(&pointer.object, grant);
        }
        let is_opaque = |pointer: &Pointer| matches!(pointer.object.root().kind(), Kind::Opaque(_));
        if grant.is_certain() && (address.may_be_unknown() || address.pointers().any(is_opaque)) {
            self.register_unknown();
        }
    }

    fn grant_object(&mut self, object: &Object, grant: &Grant) {
        if !self.contents(object).grants.contains(grant) {
            self.edit(object).grants.push(grant.clone());
        }
    }

    /// ```cpp
    /// buffers["in"] = p;
    /// for (auto& [name, q] : buffers) hipHostRegister(q, bytes, 0);
    /// ```
    pub fn register_unknown(&mut self) {
        self.registers_unknown = true;
        let escaped = self.objects.iter().filter(|(_, contents)| contents.escaped.is_some());
        for object in escaped.map(|(object, _)| object.clone()).collect::<Vec<_>>() {
            self.grant_object(&object, &Grant::MayBeRegistered);
        }
    }

    /// Its own, and those of the objects that it lies in.
    fn grants_of<'s>(&'s self, object: &'s Object) -> impl Iterator<Item = &'s Grant> {
        let inherited = object.owners().flat_map(|owner| {
            let is_container = matches!(owner.kind(), Kind::Elements { .. });
            self.contents(owner).grants.iter().filter(move |grant| is_container || grant.covers_elements())
        });
        self.contents(object).grants.iter().chain(inherited)
    }
}

impl Interpreter<'_, '_> {
    /// Notes on the effect what the state and its guard say in its favour.
    pub fn excuse(&self, effect: &mut Effect) {
        let state = &self.path.state;
        let wants_access = effect.need.wants_device_access();
        for grant in effect.pointer.pointers().flat_map(|pointer| state.grants_of(&pointer.object)) {
            match grant {
                Grant::Queried => effect.excuse = Some(Excuse::Queried),
                _ if !wants_access => {}
                Grant::Registered => effect.excuse = Some(Excuse::Registered),
                Grant::MayBeRegistered => _ = effect.excuse.get_or_insert(Excuse::MayBeRegistered),
                Grant::If(evidence) if !effect.unless.contains(evidence) => effect.unless.push(evidence.clone()),
                Grant::If(_) => {}
            }
        }
        effect.has_unseen_past = wants_access
            && effect.pointer.pointers().any(|pointer| pointer.object.is_older() || state.is_lost(&pointer.object));
    }

    /// What holds at a call that is made here.
    pub fn conditions(&self) -> Vec<Condition> {
        self.path.guard.conditions(self.signature())
    }

    /// `pool->pin(p)`, or `callback(p)`.
    pub fn grant_if(&mut self, evidence: Evidence, arguments: &[Value]) {
        let grant = Grant::If(evidence);
        for pointer in arguments.iter().flat_map(Value::pointers).filter(|_| self.pass.side() == Side::Host) {
            if pointer.object.is_input() || pointer.object.region().is_pageable() {
                self.path.state.grant_object(&pointer.object, &grant);
            }
        }
    }

    /// Without its body, only a function that takes writable bytes is taken to be able to register them.
    pub fn grant_to_unseen_function(&mut self, call: &Invocation) {
        let takes_bytes = |(_, passing): &(&Value, &Passing)| passing.void && !passing.constant;
        for (bytes, _) in call.arguments.parameters.iter().zip(&call.signature.parameters).filter(takes_bytes) {
            let name = call.callee.name.as_str().into();
            self.grant_if(Evidence::Undefined { key: call.callee.key, name }, std::slice::from_ref(bytes));
        }
    }

    /// `kept = std::move(pinned);` or `kept.swap(pinned);`
    pub fn pass_on_registered_elements(&mut self, call: &Invocation) {
        let is_writable_object = |passing: &Passing| passing.by != By::Value && !passing.constant && !passing.number;
        let this = call.signature.this.iter().map(|passing| (&call.arguments.this, passing));
        let all = this.chain(call.arguments.parameters.iter().zip(&call.signature.parameters));
        let containers: Vec<&Pointer> =
            all.filter(|(_, passing)| is_writable_object(passing)).flat_map(|(value, _)| value.pointers()).collect();
        let state = &self.path.state;
        let has_registered_elements = |container: &&Pointer| {
            let mut owned = state.contents(&container.object).owned.iter();
            owned.any(|(at, elements)| *at == container.offset && state.contents(elements).has_certain_grant())
        };
        if containers.len() < 2 || !containers.iter().any(has_registered_elements) {
            return;
        }
        let origin = Origin::new(Region::Container, self.pass.site(call.place), "");
        for elements in containers.iter().filter_map(|container| container.elements(0, origin.clone())) {
            self.path.state.grant_object(&elements, &Grant::Registered);
        }
        self.publish_grants();
    }

    /// `std::call_once(once, [&] { hipHostRegister(p, bytes, 0); });`
    pub fn grant_as_functors_do(&mut self, call: &Invocation) {
        for (argument, passing) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            for &(class, offset, _) in &passing.foreign_parts {
                for summary in self.program.host_functor(class).into_iter().filter(|summary| summary.grants_access()) {
                    let arguments = Arguments { this: argument.moved(offset, 0), ..Arguments::default() };
                    let (site, guard) = (self.pass.site(call.place), self.path.guard.clone());
                    Binding::new(&self.path.state, &guard, &arguments, self.here, &site)
                        .grant(&summary, &mut self.path.state);
                    self.publish_grants();
                }
            }
        }
    }

    /// Tells the other functions of the project what has been registered so far.
    pub fn publish_grants(&mut self) {
        let (state, signature) = (&self.path.state, self.signature());
        let evidence = &mut self.program.evidence;
        for (object, contents) in &state.objects {
            if contents.has_certain_grant() {
                evidence.extend(AccessPath::of(object, signature).map(Evidence::Accessible));
                evidence.extend(object.origin().and_then(|origin| origin.field).map(Evidence::FieldAccessible));
                let is_loaded = matches!(object.kind(), Kind::Held { .. } | Kind::Opaque(_));
                evidence.extend(is_loaded.then_some(Evidence::RegistersStored));
            }
            // `solver = new Solver; hipHostRegister(solver, sizeof *solver, 0);`
            for (offset, value) in contents.scalars() {
                if value.pointers().any(|pointer| state.contents(&pointer.object).has_certain_grant()) {
                    let path = object.held(offset, 0).and_then(|held| AccessPath::of(&held, signature));
                    evidence.extend(path.map(Evidence::Accessible));
                }
            }
        }
    }
}

/// What a function's summary shows to the rest of the project, besides the objects that it has registered.
pub fn evidence_of(function: &Symbol, signature: &Signature, summary: &Summary, is_callback: bool) -> Vec<Evidence> {
    let mut evidence = Vec::new();
    let (scope, name) = function.name.rsplit_once("::").unwrap_or(("", &function.name));
    let gives_host_memory = !summary.result.may_be_unknown()
        && summary.result.pointers().all(|pointer| pointer.object.region().is_pageable())
        && !summary.grants_access();
    let allocated_class = match name {
        "operator new" | "operator new[]" => scope,
        "allocate" => &signature.result.class,
        _ => "",
    };
    if !gives_host_memory && !allocated_class.is_empty() {
        evidence.push(Evidence::Accessible(AccessPath::of_class(allocated_class)));
    }
    let escaped = summary.writes.iter().filter(|(object, contents)| object.is_older() && contents.escaped.is_some());
    let has_container = escaped.count() > 1;
    for (object, contents) in summary.writes.iter().filter(|(object, _)| object.is_older()) {
        if contents.has_certain_grant() && object.is_from_parameter() {
            evidence.extend(signature.this.is_some().then(|| Evidence::MethodRegisters(Arc::from(name))));
            evidence.extend(is_callback.then_some(Evidence::CallbackRegisters));
        }
        // `registry.insert(table);` lets both escape.
        let is_inserted = contents.escaped.is_some() && has_container;
        let stored = contents.values().flat_map(Value::pointers).map(|pointer| &pointer.object);
        let globals = stored.chain(is_inserted.then_some(object));
        evidence.extend(globals.filter_map(|global| AccessPath::of(global, None)).map(Evidence::Stored));
        for (offset, value) in contents.scalars() {
            let path = || AccessPath::of(&object.held(offset, 0)?, Some(signature));
            evidence.extend(value.answered_side().and_then(|side| Some(Evidence::HoldsAnswer(path()?, side))));
        }
    }
    evidence
}

/// The effect is right if all of any one list is so. `signature` is that of the function that it has got to.
pub fn excusing_evidence(effect: &Effect, signature: Option<&Signature>) -> Vec<Vec<Evidence>> {
    let mut unless: Vec<Vec<Evidence>> = effect.unless.iter().map(|evidence| vec![evidence.clone()]).collect();
    for Pointer { object, story, .. } in effect.pointer.pointers().filter(|_| effect.need.wants_device_access()) {
        let enclosing = || std::iter::once(object).chain(object.owners());
        // A registered struct says nothing of the elements of a vector in it.
        let containers = || enclosing().filter(|each| *each == object || matches!(each.kind(), Kind::Elements { .. }));
        let paths = containers().filter_map(|each| AccessPath::of(each, signature));
        unless.extend(paths.map(|path| vec![Evidence::Accessible(path)]));
        let globals = enclosing().filter_map(|each| AccessPath::of(each, None));
        unless.extend(globals.map(|path| vec![Evidence::Stored(path), Evidence::RegistersStored]));
        let fields = containers().filter_map(|each| each.origin()?.field).filter(|_| effect.has_unseen_past);
        unless.extend(fields.map(|field| vec![Evidence::FieldAccessible(field)]));
        let capture = story.crossing_capture().filter(|_| object.origin().is_none());
        unless.extend(capture.iter().flat_map(|it| &it.classes).map(|class| vec![Evidence::Accessible(*class)]));
    }
    unless
}

impl Need {
    /// The side whose access to the other's memory would meet it.
    pub fn met_by_access_of(self) -> Option<Side> {
        match self {
            _ if self.wants_device_access() => Some(Side::Device),
            Self::Follow(Side::Host) => Some(Side::Host),
            _ => None,
        }
    }
}
