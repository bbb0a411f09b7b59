//! Gives objects their grants, and exempts the accesses that those cover.

use imbl::ordmap::DiffItem;
use imbl::ordset;
use rustc_hash::FxHashSet;

use super::client::ResidencyInterpreter;
use super::evidence::{AccessPath, Evidence, Exemption, Grant};
use super::precondition::Precondition;
use super::region::Region;
use super::summary::ResidencySummary;
use crate::analysis::models::{Memory, Models};
use crate::analysis::points_to::{
    ArgumentSlot, Arguments, Callee, Instance, Invocation, MemoryEffects, Object, ObjectKind, ObjectMap, ObjectSet,
    Origin, Pointer, Storage, Substitution, Value, function_named_by, global_object,
};
use crate::analysis::value_flow::Node;
use crate::dataflow::Lattice;
use crate::facts::{FileOffset, ParameterType, PassedBy, Side, SymbolId};

/// Those that hold on some path.
#[derive(Clone, Default, PartialEq)]
pub struct Grants {
    by_object: ObjectMap<Vec<Grant>>,
    /// The elements of containers that have given out an iterator, which the analysis does not see through.
    iterated: ObjectSet,
    /// A pointer of unknown origin has been registered or queried.
    pub(super) registers_unknown: bool,
}

impl Lattice for Grants {
    fn join(&self, other: &Self) -> Self {
        let mut joined = Self { registers_unknown: self.registers_unknown || other.registers_unknown, ..self.clone() };
        if !other.iterated.is_empty() {
            let only_theirs = self.iterated.diff(&other.iterated).filter_map(|it| match it {
                ordset::DiffItem::Add(elements) => Some(elements.clone()),
                _ => None,
            });
            joined.iterated.extend(only_theirs);
        }
        if other.by_object.is_empty() {
            return joined;
        }
        for difference in self.by_object.diff(&other.by_object) {
            if let DiffItem::Add(object, theirs) | DiffItem::Update { new: (object, theirs), .. } = difference {
                theirs.iter().for_each(|grant| joined.add(object, grant));
            }
        }
        joined
    }
}

impl Grants {
    fn of(&self, object: &Object) -> &[Grant] {
        self.by_object.get(object).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, object: &Object, grant: &Grant) {
        if !self.of(object).contains(grant) {
            self.by_object.entry(object.clone()).or_default().push(grant.clone());
        }
    }

    fn has_certain(&self, object: &Object) -> bool {
        self.of(object).iter().any(Grant::is_certain)
    }

    fn certain(&self) -> impl Iterator<Item = &Object> {
        self.by_object.keys().filter(|object| self.has_certain(object))
    }

    /// Its own, and those of the objects that it lies in.
    fn covering<'s>(&'s self, object: &'s Object) -> impl Iterator<Item = &'s Grant> {
        let inherited = object.owners().flat_map(|owner| {
            let is_container = matches!(owner.kind(), ObjectKind::Elements { .. });
            self.of(owner).iter().filter(move |grant| is_container || grant.covers_elements())
        });
        self.of(object).iter().chain(inherited)
    }

    /// Those of the objects that the caller can reach.
    pub(super) fn that_outlive(&self, memory: &MemoryEffects) -> Vec<(Object, Grant)> {
        if self.by_object.is_empty() {
            return Vec::new();
        }
        let values = memory.writes.iter().flat_map(|(_, contents)| contents.values()).chain([&memory.result]);
        let handed_out: FxHashSet<&Object> = values.flat_map(Value::pointers).map(|pointer| &pointer.object).collect();
        let outlives = |object: &Object| {
            object.is_preexisting() || handed_out.contains(object) || object.owners().any(|it| handed_out.contains(it))
        };
        let kept = self.by_object.iter().filter(|(object, _)| outlives(object));
        kept.flat_map(|(object, grants)| grants.iter().map(|grant| (object.clone(), grant.clone()))).collect()
    }
}

impl ResidencyInterpreter<'_, '_> {
    pub(super) fn grant(&mut self, address: &Value, grant: &Grant) {
        address.pointers().for_each(|pointer| self.path.client.add(&pointer.object, grant));
        if *grant == Grant::MayBeWalked {
            self.path.memory.reachable_from(address).iter().for_each(|object| self.path.client.add(object, grant));
        }
        let is_unknown = address.may_be_unknown() || address.pointers().any(|it| it.object.root().is_conjured());
        if grant.is_certain() && is_unknown {
            self.register_unknown();
        }
    }

    /// ```cpp
    /// buffers["in"] = p;
    /// for (auto& [name, q] : buffers) hipHostRegister(q, bytes, 0);
    /// ```
    fn register_unknown(&mut self) {
        self.path.client.registers_unknown = true;
        for (object, contents) in &self.path.memory.objects {
            if contents.escaped.is_some() {
                self.path.client.add(object, &Grant::MayBeRegistered);
            }
        }
        for elements in self.path.client.iterated.clone() {
            self.path.client.add(&elements, &Grant::MayBeRegistered);
        }
    }

    pub(super) fn inherit_grants(&mut self, callee: &ResidencySummary, substitution: &mut Substitution) {
        for (object, grant) in &callee.grants {
            let address = substitution.object(object);
            // `buffers[i]` may have too many alternatives to keep.
            if let ObjectKind::InitialValue { holder, stride: 1.., .. } = object.kind()
                && address.pointers().any(|pointer| pointer.object.is_conjured())
            {
                self.path.memory.escape_addresses_at(&substitution.object(holder));
            }
            self.grant(&address, grant);
        }
        if callee.registers_unknown {
            self.register_unknown();
        }
        if callee.grants_access() {
            self.publish_grants();
        }
    }

    /// Notes on the precondition what the state says in its favour.
    pub(super) fn exempt(&self, precondition: &mut Precondition) {
        let wants_access = precondition.requirement.wants_device_access();
        for grant in precondition.pointer.pointers().flat_map(|pointer| self.path.client.covering(&pointer.object)) {
            match grant {
                Grant::Queried => precondition.exemption = Some(Exemption::Queried),
                _ if !wants_access => {}
                Grant::Registered => precondition.exemption = Some(Exemption::Registered),
                Grant::MayBeRegistered | Grant::MayBeWalked => {
                    precondition.exemption.get_or_insert(Exemption::MayBeRegistered);
                }
                Grant::If(evidence) if !precondition.unless.contains(evidence) => {
                    precondition.unless.push(evidence.clone())
                }
                Grant::If(_) => {}
            }
        }
        let has_unseen_past = |it: &Pointer| it.object.is_preexisting() || self.path.memory.is_invalidated(&it.object);
        precondition.has_unseen_past = wants_access && precondition.pointer.pointers().any(has_unseen_past);
    }

    pub(super) fn grant_as_callee_may(&mut self, callee: Callee, arguments: &Arguments) {
        if self.side() == Side::Device {
            return;
        }
        match callee {
            Callee::Indirect(location) => self.grant_if_callee_registers(location, arguments),
            Callee::Undefined(call) => self.grant_as_import_may(call),
            Callee::Library(call) => {
                if !Models::is_parallel(&call.callee.name) {
                    self.grant_as_callbacks_do(call);
                }
                if call.callee.is_call_operator() && !self.holds_code_that_grants_nothing(&arguments.this) {
                    self.grant_if_callee_registers(call.location, arguments);
                }
                self.pass_on_registered_elements(call);
                self.note_iterator(call);
            }
        }
    }

    fn grant_if_callee_registers(&mut self, FileOffset(_, offset): FileOffset, arguments: &Arguments) {
        let grant = Grant::If(Evidence::FlowsToRegistration(Node::Arguments(self.key(), offset)));
        arguments.parameters.iter().for_each(|argument| self.grant_to_host_memory(argument, &grant));
    }

    fn grant_as_import_may(&mut self, call: &Invocation) {
        let Some(callee) = self.pass.find(call.callee.key) else { return };
        for (index, (bytes, parameter)) in call.arguments.parameters.iter().zip(&call.signature.parameters).enumerate()
        {
            // Without its body, only a function that takes writable bytes is taken to be able to register them.
            if parameter.void && !parameter.constant {
                let evidence = Evidence::Undefined { key: call.callee.key, name: call.callee.name.as_str().into() };
                self.grant_to_host_memory(bytes, &Grant::If(evidence));
            }
            // `void announce(float* p) { hook(p); }` shows nothing that would have its summary imported.
            if parameter.by == PassedBy::Pointer && (parameter.void || parameter.number) {
                let id = global_object(self.pass, callee, self.program.scope.unit).id();
                let evidence = Evidence::FlowsToRegistration(Node::Argument(id, ArgumentSlot::Parameter(index)));
                self.grant_to_host_memory(bytes, &Grant::If(evidence));
            }
        }
    }

    /// To all that the argument leads to, as in `hook({p, bytes})`.
    fn grant_to_host_memory(&mut self, argument: &Value, grant: &Grant) {
        for object in self.path.memory.reachable_from(argument) {
            if object.is_input() || Region::of(object) == Region::Pageable {
                self.path.client.add(object, grant);
            }
        }
    }

    /// `std::function<void(float*)> clear = [](float* p) { *p = 0; };`
    fn holds_code_that_grants_nothing(&mut self, holder: &Value) -> bool {
        let code = self.path.memory.load(holder);
        let summary = self.function_in(&code).and_then(|id| self.summary_of(Instance::new(Side::Host, id)));
        summary.is_some_and(|it| it.client.grants.is_empty() && !it.client.registers_unknown)
    }

    fn function_in(&self, code: &Value) -> Option<SymbolId> {
        function_named_by(code).and_then(|(_, key)| self.pass.find(key))
    }

    /// The user's functions and call operators among the arguments, each with its `this`.
    fn callbacks_in(&self, call: &Invocation) -> Vec<(SymbolId, Value)> {
        let mut callbacks = Vec::new();
        for (argument, parameter) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            callbacks.extend(self.function_in(argument).map(|function| (function, Value::Unknown)));
            for &(class, offset, _) in parameter.foreign_parts.iter().filter(|_| call.callee.foreign) {
                let operators = self.pass.call_operators(class).iter();
                callbacks.extend(operators.map(|operator| (*operator, argument.offset_by(offset, 0))));
            }
        }
        callbacks
    }

    /// ```cpp
    /// std::call_once(once, [&] { hipHostRegister(p, bytes, 0); });
    /// std::for_each(buffers.begin(), buffers.end(), pin);
    /// ```
    fn grant_as_callbacks_do(&mut self, call: &Invocation) {
        for (callback, this) in self.callbacks_in(call) {
            let summary = self.summary_of(Instance::new(Side::Host, callback));
            let Some(summary) = summary.filter(|summary| summary.client.grants_access()) else { continue };
            let arguments = Arguments { this, ..Arguments::default() };
            let (location, condition) = (self.pass.locate(call.location), self.path.condition.clone());
            let mut substitution = Substitution::new(&self.path.memory, &condition, &arguments, self.here, &location);
            self.inherit_grants(&summary.client, &mut substitution);
            if summary.client.registers_from_parameter() {
                call.arguments.parameters.iter().for_each(|argument| self.grant(argument, &Grant::MayBeWalked));
            }
        }
    }

    /// `void pin(Node* node) { hipHostRegister(node->data, bytes, 0); pin(node->next); }` goes further than the rounds
    /// that its summary took.
    pub(super) fn grant_as_recursion_does(&mut self, own: &ResidencySummary, arguments: &Arguments) {
        for (object, _) in
            own.grants.iter().filter(|(object, grant)| grant.is_certain() && object.is_loaded_from_argument())
        {
            match object.root().kind() {
                ObjectKind::Argument(ArgumentSlot::Parameter(index)) => {
                    self.grant(arguments.at(*index), &Grant::MayBeWalked)
                }
                _ => self.grant(&arguments.this, &Grant::MayBeWalked),
            }
        }
    }

    fn elements_of(&self, container: &Pointer, call: &Invocation) -> Option<Object> {
        container.elements(0, Origin::new(Storage::Container(Memory::Host), self.pass.locate(call.location), ""))
    }

    /// `buffers.begin()` or `buffers.find("in")`, of a `std::map`.
    fn note_iterator(&mut self, call: &Invocation) {
        if call.signature.result.by == PassedBy::Object
            && call.signature.this.as_ref().is_some_and(|this| this.is_vendors)
        {
            let elements: Vec<_> = call.arguments.this.pointers().filter_map(|it| self.elements_of(it, call)).collect();
            self.path.client.iterated.extend(elements);
        }
    }

    /// `kept = std::move(pinned);` or `kept.swap(pinned);`
    fn pass_on_registered_elements(&mut self, call: &Invocation) {
        if self.path.client.by_object.is_empty() {
            return;
        }
        let is_writable_object = |it: &ParameterType| it.by != PassedBy::Value && !it.constant && !it.number;
        let this = call.signature.this.iter().map(|parameter| (&call.arguments.this, parameter));
        let all = this.chain(call.arguments.parameters.iter().zip(&call.signature.parameters));
        let containers =
            all.filter(|(_, parameter)| is_writable_object(parameter)).flat_map(|(value, _)| value.pointers());
        let elements: Vec<Object> = containers.filter_map(|container| self.elements_of(container, call)).collect();
        if elements.len() >= 2 && elements.iter().any(|each| self.path.client.has_certain(each)) {
            elements.iter().for_each(|each| self.path.client.add(each, &Grant::Registered));
            self.publish_grants();
        }
    }

    /// Tells the other functions of the project what has been registered so far.
    pub(super) fn publish_grants(&mut self) {
        let (signature, grants, evidence) = (self.signature(), &self.path.client, &mut self.report.client.evidence);
        for object in grants.certain() {
            evidence.extend(AccessPath::of(object, signature).map(Evidence::Accessible));
            evidence.extend(object.origin().and_then(|origin| origin.field).map(Evidence::FieldAccessible));
        }
        // `solver = new Solver; hipHostRegister(solver, sizeof *solver, 0);`
        for (holder, contents) in &self.path.memory.objects {
            for (offset, value) in contents.scalars() {
                if value.pointers().any(|pointer| grants.has_certain(&pointer.object)) {
                    let path = holder.initial_value(offset, 0).and_then(|held| AccessPath::of(&held, signature));
                    evidence.extend(path.map(Evidence::Accessible));
                }
            }
        }
    }
}
