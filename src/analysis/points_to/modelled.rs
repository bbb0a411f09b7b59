//! What a row of `models.toml` does to memory.

use std::mem::replace;

use super::calls::Invocation;
use super::client::{AccessKind, Callee, Client, Event};
use super::contents::{Fill, Range, START, WORD};
use super::interpreter::Interpreter;
use super::object::{Object, ObjectKind, Origin, Storage};
use super::provenance::{Provenance, ProvenanceStep};
use super::value::Value;
use crate::analysis::models::{Copies, Dereferencer, DeviceAttribute, Memory, Model, Models};
use crate::facts::{Key, ParameterType, PassedBy, Side};

const INT_SIZE: i64 = 4;

/// The numbers of the arguments that a `printf` format reads as strings.
fn string_arguments(format: &str) -> impl Iterator<Item = usize> {
    let conversions = format.split("%%").flat_map(|part| part.split('%').skip(1));
    let consumers = conversions.flat_map(|conversion| {
        let end =
            conversion.find(|letter: char| letter.is_ascii_alphabetic() && !"hlLjzt".contains(letter)).unwrap_or(0);
        std::iter::repeat_n(false, conversion[..end].matches('*').count()).chain([conversion[end..].starts_with('s')])
    });
    (1..).zip(consumers).filter(|(_, is_string)| *is_string).map(|(index, _)| index)
}

impl<C: Client> Interpreter<'_, '_, C> {
    /// None if the row leaves the rest of the call to the function's own code.
    pub(super) fn modelled_call(&mut self, model: &Model, call: &Invocation) -> Option<Value> {
        if let Some(dereferencer) = model.follows {
            self.dereference_arguments(dereferencer, model.sizes_scratch, call);
        }
        if model.scans {
            self.scan(call);
        }
        self.notify(Event::ModelledCall { model, call });
        for address in model.device_arguments.iter().map(|index| call.arguments.at(*index)) {
            self.path.memory.fill(address, Range::at(0, None), &Fill::Unknown);
        }
        if let Some(subject) = model.registers.or(model.queries) {
            self.forget_outputs(call, call.arguments.at(subject));
        }
        if let Some(DeviceAttribute { into, attribute }) = model.reads_device_attribute {
            let (output, value) = (call.arguments.at(into), call.arguments.at(attribute).attribute());
            self.path.memory.store(output, value.or_conjured(!self.here), INT_SIZE);
        }
        model.copies.iter().for_each(|copies| self.copy(copies, call));
        model.launches.iter().for_each(|launches| self.launch_by_call(launches, call));
        if let Some(memory) = model.allocates {
            return Some(self.allocation(memory, model.into, call));
        }
        if let Some(memory) = model.storage {
            return Some(self.element(memory, call));
        }
        if model.forwards {
            return self.forward(call);
        }
        if model.prints {
            for index in string_arguments(call.format) {
                self.dereference(call.arguments.at(index), call.location, Some(&call.callee.name));
            }
        }
        if model.erases {
            return self.erased(call);
        }
        if model.inserts {
            self.insert(call);
        }
        if !model.is_complete() {
            return None;
        }
        self.forget_result(&call.arguments);
        Some(Value::Unknown)
    }

    /// `attributes` in `hipPointerGetAttributes(&attributes, subject)`
    fn forget_outputs(&mut self, call: &Invocation, subject: &Value) {
        for (output, parameter) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            if parameter.by == PassedBy::Pointer && !parameter.constant && output != subject {
                self.path.memory.fill(output, Range::at(0, Some(parameter.size.max(WORD))), &Fill::Unknown);
            }
        }
    }

    fn dereference_arguments(&mut self, dereferencer: Dereferencer, sizes_scratch: bool, call: &Invocation) {
        let side = match dereferencer {
            Dereferencer::Policy if self.side() == Side::Host => Models::side_by_policy(call.signature),
            Dereferencer::Device => Some(Side::Device),
            _ => Some(self.side()),
        };
        // `cub::DeviceReduce::Sum(nullptr, bytes, in, out, n)` only computes `bytes`.
        let has_scratch = sizes_scratch && call.signature.parameters.first().is_some_and(|first| first.void);
        let only_sizes = if has_scratch { call.arguments.at(0).lies_in(0, 0) } else { Value::Integer(0) };
        let Some((side, condition)) = side.zip(self.path.condition.clone().assuming(&only_sizes, false)) else {
            return;
        };
        let outside = replace(&mut self.path.condition, condition);
        for (index, argument) in call.arguments.parameters.iter().enumerate() {
            let pointer = &match call.signature.parameters.get(index) {
                Some(parameter) if parameter.by == PassedBy::Pointer => argument.clone(),
                Some(parameter) if Models::is_plain_iterator(&parameter.class) => self.path.memory.load(argument),
                // A builtin may have no declared parameters.
                None if index == 0 => argument.clone(),
                _ => continue,
            };
            let (kind, by) = (AccessKind::Dereference(side), Some(call.callee.name.as_str()));
            self.notify(Event::Access { kind, pointer, location: call.location, by });
        }
        self.path.condition = outside;
    }

    /// `scanf("%d", p)` and `in >> *p`
    fn scan(&mut self, call: &Invocation) {
        let takes_number = |parameter: &ParameterType| parameter.by == PassedBy::Reference && parameter.number;
        for (index, address) in call.arguments.parameters.iter().enumerate() {
            if call.signature.parameters.get(index).is_none_or(takes_number) {
                self.dereference(address, call.location, Some(&call.callee.name));
            }
        }
    }

    /// Returns a pointer, or an iterator or smart pointer that begins with it.
    fn return_pointer(&mut self, pointer: Value, call: &Invocation) -> Value {
        let Some((address, _)) = &call.arguments.result else { return pointer };
        self.forget_result(&call.arguments);
        self.notify(Event::Store { address, value: &pointer, location: call.location });
        self.path.memory.store(address, pointer, WORD);
        Value::Unknown
    }

    /// `thrust::raw_pointer_cast(wrapper)` and `wrapper.get()`
    fn forward(&mut self, call: &Invocation) -> Option<Value> {
        let (wrapper, parameter) = match &call.signature.this {
            Some(this) => (&call.arguments.this, this),
            None => (call.arguments.at(0), call.signature.parameters.first()?),
        };
        let pointer = if parameter.by == PassedBy::Pointer { wrapper.clone() } else { self.path.memory.load(wrapper) };
        Some(self.return_pointer(pointer, call))
    }

    fn allocation(&mut self, memory: Memory, into: Option<usize>, call: &Invocation) -> Value {
        // In device code `malloc` takes from the device's heap.
        let memory = if (memory, self.side()) == (Memory::Host, Side::Device) { Memory::Device } else { memory };
        let pointer = self.allocate(Storage::Dynamic(memory), call.location, Models::as_written(&call.callee.name));
        if memory == Memory::Unknown || Models::keeps_contents(&call.callee.name) {
            self.path.memory.fill(&pointer, Range::ALL, &Fill::Unknown);
        }
        let Some(output) = into.map(|index| call.arguments.at(index)) else {
            return self.return_pointer(pointer, call);
        };
        self.dereference(output, call.location, Some(&call.callee.name));
        // `cudaMallocPitch(&p, &pitch, width, height)`
        for (pitch, parameter) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            if parameter.by != PassedBy::Value && parameter.number && !parameter.constant {
                self.path.memory.store(pitch, Value::Unknown, parameter.size);
            }
        }
        self.notify(Event::Store { address: output, value: &pointer, location: call.location });
        self.path.memory.store(output, pointer, WORD);
        Value::Unknown
    }

    /// The address of the first element of the container that a method is called on.
    fn elements(&mut self, memory: Memory, call: &Invocation) -> Value {
        self.dereference(&call.arguments.this, call.location, Some(&call.callee.name));
        let class = call.signature.this.as_ref().map_or("", |this| &this.class);
        let origin = Origin::new(Storage::Container(memory), self.pass.locate(call.location), class);
        let owner = call.arguments.this.clone().or_conjured(self.here);
        owner.map_pointers(|owner| {
            let anonymous = || Object::new(self.here, ObjectKind::Conjured(None)).elements(0, origin.clone());
            owner.elements(0, origin.clone()).or_else(anonymous).into()
        })
    }

    /// `v.data()`, `v[2]` and `v[i]`
    fn element(&mut self, memory: Memory, call: &Invocation) -> Value {
        // `sizes[p] = n;` keeps its key.
        for (key, parameter) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            if parameter.by != PassedBy::Value && !parameter.number {
                self.path.memory.escape_addresses_at(key);
            }
        }
        let first = self.elements(memory, call);
        let size = if call.signature.result.by == PassedBy::Object { 1 } else { call.signature.result.size.max(1) };
        let element = match &call.arguments.parameters[..] {
            _ if Models::gives_first_element(&call.callee.name) => first,
            [Value::Integer(index)] if size > 1 => first.offset_by(index.wrapping_mul(size), 0),
            _ => first.offset_by(0, u32::try_from(size).unwrap_or(1)),
        };
        self.return_pointer(element, call)
    }

    /// A `std::function` or an `nvstd::function` is taken to begin with a pointer to code of the side that filled it.
    fn erased(&mut self, call: &Invocation) -> Option<Value> {
        let (this, class) = (&call.arguments.this, &call.signature.this.as_ref()?.class);
        if call.callee.is_call_operator() {
            let code = self.path.memory.load(this);
            self.call_through(&code, call.location);
            return Some(self.library_call(call));
        }
        let code = match call.signature.parameters.first() {
            Some(source) if source.class == *class => self.path.memory.load(call.arguments.at(0)),
            Some(source) if source.by != PassedBy::Value => {
                self.notify(Event::OpaqueCall { callee: Callee::Library(call), arguments: &call.arguments });
                self.path.memory.escape_targets_of(call.arguments.at(0));
                let code = self.sole_call_operator(source).unwrap_or(call.callee.key);
                self.allocate(Storage::Function(self.side(), code), call.location, class)
            }
            _ => Value::Integer(0),
        };
        self.path.memory.store(this, code, WORD);
        Some(this.clone())
    }

    fn sole_call_operator(&self, functor: &ParameterType) -> Option<Key> {
        let [(class, 0, _)] = functor.foreign_parts[..] else { return None };
        let [operator] = self.pass.call_operators(class) else { return None };
        // What `std::bind` makes holds a functor, and passes it other arguments.
        (!functor.is_vendors).then(|| self.pass.symbol(*operator).key)
    }

    /// `v.push_back(item)`
    fn insert(&mut self, call: &Invocation) {
        let (Some(item), Some(parameter)) = (call.arguments.parameters.last(), call.signature.parameters.last()) else {
            return;
        };
        self.dereference(item, call.location, Some(&call.callee.name));
        let slot = self.elements(Memory::Unknown, call).offset_by(0, u32::try_from(parameter.size).unwrap_or(1).max(1));
        if !parameter.number {
            let source = self.path.memory.clone();
            self.path.memory.copy(&source, &slot, item, Some(parameter.size), &Provenance::default());
        }
    }

    fn copy(&mut self, copies: &Copies, call: &Invocation) {
        let argument = |index: Option<usize>| index.map_or(&Value::Unknown, |index| call.arguments.at(index));
        let address = |index: usize| match argument(copies.offset) {
            _ if Some(index) != copies.symbol => call.arguments.at(index).clone(),
            Value::Integer(offset) => call.arguments.at(index).offset_by(*offset, 0),
            _ => call.arguments.at(index).offset_by(0, 1),
        };
        let size = match argument(copies.bytes) {
            Value::Integer(size) => Some((*size).max(0)),
            _ => None,
        };
        let (source, copied) =
            (self.path.memory.clone(), ProvenanceStep::Copied(self.pass.locate(call.location)).into());
        self.notify(Event::Store { address: &address(copies.to), value: &Value::Unknown, location: call.location });
        self.path.memory.copy(&source, &address(copies.to), &address(copies.from), size, &copied);
        // After `cudaMemcpyToSymbol(table, rows, sizeof table)`, `table[i]` can only be something that was copied.
        let is_whole = |parameter: &ParameterType| parameter.by == PassedBy::Reference && size == Some(parameter.size);
        if copies.symbol == Some(copies.to) && call.signature.parameters.get(copies.to).is_some_and(is_whole) {
            for outside in [Range(START, 0), Range::at(size.unwrap_or(0), None)] {
                self.path.memory.fill(call.arguments.at(copies.to), outside, &Fill::Undefined);
            }
        }
    }
}
