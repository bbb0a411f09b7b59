//! Sweeps the control-flow graph of one function until its states settle.

use rustc_hash::FxHashSet;

use super::census::Limit;
use super::effect::{Effect, Need};
use super::guard::Guard;
use super::object::{Object, mix};
use super::program::Program;
use super::state::State;
use super::summary::Summary;
use super::value::Value;
use crate::analysis::pass::Pass;
use crate::facts::{Block, Flow, Key, Side, Signature, SymbolId};

/// Sweeps of the graph after which loops give up what still changes, and then the function as a whole.
const PATIENT_SWEEPS: usize = 4;
const MAX_SWEEPS: usize = 256;

#[derive(Clone, Default)]
pub struct Path {
    pub state: State,
    pub guard: Guard,
}

impl Path {
    fn meet(mut paths: Vec<Self>) -> Option<Self> {
        if paths.len() <= 1 {
            return paths.pop();
        }
        let guard = Guard::any_of(&paths.iter().map(|path| &path.guard).collect::<Vec<_>>());
        let state = paths.into_iter().rev().reduce(|rest, path| Self {
            state: path.state.join(&rest.state, path.guard.told_from(&rest.guard).as_ref()),
            guard: Guard::any_of(&[&path.guard, &rest.guard]),
        });
        Some(Self { state: state?.state, guard })
    }
}

pub struct Interpreter<'a, 'p> {
    pub program: &'p mut Program<'a>,
    pub pass: &'a Pass<'a>,
    pub symbol: SymbolId,
    pub path: Path,
    /// Names the operation at hand, and so what it makes.
    pub here: u64,
    pub calls_parameter: bool,
    pub counts: Vec<usize>,
    pub flow: &'a Flow,
    /// Parameters whose value is known to be a certain function.
    pub bound: &'p [(usize, Value)],
    pub registers: Vec<Value>,
    pub locals: Vec<Option<Object>>,
    pub effects: Vec<Effect>,
    pub recorded: FxHashSet<(Need, u64, Guard)>,
}

impl<'a, 'p> Interpreter<'a, 'p> {
    pub fn summarize(
        program: &'p mut Program<'a>,
        pass: &'a Pass<'a>,
        symbol: SymbolId,
        bound: &'p [(usize, Value)],
    ) -> Summary {
        let flow = &pass.facts.flows[&symbol];
        let mut interpreter = Self {
            program,
            pass,
            symbol,
            flow,
            bound,
            path: Path::default(),
            here: 0,
            calls_parameter: false,
            counts: flow.counts.clone(),
            registers: vec![Value::Unknown; flow.registers],
            locals: Vec::new(),
            effects: Vec::new(),
            recorded: FxHashSet::default(),
        };
        let heads: FxHashSet<usize> = (flow.blocks.iter().enumerate())
            .flat_map(|(at, block)| block.successors.iter().map(|next| next.block).filter(move |to| *to <= at))
            .collect();
        let mut loops = vec![None; flow.blocks.len()];
        for sweep in 0..MAX_SWEEPS {
            let (exit, settled) = interpreter.sweep(&heads, &mut loops, sweep >= PATIENT_SWEEPS);
            if settled {
                return interpreter.finish(exit);
            }
        }
        interpreter.note_limit(Limit::Sweeps);
        Summary { writes_unknown: true, ..Summary::default() }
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

    pub fn note_limit(&mut self, limit: Limit) {
        self.program.note_limit(self.pass, self.symbol, limit);
    }

    /// `loops` has, for each head of a loop, every state that has reached it so far.
    fn sweep(&mut self, heads: &FxHashSet<usize>, loops: &mut [Option<State>], widen: bool) -> (Option<Path>, bool) {
        self.effects.clear();
        self.recorded.clear();
        let blocks = &self.flow.blocks;
        let mut arriving: Vec<Vec<Path>> = vec![Vec::new(); blocks.len()];
        let mut entered: Vec<Option<State>> = vec![None; blocks.len()];
        arriving[0].push(Path::default());
        let (mut exit, mut settled) = (None, true);
        for (index, block) in blocks.iter().enumerate() {
            let Some(mut path) = Path::meet(std::mem::take(&mut arriving[index])) else { continue };
            if let Some(earlier) = &loops[index] {
                path.state = earlier.join(&path.state, None);
            }
            entered[index] = heads.contains(&index).then(|| path.state.clone());
            self.path = path;
            if !self.run(index, block) {
                continue;
            }
            if block.returns {
                exit = Some(self.path.clone());
            }
            for (target, path) in self.branch(index, block) {
                if target > index {
                    arriving[target].push(path);
                    continue;
                }
                let before = entered[target].take().unwrap_or_else(|| path.state.clone());
                let after = if widen { before.widen(&path.state) } else { before.join(&path.state, None) };
                settled &= after.objects == before.objects && after.globals_lost == before.globals_lost;
                (loops[target], entered[target]) = (Some(after.clone()), Some(after));
            }
        }
        (exit, settled)
    }

    /// False if control never gets to the end of the block.
    fn run(&mut self, index: usize, block: &'a Block) -> bool {
        block.operations.iter().enumerate().all(|(position, operation)| {
            self.here = mix(mix(self.key().0, index as u64), position as u64);
            self.operate(operation)
        })
    }

    fn branch(&mut self, index: usize, block: &Block) -> Vec<(usize, Path)> {
        let path = std::mem::take(&mut self.path);
        if let [only] = block.successors[..] {
            return vec![(only.block, path)];
        }
        let id = mix(mix(self.key().0, index as u64), u64::MAX);
        let condition = self.operand(block.condition).given(&path.guard).or_opaque(id);
        let labels = || block.successors.iter().filter_map(|next| next.when);
        let guarded = block.successors.iter().filter_map(|next| {
            let guard = match next.when {
                Some(label) => path.guard.clone().assuming(&condition.lies_in(label, label), true),
                None => labels().try_fold(path.guard.clone(), |guard, label| {
                    guard.assuming(&condition.lies_in(label, label), false)
                }),
            }?;
            // What follows a loop is no alternative to its body.
            let is_exit = block.tests_loop && next.when == Some(0);
            let guard = if is_exit { path.guard.clone() } else { guard };
            Some((next.block, Path { state: path.state.clone(), guard }))
        });
        guarded.collect()
    }
}
