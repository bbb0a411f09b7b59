//! What the analysis knows of a pointer or an integer.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::object::{Object, ObjectKind, Origin, Storage, mix};
use super::path_condition::{Constraint, PathCondition};
use super::provenance::Provenance;
use crate::analysis::models::Memory;

/// A value with more alternatives is unknown.
const MAX_ALTERNATIVES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointer {
    pub object: Object,
    pub offset: i64,
    /// If not zero, an unknown multiple of this is added to the offset.
    pub stride: u32,
    pub provenance: Provenance,
}

impl Pointer {
    /// Of the container that lies `offset` bytes further on.
    pub fn elements(&self, offset: i64, origin: Origin) -> Option<Object> {
        let origin = Origin { field: origin.field.or_else(|| self.provenance.fields.inner()), ..origin };
        self.object.elements(self.offset.wrapping_add(offset), origin)
    }

    fn differs_from(&self, other: &Self) -> Value {
        let both = [&self.object, &other.object];
        let has_no_alias = |object: &Object| {
            let is_known = !matches!(object.storage(), Storage::Unknown | Storage::Dynamic(Memory::Unknown));
            is_known && matches!(object.kind(), ObjectKind::Fresh(_) | ObjectKind::Global(_))
        };
        let is_fixed = self.stride == 0 && other.stride == 0;
        if self.object == other.object {
            if is_fixed { Value::Integer((self.offset != other.offset).into()) } else { Value::Unknown }
        } else if !both.iter().all(|object| object.is_input() || has_no_alias(object)) {
            Value::Unknown
        } else if !both.iter().any(|object| object.is_input()) || !both.iter().all(|object| object.is_preexisting()) {
            Value::Integer(1)
        } else if is_fixed {
            let id = mix(mix(mix(both[0].id(), both[1].id()), self.offset as u64), !other.offset as u64);
            Object::new(id, ObjectKind::Inequality([(both[0].clone(), self.offset), (both[1].clone(), other.offset)]))
                .into()
        } else {
            Value::Unknown
        }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Where it holds the value is `yes`. None if what decides is not known.
    pub constraint: Option<Constraint>,
    pub yes: Value,
    pub no: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    /// Nothing has been stored. A correct program does not use it, so it yields to any other alternative.
    Undefined,
    #[default]
    Unknown,
    Integer(i64),
    Pointer(Pointer),
    Choice(Rc<Choice>),
}

pub fn common_stride(first: u32, second: u32) -> u32 {
    if second == 0 { first } else { common_stride(second, first % second) }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Pointer(Pointer { object, offset: 0, stride: 0, provenance: Provenance::default() })
    }
}

impl From<Option<Object>> for Value {
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::Unknown, Self::from)
    }
}

impl Value {
    pub fn conjured(id: u64) -> Self {
        Object::new(id, ObjectKind::Conjured(None)).into()
    }

    /// Gives an unknown value a name, so that the two tests in `if (flag) a(); if (flag) b();` are known to agree.
    pub fn or_conjured(self, id: u64) -> Self {
        if matches!(self, Self::Unknown) { Self::conjured(id) } else { self }
    }

    /// The same for what was loaded from this address, which its field may tell more of.
    pub fn or_conjured_from(self, address: &Self, id: u64) -> Self {
        match (self, address.sole_pointer()) {
            (Self::Unknown, Some(cell)) => {
                Object::new(id, ObjectKind::Conjured(None)).as_loaded_from(cell.provenance.fields.sealed()).into()
            }
            (value, _) => value.or_conjured(id),
        }
    }

    pub fn choice(constraint: Option<Constraint>, yes: Self, no: Self) -> Self {
        match (yes, no) {
            (Self::Undefined, only) | (only, Self::Undefined) => only,
            (yes, no) if yes == no => yes,
            (yes, no) if constraint.is_none() => yes.join(no),
            (yes, no) if yes.alternatives().len() + no.alternatives().len() > MAX_ALTERNATIVES => yes.join(no),
            (yes, no) => Self::Choice(Rc::new(Choice { constraint, yes, no })),
        }
    }

    /// One or the other, in a normal form, so that loops settle. `p` and `p + 8` become `p` with a stride of 8.
    pub fn join(self, other: Self) -> Self {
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
                (_, Self::Undefined) => {}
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
        kept.into_iter()
            .reduce(|yes, no| Self::Choice(Rc::new(Choice { constraint: None, yes, no })))
            .unwrap_or(Self::Undefined)
    }

    /// `yes` where this value is not zero, and `no` elsewhere.
    pub fn select(&self, yes: &Self, no: &Self) -> Self {
        self.map(&mut |condition| match condition {
            Self::Integer(0) => no.clone(),
            Self::Integer(_) => yes.clone(),
            _ => yes.clone().join(no.clone()),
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
        match self {
            Self::Choice(_) if self.may_be_unknown() || self.pointers().count() > 1 => None,
            Self::Choice(_) => self.pointers().next(),
            _ => self.pointer(),
        }
    }

    pub fn map(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Choice(choice) => {
                Self::choice(choice.constraint.clone(), choice.yes.map(change), choice.no.map(change))
            }
            _ => change(self),
        }
    }

    pub fn map_pointers(&self, mut change: impl FnMut(&Pointer) -> Self) -> Self {
        self.map(&mut |value| value.pointer().map_or_else(|| value.clone(), &mut change))
    }

    pub fn offset_by(&self, offset: i64, stride: u32) -> Self {
        if offset == 0 && stride == 0 {
            return self.clone();
        }
        self.map(&mut |value| match value {
            Self::Pointer(pointer) => Self::Pointer(Pointer {
                offset: pointer.offset.wrapping_add(offset),
                stride: common_stride(pointer.stride, stride),
                ..pointer.clone()
            }),
            Self::Integer(0) | Self::Undefined => Self::Undefined,
            _ => Self::Unknown,
        })
    }

    pub fn with_provenance(self, provenance: &Provenance) -> Self {
        if provenance.is_empty() {
            return self;
        }
        self.map_pointers(|pointer| {
            Self::Pointer(Pointer { provenance: pointer.provenance.then(provenance), ..pointer.clone() })
        })
    }

    /// 1 where it lies in the range, and 0 elsewhere.
    pub fn lies_in(&self, low: i64, high: i64) -> Self {
        if low > high {
            return Self::Integer(0);
        }
        self.map(&mut |value| match value {
            Self::Integer(number) => Self::Integer((low..=high).contains(number).into()),
            Self::Pointer(pointer) if pointer.object.origin().is_some() && (low, high) == (0, 0) => Self::Integer(0),
            Self::Pointer(Pointer { object, offset: 0, stride: 0, .. }) if object.origin().is_none() => {
                Self::choice(Some(Constraint::new(object.clone(), low, high)), Self::Integer(1), Self::Integer(0))
            }
            _ => Self::Unknown,
        })
    }

    /// Zero just where the two are equal.
    pub fn differs_from(&self, other: &Self) -> Self {
        self.map(&mut |left| {
            other.map(&mut |right| match (left, right) {
                (Self::Integer(left), Self::Integer(right)) => Self::Integer((left != right).into()),
                (Self::Pointer(left), Self::Pointer(right)) => left.differs_from(right),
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
            Some(object) if matches!(object.kind(), ObjectKind::AccessProperty(_)) => value.clone(),
            Some(input) if input.is_input() => {
                Object::new(!input.id(), ObjectKind::DeviceAttribute(input.clone())).into()
            }
            _ => Self::Unknown,
        })
    }

    /// For a value that is 0 or 1.
    pub fn negated(&self) -> Self {
        self.lies_in(0, 0)
    }

    /// Without the alternatives that the path condition rules out.
    pub fn given(&self, condition: &PathCondition) -> Self {
        let Self::Choice(choice) = self else { return self.clone() };
        match choice.constraint.as_ref().and_then(|constraint| condition.decides(constraint)) {
            Some(true) => choice.yes.given(condition),
            Some(false) => choice.no.given(condition),
            None => Self::choice(choice.constraint.clone(), choice.yes.given(condition), choice.no.given(condition)),
        }
    }
}
