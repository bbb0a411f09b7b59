//! A function as text.

use std::fmt;

use super::{Base, Call, CallKind, Edge, Function, Operand, Operation, Operator, Terminator, Type, TypeKind};
use crate::facts::Facts;

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            TypeKind::Signed => write!(out, "i{}", self.size * 8),
            TypeKind::Unsigned => write!(out, "u{}", self.size * 8),
            TypeKind::Float => write!(out, "f{}", self.size * 8),
            TypeKind::Pointer => write!(out, "ptr"),
            TypeKind::Other => write!(out, "bytes{}", self.size),
        }
    }
}

pub fn print(function: &Function, facts: &Facts) -> String {
    let printer = Printer { function, facts };
    let mut lines = Vec::new();
    for (index, local) in function.locals.iter().enumerate() {
        let count = local.size.checked_div(local.element.size.into()).filter(|count| *count > 1);
        let bounds = count.map(|count| format!("[{count}]")).unwrap_or_default();
        lines.push(format!("local {}: {}{bounds}", printer.local(index), local.element));
    }
    for (index, block) in function.blocks.iter().enumerate() {
        lines.push(format!("b{index}:"));
        for instruction in &block.instructions {
            let result = instruction.result.map(|register| format!("%{register} = ")).unwrap_or_default();
            lines.push(format!("  {result}{}", printer.operation(&instruction.operation)));
        }
        lines.push(format!("  {}", printer.terminator(&block.terminator)));
    }
    lines.join("\n")
}

struct Printer<'a> {
    function: &'a Function,
    facts: &'a Facts,
}

impl Printer<'_> {
    fn local(&self, index: usize) -> String {
        let name = &self.function.locals[index].name;
        let has_namesake = self.function.locals[..index].iter().any(|earlier| earlier.name == *name);
        if name.is_empty() || has_namesake { format!("{name}#{index}") } else { name.to_string() }
    }

    fn operand(&self, operand: &Operand) -> String {
        let base = match operand.base {
            Base::Integer => return operand.offset.to_string(),
            Base::Float => return format!("{:?}", f64::from_bits(operand.offset as u64)),
            Base::Unknown => "?".to_owned(),
            Base::Register(register) => format!("%{register}"),
            Base::Local(local) => format!("&{}", self.local(local as usize)),
            Base::Parameter(index) => format!("arg{index}"),
            Base::This => "this".to_owned(),
            Base::Result => "result".to_owned(),
            Base::Symbol(symbol) => format!("@{}", self.facts.symbols[symbol as usize].name),
        };
        let offset = if operand.offset == 0 { String::new() } else { format!("{:+}", operand.offset) };
        let field = operand.field().map(|field| format!("{{.{}}}", self.facts.fields[field].name));
        format!("{base}{offset}{}", field.unwrap_or_default())
    }

    fn list(&self, operands: &[Operand]) -> String {
        operands.iter().map(|operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    fn operation(&self, operation: &Operation) -> String {
        let show = |operand| self.operand(operand);
        let captured = |capture: &Option<(_, u32)>| capture.map(|(_, index)| format!(" (capture {index})"));
        match operation {
            Operation::Load { address, ty, capture } => {
                format!("load {ty} {}{}", show(address), captured(capture).unwrap_or_default())
            }
            Operation::Store { address, value, ty, capture, is_update } => {
                let verb = if *is_update { "update" } else { "store" };
                format!("{verb} {ty} {}, {}{}", show(address), show(value), captured(capture).unwrap_or_default())
            }
            Operation::Atomic { address, ty } => format!("atomic {ty} {}", show(address)),
            Operation::Zero { address, size } => format!("zero {}, {size} bytes", show(address)),
            Operation::Copy { to, from, size } => format!("copy {}, {}, {size} bytes", show(to), show(from)),
            Operation::Table { address, ty, size, elements } => {
                format!("table {ty} {}, [{}], {size} bytes", show(address), self.list(elements))
            }
            Operation::Offset { base, index, stride, is_subscript } => {
                let verb = if *is_subscript { "subscript" } else { "offset" };
                format!("{verb} {}, {} * {stride}", show(base), show(index))
            }
            Operation::Distance { left, right, stride } => {
                format!("distance {}, {} / {stride}", show(left), show(right))
            }
            Operation::Binary { operator, left, right, ty } => {
                let (_, spelling) = Operator::SPELLINGS[*operator as usize];
                format!("{ty} {} {spelling} {}", show(left), show(right))
            }
            Operation::Convert { value, from, to } => format!("convert {from} {} to {to}", show(value)),
            Operation::String(text) => format!("string {text:?}"),
            Operation::Enumerator { name, value } => format!("enumerator {name}, {}", show(value)),
            Operation::Call(call) => self.call(call),
            Operation::SetResult(value) => format!("set result {}", show(value)),
        }
    }

    fn call(&self, call: &Call) -> String {
        let callee = self.operand(&call.callee);
        let mut text = match call.kind {
            CallKind::Plain => format!("call {callee}"),
            CallKind::Virtual => format!("call virtual {callee}"),
            CallKind::Launch { grid, block, shared_bytes, stream } => {
                format!("launch {callee}<<<{}>>>", self.list(&[grid, block, shared_bytes, stream]))
            }
            CallKind::DestroyTemporary { is_conditional: false } => format!("destroy temporary {callee}"),
            CallKind::DestroyTemporary { is_conditional: true } => format!("destroy temporary, if made, {callee}"),
        };
        text += &format!("({})", self.list(&call.arguments));
        text.extend((!call.this.is_unknown()).then(|| format!(" on {}", self.operand(&call.this))));
        text.extend(call.result.map(|(address, _)| format!(" into {}", self.operand(&address))));
        text.extend(call.handler.map(|handler| format!(" unwind b{handler}")));
        text
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let edge = |Edge { block, when }: &Edge| match when {
            Some((low, high)) if low == high => format!("{low}: b{block}"),
            Some((low, high)) => format!("{low}..={high}: b{block}"),
            None => format!("else: b{block}"),
        };
        match terminator {
            Terminator::Branch { edges, .. } if edges.len() == 1 => format!("jump b{}", edges[0].block),
            Terminator::Branch { condition, edges, is_loop_test } => {
                let (verb, edges) = (if *is_loop_test { "loop" } else { "branch" }, edges.iter().map(edge));
                format!("{verb} {} [{}]", self.operand(condition), edges.collect::<Vec<_>>().join(", "))
            }
            Terminator::Return => "return".to_owned(),
            Terminator::Throw { handler: Some(handler) } => format!("throw unwind b{handler}"),
            Terminator::Throw { handler: None } => "throw".to_owned(),
            Terminator::Unreachable => "unreachable".to_owned(),
        }
    }
}
