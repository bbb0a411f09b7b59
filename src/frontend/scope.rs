//! Which parts of a tree can change a finding. Nothing else is instantiated or looked at.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::models::Models;
use crate::analysis::reachability::target::is_wrong_side;
use crate::analysis::reachability::{Referrers, emission};
use crate::facts::{Body, Facts, Key, Root, Side, Symbol, SymbolId};

/// Whether a function that runs on this side is lowered and analysed, if no model stands in for it.
pub fn is_analysed(symbol: &Symbol, side: Side, models: &Models) -> bool {
    let is_open = !symbol.vendor
        || if side == Side::Host { models.is_transparent(&symbol.name) } else { !Models::is_parallel(&symbol.name) };
    is_open && symbol.exists_on(side)
}

/// Whether a function is analysed even if only a library calls it. A global's initializer counts as one.
pub fn starts_analysis(facts: &Facts, symbol: &Symbol) -> bool {
    match (facts.side, &symbol.function) {
        (Side::Host, _) => facts.is_users(symbol.location),
        (Side::Device, None) => false,
        (Side::Device, Some(function)) => {
            !symbol.vendor && (function.kernel.is_some() || function.closure.or(function.functor).is_some())
        }
    }
}

fn names_a_shadow(facts: &Facts, body: &Body) -> bool {
    facts.side == Side::Host && body.references.iter().any(|reference| facts.symbols[reference.to].has_shadow())
}

/// Where the pointer analysis starts. On the host that includes unused code which launches a kernel, since the
/// kernel is emitted all the same.
pub fn entries(facts: &Facts) -> Vec<SymbolId> {
    let mut entries: Vec<SymbolId> = emission::roots(facts).collect();
    if facts.side == Side::Host {
        let launching = Referrers::new(facts).leading_to_kernels(facts);
        let unused =
            facts.definitions().filter(|(symbol, body)| launching.contains(symbol) || names_a_shadow(facts, body));
        entries.extend(unused.map(|(symbol, _)| symbol));
    }
    entries
}

/// Whether some rule could object to a definition that nothing emits.
fn is_notable(facts: &Facts, symbol: &Symbol, body: &Body) -> bool {
    let is_promised = symbol.exists_on(facts.side) && !symbol.follows_its_users();
    let is_wrong = || {
        let is_thread_local = |to: &Symbol| to.variable.as_ref().is_some_and(|variable| variable.thread_local);
        let on_device = facts.side == Side::Device;
        (on_device && !body.constructs.is_empty())
            || body.references.iter().any(|reference| {
                let to = &facts.symbols[reference.to];
                is_wrong_side(reference, to, facts.side) || (on_device && is_thread_local(to))
            })
    };
    facts.is_users(symbol.location)
        && ((is_promised && is_wrong())
            || names_a_shadow(facts, body)
            || body.closures.iter().any(|closure| closure.device))
}

/// The roots of a precompiled header that a unit has to look at even if it does not use them.
pub fn notable_roots(facts: &Facts) -> Vec<Root> {
    let roots: FxHashSet<SymbolId> = facts.roots.iter().map(|root| root.symbol).collect();
    let objected: FxHashSet<Key> =
        facts.recovered_errors.iter().filter_map(|recovered_error| recovered_error.within).collect();
    let notable = facts.definitions().filter(|(id, body)| {
        let symbol = &facts.symbols[*id];
        is_notable(facts, symbol, body) || objected.contains(&symbol.key) || symbol.has_shadow()
    });
    let users = Referrers::new(facts);
    let mut wanted = users.leading_to(notable.map(|(symbol, _)| symbol), |symbol| roots.contains(&symbol));
    wanted.extend(users.leading_to_kernels(facts));
    wanted.extend(facts.definitions().filter(|(_, body)| body.required).map(|(symbol, _)| symbol));

    let mut twins: FxHashMap<Key, usize> = FxHashMap::default();
    for function in roots.iter().filter_map(|root| facts.symbols[*root].function.as_ref()) {
        *twins.entry(function.signature).or_default() += 1;
    }
    let is_odd = |symbol: &Symbol| {
        symbol
            .function
            .as_ref()
            .is_some_and(|function| function.kernel_spelling.is_some() || twins[&function.signature] > 1)
    };
    facts
        .roots
        .iter()
        .copied()
        .filter(|root| wanted.contains(&root.symbol) || is_odd(&facts.symbols[root.symbol]))
        .collect()
}
