//! One finding for each mistake, however many units, instantiations, architectures and rules see it.

use rustc_hash::FxHashSet;

use super::triage::is_latent;
use crate::finding::{Finding, Location};
use crate::rules::{Group, catalog};

/// The findings of one rule at one place, the most certain first.
pub fn by_mistake(mut findings: Vec<Finding>) -> Vec<Vec<Finding>> {
    findings.sort();
    findings
        .chunk_by(|first, second| (&first.location, &first.rule) == (&second.location, &second.rule))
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

fn group_of(finding: &Finding) -> Option<Group> {
    catalog::rules().find(|rule| rule.name == finding.rule).map(|rule| rule.group)
}

/// That a compiler refuses the code is no second mistake, so whoever accepts the first need not accept this too.
pub fn drop_refusals_of_mistakes(findings: &mut Vec<Finding>, is_selected: impl Fn(&str) -> bool) {
    let is_refusable = |finding: &&Finding| {
        !is_latent(finding)
            && is_selected(&finding.rule)
            && matches!(group_of(finding), Some(Group::Sides | Group::Lambdas | Group::Divergence))
    };
    let ends =
        |finding: &Finding| [Some(finding.location.clone()), finding.path.last().map(|step| step.location.clone())];
    let ends: FxHashSet<Location> = findings.iter().filter(is_refusable).flat_map(ends).flatten().collect();
    findings.retain(|finding| group_of(finding) != Some(Group::Portability) || !ends.contains(&finding.location));
}

pub fn drop_explained(shown: &mut Vec<Finding>) {
    let real = shown.iter().filter(|finding| !is_latent(finding));
    let explaining: FxHashSet<(Location, String)> = real.map(|it| (it.location.clone(), it.rule.clone())).collect();
    shown.retain(|finding| !finding.explained_by.as_ref().is_some_and(|other| explaining.contains(other)));
}
