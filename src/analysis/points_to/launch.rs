//! Launches: a kernel, or the functor of a parallel algorithm, runs on copies of its arguments.

use std::rc::Rc;

use super::calls::{Invocation, function_named_by};
use super::client::{Client, Event};
use super::contents::{Range, WORD};
use super::interpreter::Interpreter;
use super::object::{Object, ObjectKind, Origin, Storage, mix};
use super::program::Instance;
use super::provenance::Provenance;
use super::state::MemoryState;
use super::substitution::Arguments;
use super::summary::Summary;
use super::value::Value;
use crate::analysis::models::Launches;
use crate::analysis::pass::Pass;
use crate::facts::{FileOffset, PassedBy, Side, SymbolId};
use crate::ir::Call;

enum KernelArgument {
    Value(Value),
    /// As in the array that `cudaLaunchKernel` takes.
    Address(Value),
}

impl<C: Client> Interpreter<'_, '_, C> {
    /// `thrust::for_each(first, last, f)` calls a copy of `f`: on the device if it leads to a kernel, else on the host.
    pub(super) fn run_functors(&mut self, call: &Invocation) {
        // A library may hide its launch from the device pass, and instantiate the kernel some other way.
        let launches = |pass: &Pass| pass.find(call.callee.key).is_some_and(|id| pass.leads_to_kernel(id));
        let pass =
            self.program.scope.device.filter(|device| launches(device) || launches(self.pass)).unwrap_or(self.pass);
        let (before, is_launch) = (self.path.memory.clone(), pass.side() == Side::Device);
        for (argument, parameter) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            for &(class, offset, size) in &parameter.foreign_parts {
                for &operator in pass.call_operators(class).iter().filter(|id| pass.used.contains(**id)) {
                    let Some(summary) = self.summary_of(Instance::new(pass.side(), operator)) else { continue };
                    if is_launch {
                        self.notify(Event::Launch { location: call.location });
                    }
                    let this =
                        self.copy_for_kernel(&before, &argument.offset_by(offset, 0), size, class.0, call.location);
                    let arguments = Arguments { this, ..Arguments::default() };
                    self.apply(&summary, &Invocation { arguments, ..*call }, is_launch);
                }
            }
        }
    }

    fn copy_for_kernel(
        &mut self,
        before: &MemoryState,
        object: &Value,
        size: i64,
        which: u64,
        location: FileOffset,
    ) -> Value {
        let origin = Origin::new(Storage::Unknown, self.pass.locate(location), "");
        let copy = Object::new(mix(self.here, which), ObjectKind::Fresh(origin)).into();
        self.path.memory.copy(before, &copy, object, Some(size), &Provenance::default());
        copy
    }

    pub(super) fn written_launch(&mut self, call: &Call, location: FileOffset) -> Value {
        let (kernel, arguments) = (self.operand(call.callee), self.arguments(call));
        self.launch(&kernel, location, &arguments, &|index, _| KernelArgument::Value(arguments.at(index).clone()));
        Value::Unknown
    }

    pub(super) fn launch_by_call(&mut self, launches: &Launches, call: &Invocation) {
        let part = |index: usize, which: usize| match launches.offsets {
            Some(offsets) => self.path.memory.load(&call.arguments.at(index).offset_by(offsets[which], 0)),
            None => call.arguments.at(index).clone(),
        };
        let (kernel, array) = (part(launches.kernel, 0), launches.array.map(|array| part(array, 1)));
        self.launch(&kernel, call.location, &call.arguments, &|index, memory| match (&array, launches.rest) {
            (Some(array), _) => KernelArgument::Address(memory.load(&array.offset_by(index as i64 * WORD, 0))),
            (_, Some(first)) => {
                match (call.arguments.at(first + index).clone(), call.signature.parameters.get(first + index)) {
                    (address, Some(parameter)) if parameter.by == PassedBy::Reference => {
                        KernelArgument::Address(address)
                    }
                    (value, _) => KernelArgument::Value(value),
                }
            }
            _ => KernelArgument::Value(Value::Unknown),
        });
    }

    fn kernel_summary(&mut self, kernel: SymbolId) -> Option<Rc<Summary<C::Summary>>> {
        let own = self.program.scope.device.and_then(|device| device.find(self.pass.symbol(kernel).key));
        match own.and_then(|id| self.summary_of(Instance::new(Side::Device, id))) {
            None if self.side() == Side::Host => self.imported_summary(kernel),
            found => found,
        }
    }

    fn launch(
        &mut self,
        kernel: &Value,
        location: FileOffset,
        given: &Arguments,
        argument: &dyn Fn(usize, &MemoryState) -> KernelArgument,
    ) {
        self.note_if_parameter(kernel);
        self.notify(Event::Launch { location });
        let pass = self.pass;
        let id = function_named_by(kernel).and_then(|(_, key)| pass.find(key));
        let known = id.and_then(|id| Some((id, pass.facts.signatures.get(&id)?, self.kernel_summary(id)?)));
        let Some((id, signature, summary)) = known else {
            // A wrapper that is given its kernel is summarized again for each.
            if !kernel.pointers().any(|pointer| pointer.object.is_argument()) {
                self.notify(Event::UnseenKernel { location, kernel: id.map(|id| pass.symbol(id).key) });
            }
            return self.launch_unseen_kernel(given);
        };
        let before = self.path.memory.clone();
        let mut arguments = Arguments::default();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            arguments.parameters.push(match argument(index, &before) {
                KernelArgument::Value(object) | KernelArgument::Address(object) if parameter.by == PassedBy::Object => {
                    self.copy_for_kernel(&before, &object, parameter.size, index as u64, location)
                }
                KernelArgument::Address(address) => before.load(&address),
                KernelArgument::Value(value) => value,
            });
        }
        self.apply(&summary, &Invocation { callee: pass.symbol(id), signature, arguments, location, format: "" }, true);
    }

    fn launch_unseen_kernel(&mut self, arguments: &Arguments) {
        for pointer in arguments.parameters.iter().flat_map(Value::pointers) {
            self.path.memory.leak(&pointer.object, Range::ALL);
            if C::kernel_may_write(&pointer.object) {
                self.path.memory.escape(&pointer.object, Range::at(pointer.offset, None));
            }
        }
    }
}
