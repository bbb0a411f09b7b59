//! Asks a tree for the facts that the analyses can use, and no others.

use rustc_hash::FxHashSet;

use super::ffi::Tree;
use super::ffi::wrapper::hc_question::{HC_BODY, HC_EMISSION, HC_IR, HC_LAYOUT, HC_ROOTS, HC_SIGNATURE};
use super::scope;
use crate::analysis::models::{Model, Models};
use crate::dataflow::reachable;
use crate::facts::{Emitted, Facts, LayoutId, Reference, ReferenceKind, Side, Space, SymbolId, TypeLayout};
use crate::ir::Function;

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
        self.tree.module.facts.roots = self.tree.ask(HC_ROOTS, 0);
        for root in self.tree.module.facts.roots.clone() {
            if self.can_lead_to_users_code(root.symbol) {
                self.describe(root.symbol);
            }
        }
    }

    fn can_lead_to_users_code(&self, symbol: SymbolId) -> bool {
        self.tree.module.facts.symbols[symbol].can_lead_to_users_code(self.tree.module.facts.side)
    }

    /// Depth first, which is the order in which a compiler instantiates.
    fn describe(&mut self, symbol: SymbolId) {
        let mut pending = vec![symbol];
        while let Some(symbol) = pending.pop() {
            if self.described.insert(symbol) {
                self.tree.module.facts.bodies[symbol] = self.tree.ask(HC_BODY, symbol);
                let referred = self.tree.module.facts.references(symbol).iter().rev().map(|reference| reference.to);
                pending.extend(referred.filter(|to| self.can_lead_to_users_code(*to)));
            }
        }
    }

    fn facts(&self) -> &Facts {
        &self.tree.module.facts
    }

    /// Lowers what runs on this side, from the functions where an analysis starts.
    pub fn functions(&mut self) {
        let side = self.facts().side;
        let mut opened = FxHashSet::default();
        reachable(scope::entries(self.facts()), |&id, running| {
            let symbol = &self.facts().symbols[id];
            if !symbol.exists_on(side) {
                return;
            }
            if scope::starts_analysis(self.facts(), symbol) {
                reachable([id], |&callee, next| {
                    if opened.insert(callee) {
                        next.extend(self.open(callee).iter().flat_map(Function::symbols));
                        running.push(callee);
                    }
                });
            }
            if side == Side::Device && scope::is_analysed(&self.facts().symbols[id], side, self.models) {
                self.describe(id);
            }
            let is_live = |reference: &&Reference| !reference.dead && reference.kind != ReferenceKind::Definition;
            running.extend(self.facts().references(id).iter().filter(is_live).map(|reference| reference.to));
        });
    }

    /// Asks for a callee's signature, and lowers it unless a model stands in for it.
    fn open(&mut self, id: SymbolId) -> Option<Function> {
        let (facts, symbol) = (self.facts(), &self.facts().symbols[id]);
        if symbol.function.is_none() {
            let is_users_host_variable =
                facts.side == Side::Host && symbol.space() == Some(Space::Host) && facts.is_users(symbol.location);
            return if is_users_host_variable { self.lower(id) } else { None };
        }
        let signature = self.tree.ask(HC_SIGNATURE, id);
        let (facts, symbol) = (self.facts(), &self.facts().symbols[id]);
        let is_defined_by_user = facts.is_users(symbol.location) && facts.body(id).is_some();
        let is_modelled =
            self.models.find(&symbol.name, &signature, is_defined_by_user).is_some_and(Model::is_complete);
        let is_wanted = !is_modelled && scope::is_analysed(symbol, facts.side, self.models);
        self.tree.module.facts.signatures.insert(id, signature);
        if !is_wanted {
            return None;
        }
        self.describe(id);
        self.lower(id)
    }

    fn lower(&mut self, id: SymbolId) -> Option<Function> {
        self.facts().body(id)?;
        self.tree.lower(id).inspect(|function| self.tree.module.add(id, function))
    }

    /// The layouts of whatever may cross between the sides, and the types that are asked for.
    pub fn layouts(&mut self) {
        let facts = &self.tree.module.facts;
        let mut pending: Vec<LayoutId> = Vec::new();
        for symbol in facts.symbols.iter().filter(|symbol| symbol.can_lead_to_users_code(Side::Device)) {
            pending.extend(
                symbol.kernel().into_iter().flat_map(|kernel| &kernel.parameters).map(|parameter| parameter.layout),
            );
            pending.extend(symbol.variable.as_ref().and_then(|variable| variable.layout));
        }
        for (_, body) in facts.definitions() {
            let copies = body.references.iter().filter(|call| {
                !call.passed_as_bytes.is_empty() && self.models.copies_between_sides(&facts.symbols[call.to].name)
            });
            pending.extend(copies.flat_map(|call| &call.passed_as_bytes));
            pending.extend(
                body.queries.iter().filter(|query| facts.may_have_twin(query.callee)).map(|query| query.layout),
            );
        }
        reachable(pending, |&id, parts| {
            let layout: TypeLayout = self.tree.ask(HC_LAYOUT, id);
            parts.extend(layout.parts());
            self.tree.module.facts.layouts.insert(id, layout);
        });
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
