//! Notices a checkout that was copied with its database, which then still names the sources of the original.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::{Database, Entry, Error};

/// Enough to outvote a few generated or third-party sources.
const SAMPLED_ENTRIES: usize = 32;

impl Database {
    /// Fails if most sources lie in another tree, and have a copy in the one that holds the database.
    pub fn require_own_tree(&self) -> Result<(), Error> {
        let path = without_parent_steps(self.path());
        let sample = self.entries().iter().step_by(self.entries().len().div_ceil(SAMPLED_ENTRIES).max(1));
        let existing: Vec<&Entry> = sample.filter(|entry| entry.file().is_file()).collect();
        let mut copies: Vec<_> = existing.iter().filter_map(|entry| trees_with_a_copy(entry, &path)).collect();
        if copies.len() * 2 <= existing.len() {
            return Ok(());
        }
        let (original, copy) = copies.swap_remove(0);
        Err(Error::CopiedTree { path, original, copy })
    }
}

/// Other links are left in: a checkout may hold a link to a build folder that was made for another.
fn without_parent_steps(database: &Path) -> PathBuf {
    let has_parent_step = database.components().any(|part| part == Component::ParentDir);
    let resolved = || Some(database.parent()?.canonicalize().ok()?.join(database.file_name()?));
    has_parent_step.then(resolved).flatten().unwrap_or_else(|| database.to_owned())
}

/// The root of the tree that holds the entry's source, and that of a copy around `database`.
fn trees_with_a_copy(entry: &Entry, database: &Path) -> Option<(PathBuf, PathBuf)> {
    let folder = database.parent()?;
    let source = entry.file().canonicalize().ok()?;
    let lacks_source = |root: &&Path| root.canonicalize().is_ok_and(|root| !source.starts_with(root));
    for copy in folder.ancestors().take_while(lacks_source) {
        for original in source.ancestors().skip(1) {
            // A namesake alone proves nothing, so the database must have come from the same place in the original.
            let old_database = original.join(database.strip_prefix(copy).ok()?);
            let came_along = || entry.directory().starts_with(old_database.with_file_name("")) || old_database.exists();
            let namesake = copy.join(source.strip_prefix(original).ok()?);
            if are_distinct_files(&namesake, &source) && came_along() && !is_in_its_build_folder(entry, folder) {
                return Some((original.to_owned(), copy.to_owned()));
            }
        }
    }
    None
}

/// An out-of-tree build may hold copies of its sources. A link to that build from another checkout is not excused.
fn is_in_its_build_folder(entry: &Entry, folder: &Path) -> bool {
    let is_linked = folder.is_symlink();
    let is_below = |directory: PathBuf| folder.canonicalize().is_ok_and(|folder| directory.starts_with(folder));
    entry.directory().starts_with(folder) || (!is_linked && entry.directory().canonicalize().is_ok_and(is_below))
}

/// A link or a second mount shows one file under two paths.
fn are_distinct_files(first: &Path, second: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()));
    identity(first).is_some_and(|first| Some(first) != identity(second))
}
