//! What a check produces: the input of every output format.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
pub use crate::facts::{Location, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Note,
}

/// Whether the offending side keeps the code. Ordered from most to least certain to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Emission {
    Emitted,
    /// Predicted to be emitted, but code generation could not confirm it. Reported as if emitted.
    Unconfirmed,
    Latent,
}

/// One step of the path that explains a finding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Step {
    pub location: Location,
    /// A few words, such as "launched here".
    pub label: String,
    /// A landmark is worth a source line in a terminal; the other steps are calls on the way.
    pub landmark: bool,
}

/// Replaces `old`, which starts at `location`, with `new`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub location: Location,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Finding {
    /// In the user's own code.
    pub location: Location,
    pub rule: String,
    pub emission: Option<Emission>,
    pub level: Level,
    pub message: String,
    /// A few words that stand under `location`.
    pub label: String,
    /// The offending side, if there is one.
    pub side: Option<Side>,
    /// From the root or the allocation, through each call, to the use. It may enter libraries.
    pub path: Vec<Step>,
    /// Such as "emitted for gfx90a: run → lambda".
    pub note: Option<String>,
    pub help: String,
    /// A repair that keeps the meaning: all of these edits, or none. Empty if there is no such repair.
    pub fix: Vec<Edit>,
    /// The location and the rule of a finding that has the same cause, and says it better.
    pub explained_by: Option<(Location, String)>,
}

/// A unit that could not be checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    pub unit: PathBuf,
    /// May quote the compiler, on several lines.
    pub cause: String,
    pub remedy: String,
}

/// The result of a run, before settings, suppressions and a baseline apply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// Sorted, latent ones included. Units and instantiations may each tell of one mistake in their own way.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    pub checked: usize,
    pub failures: Vec<Failure>,
    /// Lines for standard error, such as that the built-in header stood in for an SDK.
    pub remarks: Vec<String>,
    /// The user's own sources and headers that the checked units read.
    pub sources: BTreeSet<PathBuf>,
}
