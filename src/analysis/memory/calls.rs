//! Calls and launches: by a model, by a summary, or as code that cannot be seen.

use std::sync::Arc;

use super::binding::{Arguments, Binding};
use super::contents::{Fill, Range, WORD};
use super::effect::{Effect, Frame, Need};
use super::function::Interpreter;
use super::object::{Kind, Object, Origin, Region, mix};
use super::state::State;
use super::story::Story;
use super::summary::Summary;
use super::value::Value;
use crate::analysis::models::Models;
use crate::facts::{By, Call, Key, Passing, Side, Signature, Spot, Symbol, SymbolId};

/// One call, with its arguments evaluated.
pub struct Invocation<'a> {
    pub callee: &'a Symbol,
    pub signature: &'a Signature,
    pub arguments: Arguments,
    pub place: Spot,
    pub format: &'a str,
}

fn function_named_by(value: &Value) -> Option<(Side, Key)> {
    match value.sole_pointer()?.object.region() {
        Region::Function(side, key) => Some((side, key)),
        _ => None,
    }
}

impl<'a> Interpreter<'a, '_> {
    fn arguments(&mut self, call: &Call) -> Arguments {
        let result = (call.size > 0).then(|| (self.operand(call.result), call.size));
        let parameters = call.arguments.iter().map(|argument| self.operand(*argument)).collect();
        Arguments { this: self.operand(call.this), parameters, result }
    }

    fn note_if_parameter(&mut self, code: &Value) {
        self.calls_parameter |= code.pointers().any(|pointer| matches!(pointer.object.kind(), Kind::Argument(_)));
    }

    /// False if the callee never returns.
    pub fn call(&mut self, call: &'a Call) -> bool {
        let arguments = self.arguments(call);
        let callee = call.callee.symbol().or_else(|| {
            let code = self.operand(call.callee);
            self.demand(Need::Call(self.side()), &code, call.place, None);
            self.note_if_parameter(&code);
            function_named_by(&code).filter(|(side, _)| *side == self.side()).and_then(|(_, key)| self.pass.find(key))
        });
        let result = match callee.and_then(|id| Some((id, self.pass.facts.signatures.get(&id)?))) {
            Some((id, signature)) => self.invoke(
                id,
                &Invocation {
                    callee: self.pass.symbol(id),
                    signature,
                    arguments,
                    place: call.place,
                    format: &call.format,
                },
            ),
            None => Some(self.unseen_call(&arguments)),
        };
        let returns = result.is_some();
        call.target.into_iter().zip(result).for_each(|(register, value)| self.define(register, value));
        returns
    }

    pub fn virtual_call(&mut self, call: &Call) {
        let arguments = self.arguments(call);
        self.demand(Need::Follow(self.side()), &arguments.this, call.place, None);
        let vtable = self.path.state.load(&arguments.this);
        self.demand(Need::Call(self.side()), &vtable, call.place, None);
        let result = self.unseen_call(&arguments);
        // Whatever else the method does, the object keeps its class.
        self.path.state.store(&arguments.this, vtable, WORD);
        call.target.into_iter().for_each(|register| self.define(register, result.clone()));
    }

    fn invoke(&mut self, id: SymbolId, call: &Invocation<'a>) -> Option<Value> {
        let facts = self.pass.facts;
        let is_defined = facts.body(id).is_some();
        let is_users = facts.is_users(call.callee.place);
        // A program may replace `operator new` in any of its units.
        let may_be_imported =
            !is_defined && call.callee.external && (is_users || call.callee.name.starts_with("operator new"));
        if may_be_imported && self.side() == Side::Host {
            let has_device_memory = call
                .arguments
                .parameters
                .iter()
                .chain([&call.arguments.this])
                .any(|value| self.holds_device_memory(value));
            if let Some(summary) =
                self.program.import(call.callee, has_device_memory).filter(|_| !self.program.is_declared_by_user(call))
            {
                return self.apply(&summary, call, false);
            }
        }
        if let Some(model) = self.program.models.find(&call.callee.name, call.signature, is_defined && is_users)
            && let Some(result) = self.modelled_call(model, call)
        {
            return Some(result);
        }
        match self.summary_for(id, &call.arguments) {
            Some(summary) => self.apply(&summary, call, false),
            None if is_users || is_defined && !call.callee.vendor => {
                // Only a function that takes bytes could register them with the runtime.
                let bytes = call
                    .arguments
                    .parameters
                    .iter()
                    .zip(&call.signature.parameters)
                    .filter(|(_, passing)| passing.void);
                bytes.for_each(|(value, _)| self.path.state.register(value));
                self.hand_over(call, true);
                self.path.state.run_unseen_code(true);
                Some(Object::new(self.here, Kind::Opaque(may_be_imported.then_some(call.callee.key))).into())
            }
            None => Some(self.library_call(call)),
        }
    }

    fn summary_for(&mut self, id: SymbolId, arguments: &Arguments) -> Option<Arc<Summary>> {
        if self.side() == Side::Host && id != self.symbol {
            self.program.called.insert(id);
        }
        // The first round over a function that calls itself follows the paths that do not.
        let first_round =
            || (id == self.symbol).then(|| Arc::new(Summary { never_returns: true, ..Summary::default() }));
        let general = self.program.summary(self.pass, id, &[]).or_else(first_round)?;
        if !general.calls_parameter {
            return Some(general);
        }
        arguments.parameters.iter().for_each(|value| self.note_if_parameter(value));
        let is_code = |(_, value): &(usize, Value)| function_named_by(value).is_some();
        let bound: Vec<(usize, Value)> = arguments.parameters.iter().cloned().enumerate().filter(is_code).collect();
        self.program.summary(self.pass, id, &bound)
    }

    fn holds_device_memory(&self, value: &Value) -> bool {
        let is_device = |value: &Value| {
            value.pointers().any(|pointer| matches!(pointer.object.region(), Region::Device | Region::Shadow { .. }))
        };
        is_device(value)
            || value.pointers().any(|pointer| self.path.state.contents(&pointer.object).values().any(is_device))
    }

    /// None if the callee never returns.
    fn apply(&mut self, summary: &Summary, call: &Invocation, is_launch: bool) -> Option<Value> {
        let (site, guard) = (self.pass.site(call.place), self.path.guard.clone());
        let mut binding = Binding::new(&self.path.state, &guard, &call.arguments, self.here, &site);
        let mut callee: Option<Arc<str>> = None;
        for effect in &summary.effects {
            let pointer = binding.value(&effect.pointer);
            if self.is_plainly_right(effect.need, &pointer) {
                continue;
            }
            let Some(guard) = guard.clone().and_callees(&effect.guard, &mut |test| binding.test(test)) else {
                continue;
            };
            let trail = if effect.judged_in.is_some() {
                effect.trail.clone()
            } else {
                let callee = callee.get_or_insert_with(|| call.callee.short_name().into()).clone();
                Some(Arc::new(Frame { site: site.clone(), callee, is_launch, next: effect.trail.clone() }))
            };
            self.record(Effect { pointer, guard, trail, ..effect.clone() });
        }
        let result = binding.value(&summary.result);
        if summary.writes_unknown {
            self.unseen_call(&call.arguments);
        }
        binding.write(summary, &mut self.path.state);
        (!summary.never_returns).then_some(result)
    }

    fn unseen_call(&mut self, arguments: &Arguments) -> Value {
        arguments.parameters.iter().chain([&arguments.this]).for_each(|value| self.path.state.escape_targets_of(value));
        self.forget_result(arguments);
        self.path.state.run_unseen_code(self.side() == Side::Host);
        Value::Unknown
    }

    pub fn forget_result(&mut self, arguments: &Arguments) {
        if let Some((address, size)) = &arguments.result {
            self.path.state.fill(address, Range::at(0, Some(*size)), &Fill::Unknown);
        }
    }

    /// A function of a system header that has no model and is not analysed.
    pub fn library_call(&mut self, call: &Invocation) -> Value {
        let name = call.callee.name.as_str();
        let reads = |passing: &Passing| {
            name.starts_with("std::") && passing.by == By::Reference && passing.constant && passing.number
        };
        let object =
            call.signature.this.as_ref().filter(|this| call.callee.vendor && !this.empty).map(|_| &call.arguments.this);
        let numbers =
            call.arguments.parameters.iter().zip(&call.signature.parameters).filter(|(_, passing)| reads(passing));
        for address in object.into_iter().chain(numbers.map(|(value, _)| value)) {
            self.demand(Need::Follow(self.side()), address, call.place, Some(name));
        }
        if call.callee.foreign && self.side() == Side::Host && Models::is_parallel(name) {
            self.run_functors(call);
        }
        self.hand_over(call, false);
        // It may call back.
        if call.callee.foreign && !Models::is_parallel(name)
            || name.ends_with("::operator()")
            || name.ends_with("::join")
        {
            self.path.state.run_unseen_code(self.side() == Side::Host && !call.callee.foreign || !call.callee.vendor);
        }
        Value::Unknown
    }

    /// An algorithm of Thrust or the like calls a copy of each functor that it is given, on the side that it runs on.
    fn run_functors(&mut self, call: &Invocation) {
        let before = self.path.state.clone();
        for (argument, passing) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            for &(class, offset, size) in &passing.foreign_parts {
                for (side, summary) in self.program.functor(call.callee.key, class) {
                    let this = self.copy_for_kernel(&before, &argument.moved(offset, 0), size, class.0, call.place);
                    let arguments = Arguments { this, ..Arguments::default() };
                    self.apply(&summary, &Invocation { arguments, ..*call }, side == Side::Device);
                }
            }
        }
    }

    fn copy_for_kernel(&mut self, before: &State, object: &Value, size: i64, which: u64, place: Spot) -> Value {
        let origin = Origin::new(Region::Unknown, self.pass.site(place), "");
        let copy = Object::new(mix(self.here, which), Kind::Allocated(origin)).into();
        self.path.state.copy(before, &copy, object, Some(size), &Story::default());
        copy
    }

    /// Gives up what a callee could change, going by its parameters' types.
    fn hand_over(&mut self, call: &Invocation, is_users: bool) {
        let is_inert = |passing: &Passing| passing.by == By::Value || passing.number || passing.empty;
        let only_numbers = !is_users && call.signature.parameters.iter().all(is_inert);
        let variadic = Passing { by: By::Pointer, size: WORD, number: !is_users, ..Passing::default() };
        let passings = call.signature.parameters.iter().chain(std::iter::repeat(&variadic));
        let this = call.signature.this.iter().map(|passing| (&call.arguments.this, passing, true));
        for (value, passing, is_this) in
            this.chain(call.arguments.parameters.iter().zip(passings).map(|(value, passing)| (value, passing, false)))
        {
            if passing.by == By::Value && !is_users || passing.empty {
                continue;
            }
            let is_array =
                matches!(passing.by, By::Pointer | By::Value) && (is_users || !passing.number && !passing.pointer);
            let size = (passing.size > 0 && !is_array).then_some(passing.size);
            for pointer in value.pointers() {
                let range = if pointer.stride == 0 { Range::at(pointer.offset, size) } else { Range::ALL };
                let state = &mut self.path.state;
                let moves_registered = !is_this
                    && state.contents(&pointer.object).owned.iter().any(|(_, owned)| state.contents(owned).registered);
                self.program.doubts.shared_registered |= moves_registered;
                match (passing.constant, passing.number || (is_this && only_numbers)) {
                    (true, true) => {}
                    (true, false) => state.leak(&pointer.object, range),
                    (false, true) if pointer.stride != 0 => state.store(value, Value::Unknown, 1),
                    (false, true) => state.fill(value, Range::at(0, size), &Fill::Unknown),
                    (false, false) if is_users || is_this || call.callee.vendor => state.escape(&pointer.object, range),
                    (false, false) => {
                        state.leak(&pointer.object, range);
                        state.fill(value, Range::at(0, size), &Fill::Unknown);
                    }
                }
            }
        }
        self.forget_result(&call.arguments);
    }

    pub fn written_launch(&mut self, call: &Call) {
        let (kernel, arguments) = (self.operand(call.callee), self.arguments(call));
        self.launch(&kernel, call.place, &arguments, &|index, _| (arguments.at(index).clone(), false));
    }

    /// `argument` gives each of the kernel's arguments, and whether that is the address of it.
    pub fn launch(
        &mut self,
        kernel: &Value,
        place: Spot,
        given: &Arguments,
        argument: &dyn Fn(usize, &State) -> (Value, bool),
    ) {
        self.note_if_parameter(kernel);
        let id = function_named_by(kernel).and_then(|(_, key)| self.pass.find(key));
        let known = id.and_then(|id| Some((self.pass.symbol(id), self.pass.facts.signatures.get(&id)?)));
        let Some((callee, signature, summary)) =
            known.and_then(|(callee, signature)| Some((callee, signature, self.program.kernel(callee)?)))
        else {
            for pointer in given.parameters.iter().flat_map(Value::pointers) {
                self.path.state.leak(&pointer.object, Range::ALL);
                if !pointer.object.region().is_pageable() {
                    self.path.state.escape(&pointer.object, Range::at(pointer.offset, None));
                }
            }
            return;
        };
        let before = self.path.state.clone();
        let mut arguments = Arguments::default();
        for (index, passing) in signature.parameters.iter().enumerate() {
            let (value, is_address) = argument(index, &before);
            arguments.parameters.push(match passing.by {
                By::Object => self.copy_for_kernel(&before, &value, passing.size, index as u64, place),
                _ if is_address => before.load(&value),
                _ => value,
            });
        }
        self.apply(&summary, &Invocation { callee, signature, arguments, place, format: "" }, true);
    }
}
