//! The call policy: which side has which function or variable.

use crate::facts::{Attribute, Facts, FunctionDecl, Kernel, Reference, ReferenceKind, Side, Space, Symbol, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Host,
    Device,
    Both,
    Kernel,
}

impl FunctionDecl {
    /// Clang has already marked unannotated lambdas and constexpr functions as host-device.
    pub fn target(&self) -> Target {
        match (self.host != Attribute::Absent, self.device != Attribute::Absent) {
            _ if self.kernel.is_some() => Target::Kernel,
            _ if self.consteval => Target::Both,
            (true, true) => Target::Both,
            (false, true) => Target::Device,
            (false, false) if self.generated => Target::Both,
            (_, false) => Target::Host,
        }
    }
}

impl Facts {
    /// Whether the other pass could resolve a call of this function to an overload of its own.
    pub fn may_have_twin(&self, function: SymbolId) -> bool {
        self.is_users(self.symbols[function].location) && self.symbols[function].target() != Target::Both
    }
}

impl Symbol {
    /// Whether its references are wanted wherever it is met. A vendor's template can get to the user's code only
    /// through its template arguments.
    pub fn can_lead_to_users_code(&self, side: Side) -> bool {
        // The device pass reads host code too, since that is what instantiates kernels.
        (side == Side::Device || self.exists_on(side)) && (!self.vendor || self.foreign)
    }

    pub fn target(&self) -> Target {
        match (&self.function, self.variable.as_ref().map(|variable| variable.space)) {
            (Some(function), _) => function.target(),
            (_, Some(Space::Host)) => Target::Host,
            (_, Some(Space::Device | Space::Constant | Space::Shared)) => Target::Device,
            _ => Target::Both,
        }
    }

    /// Nothing in its declaration promises that it works on a side that does not use it.
    pub fn follows_its_users(&self) -> bool {
        self.target() == Target::Both
            && self.function.as_ref().is_none_or(|function| function.device != Attribute::Written)
    }

    /// This side has its code or its value.
    pub fn exists_on(&self, side: Side) -> bool {
        match self.target() {
            Target::Both => true,
            Target::Host => side == Side::Host,
            Target::Device | Target::Kernel => side == Side::Device,
        }
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        self.function.as_ref()?.kernel.as_deref()
    }

    pub fn space(&self) -> Option<Space> {
        self.variable.as_ref().map(|variable| variable.space)
    }

    /// On the host it is a placeholder for a variable of the device.
    pub fn has_shadow(&self) -> bool {
        self.variable.is_some() && self.target() == Target::Device
    }

    pub fn is_call_operator(&self) -> bool {
        self.function.as_ref().is_some_and(|function| function.closure.or(function.functor).is_some())
    }

    /// As a user would say it.
    pub fn short_name(&self) -> &str {
        if self.function.as_ref().is_some_and(|function| function.closure.is_some()) { "lambda" } else { &self.name }
    }
}

/// Whether code on `side` that holds this reference needs something that the side lacks.
///
/// Only evaluated code has references, so a name in `decltype`, `sizeof` or `noexcept` never gets here.
pub fn is_wrong_side(reference: &Reference, to: &Symbol, side: Side) -> bool {
    use ReferenceKind::{Address, Call, Destruction, Launch, Variable, VirtualCall};
    match reference.kind {
        Launch => side == Side::Device,
        // A kernel's address is a handle on either side.
        Address if to.kernel().is_some() => false,
        Call | VirtualCall | Destruction | Address => {
            let needs_no_code = |function: &FunctionDecl| function.trivial;
            // `extern "C" float sinf(float);` and its overload for the device are one function.
            let has_overload_here = |function: &FunctionDecl| {
                side == Side::Device && function.device_overloads.iter().any(|it| it.extern_c || it.same_type)
            };
            !to.exists_on(side) && to.function.as_ref().is_some_and(|it| !needs_no_code(it) && !has_overload_here(it))
        }
        // What the host does with a shadow depends on where its address goes.
        Variable => side == Side::Device && !to.exists_on(side),
        _ => false,
    }
}
