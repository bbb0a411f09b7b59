//! Reads the wrapper's form of a lowered function. Both languages take its tags from `wrapper/ir.h`.
#![allow(unsafe_code)]

use super::ffi::wrapper::{
    hc_base, hc_block, hc_call, hc_call_kind, hc_edge, hc_function, hc_instruction, hc_local, hc_location, hc_none,
    hc_opcode, hc_operand, hc_operands, hc_terminator, hc_text, hc_type, hc_type_kind,
};
use crate::facts::{FileOffset, Key};
use crate::ir::{
    Base, Block, Call, CallKind, Edge, Function, Instruction, Local, Operand, Operation, Operator, Terminator, Type,
    TypeKind,
};

/// Whoever makes one vouches that the function, and all that it points to, is alive.
struct Reader;

/// # Safety
/// The tree that gave `raw` must not have been asked anything since.
pub unsafe fn read(raw: hc_function) -> Function {
    Reader.function(raw)
}

fn optional(number: u32) -> Option<usize> {
    (number != hc_none).then_some(number as usize)
}

fn location(hc_location { file, offset }: hc_location) -> FileOffset {
    FileOffset(file as usize, offset)
}

fn ty(hc_type { kind, size }: hc_type) -> Type {
    let kind = match kind {
        hc_type_kind::HC_SIGNED => TypeKind::Signed,
        hc_type_kind::HC_UNSIGNED => TypeKind::Unsigned,
        hc_type_kind::HC_FLOATING => TypeKind::Float,
        hc_type_kind::HC_POINTER => TypeKind::Pointer,
        hc_type_kind::HC_OTHER_TYPE => TypeKind::Other,
    };
    Type { kind, size }
}

fn operand(hc_operand { base, index, offset, field }: hc_operand) -> Operand {
    let base = match base {
        hc_base::HC_UNKNOWN => Base::Unknown,
        hc_base::HC_INTEGER => Base::Integer,
        hc_base::HC_FLOAT => Base::Float,
        hc_base::HC_REGISTER => Base::Register(index),
        hc_base::HC_LOCAL => Base::Local(index),
        hc_base::HC_PARAMETER => Base::Parameter(index),
        hc_base::HC_THIS => Base::This,
        hc_base::HC_RESULT => Base::Result,
        hc_base::HC_SYMBOL => Base::Symbol(index),
    };
    Operand { base, offset, field: (field != hc_none).then_some(field) }
}

fn terminator(block: &hc_block, edges: &[hc_edge]) -> Terminator {
    let edge =
        |edge: &hc_edge| Edge { block: edge.block as usize, when: edge.has_range.then_some((edge.low, edge.high)) };
    match block.terminator {
        kind @ (hc_terminator::HC_BRANCH | hc_terminator::HC_LOOP_TEST) => Terminator::Branch {
            condition: operand(block.condition),
            edges: edges.iter().map(edge).collect(),
            is_loop_test: kind == hc_terminator::HC_LOOP_TEST,
        },
        hc_terminator::HC_RETURN => Terminator::Return,
        hc_terminator::HC_THROW => Terminator::Throw { handler: optional(block.handler) },
        hc_terminator::HC_UNREACHABLE => Terminator::Unreachable,
    }
}

impl Reader {
    fn slice<T>(&self, data: *const T, length: usize) -> &[T] {
        // SAFETY: the function is alive, and only an empty array may be null.
        if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, length) } }
    }

    fn bytes(&self, text: hc_text) -> &[u8] {
        self.slice(text.data.cast(), text.size)
    }

    fn text(&self, text: hc_text) -> Box<str> {
        String::from_utf8_lossy(self.bytes(text)).into()
    }

    fn operands(&self, operands: hc_operands) -> Vec<Operand> {
        self.slice(operands.data, operands.size).iter().copied().map(operand).collect()
    }

    fn function(&self, raw: hc_function) -> Function {
        let mut instructions = self.slice(raw.instructions, raw.instruction_count);
        let mut edges = self.slice(raw.edges, raw.edge_count);
        let block = |block: &hc_block| {
            let (own_instructions, own_edges);
            (own_instructions, instructions) = instructions.split_at(block.instruction_count);
            (own_edges, edges) = edges.split_at(block.edge_count);
            Block {
                instructions: own_instructions.iter().map(|instruction| self.instruction(instruction)).collect(),
                terminator: terminator(block, own_edges),
            }
        };
        Function {
            register_count: raw.register_count as usize,
            locals: self.slice(raw.locals, raw.local_count).iter().map(|local| self.local(local)).collect(),
            blocks: self.slice(raw.blocks, raw.block_count).iter().map(block).collect(),
        }
    }

    fn local(&self, local: &hc_local) -> Local {
        Local {
            name: self.text(local.name),
            location: location(local.location),
            element: ty(local.element),
            size: local.size,
            closure: local.is_closure.then_some(Key(local.closure)),
        }
    }

    fn instruction(&self, raw: &hc_instruction) -> Instruction {
        let (address, value, right) = (operand(raw.address), operand(raw.value), operand(raw.right));
        let (from, ty, size) = (ty(raw.from), ty(raw.type_), raw.size);
        let capture = (raw.capture != hc_none).then_some((Key(raw.closure), raw.capture));
        let operation = match raw.opcode {
            hc_opcode::HC_LOAD => Operation::Load { address, ty, capture },
            hc_opcode::HC_STORE => Operation::Store { address, value, ty, capture, is_update: false },
            hc_opcode::HC_UPDATE => Operation::Store { address, value, ty, capture, is_update: true },
            hc_opcode::HC_ATOMIC => Operation::Atomic { address, ty },
            hc_opcode::HC_ZERO => Operation::Zero { address, size },
            hc_opcode::HC_COPY => Operation::Copy { to: address, from: value, size },
            hc_opcode::HC_TABLE => Operation::Table { address, ty, size, elements: self.operands(raw.elements) },
            hc_opcode::HC_OFFSET => {
                Operation::Offset { base: address, index: value, stride: size, is_subscript: false }
            }
            hc_opcode::HC_SUBSCRIPT => {
                Operation::Offset { base: address, index: value, stride: size, is_subscript: true }
            }
            hc_opcode::HC_DISTANCE => Operation::Distance { left: value, right, stride: size },
            hc_opcode::HC_BINARY => Operation::Binary { operator: self.operator(raw.text), left: value, right, ty },
            hc_opcode::HC_CONVERT => Operation::Convert { value, from, to: ty },
            hc_opcode::HC_STRING => Operation::String(self.text(raw.text)),
            hc_opcode::HC_ENUMERATOR => Operation::Enumerator { name: self.text(raw.text), value },
            hc_opcode::HC_CALL => Operation::Call(Box::new(self.call(&self.slice(raw.call, 1)[0]))),
            hc_opcode::HC_SET_RESULT => Operation::SetResult(value),
        };
        Instruction { location: location(raw.location), result: optional(raw.result), operation }
    }

    fn operator(&self, spelling: hc_text) -> Operator {
        let found = Operator::SPELLINGS.iter().find(|(_, known)| known.as_bytes() == self.bytes(spelling));
        found.unwrap_or_else(|| panic!("the wrapper lowers the operator {}", self.text(spelling))).0
    }

    fn call(&self, raw: &hc_call) -> Call {
        let kind = match raw.kind {
            hc_call_kind::HC_PLAIN => CallKind::Plain,
            hc_call_kind::HC_VIRTUAL => CallKind::Virtual,
            hc_call_kind::HC_LAUNCH => {
                let given = self.operands(raw.configuration);
                let [grid, block, shared_bytes, stream] =
                    std::array::from_fn(|index| given.get(index).copied().unwrap_or_default());
                CallKind::Launch { grid, block, shared_bytes, stream }
            }
            hc_call_kind::HC_DESTROY_TEMPORARY => CallKind::DestroyTemporary { is_conditional: false },
            hc_call_kind::HC_DESTROY_TEMPORARY_IF_MADE => CallKind::DestroyTemporary { is_conditional: true },
        };
        Call {
            kind,
            callee: operand(raw.callee),
            this: operand(raw.object),
            arguments: self.operands(raw.arguments),
            result: (raw.result_size > 0).then(|| (operand(raw.result_address), raw.result_size)),
            handler: optional(raw.handler),
        }
    }
}
