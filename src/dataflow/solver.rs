//! Finds the fixed point of a forward analysis over a graph whose nodes are numbered in reverse postorder.
//!
//! Code outside loops is visited once. Each outermost loop is swept until the states at its heads settle, before
//! anything after it is visited, so a row of loops costs the sum of them.

use std::collections::BTreeSet;
use std::mem::take;
use std::ops::Range;

/// The sweeps over a loop after which widening begins.
const SWEEPS_BEFORE_WIDENING: usize = 4;

pub trait Lattice: Clone + PartialEq {
    /// What holds on either of two paths.
    fn join(&self, other: &Self) -> Self;

    /// The same for one or more, in the order in which they arrived.
    fn join_all(states: Vec<Self>) -> Option<Self> {
        states.into_iter().reduce(|joined, state| joined.join(&state))
    }

    /// At the head of a loop, with a state from a later iteration. With `widen`, repeating this must soon settle.
    fn join_iteration(&self, later: &Self, _widen: bool) -> Self {
        self.join(later)
    }
}

/// What holds on every path: an element survives a join only if both sides have it.
impl<T: Clone + Ord> Lattice for BTreeSet<T> {
    fn join(&self, other: &Self) -> Self {
        self & other
    }
}

/// A loop did not settle within its budget of sweeps.
#[derive(Debug, PartialEq, Eq)]
pub struct Exhausted;

/// A graph's loops.
pub struct Schedule {
    node_count: usize,
    /// The outermost ones, in order.
    loops: Vec<Range<usize>>,
    heads: BTreeSet<usize>,
}

/// States, each with the node that it goes to.
type Arrivals<State> = Vec<(usize, State)>;

impl Schedule {
    pub fn new(node_count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut spans: Vec<_> =
            edges.into_iter().filter(|(from, to)| to <= from).map(|(from, to)| to..from + 1).collect();
        spans.sort_unstable_by_key(|span| span.start);
        let heads = spans.iter().map(|span| span.start).collect();
        let mut loops: Vec<Range<usize>> = Vec::new();
        for span in spans {
            match loops.last_mut() {
                Some(outer) if span.start < outer.end => outer.end = outer.end.max(span.end),
                _ => loops.push(span),
            }
        }
        Self { node_count, loops, heads }
    }

    /// `transfer` is given a node and the state before it, adds the states after it, and returns an output. The result
    /// has each node's output for its settled state, or None if nothing gets there.
    pub fn solve<State: Lattice, Output>(
        &self,
        entries: Arrivals<State>,
        transfer: impl FnMut(usize, State, &mut Arrivals<State>) -> Output,
    ) -> Vec<Option<Output>> {
        self.solve_within(usize::MAX, entries, transfer).expect("there is no budget to exhaust")
    }

    /// The same for a lattice that may not settle, with a budget of sweeps for each loop.
    pub fn solve_within<State: Lattice, Output>(
        &self,
        max_sweeps: usize,
        entries: Arrivals<State>,
        mut transfer: impl FnMut(usize, State, &mut Arrivals<State>) -> Output,
    ) -> Result<Vec<Option<Output>>, Exhausted> {
        let mut arriving: Vec<Vec<State>> = vec![Vec::new(); self.node_count];
        let mut outputs = Vec::with_capacity(self.node_count);
        let (mut leaving, mut loops) = (entries, self.loops.iter().peekable());
        while outputs.len() < self.node_count {
            leaving.drain(..).for_each(|(node, state)| arriving[node].push(state));
            let node = outputs.len();
            if let Some(nodes) = loops.next_if(|nodes| nodes.start == node) {
                let mut nest = LoopNest::new(self, nodes.clone(), &mut arriving);
                let settled =
                    (0..max_sweeps).find_map(|sweep| nest.sweep(sweep >= SWEEPS_BEFORE_WIDENING, &mut transfer));
                let (own_outputs, exits) = settled.ok_or(Exhausted)?;
                outputs.extend(own_outputs);
                leaving = exits;
            } else {
                outputs
                    .push(State::join_all(take(&mut arriving[node])).map(|state| transfer(node, state, &mut leaving)));
            }
        }
        Ok(outputs)
    }
}

/// An outermost loop with those inside it. Its vectors count from its first node.
struct LoopNest<'a, State> {
    schedule: &'a Schedule,
    nodes: Range<usize>,
    from_outside: Vec<Vec<State>>,
    /// At each head, the join of all iterations so far.
    carried: Vec<Option<State>>,
}

impl<'a, State: Lattice> LoopNest<'a, State> {
    fn new(schedule: &'a Schedule, nodes: Range<usize>, arriving: &mut [Vec<State>]) -> Self {
        let from_outside = arriving[nodes.clone()].iter_mut().map(take).collect();
        Self { schedule, from_outside, carried: vec![None; nodes.len()], nodes }
    }

    /// The outputs and the states that leave the nest, if no head has changed.
    fn sweep<Output>(
        &mut self,
        widen: bool,
        transfer: &mut impl FnMut(usize, State, &mut Arrivals<State>) -> Output,
    ) -> Option<(Vec<Option<Output>>, Arrivals<State>)> {
        let mut arriving = self.from_outside.clone();
        let mut at_heads: Vec<Option<State>> = vec![None; self.nodes.len()];
        let (mut outputs, mut successors, mut exits, mut is_settled) = (Vec::new(), Vec::new(), Vec::new(), true);
        for (index, node) in self.nodes.clone().enumerate() {
            let state = match (State::join_all(take(&mut arriving[index])), &self.carried[index]) {
                (Some(first), Some(later)) => Some(first.join_iteration(later, false)),
                (first, later) => first.or_else(|| later.clone()),
            };
            if self.schedule.heads.contains(&node) {
                at_heads[index] = state.clone();
            }
            outputs.push(state.map(|state| transfer(node, state, &mut successors)));
            for (target, state) in successors.drain(..) {
                let target_index = target - self.nodes.start;
                if target >= self.nodes.end {
                    exits.push((target, state));
                } else if target > node {
                    arriving[target_index].push(state);
                } else {
                    let before = at_heads[target_index].take();
                    let after = Some(before.as_ref().map_or(state.clone(), |it| it.join_iteration(&state, widen)));
                    is_settled &= after == before;
                    (self.carried[target_index], at_heads[target_index]) = (after.clone(), after);
                }
            }
        }
        is_settled.then_some((outputs, exits))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::dataflow::reachable;

    /// With sets that keep what every path has, the nodes passed so far are the dominators.
    fn dominators(count: usize, edges: &[(usize, usize)]) -> (Vec<Option<BTreeSet<usize>>>, usize) {
        let mut visits = 0;
        let schedule = Schedule::new(count, edges.iter().copied());
        let outputs = schedule.solve(vec![(0, BTreeSet::new())], |node, mut passed, successors| {
            visits += 1;
            passed.insert(node);
            successors.extend(edges.iter().filter(|(from, _)| *from == node).map(|(_, to)| (*to, passed.clone())));
            passed
        });
        (outputs, visits)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]
        #[test]
        fn dominators_are_the_nodes_without_which_there_is_no_path(edges in prop::collection::vec((0..9usize, 0..9usize), 0..24)) {
            let reached_without = |cut: usize| reachable((cut != 0).then_some(0), |node, next| {
                next.extend(edges.iter().filter(|(from, to)| from == node && *to != cut).map(|(_, to)| *to));
            });
            for (node, found) in dominators(9, &edges).0.into_iter().enumerate() {
                let expected = || (0..9).filter(|cut| !reached_without(*cut).contains(&node)).collect();
                prop_assert_eq!(found, reached_without(usize::MAX).contains(&node).then(expected));
            }
        }
    }

    #[test]
    fn a_row_of_loops_costs_the_sum_of_them() {
        let edges: Vec<_> = (0..100).flat_map(|node| [(node, node), (node, node + 1)]).collect();
        assert_eq!(dominators(101, &edges).1, 101);
    }

    #[derive(Clone, Debug, PartialEq)]
    struct Largest<const WIDENS: bool>(u32);

    impl<const WIDENS: bool> Lattice for Largest<WIDENS> {
        fn join(&self, other: &Self) -> Self {
            Self(self.0.max(other.0))
        }

        fn join_iteration(&self, later: &Self, widen: bool) -> Self {
            if WIDENS && widen && later.0 > self.0 { Self(u32::MAX) } else { self.join(later) }
        }
    }

    fn count_up<const WIDENS: bool>() -> Result<Vec<Option<u32>>, Exhausted> {
        Schedule::new(1, [(0, 0)]).solve_within(20, vec![(0, Largest::<WIDENS>(0))], |_, Largest(count), successors| {
            successors.push((0, Largest(count.saturating_add(1))));
            count
        })
    }

    #[test]
    fn a_counter_settles_by_widening_or_exhausts_the_budget() {
        assert_eq!(count_up::<true>(), Ok(vec![Some(u32::MAX)]));
        assert_eq!(count_up::<false>(), Err(Exhausted));
    }
}
