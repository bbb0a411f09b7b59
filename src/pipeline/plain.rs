//! Decides which plain C++ units can matter, from the names in their text.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::record::UnitResult;
use super::run::Run;
use crate::analysis::directives;
use crate::project::{self, Unit};

pub struct PlainUnits {
    waiting: Vec<Unit>,
    known: Vec<UnitResult>,
    asked: FxHashSet<String>,
}

/// The words that a call or a definition of the function cannot do without: its own name, and that of its class or
/// namespace. A constructor, a destructor or an operator shows only the latter.
fn words_of(name: &str) -> Vec<&str> {
    let parts = name.rsplit("::").take(2).filter(|part| part.chars().all(directives::is_word));
    let mut words: Vec<&str> = parts.collect();
    words.dedup();
    words
}

impl PlainUnits {
    pub fn new(waiting: Vec<Unit>, known: Vec<UnitResult>) -> Self {
        Self { waiting, known, asked: FxHashSet::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Also those that allocate device memory or register the host's.
    pub fn check_those_naming(&mut self, run: &Run, names: &BTreeSet<&str>) -> Vec<UnitResult> {
        let new = names
            .iter()
            .copied()
            .chain(run.models().givers_of_device_memory())
            .filter(|name| self.asked.insert((*name).to_owned()));
        let wanted: Vec<Vec<&str>> = new.map(words_of).filter(|words| !words.is_empty()).collect();
        let words: Vec<&str> = wanted.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
        let Some(searcher) = AhoCorasick::new(&words).ok().filter(|_| !words.is_empty()) else { return Vec::new() };
        let names_one = |unit: &Unit| {
            let text = project::read_source(&unit.file);
            let matches =
                searcher.find_overlapping_iter(&text).filter(|found| directives::stands_alone(&text, found.range()));
            let found: FxHashSet<&str> = matches.map(|found| words[found.pattern()]).collect();
            wanted.iter().any(|words| words.iter().all(|word| found.contains(word)))
        };
        self.check_those(run, names_one)
    }

    pub fn check_those(&mut self, run: &Run, is_wanted: impl Fn(&Unit) -> bool + Sync + Send) -> Vec<UnitResult> {
        let (chosen, rest): (Vec<Unit>, Vec<Unit>) =
            std::mem::take(&mut self.waiting).into_par_iter().partition(is_wanted);
        self.waiting = rest;
        let known = |unit: &Unit| self.known.iter().find(|result| result.unit == *unit).cloned();
        let mut results: Vec<UnitResult> = chosen.iter().filter_map(known).collect();
        results.extend(run.check_all(chosen.into_iter().filter(|unit| known(unit).is_none()).collect()));
        results.sort_by(|first, second| first.unit.cmp(&second.unit));
        results
    }
}
