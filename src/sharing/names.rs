//! Whether each segment has seen the declarations that the unit's own order shows it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::order::Order;
use crate::facts::{Declaration, DeclarationUse, SegmentId, SegmentNames};

pub enum Conflict {
    /// The reader has used a declaration that it should not have seen.
    Extra {
        reader: SegmentId,
        declarer: SegmentId,
    },
    /// It has looked up a name, and a declaration of that name should have been there.
    Missing {
        reader: SegmentId,
        declarer: SegmentId,
    },
    /// It names a namespace that it should not have seen.
    ExtraNamespace(SegmentId),
    LateSpecialization(SegmentId),
}

/// `names` has an entry for each segment.
pub fn first_conflict(order: &Order, names: &[&SegmentNames]) -> Option<Conflict> {
    let late = || order.included.iter().copied().find(|id| names[*id].specializes_late);
    extra(order, names)
        .or_else(|| extra_namespace(order, names))
        .or_else(|| missing(order, names))
        .or_else(|| late().map(Conflict::LateSpecialization))
}

/// Another segment may get an instantiation that an absent one made, at any point up to the end.
const AT_THE_END: usize = usize::MAX;

fn extra(order: &Order, names: &[&SegmentNames]) -> Option<Conflict> {
    let is_included = |segment: &SegmentId| order.rank(*segment).is_some();
    for (reader, SegmentNames { uses, .. }) in names.iter().enumerate() {
        for DeclarationUse { one_of, reused_given } in uses {
            let may_be_reused = || reused_given.as_ref().is_some_and(|given| given.iter().all(is_included));
            let Some(rank) = order.rank(reader).or_else(|| may_be_reused().then_some(AT_THE_END)) else { continue };
            if !one_of.iter().any(|declarer| order.rank(*declarer).is_some_and(|own| own <= rank)) {
                return Some(Conflict::Extra { reader, declarer: one_of[0] });
            }
        }
    }
    None
}

fn extra_namespace(order: &Order, names: &[&SegmentNames]) -> Option<Conflict> {
    let mut opened = FxHashSet::default();
    let uses_unopened = |segment: &SegmentId| {
        opened.extend(names[*segment].namespaces_opened.iter().copied());
        names[*segment].namespaces_used.iter().any(|used| !opened.contains(used))
    };
    order.included.iter().copied().find(uses_unopened).map(Conflict::ExtraNamespace)
}

fn missing(order: &Order, names: &[&SegmentNames]) -> Option<Conflict> {
    let mut by_name: FxHashMap<u64, Vec<(SegmentId, &Declaration)>> = FxHashMap::default();
    for &declarer in &order.included {
        for declaration in &names[declarer].declarations {
            by_name.entry(declaration.name).or_default().push((declarer, declaration));
        }
    }
    for (reader, SegmentNames { lookups, instantiation_lookups, .. }) in names.iter().enumerate() {
        let rank = order.rank(reader);
        let written = lookups.iter().filter_map(|name| Some((name, rank?)));
        let instantiated = instantiation_lookups.iter().map(|name| (name, rank.unwrap_or(AT_THE_END)));
        for (name, rank) in written.chain(instantiated) {
            let was_missed = |&&(declarer, Declaration { since, along, .. }): &&(SegmentId, &Declaration)| {
                let is_within_toolchain = order.segments[declarer].is_toolchain
                    && (order.segments[reader].is_toolchain || rank == AT_THE_END);
                let came_too_late = declarer > reader && order.rank(declarer) < Some(rank);
                let suits_arguments = || {
                    *since <= reader
                        && along.iter().all(|it| lookups.contains(it) || instantiation_lookups.contains(it))
                };
                came_too_late && !is_within_toolchain && suits_arguments()
            };
            if let Some(&(declarer, _)) = by_name.get(name).into_iter().flatten().find(was_missed) {
                return Some(Conflict::Missing { reader, declarer });
            }
        }
    }
    None
}
