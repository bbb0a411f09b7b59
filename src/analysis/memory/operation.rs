//! What one load, store or comparison does to the state.

use std::sync::Arc;

use super::census::Limit;
use super::contents::{Fill, Range, WORD};
use super::effect::Need;
use super::evidence::AccessPath;
use super::function::Interpreter;
use super::object::{Kind, MAX_DEPTH, Object, Origin, Region, Slot, mix};
use super::story::{Captured, Event, Story};
use super::value::Value;
use crate::analysis::models::Models;
use crate::facts::{Access, Base, Compare, Key, Operand, Operation, Relation, Side, Spot};

impl<'a> Interpreter<'a, '_> {
    /// A cell for the function's result, so that returns are joined like any other stores.
    pub fn returned(&self) -> Value {
        Object::new(0, Kind::Allocated(Origin::new(Region::Unknown, self.pass.site(Spot::default()), ""))).into()
    }

    fn local(&mut self, index: usize) -> Object {
        if self.locals.len() <= index {
            self.locals.resize(index + 1, None);
        }
        let (pass, flow, id) = (self.pass, self.flow, mix(self.key().0, !(index as u64)));
        let make = || {
            let Ok(position) = flow.locals.binary_search_by_key(&index, |local| local.index) else {
                return Origin::new(Region::Unknown, pass.site(Spot::default()), "");
            };
            let local = &flow.locals[position];
            let region = if pass.side() == Side::Host { Region::Stack } else { Region::Device };
            Origin { closure: local.closure, ..Origin::new(region, pass.site(local.place), &local.name) }
        };
        self.locals[index].get_or_insert_with(|| Object::new(id, Kind::Allocated(make()))).clone()
    }

    pub fn operand(&mut self, Operand(base, index, offset): Operand) -> Value {
        let value = match base {
            Base::Unknown => return Value::Unknown,
            Base::Integer => return Value::Integer(offset),
            Base::Register => self.registers[index].clone(),
            Base::Local => self.local(index).into(),
            Base::Parameter => match self.bound.iter().find(|(parameter, _)| *parameter == index) {
                Some((_, value)) => value.clone(),
                None => Object::argument(Slot::Parameter(index)).into(),
            },
            Base::This => Object::argument(Slot::This).into(),
            Base::Result => Object::argument(Slot::Result).into(),
            Base::Symbol => self.program.global(self.pass, index).into(),
        };
        value.moved(offset, 0)
    }

    pub fn define(&mut self, register: usize, value: Value) {
        self.registers[register] = value.given(&self.path.guard).or_opaque(self.here);
    }

    fn followed(&mut self, operand: Operand, place: Spot) -> Value {
        let address = self.operand(operand);
        self.demand(Need::Follow(self.side()), &address, place, None);
        address
    }

    /// False if control does not go on.
    pub fn operate(&mut self, operation: &'a Operation) -> bool {
        match operation {
            Operation::Load(access) => self.load(access),
            Operation::Store(access) => self.store(access),
            Operation::Touch(access) => drop(self.followed(access.address, access.place)),
            Operation::Zero(access) => {
                let address = self.operand(access.address);
                self.path.state.fill(&address, Range::at(0, Some(access.size)), &Fill::Zero);
            }
            Operation::Copy(copy) => {
                let (from, to) = (self.followed(copy.from, copy.place), self.followed(copy.to, copy.place));
                let source = self.path.state.clone();
                self.path.state.copy(&source, &to, &from, Some(copy.size), &Story::default());
            }
            Operation::Index(index) => {
                let address = self.operand(index.base).moved(0, u32::try_from(index.size).unwrap_or(1));
                self.define(index.target, address);
            }
            Operation::Compare(comparison) => {
                let truth = self.compare(comparison);
                self.define(comparison.target, truth);
            }
            Operation::Literal(access) => {
                let region = if self.side() == Side::Host { Region::Literal } else { Region::Unknown };
                self.define(access.target, self.allocate(region, access.place, ""));
            }
            Operation::Return(access) => {
                let value = self.operand(access.value);
                self.path.state.store(&self.returned(), value, WORD);
            }
            Operation::Member(member) => {
                let address = self.operand(member.address).after(&Event::Selected(member.field).into());
                self.define(member.target, address);
            }
            Operation::Watched(watched) => {
                let side = Models::access_queries().find(|(name, _)| *name == watched.name).map(|(_, side)| side);
                self.define(watched.target, side.map(Object::capability).into());
            }
            Operation::Call(call) => return self.call(call),
            Operation::VirtualCall(call) => self.virtual_call(call),
            Operation::Launch(call) => self.written_launch(call),
        }
        true
    }

    pub fn allocate(&self, region: Region, place: Spot, name: &str) -> Value {
        Object::new(self.here, Kind::Allocated(Origin::new(region, self.pass.site(place), name))).into()
    }

    fn load(&mut self, access: &Access) {
        let address = self.followed(access.address, access.place);
        let fixed = access.address.symbol().and_then(|variable| self.program.fixed_value(self.pass, variable));
        let mut value = fixed.unwrap_or_else(|| self.path.state.load(&address));
        if value == Value::Unknown {
            if address.pointers().any(|pointer| pointer.object.depth() == MAX_DEPTH) {
                self.note_limit(Limit::Depth);
            }
            value = Value::opaque(self.here);
            // So that the next read of this variable is known to give the same.
            if access.address.local().is_some() {
                self.path.state.store(&address, value.clone(), 1);
            }
        }
        if let Some((closure, _)) = access.capture.filter(|_| self.side() == Side::Device) {
            value = value.after(&Event::TakenFrom(closure).into());
        }
        self.define(access.target, value);
    }

    fn store(&mut self, access: &Access) {
        let address = self.followed(access.address, access.place);
        let mut value = self.operand(access.value);
        if access.address.local().is_some() || access.capture.is_some() {
            value = value.or_opaque(self.here);
        }
        if let Some(captured) = access.capture.and_then(|(closure, index)| self.captured(closure, index)) {
            value = value.after(&Event::Captured(Arc::new(captured)).into());
        }
        self.path.state.store(&address, value, access.size);
    }

    fn captured(&self, key: Key, index: usize) -> Option<Captured> {
        let (_, closure) = self.pass.closure(key)?;
        let capture = closure.captures.get(index)?;
        let spot = closure.default_capture.filter(|_| !capture.explicit).unwrap_or(capture.place);
        let classes = [&capture.class].into_iter().chain(&capture.bases).filter(|class| !class.is_empty());
        Some(Captured {
            closure: key,
            name: capture.name.clone(),
            kind: capture.kind,
            site: self.pass.site(spot),
            side: self.side(),
            classes: classes.map(|class| AccessPath::of_class(class)).collect(),
        })
    }

    fn compare(&mut self, comparison: &Compare) -> Value {
        let (left, right) = (self.operand(comparison.left), self.operand(comparison.right));
        let truth = |value: Value, id| value.or_opaque(mix(self.here, id)).lies_in(0, 0).negated();
        let (subject, bound, flipped) = match (comparison.relation, left, right) {
            (Relation::And, left, right) => return truth(left, 0).select(&truth(right, 1), &Value::Integer(0)),
            (Relation::Or, left, right) => return truth(left, 0).select(&Value::Integer(1), &truth(right, 1)),
            (_, subject, Value::Integer(bound)) => (subject, bound, false),
            (_, Value::Integer(bound), subject) => (subject, bound, true),
            (Relation::Equal | Relation::Unequal, left, right) => (left.distance_to(&right), 0, false),
            _ => return Value::Unknown,
        };
        let (below, above) = (|| subject.lies_in(i64::MIN, bound), || subject.lies_in(bound, i64::MAX));
        match (comparison.relation, flipped) {
            (Relation::Equal, _) => subject.lies_in(bound, bound),
            (Relation::AtMost, false) | (Relation::AtLeast, true) => below(),
            (Relation::AtLeast, false) | (Relation::AtMost, true) => above(),
            (Relation::Greater, false) | (Relation::Less, true) => below().negated(),
            (Relation::Less, false) | (Relation::Greater, true) => above().negated(),
            _ => subject.lies_in(bound, bound).negated(),
        }
    }
}
