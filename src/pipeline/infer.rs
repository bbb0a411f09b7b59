//! Finds the uses of fields that the whole project's assignments make wrong, once the summaries have settled.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::link_graph::{LinkGraph, LinkedUnit};
use super::tally::OtherUnits;
use crate::analysis::residency::{FieldUse, Fields, Functions, Invariant, Verdict};
use crate::facts::Key;

/// The functions whose summaries every caller is given, with their names.
pub type Applied = BTreeMap<Key, Arc<str>>;

/// What one unit's uses have come to.
#[derive(Default)]
pub struct Inference {
    /// Each with the files that declare its fields.
    pub wrong: Vec<(FieldUse, Invariant, Vec<PathBuf>)>,
    pub wanted: Applied,
}

struct Program<'a> {
    graph: &'a LinkGraph<'a>,
    unit: usize,
    applied: &'a Applied,
}

impl Functions for Program<'_> {
    fn may_see(&self, unit: usize) -> bool {
        self.graph.may_be_linked(self.unit, unit)
    }

    fn is_defined(&self, caller: usize, function: Key) -> bool {
        self.graph.around(caller).defines(function)
    }

    fn is_called_elsewhere(&self, definer: usize, function: Key) -> bool {
        self.graph.around(definer).calls(function)
    }

    fn is_applied(&self, function: Key) -> bool {
        self.applied.contains_key(&function)
    }
}

/// By unit.
pub fn infer(units: &[LinkedUnit], graph: &LinkGraph, applied: &Applied) -> Vec<Inference> {
    let fields = Fields::new(units.iter().map(|linked| &linked.interface().fields));
    let mut askers = FxHashMap::default();
    for (unit, linked) in units.iter().enumerate() {
        askers.extend(linked.interface().fields.uses.iter().map(|field_use| ((graph.view_of(unit), *field_use), unit)));
    }
    let judge = |(question, unit): ((Option<usize>, FieldUse), usize)| {
        (question, fields.judge(question.1, &Program { graph, unit, applied }))
    };
    let verdicts: FxHashMap<_, Verdict> = askers.into_par_iter().map(judge).collect();
    let inference = |(unit, linked): (usize, &LinkedUnit)| {
        let mut inference = Inference::default();
        for field_use in &linked.interface().fields.uses {
            match &verdicts[&(graph.view_of(unit), *field_use)] {
                Verdict::Silent => {}
                Verdict::Wants(functions) => {
                    inference.wanted.extend(functions.iter().map(|it| (it.key, it.name.clone())))
                }
                Verdict::Wrong(invariant, files) => {
                    let files = files.iter().map(|file| file.path.clone()).collect();
                    inference.wrong.push((*field_use, invariant.clone(), files));
                }
            }
        }
        inference
    };
    units.iter().enumerate().map(inference).collect()
}
