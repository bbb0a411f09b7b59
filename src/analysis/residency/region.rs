//! The kinds of memory.

use crate::analysis::models::Memory;
use crate::analysis::points_to::{Object, Storage, Value};
use crate::facts::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Ordinary memory of the host, which the device cannot reach.
    Pageable,
    Pinned,
    Managed,
    Device,
    /// The host's placeholder for a variable of the device.
    Shadow,
    /// A function or a vtable, which only this side can call.
    Code(Side),
    Unknown,
}

impl Region {
    pub fn of(object: &Object) -> Self {
        Self::of_storage(object.storage())
    }

    pub fn of_storage(storage: Storage) -> Self {
        match storage {
            Storage::Automatic(Side::Host) | Storage::Static(Side::Host) | Storage::Literal => Self::Pageable,
            Storage::Automatic(Side::Device) | Storage::Static(Side::Device) => Self::Device,
            Storage::ManagedVariable => Self::Managed,
            Storage::Shadow { .. } => Self::Shadow,
            Storage::Dynamic(memory) | Storage::Container(memory) => match memory {
                Memory::Host => Self::Pageable,
                Memory::Device => Self::Device,
                Memory::Pinned => Self::Pinned,
                Memory::Managed => Self::Managed,
                Memory::Unknown => Self::Unknown,
            },
            Storage::Function(side, _) | Storage::Vtable(side) => Self::Code(side),
            Storage::Unknown => Self::Unknown,
        }
    }

    /// Whether the value may point into one of these.
    pub fn is_among(value: &Value, regions: &[Self]) -> bool {
        value.pointers().any(|pointer| regions.contains(&Self::of(&pointer.object)))
    }
}
