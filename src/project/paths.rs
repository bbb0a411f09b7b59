//! Small operations on paths.

use std::fs;
use std::path::{Path, PathBuf};

/// Drops `.` and doubled slashes. `..` stays, because what it means depends on symbolic links.
pub(super) fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let joined = base.join(path);
    let bytes = joined.as_os_str().as_encoded_bytes();
    let tidy = !bytes.ends_with(b"/")
        && !bytes.ends_with(b"/.")
        && !bytes.windows(2).any(|pair| pair == b"//")
        && !bytes.windows(3).any(|triple| triple == b"/./");
    if tidy { joined } else { joined.components().collect() }
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub(super) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(super) fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// What a folder holds, with the highest version in a name first: `rocm-6.10` comes before `rocm-6.2`.
pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path()).collect();
    found.sort_by_cached_key(|path| {
        let numbers: Vec<u32> = name(path).split(['-', '.']).filter_map(|part| part.parse().ok()).collect();
        (std::cmp::Reverse(numbers), path.clone())
    });
    found
}
