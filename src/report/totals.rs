//! The counts of a run, and the line that states them.

use std::fmt;

use serde::Serialize;

use super::triage::{Triage, is_latent};
use crate::finding::{Level, Outcome};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub checked: usize,
    pub not_checked: usize,
    pub errors: usize,
    pub warnings: usize,
    /// Latent findings are not among them.
    pub notes: usize,
    pub latent: usize,
    pub suppressed: usize,
    pub in_baseline: usize,
    pub fixed: usize,
}

impl Totals {
    pub fn new(outcome: &Outcome, triage: &Triage) -> Self {
        let at = |level| triage.shown.iter().filter(|finding| finding.level == level && !is_latent(finding)).count();
        Self {
            checked: outcome.checked,
            not_checked: outcome.failures.len(),
            errors: at(Level::Error),
            warnings: at(Level::Warning),
            notes: at(Level::Note),
            latent: triage.latent,
            suppressed: triage.suppressed,
            in_baseline: triage.in_baseline,
            fixed: triage.fixed,
        }
    }

    pub fn units(&self) -> String {
        let checked = format!("{} checked", counted(self.checked, "unit"));
        if self.not_checked == 0 { checked } else { format!("{checked}, {} not checked", self.not_checked) }
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let levels = [(self.errors, "error"), (self.warnings, "warning"), (self.notes, "note")];
        let mut parts: Vec<_> =
            levels.iter().filter(|(count, _)| *count > 0).map(|&(n, noun)| counted(n, noun)).collect();
        if parts.is_empty() {
            parts.push(if self.not_checked == 0 { "no findings" } else { "the check is incomplete" }.to_owned());
        }
        let set_aside = [
            (self.fixed, "fixed"),
            (self.latent, "latent"),
            (self.suppressed, "suppressed"),
            (self.in_baseline, "in the baseline"),
        ];
        parts.extend(set_aside.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
        write!(formatter, "{}: {}", self.units(), parts.join(", "))
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
