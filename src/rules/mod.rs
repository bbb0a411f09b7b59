//! One file a rule, holding its page and its check.

mod candidate;
mod context;
mod copying;
mod explain;
mod hazard;
pub mod silence;

mod clang_rejects;
mod code_pointer_crosses_sides;
mod device_pointer_on_host;
mod device_unsupported;
mod host_pointer_on_device;
mod kernel_attribute;
mod kernel_missing_on_device;
mod layout_divergence;
mod mutable_lambda;
mod nvcc_rejects;
mod reference_capture;
mod shadow_access;
mod this_capture;
mod type_divergence;
mod wrong_memory_api;
mod wrong_side_call;
mod wrong_side_variable;

pub use candidate::{Candidate, Claim, Module, Prediction, Verdict};
pub use context::{Context, Nvcc, Policy};

use rustc_hash::FxHashMap;

use crate::analysis::memory::Hazard;
use crate::analysis::pass::Pass;
use crate::facts::Key;
use crate::finding::{Level, Place};

/// In order of rank: of two rules that see one mistake, the earlier reports it.
pub static RULES: &[&Rule] = &[
    &wrong_side_call::RULE,
    &wrong_side_variable::RULE,
    &shadow_access::RULE,
    &device_unsupported::RULE,
    &kernel_attribute::RULE,
    &reference_capture::RULE,
    &this_capture::RULE,
    &mutable_lambda::RULE,
    &host_pointer_on_device::RULE,
    &device_pointer_on_host::RULE,
    &code_pointer_crosses_sides::RULE,
    &wrong_memory_api::RULE,
    &layout_divergence::RULE,
    &type_divergence::RULE,
    &kernel_missing_on_device::RULE,
    &clang_rejects::RULE,
    &nvcc_rejects::RULE,
];

pub struct Rule {
    pub name: &'static str,
    pub group: &'static str,
    pub level: Level,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown with the headings "What it does", "Why it is bad", "Example", "Fix" and "Limits". The tests run the
    /// code under "Example" and under "Fix".
    pub page: &'static str,
    pub checks: &'static [Check],
}

pub enum Check {
    /// Looks at each pass alone.
    Pass(fn(&Context, &Pass) -> Vec<Candidate>),
    /// Compares the host pass with a device pass.
    Passes(fn(&Context, &Pass, &Pass) -> Vec<Candidate>),
    /// Claims a pointer that is unfit for its use.
    Hazard(fn(&Context, &hazard::Scene) -> Option<Candidate>),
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
    let mut first_by_cause: FxHashMap<Key, (Place, String)> = FxHashMap::default();
    for Candidate { finding, causes, .. } in &mut candidates {
        let mut earlier = causes.iter().filter_map(|cause| first_by_cause.get(cause));
        finding.explained_by = earlier.find(|(_, rule)| *rule != finding.rule).cloned();
        for cause in causes {
            first_by_cause.entry(*cause).or_insert_with(|| (finding.place.clone(), finding.rule.clone()));
        }
    }
    candidates
}

pub fn check_hazard(context: &Context, host: &Pass, device: Option<&Pass>, hazard: &Hazard) -> Option<Candidate> {
    let scene = hazard::Scene::new(context, host, device, hazard)?;
    checks().find_map(|check| if let Check::Hazard(check) = check { check(context, &scene) } else { None })
}
