//! What holds at every call of a function.
//!
//! ```cpp
//! void run_in_place() { twice<<<1, 64>>>(new float[64]); }
//! void run() { if (properties.pageableMemoryAccess) run_in_place(); }
//! ```
//!
//! The lattice is the sets of conditions. A function starts with all of them, and keeps those that each call has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Condition;
use crate::facts::SymbolId;

#[derive(Default)]
pub struct CallGraph {
    /// By caller and callee: what holds at all of those calls.
    calls: FxHashMap<SymbolId, FxHashMap<SymbolId, Vec<Condition>>>,
    called: FxHashSet<SymbolId>,
}

impl CallGraph {
    pub fn add(&mut self, caller: SymbolId, callee: SymbolId, conditions: Vec<Condition>) {
        if caller == callee {
            return;
        }
        self.called.insert(callee);
        let known = self.calls.entry(caller).or_default().entry(callee).or_insert_with(|| conditions.clone());
        known.retain(|condition| conditions.contains(condition));
    }

    pub fn is_called(&self, function: SymbolId) -> bool {
        self.called.contains(&function)
    }

    /// `entries` are the functions that are also reached from outside the graph, with what holds there.
    pub fn conditions(&self, entries: Vec<(SymbolId, Vec<Condition>)>) -> FxHashMap<SymbolId, Vec<Condition>> {
        let mut holding: FxHashMap<SymbolId, Vec<Condition>> = FxHashMap::default();
        let mut pending = entries;
        while let Some((function, arriving)) = pending.pop() {
            let before = holding.get(&function);
            let mut now = before.map_or_else(|| arriving.clone(), Vec::clone);
            now.retain(|condition| arriving.contains(condition));
            if before == Some(&now) {
                continue;
            }
            for (callee, at_call) in self.calls.get(&function).into_iter().flatten() {
                let mut both = [&now[..], at_call].concat();
                both.sort_unstable();
                both.dedup();
                pending.push((*callee, both));
            }
            holding.insert(function, now);
        }
        holding
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::Side;

    #[test]
    fn a_condition_holds_behind_a_call_unless_another_way_leads_there() {
        let asked = || vec![Condition::CanAccess(Side::Device)];
        let mut graph = CallGraph::default();
        for (caller, callee, conditions) in
            [(0, 1, asked()), (1, 2, vec![]), (2, 1, vec![]), (2, 3, vec![]), (0, 3, vec![])]
        {
            graph.add(caller, callee, conditions);
        }
        let holding = graph.conditions(vec![(0, Vec::new())]);
        assert_eq!([0, 1, 2, 3].map(|function| holding[&function].len()), [0, 1, 1, 0]);
    }
}
