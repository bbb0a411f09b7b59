//! What each pointer may name.
//!
//! ```cpp
//! struct Buffer { float* data; };
//! void fill(Buffer* b, float* p, bool own) { b->data = own ? new float[8] : p + 1; }
//! ```
//! ```text
//! writes arg0[0..8] = (arg2 == 0 ? arg1+4 : operator new[])
//! ```
//!
//! A function is interpreted once, with symbols for its inputs, and leaves a summary. A call substitutes the caller's
//! values for those symbols, so the analysis is sensitive to flow, fields and context.
//!
//! The lattice of one [`Value`] has `Undefined` at the bottom and `Unknown` at the top. Between them lie the choices
//! among a few integers and pointers, where a pointer is an [`Object`], an offset and a stride. A state maps each
//! object's bytes to values, and carries a [`PathCondition`].
//!
//! This analysis reports nothing. A [`Client`] watches it work, and adds a state and a summary of its own.

mod calls;
mod client;
mod contents;
mod escape;
mod field_path;
mod instructions;
mod interpreter;
mod join;
mod launch;
mod modelled;
mod object;
mod opaque_calls;
mod path_condition;
mod print;
mod program;
mod provenance;
mod slice;
mod state;
mod substitution;
mod summary;
mod value;

pub use calls::{Invocation, function_named_by};
pub use client::{AccessKind, Callee, Client, Event};
pub use contents::Contents;
pub use field_path::FieldPath;
pub use interpreter::{Interpreter, Path};
pub use object::{ArgumentSlot, MAX_DEPTH, Object, ObjectKind, Origin, Storage, mix};
pub use path_condition::{Constraint, PathCondition, cases_needing_proof};
pub use program::{FunctionReport, Instance, Limit, Program, Reports, Scope, global_object};
pub use provenance::{Captured, Provenance, ProvenanceStep};
pub use state::{MemoryState, ObjectMap, ObjectSet};
pub use substitution::{Arguments, Substitution};
pub use summary::{MAX_WRITES, MemoryEffects, Summary};
pub use value::{Pointer, Value};
