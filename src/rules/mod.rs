//! One file a rule, holding its page and its check, and one folder a group.

pub mod catalog;
pub mod examine;
pub mod support;

use std::fmt;

pub use support::candidate::{Candidate, CodegenUnit, ExpectedSymbol, PendingFinding, Prediction};
pub use support::context::{Context, Nvcc, Policy};

use self::support::witness::Witness;
use crate::analysis::pass::Pass;
use crate::finding::Level;

macro_rules! registry {
    ($($group:ident { $($rule:ident,)* })*) => {
        $(pub mod $group { $(pub mod $rule;)* })*
        /// In order of rank: of two rules that see one mistake, the earlier reports it.
        pub static RULES: &[&Rule] = &[$($(&$group::$rule::RULE,)*)*];
    };
}

registry! {
    sides {
        wrong_side_call,
        wrong_side_variable,
        shadow_access,
        device_unsupported,
        kernel_attribute,
    }
    lambdas {
        reference_capture,
        this_capture,
        mutable_lambda,
    }
    memory {
        host_pointer_on_device,
        device_pointer_on_host,
        code_pointer_crosses_sides,
        wrong_memory_api,
    }
    divergence {
        layout_divergence,
        type_divergence,
        kernel_missing_on_device,
    }
    portability {
        clang_rejects,
        nvcc_rejects,
    }
    suppressions {
        unused_suppression,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Sides,
    Lambdas,
    Memory,
    Divergence,
    Portability,
    Suppressions,
}

impl Group {
    /// As `--select` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sides => "sides",
            Self::Lambdas => "lambdas",
            Self::Memory => "memory",
            Self::Divergence => "divergence",
            Self::Portability => "portability",
            Self::Suppressions => "suppressions",
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    pub level: Level,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown with the headings "What it does", "Why it is bad", "Example", "Fix" and "Limits". The tests run the
    /// code under "Example" and under "Fix".
    pub page: &'static str,
    pub checks: &'static [Check],
}

pub enum Check {
    /// Looks at each pass of a GPU unit alone.
    Pass(fn(&Context, &Pass) -> Vec<Candidate>),
    /// Compares the host pass with a device pass.
    Passes(fn(&Context, &Pass, &Pass) -> Vec<Candidate>),
    /// Claims a pointer that violates a precondition.
    Violation(fn(&Context, &Witness) -> Option<Candidate>),
}
