//! The module of one pass, with the indexes that the rules share.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reachability::Referrers;
use super::reachability::emission::Reach;
use crate::dataflow::reachable;
use crate::facts::{Closure, Facts, File, FileOffset, Key, Location, Reference, ReferenceKind, Side, Symbol, SymbolId};
use crate::ir::{Function, Module};

pub struct Pass<'a> {
    pub module: &'a Module,
    pub facts: &'a Facts,
    pub emitted: Reach,
    pub used: Reach,
    by_key: FxHashMap<Key, SymbolId>,
    closures: FxHashMap<Key, (SymbolId, &'a Closure)>,
    file_ranks: Vec<usize>,
    referrers: OnceCell<Referrers>,
    launching: OnceCell<FxHashSet<SymbolId>>,
    call_operators: OnceCell<FxHashMap<Key, Vec<SymbolId>>>,
}

impl<'a> Pass<'a> {
    pub fn new(module: &'a Module, relocatable: bool) -> Self {
        let facts = &module.facts;
        let closures = facts
            .definitions()
            .flat_map(|(owner, body)| body.closures.iter().map(move |closure| (closure.key, (owner, closure))));
        let mut files: Vec<_> = facts.files.iter().collect();
        files.sort_by_key(|file| file.path.as_os_str());
        let rank = |file: &Arc<File>| files.partition_point(|other| other.path.as_os_str() < file.path.as_os_str());
        Self {
            file_ranks: facts.files.iter().map(rank).collect(),
            module,
            facts,
            emitted: Reach::emitted(facts),
            used: Reach::used(facts, relocatable),
            by_key: facts.symbols.iter().enumerate().map(|(id, symbol)| (symbol.key, id)).collect(),
            closures: closures.collect(),
            referrers: OnceCell::new(),
            launching: OnceCell::new(),
            call_operators: OnceCell::new(),
        }
    }

    pub fn side(&self) -> Side {
        self.facts.side
    }

    pub fn symbol(&self, id: SymbolId) -> &'a Symbol {
        &self.facts.symbols[id]
    }

    pub fn locate(&self, file_offset: FileOffset) -> Location {
        self.facts.locate(file_offset)
    }

    pub fn find(&self, key: Key) -> Option<SymbolId> {
        self.by_key.get(&key).copied()
    }

    /// Only if this pass has its body.
    pub fn definition(&self, key: Key) -> Option<SymbolId> {
        self.find(key).filter(|id| self.facts.body(*id).is_some())
    }

    /// The user's own functions that are lowered, in the order of the sources.
    pub fn own_functions(&self) -> impl Iterator<Item = (SymbolId, Function)> {
        let is_users_function =
            |id| self.symbol(id).function.is_some() && self.facts.is_users(self.symbol(id).location);
        let module = self.module;
        self.in_order(is_users_function).into_iter().filter_map(move |id| Some((id, module.function(id)?)))
    }

    /// With the symbol whose body holds it.
    pub fn closure(&self, key: Key) -> Option<(SymbolId, &'a Closure)> {
        self.closures.get(&key).copied()
    }

    /// The wanted definitions, in an order that does not depend on what was precompiled.
    pub fn in_order(&self, wanted: impl Fn(SymbolId) -> bool) -> Vec<SymbolId> {
        self.sorted(self.facts.definitions().map(|(id, _)| id).filter(|id| wanted(*id)).collect())
    }

    pub fn sorted(&self, mut symbols: Vec<SymbolId>) -> Vec<SymbolId> {
        symbols.sort_by_key(|id| {
            let Symbol { location, key, .. } = self.symbol(*id);
            (self.file_ranks[location.0], location.1, *key)
        });
        symbols
    }

    /// The first place where the user's emitted code uses a symbol, directly or through a library.
    pub fn live_entrance_to(&self, symbol: SymbolId) -> Option<Location> {
        let entrances = self.entrances_to(symbol);
        let live = entrances.iter().find(|(user, reference)| !reference.dead && self.emitted.contains(*user));
        live.map(|(_, reference)| self.locate(reference.location))
    }

    /// Whoever has its address may call it, with arguments that are not seen.
    pub fn is_address_taken(&self, function: SymbolId) -> bool {
        let mut uses = self.referrers().of(self.facts, function);
        uses.any(|(user, it)| it.kind == ReferenceKind::Address && self.emitted.contains(user))
    }

    pub fn leads_to_kernel(&self, symbol: SymbolId) -> bool {
        self.launching.get_or_init(|| self.referrers().leading_to_kernels(self.facts)).contains(&symbol)
    }

    /// Of a closure or another class.
    pub fn call_operators(&self, class: Key) -> &[SymbolId] {
        let index = self.call_operators.get_or_init(|| {
            let class_of = |id: SymbolId| {
                self.symbol(id).function.as_ref().and_then(|function| function.closure.or(function.functor))
            };
            let mut index: FxHashMap<Key, Vec<SymbolId>> = FxHashMap::default();
            for id in self.in_order(|id| class_of(id).is_some()) {
                index.entry(class_of(id).unwrap_or_default()).or_default().push(id);
            }
            index
        });
        index.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn referrers(&self) -> &Referrers {
        self.referrers.get_or_init(|| Referrers::new(self.facts))
    }

    /// The references in the user's own code that lead to a symbol through library code alone, each with the
    /// function that holds it.
    pub fn entrances_to(&self, symbol: SymbolId) -> Vec<(SymbolId, &Reference)> {
        let mut entrances = Vec::new();
        reachable([symbol], |&current, library_users| {
            // Host code gets to emitted device code only by way of a kernel.
            let stays_emitted = self.emitted.contains(current) && self.symbol(current).kernel().is_none();
            for (user, reference) in self.referrers().of(self.facts, current) {
                let is_live = !reference.dead && reference.kind != ReferenceKind::Definition;
                if stays_emitted && !(is_live && self.emitted.contains(user)) {
                    continue;
                }
                if self.facts.is_users(reference.location) {
                    entrances.push((user, reference));
                } else {
                    library_users.push(user);
                }
            }
        });
        entrances.sort_by_cached_key(|(user, reference)| (self.locate(reference.location), self.symbol(*user).key));
        entrances
    }
}
