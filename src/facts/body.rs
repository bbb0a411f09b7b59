//! What a definition refers to.

use serde::{Deserialize, Serialize};

use super::{Closure, FileOffset, Key, LayoutId, SymbolId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    /// Its linkage has it emitted even if unused.
    pub required: bool,
    /// Its linkage leaves it to another unit.
    pub elsewhere: bool,
    pub references: Vec<Reference>,
    pub constructs: Vec<Construct>,
    pub closures: Vec<Closure>,
    // The rest is given for the user's own code.
    pub constants: Vec<ConstantUse>,
    /// The classes whose members it accesses.
    pub layouts: Vec<Key>,
    /// The constants and functions that its result is computed from.
    pub returned: Vec<Key>,
    pub queries: Vec<TypeQuery>,
    pub trait_uses: Vec<TraitUse>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReferenceKind {
    #[default]
    Call,
    VirtualCall,
    Destruction,
    Launch,
    Address,
    Variable,
    /// A constant array, of which Clang makes a copy where it is indexed.
    ConstantTable,
    Vtable,
    VtableEntry,
    /// A call that code generation may add, to clean up after an exception or to delete.
    Unwind,
    /// The body holds this lambda, or this method of a local class, and may never call it.
    Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    /// Of a pointer, for its value.
    Read,
    Written,
    /// With an index that is not a constant.
    Indexed,
    /// To a reference parameter of a function that is not constexpr.
    Bound,
    BoundForConstexpr,
}

/// Only evaluated code refers to anything: an operand of `decltype` or `sizeof` has no reference.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reference {
    pub to: SymbolId,
    pub location: FileOffset,
    pub kind: ReferenceKind,
    /// It is folded to a constant, or stands in a branch that a constant rules out.
    pub dead: bool,
    pub usage: Option<Usage>,
    /// The constants and functions that a host call's arguments are computed from.
    pub inputs: Vec<Key>,
    /// Classes whose address the call takes as `void*`.
    pub passed_as_bytes: Vec<LayoutId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstructKind {
    Throw,
    Try,
    Typeid,
    DynamicCast,
    VariableLengthArray,
    VaArg,
    ThreadLocal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Construct {
    pub kind: ConstructKind,
    pub location: FileOffset,
    #[serde(default)]
    pub dead: bool,
}

/// An integer variable, enumerator or macro, or the size of a class under the class's key.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    pub key: Key,
    pub name: String,
    pub value: i64,
    pub location: FileOffset,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstantUse {
    pub constant: usize,
    pub location: FileOffset,
}

/// A call whose type is taken by `decltype`, `sizeof` or `auto`, here or in an alias that the body uses.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TypeQuery {
    pub location: FileOffset,
    pub callee: SymbolId,
    pub layout: LayoutId,
}

/// A type that was computed by giving a closure to a template.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TraitUse {
    pub location: FileOffset,
    pub name: String,
    pub closure: Key,
}
