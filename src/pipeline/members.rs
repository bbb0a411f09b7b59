//! The checked units as they stand between two rounds of linking, and what they have to tell each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use blake3::Hash;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::record::{Judgement, Record};
use super::resolve::{Membership, Resolver};
use super::tally::Surroundings;
use crate::analysis::memory::{Condition, Evidence, Linkage, Summary};
use crate::cache::digest;
use crate::coverage::{Gap, GapKind};
use crate::facts::{Key, Side};
use crate::finding::Place;
use crate::project::Unit;

pub type Targets = BTreeMap<Unit, BTreeSet<PathBuf>>;

pub struct Member {
    pub unit: Unit,
    pub record: Record,
    /// None while the record's own judgement stands.
    pub latest: Option<Judgement>,
    /// Of the news that it was last judged with.
    pub given: Option<Hash>,
    pub judgements: usize,
    /// The imports that meet device memory. It only grows, so that the rounds end.
    pub meeting: FxHashSet<Key>,
    /// The same for its own functions whose callers matter.
    pub guarded: FxHashSet<Key>,
}

impl Member {
    pub fn judgement(&self) -> &Judgement {
        self.latest.as_ref().unwrap_or(&self.record.judgement)
    }
}

/// What the others tell a unit. A function has several summaries if it has several likely definitions.
#[derive(Default, Serialize)]
pub struct News<'a> {
    summaries: Vec<(Key, Vec<&'a [u8]>)>,
    callers: BTreeMap<Key, Vec<Condition>>,
}

impl News<'_> {
    /// None if there is nothing to tell.
    pub fn digest(&self) -> Option<Hash> {
        (!self.summaries.is_empty() || !self.callers.is_empty()).then(|| digest(self))
    }

    pub fn linkage(&self) -> Linkage {
        let common = |encoded: &[&[u8]]| {
            let decode = |bytes: &&[u8]| postcard::from_bytes(bytes).expect("the cache verifies its entries");
            encoded.iter().map(decode).reduce(|first: Summary, other| first.common_to(&other)).map(Arc::new)
        };
        let summaries = self.summaries.iter().filter_map(|(key, encoded)| Some((*key, common(encoded)?))).collect();
        Linkage { summaries, callers: self.callers.clone().into_iter().collect() }
    }
}

pub struct Project<'a> {
    members: &'a [Member],
    resolver: Resolver<'a>,
    /// By member, then by its functions that other units call: the sides that all those calls have access for.
    callers: Vec<FxHashMap<Key, Vec<Condition>>>,
    publishers: FxHashMap<&'a Evidence, Vec<usize>>,
}

impl<'a> Project<'a> {
    pub fn new(members: &'a [Member], targets: &'a Targets) -> Self {
        static UNKNOWN: BTreeSet<PathBuf> = BTreeSet::new();
        let mut resolver = Resolver { units: Vec::new(), definitions: FxHashMap::default() };
        let mut publishers: FxHashMap<&Evidence, Vec<usize>> = FxHashMap::default();
        for (index, member) in members.iter().enumerate() {
            let Judgement { offers, evidence, .. } = member.judgement();
            let has_main = offers.iter().any(|offer| offer.name == "main");
            let targets = targets.get(&member.unit).unwrap_or(&UNKNOWN);
            resolver.units.push(Membership { unit: &member.unit, targets, has_main });
            offers.iter().for_each(|offer| resolver.definitions.entry(offer.key).or_default().push((index, offer)));
            evidence.iter().for_each(|evidence| publishers.entry(evidence).or_default().push(index));
        }
        let mut project = Self { members, resolver, callers: vec![FxHashMap::default(); members.len()], publishers };
        (0..members.len()).for_each(|caller| project.note_calls(caller));
        project
    }

    fn note_calls(&mut self, caller: usize) {
        for import in &self.members[caller].judgement().imports {
            let grants = |side: &Side| {
                import.conditions.iter().any(|condition| match *condition {
                    Condition::CanAccess(its) => its == *side,
                    Condition::IsSet(flag) => self.around(caller).shows(&Evidence::HoldsAnswer(flag, *side)),
                })
            };
            let conditions: Vec<_> =
                [Side::Host, Side::Device].into_iter().filter(grants).map(Condition::CanAccess).collect();
            // A caller speaks for every configuration of the file that it is linked with.
            let chosen = self.resolver.resolve(caller, import.key);
            let files: Vec<&Path> = chosen.iter().map(|(definer, _)| &*self.members[*definer].unit.file).collect();
            let all = self.resolver.definitions.get(&import.key).into_iter().flatten();
            for (definer, _) in all.filter(|(definer, _)| files.contains(&&*self.members[*definer].unit.file)) {
                let known = self.callers[*definer].entry(import.key).or_insert_with(|| conditions.clone());
                known.retain(|condition| conditions.contains(condition));
            }
        }
    }

    pub fn around(&self, member: usize) -> Around<'_> {
        Around { project: self, member }
    }

    pub fn news_for(&self, index: usize) -> News<'a> {
        let member = &self.members[index];
        let mut news = News::default();
        for import in &member.judgement().imports {
            let definitions = self.resolver.resolve(index, import.key);
            let is_wanted =
                definitions.iter().any(|(_, offer)| offer.involves_gpu || member.meeting.contains(&import.key));
            if is_wanted {
                news.summaries.push((import.key, definitions.iter().map(|(_, offer)| &offer.summary[..]).collect()));
            }
        }
        let matters =
            |(key, conditions): &(&Key, &Vec<Condition>)| !conditions.is_empty() || member.guarded.contains(key);
        news.callers.extend(self.callers[index].iter().filter(matters).map(|(key, all)| (*key, all.clone())));
        news
    }

    /// The functions that a plain C++ unit could call wrongly, or could define in a way that matters.
    pub fn names_that_matter(&self) -> BTreeSet<&'a str> {
        let judgements = || self.members.iter().map(Member::judgement);
        let boundaries =
            judgements().flat_map(|it| &it.offers).filter(|offer| offer.is_boundary).map(|offer| &*offer.name);
        let meeting = judgements().flat_map(|it| &it.imports).filter(|import| import.meets_device_memory);
        let excusing = judgements().flat_map(|it| &it.verdicts).flat_map(|verdict| verdict.unless.iter().flatten());
        let excusing = excusing.filter_map(|evidence| match evidence {
            Evidence::Undefined { key, name } => Some((*key, &**name)),
            _ => None,
        });
        let wanted = meeting.map(|import| (import.key, &*import.name)).chain(excusing);
        let undefined = wanted.filter(|(key, _)| !self.resolver.definitions.contains_key(key)).map(|(_, name)| name);
        boundaries.chain(undefined).filter(|name| *name != "main").collect()
    }

    /// The calls that some of their likely definitions would make a finding of, and others not.
    pub fn ambiguous_calls(&self, index: usize) -> impl Iterator<Item = Gap> {
        self.members[index].judgement().imports.iter().filter_map(move |import| {
            let definitions = self.resolver.resolve(index, import.key);
            let files: BTreeSet<&Path> = definitions.iter().map(|(unit, _)| &*self.members[*unit].unit.file).collect();
            (files.len() > 1 && definitions.iter().any(|(_, offer)| offer.involves_gpu)).then(|| Gap {
                kind: GapKind::Withheld,
                place: Place { file: import.site.file.path.clone(), offset: import.site.offset },
                reason: format!("{} files define `{}`, so only what they all do is checked", files.len(), import.name),
                help: "check each program's units on their own, or `--exclude` the other definitions".to_owned(),
            })
        })
    }
}

pub struct Around<'a> {
    project: &'a Project<'a>,
    member: usize,
}

impl Surroundings for Around<'_> {
    fn calls(&self, function: Key) -> bool {
        self.project.callers[self.member].contains_key(&function)
    }

    fn defines(&self, function: Key) -> bool {
        !self.project.resolver.resolve(self.member, function).is_empty()
    }

    fn shows(&self, evidence: &Evidence) -> bool {
        let units = &self.project.resolver.units;
        let mut publishers = self.project.publishers.get(evidence).into_iter().flatten();
        publishers.any(|publisher| units[self.member].may_be_linked_with(&units[*publisher]))
    }
}
