//! A typed form of each function, lowered from Clang's control-flow graph. `--dump` prints it.
//!
//! ```cpp
//! void clear(float* p, int i) { p[i + 1] = 0; }
//! ```
//! ```text
//! %0 = load ptr &p
//! %1 = load i32 &i
//! %2 = i32 %1 + 1
//! %3 = subscript %0, %2 * 4
//! store f32 %3, 0.0
//! ```
//!
//! Variables are memory, as in LLVM's IR before `mem2reg`, and each register is assigned by one instruction. Only
//! what the compiler itself folds is left out. An analysis that wants less makes its own slice.

mod function;
mod operand;
mod print;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use function::*;
pub use operand::*;
pub use print::print;

use crate::facts::{Facts, SymbolId};

/// All that is known of one pass over one unit.
#[derive(Default, Serialize, Deserialize)]
pub struct Module {
    pub facts: Facts,
    /// They stay encoded, which is far smaller, except while one is looked at.
    functions: FxHashMap<SymbolId, ByteBuf>,
}

impl Module {
    pub fn new(facts: Facts) -> Self {
        Self { facts, functions: FxHashMap::default() }
    }

    pub fn add(&mut self, symbol: SymbolId, function: &Function) {
        let bytes = postcard::to_stdvec(function).expect("a function is plain data");
        self.functions.insert(symbol, bytes.into());
    }

    pub fn is_lowered(&self, symbol: SymbolId) -> bool {
        self.functions.contains_key(&symbol)
    }

    /// None for what is not lowered. A global's function runs its initializer, and returns the value of a pointer.
    pub fn function(&self, symbol: SymbolId) -> Option<Function> {
        Some(postcard::from_bytes(self.functions.get(&symbol)?).expect("the cache verifies its entries"))
    }
}
