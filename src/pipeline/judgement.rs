//! Judges a unit's facts within a run, with workers to confirm the candidates.

use super::judge::{self, Confirmer, Examination};
use super::record::{Judgement, Offer, Record};
use super::run::Run;
use super::timings::Stage;
use crate::analysis::memory::Linkage;
use crate::cache::digest;
use crate::facts::{Emitted, Facts};
use crate::finding::Failure;
use crate::frontend::{Job, Mode, Worker};
use crate::project::{self, Compiler, Language, Pass, Unit};
use crate::rules::{Context, Module, Nvcc};

/// Tells a unit from every other of the run.
pub fn unit_id(unit: &Unit) -> u64 {
    u64::from_le_bytes(*digest(unit).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

/// Finds another unit of the run by its id.
pub type FindUnit<'a> = dyn Fn(u64) -> Option<(&'a Unit, &'a Record)> + 'a;

fn pass_for(architecture: &str) -> Pass {
    if architecture.is_empty() { Pass::Host } else { Pass::Device(architecture.to_owned()) }
}

impl Run<'_> {
    pub fn keep_facts(&self, unit: &Unit, encoded: &Vec<Vec<u8>>) {
        self.store.put(self.unit_key("facts", unit), encoded);
    }

    /// From the store, or else by parsing the unit again.
    pub fn facts(&self, unit: &Unit, record: &Record) -> Result<Vec<Vec<u8>>, Failure> {
        let stored = self.store.get(self.unit_key("facts", unit)).filter(|encoded| digest(encoded) == record.facts);
        let parse = || self.parse(unit, &|| Box::new(std::iter::empty()), record.experience.as_nvcc);
        stored.map_or_else(|| Ok(parse()?.into_iter().map(|pass| pass.parsed.facts).collect()), Ok)
    }

    pub fn judge_again(
        &self,
        unit: &Unit,
        record: &Record,
        linkage: &Linkage,
        find_unit: &FindUnit,
    ) -> Result<Judgement, Failure> {
        Ok(self.judge(unit, &self.facts(unit, record)?, linkage, find_unit, record.experience.as_nvcc, Vec::new()))
    }

    /// What the unit that defines a kernel generates, for the sake of a finding in a unit that launches it.
    fn emission_of_other(&self, unit: &Unit, record: &Record, architecture: &str) -> Option<Vec<Emitted>> {
        let key = self.store.key(&("emission", unit, &self.request.policy, record.facts, architecture));
        self.store.get(key).or_else(|| {
            let mode = if self.request.reference { Mode::Whole } else { Mode::Lazy };
            let job = self.job(unit, &pass_for(architecture), mode, record.experience.as_nvcc);
            self.emission(&job, None).inspect(|emitted| self.store.put(key, emitted))
        })
    }

    pub fn judge(
        &self,
        unit: &Unit,
        encoded: &[Vec<u8>],
        linkage: &Linkage,
        find_unit: &FindUnit,
        as_nvcc: bool,
        mut trees: Vec<(Job, Option<Worker>)>,
    ) -> Judgement {
        let policy = &self.request.policy;
        let context = Context {
            policy,
            models: self.models(),
            nvcc: if let Compiler::Nvcc { extended_lambda, relaxed_constexpr } = unit.compiler {
                Some(Nvcc { extended_lambda, relaxed_constexpr })
            } else {
                None
            },
            hip: unit.language == Language::Hip,
            relocatable: unit.relocatable,
            unit: unit_id(unit),
            source: &unit.file.canonicalize().unwrap_or_default(),
            xnack_architectures: &unit.unified_memory,
            standard_parallelism: unit.standard_parallelism,
            read: &project::read_source,
        };
        let Examination { candidates, analysis, coverage } = self.as_job(|| {
            self.timings.time(Stage::Rules, || {
                let facts: Vec<Facts> = encoded
                    .iter()
                    .map(|bytes| postcard::from_bytes(bytes).expect("the facts have been verified"))
                    .collect();
                judge::examine(&context, &facts, linkage)
            })
        });
        let architectures: Vec<String> = trees.iter().map(|(job, _)| job.pass.architecture().to_owned()).collect();
        let mut generate = |Module { unit: id, architecture }: &Module, whole: bool| {
            if *id != context.unit {
                let (other, record) = find_unit(*id)?;
                return self.emission_of_other(other, record, architecture);
            }
            let is_it = |(job, _): &&mut (Job, _)| {
                job.pass.architecture() == architecture && (!whole || self.request.reference)
            };
            if let Some((job, worker)) = trees.iter_mut().find(is_it) {
                return self.emission(job, worker.take());
            }
            let pass = pass_for(architecture);
            self.emission(
                &self.job(unit, &pass, if whole || self.request.reference { Mode::Whole } else { Mode::Lazy }, as_nvcc),
                None,
            )
        };
        let mut confirmer = Confirmer::new(context.unit, &mut generate);
        for architecture in architectures.into_iter().filter(|_| self.request.reference) {
            confirmer.generated(&Module { unit: context.unit, architecture }, false);
        }
        let verdicts = confirmer.confirm(candidates, self.request.reference);
        Judgement {
            verdicts,
            offers: analysis.exports.into_iter().map(Offer::from).collect(),
            imports: analysis.imports,
            evidence: analysis.evidence,
            coverage,
        }
    }
}
