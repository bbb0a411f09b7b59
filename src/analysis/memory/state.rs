//! Memory at one point of a function.

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::contents::{Contents, END, Fill, LONGEST_BY_WORD, Range, Segment, Spread, WORD, in_phase};
use super::object::{Kind, Object};
use super::story::Story;
use super::value::{Pointer, Value};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct State {
    /// Only what has changed since the function was entered.
    pub objects: OrdMap<Object, Arc<Contents>>,
    /// What has been written since unseen code last ran, and is within its reach.
    pub exposed: OrdSet<Object>,
    pub ran_unseen_code: bool,
    pub globals_lost: bool,
    /// A pointer of unknown origin has been registered or queried.
    pub registers_unknown: bool,
}

pub static UNTOUCHED: Contents = Contents {
    segments: Vec::new(),
    spreads: Vec::new(),
    leaked: None,
    escaped: None,
    owned: Vec::new(),
    grants: Vec::new(),
};

impl State {
    pub fn contents(&self, object: &Object) -> &Contents {
        self.objects.get(object).map_or(&UNTOUCHED, |contents| contents)
    }

    pub fn edit(&mut self, object: &Object) -> &mut Contents {
        if let Kind::Elements { owner, offset, .. } = object.kind()
            && !self.contents(owner).owned.iter().any(|(_, owned)| owned == object)
        {
            self.edit(owner).owned.push((*offset, object.clone()));
        }
        if object.is_older() || self.contents(object).escaped.is_some() {
            self.exposed.insert(object.clone());
        }
        Arc::make_mut(self.objects.entry(object.clone()).or_default())
    }

    /// Unseen code may have changed it, though the function has not.
    pub fn is_lost(&self, object: &Object) -> bool {
        match object.kind() {
            Kind::Held { holder, offset, .. } | Kind::Elements { owner: holder, offset, .. } => {
                self.contents(holder).leaked.is_some_and(|range| range.contains(*offset)) || self.is_lost(holder)
            }
            Kind::Global(_) => self.globals_lost,
            Kind::Opaque(_) | Kind::Distance(_) | Kind::Capability(_) | Kind::Attribute(_) => true,
            Kind::Allocated(_) | Kind::Argument(_) => false,
        }
    }

    /// What an object holds where the function has not written.
    pub fn background(&self, object: &Object) -> Fill {
        match () {
            () if self.is_lost(object) => Fill::Unknown,
            () if object.is_older() => Fill::Initial { source: object.clone(), shift: 0, story: Story::default() },
            () => Fill::Unset,
        }
    }

    pub fn load(&self, address: &Value) -> Value {
        address.map(&mut |address| match address {
            Value::Pointer(pointer) => self.read(pointer),
            Value::Unknown => Value::Unknown,
            _ => Value::Unset,
        })
    }

    fn read(&self, &Pointer { ref object, offset, stride, .. }: &Pointer) -> Value {
        let contents = self.contents(object);
        let mut value = match contents.fill_at(offset) {
            Some(fill) if stride == 0 => value_in(fill, offset, 0),
            Some(_) if contents.is_all_written() => Value::Unset,
            _ => value_in(&self.background(object), offset, stride),
        };
        for segment in contents.segments.iter().filter(|_| stride != 0) {
            if !matches!(segment.fill, Fill::Scalar(_)) || in_phase((segment.range.0, 0), (offset, stride)) {
                value = value.either(value_in(&segment.fill, offset, stride));
            }
        }
        for spread in
            contents.spreads.iter().filter(|spread| in_phase((spread.offset, spread.stride), (offset, stride)))
        {
            value = match &spread.value {
                Some(stored) => value.either(stored.clone()),
                None if value.pointers().next().is_some() => value,
                None => Value::Unknown,
            };
        }
        value
    }

    /// Changes what an address points to; with several targets, each of them only perhaps.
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
        if address.may_be_unknown()
            || address.pointers().any(|pointer| matches!(pointer.object.kind(), Kind::Opaque(_)))
        {
            self.escape_targets_of(&value);
            // The address may be that of any pointer whose own address was lost track of.
            if size >= WORD {
                self.run_unseen_code(false);
            }
        }
        self.update(address, |state, pointer| {
            let contents = state.edit(&pointer.object);
            match pointer.stride {
                0 => contents.write(Range::at(pointer.offset, Some(size)), Fill::Scalar(value.clone())),
                stride => contents.spread(Spread {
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
                (stride, Some(size @ ..=LONGEST_BY_WORD)) => range.shifted(pointer.offset).words().for_each(|word| {
                    contents.spread(Spread { offset: word.0, stride, value: (size >= WORD).then(|| value.clone()) });
                }),
                _ => contents.forget(),
            }
        });
    }

    /// Copies bytes as they are in `source`, which may be an earlier state. `size` is None if it is not known.
    pub fn copy(&mut self, source: &Self, to: &Value, from: &Value, size: Option<i64>, story: &Story) {
        let range = Range::at(0, size);
        let is_plain = |pointer: &&Pointer| pointer.stride == 0;
        let origin = from.sole_pointer().filter(is_plain);
        let target =
            to.sole_pointer().filter(is_plain).filter(|pointer| !matches!(pointer.object.kind(), Kind::Opaque(_)));
        let is_short = size.is_some_and(|size| size <= LONGEST_BY_WORD);
        match origin.zip(target) {
            Some((origin, target)) if !is_short || source.contents(&origin.object).spreads.is_empty() => {
                self.copy_segments(source, target, origin, size, story);
            }
            _ if is_short && from.pointers().next().is_some() => {
                for word in range.words() {
                    self.store(&to.moved(word.0, 0), source.load(&from.moved(word.0, 0)).after(story), word.1 - word.0);
                }
            }
            _ => {
                from.pointers().for_each(|pointer| self.leak(&pointer.object, range.shifted(pointer.offset)));
                self.fill(to, range, &Fill::Unknown);
            }
        }
    }

    fn copy_segments(&mut self, source: &Self, to: &Pointer, from: &Pointer, size: Option<i64>, story: &Story) {
        let distance = to.offset.wrapping_sub(from.offset);
        let original = source.contents(&from.object);
        let contents = self.edit(&to.object);
        let is_beyond_doubt =
            |segment: &&Segment| matches!(segment.fill, Fill::Scalar(_)) && segment.range.0 >= to.offset;
        // A copy of unknown size may stop short of what is there.
        let survivors: Vec<Segment> =
            contents.segments.iter().filter(|_| size.is_none()).filter(is_beyond_doubt).cloned().collect();
        for segment in original.cover(Range::at(from.offset, size), &source.background(&from.object)) {
            let fill = match segment.fill {
                Fill::Scalar(value) => Fill::Scalar(value.after(story)),
                Fill::Initial { source, shift, story: before } => {
                    Fill::Initial { source, shift: shift.wrapping_sub(distance), story: before.then(story) }
                }
                other => other,
            };
            contents.write(segment.range.shifted(distance), fill);
        }
        for Segment { range, fill } in survivors.into_iter().filter(|segment| segment.range.1 < END) {
            let copied = value_in(contents.fill_at(range.0).unwrap_or(&Fill::Unset), range.0, 0);
            contents.write(range, Fill::Scalar(value_in(&fill, range.0, 0).either(copied)));
        }
        for spread in &original.spreads {
            let value = spread.value.clone().map(|value| value.after(story));
            contents.spread(Spread { offset: spread.offset.wrapping_add(distance), stride: spread.stride, value });
        }
    }
}

pub fn value_in(fill: &Fill, offset: i64, stride: u32) -> Value {
    match fill {
        Fill::Scalar(value) => value.clone(),
        Fill::Unset => Value::Unset,
        Fill::Unknown => Value::Unknown,
        Fill::Zero => Value::Integer(0),
        Fill::Initial { source, shift, story } => {
            Value::from(source.held(offset.wrapping_add(*shift), stride)).after(story)
        }
    }
}
