//! Matches findings against the `NOLINT` comments of their files, and remembers which comments served.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::nolint::{self, Suppression};
use super::source::Sources;
use crate::finding::Finding;

pub struct TrackedSuppression {
    pub suppression: Suppression,
    pub used: bool,
}

pub struct Suppressions<'a> {
    sources: &'a Sources,
    by_file: FxHashMap<PathBuf, Vec<TrackedSuppression>>,
}

impl<'a> Suppressions<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, by_file: FxHashMap::default() }
    }

    /// Whether a comment covers the finding's place or a landmark of its path. All that do count as used.
    pub fn suppress(&mut self, finding: &Finding) -> bool {
        let landmarks = finding.path.iter().filter(|step| step.landmark).map(|step| &step.location);
        let mut suppressed = false;
        for location in landmarks.chain([&finding.location]) {
            let source = self.sources.get(&location.file.path);
            for TrackedSuppression { suppression, used } in self.in_file(&location.file.path) {
                // A bare comment in a shared launcher was written for another tool, and would hide every finding.
                let is_meant = *location == finding.location || suppression.glob != "*";
                if is_meant && suppression.covers(&source, location.offset as usize) && suppression.names(&finding.rule)
                {
                    *used = true;
                    suppressed = true;
                }
            }
        }
        suppressed
    }

    pub fn in_file(&mut self, file: &Path) -> &mut [TrackedSuppression] {
        self.by_file.entry(file.to_owned()).or_insert_with(|| {
            let parsed = nolint::parse(&self.sources.get(file));
            parsed.into_iter().map(|suppression| TrackedSuppression { suppression, used: false }).collect()
        })
    }
}
