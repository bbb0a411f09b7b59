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

use super::object::{Kind, Object, Slot, mix};
use crate::facts::{Key, Side, Signature};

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
            Kind::Global(_) => Some(Self(object.id())),
            Kind::Argument(slot) => {
                let passing = match slot {
                    Slot::This => signature?.this.as_ref()?,
                    Slot::Parameter(index) => signature?.parameters.get(*index)?,
                    Slot::Result => return None,
                };
                // One `std::vector&` has nothing to do with another.
                let is_users_class = !passing.class.is_empty() && !passing.is_vendors;
                is_users_class.then(|| Self::of_class(&passing.class))
            }
            Kind::Held { holder, offset, .. } => step(holder, *offset),
            Kind::Elements { owner, offset, .. } => step(owner, !*offset),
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
    /// It stores the address of this global where other functions can load it.
    Stored(AccessPath),
    /// It registers a pointer that it has loaded from where other functions store them.
    RegistersStored,
    /// It is a method of this name, and registers an argument.
    MethodRegisters(Arc<str>),
    /// Its address is taken, or it is a lambda, and it registers an argument.
    CallbackRegisters,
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
    /// It was handed to code that registers it if this is so.
    If(Evidence),
}

impl Grant {
    /// Registering a struct does nothing for the elements of a vector in it. Code that is given the struct may.
    pub fn covers_elements(&self) -> bool {
        matches!(self, Self::MayBeRegistered | Self::If(_))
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
pub enum Excuse {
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
}

/// Something that holds wherever a call or a use is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Condition {
    /// The device has said that this side can use the other's memory.
    CanAccess(Side),
    IsSet(AccessPath),
}
