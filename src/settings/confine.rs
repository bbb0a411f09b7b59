//! Keeps what a settings file can make hipcheck write inside the tree that holds the file.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Error;

/// The absolute path, with symbolic links resolved as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    absolute
        .ancestors()
        .find_map(|existing| {
            let mut resolved = existing.canonicalize().ok()?;
            resolved.extend(absolute.strip_prefix(existing).ok()?);
            Some(resolved)
        })
        .unwrap_or(absolute)
}

pub fn cache_directory(written: &Path, root: &Path) -> Result<PathBuf, Error> {
    let refuse = |reason: String| Err(Error(format!("`cache-dir` {reason}; give `--cache-dir` on the command line")));
    let directory = resolve(written);
    // After resolving, `..` and links remain only where they lead through something that does not exist yet.
    let undetermined =
        directory.components().any(|part| part == Component::ParentDir) || directory.ancestors().any(Path::is_symlink);
    if undetermined || directory == root || !directory.starts_with(root) {
        return refuse(format!("must be a directory below {}", root.display()));
    }
    match link_below(&directory) {
        Some(link) => refuse(format!("holds the symbolic link {}", link.display())),
        None => Ok(directory),
    }
}

fn link_below(directory: &Path) -> Option<PathBuf> {
    fs::read_dir(directory).ok()?.flatten().find_map(|entry| match entry.file_type().ok()? {
        kind if kind.is_symlink() => Some(entry.path()),
        kind if kind.is_dir() => link_below(&entry.path()),
        _ => None,
    })
}
