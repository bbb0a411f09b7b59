//! The part of a function that bears on its pointers.
//!
//! ```cpp
//! for (int i = 0; i < n; i++) out[i] = 2 * in[i];
//! ```
//!
//! Here only the two accesses stay, at `out` and `in` plus an unknown multiple of 4. Arithmetic is not followed, so
//! the counter, the loop's test and the product go. That is most of a kernel. A variable that is assigned just once, as
//! `in` and `out` are, is replaced by its value, which keeps the states small.

use rustc_hash::FxHashMap;

use crate::analysis::models::Models;
use crate::facts::{Facts, Side};
use crate::ir::{Base, CallKind, Function, Instruction, Operand, Operation, Terminator, Type, TypeKind};

#[derive(Clone, Copy, Default, PartialEq)]
enum Assignments {
    #[default]
    None,
    /// Of the whole scalar, before any other use.
    One,
    Other,
}

#[derive(Clone, Copy, Default)]
struct LocalUse {
    /// Its address is used other than to load or store, so accesses through pointers may reach it.
    may_be_aliased: bool,
    /// It is an integer of which nothing would be known anyway.
    is_dropped: bool,
    was_loaded: bool,
    assignments: Assignments,
    /// What its one assignment stores.
    sole_value: Option<Operand>,
    /// `auto gap = q - p;`
    holds_distance: bool,
    /// The same as `may_be_aliased`, by the instructions that are kept.
    is_address_taken: bool,
    is_live: bool,
}

#[derive(Clone, Copy, Default)]
struct RegisterUse {
    /// What stands for it: itself, an operand that it only renames, or unknown.
    substitute: Operand,
    is_distance: bool,
    is_live: bool,
}

/// What it takes for an instruction to be kept.
#[derive(Clone, Copy)]
enum Keep {
    Never,
    Always,
    IfResultIsUsed,
    IfLocalIsRead(usize),
    /// A load from a local whose address is taken is an access like any other.
    IfUsedOrAddressTaken(usize),
}

pub struct Slice<'a> {
    facts: &'a Facts,
    function: &'a Function,
    registers: Vec<RegisterUse>,
    locals: Vec<LocalUse>,
    strings: FxHashMap<usize, &'a str>,
    /// The kept instructions with their numbers in the function, and where each block's begin.
    kept: Vec<(usize, &'a Instruction)>,
    block_starts: Vec<usize>,
}

impl<'a> Slice<'a> {
    pub fn new(function: &'a Function, facts: &'a Facts) -> Self {
        let mut slice = Self {
            facts,
            function,
            registers: vec![RegisterUse::default(); function.register_count],
            locals: vec![LocalUse::default(); function.locals.len()],
            strings: FxHashMap::default(),
            kept: Vec::new(),
            block_starts: Vec::new(),
        };
        slice.survey_locals();
        let keeps = slice.fold();
        slice.keep_live(&keeps);
        slice
    }

    pub fn block(&self, block: usize) -> &[(usize, &'a Instruction)] {
        &self.kept[self.block_starts[block]..self.block_starts[block + 1]]
    }

    /// Every operand of a kept instruction has to pass through this.
    pub fn resolve(&self, operand: Operand) -> Operand {
        match operand.base {
            Base::Register(register) => {
                let Operand { base, offset, field } = self.registers[register as usize].substitute;
                Operand { base, offset: offset.wrapping_add(operand.offset), field: operand.field.or(field) }
            }
            Base::Float => Operand::UNKNOWN,
            _ => operand,
        }
    }

    /// Whether the value of such an access is followed. The access itself counts either way.
    pub fn tracks(&self, address: Operand, ty: Type) -> bool {
        let is_bit_field = address.field().is_some_and(|field| self.facts.fields[field].bit_width.is_some());
        (ty.is_integer() || ty.kind == TypeKind::Pointer) && !is_bit_field
    }

    /// For `properties.pageableMemoryAccess`: the side that it answers for.
    pub fn access_property(&self, address: Operand) -> Option<Side> {
        Models::side_of_access_query(&self.facts.fields[address.field()?].name)
    }

    pub fn is_address_taken(&self, local: usize) -> bool {
        self.locals[local].is_address_taken
    }

    /// The text of the literal that it is.
    pub fn string(&self, operand: Operand) -> Option<&'a str> {
        self.strings.get(&self.resolve(operand).register()?).copied()
    }

    fn is_plain_integer(&self, local: usize) -> bool {
        let declared = &self.function.locals[local];
        let is_scalar = declared.size == i64::from(declared.element.size);
        declared.element.is_integer() && is_scalar && !declared.name.is_empty() && !self.locals[local].may_be_aliased
    }

    fn survey_locals(&mut self) {
        let (function, mut counters) = (self.function, Vec::new());
        for Instruction { operation, .. } in function.instructions() {
            let is_whole = |address: Operand, local: usize, ty: Type| {
                address.offset == 0 && address.field.is_none() && function.locals[local].size == i64::from(ty.size)
            };
            for_each_operand(operation, |operand, is_access| {
                let Some(local) = operand.local() else { return };
                let known = &mut self.locals[local];
                known.may_be_aliased |=
                    !is_access || matches!(operation, Operation::Copy { from, .. } if *from == operand);
                known.assignments = match (operation, known.assignments) {
                    (&Operation::Store { ty, capture: None, .. }, Assignments::None)
                        if is_whole(operand, local, ty) =>
                    {
                        Assignments::One
                    }
                    (&Operation::Load { ty, .. }, Assignments::One) if is_whole(operand, local, ty) => Assignments::One,
                    _ => Assignments::Other,
                };
            });
            // `i++` and `total += n`
            if let Operation::Store { address, is_update: true, .. } = operation {
                counters.extend(address.local());
            }
        }
        for counter in counters {
            self.locals[counter].is_dropped = self.is_plain_integer(counter);
        }
    }

    /// Finds the substitutes, and says for each instruction what it takes to be kept.
    fn fold(&mut self) -> Vec<Keep> {
        loop {
            for (number, register) in (0..).zip(&mut self.registers) {
                register.substitute = Operand { base: Base::Register(number), ..Operand::UNKNOWN };
            }
            let mut is_stale = false;
            let function = self.function;
            let keeps = function.instructions().map(|instruction| self.fold_one(instruction, &mut is_stale)).collect();
            if !is_stale {
                return keeps;
            }
        }
    }

    fn fold_one(&mut self, instruction: &'a Instruction, is_stale: &mut bool) -> Keep {
        let (mut substitute, mut is_distance) = (Operand::UNKNOWN, false);
        let keep = match &instruction.operation {
            Operation::Load { address, .. } if self.access_property(*address).is_some() => Keep::IfResultIsUsed,
            &Operation::Load { address, ty, .. } => {
                let address = self.resolve(address);
                is_distance = address.local().is_some_and(|local| self.locals[local].holds_distance);
                match address.local().and_then(|local| self.locals[local].sole_value) {
                    Some(value) => {
                        substitute = value;
                        Keep::Never
                    }
                    None => self.fold_load(address, ty),
                }
            }
            &Operation::Store { address, value, ty, .. } => self.fold_store(self.resolve(address), value, ty, is_stale),
            &Operation::Atomic { address, ty } => {
                self.fold_store(self.resolve(address), Operand::UNKNOWN, ty, is_stale)
            }
            Operation::Zero { address, .. } => self.resolve(*address).local().map_or(Keep::Always, Keep::IfLocalIsRead),
            &Operation::Offset { base, index, is_subscript, .. } => {
                let base = self.resolve(base);
                // `p + (q - r)` may lead into another object.
                let may_leave_object = !is_subscript && self.is_distance(index);
                // Where in `float tile[64]` makes no difference.
                let is_of_floats = |local: usize| self.function.locals[local].element.kind == TypeKind::Float;
                if base.is_unknown() || may_leave_object {
                    Keep::Never
                } else if base.local().is_some_and(is_of_floats) {
                    substitute = base;
                    Keep::Never
                } else {
                    Keep::IfResultIsUsed
                }
            }
            Operation::Distance { .. } => {
                is_distance = true;
                Keep::Never
            }
            Operation::Binary { operator, left, right, .. } => {
                let known = [left, right].iter().filter(|operand| !self.resolve(***operand).is_unknown()).count();
                let may_be_known = operator.is_comparison() && known == 2 || operator.is_logical() && known > 0;
                if may_be_known { Keep::IfResultIsUsed } else { Keep::Never }
            }
            &Operation::Convert { value, from, to } => {
                is_distance = self.is_distance(value);
                let (value, are_tracked) =
                    (self.resolve(value), [from, to].iter().all(|ty| self.tracks(Operand::UNKNOWN, *ty)));
                let is_widening = to.size >= 8
                    || (to.size > from.size && (to.kind, from.kind) != (TypeKind::Unsigned, TypeKind::Signed));
                let exposes_address = from.kind == TypeKind::Pointer && to.is_integer() && to.size == from.size;
                if exposes_address && self.facts.side == Side::Host && !value.is_unknown() {
                    Keep::Always
                } else if are_tracked && !is_widening && !value.is_unknown() {
                    Keep::IfResultIsUsed
                } else {
                    substitute = if are_tracked { value } else { Operand::UNKNOWN };
                    Keep::Never
                }
            }
            Operation::String(text) => {
                self.strings.extend(instruction.result.map(|register| (register, &**text)));
                Keep::IfResultIsUsed
            }
            Operation::Enumerator { .. } => Keep::IfResultIsUsed,
            // That of a `std::string` changes nothing that outlives it.
            Operation::Call(call)
                if matches!(call.kind, CallKind::DestroyTemporary { .. }) && self.is_vendors(call.callee) =>
            {
                Keep::Never
            }
            Operation::Call(_) | Operation::Copy { .. } | Operation::Table { .. } | Operation::SetResult(_) => {
                Keep::Always
            }
        };
        if let Some(register) = instruction.result {
            let is_untracked_load =
                matches!(instruction.operation, Operation::Load { address, ty, .. } if !self.tracks(address, ty));
            if matches!(keep, Keep::Never) || is_untracked_load {
                self.registers[register].substitute = substitute;
            }
            self.registers[register].is_distance = is_distance;
        }
        keep
    }

    fn is_vendors(&self, callee: Operand) -> bool {
        callee.symbol().is_some_and(|symbol| self.facts.symbols[symbol].vendor)
    }

    fn is_distance(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|register| self.registers[register].is_distance)
    }

    fn fold_load(&mut self, address: Operand, ty: Type) -> Keep {
        let Some(local) = address.local() else { return if address.is_unknown() { Keep::Never } else { Keep::Always } };
        self.locals[local].was_loaded = true;
        if self.locals[local].is_dropped || !self.tracks(address, ty) {
            Keep::Never
        } else {
            Keep::IfUsedOrAddressTaken(local)
        }
    }

    fn fold_store(&mut self, address: Operand, value: Operand, ty: Type, is_stale: &mut bool) -> Keep {
        let is_tracked = self.tracks(address, ty);
        let Some(local) = address.local() else {
            return if is_tracked || !address.is_unknown() { Keep::Always } else { Keep::Never };
        };
        self.locals[local].holds_distance |= self.is_distance(value);
        // `int row = blockIdx.x * 32;` would get a symbol, and each test of it a constraint that no caller can decide.
        let is_computed = self.facts.side == Side::Device && self.resolve(value).is_unknown();
        if is_computed && !self.locals[local].is_dropped && self.is_plain_integer(local) {
            self.locals[local].is_dropped = true;
            *is_stale |= self.locals[local].was_loaded;
        }
        // An unknown value has to be stored, to get a symbol that all its loads share.
        let (known, value) = (self.locals[local], self.resolve(value));
        // An operand names one field, so in `auto* b = &s->buffer; b->data = p;` it could not stand for `b`.
        let can_stand_in = is_tracked && !value.is_unknown() && value.field.is_none();
        let is_sole_value = known.assignments == Assignments::One && !known.may_be_aliased && can_stand_in;
        self.locals[local].sole_value = is_sole_value.then_some(value);
        if is_tracked { Keep::IfLocalIsRead(local) } else { Keep::Never }
    }

    fn is_kept(&self, instruction: &Instruction, keep: Keep) -> bool {
        let is_used = || instruction.result.is_some_and(|register| self.registers[register].is_live);
        match keep {
            Keep::Never => false,
            Keep::Always => true,
            Keep::IfResultIsUsed => is_used(),
            Keep::IfLocalIsRead(local) => self.locals[local].is_live,
            Keep::IfUsedOrAddressTaken(local) => is_used() || self.locals[local].is_address_taken,
        }
    }

    fn mark_live(&mut self, operand: Operand, is_access: bool) {
        match self.resolve(operand).base {
            Base::Register(register) => self.registers[register as usize].is_live = true,
            Base::Local(local) => {
                self.locals[local as usize].is_live = true;
                self.locals[local as usize].is_address_taken |= !is_access;
            }
            _ => {}
        }
    }

    fn keep_live(&mut self, keeps: &[Keep]) {
        let function = self.function;
        for block in &function.blocks {
            if let Terminator::Branch { condition, .. } = block.terminator {
                self.mark_live(condition, false);
            }
        }
        let all = function.instructions().zip(keeps.iter().copied());
        let mut waiting: Vec<_> = all.clone().filter(|(_, keep)| !matches!(keep, Keep::Never)).collect();
        // Backwards, since a use mostly follows what it needs.
        waiting.reverse();
        let mut waiting_before = usize::MAX;
        while waiting.len() < waiting_before {
            waiting_before = waiting.len();
            waiting.retain(|&(instruction, keep)| {
                let is_kept = self.is_kept(instruction, keep);
                if is_kept {
                    self.mark_inputs_live(&instruction.operation);
                }
                !is_kept
            });
        }
        let mut numbered = all.enumerate();
        for block in &function.blocks {
            self.block_starts.push(self.kept.len());
            for (number, (instruction, keep)) in numbered.by_ref().take(block.instructions.len()) {
                if self.is_kept(instruction, keep) {
                    self.kept.push((number, instruction));
                }
            }
        }
        self.block_starts.push(self.kept.len());
    }

    fn mark_inputs_live(&mut self, operation: &Operation) {
        match *operation {
            Operation::Offset { base, .. } => self.mark_live(base, false),
            Operation::Table { address, .. } => self.mark_live(address, true),
            _ => for_each_operand(operation, |operand, is_access| self.mark_live(operand, is_access)),
        }
    }
}

/// With whether the operand is only the address of an access.
fn for_each_operand(operation: &Operation, mut visit: impl FnMut(Operand, bool)) {
    match *operation {
        Operation::Load { address, .. }
        | Operation::Atomic { address, .. }
        | Operation::Zero { address, .. }
        | Operation::Table { address, .. } => visit(address, true),
        Operation::Store { address, value, .. } => {
            visit(address, true);
            visit(value, false);
        }
        Operation::Copy { to, from, .. } => [to, from].into_iter().for_each(|address| visit(address, true)),
        Operation::Offset { base: left, index: right, .. }
        | Operation::Distance { left, right, .. }
        | Operation::Binary { left, right, .. } => [left, right].into_iter().for_each(|value| visit(value, false)),
        Operation::Convert { value, .. } | Operation::SetResult(value) => visit(value, false),
        Operation::Call(ref call) => {
            call.arguments.iter().chain([&call.callee, &call.this]).for_each(|value| visit(*value, false));
            call.result.into_iter().for_each(|(address, _)| visit(address, true));
        }
        Operation::String(_) | Operation::Enumerator { .. } => {}
    }
}
