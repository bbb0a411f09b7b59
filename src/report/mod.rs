//! From findings to what the user sees: suppression, the baseline, fixes and the formats. It knows only findings.

pub mod baseline;
pub mod coverage;
pub mod escape;
pub mod fix;
#[cfg(test)]
pub(crate) mod fixture;
pub mod formats;
mod identity;
mod merging;
mod nolint;
pub mod paths;
pub mod source;
mod suppressions;
#[cfg(test)]
mod tests;
pub mod totals;
pub mod triage;
mod unused;
pub mod write;

use self::baseline::Baseline;
use self::source::Sources;
use self::triage::Triage;
use crate::finding::Finding;
use crate::settings::Settings;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// What is left, sorted, after the selection, excludes, per-path ignores, `NOLINT` comments, `latent` and the baseline.
/// It fails only if the baseline cannot be read.
pub fn findings_to_show(findings: Vec<Finding>, settings: &Settings) -> Result<Vec<Finding>, Error> {
    let sources = Sources::default();
    let mut triage = Triage::new(findings, None, settings, &sources);
    if let Some(path) = settings.baseline.as_deref().filter(|_| !triage.shown.is_empty()) {
        triage.subtract(Baseline::read(path)?, &sources);
    }
    triage.drop_explained();
    Ok(triage.shown)
}
