//! Which variables, fields and parameters a value may ever pass between, in any order and by any call.
//!
//! ```cpp
//! void Pool::set_hook(Hook given) { hook = given; }    // the parameter and the field are one class
//! void Pool::add(float* p) { hook(p); }                // and so is this call's callee
//! void set_up(Pool& pool) { pool.set_hook(pin); }      // and `pin`
//! ```
//!
//! This is Steensgaard's analysis: the lattice is the partitions, and an assignment merges two classes. A pointer is in
//! one class with what it points to, except for the fields of the user's classes. It is far coarser than `points_to`,
//! but needs no call path, so it can tell whether two functions that never meet may share a value.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::models::Models;
use super::pass::Pass;
use super::points_to::{ArgumentSlot, global_object};
use crate::dataflow::reachable;
use crate::facts::{FileOffset, Key, SymbolId};
use crate::ir::{Base, Call, CallKind, Function, Instruction, Operand, Operation, TypeKind};

/// What other units can name too. A global or a function goes by the id of its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Holder {
    Global(u64),
    Field(Key),
    /// Of a function.
    Argument(u64, ArgumentSlot),
    /// The objects of a closure or another class with a call operator.
    Functor(Key),
    /// What a call at this offset of this function calls.
    Callee(Key, u32),
    /// The pointers that are registered or queried.
    Registered,
    /// What passes through an indirect call, or through code that no unit defines.
    Unseen,
}

/// One unit's part.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AliasClasses {
    classes: Vec<Vec<Holder>>,
    defined_functions: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Shared(Holder),
    /// A register or a local, of this function.
    Own(u64, Base),
}

const UNSEEN: Option<Node> = Some(Node::Shared(Holder::Unseen));

struct Unifier<'a> {
    host: &'a Pass<'a>,
    models: &'a Models,
    unit: u64,
    /// The one at hand.
    function: u64,
    numbers: FxHashMap<Node, usize>,
    partition: UnionFind<usize>,
}

impl AliasClasses {
    pub fn of(host: &Pass, models: &Models, unit: u64) -> Self {
        let (numbers, partition) = (FxHashMap::default(), UnionFind::new_empty());
        let mut unifier = Unifier { host, models, unit, function: 0, numbers, partition };
        let mut defined_functions = Vec::new();
        for symbol in host.in_order(|id| !host.symbol(id).vendor) {
            if let Some(function) = host.module.function(symbol) {
                unifier.visit(symbol, &function);
                defined_functions.push(unifier.function);
            }
        }
        let mut classes: FxHashMap<usize, Vec<Holder>> = FxHashMap::default();
        for (node, number) in unifier.numbers {
            if let Node::Shared(holder) = node {
                classes.entry(unifier.partition.find_mut(number)).or_default().push(holder);
            }
        }
        Self { classes: classes.into_values().filter(|class| class.len() > 1).collect(), defined_functions }
    }
}

impl Unifier<'_> {
    fn merge(&mut self, nodes: impl IntoIterator<Item = Option<Node>>) {
        let mut first = None;
        for node in nodes.into_iter().flatten() {
            let number = *self.numbers.entry(node).or_insert_with(|| self.partition.new_set());
            self.partition.union(*first.get_or_insert(number), number);
        }
    }

    fn id_of(&self, symbol: SymbolId) -> u64 {
        global_object(self.host, symbol, self.unit).id()
    }

    fn base(&self, base: Base) -> Option<Node> {
        let argument = |slot| Some(Node::Shared(Holder::Argument(self.function, slot)));
        match base {
            Base::Unknown | Base::Integer | Base::Float => None,
            Base::Register(_) | Base::Local(_) => Some(Node::Own(self.function, base)),
            Base::Parameter(index) => argument(ArgumentSlot::Parameter(index as usize)),
            Base::This => argument(ArgumentSlot::This),
            Base::Result => argument(ArgumentSlot::Result),
            Base::Symbol(symbol) => Some(Node::Shared(Holder::Global(self.id_of(symbol as SymbolId)))),
        }
    }

    /// What is loaded from or stored to.
    fn cell(&self, address: Operand) -> Option<Node> {
        // A library's code, which is not seen, also fills the `second` of a `std::pair`.
        let field = address.field().map(|field| &self.host.facts.fields[field]).filter(|field| !field.is_vendors);
        field.map_or_else(|| self.base(address.base), |field| Some(Node::Shared(Holder::Field(field.key))))
    }

    /// `&s.table` leads to the field, and into `s`.
    fn value(&mut self, operand: Operand) -> Option<Node> {
        self.merge([self.cell(operand), self.base(operand.base)]);
        self.cell(operand)
    }

    fn visit(&mut self, symbol: SymbolId, function: &Function) {
        self.function = self.id_of(symbol);
        let declaration = self.host.symbol(symbol).function.as_ref();
        let is_called_indirectly = declaration
            .is_some_and(|it| !it.implements.is_empty() || it.closure.or(it.functor).is_some())
            || self.host.is_address_taken(symbol);
        if let Some(signature) = self.host.facts.signatures.get(&symbol).filter(|_| is_called_indirectly) {
            let parameters = (0..signature.parameters.len() as u32).map(Base::Parameter).chain([Base::Result]);
            let nodes: Vec<_> = parameters.map(|base| self.base(base)).collect();
            self.merge(nodes.into_iter().chain([UNSEEN]));
        }
        if self.host.facts.signatures.get(&symbol).is_some_and(|it| it.this.is_some())
            && self.host.is_address_taken(symbol)
        {
            self.merge([self.base(Base::Symbol(symbol as u32)), UNSEEN]);
        }
        // The result of a global's initializer is its value.
        if declaration.is_none() {
            self.merge([self.base(Base::Result), self.base(Base::Symbol(symbol as u32))]);
        }
        for (index, local) in (0..).zip(&function.locals) {
            self.merge([self.base(Base::Local(index)), local.closure.map(|key| Node::Shared(Holder::Functor(key)))]);
        }
        function.instructions().for_each(|instruction| self.assign(self.host.symbol(symbol).key, instruction));
    }

    fn assign(&mut self, function: Key, &Instruction { location, result, ref operation }: &Instruction) {
        let result = result.and_then(|register| self.base(Base::Register(register as u32)));
        let nodes = match *operation {
            Operation::Load { ty, .. } | Operation::Store { ty, .. } if ty.size < 8 || ty.kind == TypeKind::Float => {
                return;
            }
            // The IR has no form for `&Pool::pin`.
            Operation::Store { address, value, ty, .. } if value.is_unknown() && ty.kind == TypeKind::Other => {
                [self.cell(address), UNSEEN]
            }
            Operation::Load { address, .. } => [result, self.cell(address)],
            Operation::Store { address, value, .. } => [self.cell(address), self.value(value)],
            Operation::Copy { to, from, .. } => [self.cell(to), self.cell(from)],
            Operation::Offset { base: value, .. } | Operation::Convert { value, .. } => [result, self.value(value)],
            // `(uintptr_t)p & ~4095`
            Operation::Binary { operator, left, .. } if !operator.is_comparison() => [result, self.value(left)],
            Operation::SetResult(value) => [self.base(Base::Result), self.value(value)],
            Operation::Call(ref call) if !call.is_launch() => return self.call(call, result, (function, location)),
            _ => return,
        };
        self.merge(nodes);
    }

    fn call(&mut self, call: &Call, result: Option<Node>, (function, FileOffset(_, offset)): (Key, FileOffset)) {
        let (host, shared) = (self.host, |holder| Some(Node::Shared(holder)));
        let result = call.result.map_or(result, |(address, _)| self.cell(address));
        let (this, arguments) = (self.value(call.this), call.arguments.iter().map(|it| self.value(*it)));
        let arguments: Vec<Option<Node>> = arguments.collect();
        let callee = call.callee.symbol().filter(|_| !matches!(call.kind, CallKind::Virtual));
        let known = callee.and_then(|id| Some((id, host.symbol(id), host.facts.signatures.get(&id)?)));
        let Some((id, callee, signature)) = known.filter(|(_, it, _)| !(it.vendor && it.is_call_operator())) else {
            let code = match call.callee.symbol() {
                Some(_) => this,
                // `(pool.*method)(p)`
                None if this.is_some() => UNSEEN,
                None => self.value(call.callee),
            };
            self.merge([shared(Holder::Callee(function, offset)), code.or(UNSEEN)]);
            return self.merge(arguments.into_iter().chain([result, UNSEEN]));
        };
        let model = self.models.find(&callee.name, signature, host.facts.body(id).is_some());
        if let Some(index) = model.and_then(|model| model.registers.or(model.queries)) {
            return self.merge([arguments.get(index).copied().flatten(), shared(Holder::Registered)]);
        }
        let is_generated = callee.function.as_ref().is_some_and(|it| it.generated);
        if !is_generated && (host.facts.is_users(callee.location) || (host.module.is_lowered(id) && !callee.vendor)) {
            let parameters = (0..).map(ArgumentSlot::Parameter).zip(arguments);
            for (slot, node) in parameters.chain([(ArgumentSlot::This, this), (ArgumentSlot::Result, result)]) {
                self.merge([shared(Holder::Argument(self.id_of(id), slot)), node]);
            }
            return;
        }
        // A library may store any argument in any other, and call the functors among them.
        let functors = signature.parameters.iter().flat_map(|it| &it.foreign_parts).map(|(class, ..)| *class);
        let functors = functors.filter(|class| !host.call_operators(*class).is_empty());
        let functors = functors.map(|class| shared(Holder::Functor(class)));
        let given = arguments.into_iter().zip(&signature.parameters).filter(|(_, parameter)| !parameter.number);
        self.merge(given.map(|(node, _)| node).chain([this, result]).chain(functors));
    }
}

/// The classes of the units of one program, joined.
pub struct Aliases<'a> {
    classes: Vec<&'a [Holder]>,
    by_holder: FxHashMap<Holder, Vec<usize>>,
    defined_functions: FxHashSet<u64>,
}

impl<'a> Aliases<'a> {
    pub fn new(units: impl Iterator<Item = &'a AliasClasses> + Clone) -> Self {
        let mut aliases = Self {
            defined_functions: units.clone().flat_map(|unit| &unit.defined_functions).copied().collect(),
            classes: units.flat_map(|unit| &unit.classes).map(Vec::as_slice).collect(),
            by_holder: FxHashMap::default(),
        };
        for (index, class) in aliases.classes.iter().enumerate() {
            for holder in class.iter().map(|holder| aliases.as_seen(*holder)).collect::<Vec<_>>() {
                aliases.by_holder.entry(holder).or_default().push(index);
            }
        }
        aliases
    }

    fn as_seen(&self, holder: Holder) -> Holder {
        match holder {
            Holder::Argument(function, _) if !self.defined_functions.contains(&function) => Holder::Unseen,
            _ => holder,
        }
    }

    pub fn of(&self, holder: Holder) -> FxHashSet<Holder> {
        let mut visited = FxHashSet::default();
        reachable([holder], |holder, next| {
            let classes = self.by_holder.get(holder).into_iter().flatten().filter(|class| visited.insert(**class));
            next.extend(classes.flat_map(|class| self.classes[*class]).map(|holder| self.as_seen(*holder)));
        })
    }
}
