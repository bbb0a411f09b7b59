//! The baseline: findings that a project has accepted for now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::identity::Identity;
use super::source::Sources;
use super::{Error, paths};
use crate::finding::Finding;
use crate::settings::{Settings, resolve};

const FORMAT: u64 = 1;

#[derive(Deserialize)]
struct Header {
    format: u64,
}

#[derive(Deserialize)]
struct Body {
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    count: usize,
}

#[derive(Clone, Debug)]
pub struct Baseline {
    directory: PathBuf,
    in_repository: bool,
    counts: BTreeMap<Identity, usize>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let invalid = |why: String| Error(format!("cannot read the baseline {}: {why}", path.display()));
        let bytes = std::fs::read(path).map_err(|error| invalid(format!("{error}; `--write-baseline` makes one")))?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{FEFF}');
        let Header { format } = serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        if format != FORMAT {
            return Err(invalid(format!("it has format {format} and this hipcheck reads {FORMAT}; upgrade hipcheck")));
        }
        let Body { findings } = serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        let mut baseline = Self::empty(path);
        for Entry { identity, count } in findings {
            let total = baseline.counts.entry(identity).or_default();
            *total = total.saturating_add(count);
        }
        Ok(baseline)
    }

    /// The baseline that is about to be rewritten, and need not exist yet.
    pub fn read_or_empty(path: &Path) -> Result<Self, Error> {
        let has_content = path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        if has_content { Self::read(path) } else { Ok(Self::empty(path)) }
    }

    fn empty(path: &Path) -> Self {
        let directory = resolve(path.parent().unwrap_or(path));
        Self { in_repository: paths::repository_of(&directory).is_some(), directory, counts: BTreeMap::new() }
    }

    /// Uses up one entry, so that a further copy of an accepted finding is new.
    pub fn absorb(&mut self, finding: &Finding, sources: &Sources) -> bool {
        let identity = self.identify(finding, sources);
        self.counts.get_mut(&identity).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    /// Drops the entries that a complete run over `checked` can speak for. An entry stays if its rule was not selected,
    /// or if its file still exists and was not checked.
    pub fn forget_checked(&mut self, checked: &BTreeSet<PathBuf>, settings: &Settings) {
        let checked = checked.iter().filter(|file| !settings.exclude.is_match(file));
        let names: BTreeSet<_> = checked.clone().map(|file| self.name(file)).collect();
        let bases: BTreeSet<_> =
            checked.map(|file| self.base(file).to_owned()).chain([self.directory.clone()]).collect();
        self.counts.retain(|Identity { file, rule, .. }, _| {
            let unchecked = !names.contains(Path::new(file)) && bases.iter().any(|base| base.join(file).exists());
            unchecked || !settings.selects(rule)
        });
    }

    /// Makes room for all of `findings`. No count goes down.
    pub fn accept<'a>(&mut self, findings: impl IntoIterator<Item = &'a Finding>, sources: &Sources) {
        let mut found = BTreeMap::<Identity, usize>::new();
        for finding in findings {
            *found.entry(self.identify(finding, sources)).or_default() += 1;
        }
        for (identity, count) in found {
            let accepted = self.counts.entry(identity).or_default();
            *accepted = count.max(*accepted);
        }
    }

    /// Sorted, with one entry a line, for the sake of diffs.
    pub fn to_json(&self) -> String {
        let line = |(identity, &count): (&Identity, &usize)| {
            let entry = Entry { identity: identity.clone(), count };
            format!("\n    {}", serde_json::to_string(&entry).expect("an entry is plain data"))
        };
        let lines: Vec<_> = self.counts.iter().map(line).collect();
        format!("{{\n  \"format\": {FORMAT},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }

    fn identify(&self, finding: &Finding, sources: &Sources) -> Identity {
        Identity::new(finding, &self.name(&finding.place.file), sources)
    }

    fn name(&self, file: &Path) -> PathBuf {
        pathdiff::diff_paths(file, self.base(file)).unwrap_or_else(|| file.to_owned())
    }

    /// A baseline that is kept outside the repository, as a CI artifact is, does not move with the checkout.
    fn base<'a>(&'a self, file: &'a Path) -> &'a Path {
        if self.in_repository { &self.directory } else { paths::repository_of(file).unwrap_or(&self.directory) }
    }
}
