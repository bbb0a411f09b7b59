//! Judges a unit's facts within a run, with workers to confirm the candidates.

use super::judge::{self, Confirmer};
use super::record::{Judgement, Offer, Record};
use super::run::Run;
use super::timings::Stage;
use crate::analysis::memory::Imports;
use crate::cache::digest;
use crate::facts::Facts;
use crate::finding::Failure;
use crate::frontend::{Job, Mode, Worker};
use crate::project::{self, Compiler, Language, Pass, Unit};
use crate::rules::{Context, Nvcc};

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

    pub fn judge_again(&self, unit: &Unit, record: &Record, imports: &Imports) -> Result<Judgement, Failure> {
        Ok(self.judge(unit, &self.facts(unit, record)?, imports, record.experience.as_nvcc, Vec::new()))
    }

    pub fn judge(
        &self,
        unit: &Unit,
        encoded: &[Vec<u8>],
        imports: &Imports,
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
            unified_memory: !unit.unified_memory.is_empty() || policy.unified_memory,
            standard_parallelism: unit.standard_parallelism,
            read: &project::read_source,
        };
        let (candidates, analysis) = self.as_job(|| {
            self.timings.time(Stage::Rules, || {
                let facts: Vec<Facts> = encoded
                    .iter()
                    .map(|bytes| postcard::from_bytes(bytes).expect("the facts have been verified"))
                    .collect();
                judge::candidates(&context, &facts, imports)
            })
        });
        let architectures: Vec<String> = trees.iter().map(|(job, _)| job.pass.architecture().to_owned()).collect();
        let mut generate = |architecture: &str, whole: bool| {
            let is_it = |(job, _): &&mut (Job, _)| {
                job.pass.architecture() == architecture && (!whole || self.request.reference)
            };
            if let Some((job, worker)) = trees.iter_mut().find(is_it) {
                return self.emission(job, worker.take());
            }
            let pass = if architecture.is_empty() { Pass::Host } else { Pass::Device(architecture.to_owned()) };
            self.emission(
                &self.job(unit, &pass, if whole || self.request.reference { Mode::Whole } else { Mode::Lazy }, as_nvcc),
                None,
            )
        };
        let mut confirmer = Confirmer::new(&mut generate);
        for architecture in architectures.iter().filter(|_| self.request.reference) {
            confirmer.generated(architecture, false);
        }
        let verdicts = confirmer.confirm(candidates, self.request.reference);
        Judgement {
            verdicts,
            offers: analysis.exports.into_iter().map(Offer::from).collect(),
            imports: analysis.imports,
            doubts: analysis.doubts,
        }
    }
}
