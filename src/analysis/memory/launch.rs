//! Launches: a kernel, or the functor of a parallel algorithm, runs on copies of its arguments.

use super::binding::Arguments;
use super::calls::{Invocation, function_named_by};
use super::contents::Range;
use super::function::Interpreter;
use super::object::{Kind, Object, Origin, Region, mix};
use super::state::State;
use super::story::Story;
use super::value::Value;
use crate::facts::{By, Call, Side, Spot};

impl Interpreter<'_, '_> {
    /// An algorithm of Thrust or the like calls a copy of each functor that it is given, on the side that it runs on.
    pub fn run_functors(&mut self, call: &Invocation) {
        let before = self.path.state.clone();
        for (argument, passing) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            for &(class, offset, size) in &passing.foreign_parts {
                for (side, summary) in self.program.functor(call.callee.key, class) {
                    if side == Side::Device {
                        self.program.census.launches.insert(self.pass.site(call.place));
                    }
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
        self.program.census.launches.insert(self.pass.site(place));
        let id = function_named_by(kernel).and_then(|(_, key)| self.pass.find(key));
        let known = id.and_then(|id| Some((self.pass.symbol(id), self.pass.facts.signatures.get(&id)?)));
        let Some((callee, signature, summary)) =
            known.and_then(|(callee, signature)| Some((callee, signature, self.program.kernel(callee)?)))
        else {
            // A wrapper that is given its kernel is analysed again for each.
            if !kernel.pointers().any(|pointer| matches!(pointer.object.kind(), Kind::Argument(_))) {
                self.program
                    .census
                    .blind_launches
                    .insert((self.pass.site(place), id.map(|id| self.pass.symbol(id).key)));
            }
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
