//! A function's control-flow graph, reduced to what it does with addresses and integers.

use serde::{Deserialize, Serialize};

use super::{Key, Spot, SymbolId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flow {
    pub registers: usize,
    /// The integer parameters that something is tested to be less than, as in `i < n`.
    pub counts: Vec<usize>,
    /// Those whose address goes anywhere.
    pub locals: Vec<Local>,
    /// In reverse postorder, the entry first.
    pub blocks: Vec<Block>,
}

impl Flow {
    /// The symbols that it calls, passes on or reads.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        let operands = self.blocks.iter().flat_map(|block| &block.operations).flat_map(|operation| match operation {
            Operation::Call(call) | Operation::Launch(call) => {
                [std::slice::from_ref(&call.callee), &call.arguments[..]]
            }
            Operation::Load(access) => [std::slice::from_ref(&access.address), &[][..]],
            Operation::Store(access) | Operation::Return(access) => [std::slice::from_ref(&access.value), &[][..]],
            _ => [&[][..]; 2],
        });
        operands.flatten().filter_map(|operand| operand.symbol())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Local {
    pub index: usize,
    pub place: Spot,
    /// Empty for a temporary.
    pub name: String,
    pub closure: Option<Key>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Block {
    pub operations: Vec<Operation>,
    pub condition: Operand,
    pub successors: Vec<Successor>,
    pub returns: bool,
    /// The condition is that of a `for` or a `while`.
    pub tests_loop: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Successor {
    pub block: usize,
    /// The value of the condition that leads there. The successor without one is taken otherwise.
    pub when: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    #[default]
    Unknown,
    Integer,
    Register,
    /// The address of a variable or temporary.
    Local,
    Parameter,
    This,
    /// The address at which a class is returned.
    Result,
    /// The address of a symbol.
    Symbol,
}

/// A base, its number, and what is added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand(pub Base, pub usize, pub i64);

impl Operand {
    pub fn symbol(self) -> Option<SymbolId> {
        (self.0 == Base::Symbol).then_some(self.1)
    }

    pub fn local(self) -> Option<usize> {
        (self.0 == Base::Local).then_some(self.1)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Load(Access),
    Store(Access),
    /// Reads or writes something that is neither an address nor an integer.
    Touch(Access),
    Zero(Access),
    Copy(Transfer),
    /// Adds an unknown multiple of `size`.
    Index(Index),
    Compare(Compare),
    /// The address of a string.
    Literal(Access),
    Call(Call),
    VirtualCall(Call),
    Launch(Call),
    Return(Access),
    /// Says which field an address is that of. It is given on the host, for fields with a destructor.
    Member(MemberAddress),
    /// Reads a field or an enumerator that the models name.
    Watched(WatchedName),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Access {
    pub place: Spot,
    pub target: usize,
    pub address: Operand,
    pub value: Operand,
    pub size: i64,
    /// The closure, and the number of the capture that is made or read.
    pub capture: Option<(Key, usize)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transfer {
    pub place: Spot,
    pub to: Operand,
    pub from: Operand,
    pub size: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Index {
    pub target: usize,
    pub base: Operand,
    pub size: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemberAddress {
    pub target: usize,
    pub address: Operand,
    pub field: Key,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WatchedName {
    pub target: usize,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    Unequal,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = "&&")]
    And,
    #[serde(rename = "||")]
    Or,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    pub target: usize,
    pub relation: Relation,
    #[serde(default)]
    pub left: Operand,
    #[serde(default)]
    pub right: Operand,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Call {
    pub place: Spot,
    pub target: Option<usize>,
    pub callee: Operand,
    pub this: Operand,
    pub arguments: Vec<Operand>,
    /// The literal that a variadic function is given first.
    pub format: String,
    /// Where a class is returned, and its size.
    pub result: Operand,
    pub size: i64,
}
