//! The things that a pointer can point into.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::facts::{Key, Side, Site};

/// How many pointers deep an input is followed. It bounds summaries of lists and trees.
pub const MAX_DEPTH: u8 = 16;

pub fn mix(seed: u64, value: u64) -> u64 {
    let product = (seed ^ (seed >> 29) ^ 0x9e37_79b9_7f4a_7c15).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(value);
    (product ^ (product >> 32)).wrapping_mul(0x94d0_49bb_1331_11eb)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    Stack,
    Heap,
    Static,
    Literal,
    /// The elements of a host container.
    Container,
    Device,
    Pinned,
    Managed,
    /// The host's placeholder for a variable of the device. That of a constant has the right value.
    Shadow {
        constant: bool,
    },
    Function(Side, Key),
    Vtable(Side),
    Unknown,
}

impl Region {
    pub fn is_pageable(self) -> bool {
        matches!(self, Self::Stack | Self::Heap | Self::Static | Self::Literal | Self::Container)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub region: Region,
    pub site: Site,
    /// The variable, or the function that gave the pointer. Empty for a temporary or a literal.
    pub name: Arc<str>,
    /// The closure that the variable holds.
    pub closure: Option<Key>,
    /// The field that holds the container.
    pub field: Option<Key>,
}

impl Origin {
    pub fn new(region: Region, site: Site, name: &str) -> Self {
        Self { region, site, name: name.into(), closure: None, field: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Slot {
    Parameter(usize),
    This,
    Result,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Kind {
    /// Made while the function runs.
    Allocated(Origin),
    Global(Origin),
    /// Whatever an argument points to. An integer argument is a pointer that is never followed.
    Argument(Slot),
    /// The same for what a cell held when the function was entered. With a stride, any of a row of cells.
    Held {
        holder: Object,
        offset: i64,
        stride: u32,
    },
    /// What a container keeps outside itself.
    Elements {
        owner: Object,
        offset: i64,
        origin: Origin,
    },
    /// A number that is zero where two places are the same, which only a caller can tell.
    Distance([(Object, i64); 2]),
    /// A value that is known only at run time, and the function that gave it.
    Opaque(Option<Arc<Source>>),
    /// A number that is not zero where this side can use the other's memory. It also stands for the attribute that a
    /// program names to ask for that number.
    Capability(Side),
    /// The device's value of the attribute that an input names.
    Attribute(Object),
}

/// A function with neither a body nor a model.
#[derive(Debug, Serialize, Deserialize)]
pub struct Source {
    pub key: Key,
    pub name: Arc<str>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    id: u64,
    depth: u8,
    kind: Kind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object(Arc<Node>);

impl Object {
    pub fn new(id: u64, kind: Kind) -> Self {
        Self(Arc::new(Node { id, depth: 0, kind }))
    }

    pub fn argument(slot: Slot) -> Self {
        let id = match slot {
            Slot::This => 1,
            Slot::Result => 2,
            Slot::Parameter(index) => 3 + index as u64,
        };
        Self::new(id, Kind::Argument(slot))
    }

    pub fn capability(side: Side) -> Self {
        Self::new(mix(u64::MAX, side as u64), Kind::Capability(side))
    }

    pub fn held(&self, offset: i64, stride: u32) -> Option<Self> {
        self.child(
            mix(mix(self.id(), offset as u64), stride.into()),
            Kind::Held { holder: self.clone(), offset, stride },
        )
    }

    pub fn elements(&self, offset: i64, origin: Origin) -> Option<Self> {
        self.child(mix(mix(self.id(), offset as u64), u64::MAX), Kind::Elements { owner: self.clone(), offset, origin })
    }

    fn child(&self, id: u64, kind: Kind) -> Option<Self> {
        (self.depth() < MAX_DEPTH).then(|| Self(Arc::new(Node { id, depth: self.depth() + 1, kind })))
    }

    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn depth(&self) -> u8 {
        self.0.depth
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn origin(&self) -> Option<&Origin> {
        match self.kind() {
            Kind::Allocated(origin) | Kind::Global(origin) | Kind::Elements { origin, .. } => Some(origin),
            _ => None,
        }
    }

    pub fn region(&self) -> Region {
        self.origin().map_or(Region::Unknown, |origin| origin.region)
    }

    /// The caller decides what it is.
    pub fn is_input(&self) -> bool {
        matches!(self.kind(), Kind::Argument(_) | Kind::Held { .. } | Kind::Distance(_) | Kind::Attribute(_))
    }

    /// It was there before the function was entered.
    pub fn is_older(&self) -> bool {
        match self.kind() {
            Kind::Argument(_) | Kind::Held { .. } | Kind::Global(_) => true,
            Kind::Elements { owner, .. } => owner.is_older(),
            Kind::Allocated(_) | Kind::Distance(_) | Kind::Opaque(_) | Kind::Capability(_) | Kind::Attribute(_) => {
                false
            }
        }
    }

    /// The containers that it is the elements of, from the innermost out.
    pub fn owners(&self) -> impl Iterator<Item = &Self> {
        fn owner_of(object: &Object) -> Option<&Object> {
            if let Kind::Elements { owner, .. } = object.kind() { Some(owner) } else { None }
        }
        std::iter::successors(owner_of(self), |object| owner_of(object))
    }

    /// The object that it is reached from, or else itself.
    pub fn root(&self) -> &Self {
        match self.kind() {
            Kind::Held { holder: outer, .. } | Kind::Elements { owner: outer, .. } => outer.root(),
            _ => self,
        }
    }

    pub fn is_from_parameter(&self) -> bool {
        matches!(self.root().kind(), Kind::Argument(Slot::Parameter(_)))
    }

    pub fn is_from_global(&self) -> bool {
        matches!(self.root().kind(), Kind::Global(_))
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Object {}

impl PartialOrd for Object {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Object {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id().cmp(&other.id())
    }
}

impl Hash for Object {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}
