//! The solver, for a rule that follows one function instruction by instruction.

use super::{Lattice, Schedule};
use crate::ir::{Function, Instruction, Terminator};

/// Runs `transfer` over the function until the states settle, and returns what it gave for the settled ones, in the
/// order of the blocks. A handler gets the state from before each call that may throw to it.
/// The lattice must have no infinite chain.
pub fn forward<State: Lattice, Found>(
    function: &Function,
    entry: State,
    mut transfer: impl FnMut(&mut State, &Instruction) -> Option<Found>,
) -> Vec<Found> {
    let schedule = Schedule::new(function.blocks.len(), function.edges());
    let by_block = schedule.solve(vec![(0, entry)], |id, mut state: State, successors| {
        let block = &function.blocks[id];
        let mut found = Vec::new();
        for instruction in &block.instructions {
            successors.extend(instruction.handler().map(|handler| (handler, state.clone())));
            found.extend(transfer(&mut state, instruction));
        }
        if let Terminator::Throw { handler: Some(handler) } = block.terminator {
            successors.push((handler, state.clone()));
        }
        successors.extend(block.edges().iter().map(|edge| (edge.block, state.clone())));
        found
    });
    by_block.into_iter().flatten().flatten().collect()
}
