//! The checked units as they stand between two rounds of linking, and what they have to tell each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use blake3::Hash;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::record::{Record, UnitAnalysis};
use super::resolve::{Membership, Resolver};
use super::tally::OtherUnits;
use crate::analysis::residency::{CallCondition, Evidence, FieldUse, Invariant};
use crate::analysis::value_flow::{Node, reaching_registration};
use crate::cache::digest;
use crate::coverage::{Gap, GapKind};
use crate::facts::{Key, Side};
use crate::project::Unit;
use crate::rules::examine::Interface;
use crate::sync::Memo;

/// A unit whose input has changed this often is most likely part of a recursion through several.
const ROUNDS_BEFORE_WIDENING: usize = 12;

pub type Targets = BTreeMap<Unit, BTreeSet<PathBuf>>;

pub struct LinkedUnit {
    pub unit: Unit,
    pub record: Record,
    /// None while the record's own analysis stands.
    pub latest: Option<UnitAnalysis>,
    /// Of the input that it was last analysed with.
    pub given: Option<Hash>,
    pub rounds: usize,
    /// The imports that meet device memory. It only grows, so that the rounds end.
    pub meeting: FxHashSet<Key>,
    /// The same for its own functions whose callers matter.
    pub guarded: FxHashSet<Key>,
    pub invariants: BTreeMap<FieldUse, Invariant>,
}

impl LinkedUnit {
    pub fn analysis(&self) -> &UnitAnalysis {
        self.latest.as_ref().unwrap_or(&self.record.alone)
    }

    pub fn interface(&self) -> &Interface {
        &self.analysis().interface
    }
}

/// What the others tell a unit. A function has several summaries if it has several likely definitions.
#[derive(Default, Serialize, Deserialize)]
pub struct LinkInput {
    pub summaries: Vec<(Key, Vec<ByteBuf>)>,
    pub callers: BTreeMap<Key, Vec<CallCondition>>,
    pub invariants: BTreeMap<FieldUse, Invariant>,
    pub is_widened: bool,
    pub wants_value_flow: bool,
}

impl LinkInput {
    /// None if there is nothing to tell.
    pub fn digest(&self) -> Option<Hash> {
        let is_empty = self.summaries.is_empty() && self.callers.is_empty() && self.invariants.is_empty();
        (!is_empty || self.wants_value_flow).then(|| digest(self))
    }
}

pub struct LinkGraph<'a> {
    units: &'a [LinkedUnit],
    resolver: Resolver<'a>,
    /// By unit, then by its functions that other units call: the sides that all those calls have access for.
    callers: Vec<FxHashMap<Key, Vec<CallCondition>>>,
    publishers: FxHashMap<&'a Evidence, Vec<usize>>,
    wants_value_flow: bool,
    registered: Memo<Option<usize>, Arc<FxHashSet<Node>>>,
}

impl<'a> LinkGraph<'a> {
    pub fn new(units: &'a [LinkedUnit], targets: &'a Targets) -> Self {
        static UNKNOWN: BTreeSet<PathBuf> = BTreeSet::new();
        let mut resolver = Resolver { units: Vec::new(), definitions: FxHashMap::default() };
        let mut publishers: FxHashMap<&Evidence, Vec<usize>> = FxHashMap::default();
        for (index, linked) in units.iter().enumerate() {
            let Interface { exports, evidence, .. } = linked.interface();
            let has_main = exports.iter().any(|export| export.name == "main");
            let targets = targets.get(&linked.unit).unwrap_or(&UNKNOWN);
            resolver.units.push(Membership { unit: &linked.unit, targets, has_main });
            exports.iter().for_each(|export| resolver.definitions.entry(export.key).or_default().push((index, export)));
            evidence.iter().for_each(|evidence| publishers.entry(evidence).or_default().push(index));
        }
        let wants_value_flow = units.iter().any(|linked| linked.interface().value_flow.is_some());
        let callers = vec![FxHashMap::default(); units.len()];
        let mut graph = Self { units, resolver, callers, publishers, wants_value_flow, registered: Memo::default() };
        (0..units.len()).for_each(|caller| graph.note_calls(caller));
        graph
    }

    fn note_calls(&mut self, caller: usize) {
        for import in &self.units[caller].interface().imports {
            let grants = |side: &Side| {
                import.conditions.iter().any(|condition| match *condition {
                    CallCondition::CanAccess(its) => its == *side,
                    CallCondition::IsSet(flag) => self.around(caller).shows(&Evidence::HoldsAnswer(flag, *side)),
                })
            };
            let conditions: Vec<_> =
                [Side::Host, Side::Device].into_iter().filter(grants).map(CallCondition::CanAccess).collect();
            // A caller speaks for every configuration of the file that it is linked with.
            let chosen = self.resolver.resolve(caller, import.key);
            let files: Vec<&Path> = chosen.iter().map(|(definer, _)| &*self.units[*definer].unit.file).collect();
            let all = self.resolver.definitions.get(&import.key).into_iter().flatten();
            for (definer, _) in all.filter(|(definer, _)| files.contains(&&*self.units[*definer].unit.file)) {
                let known = self.callers[*definer].entry(import.key).or_insert_with(|| conditions.clone());
                known.retain(|condition| conditions.contains(condition));
            }
        }
    }

    pub fn may_be_linked(&self, first: usize, second: usize) -> bool {
        self.resolver.units[first].may_be_linked_with(&self.resolver.units[second])
    }

    /// Equal for units that may be linked with the same others. Only one with `main` sees less than the rest do.
    pub fn view_of(&self, unit: usize) -> Option<usize> {
        self.resolver.units[unit].has_main.then_some(unit)
    }

    pub fn around(&self, unit: usize) -> UnitsAround<'_> {
        UnitsAround { graph: self, unit }
    }

    pub fn input_for(&self, index: usize) -> LinkInput {
        let linked = &self.units[index];
        let mut input = LinkInput {
            is_widened: linked.rounds > ROUNDS_BEFORE_WIDENING,
            wants_value_flow: self.wants_value_flow,
            invariants: linked.invariants.clone(),
            ..LinkInput::default()
        };
        for import in &linked.interface().imports {
            let definitions = self.resolver.resolve(index, import.key);
            let is_wanted =
                definitions.iter().any(|(_, export)| export.involves_gpu || linked.meeting.contains(&import.key));
            if is_wanted {
                input
                    .summaries
                    .push((import.key, definitions.iter().map(|(_, export)| export.summary.clone()).collect()));
            }
        }
        let matters =
            |(key, conditions): &(&Key, &Vec<CallCondition>)| !conditions.is_empty() || linked.guarded.contains(key);
        input.callers.extend(self.callers[index].iter().filter(matters).map(|(key, all)| (*key, all.clone())));
        input
    }

    /// The functions that a plain C++ unit could call wrongly, or could define in a way that matters.
    pub fn names_that_matter(&self) -> BTreeSet<&'a str> {
        let interfaces = || self.units.iter().map(LinkedUnit::interface);
        let boundaries =
            interfaces().flat_map(|it| &it.exports).filter(|export| export.is_boundary).map(|export| &*export.name);
        let meeting = interfaces().flat_map(|it| &it.imports).filter(|import| import.meets_device_memory);
        let exempting = self.units.iter().flat_map(|it| &it.analysis().findings).flat_map(|pending| &pending.unless);
        let exempting = exempting.filter_map(|evidence| match evidence {
            Evidence::Undefined { key, name } => Some((*key, &**name)),
            _ => None,
        });
        let wanted = meeting.map(|import| (import.key, &*import.name)).chain(exempting);
        let undefined = wanted.filter(|(key, _)| !self.resolver.definitions.contains_key(key)).map(|(_, name)| name);
        boundaries.chain(undefined).filter(|name| *name != "main").collect()
    }

    /// The calls that some of their likely definitions would make a finding of, and others not.
    pub fn ambiguous_calls(&self, index: usize) -> impl Iterator<Item = Gap> {
        self.units[index].interface().imports.iter().filter_map(move |import| {
            let definitions = self.resolver.resolve(index, import.key);
            let files: BTreeSet<&Path> = definitions.iter().map(|(unit, _)| &*self.units[*unit].unit.file).collect();
            (files.len() > 1 && definitions.iter().any(|(_, export)| export.involves_gpu)).then(|| Gap {
                kind: GapKind::Withheld,
                location: import.location.clone(),
                reason: format!("{} files define `{}`, so only what they all do is checked", files.len(), import.name),
                help: "check each program's units on their own, or `--exclude` the other definitions".to_owned(),
            })
        })
    }
}

pub struct UnitsAround<'a> {
    graph: &'a LinkGraph<'a>,
    unit: usize,
}

impl OtherUnits for UnitsAround<'_> {
    fn calls(&self, function: Key) -> bool {
        self.graph.callers[self.unit].contains_key(&function)
    }

    fn defines(&self, function: Key) -> bool {
        !self.graph.resolver.resolve(self.unit, function).is_empty()
    }

    fn flows_to_registration(&self, node: Node) -> bool {
        let (graph, all) = (self.graph, self.graph.units.iter().enumerate());
        let linked = all.filter(|(other, _)| graph.may_be_linked(self.unit, *other));
        let search = || Arc::new(reaching_registration(linked.flat_map(|(_, it)| &it.interface().value_flow)));
        graph.registered.get(&graph.view_of(self.unit), search).contains(&node)
    }

    fn shows(&self, evidence: &Evidence) -> bool {
        let mut publishers = self.graph.publishers.get(evidence).into_iter().flatten();
        publishers.any(|publisher| self.graph.may_be_linked(self.unit, *publisher))
    }
}
