//! What happened while a pass was parsed.

use serde::{Deserialize, Serialize};

use super::{FileOffset, Key, Location};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Diagnostics {
    pub reported: Vec<Diagnostic>,
    /// What Clang would have reported, had the wrapper not stepped in. The message is a declaration's name.
    pub waived: Vec<Diagnostic>,
    pub rejected_candidates: Vec<RejectedCandidate>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Diagnostic {
    /// Clang's own, such as `err_cuda_vla`.
    pub name: String,
    pub message: String,
    pub location: FileOffset,
    /// `file:line:column`
    pub position: String,
    /// The same, for the use that began the instantiation.
    pub origin: String,
    /// The earlier definition, if it is about a second one.
    pub previous: FileOffset,
    pub within: Option<Key>,
    pub warning: bool,
    /// Clang reports it only if it takes the function to be emitted.
    pub deferred: bool,
    /// It comes from Sema, not from the preprocessor or the parser.
    pub semantic: bool,
    /// It is in the definition of a function template, or of a member of a class template, that nothing has used so far.
    pub in_unused_template: bool,
}

/// A wrong-side candidate that overload resolution refused just before an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RejectedCandidate {
    pub caller: u32,
    pub callee: u32,
}

/// The names of errors that are mended in the text, before Clang sees it.
pub const SPACED_LAUNCH: &str = "spaced_launch";
pub const PRAGMA_IN_MACRO: &str = "pragma_in_macro";

/// A diagnostic that left the tree whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecoveredError {
    pub name: String,
    pub message: String,
    pub location: Location,
    pub within: Option<Key>,
    pub deferred: bool,
}
