//! What the analysis has seen of the launches and of the pointers that kernels follow, and where a limit cut it short.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Effect, Need};
use super::object::{Kind, Object, Region};
use super::value::Value;
use crate::facts::{Key, Side, Site};

/// A pointer is told from others by the launch, and by the place where the device first follows it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KernelPointer {
    pub launch: Site,
    pub first_use: Site,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Untraced {
    /// A function of this name gave it, and has neither a body nor a model.
    GivenBy(Arc<str>),
    /// It is a parameter of this function or lies in one, and nothing in the unit calls that.
    Input { key: Key, name: Arc<str> },
    /// It was in a global before this function was entered, which nothing in the unit calls.
    Global { key: Key, name: Arc<str> },
    /// It went through memory or code that the analysis cannot follow.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    Effects,
    Writes,
    Sweeps,
    Depth,
}

#[derive(Default)]
pub struct Census {
    pub launches: BTreeSet<Site>,
    /// Those whose kernel is not known, or with the key of one that has no summary.
    pub blind_launches: BTreeSet<(Site, Option<Key>)>,
    /// With each place where it is handed on though its origin is not known.
    pub pointers: BTreeMap<KernelPointer, BTreeSet<(Untraced, Site)>>,
    /// By the function's place and name.
    pub limits: BTreeSet<(Site, Arc<str>, Limit)>,
}

impl KernelPointer {
    /// `launch` is the call that the effect is being applied at, if that is one.
    pub fn of(effect: &Effect, launch: Option<&Site>) -> Option<Self> {
        if effect.need != Need::Follow(Side::Device) {
            return None;
        }
        let launch = launch.or_else(|| Some(&effect.frames().find(|frame| frame.is_launch)?.site))?;
        Some(Self { launch: launch.clone(), first_use: effect.end.site.clone() })
    }
}

fn is_argument_copy(object: &Object) -> bool {
    matches!(object.kind(), Kind::Allocated(origin) if origin.region == Region::Unknown && origin.name.is_empty())
}

impl Census {
    /// Notes a pointer that no caller has a say in any more. `of_input` tells why an input is not traced further.
    pub fn note(&mut self, pointer: KernelPointer, value: &Value, site: &Site, of_input: impl Fn(&Object) -> Untraced) {
        let objects = || value.pointers().map(|pointer| &pointer.object).filter(|object| !is_argument_copy(object));
        if objects().next().is_none() && !value.may_be_unknown() {
            return;
        }
        let untraced = objects().filter_map(|object| match object.kind() {
            Kind::Opaque(Some(source)) => Some(Untraced::GivenBy(source.name.clone())),
            _ if object.is_input() => Some(of_input(object)),
            _ if object.region() != Region::Unknown => None,
            _ => Some(object.origin().map_or(Untraced::Lost, |origin| Untraced::GivenBy(origin.name.clone()))),
        });
        let untraced = untraced.chain(value.may_be_unknown().then_some(Untraced::Lost));
        self.pointers.entry(pointer).or_default().extend(untraced.map(|why| (why, site.clone())));
    }
}
