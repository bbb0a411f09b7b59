//! What one instruction does to the state.

use std::rc::Rc;

use super::client::{Client, Event};
use super::contents::{Fill, Range, WORD};
use super::field_path::FieldPath;
use super::interpreter::Interpreter;
use super::object::{ArgumentSlot, MAX_DEPTH, Object, ObjectKind, Origin, Storage, mix};
use super::program::{Limit, global_object};
use super::provenance::{Captured, Provenance, ProvenanceStep};
use super::value::Value;
use crate::analysis::models::Models;
use crate::facts::{FileOffset, Key, Side, SymbolId};
use crate::ir::{Base, CallKind, CaptureId, Instruction, Operand, Operation, Operator, Type, TypeKind};

impl<C: Client> Interpreter<'_, '_, C> {
    /// The function's result is stored here, so that returns are joined like any other stores.
    pub(super) fn result_cell(&self) -> Value {
        let origin = Origin::new(Storage::Unknown, self.pass.locate(FileOffset::default()), "");
        Object::new(0, ObjectKind::Fresh(origin)).into()
    }

    fn local(&mut self, index: usize) -> Object {
        if let Some(known) = &self.locals[index] {
            return known.clone();
        }
        let local = &self.function.locals[index];
        // No pointer can name a local whose address is not taken, so there is nothing to say of it.
        let origin = if self.slice.is_address_taken(index) {
            let origin = Origin::new(Storage::Automatic(self.side()), self.pass.locate(local.location), &local.name);
            Origin { closure: local.closure, ..origin }
        } else {
            Origin::new(Storage::Unknown, self.pass.locate(FileOffset::default()), "")
        };
        let object = Object::new(mix(self.key().0, !(index as u64)), ObjectKind::Fresh(origin));
        self.locals[index].insert(object).clone()
    }

    pub(super) fn operand(&mut self, operand: Operand) -> Value {
        let operand = self.slice.resolve(operand);
        let base: Value = match operand.base {
            Base::Unknown | Base::Float => return Value::Unknown,
            Base::Integer => return Value::Integer(operand.offset),
            Base::Register(register) => self.registers[register as usize].given(&self.path.condition),
            Base::Local(local) => self.local(local as usize).into(),
            Base::Parameter(index) => match self.known_parameters.iter().find(|(known, _)| *known == index as usize) {
                Some((_, function)) => function.clone().into(),
                None => Object::argument(ArgumentSlot::Parameter(index as usize)).into(),
            },
            Base::This => Object::argument(ArgumentSlot::This).into(),
            Base::Result => Object::argument(ArgumentSlot::Result).into(),
            Base::Symbol(symbol) => self.global(symbol as usize),
        };
        let value = if operand.offset == 0 { base } else { base.offset_by(operand.offset, 0) };
        let fields = self.pass.facts.users_fields(operand.field()).map(|field| FieldPath::of(field.key));
        value.with_provenance(&fields.take(2).fold(FieldPath::default(), FieldPath::within).into())
    }

    fn global(&self, id: SymbolId) -> Value {
        let (object, symbol) = (global_object(self.pass, id, self.program.scope.unit), self.pass.symbol(id));
        let is_users_variable = symbol.variable.is_some() && self.pass.facts.is_users(symbol.location);
        let path = if is_users_variable { FieldPath::of(Key(object.id())).sealed() } else { FieldPath::default() };
        Value::from(object).with_provenance(&path.into())
    }

    pub(super) fn define(&mut self, register: Option<usize>, value: Value) {
        if let Some(register) = register {
            self.registers[register] = value.given(&self.path.condition).or_conjured(self.here);
        }
    }

    pub(super) fn allocate(&self, storage: Storage, location: FileOffset, name: &str) -> Value {
        // `hipMalloc(&p, n)` also has a result, which is named by the instruction alone.
        let id = mix(self.here, u64::MAX);
        Object::new(id, ObjectKind::Fresh(Origin::new(storage, self.pass.locate(location), name))).into()
    }

    fn accessed(&mut self, operand: Operand, location: FileOffset) -> Value {
        let address = self.operand(operand);
        self.dereference(&address, location, None);
        address
    }

    /// False if control does not go on.
    pub(super) fn execute(&mut self, instruction: &Instruction) -> bool {
        let &Instruction { location, result, .. } = instruction;
        match instruction.operation {
            Operation::Load { address, ty, capture } => {
                let value = self.load(address, ty, capture, location);
                self.define(result, value);
            }
            Operation::Store { address, value, ty, capture, .. } => self.store(address, value, ty, capture, location),
            Operation::Atomic { address, ty } => self.store(address, Operand::UNKNOWN, ty, None, location),
            Operation::Zero { address, size } => {
                let address = self.operand(address);
                self.path.memory.fill(&address, Range::at(0, Some(size)), &Fill::Zero);
            }
            // A table of numbers holds no address.
            Operation::Table { address, size, .. } => {
                let address = self.accessed(address, location);
                self.path.memory.fill(&address, Range::at(0, Some(size)), &Fill::Unknown);
            }
            Operation::Copy { to, from, size } => {
                let (from, to) = (self.accessed(from, location), self.accessed(to, location));
                let source = self.path.memory.clone();
                // A smart pointer is moved as bytes.
                let value = if size == WORD { source.load(&from) } else { Value::Unknown };
                self.notify(Event::Store { address: &to, value: &value, location });
                self.path.memory.copy(&source, &to, &from, Some(size), &Provenance::default());
            }
            // Even `++p` counts as any multiple, which settles a loop at once.
            Operation::Offset { base, stride, .. } => {
                let address = self.operand(base).offset_by(0, u32::try_from(stride.unsigned_abs()).unwrap_or(1).max(1));
                self.define(result, address);
            }
            Operation::Binary { operator, left, right, ty } => {
                let truth = self.compare(operator, left, right, ty);
                self.define(result, truth);
            }
            Operation::String(_) => {
                let storage = if self.side() == Side::Host { Storage::Literal } else { Storage::Unknown };
                self.define(result, self.allocate(storage, location, ""));
            }
            Operation::Enumerator { ref name, .. } => {
                self.define(result, Models::side_of_access_query(name).map(Object::access_property).into());
            }
            Operation::SetResult(value) => {
                let value = self.operand(value);
                self.path.memory.store(&self.result_cell(), value, WORD);
            }
            Operation::Call(ref call) => {
                let returned = match call.kind {
                    CallKind::Plain | CallKind::DestroyTemporary { is_conditional: false } => self.call(call, location),
                    CallKind::DestroyTemporary { is_conditional: true } => {
                        let object = self.operand(call.this);
                        self.path.memory.escape_targets_of(&object);
                        Some(Value::Unknown)
                    }
                    CallKind::Virtual => Some(self.virtual_call(call, location)),
                    CallKind::Launch { .. } => Some(self.written_launch(call, location)),
                };
                let Some(returned) = returned else { return false };
                self.define(result, returned);
            }
            // A symbol is taken to fit the new type.
            Operation::Convert { value, from, to } => {
                let wrap = &mut |it: &Value| {
                    if let Value::Integer(number) = it { Value::Integer(to.wrap(*number)) } else { it.clone() }
                };
                let converted = self.operand(value).map(wrap);
                // The arithmetic that may follow is not followed.
                if from.kind == TypeKind::Pointer && to.size == from.size {
                    self.path.memory.escape_addresses_in(&converted);
                }
                self.define(result, converted);
            }
            Operation::Distance { .. } => unreachable!("the slice folds it"),
        }
        true
    }

    fn load(&mut self, operand: Operand, ty: Type, capture: Option<CaptureId>, location: FileOffset) -> Value {
        if let Some(side) = self.slice.access_property(operand) {
            return Object::access_property(side).into();
        }
        let (address, operand) = (self.accessed(operand, location), self.slice.resolve(operand));
        if !self.slice.tracks(operand, ty) {
            return Value::Undefined;
        }
        let fixed = operand.symbol().and_then(|variable| self.fixed_value(variable));
        let mut value = fixed.unwrap_or_else(|| self.path.memory.load(&address));
        if value == Value::Unknown {
            if address.pointers().any(|pointer| pointer.object.depth() == MAX_DEPTH) {
                self.report.limits.insert(Limit::Depth);
            }
            // `buffers[i]` may have too many alternatives to keep.
            if ty.kind == TypeKind::Pointer && self.side() == Side::Host && address.pointers().any(|it| it.stride != 0)
            {
                self.path.memory.escape_addresses_at(&address);
            }
            value = value.or_conjured_from(&address, self.here);
            // So that the next read of this variable is known to give the same.
            if operand.local().is_some() {
                self.path.memory.store(&address, value.clone(), 1);
            }
        }
        match capture {
            Some((closure, _)) if self.side() == Side::Device => {
                value.with_provenance(&ProvenanceStep::TakenFrom(closure).into())
            }
            _ => value,
        }
    }

    fn store(&mut self, operand: Operand, value: Operand, ty: Type, capture: Option<CaptureId>, location: FileOffset) {
        let (address, operand) = (self.accessed(operand, location), self.slice.resolve(operand));
        if !self.slice.tracks(operand, ty) {
            return;
        }
        let mut value = self.operand(value);
        if operand.local().is_some() || capture.is_some() {
            value = value.or_conjured(self.here);
        }
        if let Some(captured) = capture.and_then(|capture| self.captured(capture)) {
            value = value.with_provenance(&ProvenanceStep::Captured(Rc::new(captured)).into());
        }
        if ty.kind == TypeKind::Pointer {
            self.notify(Event::Store { address: &address, value: &value, location });
            // After `outputs[i] = &model.weights;` a store to the field may not name it.
            let is_plain_local = operand.local().is_some_and(|local| self.function.locals[local].size == WORD);
            if !is_plain_local && value.pointers().any(|it| !it.provenance.fields.is_empty()) {
                self.notify(Event::Store { address: &value, value: &Value::Unknown, location });
            }
        }
        self.path.memory.store(&address, value, ty.size.into());
    }

    fn captured(&self, (key, index): CaptureId) -> Option<Captured> {
        let (_, closure) = self.pass.closure(key)?;
        let capture = closure.captures.get(index as usize)?;
        let location =
            if capture.explicit { capture.location } else { closure.default_capture.unwrap_or(capture.location) };
        Some(Captured {
            closure: key,
            name: capture.name.clone(),
            kind: capture.kind,
            location: self.pass.locate(location),
            side: self.side(),
            classes: [&capture.class].into_iter().chain(&capture.bases).filter(|it| !it.is_empty()).cloned().collect(),
        })
    }

    /// 1 or 0, as a choice on the operands where that is not known.
    fn compare(&mut self, operator: Operator, left: Operand, right: Operand, ty: Type) -> Value {
        let (left, right) = (self.operand(left), self.operand(right));
        let truth = |value: Value, id| value.or_conjured(mix(self.here, id)).lies_in(0, 0).negated();
        let (subject, bound, is_flipped) = match (operator, left, right) {
            (Operator::And, left, right) => return truth(left, 0).select(&truth(right, 1), &Value::Integer(0)),
            (Operator::Or, left, right) => return truth(left, 0).select(&Value::Integer(1), &truth(right, 1)),
            (_, subject, Value::Integer(bound)) => (subject, bound, false),
            (_, Value::Integer(bound), subject) => (subject, bound, true),
            (Operator::Equal | Operator::Unequal, left, right) => (left.differs_from(&right), 0, false),
            _ => return Value::Unknown,
        };
        // `(size_t)-1` is kept as -1, and is above any other number.
        let is_unsigned = ty.kind != TypeKind::Signed;
        let at_most = || match is_unsigned {
            true if bound < 0 => subject.lies_in(bound.saturating_add(1), -1).negated(),
            true => subject.lies_in(0, bound),
            false => subject.lies_in(i64::MIN, bound),
        };
        let at_least = || match is_unsigned {
            true if bound < 0 => subject.lies_in(bound, -1),
            true => subject.lies_in(0, bound - 1).negated(),
            false => subject.lies_in(bound, i64::MAX),
        };
        match (operator, is_flipped) {
            (Operator::Equal, _) => subject.lies_in(bound, bound),
            (Operator::AtMost, false) | (Operator::AtLeast, true) => at_most(),
            (Operator::AtLeast, false) | (Operator::AtMost, true) => at_least(),
            (Operator::Greater, false) | (Operator::Less, true) => at_most().negated(),
            (Operator::Less, false) | (Operator::Greater, true) => at_least().negated(),
            _ => subject.lies_in(bound, bound).negated(),
        }
    }
}
