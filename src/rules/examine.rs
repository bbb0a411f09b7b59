//! From the modules of one unit to its candidates. The command line and the plugin both come through here.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::support::gaps::UnitCoverage;
use super::support::witness::Witness;
use super::{Candidate, Check, Context, RULES};
use crate::analysis::pass::Pass;
use crate::analysis::residency::{self, Evidence, Export, Import, Linkage, SavedState, UnitFields, UnitTarget};
use crate::analysis::value_flow::FlowGraph;
use crate::facts::{Key, Location};

/// What a unit has to tell the others. It is of the first device pass, with the evidence of all.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Interface {
    /// In the order of their keys.
    pub exports: Vec<Export>,
    pub imports: Vec<Import>,
    pub guarded: BTreeSet<Key>,
    pub evidence: BTreeSet<Evidence>,
    pub fields: UnitFields,
    /// Only if a finding of this unit or another hinges on it.
    pub value_flow: Option<FlowGraph>,
}

/// The part of a unit's result that other units can change.
#[derive(Default, Serialize, Deserialize)]
pub struct PointerResult {
    pub candidates: Vec<Candidate>,
    pub interface: Interface,
    pub coverage: UnitCoverage,
    /// For `--dump`.
    pub printed: Vec<String>,
}

fn checks() -> impl Iterator<Item = &'static Check> {
    RULES.iter().flat_map(|rule| rule.checks)
}

pub fn check_pass(context: &Context, pass: &Pass) -> Vec<Candidate> {
    let run = |check: &Check| if let Check::Pass(check) = check { check(context, pass) } else { Vec::new() };
    checks().flat_map(run).collect()
}

pub fn check_passes(context: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let run = |check: &Check| if let Check::Passes(check) = check { check(context, host, device) } else { Vec::new() };
    let mut candidates: Vec<Candidate> = checks().flat_map(run).collect();
    let mut first_by_cause: FxHashMap<Key, (Location, String)> = FxHashMap::default();
    for Candidate { finding, causes, .. } in &mut candidates {
        let mut earlier = causes.iter().filter_map(|cause| first_by_cause.get(cause));
        finding.explained_by = earlier.find(|(_, rule)| *rule != finding.rule).cloned();
        for cause in causes {
            first_by_cause.entry(*cause).or_insert_with(|| (finding.location.clone(), finding.rule.clone()));
        }
    }
    candidates
}

/// `earlier` is empty, or what this returned for the same passes with no linkage.
pub fn check_pointers<'a>(
    context: &Context<'a>,
    host: &'a Pass<'a>,
    devices: &'a [Pass<'a>],
    linkage: &'a Linkage,
    earlier: Vec<SavedState>,
) -> (PointerResult, Vec<SavedState>) {
    let (mut result, mut states, mut earlier) = (PointerResult::default(), Vec::new(), earlier.into_iter());
    // A plain C++ unit has no device pass.
    for device in (0..devices.len().max(1)).map(|index| devices.get(index)) {
        let target = UnitTarget {
            unit: context.unit,
            architecture: device.map(|device| device.facts.architecture.clone()).unwrap_or_default(),
            device_reads_host_memory: context.device_reads_host_memory(device),
        };
        let earlier = earlier.next().unwrap_or_default();
        let analysis = residency::analyse((host, device), context.models, target, linkage, earlier, context.dumped);
        for witness in analysis.violations.iter().flat_map(|it| Witness::each(context, host, device, it)) {
            let claim =
                |check: &Check| if let Check::Violation(check) = check { check(context, &witness) } else { None };
            result.candidates.extend(checks().find_map(claim));
        }
        if states.is_empty() {
            let Interface { exports, imports, guarded, .. } = &mut result.interface;
            (*exports, *imports, *guarded) = (analysis.exports, analysis.imports, analysis.guarded);
        }
        result.interface.evidence.extend(analysis.evidence);
        result.interface.fields.add(analysis.fields);
        result.coverage.add(&analysis.statistics);
        result.printed.extend(analysis.printed);
        states.push(analysis.state);
    }
    let mut doubts = result.candidates.iter().filter(|it| it.exemption.is_none()).flat_map(|it| &it.unless);
    if linkage.wants_value_flow || doubts.any(|it| matches!(it, Evidence::FlowsToRegistration(_))) {
        result.interface.value_flow = Some(FlowGraph::of(host, context.models, context.unit));
    }
    (result, states)
}
