//! Plain data about one pass over one unit. The wrapper writes it as JSON, leaving out whatever is default.

mod body;
mod closure;
mod flow;
mod parse;
mod symbol;
mod trace;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use body::*;
pub use closure::*;
pub use flow::*;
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
pub type ShapeId = usize;

/// A byte offset in a file. File 0 stands for text that is in no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spot(pub FileId, pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub path: PathBuf,
    /// It lies in a system include folder.
    pub system: bool,
}

/// A spot that means the same outside its pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub file: Arc<File>,
    pub offset: u32,
}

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
    pub flows: FxHashMap<SymbolId, Flow>,
    pub signatures: FxHashMap<SymbolId, Signature>,
    pub shapes: FxHashMap<ShapeId, Shape>,
    pub constants: Vec<Constant>,
    pub roots: Vec<Root>,
    pub objections: Vec<Objection>,
}

impl Facts {
    pub fn site(&self, Spot(file, offset): Spot) -> Site {
        Site { file: self.files[file].clone(), offset }
    }

    pub fn is_users(&self, spot: Spot) -> bool {
        !self.files[spot.0].system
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
