//! What one object holds, by byte offset.

use serde::{Deserialize, Serialize};

use super::object::Object;
use super::provenance::Provenance;
use super::value::{Value, common_stride};

pub const WORD: i64 = 8;
/// The ends of a range whose length is not known.
pub const START: i64 = i64::MIN / 4;
pub const END: i64 = i64::MAX / 4;
/// The longest range that is taken apart word by word.
pub const MAX_BYTES_BY_WORD: i64 = 32 * WORD;
const MAX_BINDINGS: usize = 2048;
const MAX_WEAK_UPDATES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range(pub i64, pub i64);

impl Range {
    pub const ALL: Self = Self(START, END);

    pub fn at(start: i64, size: Option<i64>) -> Self {
        Self(start, size.map_or(END, |size| start.saturating_add(size).min(END)))
    }

    pub fn is_empty(self) -> bool {
        self.0 >= self.1
    }

    pub fn contains(self, offset: i64) -> bool {
        self.0 <= offset && offset < self.1
    }

    pub fn size(self) -> Option<i64> {
        (self.0 > START && self.1 < END).then(|| self.1 - self.0)
    }

    pub fn shifted(self, by: i64) -> Self {
        let shift = |end: i64| if end <= START || end >= END { end } else { end.saturating_add(by).clamp(START, END) };
        Self(shift(self.0), shift(self.1))
    }

    pub fn hull(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) => Some(Self(first.0.min(second.0), first.1.max(second.1))),
            _ => first.or(second),
        }
    }

    pub fn words(self) -> impl Iterator<Item = Self> {
        (self.0..self.1).step_by(WORD as usize).map(move |start| Self(start, (start + WORD).min(self.1)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fill {
    /// One value, at the start of the range.
    Scalar(Value),
    Undefined,
    Unknown,
    Zero,
    /// What `source` held when the function was entered, `shift` bytes further on.
    Initial {
        source: Object,
        shift: i64,
        provenance: Provenance,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub range: Range,
    pub fill: Fill,
}

impl Binding {
    fn part(&self, within: Range) -> Self {
        let range = Range(self.range.0.max(within.0), self.range.1.min(within.1));
        let is_torn = matches!(self.fill, Fill::Scalar(_)) && range.0 != self.range.0;
        Self { range, fill: if is_torn { Fill::Unknown } else { self.fill.clone() } }
    }
}

/// `rows[i] = p;` stores at an unknown index, so it joins with what was there and never replaces it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WeakUpdate {
    pub offset: i64,
    pub stride: u32,
    /// None for an integer too small to be a pointer.
    pub value: Option<Value>,
}

/// Whether two rows of cells, each an offset and a stride, can have a cell in common.
pub fn in_phase(first: (i64, u32), second: (i64, u32)) -> bool {
    let distance = first.0.abs_diff(second.0);
    distance.checked_rem(common_stride(first.1, second.1).into()).unwrap_or(distance) == 0
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    /// In order, without overlap. The gaps are as the function found them.
    pub bindings: Vec<Binding>,
    pub weak_updates: Vec<WeakUpdate>,
    /// Opaque code may have written through the pointers that first lay here.
    pub leaked: Option<Range>,
    /// Opaque code may have kept the address of this part. If that is empty, it only knows the object.
    pub escaped: Option<Range>,
    /// The containers in it whose elements have been written, by offset.
    pub owned: Vec<(i64, Object)>,
}

impl Contents {
    fn overlapping(&self, range: Range) -> std::ops::Range<usize> {
        let first = self.bindings.partition_point(|binding| binding.range.1 <= range.0);
        first..first + self.bindings[first..].partition_point(|binding| binding.range.0 < range.1)
    }

    pub fn write(&mut self, range: Range, fill: Fill) {
        if range.is_empty() {
            return;
        }
        let indexes = self.overlapping(range);
        let old = &self.bindings[indexes.clone()];
        let before = old.first().filter(|first| first.range.0 < range.0).map(|first| match first.fill {
            Fill::Scalar(_) => Binding { range: Range(first.range.0, range.0), fill: Fill::Unknown },
            _ => first.part(Range(START, range.0)),
        });
        let after = old.last().filter(|last| last.range.1 > range.1).map(|last| last.part(Range(range.1, END)));
        self.bindings.splice(indexes, before.into_iter().chain([Binding { range, fill }]).chain(after));
        if self.bindings.len() > MAX_BINDINGS {
            self.forget();
        }
    }

    pub fn weak_update(&mut self, new: WeakUpdate) {
        let is_twin = |old: &&mut WeakUpdate| {
            (old.offset, old.stride, old.value.is_some()) == (new.offset, new.stride, new.value.is_some())
        };
        match self.weak_updates.iter_mut().find(is_twin) {
            Some(old) => old.value = old.value.take().zip(new.value).map(|(old, new)| old.join(new)),
            None => self.weak_updates.push(new),
        }
        if self.weak_updates.len() > MAX_WEAK_UPDATES {
            self.forget();
        }
    }

    pub fn forget(&mut self) {
        self.bindings = vec![Binding { range: Range::ALL, fill: Fill::Unknown }];
        self.weak_updates.clear();
    }

    /// Bindings that cover the range exactly.
    pub fn cover(&self, range: Range, background: &Fill) -> Vec<Binding> {
        let mut pieces = Vec::new();
        let mut reached = range.0;
        let gap = |from, to| (from < to).then(|| Binding { range: Range(from, to), fill: background.clone() });
        for binding in &self.bindings[self.overlapping(range)] {
            pieces.extend(gap(reached, binding.range.0));
            pieces.push(binding.part(range));
            reached = binding.range.1;
        }
        pieces.extend(gap(reached, range.1));
        pieces
    }

    pub fn is_all_written(&self) -> bool {
        let mut ranges = self.bindings.iter().map(|binding| binding.range);
        ranges.try_fold(START, |reached, range| (range.0 == reached).then_some(range.1)) == Some(END)
    }

    /// The fill that decides what a read at this offset gives.
    pub fn fill_at(&self, offset: i64) -> Option<&Fill> {
        let binding = self.bindings[self.overlapping(Range::at(offset, Some(1)))].first()?;
        Some(if matches!(binding.fill, Fill::Scalar(_)) && binding.range.0 != offset {
            &Fill::Unknown
        } else {
            &binding.fill
        })
    }

    /// With their offsets.
    pub fn scalars(&self) -> impl Iterator<Item = (i64, &Value)> {
        self.bindings.iter().filter_map(|binding| match &binding.fill {
            Fill::Scalar(value) => Some((binding.range.0, value)),
            _ => None,
        })
    }

    /// What its pointers point into, and the elements of its containers.
    pub fn successors(&self) -> impl Iterator<Item = &Object> {
        let targets = self.values().flat_map(Value::pointers).map(|pointer| &pointer.object);
        targets.chain(self.owned.iter().map(|(_, elements)| elements))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.scalars()
            .map(|(_, value)| value)
            .chain(self.weak_updates.iter().filter_map(|weak_update| weak_update.value.as_ref()))
    }
}
