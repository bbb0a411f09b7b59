//! What a program does somewhere that could excuse a hazard anywhere, because a pointer was lost track of.

use serde::{Deserialize, Serialize};

use super::effect::Effect;
use super::object::{Kind, Region};
use super::summary::Summary;
use crate::facts::{Side, Signature, Symbol};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Doubts(u8);

impl Doubts {
    /// Some global, or something that an unseen caller passes, has been made accessible to the device.
    pub const SHARED_REGISTERED: Self = Self(1);
    /// So has memory of unknown origin.
    pub const UNKNOWN_REGISTERED: Self = Self(2);
    /// Some class has an `operator new` that may give accessible memory.
    const CLASS_ALLOCATES: Self = Self(4);
    /// Some allocator puts objects of a class into accessible memory.
    const CONTAINER_ALLOCATES: Self = Self(8);

    pub fn add(&mut self, doubts: Self, applies: bool) {
        self.0 |= if applies { doubts.0 } else { 0 };
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn add_if_allocator(&mut self, function: &Symbol, signature: &Signature, summary: &Summary) {
        let regions = || summary.result.pointers().map(|pointer| pointer.object.region());
        let is_pageable = !summary.result.may_be_unknown() && regions().all(Region::is_pageable);
        self.add(Self::CLASS_ALLOCATES, function.name.contains("::operator new") && !is_pageable);
        let gives_objects = function.name.ends_with("::allocate") && !signature.result.class.is_empty();
        self.add(Self::CONTAINER_ALLOCATES, gives_objects && !is_pageable);
    }

    /// Those that would excuse this effect.
    pub fn excusing(effect: &Effect) -> Self {
        let mut doubts = Self::default();
        for pointer in effect.pointer.pointers().filter(|_| effect.need.side() == Side::Device) {
            let (object, capture) = (&pointer.object, pointer.story.crossing_capture());
            doubts.add(Self::SHARED_REGISTERED, object.region() == Region::Container || object.is_older());
            doubts.add(
                Self::UNKNOWN_REGISTERED,
                matches!(object.region(), Region::Static | Region::Container | Region::Heap),
            );
            doubts.add(Self::CLASS_ALLOCATES, object.origin().is_none() && capture.is_some_and(|it| it.own_allocator));
            doubts.add(Self::CONTAINER_ALLOCATES, matches!(object.kind(), Kind::Opaque(_)));
        }
        doubts
    }
}
