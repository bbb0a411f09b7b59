//! Globs of files, written relative to a directory and matched against absolute paths.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Error, confine};

/// As in `.gitignore`, a glob with no inner `/` matches at any depth, and a directory stands for all that it holds.
pub fn compile(patterns: &[String], root: &Path) -> Result<GlobSet, Error> {
    let invalid = |pattern: &str, error: globset::Error| Error(format!("invalid glob `{pattern}`: {}", error.kind()));
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        if pattern.is_empty() {
            return Err(Error("a glob is empty".to_owned()));
        }
        for absolute in absolute_forms(pattern, root) {
            for glob in [format!("{absolute}/**"), absolute] {
                let built = GlobBuilder::new(&glob).literal_separator(true).build();
                set.add(built.map_err(|error| invalid(pattern, error))?);
            }
        }
    }
    set.build().map_err(|error| invalid(&patterns.join(", "), error))
}

fn absolute_forms(pattern: &str, root: &Path) -> Vec<String> {
    let literal = |path: &Path| globset::escape(path.to_string_lossy().trim_end_matches('/'));
    let pattern = pattern.trim_end_matches('/');
    let first_wildcard = pattern.find(['*', '?', '[', '{', '\\']);
    let (fixed, rest) = pattern.split_at(match first_wildcard {
        Some(wildcard) => pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1),
        None => pattern.len(),
    });
    let rest = if rest.is_empty() { String::new() } else { format!("/{rest}") };

    // Findings name files with links resolved; a database may name them either way.
    let written: PathBuf = root.join(fixed).components().collect();
    let mut forms = vec![literal(&written) + &rest, literal(&confine::resolve(&written)) + &rest];
    forms.dedup();
    if !pattern.contains('/') {
        forms.push(format!("{}/**/{pattern}", literal(root)));
    }
    forms
}
