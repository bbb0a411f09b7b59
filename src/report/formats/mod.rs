//! One file a format. `docs/output.md` describes them.

mod concise;
mod full;
mod github;
mod gitlab;
mod json;
mod sarif;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::identity::Identity;
use super::source::Sources;
use super::totals::Totals;
use super::{escape, paths};
use crate::finding::{Finding, Outcome};
use crate::settings::Format;

pub struct Report<'a> {
    /// The findings to show. Those of `outcome` are not read.
    pub findings: &'a [Finding],
    pub outcome: &'a Outcome,
    pub summary: &'a Totals,
    pub sources: &'a Sources,
    pub working_directory: &'a Path,
    pub colour: bool,
}

pub struct Rendered {
    pub text: String,
    /// What the format had to leave out.
    pub warning: Option<String>,
}

impl Report<'_> {
    pub fn render(&self, format: Format) -> Rendered {
        let text = match format {
            Format::Full => full::render(self),
            Format::Concise => concise::render(self),
            Format::Json => json::render(self),
            Format::Sarif => return sarif::render(self, &sarif::GITHUB_LIMITS),
            Format::Github => github::render(self),
            Format::Gitlab => gitlab::render(self),
        };
        Rendered { text, warning: None }
    }

    /// The name to show a person.
    fn local_name(&self, file: &Path) -> String {
        escape::inline(&paths::below(self.working_directory, file).to_string_lossy())
    }

    /// What the paths are relative to in the formats that a code host reads.
    fn project_root(&self) -> PathBuf {
        let placed = self.findings.iter().map(|finding| &finding.location.file.path);
        let unchecked = self.outcome.failures.iter().map(|failure| &failure.unit);
        let files: Vec<_> = self.outcome.sources.iter().chain(placed).chain(unchecked).map(PathBuf::as_path).collect();
        paths::project_root(self.working_directory, &files)
    }

    /// One for each finding: distinct, and unchanged when lines move.
    fn fingerprints(&self, root: &Path) -> Vec<String> {
        let mut seen = FxHashMap::<Identity, usize>::default();
        let of_finding = |finding: &Finding| {
            let identity = Identity::new(finding, paths::below(root, &finding.location.file.path), self.sources);
            let copy = seen.entry(identity.clone()).and_modify(|copy| *copy += 1).or_default();
            fingerprint(&[&identity.file, &identity.rule, &identity.code, &identity.token, &copy.to_string()])
        };
        self.findings.iter().map(of_finding).collect()
    }
}

fn fingerprint(parts: &[&str]) -> String {
    blake3::hash(parts.join("\0").as_bytes()).to_hex()[..32].to_owned()
}
