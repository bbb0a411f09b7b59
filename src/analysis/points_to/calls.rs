//! Calls: by a model, by a summary, or as opaque code.

use std::rc::Rc;

use super::client::{Callee, Client, Event};
use super::contents::WORD;
use super::field_path::FieldPath;
use super::interpreter::Interpreter;
use super::object::{Object, ObjectKind, Storage};
use super::program::{Instance, global_object};
use super::substitution::{Arguments, Substitution};
use super::summary::{MemoryEffects, Summary};
use super::value::{Pointer, Value};
use crate::analysis::models::Models;
use crate::facts::{FileOffset, Key, Side, Signature, Symbol, SymbolId};
use crate::ir::Call;

/// One call, with its arguments evaluated.
pub struct Invocation<'a> {
    pub callee: &'a Symbol,
    pub signature: &'a Signature,
    pub arguments: Arguments,
    pub location: FileOffset,
    /// The first argument, if that is a string literal.
    pub format: &'a str,
}

pub fn function_named_by(value: &Value) -> Option<(Side, Key)> {
    match value.sole_pointer()?.object.storage() {
        Storage::Function(side, key) => Some((side, key)),
        _ => None,
    }
}

impl<C: Client> Interpreter<'_, '_, C> {
    pub(super) fn arguments(&mut self, call: &Call) -> Arguments {
        let result = call.result.map(|(address, size)| (self.operand(address), size));
        let parameters = call.arguments.iter().map(|argument| self.operand(*argument)).collect();
        Arguments { this: self.operand(call.this), parameters, result }
    }

    pub(super) fn note_if_parameter(&mut self, code: &Value) {
        self.calls_parameter |= code.pointers().any(|pointer| pointer.object.is_argument());
    }

    /// The one way to a summary of this unit, so that linking knows what rests on it.
    pub fn summary_of(&mut self, instance: Instance) -> Option<Rc<Summary<C::Summary>>> {
        let summary = self.program.summary(&instance);
        if self.program.pass(instance.side).module.is_lowered(instance.symbol) {
            self.report.used_summaries.insert(instance);
        }
        summary
    }

    /// The same for a function of another unit. None until linking gives it.
    pub(super) fn imported_summary(&mut self, function: SymbolId) -> Option<Rc<Summary<C::Summary>>> {
        self.report.imports.insert(function);
        self.program.scope.imported.get(&self.pass.symbol(function).key).cloned()
    }

    /// The result, or None if the callee never returns.
    pub(super) fn call(&mut self, call: &Call, location: FileOffset) -> Option<Value> {
        let arguments = self.arguments(call);
        let callee = call.callee.symbol().or_else(|| self.resolve_indirect(call, location));
        let Some((id, signature)) = callee.and_then(|id| Some((id, self.pass.facts.signatures.get(&id)?))) else {
            self.notify(Event::OpaqueCall { callee: Callee::Indirect(location), arguments: &arguments });
            return Some(self.opaque_call(&arguments));
        };
        let format = call.arguments.first().and_then(|first| self.slice.string(*first)).unwrap_or_default();
        self.invoke(id, &Invocation { callee: self.pass.symbol(id), signature, arguments, location, format })
    }

    fn resolve_indirect(&mut self, call: &Call, location: FileOffset) -> Option<SymbolId> {
        let code = self.operand(call.callee);
        self.call_through(&code, location);
        self.note_if_parameter(&code);
        let (side, key) = function_named_by(&code)?;
        if side == self.side() { self.pass.find(key) } else { None }
    }

    pub(super) fn virtual_call(&mut self, call: &Call, location: FileOffset) -> Value {
        let arguments = self.arguments(call);
        self.dereference(&arguments.this, location, None);
        let vtable = self.path.memory.load(&arguments.this);
        self.call_through(&vtable, location);
        self.notify(Event::OpaqueCall { callee: Callee::Indirect(location), arguments: &arguments });
        self.opaque_call(&arguments);
        // Whatever else the method does, the object keeps its class.
        self.path.memory.store(&arguments.this, vtable, WORD);
        let own_method = call
            .callee
            .symbol()
            .map(|id| self.pass.symbol(id))
            .filter(|method| self.pass.facts.is_users(method.location));
        let result = own_method.map(|method| FieldPath::of(method.key).sealed()).unwrap_or_default();
        Object::new(self.here, ObjectKind::Conjured(None)).as_loaded_from(result).into()
    }

    fn invoke(&mut self, id: SymbolId, call: &Invocation) -> Option<Value> {
        let (facts, models, name) = (self.pass.facts, self.program.scope.models, &call.callee.name);
        let (is_defined, is_users) = (facts.body(id).is_some(), facts.is_users(call.callee.location));
        if self.side() == Side::Host {
            let is_import = !is_defined && call.callee.external && (is_users || Models::is_replaceable(name));
            self.notify(Event::HostCall { callee: id, call, is_import });
            let imported = if is_import { self.imported_summary(id) } else { None };
            // A row in the settings says more than the function's own code.
            if let Some(summary) = imported
                && models.find(name, call.signature, true).is_none()
            {
                return self.apply(&summary, call, false);
            }
        }
        if let Some(model) = models.find(name, call.signature, is_defined && is_users)
            && let Some(result) = self.modelled_call(model, call)
        {
            return Some(result);
        }
        self.calls_itself |= id == self.symbol;
        match self.summary_for(id, &call.arguments) {
            Some(summary) if id == self.symbol => self.recurse(&summary, call),
            Some(summary) => self.apply(&summary, call, false),
            None if is_users || (is_defined && !call.callee.vendor) => Some(self.undefined_call(call)),
            None => Some(self.library_call(call)),
        }
    }

    fn summary_for(&mut self, id: SymbolId, arguments: &Arguments) -> Option<Rc<Summary<C::Summary>>> {
        if self.side() == Side::Host && id != self.symbol {
            self.report.callees.insert(id);
        }
        let general = match self.summary_of(Instance::new(self.side(), id)) {
            // The first round over a function that calls itself follows the paths that do not.
            None if id == self.symbol => {
                let memory = MemoryEffects { never_returns: true, ..MemoryEffects::default() };
                Rc::new(Summary { memory, client: Default::default() })
            }
            found => found?,
        };
        if !general.memory.calls_parameter {
            return Some(general);
        }
        // `run(kernel, p)` is summarized again for each function that it is given.
        let mut instance = Instance::new(self.side(), id);
        for (index, value) in arguments.parameters.iter().enumerate() {
            self.note_if_parameter(value);
            if let (Some(_), Some(pointer)) = (function_named_by(value), value.sole_pointer()) {
                instance.known_parameters.push((index, pointer.object.clone()));
            }
        }
        self.summary_of(instance)
    }

    /// `upload(node->next)` may write further down a list than its summary says.
    fn recurse(&mut self, own: &Summary<C::Summary>, call: &Invocation) -> Option<Value> {
        let result = self.apply(own, call, false);
        let writes_arguments = own.memory.writes.iter().any(|(object, _)| object.root().is_argument());
        for argument in call.arguments.parameters.iter().chain([&call.arguments.this]) {
            if writes_arguments && argument.pointers().any(|pointer| pointer.object.is_loaded_from_argument()) {
                self.path.memory.escape_targets_of(argument);
            }
        }
        result
    }

    /// The result, or None if the callee never returns.
    pub(super) fn apply(&mut self, summary: &Summary<C::Summary>, call: &Invocation, is_launch: bool) -> Option<Value> {
        // What `va_arg` gives is unknown.
        let variadic = call.arguments.parameters.iter().skip(call.signature.parameters.len());
        variadic.for_each(|value| self.path.memory.escape_addresses_in(value));
        let (location, condition) = (self.pass.locate(call.location), self.path.condition.clone());
        let substitution = &mut Substitution::new(&self.path.memory, &condition, &call.arguments, self.here, &location);
        substitution.is_launch = is_launch;
        self.notify(Event::Entering { summary, substitution, call, is_launch });
        let effects = &summary.memory;
        let result = substitution.value(&effects.result);
        if effects.writes_unknown {
            self.opaque_call(&call.arguments);
        }
        substitution.write(effects, &mut self.path.memory);
        self.notify(Event::Returned { summary, substitution });
        // A kernel that traps does not stop the host.
        if !is_launch && !effects.returns_if.is_empty() {
            self.path.condition =
                condition.clone().and_callees(&effects.returns_if, &mut |it| substitution.constraint(it))?;
        }
        (!effects.never_returns).then_some(result)
    }

    /// `static float* table = new float[64];` holds its first value all along, if all that the unit does is read it.
    pub(super) fn fixed_value(&mut self, variable: SymbolId) -> Option<Value> {
        let host = self.pass;
        if !host.module.is_lowered(variable) || !self.program.is_never_changed(variable) {
            return None;
        }
        let summary = self.summary_of(Instance::new(Side::Host, variable))?;
        let Pointer { object, offset, .. } = summary.memory.result.sole_pointer()?;
        if C::has_side_effect(&summary.client) {
            return None;
        }
        // What the initializer has allocated is told from others by its variable.
        let holder = global_object(host, variable, self.program.scope.unit);
        let id = if object.is_preexisting() { object.id() } else { !holder.id() };
        Some(Value::from(Object::new(id, ObjectKind::Global(object.origin()?.clone()))).offset_by(*offset, 0))
    }
}
