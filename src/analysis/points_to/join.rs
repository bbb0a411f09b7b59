//! Memory where two paths meet.

use std::rc::Rc;

use imbl::ordmap::DiffItem;

use super::contents::{Binding, Contents, Fill, MAX_BYTES_BY_WORD, Range};
use super::object::{Object, ObjectKind};
use super::path_condition::Constraint;
use super::state::{MemoryState, value_in};
use super::value::Value;

fn is_made_here(object: &Object) -> bool {
    matches!(object.kind(), ObjectKind::Fresh(_))
}

impl MemoryState {
    /// `constraint` holds on this state's path and fails on the other's.
    pub fn join(&self, other: &Self, constraint: Option<&Constraint>) -> Self {
        self.combine(other, &|own, theirs| Value::choice(constraint.cloned(), own, theirs))
    }

    /// Whatever still changes becomes unknown.
    pub fn widen(&self, other: &Self) -> Self {
        self.combine(other, &|own, theirs| if own == theirs { own } else { Value::Unknown })
    }

    fn combine(&self, other: &Self, merge: &dyn Fn(Value, Value) -> Value) -> Self {
        let mut joined = self.clone();
        joined.ran_opaque_code |= other.ran_opaque_code;
        joined.globals_invalidated |= other.globals_invalidated;
        if self.objects.ptr_eq(&other.objects) {
            return joined;
        }
        for difference in self.objects.diff(&other.objects) {
            // What only one path has made is undefined on the other, and so stays as it is.
            let object = match difference {
                DiffItem::Remove(object, _) if is_made_here(object) => continue,
                DiffItem::Add(object, theirs) if is_made_here(object) => {
                    joined.objects.insert(object.clone(), theirs.clone());
                    object
                }
                DiffItem::Add(object, _) | DiffItem::Remove(object, _) | DiffItem::Update { old: (object, _), .. } => {
                    joined.objects.insert(object.clone(), Rc::new(self.combine_object(other, object, merge)));
                    object
                }
            };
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
            bindings: Vec::new(),
            weak_updates: own.weak_updates.clone(),
            leaked: Range::hull(own.leaked, theirs.leaked),
            escaped: Range::hull(own.escaped, theirs.escaped),
            owned: own
                .owned
                .iter()
                .chain(theirs.owned.iter().filter(|owned| !own.owned.contains(owned)))
                .cloned()
                .collect(),
        };
        let mut bounds: Vec<i64> = own
            .bindings
            .iter()
            .chain(&theirs.bindings)
            .flat_map(|binding| [binding.range.0, binding.range.1])
            .collect();
        bounds.sort_unstable();
        bounds.dedup();
        for range in bounds.windows(2).map(|pair| Range(pair[0], pair[1])) {
            let (first, second) = match (own.fill_at(range.0), theirs.fill_at(range.0)) {
                (None, None) => continue,
                (first, second) => (first.unwrap_or(&backgrounds.0), second.unwrap_or(&backgrounds.1)),
            };
            let scalar = |range: Range| Binding {
                range,
                fill: Fill::Scalar(merge(value_in(first, range.0, 0), value_in(second, range.0, 0))),
            };
            match (first, second) {
                (Fill::Undefined, only) | (only, Fill::Undefined) => {
                    joined.bindings.push(Binding { range, fill: only.clone() })
                }
                _ if first == second => joined.bindings.push(Binding { range, fill: first.clone() }),
                (Fill::Scalar(_), _) | (_, Fill::Scalar(_)) => joined.bindings.push(scalar(range)),
                _ if ![first, second].contains(&&Fill::Unknown)
                    && range.size().is_some_and(|size| size <= MAX_BYTES_BY_WORD) =>
                {
                    joined.bindings.extend(range.words().map(scalar));
                }
                _ => joined.bindings.push(Binding { range, fill: Fill::Unknown }),
            }
        }
        theirs
            .weak_updates
            .iter()
            .filter(|weak_update| !own.weak_updates.contains(weak_update))
            .for_each(|weak_update| joined.weak_update(weak_update.clone()));
        joined
    }
}
