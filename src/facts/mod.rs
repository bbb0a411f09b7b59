//! Plain data about one pass over one unit. The wrapper writes it as JSON, leaving out whatever is default.

mod body;
mod closure;
mod location;
mod parse;
mod symbol;
mod trace;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use body::*;
pub use closure::*;
pub use location::*;
pub use parse::*;
pub use symbol::*;
pub use trace::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    Host,
    Device,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Host => Self::Device,
            Self::Device => Self::Host,
        }
    }
}

/// Names a declaration or a type alike in both passes and in every unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub u64);

/// These numbers hold within one pass.
pub type FileId = usize;
pub type SymbolId = usize;
pub type FieldId = usize;
pub type LayoutId = usize;

/// A definition in the user's code that exists whether or not anything refers to it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Root {
    pub symbol: SymbolId,
    pub file: FileId,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    pub side: Side,
    /// Empty on the host.
    pub architecture: String,
    pub files: Vec<Arc<File>>,
    pub symbols: Vec<Symbol>,
    /// By symbol. None for what has no definition here, or was not looked into.
    pub bodies: Vec<Option<Body>>,
    /// Those that lowered functions name.
    pub fields: Vec<Field>,
    pub signatures: FxHashMap<SymbolId, Signature>,
    pub layouts: FxHashMap<LayoutId, TypeLayout>,
    pub constants: Vec<Constant>,
    pub roots: Vec<Root>,
    pub recovered_errors: Vec<RecoveredError>,
}

impl Facts {
    pub fn locate(&self, FileOffset(file, offset): FileOffset) -> Location {
        Location { file: self.files[file].clone(), offset }
    }

    pub fn is_users(&self, file_offset: FileOffset) -> bool {
        !self.files[file_offset.0].system
    }

    /// This field and those that it was reached through, from the innermost out, without those of libraries.
    pub fn users_fields(&self, field: Option<FieldId>) -> impl Iterator<Item = &Field> {
        let all = std::iter::successors(field, |field| self.fields[*field].outer).map(|field| &self.fields[field]);
        all.filter(|field| self.is_users(field.location))
    }

    pub fn body(&self, symbol: SymbolId) -> Option<&Body> {
        self.bodies.get(symbol)?.as_ref()
    }

    pub fn references(&self, symbol: SymbolId) -> &[Reference] {
        self.body(symbol).map_or(&[], |body| &body.references)
    }

    pub fn definitions(&self) -> impl Iterator<Item = (SymbolId, &Body)> {
        self.bodies.iter().enumerate().filter_map(|(symbol, body)| Some((symbol, body.as_ref()?)))
    }
}

/// Something that code generation defined.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Emitted {
    pub key: Key,
    pub name: String,
    pub function: bool,
    pub callees: Vec<Key>,
}
