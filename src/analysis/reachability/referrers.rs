//! The references, backwards.

use rustc_hash::FxHashSet;

use crate::dataflow::reachable;
use crate::facts::{Facts, Reference, SymbolId};

/// Who refers to each symbol, and by which of their references.
pub struct Referrers(Vec<Vec<(SymbolId, usize)>>);

impl Referrers {
    pub fn new(facts: &Facts) -> Self {
        let mut users = vec![Vec::new(); facts.symbols.len()];
        for (user, body) in facts.definitions() {
            for (index, reference) in body.references.iter().enumerate() {
                users[reference.to].push((user, index));
            }
        }
        Self(users)
    }

    pub fn of<'a>(&'a self, facts: &'a Facts, symbol: SymbolId) -> impl Iterator<Item = (SymbolId, &'a Reference)> {
        self.0[symbol].iter().map(|(user, index)| (*user, &facts.references(*user)[*index]))
    }

    /// The goals, and whatever leads to one without passing a symbol that `stops`.
    pub fn leading_to(
        &self,
        goals: impl Iterator<Item = SymbolId>,
        stops: impl Fn(SymbolId) -> bool,
    ) -> FxHashSet<SymbolId> {
        reachable(goals, |&symbol, users| {
            if !stops(symbol) {
                users.extend(self.0[symbol].iter().map(|(user, _)| *user));
            }
        })
    }

    pub fn leading_to_kernels(&self, facts: &Facts) -> FxHashSet<SymbolId> {
        self.leading_to((0..facts.symbols.len()).filter(|symbol| facts.symbols[*symbol].kernel().is_some()), |_| false)
    }
}
