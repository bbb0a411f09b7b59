//! Where something stands in the sources.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::FileId;

/// Files are compared by their paths alone, since one unit's system header may be another's own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    /// Absolute, with symbolic links resolved.
    pub path: PathBuf,
    /// It lies in a system include folder.
    pub system: bool,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.path.as_os_str() == other.path.as_os_str()
    }
}

impl Eq for File {}

impl PartialOrd for File {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for File {
    fn cmp(&self, other: &Self) -> Ordering {
        // Ordering paths takes them apart, and most comparisons are of one file with itself.
        if self == other { Ordering::Equal } else { self.path.cmp(&other.path) }
    }
}

impl Hash for File {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.as_os_str().hash(state);
    }
}

/// The token that starts at a byte offset of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: Arc<File>,
    /// Counted in the bytes on disk, a BOM included.
    pub offset: u32,
}

impl Location {
    pub fn new(path: impl Into<PathBuf>, offset: u32) -> Self {
        Self { file: Arc::new(File { path: path.into(), system: false }), offset }
    }
}

/// The short form of a [`Location`], which holds within one pass. File 0 stands for text that is in no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileOffset(pub FileId, pub u32);
