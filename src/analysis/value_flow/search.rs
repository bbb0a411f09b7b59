//! Searches the graphs of one program together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, FlowGraph, IndirectCall, Node};
use crate::analysis::points_to::ArgumentSlot;
use crate::dataflow::reachable;

type Adjacent = FxHashMap<Node, Vec<Node>>;

#[derive(Default)]
struct Program {
    forward: Adjacent,
    backward: Adjacent,
    parameter_counts: FxHashMap<u64, usize>,
    calls: Vec<IndirectCall>,
}

fn closure(start: Node, adjacent: &Adjacent, mut follows: impl FnMut(&Node) -> bool) -> FxHashSet<Node> {
    reachable([start], |node, next| next.extend(adjacent.get(node).into_iter().flatten().filter(|it| follows(it))))
}

impl Program {
    fn new<'a>(units: impl Iterator<Item = &'a FlowGraph> + Clone) -> Self {
        let parameter_counts = units.clone().flat_map(|unit| &unit.functions).copied().collect();
        let calls = units.clone().flat_map(|unit| &unit.calls).copied().collect();
        let (mut program, mut aliased) = (Self { parameter_counts, calls, ..Self::default() }, Adjacent::default());
        let edges: FxHashSet<&Edge> = units.clone().flat_map(|unit| &unit.edges).collect();
        for &&Edge { from, to, is_alias } in &edges {
            program.add(from, to);
            aliased.entry(to).or_default().extend(is_alias.then_some(from));
            program.pass_through_unseen_code(from, to);
        }
        // What is stored through a pointer is in all that the pointer came from.
        reachable(units.flat_map(|unit| &unit.written).copied(), |node, next| {
            let sources =
                aliased.get(node).into_iter().flatten().filter(|it| !matches!(it, Node::Code(_) | Node::Unseen));
            next.extend(sources.inspect(|source| program.add(*node, **source)));
        });
        program
    }

    fn add(&mut self, from: Node, to: Node) {
        self.forward.entry(from).or_default().push(to);
        self.backward.entry(to).or_default().push(from);
    }

    /// `set_hook(pin); get_hook()(p);`, where no unit defines the two.
    fn pass_through_unseen_code(&mut self, from: Node, to: Node) {
        let is_undefined = |node| matches!(node, Node::Argument(id, _) if !self.parameter_counts.contains_key(&id));
        let (comes_out, goes_in) = (is_undefined(from), is_undefined(to));
        if goes_in {
            self.add(to, Node::Unseen);
        }
        if comes_out {
            self.add(Node::Unseen, from);
        }
        // A callback may be given another.
        if let Node::Code(function) = from {
            self.parameters(function).for_each(|parameter| self.add(Node::Unseen, parameter));
        }
    }

    fn parameters(&self, function: u64) -> impl Iterator<Item = Node> + use<> {
        let count = self.parameter_counts.get(&function).copied().unwrap_or(0);
        (0..count).map(move |index| Node::Argument(function, ArgumentSlot::Parameter(index)))
    }

    /// The edges into this node that come from calls through pointers. The code that gets to a node of `searched` has
    /// been given before.
    fn by_indirect_calls(&self, node: Node, callers: &Callers, searched: &mut FxHashSet<Node>) -> Vec<Node> {
        let mut sources = Vec::new();
        if let Node::Argument(function, ArgumentSlot::Parameter(_)) = node {
            let holders = closure(Node::Code(function), &self.forward, |_| true);
            let calls = holders.iter().filter_map(|holder| callers.by_callee.get(holder)).flatten();
            sources.extend(calls.map(|call| call.arguments));
        }
        for call in callers.by_result.get(&node).into_iter().flatten() {
            let result =
                |code| if let Node::Code(id) = code { Some(Node::Argument(id, ArgumentSlot::Result)) } else { None };
            sources
                .extend(closure(call.callee, &self.backward, |it| searched.insert(*it)).into_iter().filter_map(result));
        }
        sources
    }
}

#[derive(Default)]
struct Callers<'a> {
    by_callee: FxHashMap<Node, Vec<&'a IndirectCall>>,
    by_result: FxHashMap<Node, Vec<&'a IndirectCall>>,
}

/// The nodes whose values may get to a call that registers or queries memory.
pub fn reaching_registration<'a>(units: impl Iterator<Item = &'a FlowGraph> + Clone) -> FxHashSet<Node> {
    if !units.clone().flat_map(|unit| &unit.edges).any(|edge| edge.to == Node::Registered) {
        return FxHashSet::default();
    }
    let (program, mut callers) = (Program::new(units), Callers::default());
    for call in &program.calls {
        callers.by_callee.entry(call.callee).or_default().push(call);
        call.result.into_iter().for_each(|result| callers.by_result.entry(result).or_default().push(call));
    }
    let mut searched = FxHashSet::from_iter([Node::Unseen]);
    // Only code is followed through what is unseen. That a pointer went in says nothing of one that comes out.
    reachable([Node::Registered], |node, next| {
        next.extend(program.backward.get(node).into_iter().flatten().filter(|it| **it != Node::Unseen));
        next.extend(program.by_indirect_calls(*node, &callers, &mut searched));
    })
}
