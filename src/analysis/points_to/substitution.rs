//! Substitutes a caller's values for the symbols in a callee's summary.

use rustc_hash::FxHashMap;

use super::contents::{Contents, Fill, Range, WORD};
use super::object::{ArgumentSlot, Object, ObjectKind, Origin, Storage, mix};
use super::path_condition::{Constraint, PathCondition};
use super::provenance::{Provenance, ProvenanceStep};
use super::state::MemoryState;
use super::summary::MemoryEffects;
use super::value::{Pointer, Value};
use crate::facts::Location;

#[derive(Clone, Default)]
pub struct Arguments {
    pub this: Value,
    pub parameters: Vec<Value>,
    /// Where a class is returned, and its size.
    pub result: Option<(Value, i64)>,
}

impl Arguments {
    pub fn at(&self, index: usize) -> &Value {
        self.parameters.get(index).unwrap_or(&Value::Unknown)
    }
}

pub struct Substitution<'a> {
    before: MemoryState,
    condition: &'a PathCondition,
    arguments: &'a Arguments,
    /// Tells what this call makes from what another makes.
    call: u64,
    location: &'a Location,
    pub is_launch: bool,
    known: FxHashMap<u64, Value>,
}

impl<'a> Substitution<'a> {
    pub fn new(
        before: &MemoryState,
        condition: &'a PathCondition,
        arguments: &'a Arguments,
        call: u64,
        location: &'a Location,
    ) -> Self {
        Self {
            before: before.clone(),
            condition,
            arguments,
            call,
            location,
            is_launch: false,
            known: FxHashMap::default(),
        }
    }

    /// The user wants to see their own call, not the `new` inside a library.
    fn origin(&self, origin: &Origin) -> Origin {
        let location = if origin.location.file.system { self.location } else { &origin.location };
        Origin { location: location.clone(), ..origin.clone() }
    }

    /// The address of the cell that the callee has loaded an object's address from.
    fn in_field(&self, address: Value, loaded: &Object) -> Value {
        // The host often mends the copy of a struct in device memory by its bytes, which names no field.
        let is_in_device_memory = |it: &Pointer| self.is_launch && !it.object.is_argument_copy();
        if address.pointers().any(is_in_device_memory) {
            return address
                .map_pointers(|it| Value::Pointer(Pointer { provenance: Provenance::default(), ..it.clone() }));
        }
        address.with_provenance(&loaded.loaded_from().unwrap_or_default().into())
    }

    pub fn object(&mut self, object: &Object) -> Value {
        let id = mix(self.call, object.id());
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let value = match object.kind() {
            ObjectKind::Global(_) | ObjectKind::AccessProperty(_) => return object.clone().into(),
            ObjectKind::Argument(ArgumentSlot::This) => self.arguments.this.clone(),
            ObjectKind::Argument(ArgumentSlot::Parameter(index)) => self.arguments.at(*index).clone(),
            ObjectKind::Argument(ArgumentSlot::Result) => {
                self.arguments.result.as_ref().map_or(Value::Unknown, |(address, _)| address.clone())
            }
            ObjectKind::InitialValue { holder, offset, stride } => {
                let address = self.object(holder).offset_by(*offset, *stride);
                let address = self.in_field(address, object);
                self.before.load(&address).given(self.condition).or_conjured_from(&address, id)
            }
            ObjectKind::Elements { owner, offset, origin } => {
                let origin = self.origin(origin);
                self.object(owner).map_pointers(|owner| owner.elements(*offset, origin.clone()).into())
            }
            ObjectKind::Inequality([(left, from), (right, to)]) => {
                self.object(left).offset_by(*from, 0).differs_from(&self.object(right).offset_by(*to, 0))
            }
            ObjectKind::Fresh(origin) => Object::new(id, ObjectKind::Fresh(self.origin(origin))).into(),
            ObjectKind::Conjured(_) => {
                Object::new(id, object.kind().clone()).as_loaded_from(object.loaded_from().unwrap_or_default()).into()
            }
            ObjectKind::DeviceAttribute(name) => self.object(name).attribute(),
        };
        self.known.entry(id).or_insert(value.or_conjured(id)).clone()
    }

    /// 1 where the constraint holds, and 0 elsewhere.
    pub fn constraint(&mut self, constraint: &Constraint) -> Value {
        let inside = self.object(&constraint.subject).lies_in(constraint.low, constraint.high);
        if constraint.holds { inside } else { inside.negated() }
    }

    pub fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::Pointer(pointer) => self
                .object(&pointer.object)
                .offset_by(pointer.offset, pointer.stride)
                .with_provenance(&pointer.provenance),
            Value::Choice(choice) => {
                let condition =
                    choice.constraint.as_ref().map_or(Value::Unknown, |constraint| self.constraint(constraint));
                condition.select(&self.value(&choice.yes), &self.value(&choice.no))
            }
            _ => value.clone(),
        }
    }

    pub fn write(&mut self, summary: &MemoryEffects, state: &mut MemoryState) {
        let addresses: Vec<Value> = summary.writes.iter().map(|(object, _)| self.object(object)).collect();
        for ((_, contents), address) in summary.writes.iter().zip(&addresses) {
            for pointer in address.pointers() {
                let locate =
                    |range: Range| if pointer.stride == 0 { range.shifted(pointer.offset) } else { Range::ALL };
                contents.leaked.into_iter().for_each(|range| state.leak(&pointer.object, locate(range)));
                contents.escaped.into_iter().for_each(|range| state.escape(&pointer.object, locate(range)));
            }
        }
        if summary.runs_opaque_code {
            state.run_opaque_code(summary.invalidates_globals);
        }
        for ((_, contents), address) in summary.writes.iter().zip(&addresses) {
            self.write_contents(contents, address, state);
        }
    }

    fn write_contents(&mut self, contents: &Contents, address: &Value, state: &mut MemoryState) {
        for binding in &contents.bindings {
            let Range(start, end) = binding.range;
            match &binding.fill {
                Fill::Scalar(value) => {
                    let is_new_vtable = |pointer: &Pointer| {
                        matches!(pointer.object.storage(), Storage::Vtable(_)) && pointer.provenance.steps().is_empty()
                    };
                    let provenance = if value.pointer().is_some_and(is_new_vtable) {
                        ProvenanceStep::Stored(self.location.clone()).into()
                    } else {
                        Provenance::default()
                    };
                    state.store(
                        &address.offset_by(start, 0),
                        self.value(value).with_provenance(&provenance),
                        end - start,
                    );
                }
                Fill::Initial { source, shift, provenance } => {
                    let from = self.object(source).offset_by(start.wrapping_add(*shift), 0);
                    state.copy(&self.before, &address.offset_by(start, 0), &from, binding.range.size(), provenance);
                }
                Fill::Undefined => {}
                fill => state.fill(address, binding.range, fill),
            }
        }
        for weak_update in &contents.weak_updates {
            let (value, size) =
                weak_update.value.as_ref().map_or((Value::Unknown, 1), |value| (self.value(value), WORD));
            state.store(&address.offset_by(weak_update.offset, weak_update.stride), value, size);
        }
    }
}
