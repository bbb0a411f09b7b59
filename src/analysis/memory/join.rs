//! Memory where two paths meet.

use std::sync::Arc;

use imbl::ordmap::DiffItem;

use super::contents::{Contents, Fill, LONGEST_BY_WORD, Range, Segment};
use super::guard::Test;
use super::object::Object;
use super::state::{State, value_in};
use super::value::Value;

impl State {
    /// `test` holds on this state's path and fails on the other's.
    pub fn join(&self, other: &Self, test: Option<&Test>) -> Self {
        self.combine(other, &|own, theirs| Value::choice(test.cloned(), own, theirs))
    }

    /// For a loop that does not settle.
    pub fn widen(&self, other: &Self) -> Self {
        self.combine(other, &|own, theirs| if own == theirs { own } else { Value::Unknown })
    }

    fn combine(&self, other: &Self, merge: &dyn Fn(Value, Value) -> Value) -> Self {
        let mut joined = self.clone();
        joined.ran_unseen_code |= other.ran_unseen_code;
        joined.registers_unknown |= other.registers_unknown;
        joined.globals_lost |= other.globals_lost;
        for difference in self.objects.diff(&other.objects) {
            let (DiffItem::Add(object, _) | DiffItem::Remove(object, _) | DiffItem::Update { old: (object, _), .. }) =
                difference;
            joined.objects.insert(object.clone(), Arc::new(self.combine_object(other, object, merge)));
            if other.exposed.contains(object) {
                joined.exposed.insert(object.clone());
            }
        }
        joined
    }

    fn combine_object(&self, other: &Self, object: &Object, merge: &dyn Fn(Value, Value) -> Value) -> Contents {
        let (own, theirs) = (self.contents(object), other.contents(object));
        let backgrounds = (self.background(object), other.background(object));
        let mut joined = Contents {
            segments: Vec::new(),
            spreads: own.spreads.clone(),
            leaked: Range::hull(own.leaked, theirs.leaked),
            escaped: Range::hull(own.escaped, theirs.escaped),
            owned: own
                .owned
                .iter()
                .chain(theirs.owned.iter().filter(|owned| !own.owned.contains(owned)))
                .cloned()
                .collect(),
            grants: own
                .grants
                .iter()
                .chain(theirs.grants.iter().filter(|it| !own.grants.contains(it)))
                .cloned()
                .collect(),
        };
        let mut bounds: Vec<i64> = own
            .segments
            .iter()
            .chain(&theirs.segments)
            .flat_map(|segment| [segment.range.0, segment.range.1])
            .collect();
        bounds.sort_unstable();
        bounds.dedup();
        for range in bounds.windows(2).map(|pair| Range(pair[0], pair[1])) {
            let (first, second) = match (own.fill_at(range.0), theirs.fill_at(range.0)) {
                (None, None) => continue,
                (first, second) => (first.unwrap_or(&backgrounds.0), second.unwrap_or(&backgrounds.1)),
            };
            let scalar = |range: Range| Segment {
                range,
                fill: Fill::Scalar(merge(value_in(first, range.0, 0), value_in(second, range.0, 0))),
            };
            match (first, second) {
                (Fill::Unset, only) | (only, Fill::Unset) => {
                    joined.segments.push(Segment { range, fill: only.clone() })
                }
                _ if first == second => joined.segments.push(Segment { range, fill: first.clone() }),
                (Fill::Scalar(_), _) | (_, Fill::Scalar(_)) => joined.segments.push(scalar(range)),
                _ if ![first, second].contains(&&Fill::Unknown)
                    && range.size().is_some_and(|size| size <= LONGEST_BY_WORD) =>
                {
                    joined.segments.extend(range.words().map(scalar));
                }
                _ => joined.segments.push(Segment { range, fill: Fill::Unknown }),
            }
        }
        theirs
            .spreads
            .iter()
            .filter(|spread| !own.spreads.contains(spread))
            .for_each(|spread| joined.spread(spread.clone()));
        joined
    }
}
