//! What a graph leads to.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashSet;

/// The starts and all that they lead to. `visit` sees each node once, the nearest first, and adds its successors.
pub fn reachable<Node: Clone + Eq + Hash>(
    starts: impl IntoIterator<Item = Node>,
    mut visit: impl FnMut(&Node, &mut Vec<Node>),
) -> FxHashSet<Node> {
    let (mut found, mut queue, mut next) = (FxHashSet::default(), VecDeque::new(), Vec::from_iter(starts));
    loop {
        queue.extend(next.drain(..).filter(|node| found.insert(node.clone())));
        let Some(node) = queue.pop_front() else { return found };
        visit(&node, &mut next);
    }
}
