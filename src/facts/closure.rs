//! A lambda: what it captures, what it does with that, and where it stands.

use serde::{Deserialize, Serialize};

use super::{HiddenType, Key, Spot, SymbolId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Closure {
    pub key: Key,
    pub place: Spot,
    pub default_capture: Option<Spot>,
    pub introducer_in_macro: bool,
    /// The lambda is written as an argument of a call.
    pub is_argument: bool,
    /// The language has `[*this]`.
    pub may_capture_object: bool,
    /// As written.
    pub host: bool,
    pub device: bool,
    pub mutable: bool,
    pub generic: bool,
    pub written_result: bool,
    pub captures: Vec<Capture>,
    /// From the innermost outward.
    pub outer_lambdas: Vec<OuterLambda>,
    /// The function around those.
    pub within: Option<SymbolId>,
    // The rest is given if `device` is.
    pub function: Option<EnclosingFunction>,
    /// `__device__` stands after the parameters.
    pub annotated_late: bool,
    /// The text between the parameters and the body.
    pub specifiers: String,
    pub signature_types: Vec<HiddenType>,
}

impl Closure {
    /// Nothing can change between the making of the closure and its use, and its captures are the user's to edit.
    pub fn launched_at_once(&self) -> bool {
        self.is_argument && !self.introducer_in_macro
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaptureKind {
    #[default]
    Value,
    Reference,
    This,
    /// `*this`
    Object,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Capture {
    pub name: String,
    pub kind: CaptureKind,
    /// Of an implicit capture, its first use.
    pub place: Spot,
    pub declared: Option<Spot>,
    pub explicit: bool,
    pub init: bool,
    pub pack_element: bool,
    /// It is a local reference that is bound directly to a global of the host.
    pub aliases_global: bool,
    pub array_rank: u32,
    pub class: String,
    pub trivially_copyable: bool,
    pub no_default_constructor: bool,
    pub no_copy_constructor: bool,
    pub has_mutable_members: bool,
    /// Its last member is an array of at most one element, which may stand for more.
    pub ends_in_short_array: bool,
    pub volatile: bool,
    pub size: i64,
    /// The variable is a reference or a structured binding.
    pub is_reference: bool,
    /// Of its class, near and far.
    pub bases: Vec<String>,
    pub types: Vec<HiddenType>,
    /// The body copies its value or passes it on as constant.
    pub read: bool,
    /// A statement such as `n += 1;` changes it.
    pub updated: Option<Spot>,
    /// The first thing that the body does with it is to assign to it.
    pub assigned_first: bool,
    /// The body does something else with it, which may read or write.
    pub exposed: bool,
    /// It is `this`, and the body casts it, calls a method on it or passes it on.
    pub used_as_pointer: bool,
    pub first_in_constexpr_if: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OuterLambda {
    pub host: bool,
    pub device: bool,
    pub generic: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnclosingFunction {
    /// A constructor or destructor.
    pub special_member: bool,
    pub non_public: bool,
    pub deduced_result: bool,
    pub non_public_class: bool,
    pub unnamed_class: bool,
    pub local_class: bool,
    pub alias_hides_parameter: bool,
    pub template_parameters: Vec<TemplateParameter>,
    pub arguments: Vec<HiddenType>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TemplateParameter {
    pub pack: bool,
    pub unnamed: bool,
}
