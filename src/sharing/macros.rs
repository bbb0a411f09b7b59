//! Whether each segment has seen every identifier with the macro definition that the unit's own order gives it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::order::Order;
use crate::facts::{IdentifierId, SegmentId};

/// The identifiers of the header, and then the others of the unit.
pub struct Identifiers<'a> {
    pub spellings: Vec<&'a str>,
    own: Vec<IdentifierId>,
    first_own_segment: SegmentId,
}

impl<'a> Identifiers<'a> {
    /// `shared` has spaces between them.
    pub fn new(shared: &'a str, own: &'a [String], first_own_segment: SegmentId) -> Self {
        let mut spellings: Vec<&str> = shared.split(' ').collect();
        let by_spelling: FxHashMap<&str, usize> = own.iter().map(String::as_str).zip(0..).collect();
        let mut numbers = vec![None; own.len()];
        for (id, spelling) in spellings.iter().enumerate() {
            by_spelling.get(spelling).into_iter().for_each(|index| numbers[*index] = Some(id));
        }
        let number = |(known, spelling): (Option<IdentifierId>, &'a String)| {
            known.unwrap_or_else(|| {
                spellings.push(spelling);
                spellings.len() - 1
            })
        };
        let own = numbers.into_iter().zip(own).map(number).collect();
        Self { spellings, own, first_own_segment }
    }

    /// From the number that a segment uses.
    pub fn get(&self, segment: SegmentId, name: IdentifierId) -> IdentifierId {
        if segment < self.first_own_segment { name } else { self.own[name] }
    }
}

#[derive(Clone, Copy)]
struct Write {
    segment: SegmentId,
    value: u64,
}

/// The first segment that has read a macro wrongly, and that macro.
pub fn first_misread<'a>(order: &Order, identifiers: &Identifiers<'a>) -> Option<(SegmentId, &'a str)> {
    let mut as_read: Vec<SmallVec<[Write; 1]>> = vec![SmallVec::new(); identifiers.spellings.len()];
    for (segment, contents) in order.segments.iter().enumerate() {
        for write in &contents.writes {
            as_read[identifiers.get(segment, write.name)].push(Write { segment, value: write.value });
        }
    }
    let mut expected: Vec<Option<Write>> = vec![None; identifiers.spellings.len()];
    let is_toolchains = |write: Option<Write>| write.is_none_or(|write| order.segments[write.segment].is_toolchain);
    let value = |write: Option<Write>| write.map_or(0, |write| write.value);
    for &segment in &order.included {
        let contents = order.segments[segment];
        for name in contents.reads.iter().map(|name| identifiers.get(segment, *name)) {
            let seen = as_read[name].iter().rfind(|write| write.segment < segment).copied();
            // `#ifndef __size_t_defined`: the toolchain's headers work in any order, by leaving things to each other.
            let is_within_toolchain = || contents.is_toolchain && is_toolchains(seen) && is_toolchains(expected[name]);
            if value(seen) != value(expected[name]) && !is_within_toolchain() {
                return Some((segment, identifiers.spellings[name]));
            }
        }
        for write in &contents.writes {
            expected[identifiers.get(segment, write.name)] = Some(Write { segment, value: write.value });
        }
    }
    None
}
