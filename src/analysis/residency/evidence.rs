//! Why a use that looks wrong may be right.
//!
//! Evidence always concerns one object. Most of it travels with that object, as a [`Grant`]:
//!
//! ```cpp
//! hipHostRegister(v.data(), bytes, 0);
//! twice<<<1, 64>>>(v.data());
//! ```
//!
//! Where no call path joins the two lines, the first publishes [`Evidence`] about a global, a field or a class, and
//! the second is reported unless some unit has published evidence about its own.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::callers::answered_side;
use super::precondition::Precondition;
use super::region::Region;
use super::summary::FunctionSummary;
use crate::analysis::models::Models;
use crate::analysis::points_to::{ArgumentSlot, Object, ObjectKind, Pointer, Storage, mix};
use crate::analysis::value_flow::Node;
use crate::facts::{Key, Side, Signature, Symbol};

/// Names an object alike in every function: by a global or the class of an argument, and the way from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AccessPath(u64);

impl AccessPath {
    pub fn of_class(name: &str) -> Self {
        Self(FxBuildHasher.hash_one(name))
    }

    /// None for what a function has made itself, and for an argument whose type says nothing, such as `void*`.
    pub fn of(object: &Object, signature: Option<&Signature>) -> Option<Self> {
        let step = |outer: &Object, offset: i64| Some(Self(mix(Self::of(outer, signature)?.0, offset as u64)));
        match object.kind() {
            ObjectKind::Global(_) => Some(Self(object.id())),
            ObjectKind::Argument(slot) => {
                let parameter = match slot {
                    ArgumentSlot::This => signature?.this.as_ref()?,
                    ArgumentSlot::Parameter(index) => signature?.parameters.get(*index)?,
                    ArgumentSlot::Result => return None,
                };
                // One `std::vector&` has nothing to do with another.
                let is_users_class = !parameter.class.is_empty() && !parameter.is_vendors;
                is_users_class.then(|| Self::of_class(&parameter.class))
            }
            ObjectKind::InitialValue { holder, offset, .. } => step(holder, *offset),
            ObjectKind::Elements { owner, offset, .. } => step(owner, !*offset),
            _ => None,
        }
    }
}

/// What some function of the project has been seen to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Evidence {
    /// It registers this object, or allocates objects of this class where the device may reach them.
    Accessible(AccessPath),
    /// It registers the elements of the container in this field.
    FieldAccessible(Key),
    /// No function publishes this one: the value flow of the whole program leads from here to a registration.
    FlowsToRegistration(Node),
    /// It stores here the device's answer to whether this side can use the other's memory.
    HoldsAnswer(AccessPath, Side),
    /// No unit defines this function, which takes a `void*`. Only linking can tell.
    Undefined { key: Key, name: Arc<str> },
}

/// What has been done to an object that may let the device reach it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grant {
    Registered,
    /// The program has asked the runtime which kind of memory it is, and so knows better than the analysis.
    Queried,
    /// It had escaped when a pointer of unknown origin was registered or queried.
    MayBeRegistered,
    /// The same for it and all that it leads to: it was handed to code that walks from there and registers.
    MayBeWalked,
    /// It was handed to code that registers it if this is so.
    If(Evidence),
}

impl Grant {
    /// Registering a struct does nothing for the elements of a vector in it. Code that is given the struct may.
    pub fn covers_elements(&self) -> bool {
        matches!(self, Self::MayBeRegistered | Self::MayBeWalked | Self::If(_))
    }

    /// It rests on no other evidence.
    pub fn is_certain(&self) -> bool {
        !matches!(self, Self::If(_))
    }

    /// Callers in other units have to know of it.
    pub fn is_exported(&self) -> bool {
        self.is_certain() || matches!(self, Self::If(Evidence::Undefined { .. }))
    }
}

/// Why a finding is withheld.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Exemption {
    Registered,
    Queried,
    MayBeRegistered,
    /// The use runs only where the device has said that this side can use the other's memory.
    AskedTheDevice,
    UnifiedMemory,
    /// `k<<<1, 1>>>(p, 0)`, where the kernel tests `i < n`.
    CountIsZero,
    /// `if (on_gpu) k<<<1, 1>>>(p); else *p = 1;`
    SideChosenAtRunTime,
    /// `p = c ? host : device;`
    RightOnSomePath,
    /// `later(&Body::move, body)`
    CalledThroughPointer,
    /// The host's copy of a function that kernels use on a device container.
    DeviceCodeOnHost,
    /// It rests on an invariant, and some code that may store to the field has not been seen.
    PartialView,
}

/// Something that holds wherever a call or a use is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CallCondition {
    /// The device has said that this side can use the other's memory.
    CanAccess(Side),
    IsSet(AccessPath),
}

/// What a function's summary shows to the rest of the project, besides the objects that it has registered.
pub fn evidence_of(function: &Symbol, signature: &Signature, summary: &FunctionSummary) -> Vec<Evidence> {
    let (memory, mut evidence) = (&summary.memory, Vec::new());
    // `void* Managed::operator new(size_t n) { … hipMallocManaged(&p, n); … }`
    let returns_pageable = !memory.result.may_be_unknown()
        && memory.result.pointers().all(|pointer| Region::of(&pointer.object) == Region::Pageable);
    if !returns_pageable || summary.client.grants_access() {
        let class = Models::class_allocated_by(&function.name, signature);
        evidence.extend(class.map(|class| Evidence::Accessible(AccessPath::of_class(class))));
    }
    // `has_hmm = properties.pageableMemoryAccess;`
    for (object, contents) in memory.writes.iter().filter(|(object, _)| object.is_preexisting()) {
        for (offset, value) in contents.scalars() {
            let path = || AccessPath::of(&object.initial_value(offset, 0)?, Some(signature));
            evidence.extend(answered_side(value).and_then(|side| Some(Evidence::HoldsAnswer(path()?, side))));
        }
    }
    evidence
}

/// `static float* table = new float[64];` makes a global of the allocation, whose id is the complement of its variable's.
fn variable_of(global: &Object) -> u64 {
    if matches!(global.storage(), Storage::Dynamic(_)) { !global.id() } else { global.id() }
}

/// Any of it exempts the precondition. `signature` is that of the function that it has got to.
pub fn exempting_evidence(precondition: &Precondition, signature: Option<&Signature>) -> Vec<Evidence> {
    let mut unless = precondition.unless.clone();
    if !precondition.requirement.wants_device_access() {
        return unless;
    }
    for Pointer { object, provenance, .. } in precondition.pointer.pointers() {
        // A registered struct says nothing of the elements of a vector in it.
        let containers = || {
            let owners = object.owners().filter(|each| matches!(each.kind(), ObjectKind::Elements { .. }));
            std::iter::once(object).chain(owners)
        };
        unless.extend(containers().filter_map(|each| AccessPath::of(each, signature)).map(Evidence::Accessible));
        let fields = || containers().filter_map(|each| each.origin()?.field);
        if precondition.has_unseen_past {
            unless.extend(fields().map(Evidence::FieldAccessible));
        }
        if object.is_from_global() {
            let holder = fields().next().map_or_else(|| Node::Global(variable_of(object.root())), Node::Field);
            unless.push(Evidence::FlowsToRegistration(holder));
        }
        // The `this` of a class that allocates its objects as managed.
        if let (None, Some(capture)) = (object.origin(), provenance.crossing_capture()) {
            unless.extend(capture.classes.iter().map(|class| Evidence::Accessible(AccessPath::of_class(class))));
        }
    }
    unless
}
