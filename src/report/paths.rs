//! How files are named in a report.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The root of the git repository that holds `path`. In a worktree or a submodule `.git` is a file.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.join(".git").exists())
}

/// The repository that the check is about: the working directory's if it holds any of `files`, or else the one that
/// holds most of them. With no repository, the working directory.
pub fn project_root(working_directory: &Path, files: &[&Path]) -> PathBuf {
    let held_by = |root: &Path| files.iter().filter(|file| file.starts_with(root)).count();
    let own = repository_of(working_directory);
    let root = own.filter(|root| held_by(root) > 0).or_else(|| {
        let directories: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
        let roots: BTreeSet<_> = directories.into_iter().filter_map(repository_of).collect();
        roots.into_iter().max_by_key(|root| held_by(root))
    });
    root.or(own).unwrap_or(working_directory).to_owned()
}

/// Relative if `file` lies below `base`, and unchanged otherwise.
pub fn below<'a>(base: &Path, file: &'a Path) -> &'a Path {
    file.strip_prefix(base).unwrap_or(file)
}
