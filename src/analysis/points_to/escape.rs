//! Escape: opaque code, which the analysis cannot see into, may do anything to whatever it can reach.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::contents::{Contents, Fill, Range};
use super::object::{Object, Storage};
use super::state::MemoryState;
use super::value::Value;
use crate::dataflow::reachable;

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
        if range.is_empty() {
            return self.escape_address(object, range.0);
        }
        let known = self.contents(object).escaped;
        let has_nothing_new = Range::hull(known, Some(range)) == known && !self.exposed.contains(object);
        if self.has_nothing_to_lose(object) || has_nothing_new {
            return;
        }
        self.edit(object).escaped = Range::hull(known, Some(range));
        self.overwrite(object, range);
    }

    fn has_nothing_to_lose(&self, object: &Object) -> bool {
        let has_no_contents = object.is_conjured() && !self.objects.contains_key(object);
        has_no_contents || matches!(object.storage(), Storage::Literal | Storage::Function(..) | Storage::Vtable(_))
    }

    /// `(uintptr_t)p & ~4095` and `later(floats)`: an unknown pointer may now name the object, whose contents stay.
    pub fn escape_addresses_in(&mut self, value: &Value) {
        value.pointers().for_each(|pointer| self.escape_address(&pointer.object, pointer.offset));
    }

    /// The same for the pointers that lie at an address.
    pub fn escape_addresses_at(&mut self, address: &Value) {
        for holder in address.pointers() {
            self.shared_contents(&holder.object).values().for_each(|value| self.escape_addresses_in(value));
        }
    }

    fn escape_address(&mut self, object: &Object, offset: i64) {
        if self.contents(object).escaped.is_none() && !self.has_nothing_to_lose(object) {
            self.edit(object).escaped = Some(Range(offset, offset));
        }
    }

    /// The objects that a value leads to, directly or by the pointers and containers in them.
    pub fn reachable_from<'s>(&'s self, value: &'s Value) -> FxHashSet<&'s Object> {
        let targets = value.pointers().map(|pointer| &pointer.object);
        reachable(targets, |object, next| next.extend(self.contents(object).successors()))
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

    fn shared_contents(&self, object: &Object) -> Rc<Contents> {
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
            } else if let Some(range) = self.contents(&object).escaped.filter(|range| !range.is_empty()) {
                self.overwrite(&object, range);
            } else if !object.is_from_global() {
                self.exposed.remove(&object);
            }
        }
        self.globals_invalidated |= reaches_globals;
    }
}
