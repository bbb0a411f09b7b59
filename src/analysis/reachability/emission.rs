//! Predicts what code generation emits for one side, and why.

use super::target::Target;
use crate::dataflow::reachable;
use crate::facts::{Facts, FileOffset, Reference, ReferenceKind, Side, Space, SymbolId};

#[derive(Clone, Copy)]
enum Cause {
    Root,
    Use { by: SymbolId, at: FileOffset },
}

/// The symbols that some roots lead to, each by a shortest path.
pub struct Reach {
    causes: Vec<Option<Cause>>,
}

impl Reach {
    fn from(facts: &Facts, mut roots: Vec<SymbolId>, follows: impl Fn(&Reference) -> bool) -> Self {
        // Symbols are numbered as they were met, which differs with what was precompiled.
        roots.sort_by_cached_key(|root| {
            let symbol = &facts.symbols[*root];
            (symbol.kernel().is_none(), facts.locate(symbol.location), symbol.key)
        });
        let mut causes = vec![None; facts.symbols.len()];
        roots.iter().for_each(|root| causes[*root] = Some(Cause::Root));
        reachable(roots, |&by, used| {
            for reference in facts.references(by) {
                if causes[reference.to].is_none() && follows(reference) {
                    causes[reference.to] = Some(Cause::Use { by, at: reference.location });
                    used.push(reference.to);
                }
            }
        });
        Self { causes }
    }

    /// What Clang emits. In doubt it counts a symbol in, for code generation to take out.
    pub fn emitted(facts: &Facts) -> Self {
        Self::from(facts, roots(facts).collect(), |reference| !reference.dead && emits(facts, reference))
    }

    /// What code that runs on this side alone can get to: not a host-device function that is merely emitted.
    pub fn used(facts: &Facts, relocatable: bool) -> Self {
        let runs = |root: &SymbolId| match facts.symbols[*root].target() {
            Target::Both => {
                facts.symbols[*root].variable.is_some()
                    || (facts.side == Side::Host && facts.symbols[*root].function.is_none())
            }
            // Without separate compilation no other unit can call it.
            Target::Device => relocatable || facts.symbols[*root].variable.is_some(),
            Target::Host | Target::Kernel => true,
        };
        Self::from(facts, roots(facts).filter(runs).collect(), |reference| !reference.dead && emits(facts, reference))
    }

    /// What Sema takes to be emitted, which includes whatever is folded away.
    pub fn assumed_by_sema(facts: &Facts) -> Self {
        Self::from(facts, roots(facts).collect(), |reference| emits(facts, reference))
    }

    pub fn contains(&self, symbol: SymbolId) -> bool {
        self.causes[symbol].is_some()
    }

    /// From a root: each symbol on the way, with the place where the one before it uses it.
    pub fn path_to(&self, mut symbol: SymbolId) -> Vec<(SymbolId, Option<FileOffset>)> {
        let mut path = Vec::new();
        while let Some(Cause::Use { by, at }) = self.causes[symbol] {
            path.push((symbol, Some(at)));
            symbol = by;
        }
        path.push((symbol, None));
        path.reverse();
        path
    }
}

fn emits(facts: &Facts, reference: &Reference) -> bool {
    !matches!(reference.kind, ReferenceKind::Definition | ReferenceKind::VirtualCall | ReferenceKind::ConstantTable)
        && facts.symbols[reference.to].exists_on(facts.side)
        && facts.symbols[reference.to].function.as_ref().is_none_or(|function| !function.trivial)
        && facts.body(reference.to).is_none_or(|body| !body.elsewhere)
}

/// What this side emits whether or not it uses it.
pub fn roots(facts: &Facts) -> impl Iterator<Item = SymbolId> {
    let mut named_by_host = vec![false; facts.symbols.len()];
    // `hipMemcpyToSymbol(table, …)` has the device emit `table`, even if no kernel uses it.
    if facts.side == Side::Device {
        let host_code = facts.definitions().filter(|(user, _)| facts.symbols[*user].exists_on(Side::Host));
        for reference in host_code.flat_map(|(_, body)| &body.references) {
            named_by_host[reference.to] |= facts.symbols[reference.to].has_shadow();
        }
    }
    facts.definitions().filter_map(move |(id, body)| {
        let symbol = &facts.symbols[id];
        let is_root = (body.required || named_by_host[id]) && symbol.exists_on(facts.side);
        (is_root && symbol.space() != Some(Space::Promoted)).then_some(id)
    })
}
