//! Checks the code as the fixes would leave it, before any of them is written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::finding::{Finding, Outcome};
use crate::report::fix::FixPlan;
use crate::report::source::Sources;

/// Checks the units that these files are part of, with these texts in place of some.
pub type Recheck<'a> = dyn Fn(&[PathBuf], Vec<(PathBuf, Vec<u8>)>) -> Result<Outcome, String> + 'a;

struct Vetting<'a> {
    recheck: &'a Recheck<'a>,
    sources: &'a Sources,
    checked_at: SystemTime,
    files: Vec<PathBuf>,
    before: Outcome,
}

/// Offsets move with the edits, so findings are only counted.
fn counts(outcome: &Outcome) -> BTreeMap<(&Path, &str), usize> {
    let mistakes: BTreeSet<_> = outcome.findings.iter().map(|finding| (&finding.location, &*finding.rule)).collect();
    let mut counts = BTreeMap::new();
    mistakes.into_iter().for_each(|(location, rule)| *counts.entry((&*location.file.path, rule)).or_default() += 1);
    counts
}

impl Vetting<'_> {
    fn is_harmless(&self, fixes: &[&Finding]) -> Result<bool, String> {
        let plan = FixPlan::new(fixes.iter().copied(), self.sources, self.checked_at);
        let edited = plan.edited_files().map(|(file, text)| (file.to_owned(), text)).collect();
        let after = (self.recheck)(&self.files, edited)?;
        let before = counts(&self.before);
        let adds_finding = counts(&after).iter().any(|(kind, count)| Some(count) > before.get(kind));
        let failed_before = |unit: &Path| self.before.failures.iter().any(|failure| failure.unit == unit);
        let breaks_unit = after.failures.iter().any(|failure| !failed_before(&failure.unit));
        let was_parsed = plan.edited_files().all(|(file, _)| after.sources.contains(file));
        Ok(was_parsed && !breaks_unit && !adds_finding)
    }

    /// Halves a batch that does harm, so that one bad fix costs few checks and no other fix.
    fn accept<'f>(&self, batch: &[&'f Finding], accepted: &mut Vec<&'f Finding>) -> Result<(), String> {
        if self.is_harmless(&[accepted, batch].concat())? {
            accepted.extend(batch);
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            self.accept(first, accepted)?;
            self.accept(second, accepted)?;
        }
        Ok(())
    }
}

/// Takes away the fixes after which a unit does not parse, or has a new finding. Returns how many.
pub fn drop_harmful_fixes(
    findings: &mut [Finding],
    recheck: &Recheck,
    sources: &Sources,
    checked_at: SystemTime,
) -> Result<usize, String> {
    let fixable: Vec<Finding> = findings.iter().filter(|finding| !finding.fix.is_empty()).cloned().collect();
    if fixable.is_empty() {
        return Ok(0);
    }
    let files: BTreeSet<&PathBuf> =
        fixable.iter().flat_map(|finding| &finding.fix).map(|edit| &edit.location.file.path).collect();
    let files: Vec<PathBuf> = files.into_iter().cloned().collect();
    let vetting = Vetting { before: recheck(&files, Vec::new())?, recheck, sources, checked_at, files };
    let mut accepted = Vec::new();
    vetting.accept(&Vec::from_iter(&fixable), &mut accepted)?;
    let accepted: BTreeSet<&Finding> = accepted.into_iter().collect();
    findings.iter_mut().filter(|finding| !accepted.contains(&**finding)).for_each(|finding| finding.fix.clear());
    Ok(fixable.len() - accepted.len())
}
