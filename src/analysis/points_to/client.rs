//! How another analysis builds on this one.

use super::calls::Invocation;
use super::interpreter::{Interpreter, Path};
use super::object::Object;
use super::substitution::{Arguments, Substitution};
use super::summary::{MemoryEffects, Summary};
use super::value::Value;
use crate::analysis::models::Model;
use crate::dataflow::Lattice;
use crate::facts::{FileOffset, Key, Side, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// This side reads or writes through the pointer.
    Dereference(Side),
    /// This side calls it, or looks a method up in it.
    Call(Side),
}

/// The callee of an opaque call, which has neither a summary nor a model.
#[derive(Clone, Copy)]
pub enum Callee<'e> {
    /// `callback(p)` or `pool->pin(p)`
    Indirect(FileOffset),
    /// A function of the user's.
    Undefined(&'e Invocation<'e>),
    /// A function of a system header.
    Library(&'e Invocation<'e>),
}

/// A client sees each before it changes the state, unless it says otherwise.
pub enum Event<'e, 's, C: Client> {
    /// `by` is the library function that does it, if one does.
    Access {
        kind: AccessKind,
        pointer: &'e Value,
        location: FileOffset,
        by: Option<&'e str>,
    },
    /// A pointer is written, or bytes that may hold some, in which case the value is unknown.
    Store {
        address: &'e Value,
        value: &'e Value,
        location: FileOffset,
    },
    /// Any call of a known function on the host. An import is defined by no code of this unit.
    HostCall {
        callee: SymbolId,
        call: &'e Invocation<'e>,
        is_import: bool,
    },
    ModelledCall {
        model: &'e Model,
        call: &'e Invocation<'e>,
    },
    OpaqueCall {
        callee: Callee<'e>,
        arguments: &'e Arguments,
    },
    Launch {
        location: FileOffset,
    },
    /// With the kernel's key, if it is known which one has no summary.
    UnseenKernel {
        location: FileOffset,
        kernel: Option<Key>,
    },
    /// A callee's summary is about to be applied.
    Entering {
        summary: &'e Summary<C::Summary>,
        substitution: &'e mut Substitution<'s>,
        call: &'e Invocation<'e>,
        is_launch: bool,
    },
    /// Its writes have been made.
    Returned {
        summary: &'e Summary<C::Summary>,
        substitution: &'e mut Substitution<'s>,
    },
}

/// The interpreter makes a client for each function, and tells it of each [`Event`].
pub trait Client: Default {
    /// What is the same for the whole unit.
    type Settings<'a>;
    /// Carried along each path, beside the memory.
    type State: Lattice + Default;
    /// What it finds in a block. Only that for the settled state is kept.
    type Output;
    /// What callers get to know.
    type Summary: Default;
    /// What is kept of the function besides.
    type Report: Default;

    fn observe(interpreter: &mut Interpreter<Self>, event: Event<Self>);

    /// At the end of each block.
    fn take_output(&mut self) -> Option<Self::Output>;

    /// `exit` is None if the function never returns.
    fn finish(
        interpreter: &mut Interpreter<Self>,
        outputs: Vec<Self::Output>,
        exit: Option<&Path<Self::State>>,
        memory: &MemoryEffects,
    ) -> Self::Summary;

    /// Whether a kernel that is given its address could write to it.
    fn kernel_may_write(object: &Object) -> bool;

    /// Whether the initializer of a global has done something that its value does not show.
    fn has_side_effect(summary: &Self::Summary) -> bool;
}
