//! Functions, blocks and instructions.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Operand, Type};
use crate::facts::{FileOffset, Key, SymbolId};

pub type BlockId = usize;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub register_count: usize,
    pub locals: Vec<Local>,
    /// In reverse postorder, the entry first. So an edge that does not lead to a later block closes a loop.
    pub blocks: Vec<Block>,
}

/// A variable, a parameter that is a scalar, or a temporary. A local reference is only a name for an address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Local {
    /// Empty for a temporary.
    pub name: Box<str>,
    pub location: FileOffset,
    /// Its own type, or that of its elements if it is an array.
    pub element: Type,
    pub size: i64,
    pub closure: Option<Key>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Terminator {
    /// A jump, an `if`, a `switch`, or the choice among the handlers of a `try`.
    Branch {
        condition: Operand,
        edges: SmallVec<[Edge; 2]>,
        /// The condition is that of a `for` or a `while`.
        is_loop_test: bool,
    },
    Return,
    Throw {
        handler: Option<BlockId>,
    },
    /// The block has called a `[[noreturn]]` function.
    Unreachable,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Edge {
    pub block: BlockId,
    /// The least and the greatest value of the condition that lead there. An edge without them is taken otherwise.
    pub when: Option<(i64, i64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instruction {
    pub location: FileOffset,
    /// The register that gets the result.
    pub result: Option<usize>,
    pub operation: Operation,
}

/// A closure, and the number of one of its captures.
pub type CaptureId = (Key, u32);

/// Sizes and strides are in bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Operation {
    /// With `capture`, it takes a captured reference or `this` out of the closure.
    Load {
        address: Operand,
        ty: Type,
        capture: Option<CaptureId>,
    },
    /// With `capture`, it puts a pointer or a reference into a closure. An update is that of `+=` or `++`.
    Store {
        address: Operand,
        value: Operand,
        ty: Type,
        capture: Option<CaptureId>,
        is_update: bool,
    },
    /// A builtin such as `__atomic_fetch_add`, which may read and write.
    Atomic {
        address: Operand,
        ty: Type,
    },
    Zero {
        address: Operand,
        size: i64,
    },
    Copy {
        to: Operand,
        from: Operand,
        size: i64,
    },
    /// `float weights[8] = {1, x};`, where the rest is zero.
    Table {
        address: Operand,
        ty: Type,
        size: i64,
        elements: Vec<Operand>,
    },
    /// `base + index * stride`. A constant index is folded into the operand, except in `p += 2` and `++p`.
    Offset {
        base: Operand,
        index: Operand,
        stride: i64,
        is_subscript: bool,
    },
    /// `(left - right) / stride`, of two pointers.
    Distance {
        left: Operand,
        right: Operand,
        stride: i64,
    },
    /// `ty` is that of the left operand. `-x` is `0 - x`, `~x` is `x ^ -1` and `!x` is `x == 0`.
    Binary {
        operator: Operator,
        left: Operand,
        right: Operand,
        ty: Type,
    },
    Convert {
        value: Operand,
        from: Type,
        to: Type,
    },
    /// The address of a string literal.
    String(Box<str>),
    /// One whose name the models list. Any other is folded to its value.
    Enumerator {
        name: Box<str>,
        value: Operand,
    },
    Call(Box<Call>),
    /// A scalar that the function will return. Destructors may run in between.
    SetResult(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// Branches have done the short-circuiting, so the right operand has a value only where it matters.
    And,
    Or,
}

impl Operator {
    pub const SPELLINGS: [(Self, &str); 18] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Remainder, "%"),
        (Self::ShiftLeft, "<<"),
        (Self::ShiftRight, ">>"),
        (Self::BitAnd, "&"),
        (Self::BitOr, "|"),
        (Self::BitXor, "^"),
        (Self::Equal, "=="),
        (Self::Unequal, "!="),
        (Self::Less, "<"),
        (Self::AtMost, "<="),
        (Self::Greater, ">"),
        (Self::AtLeast, ">="),
        (Self::And, "&&"),
        (Self::Or, "||"),
    ];

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal | Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub kind: CallKind,
    pub callee: Operand,
    /// Unknown unless the callee is a method.
    pub this: Operand,
    pub arguments: Vec<Operand>,
    /// Where a class is returned, and its size.
    pub result: Option<(Operand, i64)>,
    /// Where an exception goes, if the call stands in a `try`.
    pub handler: Option<BlockId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum CallKind {
    Plain,
    /// The callee is the method as it is named, and the vtable chooses its overrider.
    Virtual,
    /// `kernel<<<grid, block, shared_bytes, stream>>>(…)`. The first two are the addresses of `dim3`s.
    Launch {
        grid: Operand,
        block: Operand,
        shared_bytes: Operand,
        stream: Operand,
    },
    /// It is conditional for the temporary of `c && f(T())`, which may not have been made.
    DestroyTemporary {
        is_conditional: bool,
    },
}

impl Call {
    pub fn is_launch(&self) -> bool {
        matches!(self.kind, CallKind::Launch { .. })
    }
}

impl Instruction {
    /// Where an exception from it goes.
    pub fn handler(&self) -> Option<BlockId> {
        if let Operation::Call(call) = &self.operation { call.handler } else { None }
    }
}

impl Block {
    /// Without those that an exception takes.
    pub fn edges(&self) -> &[Edge] {
        if let Terminator::Branch { edges, .. } = &self.terminator { edges } else { &[] }
    }
}

impl Function {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> + Clone {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// From and to, without those that an exception takes, which always lead to a later block.
    pub fn edges(&self) -> impl Iterator<Item = (BlockId, BlockId)> {
        self.blocks
            .iter()
            .enumerate()
            .flat_map(|(from, block)| block.edges().iter().map(move |edge| (from, edge.block)))
    }

    /// By register: the local whose value it holds, as `%1` does after `%0 = load &n` and `%1 = convert %0`.
    pub fn loaded_locals(&self) -> Vec<Option<usize>> {
        let mut locals = vec![None; self.register_count];
        for Instruction { result, operation, .. } in self.instructions() {
            let local = match *operation {
                Operation::Load { address, .. } if address.offset == 0 => address.local(),
                Operation::Convert { value, .. } => value.register().and_then(|register| locals[register]),
                _ => None,
            };
            result.iter().for_each(|register| locals[*register] = local);
        }
        locals
    }

    /// Those that it calls, passes on, stores, returns or reads.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        let operands = self.instructions().flat_map(|instruction| match &instruction.operation {
            Operation::Call(call) => [std::slice::from_ref(&call.callee), &call.arguments[..]],
            Operation::Load { address: operand, .. }
            | Operation::Store { value: operand, .. }
            | Operation::Convert { value: operand, .. }
            | Operation::SetResult(operand) => [std::slice::from_ref(operand), &[][..]],
            _ => [&[][..]; 2],
        });
        operands.flatten().filter_map(|operand| operand.symbol())
    }
}
