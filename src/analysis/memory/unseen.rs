//! Calls of functions that have neither a summary nor a model.

use std::sync::Arc;

use super::binding::Arguments;
use super::calls::Invocation;
use super::contents::{Fill, Range, WORD};
use super::effect::Need;
use super::evidence::Evidence;
use super::function::Interpreter;
use super::object::{Kind, Object, Source, mix};
use super::value::Value;
use crate::analysis::models::Models;
use crate::facts::{By, Passing, Side};

impl Interpreter<'_, '_> {
    pub fn unseen_call(&mut self, arguments: &Arguments) -> Value {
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
        } else if call.callee.foreign && self.side() == Side::Host {
            self.grant_as_functors_do(call);
        }
        if name.ends_with("::operator()") {
            self.grant_if(Evidence::CallbackRegisters, &call.arguments.parameters);
        }
        self.pass_on_registered_elements(call);
        self.hand_over(call, false);
        // It may call back.
        if call.callee.foreign && !Models::is_parallel(name)
            || name.ends_with("::operator()")
            || name.ends_with("::join")
        {
            self.path.state.run_unseen_code(self.side() == Side::Host && !call.callee.foreign || !call.callee.vendor);
        }
        self.name_results(call)
    }

    /// Notes which function gave the pointers that it returns or stores through its arguments, as `alloc(&p)` does.
    pub fn name_results(&mut self, call: &Invocation) -> Value {
        let here = self.here;
        let given = |id: u64| -> Value {
            let source = Source { key: call.callee.key, name: call.callee.name.as_str().into() };
            Object::new(id, Kind::Opaque(Some(Arc::new(source)))).into()
        };
        if self.side() == Side::Device {
            return Value::Unknown;
        }
        for (index, (output, passing)) in (0..).zip(call.arguments.parameters.iter().zip(&call.signature.parameters)) {
            let is_output = passing.by != By::Value && passing.pointer && !passing.constant;
            if is_output && output.sole_pointer().is_some_and(|pointer| pointer.object.origin().is_some()) {
                self.path.state.store(output, given(mix(here, index)), WORD);
            }
        }
        given(here)
    }

    /// Gives up what a callee could change, going by its parameters' types.
    pub fn hand_over(&mut self, call: &Invocation, is_users: bool) {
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
}
