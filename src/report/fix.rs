//! `--fix` and `--diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use similar::TextDiff;

use super::source::Sources;
use super::{Error, escape, paths, write};
use crate::finding::{Edit, Finding};

/// The fixes that can be applied together.
pub struct FixPlan<'a> {
    sources: &'a Sources,
    edits: BTreeMap<PathBuf, BTreeSet<Edit>>,
}

impl<'a> FixPlan<'a> {
    /// Takes each fix whole or not at all. The check that found them began at `checked_at`.
    pub fn new<'f>(
        findings: impl IntoIterator<Item = &'f Finding>,
        sources: &'a Sources,
        checked_at: SystemTime,
    ) -> Self {
        let mut plan = Self { sources, edits: BTreeMap::new() };
        for Finding { fix, .. } in findings {
            let fits = |edit: &Edit| {
                let planned = plan.edits.get(&edit.location.file.path).into_iter().flatten();
                sources.get(&edit.location.file.path).bytes().get(range(edit)) == Some(edit.old.as_bytes())
                    && untouched_since(&edit.location.file.path, checked_at)
                    && !planned.chain(fix).any(|other| conflict(edit, other))
            };
            if fix.iter().all(fits) {
                for edit in fix {
                    plan.edits.entry(edit.location.file.path.clone()).or_default().insert(edit.clone());
                }
            }
        }
        plan
    }

    pub fn repairs(&self, finding: &Finding) -> bool {
        let planned = |edit: &Edit| self.edits.get(&edit.location.file.path).is_some_and(|edits| edits.contains(edit));
        !finding.fix.is_empty() && finding.fix.iter().all(planned)
    }

    pub fn apply(&self) -> Result<(), Error> {
        let files: Vec<_> = self.edited_files().collect();
        write::replace_all(files.iter().map(|(file, bytes)| (*file, bytes.as_slice())))
    }

    /// A patch for `patch -p1` in `base`, with the files' own bytes.
    pub fn diff(&self, base: &Path) -> Vec<u8> {
        let mut patch = Vec::new();
        for (file, new) in self.edited_files() {
            let name = paths::below(base, file);
            for (marker, side) in [("--- ", "a/"), ("+++ ", "b/")] {
                patch.extend(format!("{marker}{}\n", header_name(side, name)).bytes());
            }
            let old = self.sources.get(file);
            // Split here, since `patch` does not end a line at a lone carriage return as `similar` does.
            let [old, new] =
                [old.bytes(), &new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
            let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
            for hunk in diff.unified_diff().iter_hunks() {
                hunk.to_writer(&mut patch).expect("a vector takes every write");
            }
        }
        patch
    }

    pub fn edited_files(&self) -> impl Iterator<Item = (&Path, Vec<u8>)> {
        self.edits.iter().map(|(file, edits)| {
            let mut bytes = self.sources.get(file).bytes().to_vec();
            for edit in edits.iter().rev() {
                bytes.splice(range(edit), edit.new.bytes());
            }
            (file.as_path(), bytes)
        })
    }
}

/// The patch with only those lines changed that a terminal or a CI log would act on.
pub fn printable(patch: &[u8]) -> Vec<u8> {
    let mut printable = Vec::new();
    for line in patch.split_inclusive(|&byte| byte == b'\n') {
        let (content, end) = line.split_at(line.len() - if line.ends_with(b"\r\n") { 2 } else { 1 });
        let text = String::from_utf8_lossy(content);
        let escaped = escape::line(&text);
        printable.extend([if escaped == text { content } else { escaped.as_bytes() }, end].concat());
    }
    printable
}

/// Quoted as git does, where the name is not plain.
fn header_name(side: &str, name: &Path) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\[".contains(byte);
    let bytes = name.as_os_str().as_bytes();
    let quote = if bytes.iter().all(is_plain) { "" } else { "\"" };
    let spell = |byte| if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") };
    format!("{quote}{side}{}{quote}", bytes.iter().map(spell).collect::<String>())
}

fn range(edit: &Edit) -> Range<usize> {
    let start = edit.location.offset as usize;
    start..start + edit.old.len()
}

/// Equal edits agree: two findings often share one repair.
fn conflict(a: &Edit, b: &Edit) -> bool {
    let (first, second) = (range(a), range(b));
    let overlap = first.start == second.start || (first.start < second.end && second.start < first.end);
    a != b && a.location.file.path == b.location.file.path && overlap
}

/// An insertion has no old text to compare, so only the time shows that its offset is stale.
fn untouched_since(file: &Path, time: SystemTime) -> bool {
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified <= time || modified > SystemTime::now())
}
