//! Joins units: each is judged again with the summaries of the other units' functions that it calls.

use std::collections::BTreeSet;
use std::sync::Arc;

use blake3::Hash;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::judge;
use super::plain::PlainUnits;
use super::record::{Judgement, Offer, Record, UnitResult};
use super::run::Run;
use super::select::Selection;
use crate::analysis::memory::{Doubts, Imports};
use crate::cache::digest;
use crate::facts::Key;
use crate::finding::{Failure, Outcome};
use crate::project::{Language, Unit};

/// Each round takes a pointer through one more file.
const MOST_ROUNDS: usize = 8;

struct Member {
    unit: Unit,
    record: Record,
    /// None while the record's own judgement stands.
    latest: Option<Judgement>,
    /// Of the summaries that it was last judged with.
    given: Option<Hash>,
    /// The imports that meet device memory. It only grows, so that the rounds end.
    meeting: FxHashSet<Key>,
}

impl Member {
    fn judgement(&self) -> &Judgement {
        self.latest.as_ref().unwrap_or(&self.record.judgement)
    }
}

#[derive(Default)]
struct Linker {
    members: Vec<Member>,
    failures: Vec<Failure>,
    remarks: Vec<String>,
}

type Offers<'a> = FxHashMap<Key, Vec<(&'a Member, &'a Offer)>>;

/// Several programs in one database may each define a function. The one beside the caller is taken, if there is one.
fn choose<'a>(caller: &Member, offers: &[(&Member, &'a Offer)]) -> Option<&'a Offer> {
    let agreed = |offers: Vec<&'a Offer>| {
        offers.first().copied().filter(|first| offers.iter().all(|other| other.summary == first.summary))
    };
    let beside = offers.iter().filter(|(member, _)| member.unit.file.parent() == caller.unit.file.parent());
    agreed(offers.iter().map(|(_, offer)| *offer).collect())
        .or_else(|| agreed(beside.map(|(_, offer)| *offer).collect()))
}

impl Linker {
    fn admit(&mut self, results: Vec<UnitResult>) {
        for UnitResult { unit, record } in results {
            match record {
                Ok(record) => {
                    self.members.push(Member { unit, record, latest: None, given: None, meeting: FxHashSet::default() })
                }
                Err(failure) => self.fail(&unit, failure),
            }
        }
    }

    fn fail(&mut self, unit: &Unit, failure: Failure) {
        if unit.language == Language::Cxx {
            let cause = failure.cause.lines().next().unwrap_or_default();
            self.remarks
                .push(format!("pointers are not followed through the C++ unit {}: {cause}", unit.file.display()));
        } else {
            self.failures.push(failure);
        }
    }

    fn offers(&self) -> Offers<'_> {
        let mut offers = Offers::default();
        for member in &self.members {
            member
                .judgement()
                .offers
                .iter()
                .for_each(|offer| offers.entry(offer.key).or_default().push((member, offer)));
        }
        offers
    }

    /// The functions that a plain C++ unit could call wrongly, or could define for a caller with device memory.
    fn names_that_matter(&self) -> BTreeSet<&str> {
        let offers = self.offers();
        let boundaries =
            offers.values().flatten().filter(|(_, offer)| offer.is_boundary).map(|(_, offer)| offer.name.as_str());
        let imports = self.members.iter().flat_map(|member| &member.judgement().imports);
        let undefined = imports.filter(|import| import.meets_device_memory && !offers.contains_key(&import.key));
        boundaries.chain(undefined.map(|import| import.name.as_str())).filter(|name| *name != "main").collect()
    }

    /// False once no unit has anything new to learn.
    fn round(&mut self, run: &Run) -> bool {
        for member in &mut self.members {
            let meeting =
                member.judgement().imports.iter().filter(|import| import.meets_device_memory).map(|import| import.key);
            member.meeting = meeting.chain(member.meeting.iter().copied()).collect();
        }
        let offers = self.offers();
        let judge = |member: &Member| {
            let chosen =
                member.judgement().imports.iter().filter_map(|import| choose(member, offers.get(&import.key)?));
            let wanted: Vec<(Key, &[u8])> = chosen
                .filter(|offer| offer.involves_gpu || member.meeting.contains(&offer.key))
                .map(|offer| (offer.key, &offer.summary[..]))
                .collect();
            let given = Some(digest(&wanted)).filter(|given| !wanted.is_empty() && Some(*given) != member.given)?;
            let key = run.store.key(&("linked", &member.unit, &run.request.policy, member.record.facts, given));
            let compute = || {
                let imports: Imports = wanted
                    .iter()
                    .filter_map(|(key, summary)| Some((*key, Arc::new(postcard::from_bytes(summary).ok()?))))
                    .collect();
                run.judge_again(&member.unit, &member.record, &imports)
                    .inspect(|judgement| run.store.put(key, judgement))
            };
            Some((given, run.store.get(key).map_or_else(compute, Ok)))
        };
        let judged: Vec<_> = self.members.par_iter().map(judge).collect();
        let has_learnt = judged.iter().any(Option::is_some);
        for (mut member, judged) in std::mem::take(&mut self.members).into_iter().zip(judged) {
            match judged {
                Some((_, Err(failure))) => self.fail(&member.unit, failure),
                Some((given, Ok(judgement))) => {
                    (member.given, member.latest) = (Some(given), Some(judgement));
                    self.members.push(member);
                }
                None => self.members.push(member),
            }
        }
        has_learnt
    }

    /// Returns the results of the plain units that it needed.
    fn link(&mut self, run: &Run, mut plain: PlainUnits) -> Vec<UnitResult> {
        let mut needed = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let results = plain.check_those_naming(run, &self.names_that_matter());
            let has_grown = !results.is_empty();
            needed.extend(results.iter().cloned());
            self.admit(results);
            if !self.round(run) && !has_grown {
                break;
            }
        }
        needed
    }
}

/// The plain C++ units that can matter to these results.
pub fn plain_units_for(run: &Run, results: &[UnitResult], plain: Vec<Unit>) -> Vec<UnitResult> {
    let mut linker = Linker::default();
    linker.admit(results.to_vec());
    linker.link(run, PlainUnits::new(plain, Vec::new()))
}

/// `known` has results of plain C++ units, for use if they turn out to matter.
pub fn finish(run: &Run, results: Vec<UnitResult>, selection: Selection, known: Vec<UnitResult>) -> Outcome {
    let mut linker = Linker { failures: selection.failures, remarks: selection.remarks, ..Linker::default() };
    linker.admit(results);
    if !linker.members.is_empty() {
        linker.link(run, PlainUnits::new(selection.plain, known));
    }
    let Linker { members, mut failures, mut remarks } = linker;
    let judgements = || members.iter().map(Member::judgement);
    let called: FxHashSet<Key> =
        judgements().flat_map(|judgement| &judgement.imports).map(|import| import.key).collect();
    let doubts = judgements().map(|judgement| judgement.doubts).fold(Doubts::default(), Doubts::or);
    failures.sort();
    failures.dedup();
    remarks.sort();
    remarks.dedup();
    let sources: FxHashSet<&std::ffi::OsStr> =
        members.iter().flat_map(|member| &member.record.sources).map(|path| path.as_os_str()).collect();
    Outcome {
        findings: judge::merge(judgements().flat_map(|judgement| judgement.verdicts.iter().cloned()), &called, doubts),
        checked: members.iter().filter(|member| member.unit.language != Language::Cxx).count(),
        sources: sources.into_iter().map(Into::into).collect(),
        failures,
        remarks,
    }
}
