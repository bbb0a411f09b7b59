//! A pass cut into segments: the stretches of a file between its includes, in the order in which they were read.

use serde::{Deserialize, Serialize};

use super::FileId;

/// The segments of a precompiled header come first, and a unit's own are numbered after them.
pub type SegmentId = usize;
/// An index into [`Trace::identifiers`].
pub type IdentifierId = usize;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    /// The next value of `__COUNTER__`.
    pub counter: u32,
    pub identifiers: Vec<String>,
    /// The first is the start of the main file, which enters the command line's macros as file 0. The last is in no
    /// file, and stands for what is instantiated after the parse.
    pub segments: Vec<Segment>,
}

/// What the preprocessor did in a segment.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Segment {
    pub file: FileId,
    /// Clang's number for its first byte.
    pub start: u32,
    /// The file belongs to the compiler, the system or the SDK.
    pub is_toolchain: bool,
    /// Some token of it reached the parser.
    pub has_code: bool,
    /// Every identifier that it expanded, tested or passed on before defining it itself.
    pub reads: Vec<IdentifierId>,
    pub writes: Vec<MacroWrite>,
    /// Their tokens, with spaces between. None are given for the toolchain or the compiler's predefinitions.
    pub pragmas: Vec<String>,
    /// The operands of `__has_include`.
    pub looks_for: Vec<String>,
    /// For each use of the watched macro's value: the token before it and the three after it.
    pub watched_uses: Vec<Vec<String>>,
    /// What ends it, unless the file ends.
    pub include: Option<Include>,
}

/// How a segment leaves a macro.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MacroWrite {
    pub name: IdentifierId,
    /// A hash of the definition, or zero for none.
    pub value: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Include {
    pub file: FileId,
    pub spelling: String,
    /// The file is guarded, and had been read before.
    pub is_skipped: bool,
    /// It stands inside braces or in the middle of a declaration.
    pub is_nested: bool,
}

/// What Sema did in a segment. A name is a hash of its spelling and of the scope that it is looked up or declared in.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SegmentNames {
    pub uses: Vec<DeclarationUse>,
    /// Both are given for a precompiled header only.
    pub lookups: Vec<u64>,
    pub instantiation_lookups: Vec<u64>,
    pub declarations: Vec<Declaration>,
    pub namespaces_used: Vec<u64>,
    pub namespaces_opened: Vec<u64>,
    /// It has a partial specialization that matches something which a header had already instantiated.
    pub specializes_late: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclarationUse {
    /// Each of these declares it.
    pub one_of: Vec<SegmentId>,
    /// If an instantiation made the use: the segments without which nobody could ask for that instantiation again.
    pub reused_given: Option<Vec<SegmentId>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    pub name: u64,
    /// For a function, where its newest parameter type is first declared. No call before that has such an argument.
    pub since: SegmentId,
    /// A call that finds it by its arguments also looks these up.
    #[serde(default)]
    pub along: Vec<u64>,
}
