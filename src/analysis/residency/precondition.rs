//! What a function requires of a pointer, and whether the pointer meets it.

use std::fmt;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Exemption};
use super::presumption::Presumption;
use super::region::Region;
use crate::analysis::models::Memory;
use crate::analysis::points_to::{ObjectKind, PathCondition, Pointer, Storage, Value, mix};
use crate::facts::{Key, Location, Side};

/// A deeper call stack leaves out calls in the middle, so that a summary does not grow with the depth of the code.
const MAX_FRAMES: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Requirement {
    /// This side reads or writes through it.
    Dereference(Side),
    /// This side calls it, or looks a method up in it.
    Call(Side),
    /// A runtime call is told that it is this side's memory.
    BelongTo(Side),
    /// A runtime call takes it for the name of a device variable.
    BeSymbol,
    Free(Memory),
}

impl Requirement {
    pub fn side(self) -> Side {
        match self {
            Self::Dereference(side) | Self::Call(side) | Self::BelongTo(side) => side,
            Self::BeSymbol | Self::Free(Memory::Device) => Side::Device,
            Self::Free(_) => Side::Host,
        }
    }

    /// Any C++ program has such requirements.
    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::Dereference(Side::Host) | Self::Call(Side::Host) | Self::Free(Memory::Host))
    }

    /// Host memory meets it if the device has been given access.
    pub fn wants_device_access(self) -> bool {
        matches!(self, Self::Dereference(Side::Device) | Self::BelongTo(Side::Device))
    }

    /// The side whose access to the other's memory would meet it.
    pub fn met_by_access_of(self) -> Option<Side> {
        match self {
            _ if self.wants_device_access() => Some(Side::Device),
            Self::Dereference(Side::Host) => Some(Side::Host),
            _ => None,
        }
    }

    pub(super) fn is_violated_by(self, storage: Storage) -> bool {
        use Region::{Code, Device, Managed, Pageable, Pinned, Shadow};
        let region = Region::of_storage(storage);
        match self {
            Self::Call(side) => region == Code(side.other()),
            Self::Dereference(Side::Device) | Self::BelongTo(Side::Device) => matches!(region, Pageable | Shadow),
            Self::Dereference(Side::Host) | Self::BelongTo(Side::Host) => {
                region == Device || storage == (Storage::Shadow { constant: false })
            }
            // A plain C++ unit takes a device variable for a global of its own, and old programs name one in a string.
            Self::BeSymbol => {
                matches!(region, Pageable | Device)
                    && !matches!(storage, Storage::Static(Side::Host) | Storage::Literal)
            }
            Self::Free(Memory::Host) => matches!(region, Device | Pinned | Managed),
            Self::Free(Memory::Pinned) => matches!(region, Pageable | Device),
            Self::Free(Memory::Device | Memory::Managed) => matches!(region, Pageable | Shadow),
            Self::Free(Memory::Unknown) => false,
        }
    }
}

/// One call on the way to an access.
#[derive(Debug, Serialize, Deserialize)]
pub struct Frame {
    pub location: Location,
    pub callee: Arc<str>,
    pub is_launch: bool,
    depth: u32,
    next: Option<Rc<Frame>>,
}

impl Frame {
    pub(super) fn above(inner: &Option<Rc<Self>>, location: Location, callee: Arc<str>, is_launch: bool) -> Rc<Self> {
        let next = match inner {
            Some(top) if top.depth >= MAX_FRAMES && !top.is_launch => top.next.clone(),
            _ => inner.clone(),
        };
        Rc::new(Self { location, callee, is_launch, depth: next.as_ref().map_or(1, |next| next.depth + 1), next })
    }
}

/// The unit that an analysis is of, with the device pass that it used.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnitTarget {
    pub unit: u64,
    /// Empty if there is no device pass.
    pub architecture: String,
    pub device_reads_host_memory: bool,
}

/// The instruction that has the requirement.
#[derive(Debug, Serialize, Deserialize)]
pub struct Access {
    pub target: Rc<UnitTarget>,
    pub location: Location,
    pub function: Key,
    pub side: Side,
    /// The library function that makes it, if one does.
    pub by: Option<Arc<str>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precondition {
    pub requirement: Requirement,
    pub pointer: Value,
    pub condition: PathCondition,
    pub call_stack: Option<Rc<Frame>>,
    pub access: Rc<Access>,
    /// The function of the user's in which it was first seen to be violated. The call stack starts there for good.
    pub reported_in: Option<Key>,
    /// It is still traced to its origin, so that what is withheld can be counted.
    pub exemption: Option<Exemption>,
    /// Any of this would exempt it.
    pub unless: Vec<Evidence>,
    /// Code that was not seen may have had the object before the access.
    pub has_unseen_past: bool,
    /// An earlier access with the same mistake. This one is reported only if that one is not.
    pub repeats: Option<Location>,
    /// The pointer was loaded from a field that only ever gets memory which violates it.
    pub presumed: Option<Rc<Presumption>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fulfilment {
    /// Or nothing is known against it.
    Met,
    UpToCaller,
    /// `void push(std::vector<float>& v) { twice<<<1, 64>>>(v.data()); }` is wrong unless a caller has registered `v`.
    PresumedViolated,
    Violated,
}

impl Precondition {
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.call_stack.as_deref(), |frame| frame.next.as_deref())
    }

    pub fn first_location(&self) -> &Location {
        self.call_stack.as_ref().map_or(&self.access.location, |frame| &frame.location)
    }

    fn fulfilment_by(&self, Pointer { object, provenance, .. }: &Pointer) -> Fulfilment {
        // `[&] __device__ { out[0] = value; }` is wrong for nearly any object that the host can bind a reference to.
        let is_capture =
            self.requirement == Requirement::Dereference(Side::Device) && provenance.crossing_capture().is_some();
        let is_callers_container = || matches!(object.kind(), ObjectKind::Elements { .. }) && object.is_preexisting();
        match (object.is_input(), is_capture) {
            (true, true) => Fulfilment::PresumedViolated,
            (true, false) => Fulfilment::UpToCaller,
            (false, true) if object.is_conjured() => Fulfilment::Violated,
            _ if object.is_conjured() && self.presumed.is_some() => Fulfilment::UpToCaller,
            _ if !self.requirement.is_violated_by(object.storage()) => Fulfilment::Met,
            _ if is_callers_container() => Fulfilment::PresumedViolated,
            _ => Fulfilment::Violated,
        }
    }

    /// That of the pointer's best alternative.
    pub(super) fn fulfilment(&self) -> Fulfilment {
        let each = || self.pointer.pointers().map(|pointer| self.fulfilment_by(pointer));
        let best = if self.pointer.may_be_unknown() { None } else { each().min() };
        // In `use_pinned ? pinned : pageable`, a caller may rule the right alternative out.
        let is_callers_choice = match &self.pointer {
            Value::Choice(choice) => choice.constraint.as_ref().is_some_and(|it| it.subject.is_input()),
            _ => false,
        };
        match best {
            Some(Fulfilment::Met) | None if is_callers_choice && each().any(|it| it != Fulfilment::Met) => {
                Fulfilment::UpToCaller
            }
            _ => best.unwrap_or(Fulfilment::Met),
        }
    }

    /// The same access with an alternative that is wrong, where another is right.
    pub(super) fn on_wrong_path(&self) -> Option<Self> {
        let wrong = self.pointer.pointers().find(|pointer| self.fulfilment_by(pointer) == Fulfilment::Violated)?;
        let exemption = self.exemption.or(Some(Exemption::RightOnSomePath));
        Some(Self { pointer: Value::Pointer(wrong.clone()), exemption, ..self.clone() })
    }

    /// Preconditions with the same identity are one mistake, if they are one at all.
    pub(super) fn identity(&self) -> (Requirement, u64) {
        // One that may be exempt must not stand in for one that is not.
        let mut hash = mix(self.exemption.is_some().into(), self.unless.len() as u64);
        if let Some(presumed) = &self.presumed {
            let first = presumed.call_stack.as_ref().map_or(&self.access.location, |frame| &frame.location);
            hash = mix(mix(hash, presumed.function.0), first.offset.into());
        }
        for Pointer { object, provenance, .. } in self.pointer.pointers() {
            let taken_from_closure = || provenance.was_taken_from_closure().into();
            let capture = provenance.crossing_capture().map_or_else(taken_from_closure, |capture| capture.closure.0);
            // Each access to a shadow is a mistake of its own, and so is each launch that is handed a known pointer.
            let is_handed_over = object.origin().is_some() && !self.requirement.is_ordinary();
            let is_own_mistake = Region::of(object) == Region::Shadow || is_handed_over;
            let location = if is_own_mistake { self.first_location().offset } else { 0 };
            hash = mix(mix(mix(hash, object.id()), capture), location.into());
        }
        (self.requirement, if self.repeats.is_some() { mix(hash, self.first_location().offset.into()) } else { hash })
    }

    /// `d[0] = 1; d[1] = 2;` is one mistake, until a comment or the baseline accepts the first line.
    pub(super) fn is_worth_repeating(&self) -> bool {
        self.requirement == Requirement::Dereference(Side::Host)
            && self.reported_in.is_none()
            && self.exemption.is_none()
            && self.fulfilment() == Fulfilment::Violated
    }

    /// The same under one path condition.
    pub(super) fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((self.identity(), &self.condition))
    }
}

impl fmt::Display for Precondition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "requires {:?} of {}", self.requirement, self.pointer)?;
        if !self.condition.is_empty() {
            write!(out, " if {}", self.condition)?;
        }
        self.frames().try_for_each(|frame| write!(out, ", through {}", frame.callee))?;
        self.exemption.iter().try_for_each(|exemption| write!(out, ", exempt as {exemption:?}"))
    }
}
