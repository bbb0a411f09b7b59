//! Runs the operations of one function over its control-flow graph until they settle.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::contents::{Fill, Range, WORD};
use super::effect::{Effect, Need, Use, Verdict};
use super::guard::Guard;
use super::object::{Kind, Object, Origin, Region, Slot, mix};
use super::program::Program;
use super::state::State;
use super::story::{Captured, Event, Story};
use super::summary::{Summary, find_pivots, identity};
use super::value::Value;
use crate::analysis::pass::Pass;
use crate::facts::{
    Access, Base, Block, Compare, Flow, Key, Operand, Operation, Relation, Side, Space, Spot, SymbolId,
};

/// Sweeps of the graph after which loops give up what still changes, and then the function as a whole.
const PATIENT_SWEEPS: usize = 4;
const MOST_SWEEPS: usize = 12;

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
    flow: &'a Flow,
    /// Parameters whose value is known to be a certain function.
    bound: &'p [(usize, Value)],
    registers: Vec<Value>,
    locals: Vec<Option<Object>>,
    effects: Vec<Effect>,
    recorded: FxHashSet<(Need, u64, Guard)>,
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
            registers: vec![Value::Unknown; flow.registers],
            locals: Vec::new(),
            effects: Vec::new(),
            recorded: FxHashSet::default(),
        };
        let heads: FxHashSet<usize> = (flow.blocks.iter().enumerate())
            .flat_map(|(at, block)| block.successors.iter().map(|next| next.block).filter(move |to| *to <= at))
            .collect();
        let mut loops = vec![None; flow.blocks.len()];
        for sweep in 0..MOST_SWEEPS {
            let (exit, settled) = interpreter.sweep(&heads, &mut loops, sweep >= PATIENT_SWEEPS);
            if settled {
                return interpreter.finish(exit);
            }
        }
        Summary { writes_unknown: true, ..Summary::default() }
    }

    pub fn side(&self) -> Side {
        self.pass.side()
    }

    pub fn key(&self) -> Key {
        self.pass.symbol(self.symbol).key
    }

    /// `loops` has, for each head of a loop, every state that has reached it so far.
    fn sweep(&mut self, heads: &FxHashSet<usize>, loops: &mut [Option<State>], widen: bool) -> (Option<State>, bool) {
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
                exit = Some(self.path.state.clone());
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

    fn finish(mut self, exit: Option<State>) -> Summary {
        let mut summary =
            Summary { calls_parameter: self.calls_parameter, never_returns: exit.is_none(), ..Summary::default() };
        if let Some(state) = exit {
            summary.record_exit(&state, state.load(&self.returned()));
        }
        find_pivots(&mut self.effects);
        let mut kept = Vec::new();
        for mut effect in std::mem::take(&mut self.effects) {
            let verdict = effect.verdict();
            self.program.note_imports_used_by(&effect);
            let Some(guard) = effect.guard.for_callers().filter(|_| verdict != Verdict::Silent) else { continue };
            effect.guard = guard;
            if verdict > Verdict::Open && self.side() == Side::Host && effect.judged_in.is_none() {
                let is_users = |pointer: &super::value::Pointer| {
                    pointer.object.origin().is_none_or(|origin| !origin.site.file.system)
                };
                // A container's type alone shows it, but the wrapper did not choose the type.
                let is_wrapper = self.pass.symbol(self.symbol).function.as_ref().is_some_and(|it| it.instantiation)
                    && effect.frames().any(|frame| frame.is_launch)
                    && effect.pointer.pointers().all(|pointer| matches!(pointer.object.kind(), Kind::Elements { .. }));
                if !effect.first_site().file.system && !is_wrapper {
                    effect.judged_in = Some(self.key());
                } else if effect.end.site.file.system && !effect.pointer.pointers().any(is_users) {
                    // A library that does this to memory of its own knows something that the analysis does not.
                    continue;
                }
            }
            if verdict == Verdict::Wrong && effect.judged_in.is_some() && effect.guard.is_empty() {
                self.program.report(effect, None);
            } else {
                kept.push(effect);
            }
        }
        summary.keep(kept);
        summary
    }

    /// A cell for the function's result, so that returns are joined like any other stores.
    fn returned(&self) -> Value {
        Object::new(0, Kind::Allocated(Origin::new(Region::Unknown, self.pass.site(Spot::default()), ""))).into()
    }

    fn local(&mut self, index: usize) -> Object {
        if self.locals.len() <= index {
            self.locals.resize(index + 1, None);
        }
        let (pass, flow, id) = (self.pass, self.flow, mix(self.key().0, !(index as u64)));
        let make = || {
            let Ok(position) = flow.locals.binary_search_by_key(&index, |local| local.index) else {
                return Origin::new(Region::Unknown, pass.site(Spot::default()), "");
            };
            let local = &flow.locals[position];
            let region = if pass.side() == Side::Host { Region::Stack } else { Region::Device };
            Origin { closure: local.closure, ..Origin::new(region, pass.site(local.place), &local.name) }
        };
        self.locals[index].get_or_insert_with(|| Object::new(id, Kind::Allocated(make()))).clone()
    }

    fn global(&self, id: SymbolId) -> Object {
        let (symbol, side) = (self.pass.symbol(id), self.side());
        let region = match (&symbol.variable, side) {
            (None, _) if symbol.function.is_none() => Region::Vtable(side),
            (None, _) if !symbol.exists_on(side) && symbol.kernel().is_none() => Region::Unknown,
            (None, _) => Region::Function(side, symbol.key),
            (Some(variable), _) if variable.space == Space::Managed => Region::Managed,
            (Some(variable), _) if variable.space == Space::Texture => Region::Unknown,
            (Some(variable), Side::Host) if symbol.has_shadow() => Region::Shadow { constant: variable.constant_value },
            (Some(_), Side::Host) => Region::Static,
            // Naming a host variable there is another rule's finding.
            (Some(variable), Side::Device) if variable.space == Space::Host => Region::Unknown,
            (Some(_), Side::Device) => Region::Device,
        };
        // A variable of the device has one set of contents, whichever side names it.
        let is_shared = symbol.has_shadow() || region == Region::Managed;
        let identity = mix(symbol.key.0, if is_shared { 2 } else { side as u64 });
        Object::new(identity, Kind::Global(Origin::new(region, self.pass.site(symbol.place), symbol.short_name())))
    }

    pub fn operand(&mut self, Operand(base, index, offset): Operand) -> Value {
        let value = match base {
            Base::Unknown => return Value::Unknown,
            Base::Integer => return Value::Integer(offset),
            Base::Register => self.registers[index].clone(),
            Base::Local => self.local(index).into(),
            Base::Parameter => match self.bound.iter().find(|(parameter, _)| *parameter == index) {
                Some((_, value)) => value.clone(),
                None => Object::argument(Slot::Parameter(index)).into(),
            },
            Base::This => Object::argument(Slot::This).into(),
            Base::Result => Object::argument(Slot::Result).into(),
            Base::Symbol => self.global(index).into(),
        };
        value.moved(offset, 0)
    }

    pub fn define(&mut self, register: usize, value: Value) {
        self.registers[register] = value.given(&self.path.guard).or_opaque(self.here);
    }

    fn followed(&mut self, operand: Operand, place: Spot) -> Value {
        let address = self.operand(operand);
        self.demand(Need::Follow(self.side()), &address, place, None);
        address
    }

    fn operate(&mut self, operation: &'a Operation) -> bool {
        match operation {
            Operation::Load(access) => self.load(access),
            Operation::Store(access) => self.store(access),
            Operation::Touch(access) => drop(self.followed(access.address, access.place)),
            Operation::Zero(access) => {
                let address = self.operand(access.address);
                self.path.state.fill(&address, Range::at(0, Some(access.size)), &Fill::Zero);
            }
            Operation::Copy(copy) => {
                let (from, to) = (self.followed(copy.from, copy.place), self.followed(copy.to, copy.place));
                let source = self.path.state.clone();
                self.path.state.copy(&source, &to, &from, Some(copy.size), &Story::default());
            }
            Operation::Index(index) => {
                let address = self.operand(index.base).moved(0, u32::try_from(index.size).unwrap_or(1));
                self.define(index.target, address);
            }
            Operation::Compare(comparison) => {
                let truth = self.compare(comparison);
                self.define(comparison.target, truth);
            }
            Operation::Literal(access) => {
                let region = if self.side() == Side::Host { Region::Literal } else { Region::Unknown };
                self.define(access.target, self.allocate(region, access.place, ""));
            }
            Operation::Return(access) => {
                let value = self.operand(access.value);
                self.path.state.store(&self.returned(), value, WORD);
            }
            Operation::Call(call) => return self.call(call),
            Operation::VirtualCall(call) => self.virtual_call(call),
            Operation::Launch(call) => self.written_launch(call),
        }
        true
    }

    pub fn allocate(&self, region: Region, place: Spot, name: &str) -> Value {
        Object::new(self.here, Kind::Allocated(Origin::new(region, self.pass.site(place), name))).into()
    }

    fn load(&mut self, access: &Access) {
        let address = self.followed(access.address, access.place);
        let fixed = access.address.symbol().and_then(|variable| self.program.fixed_value(self.pass, variable));
        let mut value = fixed.unwrap_or_else(|| self.path.state.load(&address));
        if value == Value::Unknown {
            value = Value::opaque(self.here);
            // So that the next read of this variable is known to give the same.
            if access.address.local().is_some() {
                self.path.state.store(&address, value.clone(), 1);
            }
        }
        if let Some((closure, _)) = access.capture.filter(|_| self.side() == Side::Device) {
            value = value.after(&Event::TakenFrom(closure).into());
        }
        self.define(access.target, value);
    }

    fn store(&mut self, access: &Access) {
        let address = self.followed(access.address, access.place);
        let mut value = self.operand(access.value);
        if access.address.local().is_some() || access.capture.is_some() {
            value = value.or_opaque(self.here);
        }
        if let Some(captured) = access.capture.and_then(|(closure, index)| self.captured(closure, index)) {
            value = value.after(&Event::Captured(Arc::new(captured)).into());
        }
        self.path.state.store(&address, value, access.size);
    }

    fn captured(&self, key: Key, index: usize) -> Option<Captured> {
        let (_, closure) = self.pass.closure(key)?;
        let capture = closure.captures.get(index)?;
        let spot = closure.default_capture.filter(|_| !capture.explicit).unwrap_or(capture.place);
        Some(Captured {
            closure: key,
            name: capture.name.clone(),
            kind: capture.kind,
            site: self.pass.site(spot),
            side: self.side(),
        })
    }

    fn compare(&mut self, comparison: &Compare) -> Value {
        let (left, right) = (self.operand(comparison.left), self.operand(comparison.right));
        let truth = |value: Value, id| value.or_opaque(mix(self.here, id)).lies_in(0, 0).negated();
        let (subject, bound, flipped) = match (comparison.relation, left, right) {
            (Relation::And, left, right) => return truth(left, 0).select(&truth(right, 1), &Value::Integer(0)),
            (Relation::Or, left, right) => return truth(left, 0).select(&Value::Integer(1), &truth(right, 1)),
            (_, subject, Value::Integer(bound)) => (subject, bound, false),
            (_, Value::Integer(bound), subject) => (subject, bound, true),
            _ => return Value::Unknown,
        };
        let (below, above) = (|| subject.lies_in(i64::MIN, bound), || subject.lies_in(bound, i64::MAX));
        match (comparison.relation, flipped) {
            (Relation::Equal, _) => subject.lies_in(bound, bound),
            (Relation::AtMost, false) | (Relation::AtLeast, true) => below(),
            (Relation::AtLeast, false) | (Relation::AtMost, true) => above(),
            (Relation::Greater, false) | (Relation::Less, true) => below().negated(),
            (Relation::Less, false) | (Relation::Greater, true) => above().negated(),
            _ => subject.lies_in(bound, bound).negated(),
        }
    }

    /// A use that is right matters only as the other branch of one that is not.
    pub fn is_plainly_right(&self, need: Need, pointer: &Value) -> bool {
        pointer.pointers().all(|pointer| match (pointer.object.kind(), pointer.object.region()) {
            (Kind::Opaque(_), _) => need.is_ordinary() || self.side() == Side::Device,
            (Kind::Argument(_) | Kind::Held { .. }, _) => false,
            (_, Region::Unknown) => true,
            (_, Region::Device) => self.side() == Side::Device,
            (_, region) => region.is_pageable() && need.is_ordinary() && self.path.guard.is_empty(),
        })
    }

    pub fn demand(&mut self, need: Need, pointer: &Value, place: Spot, by: Option<&str>) {
        if !self.is_plainly_right(need, pointer) {
            self.demand_under(self.path.guard.clone(), need, pointer, place, by);
        }
    }

    pub fn demand_under(&mut self, guard: Guard, need: Need, pointer: &Value, place: Spot, by: Option<&str>) {
        let end = Use { site: self.pass.site(place), function: self.key(), side: self.side(), by: by.map(Arc::from) };
        self.record(Effect { need, pointer: pointer.clone(), guard, trail: None, end: Arc::new(end), judged_in: None });
    }

    pub fn record(&mut self, mut effect: Effect) {
        effect.pointer = effect.pointer.given(&effect.guard);
        let is_excused = matches!(effect.need, Need::Follow(Side::Device) | Need::BelongTo(Side::Device))
            && effect.pointer.pointers().any(|pointer| self.path.state.contents(&pointer.object).registered);
        if !is_excused && self.recorded.insert((effect.need, identity(&effect), effect.guard.clone())) {
            self.effects.push(effect);
        }
    }
}
