//! Decides which findings are shown. It prints nothing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::baseline::Baseline;
use super::merging;
use super::source::Sources;
use super::suppressions::Suppressions;
use super::unused;
use crate::finding::{Emission, Finding, Level};
use crate::rules::suppressions::unused_suppression;
use crate::settings::Settings;

/// The findings still to be shown, and counts of those that were set aside.
#[derive(Debug, Default)]
pub struct Triage {
    pub shown: Vec<Finding>,
    /// Counted whether shown or not.
    pub latent: usize,
    pub suppressed: usize,
    pub in_baseline: usize,
    pub fixed: usize,
}

pub fn is_latent(finding: &Finding) -> bool {
    finding.emission == Some(Emission::Latent)
}

/// A latent finding stays out of the baseline, so that it fails the run once its code is emitted.
fn belongs_in_baseline(finding: &Finding) -> bool {
    !is_latent(finding) && finding.rule != unused_suppression::RULE.name
}

impl Triage {
    /// Applies the settings and the `NOLINT` comments. After a complete run, `whole_project` holds the files in which
    /// to look for unused comments.
    pub fn new(
        mut findings: Vec<Finding>,
        whole_project: Option<&BTreeSet<PathBuf>>,
        settings: &Settings,
        sources: &Sources,
    ) -> Self {
        let mut triage = Self::default();
        let mut suppressions = Suppressions::new(sources);
        merging::drop_refusals_of_mistakes(&mut findings, |rule| settings.selects(rule));
        for tellings in merging::by_mistake(findings) {
            // Asked first, since a comment is in use even where the settings also drop its finding.
            let open: Vec<&Finding> = tellings.iter().filter(|finding| !suppressions.suppress(finding)).collect();
            if !settings.reports(&tellings[0].rule, &tellings[0].location.file.path) {
                continue;
            }
            let Some(mut finding) = open.first().map(|first| merging::with_agreed_fix(first, &tellings)) else {
                triage.suppressed += 1;
                continue;
            };
            if is_latent(&finding) {
                triage.latent += 1;
                finding.level = Level::Note;
            }
            if finding.fix.iter().any(|edit| settings.exclude.is_match(&edit.location.file.path)) {
                finding.fix.clear();
            }
            if settings.latent || !is_latent(&finding) {
                triage.shown.push(finding);
            }
        }
        if let Some(files) = whole_project {
            triage.shown.extend(unused::find(files, &mut suppressions, sources, settings));
        }
        triage.shown.sort();
        triage
    }

    pub fn for_baseline(&self) -> impl Iterator<Item = &Finding> {
        self.shown.iter().filter(|finding| belongs_in_baseline(finding))
    }

    /// The last step: only a finding that is really shown may stand for another.
    pub fn drop_explained(&mut self) {
        merging::drop_explained(&mut self.shown);
    }

    pub fn subtract(&mut self, mut baseline: Baseline, sources: &Sources) {
        let before = self.shown.len();
        self.shown.retain(|finding| !(belongs_in_baseline(finding) && baseline.absorb(finding, sources)));
        self.in_baseline += before - self.shown.len();
    }
}
