//! Joins units: each is judged again with the summaries of the other units' functions that it calls.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::judgement::unit_id;
use super::members::{Member, Project, Targets};
use super::plain::PlainUnits;
use super::record::{Judgement, UnitResult};
use super::run::Run;
use super::select::Selection;
use super::tally::Tally;
use crate::coverage::{Gap, GapKind};
use crate::finding::{Failure, Outcome, Place};
use crate::project::{Language, Unit};

/// Only a recursion through several units has one of them judged this often.
const MAX_JUDGEMENTS: usize = 32;

struct Linker<'a> {
    run: &'a Run<'a>,
    targets: &'a Targets,
    members: Vec<Member>,
    failures: Vec<Failure>,
}

impl Linker<'_> {
    fn admit(&mut self, results: Vec<UnitResult>) {
        for UnitResult { unit, record } in results {
            match record {
                Ok(record) => {
                    self.failures.extend(record.shortfall.clone());
                    let (meeting, guarded) = Default::default();
                    self.members.push(Member {
                        unit,
                        record,
                        latest: None,
                        given: None,
                        judgements: 1,
                        meeting,
                        guarded,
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
    }

    /// False once no unit has anything new to learn.
    fn round(&mut self) -> bool {
        for member in &mut self.members {
            let Judgement { imports, offers, .. } = member.latest.as_ref().unwrap_or(&member.record.judgement);
            member.meeting.extend(imports.iter().filter(|import| import.meets_device_memory).map(|import| import.key));
            member.guarded.extend(offers.iter().filter(|offer| offer.is_guarded).map(|offer| offer.key));
        }
        let (run, project) = (self.run, Project::new(&self.members, self.targets));
        let find_unit = |id: u64| {
            self.members.iter().find(|member| unit_id(&member.unit) == id).map(|member| (&member.unit, &member.record))
        };
        let judge = |(index, member): (usize, &Member)| {
            let news = project.news_for(index);
            let given = news.digest();
            if given == member.given || member.judgements >= MAX_JUDGEMENTS {
                return None;
            }
            let key = run.store.key(&(
                "linked",
                &member.unit,
                &run.request.policy,
                &member.record.inputs,
                member.record.facts,
                given,
            ));
            let compute = || {
                run.judge_again(&member.unit, &member.record, &news.linkage(), &find_unit)
                    .inspect(|judgement| run.store.put(key, judgement))
            };
            Some((given, run.store.get(key).map_or_else(compute, Ok)))
        };
        let judged: Vec<_> = self.members.par_iter().enumerate().map(judge).collect();
        let has_learnt = judged.iter().any(Option::is_some);
        for (member, judged) in std::mem::take(&mut self.members).into_iter().zip(judged) {
            match judged {
                Some((_, Err(failure))) => self.fail(&member.unit, failure),
                Some((given, Ok(judgement))) => {
                    self.members.push(Member {
                        given,
                        latest: Some(judgement),
                        judgements: member.judgements + 1,
                        ..member
                    });
                }
                None => self.members.push(member),
            }
        }
        has_learnt
    }

    /// Returns the results of the plain units that it needed.
    fn link(&mut self, mut plain: PlainUnits) -> Vec<UnitResult> {
        let mut needed = Vec::new();
        loop {
            let names = || Project::new(&self.members, self.targets).names_that_matter();
            let results = if plain.is_empty() { Vec::new() } else { plain.check_those_naming(self.run, &names()) };
            let has_grown = !results.is_empty();
            needed.extend(results.iter().cloned());
            self.admit(results);
            if !self.round() && !has_grown {
                return needed;
            }
        }
    }
}

/// The plain C++ units that can matter to these results.
pub fn plain_units_for(run: &Run, results: &[UnitResult], selection: &Selection) -> Vec<UnitResult> {
    let mut linker = Linker { run, targets: &selection.targets, members: Vec::new(), failures: Vec::new() };
    linker.admit(results.to_vec());
    linker.link(PlainUnits::new(selection.plain.clone(), Vec::new()))
}

/// `known` has results of plain C++ units, for use if they turn out to matter.
pub fn finish(run: &Run, results: Vec<UnitResult>, selection: Selection, known: Vec<UnitResult>) -> Outcome {
    let mut linker = Linker { run, targets: &selection.targets, members: Vec::new(), failures: selection.failures };
    linker.admit(results);
    if !linker.members.is_empty() {
        linker.link(PlainUnits::new(selection.plain, known));
    }
    let Linker { members, mut failures, targets, .. } = linker;
    let (project, mut tally) = (Project::new(&members, targets), Tally::default());
    for (index, member) in members.iter().enumerate() {
        tally.add_verdicts(&member.judgement().verdicts, &project.around(index));
        tally.add_coverage(&member.judgement().coverage, &project.around(index));
        project.ambiguous_calls(index).for_each(|gap| tally.add_gap(gap));
        if member.judgements >= MAX_JUDGEMENTS {
            tally.add_gap(unsettled(&member.unit));
        }
    }
    let (findings, coverage) = tally.finish();
    let mut remarks = selection.remarks;
    failures.sort();
    failures.dedup();
    remarks.sort();
    remarks.dedup();
    let sources: FxHashSet<&std::ffi::OsStr> =
        members.iter().flat_map(|member| &member.record.sources).map(|path| path.as_os_str()).collect();
    let is_checked = |member: &&Member| member.unit.language != Language::Cxx && member.record.shortfall.is_none();
    Outcome {
        findings,
        coverage,
        checked: members.iter().filter(is_checked).count(),
        sources: sources.into_iter().map(Into::into).collect(),
        failures,
        remarks,
    }
}

fn unsettled(unit: &Unit) -> Gap {
    Gap {
        kind: GapKind::Limit,
        place: Place { file: unit.file.canonicalize().unwrap_or_else(|_| unit.file.clone()), offset: 0 },
        reason: format!("a recursion through several units was followed through this one only {MAX_JUDGEMENTS} times"),
        help: "describe one of its functions in hipcheck.toml".to_owned(),
    }
}
