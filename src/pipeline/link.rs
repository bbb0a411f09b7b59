//! Joins units: each is analysed again with the summaries of the other units' functions that it calls.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::infer::{Applied, infer};
use super::link_graph::{LinkGraph, LinkedUnit, Targets};
use super::plain::PlainUnits;
use super::record::UnitResult;
use super::run::{Run, unit_id};
use super::select::Selection;
use super::tally::Tally;
use crate::analysis::residency::{FieldUse, Invariant};
use crate::cache::digest;
use crate::coverage::{Gap, GapKind};
use crate::finding::{Failure, Location, Outcome};
use crate::project::{Language, Unit};
use crate::rules::examine::Interface;

/// Only a recursion through several units has one of them analysed this often.
const MAX_ROUNDS: usize = 32;

struct Linker<'a> {
    run: &'a Run<'a>,
    targets: &'a Targets,
    units: Vec<LinkedUnit>,
    failures: Vec<Failure>,
    is_whole: bool,
    /// Those that were excluded, or could not be read in full.
    unseen: Vec<Unit>,
    applied: Applied,
}

impl<'a> Linker<'a> {
    fn new(run: &'a Run<'a>, selection: &'a Selection, results: Vec<UnitResult>) -> Self {
        let mut linker = Self {
            run,
            targets: &selection.targets,
            units: Vec::new(),
            failures: selection.failures.clone(),
            is_whole: selection.is_whole,
            unseen: selection.excluded.clone(),
            applied: Applied::new(),
        };
        linker.admit(results);
        linker
    }

    fn admit(&mut self, results: Vec<UnitResult>) {
        for UnitResult { unit, record } in results {
            match record {
                Ok(record) => {
                    self.failures.extend(record.shortfall.clone());
                    self.unseen.extend(record.shortfall.as_ref().map(|_| unit.clone()));
                    let (meeting, guarded, invariants) = Default::default();
                    self.units.push(LinkedUnit {
                        unit,
                        record,
                        latest: None,
                        given: None,
                        rounds: 1,
                        meeting,
                        guarded,
                        invariants,
                    });
                }
                Err(failure) => self.fail(&unit, failure),
            }
        }
    }

    fn fail(&mut self, unit: &Unit, mut failure: Failure) {
        if unit.language == Language::Cxx {
            failure.remedy += "; this C++ unit handles memory of the GPU code, and `--exclude` leaves it out";
        }
        self.failures.push(failure);
        self.unseen.push(unit.clone());
    }

    /// False once no unit has anything new to learn.
    fn round(&mut self) -> bool {
        for linked in &mut self.units {
            let Interface { imports, guarded, .. } = &linked.latest.as_ref().unwrap_or(&linked.record.alone).interface;
            let meeting = imports.iter().filter(|it| it.meets_device_memory || self.applied.contains_key(&it.key));
            linked.meeting.extend(meeting.map(|import| import.key));
            linked.guarded.extend(guarded);
        }
        let (run, graph) = (self.run, LinkGraph::new(&self.units, self.targets));
        let find_unit = |id: u64| {
            self.units.iter().find(|linked| unit_id(&linked.unit) == id).map(|linked| (&linked.unit, &linked.record))
        };
        let relink = |(index, linked): (usize, &LinkedUnit)| {
            let input = graph.input_for(index);
            let given = input.digest();
            if given == linked.given || linked.rounds >= MAX_ROUNDS {
                return None;
            }
            let key = run.store.key(&(
                "linked",
                &linked.unit,
                &run.request.policy,
                &linked.record.inputs,
                linked.record.modules,
                given,
            ));
            let compute = || {
                run.analyse_linked(&linked.unit, &linked.record, input, &find_unit)
                    .inspect(|analysis| run.store.put(key, analysis))
            };
            Some((given, run.store.get(key).map_or_else(compute, Ok)))
        };
        let relinked: Vec<_> = self.units.par_iter().enumerate().map(relink).collect();
        let has_learnt = relinked.iter().any(Option::is_some);
        for (linked, relinked) in std::mem::take(&mut self.units).into_iter().zip(relinked) {
            match relinked {
                Some((_, Err(failure))) => self.fail(&linked.unit, failure),
                Some((given, Ok(analysis))) => {
                    self.units.push(LinkedUnit { given, latest: Some(analysis), rounds: linked.rounds + 1, ..linked });
                }
                None => self.units.push(linked),
            }
        }
        has_learnt
    }

    fn includes_one_of(&self, unit: &Unit, files: &[PathBuf]) -> bool {
        let (sources, is_complete) = self.run.scanner.reachable(unit, false);
        !is_complete || sources.iter().any(|source| files.contains(&source.path))
    }

    /// Gives the units their invariants, unless more has to be known first. Returns the plain units that it has read
    /// for that, or None once there is nothing more to learn.
    fn infer(&mut self, plain: &mut PlainUnits) -> Option<Vec<UnitResult>> {
        let inferences = infer(&self.units, &LinkGraph::new(&self.units, self.targets), &self.applied);
        if self.is_whole {
            let known = self.applied.len();
            self.applied.extend(inferences.iter().flat_map(|inference| inference.wanted.clone()));
            let files = inferences.iter().flat_map(|inference| &inference.wrong).flat_map(|(.., files)| files);
            let files: Vec<PathBuf> = files.cloned().collect::<BTreeSet<_>>().into_iter().collect();
            if self.applied.len() > known {
                return Some(Vec::new());
            }
            let results = plain.check_those(self.run, |unit| !files.is_empty() && self.includes_one_of(unit, &files));
            if !results.is_empty() {
                return Some(results);
            }
        }
        let mut has_changed = false;
        for (index, inference) in inferences.into_iter().enumerate() {
            let complete = |(field_use, mut invariant, files): (FieldUse, Invariant, Vec<PathBuf>)| {
                invariant.is_partial |= !self.is_whole || self.unseen.iter().any(|it| self.includes_one_of(it, &files));
                (field_use, invariant)
            };
            let invariants = inference.wrong.into_iter().map(complete).collect();
            let linked = &mut self.units[index];
            has_changed |= linked.rounds < MAX_ROUNDS && digest(&invariants) != digest(&linked.invariants);
            linked.invariants = invariants;
        }
        has_changed.then(Vec::new)
    }

    /// Returns the results of the plain units that it needed.
    fn link(&mut self, mut plain: PlainUnits) -> Vec<UnitResult> {
        let mut needed = Vec::new();
        loop {
            let names = || {
                let names = LinkGraph::new(&self.units, self.targets).names_that_matter();
                names.into_iter().chain(self.applied.values().map(|name| &**name)).collect()
            };
            let mut results = if plain.is_empty() { Vec::new() } else { plain.check_those_naming(self.run, &names()) };
            if results.is_empty() && !self.round() {
                let Some(more) = self.infer(&mut plain) else { return needed };
                results = more;
            }
            needed.extend(results.iter().cloned());
            self.admit(results);
        }
    }
}

/// The plain C++ units that can matter to these results.
pub fn plain_units_for(run: &Run, results: &[UnitResult], selection: &Selection) -> Vec<UnitResult> {
    let mut linker = Linker { is_whole: false, ..Linker::new(run, selection, results.to_vec()) };
    linker.link(PlainUnits::new(selection.plain.clone(), Vec::new()))
}

/// `known` has results of plain C++ units, for use if they turn out to matter.
pub fn finish(run: &Run, results: Vec<UnitResult>, selection: Selection, known: Vec<UnitResult>) -> Outcome {
    let mut linker = Linker::new(run, &selection, results);
    if !linker.units.is_empty() {
        linker.link(PlainUnits::new(selection.plain.clone(), known));
    }
    let Linker { units, mut failures, targets, .. } = linker;
    let (graph, mut tally) = (LinkGraph::new(&units, targets), Tally::default());
    for (index, linked) in units.iter().enumerate() {
        tally.add_findings(&linked.record.local_findings, &graph.around(index));
        tally.add_findings(&linked.analysis().findings, &graph.around(index));
        tally.add_coverage(&linked.analysis().coverage, &graph.around(index));
        graph.ambiguous_calls(index).for_each(|gap| tally.add_gap(gap));
        if linked.rounds >= MAX_ROUNDS {
            tally.add_gap(unsettled(&linked.unit));
        }
    }
    let (findings, coverage) = tally.finish();
    let mut remarks = selection.remarks.clone();
    failures.sort();
    failures.dedup();
    remarks.sort();
    remarks.dedup();
    let sources: FxHashSet<&std::ffi::OsStr> =
        units.iter().flat_map(|linked| &linked.record.sources).map(|path| path.as_os_str()).collect();
    let is_checked = |linked: &&LinkedUnit| linked.unit.language != Language::Cxx && linked.record.shortfall.is_none();
    Outcome {
        findings,
        coverage,
        checked: units.iter().filter(is_checked).count(),
        sources: sources.into_iter().map(Into::into).collect(),
        failures,
        remarks,
    }
}

fn unsettled(unit: &Unit) -> Gap {
    Gap {
        kind: GapKind::Limit,
        location: Location::new(unit.file.canonicalize().unwrap_or_else(|_| unit.file.clone()), 0),
        reason: format!("a recursion through several units was followed through this one only {MAX_ROUNDS} times"),
        help: "describe one of its functions in hipcheck.toml".to_owned(),
    }
}
