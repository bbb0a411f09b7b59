//! Memory at one point of a function.

use std::rc::Rc;

use imbl::shared_ptr::RcK;
use imbl::{GenericOrdMap, GenericOrdSet};

use super::contents::{Binding, Contents, END, Fill, MAX_BYTES_BY_WORD, Range, WORD, WeakUpdate, in_phase};
use super::object::{Object, ObjectKind};
use super::provenance::Provenance;
use super::value::{Pointer, Value};

/// A copy shares its structure with the original, so a branch costs only what it changes.
pub type ObjectMap<T> = GenericOrdMap<Object, T, RcK>;
pub type ObjectSet = GenericOrdSet<Object, RcK>;

#[derive(Clone, Default)]
pub struct MemoryState {
    /// Only what has changed since the function was entered.
    pub objects: ObjectMap<Rc<Contents>>,
    /// What has been written since opaque code last ran, and is within its reach.
    pub exposed: ObjectSet,
    pub ran_opaque_code: bool,
    pub globals_invalidated: bool,
}

/// `exposed` only saves work, so it keeps no loop from settling.
impl PartialEq for MemoryState {
    fn eq(&self, other: &Self) -> bool {
        (self.ran_opaque_code, self.globals_invalidated) == (other.ran_opaque_code, other.globals_invalidated)
            && self.objects == other.objects
    }
}

const UNTOUCHED: &Contents =
    &Contents { bindings: Vec::new(), weak_updates: Vec::new(), leaked: None, escaped: None, owned: Vec::new() };

impl MemoryState {
    pub fn contents(&self, object: &Object) -> &Contents {
        self.objects.get(object).map_or(UNTOUCHED, |contents| contents)
    }

    pub fn edit(&mut self, object: &Object) -> &mut Contents {
        if let ObjectKind::Elements { owner, offset, .. } = object.kind()
            && !self.contents(owner).owned.iter().any(|(_, owned)| owned == object)
        {
            self.edit(owner).owned.push((*offset, object.clone()));
        }
        if !self.exposed.contains(object) && (object.is_preexisting() || self.contents(object).escaped.is_some()) {
            self.exposed.insert(object.clone());
        }
        Rc::make_mut(self.objects.entry(object.clone()).or_default())
    }

    /// Opaque code may have changed it, though the function has not.
    pub fn is_invalidated(&self, object: &Object) -> bool {
        match object.kind() {
            ObjectKind::InitialValue { holder, offset, .. } | ObjectKind::Elements { owner: holder, offset, .. } => {
                self.contents(holder).leaked.is_some_and(|range| range.contains(*offset)) || self.is_invalidated(holder)
            }
            ObjectKind::Global(_) => self.globals_invalidated,
            ObjectKind::Conjured(_)
            | ObjectKind::Inequality(_)
            | ObjectKind::AccessProperty(_)
            | ObjectKind::DeviceAttribute(_) => true,
            ObjectKind::Fresh(_) | ObjectKind::Argument(_) => false,
        }
    }

    /// What an object holds where the function has not written.
    pub fn background(&self, object: &Object) -> Fill {
        if self.is_invalidated(object) {
            Fill::Unknown
        } else if object.is_preexisting() {
            Fill::Initial { source: object.clone(), shift: 0, provenance: Provenance::default() }
        } else {
            Fill::Undefined
        }
    }

    pub fn load(&self, address: &Value) -> Value {
        address.map(&mut |address| match address {
            Value::Pointer(pointer) => name_field(self.read(pointer), pointer),
            Value::Unknown => Value::Unknown,
            _ => Value::Undefined,
        })
    }

    fn read(&self, &Pointer { ref object, offset, stride, .. }: &Pointer) -> Value {
        let contents = self.contents(object);
        let mut value = match contents.fill_at(offset) {
            Some(fill) if stride == 0 => value_in(fill, offset, 0),
            Some(_) if contents.is_all_written() => Value::Undefined,
            _ => value_in(&self.background(object), offset, stride),
        };
        let in_reach = if stride == 0 { &[] } else { &contents.bindings[..] };
        for binding in in_reach {
            if !matches!(binding.fill, Fill::Scalar(_)) || in_phase((binding.range.0, 0), (offset, stride)) {
                value = value.join(value_in(&binding.fill, offset, stride));
            }
        }
        for weak_update in contents
            .weak_updates
            .iter()
            .filter(|weak_update| in_phase((weak_update.offset, weak_update.stride), (offset, stride)))
        {
            value = match &weak_update.value {
                Some(stored) => value.join(stored.clone()),
                None if value.pointers().next().is_some() => value,
                None => Value::Unknown,
            };
        }
        value
    }

    /// A strong update if the address has one target, and else a weak one of each.
    fn update(&mut self, address: &Value, change: impl Fn(&mut Self, &Pointer)) {
        if let Some(pointer) = address.sole_pointer() {
            return change(self, pointer);
        }
        for pointer in address.pointers() {
            let mut changed = self.clone();
            change(&mut changed, pointer);
            *self = self.join(&changed, None);
        }
    }

    pub fn store(&mut self, address: &Value, value: Value, size: i64) {
        if address.may_be_unknown() || address.pointers().any(|pointer| pointer.object.is_conjured()) {
            self.escape_targets_of(&value);
            // `keep(&p); *find() = q;` may change `p`.
            if size >= WORD {
                self.run_opaque_code(false);
            }
        }
        self.update(address, |state, pointer| {
            let contents = state.edit(&pointer.object);
            match pointer.stride {
                0 => contents.write(Range::at(pointer.offset, Some(size)), Fill::Scalar(value.clone())),
                stride => contents.weak_update(WeakUpdate {
                    offset: pointer.offset,
                    stride,
                    value: (size >= WORD).then(|| value.clone()),
                }),
            }
        });
    }

    /// `range` counts from the address.
    pub fn fill(&mut self, address: &Value, range: Range, fill: &Fill) {
        self.update(address, |state, pointer| {
            let contents = state.edit(&pointer.object);
            let value = if *fill == Fill::Unknown { Value::Unknown } else { Value::Integer(0) };
            match (pointer.stride, range.size()) {
                (0, _) => contents.write(range.shifted(pointer.offset), fill.clone()),
                (stride, Some(size @ ..=MAX_BYTES_BY_WORD)) => range.shifted(pointer.offset).words().for_each(|word| {
                    contents.weak_update(WeakUpdate {
                        offset: word.0,
                        stride,
                        value: (size >= WORD).then(|| value.clone()),
                    });
                }),
                _ => contents.forget(),
            }
        });
    }

    /// Copies bytes as they are in `source`, which may be an earlier state. `size` is None if it is not known.
    pub fn copy(&mut self, source: &Self, to: &Value, from: &Value, size: Option<i64>, provenance: &Provenance) {
        let range = Range::at(0, size);
        let is_plain = |pointer: &&Pointer| pointer.stride == 0;
        let start = from.sole_pointer().filter(is_plain);
        let target = to.sole_pointer().filter(is_plain).filter(|pointer| !pointer.object.is_conjured());
        let is_short = size.is_some_and(|size| size <= MAX_BYTES_BY_WORD);
        match start.zip(target) {
            Some((start, target)) if !is_short || source.contents(&start.object).weak_updates.is_empty() => {
                self.copy_bindings(source, target, start, size, provenance);
            }
            _ if is_short && from.pointers().next().is_some() => {
                for word in range.words() {
                    self.store(
                        &to.offset_by(word.0, 0),
                        source.load(&from.offset_by(word.0, 0)).with_provenance(provenance),
                        word.1 - word.0,
                    );
                }
            }
            _ => {
                from.pointers().for_each(|pointer| self.leak(&pointer.object, range.shifted(pointer.offset)));
                self.fill(to, range, &Fill::Unknown);
            }
        }
    }

    fn copy_bindings(
        &mut self,
        source: &Self,
        to: &Pointer,
        from: &Pointer,
        size: Option<i64>,
        provenance: &Provenance,
    ) {
        let distance = to.offset.wrapping_sub(from.offset);
        let original = source.contents(&from.object);
        let contents = self.edit(&to.object);
        let is_known_scalar = |binding: &&Binding| {
            size.is_none() && matches!(binding.fill, Fill::Scalar(_)) && binding.range.0 >= to.offset
        };
        // `memcpy(&s, &t, n)` may stop short of `s.data`, which then keeps its value.
        let survivors: Vec<Binding> = contents.bindings.iter().filter(is_known_scalar).cloned().collect();
        for binding in original.cover(Range::at(from.offset, size), &source.background(&from.object)) {
            let fill = match binding.fill {
                Fill::Scalar(value) => Fill::Scalar(value.with_provenance(provenance)),
                Fill::Initial { source, shift, provenance: before } => {
                    Fill::Initial { source, shift: shift.wrapping_sub(distance), provenance: before.then(provenance) }
                }
                other => other,
            };
            contents.write(binding.range.shifted(distance), fill);
        }
        for Binding { range, fill } in survivors.into_iter().filter(|binding| binding.range.1 < END) {
            let copied = value_in(contents.fill_at(range.0).unwrap_or(&Fill::Undefined), range.0, 0);
            contents.write(range, Fill::Scalar(value_in(&fill, range.0, 0).join(copied)));
        }
        for weak_update in &original.weak_updates {
            let value = weak_update.value.clone().map(|value| value.with_provenance(provenance));
            contents.weak_update(WeakUpdate {
                offset: weak_update.offset.wrapping_add(distance),
                stride: weak_update.stride,
                value,
            });
        }
    }
}

/// Notes on an initial value which field it was read from.
fn name_field(value: Value, cell: &Pointer) -> Value {
    let fields = cell.provenance.fields;
    if fields.is_empty() {
        return value;
    }
    value.map_pointers(|pointer| match pointer.object.kind() {
        ObjectKind::InitialValue { holder, offset, .. } if pointer.object.loaded_from().is_none() => {
            // What a caller knows of the object that it was copied from would not continue this path.
            let is_in_place = (holder, *offset) == (&cell.object, cell.offset);
            let object = pointer.object.as_loaded_from(if is_in_place { fields } else { fields.sealed() });
            Value::Pointer(Pointer { object, ..pointer.clone() })
        }
        _ => Value::Pointer(pointer.clone()),
    })
}

pub fn value_in(fill: &Fill, offset: i64, stride: u32) -> Value {
    match fill {
        Fill::Scalar(value) => value.clone(),
        Fill::Undefined => Value::Undefined,
        Fill::Unknown => Value::Unknown,
        Fill::Zero => Value::Integer(0),
        Fill::Initial { source, shift, provenance } => {
            Value::from(source.initial_value(offset.wrapping_add(*shift), stride)).with_provenance(provenance)
        }
    }
}
