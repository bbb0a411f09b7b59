//! One finding for each mistake, however many units, instantiations, architectures and rules see it.

use rustc_hash::FxHashSet;

use super::catalog;
use super::triage::is_latent;
use crate::finding::{Finding, Place};

/// The findings of one rule at one place, the most certain first.
pub fn by_mistake(mut findings: Vec<Finding>) -> Vec<Vec<Finding>> {
    findings.sort();
    findings
        .chunk_by(|first, second| (&first.place, &first.rule) == (&second.place, &second.rule))
        .map(Vec::from)
        .collect()
}

/// A repair has to suit every instantiation. One that has no other explanation keeps the finding.
pub fn with_agreed_fix(finding: &Finding, tellings: &[Finding]) -> Finding {
    let mut merged = finding.clone();
    let others = || tellings.iter().filter(|other| is_latent(other) == is_latent(finding));
    if others().any(|other| other.fix != finding.fix) {
        merged.fix.clear();
    }
    if others().any(|other| other.explained_by.is_none()) {
        merged.explained_by = None;
    }
    merged
}

fn group_of(finding: &Finding) -> &'static str {
    catalog::rules().find(|rule| rule.name == finding.rule).map_or("", |rule| rule.group)
}

/// That a compiler refuses the code is no second mistake, so whoever accepts the first need not accept this too.
pub fn drop_refusals_of_mistakes(findings: &mut Vec<Finding>, is_selected: impl Fn(&str) -> bool) {
    let is_refusable = |finding: &&Finding| {
        !is_latent(finding)
            && is_selected(&finding.rule)
            && ["sides", "lambdas", "divergence"].contains(&group_of(finding))
    };
    let ends = |finding: &Finding| [Some(finding.place.clone()), finding.path.last().map(|step| step.place.clone())];
    let ends: FxHashSet<Place> = findings.iter().filter(is_refusable).flat_map(ends).flatten().collect();
    findings.retain(|finding| group_of(finding) != "portability" || !ends.contains(&finding.place));
}

pub fn drop_explained(shown: &mut Vec<Finding>) {
    let real = shown.iter().filter(|finding| !is_latent(finding));
    let explaining: FxHashSet<(Place, String)> = real.map(|it| (it.place.clone(), it.rule.clone())).collect();
    shown.retain(|finding| !finding.explained_by.as_ref().is_some_and(|other| explaining.contains(other)));
}
