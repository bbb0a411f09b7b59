//! What a function needs of a pointer, and whether the pointer is fit for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Excuse};
use super::guard::Guard;
use super::object::{Kind, Region};
use super::value::{Pointer, Value};
use crate::analysis::models::Memory;
use crate::facts::{Key, Side, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Need {
    /// This side reads or writes through it.
    Follow(Side),
    /// This side calls it, or looks a method up in it.
    Call(Side),
    /// A runtime call is told that it is this side's memory.
    BelongTo(Side),
    /// A runtime call takes it for the name of a device variable.
    BeSymbol,
    Free(Memory),
}

impl Need {
    pub fn side(self) -> Side {
        match self {
            Self::Follow(side) | Self::Call(side) | Self::BelongTo(side) => side,
            Self::BeSymbol | Self::Free(Memory::Device) => Side::Device,
            Self::Free(_) => Side::Host,
        }
    }

    /// Any C++ program has such needs.
    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::Follow(Side::Host) | Self::Call(Side::Host) | Self::Free(Memory::Host))
    }

    /// Host memory meets it if the device has been given access.
    pub fn wants_device_access(self) -> bool {
        matches!(self, Self::Follow(Side::Device) | Self::BelongTo(Side::Device))
    }

    fn is_denied_by(self, region: Region) -> bool {
        let is_shadow = matches!(region, Region::Shadow { .. });
        match (self, region) {
            (Self::Call(side), Region::Function(owner, _) | Region::Vtable(owner)) => side != owner,
            (Self::Call(_), _) => false,
            (Self::Follow(Side::Device) | Self::BelongTo(Side::Device), _) => region.is_pageable() || is_shadow,
            (Self::Follow(Side::Host) | Self::BelongTo(Side::Host), _) => {
                matches!(region, Region::Device | Region::Shadow { constant: false })
            }
            // A plain C++ unit takes a device variable for a global of its own.
            (Self::BeSymbol, _) => matches!(region, Region::Stack | Region::Heap | Region::Container | Region::Device),
            (Self::Free(Memory::Host), _) => matches!(region, Region::Device | Region::Pinned | Region::Managed),
            (Self::Free(Memory::Pinned), _) => region.is_pageable() || region == Region::Device,
            (Self::Free(Memory::Unknown), _) => false,
            (Self::Free(_), _) => region.is_pageable() || is_shadow,
        }
    }
}

/// One call on the way to a use.
#[derive(Debug, Serialize, Deserialize)]
pub struct Frame {
    pub site: Site,
    pub callee: Arc<str>,
    pub is_launch: bool,
    pub next: Option<Arc<Frame>>,
}

/// The unit that an analysis is of, with the device pass that it used.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    pub unit: u64,
    /// Empty if there is no device pass.
    pub architecture: String,
    pub device_reads_host_memory: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Use {
    pub home: Arc<Home>,
    pub site: Site,
    pub function: Key,
    pub side: Side,
    /// The library function that has the need, if one does.
    pub by: Option<Arc<str>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Effect {
    pub need: Need,
    pub pointer: Value,
    pub guard: Guard,
    pub trail: Option<Arc<Frame>>,
    pub end: Arc<Use>,
    /// The function of the user's in which it was first seen to be wrong. The trail starts there for good.
    pub judged_in: Option<Key>,
    /// It is still followed to its origin, so that what is withheld can be counted.
    pub excuse: Option<Excuse>,
    /// Any of this would excuse it.
    pub unless: Vec<Evidence>,
    /// Code that was not seen may have had the object before the use.
    pub has_unseen_past: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Right, or in doubt.
    Silent,
    /// The caller's pointer decides.
    Open,
    /// Wrong, unless a caller shows that the device has access.
    Presumed,
    Wrong,
}

impl Effect {
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.trail.as_deref(), |frame| frame.next.as_deref())
    }

    pub fn first_site(&self) -> &Site {
        self.trail.as_ref().map_or(&self.end.site, |frame| &frame.site)
    }

    fn verdict_on(&self, pointer: &Pointer) -> Verdict {
        let object = &pointer.object;
        let is_capture = self.need == Need::Follow(Side::Device) && pointer.story.crossing_capture().is_some();
        match (object.is_input(), is_capture) {
            (true, true) => Verdict::Presumed,
            (true, false) => Verdict::Open,
            (false, true) if matches!(object.kind(), Kind::Opaque(_)) => Verdict::Wrong,
            _ if !self.need.is_denied_by(object.region()) => Verdict::Silent,
            _ if matches!(object.kind(), Kind::Elements { .. }) && object.is_older() => Verdict::Presumed,
            _ => Verdict::Wrong,
        }
    }

    /// The same use of an alternative that is wrong, where another is right.
    pub fn on_wrong_path(&self) -> Option<Self> {
        let wrong = self.pointer.pointers().find(|pointer| self.verdict_on(pointer) == Verdict::Wrong)?;
        let excuse = self.excuse.or(Some(Excuse::RightOnSomePath));
        Some(Self { pointer: Value::Pointer(wrong.clone()), excuse, ..self.clone() })
    }

    /// It is only as wrong as the pointer's best alternative.
    pub fn verdict(&self) -> Verdict {
        let least = self.pointer.pointers().map(|pointer| self.verdict_on(pointer)).min();
        let verdict = least.filter(|_| !self.pointer.may_be_unknown()).unwrap_or(Verdict::Silent);
        let is_undecided = |value: &Value| matches!(value, Value::Choice(choice) if choice.test.as_ref().is_some_and(|test| test.subject.is_input()));
        let could_be_wrong = || self.pointer.pointers().any(|pointer| self.verdict_on(pointer) != Verdict::Silent);
        if verdict == Verdict::Silent && is_undecided(&self.pointer) && could_be_wrong() {
            Verdict::Open
        } else {
            verdict
        }
    }
}
