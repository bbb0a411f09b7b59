//! What instructions work on, and its types.

use serde::{Deserialize, Serialize};

use crate::facts::{FieldId, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    /// An integer, an enumeration or `bool`.
    Signed,
    Unsigned,
    Float,
    /// A pointer or a reference.
    Pointer,
    /// A class, a vector, a complex number or a pointer to a member.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    pub kind: TypeKind,
    /// In bytes.
    pub size: u32,
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self.kind, TypeKind::Signed | TypeKind::Unsigned)
    }

    /// The number as an integer of this type has it. One of 64 bits keeps its bits.
    pub fn wrap(self, number: i64) -> i64 {
        let unused = 64u32.saturating_sub(self.size * 8).min(63);
        if self.kind == TypeKind::Signed {
            number << unused >> unused
        } else {
            ((number as u64) << unused >> unused) as i64
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Base {
    /// The lowering has no form for it.
    #[default]
    Unknown,
    /// The offset is the number.
    Integer,
    /// The offset has the bits of an `f64`.
    Float,
    Register(u32),
    /// The address of a variable or temporary.
    Local(u32),
    /// What the caller passed. For a reference, or a class by value, that is an address.
    Parameter(u32),
    This,
    /// The address at which a class is returned.
    Result,
    /// The address of a function, a global or a vtable.
    Symbol(u32),
}

/// A base plus a constant, so that `&s.items[2]` takes no instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Operand {
    pub base: Base,
    pub offset: i64,
    /// The innermost field that the address was reached through.
    pub field: Option<u32>,
}

impl Operand {
    pub const UNKNOWN: Self = Self { base: Base::Unknown, offset: 0, field: None };

    pub fn is_unknown(self) -> bool {
        self.base == Base::Unknown
    }

    pub fn register(self) -> Option<usize> {
        if let Base::Register(register) = self.base { Some(register as usize) } else { None }
    }

    pub fn local(self) -> Option<usize> {
        if let Base::Local(local) = self.base { Some(local as usize) } else { None }
    }

    pub fn symbol(self) -> Option<SymbolId> {
        if let Base::Symbol(symbol) = self.base { Some(symbol as SymbolId) } else { None }
    }

    pub fn field(self) -> Option<FieldId> {
        self.field.map(|field| field as FieldId)
    }
}
