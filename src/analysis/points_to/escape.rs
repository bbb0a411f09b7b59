//! Escape: opaque code, which the analysis cannot see into, may do anything to whatever it can reach.

use std::sync::Arc;

use super::contents::{Contents, Fill, Range};
use super::object::{Object, Storage};
use super::state::MemoryState;
use super::value::Value;

impl MemoryState {
    /// `look(&s)`, with `const S*`: opaque code gets the pointers that lie in a range, and cannot change them.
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
        for value in contents.weak_updates.iter().filter_map(|weak_update| weak_update.value.as_ref()) {
            self.escape_targets_of(value);
        }
        for (_, elements) in contents.owned.iter().filter(|(at, _)| range.contains(*at)) {
            self.escape(elements, Range::ALL);
        }
    }

    fn note_leak(&mut self, object: &Object, range: Range) {
        let known = self.contents(object).leaked;
        if Range::hull(known, Some(range)) != known && !object.is_conjured() {
            self.edit(object).leaked = Range::hull(known, Some(range));
        }
    }

    /// `keep(&s)`: opaque code may write to a range, now and whenever it runs again.
    pub fn escape(&mut self, object: &Object, range: Range) {
        let known = self.contents(object).escaped;
        let has_no_contents = object.is_conjured() && !self.objects.contains_key(object);
        let is_constant = matches!(object.storage(), Storage::Literal | Storage::Function(..) | Storage::Vtable(_));
        let has_nothing_new = Range::hull(known, Some(range)) == known && !self.exposed.contains(object);
        if has_no_contents || is_constant || has_nothing_new {
            return;
        }
        self.edit(object).escaped = Range::hull(known, Some(range));
        self.overwrite(object, range);
    }

    fn overwrite(&mut self, object: &Object, range: Range) {
        let (before, background) = (self.shared_contents(object), self.background(object));
        let contents = self.edit(object);
        contents.write(range, Fill::Unknown);
        if !contents.weak_updates.is_empty() {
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

    pub fn run_opaque_code(&mut self, reaches_globals: bool) {
        self.ran_opaque_code = true;
        for object in self.exposed.clone() {
            if reaches_globals && object.is_from_global() {
                self.overwrite(&object, Range::ALL);
            } else if let Some(range) = self.contents(&object).escaped {
                self.overwrite(&object, range);
            } else if !object.is_from_global() {
                self.exposed.remove(&object);
            }
        }
        self.globals_invalidated |= reaches_globals;
    }
}
