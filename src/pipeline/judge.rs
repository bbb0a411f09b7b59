//! From the facts of one unit to its findings. The command line and the plugin both come through here.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::memory::{Analysis, Home, Linkage, Program};
use crate::analysis::pass::Pass;
use crate::facts::{Emitted, Facts, Key};
use crate::finding::{Emission, Finding};
use crate::rules::silence::UnitCoverage;
use crate::rules::{self, Candidate, Claim, Context, Module, Prediction, RULES, Verdict};

pub struct Examination {
    pub candidates: Vec<Candidate>,
    /// With the first device pass, and the evidence of all.
    pub analysis: Analysis,
    pub coverage: UnitCoverage,
}

/// `facts` has the host pass first.
pub fn examine(context: &Context, facts: &[Facts], linkage: &Linkage) -> Examination {
    let passes: Vec<Pass> = facts.iter().map(|facts| Pass::new(facts, context.relocatable)).collect();
    let (host, devices) = passes.split_first().expect("every unit has a host pass");
    let mut candidates: Vec<Candidate> =
        passes.iter().filter(|_| !devices.is_empty()).flat_map(|pass| rules::check_pass(context, pass)).collect();
    let mut analysis = compare(context, host, devices.first(), linkage, &mut candidates);
    let mut coverage = UnitCoverage::default();
    coverage.add(&analysis.census);
    for device in devices.iter().skip(1) {
        let other = compare(context, host, Some(device), linkage, &mut candidates);
        coverage.add(&other.census);
        analysis.evidence.extend(other.evidence);
    }
    Examination { candidates, analysis, coverage }
}

/// The rules that need the host pass together with a device pass.
pub fn compare<'a>(
    context: &Context<'a>,
    host: &'a Pass,
    device: Option<&'a Pass>,
    linkage: &'a Linkage,
    candidates: &mut Vec<Candidate>,
) -> Analysis {
    let home = Home {
        unit: context.unit,
        architecture: device.map(|device| device.facts.architecture.clone()).unwrap_or_default(),
        device_reads_host_memory: context.device_reads_host_memory(device),
    };
    let analysis = Program::analyse(host, device, context.models, linkage, home);
    candidates.extend(analysis.hazards.iter().filter_map(|hazard| rules::check_hazard(context, host, device, hazard)));
    candidates.extend(device.into_iter().flat_map(|device| rules::check_passes(context, host, device)));
    analysis
}

/// Each function and variable that was generated, with the functions that it calls.
type Generated = FxHashMap<Key, FxHashSet<Key>>;

/// Runs code generation: on the tree as it is, or on a whole parse.
pub type Generate<'a> = dyn FnMut(&Module, bool) -> Option<Vec<Emitted>> + 'a;

pub struct Confirmer<'a> {
    unit: u64,
    generate: &'a mut Generate<'a>,
    generated: FxHashMap<(Module, bool), Option<Generated>>,
}

impl<'a> Confirmer<'a> {
    pub fn new(unit: u64, generate: &'a mut Generate<'a>) -> Self {
        Self { unit, generate, generated: FxHashMap::default() }
    }

    pub fn generated(&mut self, module: &Module, whole: bool) -> Option<&Generated> {
        let generate = &mut self.generate;
        let generated = self.generated.entry((module.clone(), whole)).or_insert_with(|| {
            let mut all = Generated::default();
            // A constructor or destructor is generated in several variants.
            generate(module, whole)?
                .into_iter()
                .for_each(|emitted| all.entry(emitted.key).or_default().extend(emitted.callees));
            Some(all)
        });
        generated.as_ref()
    }

    fn holds(&mut self, claim: &Claim, whole: bool) -> Option<bool> {
        let module = Module { unit: claim.unit.unwrap_or(self.unit), architecture: claim.architecture.clone() };
        let callees = self.generated(&module, whole)?.get(&claim.symbol);
        Some(callees.is_some_and(|callees| claim.callee.is_none_or(|callee| callees.contains(&callee))))
    }

    fn emission(&mut self, claims: &[Claim]) -> Emission {
        let of = |claim| {
            self.holds(claim, false)
                .map_or(Emission::Unconfirmed, |holds| if holds { Emission::Emitted } else { Emission::Latent })
        };
        claims.iter().map(of).max().unwrap_or(Emission::Unconfirmed)
    }

    /// The prediction errs only toward emitted, so the rest is put to the test just `thoroughly`.
    pub fn confirm(&mut self, candidates: Vec<Candidate>, thoroughly: bool) -> Vec<Verdict> {
        // Clang goes on to generate the other side's function that was called, and all that it uses.
        let is_sound = !candidates.iter().any(|candidate| {
            matches!(&candidate.prediction, Prediction::Emitted(_)) && candidate.finding.rule == RULES[0].name
        });
        let confirm = |Candidate { mut finding, prediction, unless_called, unless, excuse, .. }| {
            finding.emission = match &prediction {
                Prediction::Irrelevant => finding.emission,
                // What is withheld is only counted, and not worth generating code for.
                Prediction::Emitted(_) if excuse.is_some() => Some(Emission::Unconfirmed),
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
            finding.note = match finding.emission {
                Some(Emission::Latent) => None,
                Some(Emission::Unconfirmed) => finding.note.map(|note| format!("expected to be {note}")),
                _ => finding.note,
            };
            Some(Verdict { finding, unless_called, unless, excuse })
        };
        let mut verdicts: Vec<Verdict> = candidates.into_iter().filter_map(confirm).collect();
        keep_first_architecture(&mut verdicts);
        verdicts
    }
}

/// Architectures that give one finding differ only in its note. The first speaks for the rest, whether they were
/// parsed or merged with it.
fn keep_first_architecture(verdicts: &mut Vec<Verdict>) {
    let mut seen = FxHashSet::default();
    verdicts.retain(|verdict| {
        seen.insert(Verdict { finding: Finding { note: None, ..verdict.finding.clone() }, ..verdict.clone() })
    });
}
