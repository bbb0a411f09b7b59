//! Abstract objects: the things that a pointer can point into.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::field_path::FieldPath;
use crate::analysis::models::Memory;
use crate::facts::{Key, Location, Side, Symbol};

/// The longest access path from an input, as `p->next->next` is of length 2. It bounds summaries of lists and trees.
pub const MAX_DEPTH: u8 = 16;

pub fn mix(seed: u64, value: u64) -> u64 {
    let product = (seed ^ (seed >> 29) ^ 0x9e37_79b9_7f4a_7c15).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(value);
    (product ^ (product >> 32)).wrapping_mul(0x94d0_49bb_1331_11eb)
}

/// How an object came to be. Which side can use it is for `residency` to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Storage {
    /// A local or a temporary of a function that runs on this side.
    Automatic(Side),
    /// A global or a static local of this side.
    Static(Side),
    ManagedVariable,
    /// The host's placeholder for a variable of the device. That of a constant has the right value.
    Shadow {
        constant: bool,
    },
    /// A string literal of the host.
    Literal,
    /// From an allocator that a model describes.
    Dynamic(Memory),
    /// The elements of a container that a model describes.
    Container(Memory),
    Function(Side, Key),
    Vtable(Side),
    /// It may be another name for any memory.
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub storage: Storage,
    pub location: Location,
    /// The variable, or the function that gave the pointer. Empty for a temporary or a literal.
    pub name: Arc<str>,
    /// The closure that the variable holds.
    pub closure: Option<Key>,
    /// The field that holds the container.
    pub field: Option<Key>,
}

impl Origin {
    pub fn new(storage: Storage, location: Location, name: &str) -> Self {
        Self { storage, location, name: name.into(), closure: None, field: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ArgumentSlot {
    Parameter(usize),
    This,
    Result,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ObjectKind {
    /// Made while the function runs. All that one instruction makes, by one chain of calls, are one object.
    Fresh(Origin),
    Global(Origin),
    /// Whatever an argument points to. An integer argument is a symbol of this kind too, which nothing dereferences.
    Argument(ArgumentSlot),
    /// The same for what a cell held at entry, as `*p` or `s->data`. With a stride, any of a row: `rows[i]`.
    InitialValue {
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
    /// The number that `if (p == q)` tests: zero where two addresses are equal, which only a caller can tell.
    Inequality([(Object, i64); 2]),
    /// A new symbol for a value that is known only at run time, with the function that gave it.
    Conjured(Option<Rc<Producer>>),
    /// `properties.pageableMemoryAccess`: not zero where this side can use the other's memory. It also stands for the
    /// enumerator by which a program asks for that number.
    AccessProperty(Side),
    /// What `cudaDeviceGetAttribute(&value, input, 0)` stores.
    DeviceAttribute(Object),
}

/// A function with neither a body nor a model.
#[derive(Debug, Serialize, Deserialize)]
pub struct Producer {
    pub key: Key,
    pub name: Arc<str>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    id: u64,
    depth: u8,
    kind: ObjectKind,
    loaded_from: FieldPath,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Object(Rc<Node>);

impl Object {
    pub fn new(id: u64, kind: ObjectKind) -> Self {
        Self(Rc::new(Node { id, depth: 0, kind, loaded_from: FieldPath::default() }))
    }

    /// What a function with neither a body nor a model gives.
    pub fn given_by(function: &Symbol, id: u64) -> Self {
        let producer = Producer { key: function.key, name: function.name.as_str().into() };
        Self::new(id, ObjectKind::Conjured(Some(Rc::new(producer))))
    }

    /// The same object, known to have been pointed to by this field.
    pub fn as_loaded_from(&self, loaded_from: FieldPath) -> Self {
        Self(Rc::new(Node { kind: self.kind().clone(), loaded_from, ..*self.0 }))
    }

    /// Only for an object of unknown origin.
    pub fn loaded_from(&self) -> Option<FieldPath> {
        (!self.0.loaded_from.is_empty()).then_some(self.0.loaded_from)
    }

    pub fn argument(slot: ArgumentSlot) -> Self {
        let id = match slot {
            ArgumentSlot::This => 1,
            ArgumentSlot::Result => 2,
            ArgumentSlot::Parameter(index) => 3 + index as u64,
        };
        Self::new(id, ObjectKind::Argument(slot))
    }

    pub fn access_property(side: Side) -> Self {
        Self::new(mix(u64::MAX, side as u64), ObjectKind::AccessProperty(side))
    }

    pub fn initial_value(&self, offset: i64, stride: u32) -> Option<Self> {
        self.child(
            mix(mix(self.id(), offset as u64), stride.into()),
            ObjectKind::InitialValue { holder: self.clone(), offset, stride },
        )
    }

    pub fn elements(&self, offset: i64, origin: Origin) -> Option<Self> {
        self.child(
            mix(mix(self.id(), offset as u64), u64::MAX),
            ObjectKind::Elements { owner: self.clone(), offset, origin },
        )
    }

    fn child(&self, id: u64, kind: ObjectKind) -> Option<Self> {
        (self.depth() < MAX_DEPTH)
            .then(|| Self(Rc::new(Node { id, depth: self.depth() + 1, kind, loaded_from: FieldPath::default() })))
    }

    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn depth(&self) -> u8 {
        self.0.depth
    }

    pub fn kind(&self) -> &ObjectKind {
        &self.0.kind
    }

    pub fn origin(&self) -> Option<&Origin> {
        match self.kind() {
            ObjectKind::Fresh(origin) | ObjectKind::Global(origin) | ObjectKind::Elements { origin, .. } => {
                Some(origin)
            }
            _ => None,
        }
    }

    pub fn storage(&self) -> Storage {
        self.origin().map_or(Storage::Unknown, |origin| origin.storage)
    }

    pub fn is_conjured(&self) -> bool {
        matches!(self.kind(), ObjectKind::Conjured(_))
    }

    /// Of a kernel's argument, which a launch makes.
    pub fn is_argument_copy(&self) -> bool {
        matches!(self.kind(), ObjectKind::Fresh(origin) if origin.storage == Storage::Unknown && origin.name.is_empty())
    }

    pub fn is_argument(&self) -> bool {
        matches!(self.kind(), ObjectKind::Argument(_))
    }

    /// It is a symbol for something that the caller decides.
    pub fn is_input(&self) -> bool {
        matches!(
            self.kind(),
            ObjectKind::Argument(_)
                | ObjectKind::InitialValue { .. }
                | ObjectKind::Inequality(_)
                | ObjectKind::DeviceAttribute(_)
        )
    }

    /// It was there before the function was entered, so callers see what is written to it.
    pub fn is_preexisting(&self) -> bool {
        match self.kind() {
            ObjectKind::Argument(_) | ObjectKind::InitialValue { .. } | ObjectKind::Global(_) => true,
            ObjectKind::Elements { owner, .. } => owner.is_preexisting(),
            ObjectKind::Fresh(_)
            | ObjectKind::Inequality(_)
            | ObjectKind::Conjured(_)
            | ObjectKind::AccessProperty(_)
            | ObjectKind::DeviceAttribute(_) => false,
        }
    }

    /// The containers that it is the elements of, from the innermost out.
    pub fn owners(&self) -> impl Iterator<Item = &Self> {
        fn owner_of(object: &Object) -> Option<&Object> {
            if let ObjectKind::Elements { owner, .. } = object.kind() { Some(owner) } else { None }
        }
        std::iter::successors(owner_of(self), |object| owner_of(object))
    }

    /// The object that it is reached from, or else itself.
    pub fn root(&self) -> &Self {
        match self.kind() {
            ObjectKind::InitialValue { holder: outer, .. } | ObjectKind::Elements { owner: outer, .. } => outer.root(),
            _ => self,
        }
    }

    pub fn is_from_parameter(&self) -> bool {
        matches!(self.root().kind(), ObjectKind::Argument(ArgumentSlot::Parameter(_)))
    }

    /// `node->next`
    pub fn is_loaded_from_argument(&self) -> bool {
        !self.is_argument() && self.root().is_argument()
    }

    pub fn is_from_global(&self) -> bool {
        matches!(self.root().kind(), ObjectKind::Global(_))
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
