//! The baseline: findings that a project has accepted for now.

mod stored;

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
struct StoredHeader {
    format: u64,
}

#[derive(Deserialize)]
struct StoredBody {
    findings: Vec<StoredFinding>,
}

#[derive(Serialize, Deserialize)]
struct StoredFinding {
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
        let bytes = contents(path)?;
        if stored::is_utf16(&bytes) {
            return Err(unreadable(path, "it is UTF-16; save it as UTF-8, or rewrite it with `--write-baseline`"));
        }
        let text = stored::decode(&bytes);
        if stored::has_conflict(&text) {
            let why = "it has the conflict markers of a merge; resolve them, or rewrite it with `--write-baseline`";
            return Err(unreadable(path, why));
        }
        Self::parse(path, &text)
    }

    /// The baseline that is about to be rewritten. It need not exist yet, and may be UTF-16 or in conflict: whatever
    /// either side of a conflict accepts stays accepted, until a complete run shows that it is gone.
    pub fn read_or_empty(path: &Path) -> Result<Self, Error> {
        let mut baseline = Self::empty(path);
        if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
            return Ok(baseline);
        }
        for version in stored::versions(&stored::decode(&contents(path)?)) {
            let advise = |error| Error(format!("{error}; to start afresh, delete it"));
            baseline.make_room(Self::parse(path, &version).map_err(advise)?.counts);
        }
        Ok(baseline)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let malformed = |error: serde_json::Error| unreadable(path, &error.to_string());
        let StoredHeader { format } = serde_json::from_str(text).map_err(malformed)?;
        if format != FORMAT {
            let why = format!("it has format {format} and this hipcheck reads {FORMAT}; upgrade hipcheck");
            return Err(unreadable(path, &why));
        }
        let StoredBody { findings } = serde_json::from_str(text).map_err(malformed)?;
        let mut baseline = Self::empty(path);
        for StoredFinding { identity, count } in findings {
            let total = baseline.counts.entry(identity).or_default();
            *total = total.saturating_add(count);
        }
        Ok(baseline)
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
        self.make_room(found);
    }

    fn make_room(&mut self, counts: BTreeMap<Identity, usize>) {
        for (identity, count) in counts {
            let accepted = self.counts.entry(identity).or_default();
            *accepted = count.max(*accepted);
        }
    }

    /// Sorted, with one entry a line, for the sake of diffs.
    pub fn to_json(&self) -> String {
        let line = |(identity, &count): (&Identity, &usize)| {
            let entry = StoredFinding { identity: identity.clone(), count };
            format!("\n    {}", serde_json::to_string(&entry).expect("an entry is plain data"))
        };
        let lines: Vec<_> = self.counts.iter().map(line).collect();
        format!("{{\n  \"format\": {FORMAT},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }

    fn identify(&self, finding: &Finding, sources: &Sources) -> Identity {
        Identity::new(finding, &self.name(&finding.location.file.path), sources)
    }

    fn name(&self, file: &Path) -> PathBuf {
        pathdiff::diff_paths(file, self.base(file)).unwrap_or_else(|| file.to_owned())
    }

    /// A baseline that is kept outside the repository, as a CI artifact is, does not move with the checkout.
    fn base<'a>(&'a self, file: &'a Path) -> &'a Path {
        if self.in_repository { &self.directory } else { paths::repository_of(file).unwrap_or(&self.directory) }
    }
}

fn contents(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|error| unreadable(path, &format!("{error}; `--write-baseline` makes one")))
}

fn unreadable(path: &Path, why: &str) -> Error {
    Error(format!("cannot read the baseline {}: {why}", path.display()))
}
