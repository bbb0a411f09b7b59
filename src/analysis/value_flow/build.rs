//! Reads a unit's graph off the IR of its host functions.

use super::{Edge, FlowGraph, IndirectCall, Node};
use crate::analysis::models::{Model, Models};
use crate::analysis::pass::Pass;
use crate::analysis::points_to::{ArgumentSlot, global_object};
use crate::facts::{FileOffset, Key, ParameterType, PassedBy, Signature, SymbolId};
use crate::ir::{Base, Call, CallKind, Function, Instruction, Operand, Operation, TypeKind};

const POINTER_SIZE: u32 = 8;

struct Builder<'a> {
    host: &'a Pass<'a>,
    models: &'a Models,
    unit: u64,
    graph: FlowGraph,
    /// The function at hand.
    key: Key,
    id: u64,
    own_nodes: u32,
    /// Most only stand for the node that they were loaded from.
    registers: Vec<Option<Node>>,
}

impl FlowGraph {
    pub fn of(host: &Pass, models: &Models, unit: u64) -> Self {
        let (graph, key, registers) = Default::default();
        let mut builder = Builder { host, models, unit, graph, key, id: 0, own_nodes: 0, registers };
        for symbol in host.in_order(|_| true) {
            host.module.function(symbol).iter().for_each(|function| builder.visit(symbol, function));
        }
        builder.graph
    }
}

fn registered_argument(model: &Model) -> Option<usize> {
    model.registers.or(model.queries)
}

impl Builder<'_> {
    fn edge(&mut self, from: Option<Node>, to: Option<Node>, is_alias: bool) {
        self.graph.edges.extend(from.zip(to).map(|(from, to)| Edge { from, to, is_alias }));
    }

    fn id_of(&self, symbol: SymbolId) -> u64 {
        global_object(self.host, symbol, self.unit).id()
    }

    fn fresh(&mut self) -> Option<Node> {
        self.own_nodes += 1;
        Some(Node::Own(self.id, self.own_nodes - 1))
    }

    fn base(&mut self, base: Base) -> Option<Node> {
        let argument = |slot| Some(Node::Argument(self.id, slot));
        match base {
            Base::Unknown | Base::Integer | Base::Float => None,
            Base::Register(register) => self.registers[register as usize],
            Base::Local(local) => Some(Node::Own(self.id, local)),
            Base::Parameter(index) => argument(ArgumentSlot::Parameter(index as usize)),
            Base::This => argument(ArgumentSlot::This),
            Base::Result => argument(ArgumentSlot::Result),
            Base::Symbol(symbol) => Some(self.symbol(symbol as SymbolId)),
        }
    }

    fn symbol(&mut self, symbol: SymbolId) -> Node {
        let (id, declared) = (self.id_of(symbol), self.host.symbol(symbol));
        // `hook = hipHostRegister;`
        if let Some(index) = self.models.named(&declared.name).find_map(registered_argument) {
            self.graph.functions.push((id, index + 1));
            self.edge(Some(Node::Argument(id, ArgumentSlot::Parameter(index))), Some(Node::Registered), false);
        }
        if declared.function.is_some() { Node::Code(id) } else { Node::Global(id) }
    }

    /// A library's code, which is not seen, also fills the `second` of a `std::pair`. So only the user's fields count.
    fn field(&self, address: Operand) -> Option<Node> {
        self.host.facts.users_fields(address.field()).next().map(|field| Node::Field(field.key))
    }

    /// An address, or what lies there. What is in a field comes along with the whole object too.
    fn value(&mut self, operand: Operand) -> Option<Node> {
        let (Some(field), base) = (self.field(operand), self.base(operand.base)) else {
            return self.base(operand.base);
        };
        let both = self.fresh();
        self.edge(Some(field), both, true);
        self.edge(base, both, false);
        both
    }

    fn store(&mut self, address: Operand, value: Option<Node>) {
        let (field, base) = (self.field(address), self.base(address.base));
        self.edge(value, field.or(base), true);
        if field.is_none() && value.is_some() && !matches!(address.base, Base::Local(_) | Base::Symbol(_)) {
            self.graph.written.extend(base);
        }
    }

    fn visit(&mut self, symbol: SymbolId, function: &Function) {
        let (declared, signature) = (self.host.symbol(symbol), self.host.facts.signatures.get(&symbol));
        (self.key, self.id, self.own_nodes) = (declared.key, self.id_of(symbol), function.locals.len() as u32);
        self.registers = vec![None; function.register_count];
        self.graph.functions.push((self.id, signature.map_or(0, |it| it.parameters.len())));
        let (code, this, result) = (Some(Node::Code(self.id)), self.base(Base::This), self.base(Base::Result));
        match &declared.function {
            // The result of a global's initializer is its value.
            None => self.edge(result, Some(Node::Global(self.id)), true),
            Some(declaration) => {
                let classes = declaration.closure.or(declaration.functor).into_iter();
                for key in classes.chain(declaration.implements.iter().copied()) {
                    self.edge(code, Some(Node::AnyCode(key)), false);
                }
                self.edge(declaration.closure.map(Node::Closure), this, true);
            }
        }
        // The IR has no form for `&Pool::pin`.
        if signature.is_some_and(|it| it.this.is_some()) && self.host.is_address_taken(symbol) {
            self.edge(code, Some(Node::Unseen), false);
        }
        for (index, closure) in (0..).zip(&function.locals).filter_map(|(index, it)| Some((index, it.closure?))) {
            let local = self.base(Base::Local(index));
            self.edge(Some(Node::AnyCode(closure)), local, false);
            self.edge(local, Some(Node::Closure(closure)), true);
        }
        for instruction in function.instructions() {
            let result = self.assign(instruction);
            instruction.result.into_iter().for_each(|register| self.registers[register] = result);
        }
    }

    /// Returns the node of its result.
    fn assign(&mut self, Instruction { location, operation, .. }: &Instruction) -> Option<Node> {
        match *operation {
            Operation::Load { ty, .. } | Operation::Store { ty, .. }
                if ty.size < POINTER_SIZE || ty.kind == TypeKind::Float => {}
            Operation::Load { address: value, .. }
            | Operation::Offset { base: value, .. }
            | Operation::Convert { value, .. } => return self.value(value),
            // `(uintptr_t)p & ~4095`
            Operation::Binary { operator, left, .. } if !operator.is_comparison() => return self.value(left),
            Operation::Store { address, value, ty, .. } if value.is_unknown() && ty.kind == TypeKind::Other => {
                self.store(address, Some(Node::Unseen));
            }
            Operation::Store { address: to, value: from, .. } | Operation::Copy { to, from, .. } => {
                let value = self.value(from);
                self.store(to, value);
            }
            Operation::SetResult(value) => {
                let (value, result) = (self.value(value), self.base(Base::Result));
                self.edge(value, result, true);
            }
            Operation::Call(ref call) if !call.is_launch() => {
                let result = self.call(call, *location);
                call.result.into_iter().for_each(|(address, _)| self.store(address, result));
                return result;
            }
            _ => {}
        }
        None
    }

    fn call(&mut self, call: &Call, FileOffset(_, offset): FileOffset) -> Option<Node> {
        let (host, this) = (self.host, self.value(call.this));
        let given: Vec<Option<Node>> = call.arguments.iter().map(|argument| self.value(*argument)).collect();
        let arguments = Node::Arguments(self.key, offset);
        let known = call.callee.symbol().and_then(|id| Some((id, host.symbol(id), host.facts.signatures.get(&id)?)));
        let callee = match known {
            Some((_, method, _)) if matches!(call.kind, CallKind::Virtual) => Some(Node::AnyCode(method.key)),
            // `(pool.*method)(p)`
            None if this.is_some() => Some(Node::Unseen),
            None => self.value(call.callee),
            Some((id, callee, signature)) => {
                let model = self.models.find(&callee.name, signature, host.facts.body(id).is_some());
                let is_generated = callee.function.as_ref().is_some_and(|it| it.generated);
                if let Some(index) = model.and_then(registered_argument) {
                    self.edge(given.get(index).copied().flatten(), Some(Node::Registered), false);
                    return None;
                } else if model.is_some_and(|model| model.copies.is_some() || model.launches.is_some()) {
                    return None;
                } else if !is_generated && (host.facts.is_users(callee.location) || host.module.is_lowered(id)) {
                    return self.direct_call(self.id_of(id), this, &given);
                } else if !callee.is_call_operator() {
                    return self.library_call(signature, this, &given, arguments);
                }
                this
            }
        };
        given.into_iter().for_each(|argument| self.edge(argument, Some(arguments), true));
        self.edge(Some(arguments), Some(Node::Unseen), false);
        let result = self.fresh();
        self.graph.calls.extend(callee.map(|callee| IndirectCall { callee, arguments, result }));
        result
    }

    fn direct_call(&mut self, callee: u64, this: Option<Node>, given: &[Option<Node>]) -> Option<Node> {
        let parameters = (0..).map(ArgumentSlot::Parameter).zip(given.iter().copied());
        for (slot, node) in parameters.chain([(ArgumentSlot::This, this)]) {
            self.edge(node, Some(Node::Argument(callee, slot)), true);
        }
        Some(Node::Argument(callee, ArgumentSlot::Result))
    }

    /// It may return any argument, store it in any that it can write to, and pass it to any that is code.
    fn library_call(
        &mut self,
        signature: &Signature,
        this: Option<Node>,
        given: &[Option<Node>],
        all: Node,
    ) -> Option<Node> {
        let is_number = |it: &ParameterType| it.number && (it.by == PassedBy::Value || it.size < POINTER_SIZE.into());
        let parameters =
            given.iter().copied().zip(&signature.parameters).chain(signature.this.iter().map(|it| (this, it)));
        let inputs: Vec<_> = parameters.filter(|(_, it)| it.by == PassedBy::Pointer || !is_number(it)).collect();
        for &(node, parameter) in &inputs {
            let is_writable = parameter.by != PassedBy::Value && !parameter.constant && !parameter.number;
            self.edge(node, Some(all), is_writable);
            if is_writable && parameter.by == PassedBy::Reference && inputs.len() > 1 {
                self.edge(Some(all), node, true);
                self.graph.written.extend(node);
            }
            for (class, ..) in &parameter.foreign_parts {
                self.edge(Some(Node::AnyCode(*class)), Some(all), false);
            }
        }
        self.graph.calls.push(IndirectCall { callee: all, arguments: all, result: Some(all) });
        Some(all)
    }
}
