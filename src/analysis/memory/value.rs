//! What the analysis knows of a pointer or an integer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::guard::{Guard, Test};
use super::object::{Kind, Object, Origin, Region, mix};
use super::story::Story;
use crate::facts::Side;

/// A value with more alternatives is unknown.
const MAX_ALTERNATIVES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointer {
    pub object: Object,
    pub offset: i64,
    /// If not zero, an unknown multiple of this is added to the offset.
    pub stride: u32,
    pub story: Story,
}

impl Pointer {
    /// Of the container that lies `offset` bytes further on.
    pub fn elements(&self, offset: i64, origin: Origin) -> Option<Object> {
        let origin = Origin { field: origin.field.or_else(|| self.story.field()), ..origin };
        self.object.elements(self.offset.wrapping_add(offset), origin)
    }

    fn distance_to(&self, other: &Self) -> Value {
        let both = [&self.object, &other.object];
        // Whatever else has an origin may be another name for some memory.
        let is_own = |object: &Object| {
            matches!(object.kind(), Kind::Allocated(_) | Kind::Global(_)) && object.region() != Region::Unknown
        };
        let is_fixed = self.stride == 0 && other.stride == 0;
        if self.object == other.object {
            if is_fixed { Value::Integer((self.offset != other.offset).into()) } else { Value::Unknown }
        } else if !both.iter().all(|object| object.is_input() || is_own(object)) {
            Value::Unknown
        } else if !both.iter().any(|object| object.is_input()) || !both.iter().all(|object| object.is_older()) {
            Value::Integer(1)
        } else if is_fixed {
            let id = mix(mix(mix(both[0].id(), both[1].id()), self.offset as u64), !other.offset as u64);
            Object::new(id, Kind::Distance([(both[0].clone(), self.offset), (both[1].clone(), other.offset)])).into()
        } else {
            Value::Unknown
        }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// None if what decides is not known.
    pub test: Option<Test>,
    pub yes: Value,
    pub no: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    /// Nothing has been stored. A correct program does not use it, so it yields to any other alternative.
    Unset,
    #[default]
    Unknown,
    Integer(i64),
    Pointer(Pointer),
    Choice(Arc<Choice>),
}

pub fn common_stride(first: u32, second: u32) -> u32 {
    if second == 0 { first } else { common_stride(second, first % second) }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Pointer(Pointer { object, offset: 0, stride: 0, story: Story::default() })
    }
}

impl From<Option<Object>> for Value {
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::Unknown, Self::from)
    }
}

impl Value {
    pub fn opaque(id: u64) -> Self {
        Object::new(id, Kind::Opaque(None)).into()
    }

    /// Gives an unknown value a name, so that two tests of it are known to agree.
    pub fn or_opaque(self, id: u64) -> Self {
        if matches!(self, Self::Unknown) { Self::opaque(id) } else { self }
    }

    pub fn choice(test: Option<Test>, yes: Self, no: Self) -> Self {
        match (yes, no) {
            (Self::Unset, only) | (only, Self::Unset) => only,
            (yes, no) if yes == no => yes,
            (yes, no) if test.is_none() => yes.either(no),
            (yes, no) if yes.alternatives().len() + no.alternatives().len() > MAX_ALTERNATIVES => yes.either(no),
            (yes, no) => Self::Choice(Arc::new(Choice { test, yes, no })),
        }
    }

    /// One or the other, in a normal form, so that loops settle.
    pub fn either(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let mut kept: SmallVec<[Self; 4]> = SmallVec::new();
        for alternative in self.alternatives().into_iter().chain(other.alternatives()) {
            let twin = kept.iter_mut().find(|known| match (&**known, alternative) {
                (Self::Pointer(known), Self::Pointer(new)) => known.object == new.object,
                (known, new) => matches!((known, new), (Self::Integer(_), Self::Integer(_))),
            });
            match (twin, alternative) {
                (_, Self::Unset) => {}
                (_, Self::Unknown) => return Self::Unknown,
                (Some(Self::Pointer(known)), Self::Pointer(new)) => {
                    let distance = u32::try_from(known.offset.abs_diff(new.offset)).unwrap_or(1);
                    known.stride = common_stride(common_stride(known.stride, new.stride), distance);
                    known.offset = known.offset.min(new.offset);
                }
                (Some(known), new) if known != new => return Self::Unknown,
                (Some(_), _) => {}
                (None, new) => kept.push(new.clone()),
            }
        }
        if kept.len() > MAX_ALTERNATIVES {
            return Self::Unknown;
        }
        kept.sort_by_key(|value| value.pointer().map(|pointer| pointer.object.id()));
        kept.into_iter().reduce(|yes, no| Self::Choice(Arc::new(Choice { test: None, yes, no }))).unwrap_or(Self::Unset)
    }

    /// `yes` where this value is not zero, and `no` elsewhere.
    pub fn select(&self, yes: &Self, no: &Self) -> Self {
        self.map(&mut |condition| match condition {
            Self::Integer(0) => no.clone(),
            Self::Integer(_) => yes.clone(),
            _ => yes.clone().either(no.clone()),
        })
    }

    pub fn alternatives(&self) -> SmallVec<[&Self; 2]> {
        match self {
            Self::Choice(choice) => choice.yes.alternatives().into_iter().chain(choice.no.alternatives()).collect(),
            _ => SmallVec::from_slice(&[self]),
        }
    }

    pub fn pointer(&self) -> Option<&Pointer> {
        match self {
            Self::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    pub fn pointers(&self) -> impl Iterator<Item = &Pointer> {
        self.alternatives().into_iter().filter_map(Self::pointer)
    }

    pub fn may_be_unknown(&self) -> bool {
        self.alternatives().iter().any(|alternative| matches!(alternative, Self::Unknown))
    }

    /// What it is unless it is null.
    pub fn sole_pointer(&self) -> Option<&Pointer> {
        let mut pointers = self.pointers();
        pointers.next().filter(|_| pointers.next().is_none() && !self.may_be_unknown())
    }

    pub fn map(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Choice(choice) => Self::choice(choice.test.clone(), choice.yes.map(change), choice.no.map(change)),
            _ => change(self),
        }
    }

    pub fn map_pointers(&self, mut change: impl FnMut(&Pointer) -> Self) -> Self {
        self.map(&mut |value| value.pointer().map_or_else(|| value.clone(), &mut change))
    }

    pub fn moved(&self, offset: i64, stride: u32) -> Self {
        if offset == 0 && stride == 0 {
            return self.clone();
        }
        self.map(&mut |value| match value {
            Self::Pointer(pointer) => Self::Pointer(Pointer {
                offset: pointer.offset.wrapping_add(offset),
                stride: common_stride(pointer.stride, stride),
                ..pointer.clone()
            }),
            Self::Integer(0) | Self::Unset => Self::Unset,
            _ => Self::Unknown,
        })
    }

    pub fn after(self, story: &Story) -> Self {
        if story.events().is_empty() {
            return self;
        }
        self.map_pointers(|pointer| Self::Pointer(Pointer { story: pointer.story.then(story), ..pointer.clone() }))
    }

    /// 1 where it lies in the range, and 0 elsewhere.
    pub fn lies_in(&self, low: i64, high: i64) -> Self {
        self.map(&mut |value| match value {
            Self::Integer(number) => Self::Integer((low..=high).contains(number).into()),
            Self::Pointer(pointer) if pointer.object.origin().is_some() && (low, high) == (0, 0) => Self::Integer(0),
            Self::Pointer(Pointer { object, offset: 0, stride: 0, .. }) if object.origin().is_none() => {
                Self::choice(Some(Test::new(object.clone(), low, high)), Self::Integer(1), Self::Integer(0))
            }
            _ => Self::Unknown,
        })
    }

    /// A value that is zero just where the two are equal.
    pub fn distance_to(&self, other: &Self) -> Self {
        self.map(&mut |left| {
            other.map(&mut |right| match (left, right) {
                (Self::Integer(left), Self::Integer(right)) => Self::Integer((left != right).into()),
                (Self::Pointer(left), Self::Pointer(right)) => left.distance_to(right),
                (Self::Integer(number), value) | (value, Self::Integer(number)) => {
                    value.lies_in(*number, *number).negated()
                }
                _ => Self::Unknown,
            })
        })
    }

    /// The device's value of the attribute that this names.
    pub fn attribute(&self) -> Self {
        self.map(&mut |value| match value.pointer().map(|pointer| &pointer.object) {
            Some(object) if matches!(object.kind(), Kind::Capability(_)) => value.clone(),
            Some(input) if input.is_input() => Object::new(!input.id(), Kind::Attribute(input.clone())).into(),
            _ => Self::Unknown,
        })
    }

    /// The side that can use the other's memory wherever this is not zero.
    pub fn answered_side(&self) -> Option<Side> {
        if matches!(self, Self::Unset | Self::Unknown | Self::Integer(_)) {
            return None;
        }
        let guard = Guard::default().assuming(&self.lies_in(0, 0), false)?;
        [Side::Device, Side::Host].into_iter().find(|side| guard.grants_access_to(*side))
    }

    /// For a value that is 0 or 1.
    pub fn negated(&self) -> Self {
        self.lies_in(0, 0)
    }

    /// Without the alternatives that the guard rules out.
    pub fn given(&self, guard: &Guard) -> Self {
        let Self::Choice(choice) = self else { return self.clone() };
        match choice.test.as_ref().and_then(|test| guard.decides(test)) {
            Some(true) => choice.yes.given(guard),
            Some(false) => choice.no.given(guard),
            None => Self::choice(choice.test.clone(), choice.yes.given(guard), choice.no.given(guard)),
        }
    }
}
