//! A lambda: what it captures, what it does with that, and where it stands.

use serde::{Deserialize, Serialize};

use super::{FileOffset, HiddenType, Key, SymbolId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Closure {
    pub key: Key,
    pub location: FileOffset,
    pub default_capture: Option<FileOffset>,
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
    pub location: FileOffset,
    pub declared: Option<FileOffset>,
    pub explicit: bool,
    pub init: bool,
    pub pack_element: bool,
    /// The global that it is bound to, if it is a local reference that names one.
    pub bound_to: Option<SymbolId>,
    pub array_rank: u32,
    pub class: String,
    pub trivially_copyable: bool,
    pub no_default_constructor: bool,
    pub no_copy_constructor: bool,
    pub has_mutable_members: bool,
    /// If the last member of its class is an array. A flexible one has no elements.
    pub last_array_length: Option<u64>,
    pub volatile: bool,
    pub size: i64,
    /// The variable is a reference or a structured binding.
    pub is_reference: bool,
    /// Of its class, near and far.
    pub bases: Vec<String>,
    pub types: Vec<HiddenType>,
    /// In the body, in order. A use of a member or an element is one of the whole.
    pub uses: Vec<CaptureUse>,
}

impl Capture {
    pub fn is_used_as(&self, kind: CaptureUseKind) -> bool {
        self.uses.iter().any(|it| it.kind == kind)
    }

    /// The last statement that does nothing with it but change it.
    pub fn last_update(&self) -> Option<FileOffset> {
        let changes = |it: &&CaptureUse| !matches!(it.kind, CaptureUseKind::Read | CaptureUseKind::Other);
        self.uses.iter().rfind(changes).map(|it| it.location)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaptureUseKind {
    /// Its value is copied, or passed on as constant.
    Read,
    /// `n = 1;`
    Assigned,
    /// `n += 1;` or `s.n = 1;`
    Updated,
    /// `atomicAdd(&n, 1);`
    AddressPassed,
    /// It may read or write.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaptureUse {
    pub kind: CaptureUseKind,
    /// Given for a change.
    pub location: FileOffset,
    /// `this` is cast, called on or passed on, and not just used to name a field.
    pub of_this_pointer: bool,
    pub in_constexpr_if: bool,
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
    /// Those that it is a member of, from the innermost outward.
    pub classes: Vec<EnclosingClass>,
    /// For each template parameter of its class that has the name of a member alias: its argument, and the alias's type.
    pub aliased_parameters: Vec<(Key, Key)>,
    pub template_parameters: Vec<TemplateParameter>,
    pub arguments: Vec<HiddenType>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TemplateParameter {
    pub pack: bool,
    pub unnamed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnclosingClass {
    pub non_public: bool,
    pub unnamed: bool,
    pub local: bool,
}
