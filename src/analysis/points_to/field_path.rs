//! The last two of the user's fields that an address lies in.
//!
//! ```cpp
//! struct Buffer { float* data; };
//! struct Model { Buffer weights; };   // `&model->weights.data` lies in `Buffer::data`, within `Model::weights`
//! ```
//!
//! It names the same member of every object of a class. A global counts as a field, and so does the result of a virtual
//! method.

use serde::{Deserialize, Serialize};

use crate::facts::Key;

const NONE: Key = Key(0);
/// The object may lie in any field, and no caller can tell which.
const ANY: Key = Key(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldPath {
    inner: Key,
    outer: Key,
}

impl FieldPath {
    pub fn of(field: Key) -> Self {
        Self { inner: field, outer: NONE }
    }

    pub fn is_empty(self) -> bool {
        self.inner == NONE
    }

    pub fn inner(self) -> Option<Key> {
        (!self.is_empty()).then_some(self.inner)
    }

    pub fn outer(self) -> Option<Key> {
        (self.outer != NONE && self.outer != ANY).then_some(self.outer)
    }

    /// A caller that knows where the object lies can add to it.
    pub fn can_grow(self) -> bool {
        self.outer == NONE
    }

    /// For a path that starts in an object which lies at `enclosing`.
    pub fn within(self, enclosing: Self) -> Self {
        match self {
            _ if self.is_empty() => enclosing,
            _ if self.can_grow() => Self { outer: enclosing.inner, ..self },
            _ => self,
        }
    }

    /// The same, but it cannot grow.
    pub fn sealed(self) -> Self {
        self.within(if self.is_empty() { self } else { Self::of(ANY) })
    }
}
