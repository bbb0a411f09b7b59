//! What holds at every call of a function.
//!
//! ```cpp
//! void run_in_place() { twice<<<1, 64>>>(new float[64]); }
//! void run() { if (properties.pageableMemoryAccess) run_in_place(); }
//! ```
//!
//! The lattice is the sets of conditions, joined by intersection. The solver runs over the call graph.

use std::collections::BTreeSet;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeRef, Walker};
use rustc_hash::FxHashMap;

use super::evidence::{AccessPath, CallCondition};
use crate::analysis::points_to::{ObjectKind, PathCondition, Value};
use crate::dataflow::Schedule;
use crate::facts::{Side, Signature, SymbolId};

/// The device has said that this side can use the other's memory.
pub fn has_access(condition: &PathCondition, side: Side) -> bool {
    condition.ensures(|it| {
        it.implies_nonzero() && matches!(it.subject.kind(), ObjectKind::AccessProperty(its) if *its == side)
    })
}

/// The side that can use the other's memory wherever the value is not zero.
pub fn answered_side(value: &Value) -> Option<Side> {
    if matches!(value, Value::Undefined | Value::Unknown | Value::Integer(_)) {
        return None;
    }
    let where_nonzero = PathCondition::default().assuming(&value.lies_in(0, 0), false)?;
    [Side::Device, Side::Host].into_iter().find(|side| has_access(&where_nonzero, *side))
}

/// In terms that mean the same outside the function that has this signature.
pub fn conditions_of(condition: &PathCondition, signature: Option<&Signature>) -> Vec<CallCondition> {
    let sides = [Side::Host, Side::Device].into_iter().filter(|side| has_access(condition, *side));
    let flags = condition.constraints().iter().filter(|constraint| constraint.implies_nonzero());
    let flags = flags.filter_map(|constraint| AccessPath::of(&constraint.subject, signature));
    sides.map(CallCondition::CanAccess).chain(flags.map(CallCondition::IsSet)).collect()
}

/// From a caller to a callee, with what holds there. A caller of None is outside the graph.
pub type GuardedCall<'a> = (Option<SymbolId>, SymbolId, &'a [CallCondition]);

/// For each function that is reached from outside.
pub fn at_every_call<'a>(
    calls: impl IntoIterator<Item = GuardedCall<'a>>,
) -> FxHashMap<SymbolId, BTreeSet<CallCondition>> {
    let node = |function: Option<SymbolId>| function.map_or(0, |id| id as u32 + 1);
    let mut graph = DiGraph::<(), &[CallCondition]>::new();
    let outside = graph.add_node(());
    graph.extend_with_edges(calls.into_iter().map(|(caller, callee, held)| (node(caller), node(Some(callee)), held)));
    let mut order: Vec<NodeIndex> = DfsPostOrder::new(&graph, outside).iter(&graph).collect();
    order.reverse();
    let positions: FxHashMap<NodeIndex, usize> = order.iter().copied().zip(0..).collect();
    let calls_from = |caller: usize| graph.edges(order[caller]).map(|call| (positions[&call.target()], *call.weight()));
    let edges = (0..order.len()).flat_map(|caller| calls_from(caller).map(move |(callee, _)| (caller, callee)));
    let holding = Schedule::new(order.len(), edges).solve(vec![(0, BTreeSet::new())], |caller, at_entry, callees| {
        callees
            .extend(calls_from(caller).map(|(callee, held)| (callee, at_entry.iter().chain(held).copied().collect())));
        at_entry
    });
    order.iter().zip(holding).skip(1).filter_map(|(function, held)| Some((function.index() - 1, held?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_holds_behind_a_call_unless_another_way_leads_there() {
        let (asked, plain) = (&[CallCondition::CanAccess(Side::Device)][..], &[][..]);
        let calls = [(0, 1, asked), (1, 2, plain), (2, 1, plain), (2, 3, plain), (0, 3, plain)];
        let inside = calls.map(|(caller, callee, held)| (Some(caller), callee, held));
        let holding = at_every_call(inside.into_iter().chain([(None, 0, plain)]));
        assert_eq!([0, 1, 2, 3].map(|function| holding[&function].len()), [0, 1, 1, 0]);
    }
}
