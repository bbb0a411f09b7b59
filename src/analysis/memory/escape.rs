//! What code that the analysis cannot see may do to memory: anything, to whatever it can reach.

use super::contents::{Fill, Range};
use super::object::{Kind, Object, Region};
use super::state::State;
use super::value::Value;

fn is_rooted_in_global(object: &Object) -> bool {
    match object.kind() {
        Kind::Held { holder, .. } | Kind::Elements { owner: holder, .. } => is_rooted_in_global(holder),
        kind => matches!(kind, Kind::Global(_)),
    }
}

impl State {
    /// Unseen code gets the pointers that lie in a range.
    pub fn leak(&mut self, object: &Object, range: Range) {
        let pieces = self.contents(object).cover(range, &self.background(object));
        let contents = self.contents(object);
        let spread: Vec<Value> = contents.spreads.iter().filter_map(|spread| spread.value.clone()).collect();
        let owned: Vec<Object> =
            contents.owned.iter().filter(|(at, _)| range.contains(*at)).map(|(_, owned)| owned.clone()).collect();
        self.note_leak(object, range);
        for piece in pieces {
            match piece.fill {
                Fill::Scalar(value) => self.escape_targets_of(&value),
                Fill::Initial { source, shift, .. } => self.note_leak(&source, piece.range.shifted(shift)),
                _ => {}
            }
        }
        spread.iter().for_each(|value| self.escape_targets_of(value));
        owned.iter().for_each(|elements| self.escape(elements, Range::ALL));
    }

    fn note_leak(&mut self, object: &Object, range: Range) {
        let known = self.contents(object).leaked;
        if Range::hull(known, Some(range)) != known && !matches!(object.kind(), Kind::Opaque(_)) {
            self.edit(object).leaked = Range::hull(known, Some(range));
        }
    }

    /// Unseen code may write to a range, now and whenever it runs again.
    pub fn escape(&mut self, object: &Object, range: Range) {
        let known = self.contents(object).escaped;
        let is_inert = matches!(object.kind(), Kind::Opaque(_)) && !self.objects.contains_key(object)
            || matches!(object.region(), Region::Literal | Region::Function(..) | Region::Vtable(_));
        if is_inert || (Range::hull(known, Some(range)) == known && !self.exposed.contains(object)) {
            return;
        }
        self.edit(object).escaped = Range::hull(known, Some(range));
        self.overwrite(object, range);
    }

    fn overwrite(&mut self, object: &Object, range: Range) {
        let before = self.clone();
        let contents = self.edit(object);
        contents.write(range, Fill::Unknown);
        let spreads = std::mem::take(&mut contents.spreads);
        if !spreads.is_empty() {
            contents.forget();
        }
        self.exposed.remove(object);
        // After the overwriting, so that a cycle of pointers ends.
        for piece in before.contents(object).cover(range, &before.background(object)) {
            match piece.fill {
                Fill::Scalar(value) => self.escape_targets_of(&value),
                Fill::Initial { source, shift, .. } if source != *object => {
                    self.note_leak(&source, piece.range.shifted(shift))
                }
                _ => {}
            }
        }
        spreads.iter().filter_map(|spread| spread.value.as_ref()).for_each(|value| self.escape_targets_of(value));
        self.leak(object, range);
        self.exposed.remove(object);
    }

    pub fn escape_targets_of(&mut self, value: &Value) {
        for pointer in value.pointers() {
            self.escape(
                &pointer.object,
                if pointer.stride == 0 { Range::at(pointer.offset, None) } else { Range::ALL },
            );
        }
    }

    pub fn run_unseen_code(&mut self, reaches_globals: bool) {
        self.ran_unseen_code = true;
        for object in self.exposed.clone() {
            if reaches_globals && is_rooted_in_global(&object) {
                self.overwrite(&object, Range::ALL);
            } else if let Some(range) = self.contents(&object).escaped {
                self.overwrite(&object, range);
            } else if !is_rooted_in_global(&object) {
                self.exposed.remove(&object);
            }
        }
        self.globals_lost |= reaches_globals;
    }
}
