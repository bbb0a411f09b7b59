//! What a run has looked at, and where it has kept silent.

use serde::{Deserialize, Serialize};

use crate::facts::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// A finding that some evidence exempts.
    Withheld,
    Limit,
    UnseenKernel,
    /// A pointer that a kernel follows.
    UnknownOrigin,
}

impl GapKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Withheld => "withheld",
            Self::Limit => "limit",
            Self::UnseenKernel => "unseen-kernel",
            Self::UnknownOrigin => "unknown-origin",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    pub location: Location,
    pub reason: String,
    pub help: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub launches: usize,
    /// Those that a kernel follows.
    pub pointers: usize,
    pub pointers_of_known_origin: usize,
    /// Sorted.
    pub gaps: Vec<Gap>,
}

impl Coverage {
    pub fn count(&self, kind: GapKind) -> usize {
        self.gaps.iter().filter(|gap| gap.kind == kind).count()
    }
}
