//! Interprets one function over its control-flow graph, as a client of the solver.

use std::mem::{replace, take};

use super::client::{AccessKind, Client, Event};
use super::object::{Object, mix};
use super::path_condition::PathCondition;
use super::program::{FunctionReport, Instance, Limit, Program};
use super::slice::Slice;
use super::state::MemoryState;
use super::summary::{MemoryEffects, Summary};
use super::value::Value;
use crate::analysis::pass::Pass;
use crate::dataflow::{Exhausted, Lattice, Schedule};
use crate::facts::{FileOffset, Key, Side, Signature, SymbolId};
use crate::ir::{BlockId, Call, Edge, Function, Operand, Operation, Terminator};

/// Over one loop and those inside it.
const MAX_SWEEPS: usize = 256;
const MAX_PATHS_JOINED_IN_TURN: usize = 16;

/// The state at one point.
#[derive(Clone, Default, PartialEq)]
pub struct Path<ClientState> {
    pub memory: MemoryState,
    pub condition: PathCondition,
    pub client: ClientState,
    /// It has come through a handler. Where it meets a path that has not, only that one goes on: nearly any call may
    /// throw in theory, and would blur all that follows a `try`.
    has_thrown: bool,
}

impl<ClientState: Lattice> Lattice for Path<ClientState> {
    /// After `if (c) p = a; else p = b;`, `p` is `c ? a : b`.
    fn join(&self, other: &Self) -> Self {
        if self.has_thrown != other.has_thrown {
            return if self.has_thrown { other.clone() } else { self.clone() };
        }
        Self {
            has_thrown: self.has_thrown,
            memory: self.memory.join(&other.memory, self.condition.distinguished_from(&other.condition).as_ref()),
            condition: PathCondition::any_of(&[&self.condition, &other.condition]),
            client: self.client.join(&other.client),
        }
    }

    /// The cases of a `switch` cancel out only when they are all seen together.
    fn join_all(mut paths: Vec<Self>) -> Option<Self> {
        if paths.len() > 1 && !paths.iter().all(|path| path.has_thrown) {
            paths.retain(|path| !path.has_thrown);
        }
        if paths.len() <= 2 {
            let last = paths.pop()?;
            return Some(paths.pop().map(|first| first.join(&last)).unwrap_or(last));
        }
        let condition = PathCondition::any_of(&paths.iter().map(|path| &path.condition).collect::<Vec<_>>());
        // Joining a large `switch` case by case would go over all that the earlier cases wrote, each time.
        while paths.len() > MAX_PATHS_JOINED_IN_TURN {
            paths = paths.chunks(2).filter_map(|pair| Self::join_all(pair.to_vec())).collect();
        }
        let joined = paths.into_iter().rev().reduce(|rest, path| path.join(&rest))?;
        Some(Self { condition, ..joined })
    }

    /// What a loop has tested says nothing of its next iteration, so the condition stays that of its entry.
    fn join_iteration(&self, later: &Self, widen: bool) -> Self {
        if later.has_thrown && !self.has_thrown {
            return self.clone();
        }
        Self {
            has_thrown: self.has_thrown,
            memory: if widen { self.memory.widen(&later.memory) } else { self.memory.join(&later.memory, None) },
            condition: self.condition.clone(),
            client: self.client.join_iteration(&later.client, widen),
        }
    }
}

pub struct Interpreter<'a, 'p, C: Client> {
    pub program: &'p mut Program<'a, C>,
    pub pass: &'a Pass<'a>,
    pub symbol: SymbolId,
    pub function: &'p Function,
    pub path: Path<C::State>,
    pub client: C,
    pub report: FunctionReport<C::Report>,
    /// Names the instruction at hand, and so the objects that it makes.
    pub here: u64,
    pub(super) slice: Slice<'p>,
    pub(super) known_parameters: &'p [(usize, Object)],
    pub(super) registers: Vec<Value>,
    pub(super) locals: Vec<Option<Object>>,
    pub(super) calls_parameter: bool,
    pub(super) calls_itself: bool,
}

impl<'a, 'p, C: Client> Interpreter<'a, 'p, C> {
    pub(super) fn summarize(
        program: &'p mut Program<'a, C>,
        instance: &'p Instance,
        function: &'p Function,
    ) -> (Summary<C::Summary>, FunctionReport<C::Report>) {
        let pass = program.pass(instance.side);
        let mut interpreter = Self {
            program,
            pass,
            symbol: instance.symbol,
            function,
            path: Path::default(),
            client: C::default(),
            report: FunctionReport::default(),
            here: 0,
            slice: Slice::new(function, pass.facts),
            known_parameters: &instance.known_parameters,
            registers: vec![Value::Unknown; function.register_count],
            locals: vec![None; function.locals.len()],
            calls_parameter: false,
            calls_itself: false,
        };
        let summary = interpreter.run().unwrap_or_else(|Exhausted| {
            interpreter.report.limits.insert(Limit::Sweeps);
            Summary {
                memory: MemoryEffects { writes_unknown: true, ..MemoryEffects::default() },
                client: Default::default(),
            }
        });
        (summary, interpreter.report)
    }

    pub fn side(&self) -> Side {
        self.pass.side()
    }

    pub fn key(&self) -> Key {
        self.pass.symbol(self.symbol).key
    }

    pub fn signature(&self) -> Option<&'a Signature> {
        self.pass.facts.signatures.get(&self.symbol)
    }

    pub(super) fn notify(&mut self, event: Event<C>) {
        C::observe(self, event);
    }

    pub(super) fn dereference(&mut self, pointer: &Value, location: FileOffset, by: Option<&str>) {
        self.notify(Event::Access { kind: AccessKind::Dereference(self.side()), pointer, location, by });
    }

    pub(super) fn call_through(&mut self, pointer: &Value, location: FileOffset) {
        self.notify(Event::Access { kind: AccessKind::Call(self.side()), pointer, location, by: None });
    }

    fn run(&mut self) -> Result<Summary<C::Summary>, Exhausted> {
        let schedule = Schedule::new(self.function.blocks.len(), self.function.edges());
        let mut exit = None;
        let outputs = schedule.solve_within(MAX_SWEEPS, vec![(0, Path::default())], |block, path, successors| {
            self.path = path;
            if self.run_instructions(block, successors) {
                match &self.function.blocks[block].terminator {
                    Terminator::Branch { condition, edges, is_loop_test } => {
                        self.branch(block, *condition, edges, *is_loop_test, successors);
                    }
                    Terminator::Return => exit = Some(take(&mut self.path)),
                    Terminator::Throw { handler } => {
                        successors.extend(
                            handler.map(|handler| (handler, Path { has_thrown: true, ..take(&mut self.path) })),
                        );
                    }
                    Terminator::Unreachable => {}
                }
            }
            self.client.take_output()
        })?;
        let mut memory = match &exit {
            Some(path) => MemoryEffects::at_exit(&path.memory, &path.condition, path.memory.load(&self.result_cell())),
            None => MemoryEffects { never_returns: true, ..MemoryEffects::default() },
        };
        memory.calls_parameter = self.calls_parameter;
        if self.calls_itself {
            memory.allow_for_deeper_recursion();
        }
        if memory.writes_unknown {
            self.report.limits.insert(Limit::Writes);
        }
        let client = C::finish(self, outputs.into_iter().flatten().flatten().collect(), exit.as_ref(), &memory);
        Ok(Summary { memory, client })
    }

    /// False if control never gets to the end of the block.
    fn run_instructions(&mut self, block: BlockId, handlers: &mut Vec<(BlockId, Path<C::State>)>) -> bool {
        (0..self.slice.block(block).len()).all(|index| {
            let (number, instruction) = self.slice.block(block)[index];
            self.here = mix(mix(self.key().0, number as u64), 0);
            if let Operation::Call(call) = &instruction.operation {
                handlers.extend(call.handler.map(|handler| (handler, self.path_after_throwing(call))));
            }
            self.execute(instruction)
        })
    }

    /// Nothing tells how far the callee got.
    fn path_after_throwing(&mut self, call: &Call) -> Path<C::State> {
        let (before, arguments) = (self.path.clone(), self.arguments(call));
        self.opaque_call(&arguments);
        Path { has_thrown: true, ..replace(&mut self.path, before) }
    }

    fn branch(
        &mut self,
        block: BlockId,
        tested: Operand,
        edges: &[Edge],
        is_loop_test: bool,
        successors: &mut Vec<(BlockId, Path<C::State>)>,
    ) {
        let path = take(&mut self.path);
        if let [only] = edges {
            return successors.push((only.block, path));
        }
        let id = mix(mix(self.key().0, block as u64), u64::MAX);
        let tested = self.operand(tested).given(&path.condition).or_conjured(id);
        let assuming =
            |condition: PathCondition, (low, high), holds| condition.assuming(&tested.lies_in(low, high), holds);
        for edge in edges {
            let condition = match edge.when {
                Some(label) => assuming(path.condition.clone(), label, true),
                None => {
                    let mut labels = edges.iter().filter_map(|other| other.when);
                    labels.try_fold(path.condition.clone(), |condition, label| assuming(condition, label, false))
                }
            };
            let Some(condition) = condition else { continue };
            // In `while (more) launch(p); *p = 1;` the last statement is no alternative to the body.
            let leaves_loop = is_loop_test && edge.when == Some((0, 0));
            let condition = if leaves_loop { path.condition.clone() } else { condition };
            successors.push((
                edge.block,
                Path { memory: path.memory.clone(), condition, client: path.client.clone(), ..path },
            ));
        }
    }
}
