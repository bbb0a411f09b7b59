//! Calls: by a model, by a summary, or as code that cannot be seen.

use std::sync::Arc;

use super::binding::{Arguments, Binding};
use super::census::{KernelPointer, Untraced};
use super::contents::WORD;
use super::effect::{Effect, Frame, Need};
use super::evidence::{Evidence, Excuse};
use super::function::Interpreter;
use super::object::{Kind, Region, Slot};
use super::summary::Summary;
use super::value::Value;
use crate::facts::{Call, Key, Side, Signature, Spot, Symbol, SymbolId};

/// One call, with its arguments evaluated.
pub struct Invocation<'a> {
    pub callee: &'a Symbol,
    pub signature: &'a Signature,
    pub arguments: Arguments,
    pub place: Spot,
    pub format: &'a str,
}

pub fn function_named_by(value: &Value) -> Option<(Side, Key)> {
    match value.sole_pointer()?.object.region() {
        Region::Function(side, key) => Some((side, key)),
        _ => None,
    }
}

impl<'a> Interpreter<'a, '_> {
    pub fn arguments(&mut self, call: &Call) -> Arguments {
        let result = (call.size > 0).then(|| (self.operand(call.result), call.size));
        let parameters = call.arguments.iter().map(|argument| self.operand(*argument)).collect();
        Arguments { this: self.operand(call.this), parameters, result }
    }

    pub fn note_if_parameter(&mut self, code: &Value) {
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
            None => {
                self.grant_if(Evidence::CallbackRegisters, &arguments.parameters);
                Some(self.unseen_call(&arguments))
            }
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
        if let Some(method) = call.callee.symbol().and_then(|id| self.pass.symbol(id).name.rsplit("::").next()) {
            self.grant_if(Evidence::MethodRegisters(method.into()), &arguments.parameters);
        }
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
        if self.side() == Side::Host && (is_users || is_defined && !call.callee.vendor) {
            let conditions = self.conditions();
            self.program.calls.add(self.symbol, id, conditions);
        }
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
                self.grant_to_unseen_function(call);
                self.hand_over(call, true);
                self.path.state.run_unseen_code(true);
                Some(self.name_results(call))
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

    /// A parameter that is passed on as a count is one itself.
    fn counts_to_zero(&mut self, summary: &Summary, arguments: &Arguments) -> bool {
        let counts = || summary.counts.iter().map(|index| arguments.at(*index));
        for count in counts().filter_map(Value::pointer) {
            if let Kind::Argument(Slot::Parameter(own)) = count.object.kind()
                && !self.counts.contains(own)
            {
                self.counts.push(*own);
            }
        }
        counts().any(|count| *count == Value::Integer(0))
    }

    /// None if the callee never returns.
    pub fn apply(&mut self, summary: &Summary, call: &Invocation, is_launch: bool) -> Option<Value> {
        let (site, guard) = (self.pass.site(call.place), self.path.guard.clone());
        let mut binding = Binding::new(&self.path.state, &guard, &call.arguments, self.here, &site);
        let mut callee: Option<Arc<str>> = None;
        let has_no_elements = self.counts_to_zero(summary, &call.arguments);
        for effect in &summary.effects {
            let pointer = binding.value(&effect.pointer);
            let is_right = self.is_plainly_right(effect.need, &pointer);
            let is_traced = || !pointer.pointers().any(|pointer| pointer.object.is_input());
            if let Some(counted) = KernelPointer::of(effect, is_launch.then_some(&site)).filter(|_| is_traced()) {
                self.program.census.note(counted, &pointer, &site, |_| Untraced::Lost);
            }
            if is_right {
                continue;
            }
            let Some(guard) = guard.clone().and_callees(&effect.guard, &mut |test| binding.test(test)) else {
                continue;
            };
            let follows_nothing = has_no_elements && matches!(effect.need, Need::Follow(_));
            let excuse = effect.excuse.or(follows_nothing.then_some(Excuse::CountIsZero));
            let trail = if effect.judged_in.is_some() {
                effect.trail.clone()
            } else {
                let callee = callee.get_or_insert_with(|| call.callee.short_name().into()).clone();
                Some(Arc::new(Frame { site: site.clone(), callee, is_launch, next: effect.trail.clone() }))
            };
            self.record(Effect { pointer, guard, trail, excuse, ..effect.clone() });
        }
        let result = binding.value(&summary.result);
        if summary.writes_unknown {
            self.unseen_call(&call.arguments);
        }
        binding.write(summary, &mut self.path.state);
        if summary.grants_access() {
            self.publish_grants();
        }
        // A kernel that traps does not stop the host.
        if !is_launch && !summary.returns_if.is_empty() {
            self.path.guard = guard.clone().and_callees(&summary.returns_if, &mut |test| binding.test(test))?;
        }
        (!summary.never_returns).then_some(result)
    }
}
