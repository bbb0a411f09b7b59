//! What the analysis has seen of the launches and of the pointers that kernels dereference, and where a limit cut it short.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::precondition::{Precondition, Requirement};
use super::region::Region;
use crate::analysis::points_to::{Limit, Object, ObjectKind, Value};
use crate::facts::{Key, Location, Side};

/// A pointer is told from others by the launch, and by where the device first dereferences it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KernelPointer {
    pub launch: Location,
    pub first_use: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum UnknownOrigin {
    /// A function of this name gave it, and has neither a body nor a model.
    GivenBy(Arc<str>),
    /// It is a parameter of this function or lies in one, and nothing in the unit calls that.
    Input { key: Key, name: Arc<str> },
    /// It was in a global before this function was entered, which nothing in the unit calls.
    Global { key: Key, name: Arc<str> },
    /// It went through memory or code that the analysis cannot see into.
    Lost,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Statistics {
    pub launches: BTreeSet<Location>,
    /// Those whose kernel is not known, or with the key of one that has no summary.
    pub unseen_launches: BTreeSet<(Location, Option<Key>)>,
    /// With each location where it is handed on though its origin is not known.
    pub pointers: BTreeMap<KernelPointer, BTreeSet<(UnknownOrigin, Location)>>,
    /// By the function's location and name.
    pub limits: BTreeSet<(Location, Arc<str>, Limit)>,
}

impl KernelPointer {
    /// `launch` is the call that the precondition is being applied at, if that is one.
    pub fn of(precondition: &Precondition, launch: Option<&Location>) -> Option<Self> {
        if precondition.requirement != Requirement::Dereference(Side::Device) {
            return None;
        }
        let launch = launch.or_else(|| Some(&precondition.frames().find(|frame| frame.is_launch)?.location))?;
        Some(Self { launch: launch.clone(), first_use: precondition.access.location.clone() })
    }
}

impl Statistics {
    pub fn add(&mut self, other: &Self) {
        self.launches.extend(other.launches.iter().cloned());
        self.unseen_launches.extend(other.unseen_launches.iter().cloned());
        for (pointer, unknown_origins) in &other.pointers {
            self.pointers.entry(pointer.clone()).or_default().extend(unknown_origins.iter().cloned());
        }
    }

    /// Notes a pointer that no caller has a say in any more. `of_input` tells why an input is not traced further.
    pub fn note(
        &mut self,
        pointer: KernelPointer,
        value: &Value,
        location: &Location,
        of_input: impl Fn(&Object) -> UnknownOrigin,
    ) {
        let objects = || value.pointers().map(|pointer| &pointer.object).filter(|object| !object.is_argument_copy());
        if objects().next().is_none() && !value.may_be_unknown() {
            return;
        }
        let unknown_origins = objects().filter_map(|object| match object.kind() {
            ObjectKind::Conjured(Some(source)) => Some(UnknownOrigin::GivenBy(source.name.clone())),
            _ if object.is_input() => Some(of_input(object)),
            _ if Region::of(object) != Region::Unknown => None,
            _ => {
                Some(object.origin().map_or(UnknownOrigin::Lost, |origin| UnknownOrigin::GivenBy(origin.name.clone())))
            }
        });
        let unknown_origins = unknown_origins.chain(value.may_be_unknown().then_some(UnknownOrigin::Lost));
        self.pointers.entry(pointer).or_default().extend(unknown_origins.map(|why| (why, location.clone())));
    }
}
