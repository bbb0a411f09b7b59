//! From the facts of one unit to its findings. The command line and the plugin both come through here.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::memory::{Analysis, Doubts, Imports, Program};
use crate::analysis::pass::Pass;
use crate::facts::{Emitted, Facts, Key};
use crate::finding::{Emission, Finding, Place};
use crate::rules::{self, Candidate, Claim, Context, Prediction, RULES, Verdict};

/// `facts` has the host pass first. The analysis is that with the first device pass.
pub fn candidates(context: &Context, facts: &[Facts], imports: &Imports) -> (Vec<Candidate>, Analysis) {
    let passes: Vec<Pass> = facts.iter().map(|facts| Pass::new(facts, context.relocatable)).collect();
    let (host, devices) = passes.split_first().expect("every unit has a host pass");
    let mut candidates: Vec<Candidate> =
        passes.iter().filter(|_| !devices.is_empty()).flat_map(|pass| rules::check_pass(context, pass)).collect();
    let analysis = compare(context, host, devices.first(), imports, &mut candidates);
    for device in devices.iter().skip(1) {
        compare(context, host, Some(device), imports, &mut candidates);
    }
    (candidates, analysis)
}

/// The rules that need the host pass together with a device pass.
pub fn compare<'a>(
    context: &Context<'a>,
    host: &'a Pass,
    device: Option<&'a Pass>,
    imports: &'a Imports,
    candidates: &mut Vec<Candidate>,
) -> Analysis {
    let analysis = Program::analyse(host, device, context.models, imports);
    candidates.extend(analysis.hazards.iter().filter_map(|hazard| rules::check_hazard(context, host, device, hazard)));
    candidates.extend(device.into_iter().flat_map(|device| rules::check_passes(context, host, device)));
    analysis
}

/// Each function and variable that was generated, with the functions that it calls.
type Generated = FxHashMap<Key, FxHashSet<Key>>;

/// Runs code generation for an architecture (empty for the host): on the tree as it is, or on a whole parse.
pub type Generate<'a> = dyn FnMut(&str, bool) -> Option<Vec<Emitted>> + 'a;

pub struct Confirmer<'a> {
    generate: &'a mut Generate<'a>,
    generated: FxHashMap<(String, bool), Option<Generated>>,
}

impl<'a> Confirmer<'a> {
    pub fn new(generate: &'a mut Generate<'a>) -> Self {
        Self { generate, generated: FxHashMap::default() }
    }

    pub fn generated(&mut self, architecture: &str, whole: bool) -> Option<&Generated> {
        let generate = &mut self.generate;
        let generated = self.generated.entry((architecture.to_owned(), whole)).or_insert_with(|| {
            let mut all = Generated::default();
            // A constructor or destructor is generated in several variants.
            generate(architecture, whole)?
                .into_iter()
                .for_each(|emitted| all.entry(emitted.key).or_default().extend(emitted.callees));
            Some(all)
        });
        generated.as_ref()
    }

    fn holds(&mut self, claim: &Claim, whole: bool) -> Option<bool> {
        let callees = self.generated(&claim.architecture, whole)?.get(&claim.symbol);
        Some(callees.is_some_and(|callees| claim.callee.is_none_or(|callee| callees.contains(&callee))))
    }

    fn emission(&mut self, claims: &[Claim]) -> Emission {
        let of = |claim| {
            self.holds(claim, false)
                .map_or(Emission::Unconfirmed, |holds| if holds { Emission::Emitted } else { Emission::Latent })
        };
        claims.iter().map(of).max().unwrap_or(Emission::Emitted)
    }

    /// The prediction errs only toward emitted, so the rest is put to the test just `thoroughly`.
    pub fn confirm(&mut self, candidates: Vec<Candidate>, thoroughly: bool) -> Vec<Verdict> {
        // Clang goes on to generate the other side's function that was called, and all that it uses.
        let is_sound = !candidates.iter().any(|candidate| {
            matches!(&candidate.prediction, Prediction::Emitted(_)) && candidate.finding.rule == RULES[0].name
        });
        let confirm = |Candidate { mut finding, prediction, unless_called, unless, .. }| {
            finding.emission = match &prediction {
                Prediction::Irrelevant => finding.emission,
                Prediction::Emitted(claims) => Some(self.emission(claims)),
                Prediction::NotEmitted(claims)
                    if thoroughly && is_sound && self.emission(claims) == Emission::Emitted =>
                {
                    Some(Emission::Emitted)
                }
                Prediction::NotEmitted(_) | Prediction::Unused => Some(Emission::Latent),
                Prediction::Absent(claim) if self.holds(claim, true) == Some(true) => return None,
                Prediction::Absent(_) => None,
            };
            if finding.emission == Some(Emission::Latent) {
                finding.note = None;
            }
            Some(Verdict { finding, unless_called, unless })
        };
        candidates.into_iter().filter_map(confirm).collect()
    }
}

fn group_of(finding: &Finding) -> &'static str {
    RULES.iter().find(|rule| rule.name == finding.rule).map_or("", |rule| rule.group)
}

/// One finding for each mistake, in order, however many units, instantiations and architectures hit it.
pub fn merge(verdicts: impl IntoIterator<Item = Verdict>, called: &FxHashSet<Key>, doubts: Doubts) -> Vec<Finding> {
    let stands = |verdict: &Verdict| {
        !verdict.unless.overlaps(doubts) && verdict.unless_called.is_none_or(|function| !called.contains(&function))
    };
    let mut by_place: FxHashMap<(Place, String), Finding> = FxHashMap::default();
    for Verdict { finding, .. } in verdicts.into_iter().filter(stands) {
        match by_place.entry((finding.place.clone(), finding.rule.clone())) {
            Entry::Vacant(slot) => drop(slot.insert(finding)),
            Entry::Occupied(mut slot) => {
                // A repair has to suit every instantiation.
                let is_agreed = slot.get().fix == finding.fix
                    || finding.emission == Some(Emission::Latent)
                    || slot.get().emission == Some(Emission::Latent);
                if finding < *slot.get() {
                    slot.insert(finding);
                }
                slot.get_mut().fix.retain(|_| is_agreed);
            }
        }
    }
    let mut findings: Vec<Finding> = by_place.into_values().collect();
    let ends = |finding: &Finding| {
        [Some(finding.place.clone()), finding.path.last().map(|step| step.place.clone())].into_iter().flatten()
    };
    let places_of = |groups: &[&str]| -> FxHashSet<Place> {
        findings
            .iter()
            .filter(|finding| finding.emission != Some(Emission::Latent) && groups.contains(&group_of(finding)))
            .flat_map(ends)
            .collect()
    };
    let (basic, real) = (places_of(&["sides", "lambdas"]), places_of(&["sides", "lambdas", "divergence"]));
    findings.retain(|finding| match group_of(finding) {
        "memory" => !finding.path.last().is_some_and(|end| end.landmark && basic.contains(&end.place)),
        "portability" => !real.contains(&finding.place),
        _ => true,
    });
    findings.sort();
    findings
}
