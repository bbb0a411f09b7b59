//! Asks code generation which candidates survive emission.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Emitted, Key};
use crate::finding::{Emission, Finding};
use crate::rules::sides::wrong_side_call;
use crate::rules::{Candidate, CodegenUnit, ExpectedSymbol, PendingFinding, Prediction};

/// Each function and variable that was generated, with the functions that it calls.
type Generated = FxHashMap<Key, FxHashSet<Key>>;

/// Runs code generation: on the tree as it is, or on a whole parse.
pub type Generate<'a> = dyn FnMut(&CodegenUnit, bool) -> Option<Vec<Emitted>> + 'a;

pub struct Confirmer<'a> {
    unit: u64,
    generate: &'a mut Generate<'a>,
    generated: FxHashMap<(CodegenUnit, bool), Option<Generated>>,
}

impl<'a> Confirmer<'a> {
    pub fn new(unit: u64, generate: &'a mut Generate<'a>) -> Self {
        Self { unit, generate, generated: FxHashMap::default() }
    }

    pub fn generated(&mut self, module: &CodegenUnit, whole: bool) -> Option<&Generated> {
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

    fn holds(&mut self, expected: &ExpectedSymbol, whole: bool) -> Option<bool> {
        let module =
            CodegenUnit { unit: expected.unit.unwrap_or(self.unit), architecture: expected.architecture.clone() };
        let callees = self.generated(&module, whole)?.get(&expected.symbol);
        Some(callees.is_some_and(|callees| expected.callee.is_none_or(|callee| callees.contains(&callee))))
    }

    fn emission(&mut self, expected_symbols: &[ExpectedSymbol]) -> Emission {
        let of = |expected| {
            self.holds(expected, false)
                .map_or(Emission::Unconfirmed, |holds| if holds { Emission::Emitted } else { Emission::Latent })
        };
        expected_symbols.iter().map(of).max().unwrap_or(Emission::Unconfirmed)
    }

    /// The prediction errs only toward emitted, so the rest is put to the test just `thoroughly`.
    pub fn confirm(&mut self, candidates: Vec<Candidate>, thoroughly: bool) -> Vec<PendingFinding> {
        // Clang goes on to generate the other side's function that was called, and all that it uses.
        let is_sound = !candidates.iter().any(|candidate| {
            matches!(&candidate.prediction, Prediction::Emitted(_))
                && candidate.finding.rule == wrong_side_call::RULE.name
        });
        let confirm = |Candidate { mut finding, prediction, unless_called, unless, exemption, .. }| {
            finding.emission = match &prediction {
                Prediction::Irrelevant => finding.emission,
                // What is withheld is only counted, and not worth generating code for.
                Prediction::Emitted(_) if exemption.is_some() => Some(Emission::Unconfirmed),
                Prediction::Emitted(expected_symbols) => Some(self.emission(expected_symbols)),
                Prediction::NotEmitted(expected_symbols)
                    if thoroughly && is_sound && self.emission(expected_symbols) == Emission::Emitted =>
                {
                    Some(Emission::Emitted)
                }
                Prediction::NotEmitted(_) | Prediction::Unused => Some(Emission::Latent),
                Prediction::Absent(expected) if self.holds(expected, true) == Some(true) => return None,
                Prediction::Absent(_) => None,
            };
            finding.note = match finding.emission {
                Some(Emission::Latent) => None,
                Some(Emission::Unconfirmed) => finding.note.map(|note| format!("expected to be {note}")),
                _ => finding.note,
            };
            Some(PendingFinding { finding, unless_called, unless, exemption })
        };
        let mut findings: Vec<PendingFinding> = candidates.into_iter().filter_map(confirm).collect();
        keep_first_architecture(&mut findings);
        findings
    }
}

/// Architectures that give one finding differ only in its note. The first speaks for the rest, whether they were
/// parsed or merged with it.
fn keep_first_architecture(findings: &mut Vec<PendingFinding>) {
    let mut seen = FxHashSet::default();
    findings.retain(|pending| {
        seen.insert(PendingFinding { finding: Finding { note: None, ..pending.finding.clone() }, ..pending.clone() })
    });
}
