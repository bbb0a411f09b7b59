//! What code that the analysis cannot see may do to memory: anything, to whatever it can reach.

use std::sync::Arc;

use super::contents::{Contents, Fill, Range};
use super::object::{Kind, Object, Region};
use super::state::State;
use super::value::Value;

impl State {
    /// Unseen code gets the pointers that lie in a range.
    pub fn leak(&mut self, object: &Object, range: Range) {
        let (contents, background) = (self.shared_contents(object), self.background(object));
        self.note_leak(object, range);
        self.give_away(&contents, &background, range);
    }

    fn give_away(&mut self, contents: &Contents, background: &Fill, range: Range) {
        for piece in contents.cover(range, background) {
            match piece.fill {
                Fill::Scalar(value) => self.escape_targets_of(&value),
                Fill::Initial { source, shift, .. } => self.note_leak(&source, piece.range.shifted(shift)),
                _ => {}
            }
        }
        for value in contents.spreads.iter().filter_map(|spread| spread.value.as_ref()) {
            self.escape_targets_of(value);
        }
        for (_, elements) in contents.owned.iter().filter(|(at, _)| range.contains(*at)) {
            self.escape(elements, Range::ALL);
        }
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
        let (before, background) = (self.shared_contents(object), self.background(object));
        let contents = self.edit(object);
        contents.write(range, Fill::Unknown);
        if !contents.spreads.is_empty() {
            contents.forget();
        }
        self.note_leak(object, range);
        self.exposed.remove(object);
        // After the overwriting, so that a cycle of pointers ends.
        self.give_away(&before, &background, range);
        self.exposed.remove(object);
    }

    fn shared_contents(&self, object: &Object) -> Arc<Contents> {
        self.objects.get(object).cloned().unwrap_or_default()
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
            if reaches_globals && object.is_from_global() {
                self.overwrite(&object, Range::ALL);
            } else if let Some(range) = self.contents(&object).escaped {
                self.overwrite(&object, range);
            } else if !object.is_from_global() {
                self.exposed.remove(&object);
            }
        }
        self.globals_lost |= reaches_globals;
    }
}
