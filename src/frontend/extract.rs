//! Asks a tree for the facts that the analyses can use, and no others.

use rustc_hash::FxHashSet;

use super::ffi::Tree;
use super::ffi::wrapper::hc_question::{HC_BODY, HC_EMISSION, HC_FLOW, HC_IR, HC_ROOTS, HC_SHAPE, HC_SIGNATURE};
use crate::analysis::models::Models;
use crate::analysis::scope;
use crate::facts::{Emitted, Flow, ReferenceKind, ShapeId, Side, Space, SymbolId};

pub struct Extraction<'a> {
    tree: &'a mut Tree,
    models: &'a Models,
    described: FxHashSet<SymbolId>,
}

impl<'a> Extraction<'a> {
    pub fn new(tree: &'a mut Tree, models: &'a Models) -> Self {
        Self { tree, models, described: FxHashSet::default() }
    }

    pub fn tree(&mut self) -> &mut Tree {
        self.tree
    }

    /// The roots, and what they refer to.
    pub fn bodies(&mut self) {
        self.tree.facts.roots = self.tree.ask(HC_ROOTS, 0);
        for root in self.tree.facts.roots.clone() {
            if self.can_lead_to_users_code(root.symbol) {
                self.describe(root.symbol);
            }
        }
    }

    fn can_lead_to_users_code(&self, symbol: SymbolId) -> bool {
        scope::can_lead_to_users_code(&self.tree.facts.symbols[symbol], self.tree.facts.side)
    }

    fn describe(&mut self, symbol: SymbolId) {
        let mut pending = vec![symbol];
        while let Some(symbol) = pending.pop() {
            if self.described.insert(symbol) {
                self.tree.facts.bodies[symbol] = self.tree.ask(HC_BODY, symbol);
                let referred = self.tree.facts.references(symbol).iter().rev().map(|reference| reference.to);
                pending.extend(referred.filter(|to| self.can_lead_to_users_code(*to)));
            }
        }
    }

    /// The control flow of what runs on this side.
    pub fn flows(&mut self) {
        let side = self.tree.facts.side;
        let mut running: Vec<SymbolId> = scope::entries(&self.tree.facts);
        let (mut seen, mut opened) = (FxHashSet::default(), FxHashSet::default());
        while let Some(id) = running.pop() {
            let symbol = &self.tree.facts.symbols[id];
            if !symbol.exists_on(side) || !seen.insert(id) {
                continue;
            }
            let is_start = scope::starts_analysis(&self.tree.facts, symbol);
            let mut callees: Vec<SymbolId> = Vec::from_iter(is_start.then_some(id));
            while let Some(callee) = callees.pop() {
                if opened.insert(callee) {
                    callees.extend(self.open(callee).into_iter().flat_map(Flow::symbols));
                    running.push(callee);
                }
            }
            if scope::is_analysed(&self.tree.facts.symbols[id], side, self.models) && side == Side::Device {
                self.describe(id);
            }
            let live = self
                .tree
                .facts
                .references(id)
                .iter()
                .filter(|reference| !reference.dead && reference.kind != ReferenceKind::Definition);
            running.extend(live.map(|reference| reference.to));
        }
    }

    fn open(&mut self, id: SymbolId) -> Option<&Flow> {
        let symbol = &self.tree.facts.symbols[id];
        if symbol.function.is_none() {
            let is_users_variable = self.tree.facts.side == Side::Host
                && symbol.space() == Some(Space::Host)
                && self.tree.facts.is_users(symbol.place);
            return is_users_variable.then(|| self.flow(id))?;
        }
        let signature = self.tree.ask(HC_SIGNATURE, id);
        let facts = &self.tree.facts;
        let symbol = &facts.symbols[id];
        let model =
            self.models.find(&symbol.name, &signature, facts.is_users(symbol.place) && facts.body(id).is_some());
        let is_wanted =
            model.is_none_or(|model| !model.is_complete()) && scope::is_analysed(symbol, facts.side, self.models);
        self.tree.facts.signatures.insert(id, signature);
        is_wanted.then(|| self.describe(id))?;
        self.flow(id)
    }

    fn flow(&mut self, id: SymbolId) -> Option<&Flow> {
        self.tree.facts.body(id)?;
        let flow: Flow = self.tree.ask::<Option<Flow>>(HC_FLOW, id)?;
        Some(self.tree.facts.flows.entry(id).or_insert(flow))
    }

    /// The layouts of whatever may cross between the sides, and the types that are asked for.
    pub fn shapes(&mut self) {
        let facts = &self.tree.facts;
        let mut pending: Vec<ShapeId> = Vec::new();
        for symbol in facts.symbols.iter().filter(|symbol| scope::can_lead_to_users_code(symbol, Side::Device)) {
            pending.extend(
                symbol.kernel().into_iter().flat_map(|kernel| &kernel.parameters).map(|parameter| parameter.shape),
            );
            pending.extend(symbol.variable.as_ref().and_then(|variable| variable.shape));
        }
        for (_, body) in facts.definitions() {
            let copies = body.references.iter().filter(|call| {
                !call.passed_as_bytes.is_empty() && self.models.copies_between_sides(&facts.symbols[call.to].name)
            });
            pending.extend(copies.flat_map(|call| &call.passed_as_bytes));
            pending.extend(
                body.queries.iter().filter(|query| scope::may_have_twin(facts, query.callee)).map(|query| query.shape),
            );
        }
        while let Some(id) = pending.pop() {
            if !self.tree.facts.shapes.contains_key(&id) {
                let shape = self.tree.ask(HC_SHAPE, id);
                pending.extend(self.tree.facts.shapes.entry(id).or_insert(shape).parts());
            }
        }
    }
}

impl Tree {
    /// None if code generation failed.
    pub fn emission(&mut self) -> Option<Vec<Emitted>> {
        self.ask(HC_EMISSION, 0)
    }

    pub fn ir(&mut self) -> Option<String> {
        self.ask(HC_IR, 0)
    }
}
