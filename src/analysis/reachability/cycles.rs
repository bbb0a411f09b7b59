//! The functions that may call each other.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::analysis::pass::Pass;
use crate::facts::{ReferenceKind, SymbolId};

/// The strongly connected components, of two lowered functions or more.
pub struct Cycles {
    by_member: FxHashMap<SymbolId, usize>,
    members: Vec<Vec<SymbolId>>,
}

impl Cycles {
    pub fn new(pass: &Pass) -> Self {
        let is_lowered = |id: SymbolId| pass.module.is_lowered(id);
        let mut calls = Vec::new();
        for (caller, body) in pass.facts.definitions().filter(|(id, _)| is_lowered(*id)) {
            // A function whose address is passed on may be called by a summary of the callee that knows it.
            let may_call = body.references.iter().filter(|it| !it.dead && it.kind != ReferenceKind::VirtualCall);
            calls.extend(may_call.filter(|it| is_lowered(it.to)).map(|it| (caller as u32, it.to as u32)));
        }
        let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(calls));
        let in_order = |component: Vec<NodeIndex>| pass.sorted(component.into_iter().map(NodeIndex::index).collect());
        let members: Vec<_> = components.into_iter().filter(|component| component.len() > 1).map(in_order).collect();
        let by_member =
            members.iter().enumerate().flat_map(|(cycle, all)| all.iter().map(move |id| (*id, cycle))).collect();
        Self { by_member, members }
    }

    /// The cycle that a function is in, in the order of the sources. Each is given only once.
    pub fn take(&mut self, function: SymbolId) -> Vec<SymbolId> {
        self.by_member.get(&function).map(|cycle| std::mem::take(&mut self.members[*cycle])).unwrap_or_default()
    }
}
