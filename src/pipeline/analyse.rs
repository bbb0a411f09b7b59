//! Has a unit analysed, and its candidates confirmed.

use super::analyser::{AnalysisJob, AnalysisReply, EncodedUnit};
use super::confirm::Confirmer;
use super::link_graph::LinkInput;
use super::parse::remedy_for_fault;
use super::record::{Record, UnitAnalysis};
use super::run::{Run, unit_id};
use super::timings::Stage;
use crate::cache::digest;
use crate::facts::Emitted;
use crate::finding::Failure;
use crate::frontend::{Mode, ParseJob};
use crate::project::{PassId, Unit};
use crate::rules::examine::PointerResult;
use crate::rules::{CodegenUnit, PendingFinding};
use crate::worker::{Fault, Worker};

/// Finds another unit of the run by its id.
pub type FindUnit<'a> = dyn Fn(u64) -> Option<(&'a Unit, &'a Record)> + 'a;

/// The passes of a unit, each with its worker if that still holds the tree.
pub type Trees = Vec<(ParseJob, Option<Worker>)>;

fn pass_for(architecture: &str) -> PassId {
    if architecture.is_empty() { PassId::Host } else { PassId::Device(architecture.to_owned()) }
}

impl Run<'_> {
    pub fn keep_encoded(&self, unit: &Unit, encoded: &EncodedUnit) {
        self.store.put(self.unit_key("modules", unit), encoded);
    }

    /// From the store, or else by parsing the unit again.
    pub fn encoded(&self, unit: &Unit, record: &Record) -> Result<EncodedUnit, Failure> {
        match self.store.get::<EncodedUnit>(self.unit_key("modules", unit)) {
            Some(stored) if digest(&stored.modules) == record.modules => Ok(stored),
            _ => {
                let passes = self.parse(unit, &|| Box::new(std::iter::empty()), record.history.as_nvcc)?;
                Ok(EncodedUnit { modules: passes.into_iter().map(|pass| pass.parsed.module).collect(), state: None })
            }
        }
    }

    fn ask_analyser(&self, job: &AnalysisJob) -> Result<AnalysisReply, Failure> {
        let reply = self.as_job(|| self.timings.time(Stage::Rules, || self.analyse_in_worker(job)));
        let reply = reply.map_err(|fault| {
            let (fault, remedy) = match fault {
                Fault::TooSlow(_) => (fault, "raise `--timeout`, and report this unit to hipcheck"),
                Fault::TooLarge(_) => (fault, "raise `--memory-limit`, and report this unit to hipcheck"),
                Fault::Crashed(how) => (Fault::Panicked(how), remedy_for_fault(&Fault::Panicked(String::new()))),
                _ => {
                    let remedy = remedy_for_fault(&fault);
                    (fault, remedy)
                }
            };
            Failure {
                unit: job.unit.file.clone(),
                cause: format!("in the analysis: {fault}"),
                remedy: remedy.to_owned(),
            }
        })?;
        reply.pointers.printed.iter().for_each(|text| self.progress.line(text));
        Ok(reply)
    }

    fn analysis_job(&self, unit: &Unit, encoded: EncodedUnit, link_input: Option<LinkInput>) -> AnalysisJob {
        let (policy, dumped) = (self.request.policy.clone(), self.request.dumped.clone());
        AnalysisJob { unit: unit.clone(), policy, encoded, link_input, dumped }
    }

    /// With nothing known of other units. Also returns the findings that those cannot change.
    pub fn analyse_alone(
        &self,
        unit: &Unit,
        encoded: EncodedUnit,
        as_nvcc: bool,
        trees: Trees,
    ) -> Result<(Vec<PendingFinding>, UnitAnalysis), Failure> {
        let job = self.analysis_job(unit, encoded, None);
        let AnalysisReply { local_candidates, state, pointers } = self.ask_analyser(&job)?;
        self.keep_encoded(unit, &EncodedUnit { state, ..job.encoded });
        let architectures: Vec<String> = trees.iter().map(|(job, _)| job.pass.architecture().to_owned()).collect();
        let mut generate = self.generator(unit, as_nvcc, trees, &|_| None);
        let mut confirmer = Confirmer::new(unit_id(unit), &mut generate);
        if self.request.reference {
            for architecture in architectures {
                confirmer.generated(&CodegenUnit { unit: unit_id(unit), architecture }, false);
            }
        }
        let PointerResult { candidates, interface, coverage, .. } = pointers;
        let local = confirmer.confirm(local_candidates, self.request.reference);
        Ok((
            local,
            UnitAnalysis { findings: confirmer.confirm(candidates, self.request.reference), interface, coverage },
        ))
    }

    /// Revisits the functions that the input bears on. `--reference` revisits them all.
    pub fn analyse_linked(
        &self,
        unit: &Unit,
        record: &Record,
        input: LinkInput,
        find_unit: &FindUnit,
    ) -> Result<UnitAnalysis, Failure> {
        let mut encoded = self.encoded(unit, record)?;
        if self.request.reference {
            encoded.state = None;
        }
        let reply = self.ask_analyser(&self.analysis_job(unit, encoded, Some(input)))?;
        let PointerResult { candidates, mut interface, coverage, .. } = reply.pointers;
        let revisited = std::mem::replace(&mut interface.exports, record.alone.interface.exports.clone());
        for export in revisited {
            match interface.exports.binary_search_by_key(&export.key, |known| known.key) {
                Ok(index) => interface.exports[index] = export,
                Err(index) => interface.exports.insert(index, export),
            }
        }
        let mut generate = self.generator(unit, record.history.as_nvcc, Vec::new(), find_unit);
        let findings = Confirmer::new(unit_id(unit), &mut generate).confirm(candidates, self.request.reference);
        Ok(UnitAnalysis { findings, interface, coverage })
    }

    fn generator(
        &self,
        unit: &Unit,
        as_nvcc: bool,
        mut trees: Trees,
        find_unit: &FindUnit,
    ) -> impl FnMut(&CodegenUnit, bool) -> Option<Vec<Emitted>> {
        move |CodegenUnit { unit: id, architecture }, whole| {
            if *id != unit_id(unit) {
                let (other, record) = find_unit(*id)?;
                return self.emission_of_other(other, record, architecture);
            }
            let are_trees_enough = !whole || self.request.reference;
            match trees.iter_mut().find(|(job, _)| job.pass.architecture() == architecture) {
                Some((job, worker)) if are_trees_enough => self.emission(job, worker.take()),
                _ => self.emission(&self.job(unit, &pass_for(architecture), self.mode(whole), as_nvcc), None),
            }
        }
    }

    fn mode(&self, whole: bool) -> Mode {
        if whole || self.request.reference { Mode::Whole } else { Mode::Lazy }
    }

    /// What the unit that defines a kernel generates, for the sake of a finding in a unit that launches it.
    fn emission_of_other(&self, unit: &Unit, record: &Record, architecture: &str) -> Option<Vec<Emitted>> {
        let key = self.store.key(&("emission", unit, &self.request.policy, record.modules, architecture));
        self.store.get(key).or_else(|| {
            let job = self.job(unit, &pass_for(architecture), self.mode(false), record.history.as_nvcc);
            self.emission(&job, None).inspect(|emitted| self.store.put(key, emitted))
        })
    }
}
