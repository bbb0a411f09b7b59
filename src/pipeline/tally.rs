//! Decides what waited for the other units: which findings stand, and which gaps stay open.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::residency::Evidence;
use crate::analysis::value_flow::Node;
use crate::coverage::{Coverage, Gap};
use crate::facts::Key;
use crate::finding::{Emission, Finding, Location};
use crate::rules::PendingFinding;
use crate::rules::support::gaps::{self, OpenGap, UnitCoverage};

/// What the rest of the project says to one unit.
pub trait OtherUnits {
    /// Another unit has applied the summary of this function of the unit's.
    fn calls(&self, function: Key) -> bool;
    fn defines(&self, function: Key) -> bool;
    /// Some unit that may be of the same program has published it.
    fn shows(&self, evidence: &Evidence) -> bool;
    fn flows_to_registration(&self, node: Node) -> bool;
}

#[derive(Default)]
pub struct Tally<'a> {
    findings: BTreeSet<&'a Finding>,
    withheld: BTreeMap<(&'a Location, &'a str), Gap>,
    launches: BTreeSet<&'a Location>,
    /// With the first reason that the origin is not known.
    pointers: BTreeMap<&'a [Location; 2], Option<&'a Gap>>,
    gaps: BTreeSet<Gap>,
}

impl<'a> Tally<'a> {
    pub fn add_findings(&mut self, findings: &'a [PendingFinding], others: &impl OtherUnits) {
        let holds = |evidence: &Evidence| match evidence {
            Evidence::Undefined { key, .. } => !others.defines(*key),
            Evidence::FlowsToRegistration(node) => others.flows_to_registration(*node),
            _ => others.shows(evidence),
        };
        for PendingFinding { finding, unless_called, unless, exemption } in findings {
            if unless_called.is_some_and(|function| others.calls(function)) {
                continue;
            }
            let by_evidence = || unless.iter().find(|evidence| holds(evidence));
            let gap = match exemption {
                Some(exemption) => Some(gaps::withheld_by_exemption(finding, *exemption)),
                None => by_evidence().map(|evidence| gaps::withheld_by_evidence(finding, evidence)),
            };
            match gap {
                None => _ = self.findings.insert(finding),
                Some(_) if finding.emission == Some(Emission::Latent) => {}
                Some(gap) => {
                    let known = self.withheld.entry((&finding.location, &finding.rule)).or_insert_with(|| gap.clone());
                    *known = gap.min(known.clone());
                }
            }
        }
    }

    pub fn add_coverage(&mut self, coverage: &'a UnitCoverage, others: &impl OtherUnits) {
        let stays_open = |open: &&OpenGap| {
            !open.unless_called.is_some_and(|function| others.calls(function))
                && !open.unless_defined.is_some_and(|function| others.defines(function))
        };
        self.launches.extend(&coverage.launches);
        self.gaps.extend(coverage.gaps.iter().filter(stays_open).map(|open| open.gap.clone()));
        for (pointer, gaps) in &coverage.pointers {
            let first = self.pointers.entry(pointer).or_default();
            *first = gaps.iter().filter(stays_open).map(|open| &open.gap).chain(*first).min();
        }
    }

    pub fn add_gap(&mut self, gap: Gap) {
        self.gaps.insert(gap);
    }

    /// Several findings may be about one mistake.
    pub fn finish(mut self) -> (Vec<Finding>, Coverage) {
        for finding in self.findings.iter().filter(|finding| finding.emission != Some(Emission::Latent)) {
            self.withheld.remove(&(&finding.location, &finding.rule));
        }
        self.gaps.extend(self.withheld.into_values());
        self.gaps.extend(self.pointers.values().flatten().map(|gap| (*gap).clone()));
        let coverage = Coverage {
            launches: self.launches.len(),
            pointers: self.pointers.len(),
            pointers_of_known_origin: self.pointers.values().filter(|gap| gap.is_none()).count(),
            gaps: self.gaps.into_iter().collect(),
        };
        (self.findings.into_iter().cloned().collect(), coverage)
    }
}
