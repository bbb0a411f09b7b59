//! Calls of functions that have neither a summary nor a model.

use std::iter::repeat;

use super::calls::Invocation;
use super::client::{Callee, Client, Event};
use super::contents::{Fill, Range, WORD};
use super::interpreter::Interpreter;
use super::object::{Object, mix};
use super::substitution::Arguments;
use super::value::Value;
use crate::analysis::models::Models;
use crate::facts::{ParameterType, PassedBy, Side};

/// What a callee is taken to do to the object that an argument points to.
#[derive(Clone, Copy)]
enum Harm {
    /// `const int&`
    None,
    /// `const Buffer&`: it may write through the pointers in it.
    UsesPointers,
    /// `int*`
    WritesNumbers,
    /// `FILE*` in the C library: it may do both, but only during the call.
    Overwrites,
    /// `Buffer&`: it may also keep the address.
    Keeps,
}

impl<C: Client> Interpreter<'_, '_, C> {
    /// Not even the callee's signature is known.
    pub(super) fn opaque_call(&mut self, arguments: &Arguments) -> Value {
        arguments
            .parameters
            .iter()
            .chain([&arguments.this])
            .for_each(|value| self.path.memory.escape_targets_of(value));
        self.forget_result(arguments);
        self.path.memory.run_opaque_code(self.side() == Side::Host);
        Value::Unknown
    }

    pub(super) fn forget_result(&mut self, arguments: &Arguments) {
        if let Some((address, size)) = &arguments.result {
            self.path.memory.fill(address, Range::at(0, Some(*size)), &Fill::Unknown);
        }
    }

    /// A function of the user's, which may do anything.
    pub(super) fn undefined_call(&mut self, call: &Invocation) -> Value {
        self.notify(Event::OpaqueCall { callee: Callee::Undefined(call), arguments: &call.arguments });
        self.invalidate_arguments(call, true);
        self.path.memory.run_opaque_code(true);
        self.conjure_results(call)
    }

    /// A function of a system header, which leaves the program's globals alone unless it calls back.
    pub(super) fn library_call(&mut self, call: &Invocation) -> Value {
        let (callee, is_host) = (call.callee, self.side() == Side::Host);
        self.dereference_evident_arguments(call);
        let is_parallel = Models::is_parallel(&callee.name);
        if is_host && callee.foreign && is_parallel {
            self.run_functors(call);
        }
        self.notify(Event::OpaqueCall { callee: Callee::Library(call), arguments: &call.arguments });
        self.invalidate_arguments(call, false);
        // `std::sort(first, last, Less())` runs the user's code, and so does `thread.join()` in effect.
        let is_given_users_type = callee.foreign && !is_parallel;
        if is_given_users_type || Models::runs_stored_code(&callee.name) {
            // What a vendor's template runs of the user's is seen to use only what it is given.
            let reaches_globals = !callee.vendor || (is_host && !callee.foreign);
            self.path.memory.run_opaque_code(reaches_globals);
        }
        self.conjure_results(call)
    }

    /// `v.size()` reads `v`, and `std::clamp(x, low, high)` reads the numbers that it takes by reference.
    fn dereference_evident_arguments(&mut self, call: &Invocation) {
        let name = call.callee.name.as_str();
        if call.callee.vendor && call.signature.this.as_ref().is_some_and(|this| !this.empty) {
            self.dereference(&call.arguments.this, call.location, Some(name));
        }
        for (address, parameter) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            let is_constant_number = parameter.by == PassedBy::Reference && parameter.constant && parameter.number;
            if is_constant_number && name.starts_with("std::") {
                self.dereference(address, call.location, Some(name));
            }
        }
    }

    /// Notes which function gave the pointers that it returns or stores through its arguments, as `alloc(&p)` does.
    fn conjure_results(&mut self, call: &Invocation) -> Value {
        if self.side() == Side::Device {
            return Value::Unknown;
        }
        let conjure = |id: u64| Value::from(Object::given_by(call.callee, id));
        for (index, (output, parameter)) in (0..).zip(call.arguments.parameters.iter().zip(&call.signature.parameters))
        {
            let is_output = parameter.by != PassedBy::Value && parameter.pointer && !parameter.constant;
            if is_output && output.sole_pointer().is_some_and(|pointer| pointer.object.origin().is_some()) {
                self.path.memory.store(output, conjure(mix(self.here, index)), WORD);
            }
        }
        conjure(self.here)
    }

    /// Forgets what the callee could change, going by its parameters' types.
    fn invalidate_arguments(&mut self, call: &Invocation, is_users: bool) {
        let is_inert =
            |parameter: &ParameterType| parameter.by == PassedBy::Value || parameter.number || parameter.empty;
        if let Some(this) = &call.signature.this {
            // `v.resize(8)` is given no pointer to keep.
            let takes_only_numbers = !is_users && call.signature.parameters.iter().all(is_inert);
            // The iterator from `map.begin()` leads to the pointers in it.
            let gives_iterator = call.signature.result.by == PassedBy::Object;
            let harm = Harm::of(this, this.number || (takes_only_numbers && !gives_iterator), true);
            self.invalidate(&call.arguments.this, this, harm, is_users);
        }
        // `later(p)` and `atomic.store(p)`
        let may_keep_addresses = is_users || call.signature.this.as_ref().is_some_and(|this| !this.constant);
        let variadic =
            ParameterType { by: PassedBy::Pointer, size: WORD, number: !is_users, ..ParameterType::default() };
        for (value, parameter) in
            call.arguments.parameters.iter().zip(call.signature.parameters.iter().chain(repeat(&variadic)))
        {
            if may_keep_addresses && parameter.by == PassedBy::Pointer && self.side() == Side::Host {
                self.path.memory.escape_addresses_in(value);
            }
            self.invalidate(
                value,
                parameter,
                Harm::of(parameter, parameter.number, is_users || call.callee.vendor),
                is_users,
            );
        }
        self.forget_result(&call.arguments);
    }

    fn invalidate(&mut self, value: &Value, parameter: &ParameterType, harm: Harm, is_users: bool) {
        // The user's function may be given an address as an integer.
        let is_no_address = parameter.by == PassedBy::Value && !is_users;
        if is_no_address || parameter.empty {
            return;
        }
        // A library's `int*` or `void**` is one output, where the user's may be an array.
        let is_library_output = !is_users && (parameter.number || parameter.pointer);
        let may_be_array = matches!(parameter.by, PassedBy::Pointer | PassedBy::Value) && !is_library_output;
        let size = (parameter.size > 0 && !may_be_array).then_some(parameter.size);
        let memory = &mut self.path.memory;
        for pointer in value.pointers() {
            let range = if pointer.stride == 0 { Range::at(pointer.offset, size) } else { Range::ALL };
            match harm {
                Harm::None => {}
                Harm::UsesPointers => memory.leak(&pointer.object, range),
                Harm::WritesNumbers if pointer.stride != 0 => memory.store(value, Value::Unknown, 1),
                Harm::WritesNumbers => memory.fill(value, Range::at(0, size), &Fill::Unknown),
                Harm::Overwrites => {
                    memory.leak(&pointer.object, range);
                    memory.fill(value, Range::at(0, size), &Fill::Unknown);
                }
                Harm::Keeps => memory.escape(&pointer.object, range),
            }
        }
    }
}

impl Harm {
    fn of(parameter: &ParameterType, has_no_pointers: bool, may_keep: bool) -> Self {
        match (parameter.constant, has_no_pointers) {
            (true, true) => Self::None,
            (true, false) => Self::UsesPointers,
            (false, true) => Self::WritesNumbers,
            (false, false) if may_keep => Self::Keeps,
            (false, false) => Self::Overwrites,
        }
    }
}
