//! What is known of a function, variable or type without its body.

use serde::{Deserialize, Serialize};

use super::{FieldId, FileOffset, Key, LayoutId, SymbolId};

/// A function, a variable with static storage or, if neither, a vtable.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Symbol {
    pub key: Key,
    /// Qualified, without template arguments.
    pub name: String,
    pub location: FileOffset,
    /// It belongs to a library whose namespace the models list.
    pub vendor: bool,
    /// It, or one of its template arguments, comes from elsewhere.
    pub foreign: bool,
    pub external: bool,
    pub function: Option<FunctionDecl>,
    pub variable: Option<Variable>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attribute {
    #[default]
    Absent,
    /// Clang added it, as to a lambda or a constexpr function.
    Implied,
    Written,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FunctionDecl {
    pub host: Attribute,
    pub device: Attribute,
    /// For an `extern "C"` function: the device functions of the same name.
    pub device_overloads: Vec<Overload>,
    pub kernel: Option<Box<Kernel>>,
    pub kernel_spelling: Option<KernelSpelling>,
    /// Equal for functions that differ only in their target.
    pub signature: Key,
    /// Implicit or defaulted.
    pub generated: bool,
    pub trivial: bool,
    pub constexpr: bool,
    pub consteval: bool,
    pub builtin: bool,
    pub instantiation: bool,
    /// The closure that it is the call operator of.
    pub closure: Option<Key>,
    /// The same for any other class.
    pub functor: Option<Key>,
    /// For a virtual method: itself, and all that it overrides.
    pub implements: Vec<Key>,
    /// Where its specifiers begin, if it is declared just once.
    pub sole_declaration: Option<FileOffset>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overload {
    pub extern_c: bool,
    pub same_type: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Field {
    pub key: Key,
    pub name: String,
    pub class: String,
    pub location: FileOffset,
    /// The field that holds its object, as `weights` does in `model.weights.data`.
    pub outer: Option<FieldId>,
    /// If it is a bit-field. Its address is that of the byte where it begins.
    pub bit_width: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelSpelling {
    pub name: String,
    pub location: FileOffset,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kernel {
    pub device_name: String,
    pub parameters: Vec<KernelParameter>,
    pub arguments: Vec<HiddenType>,
    pub member: bool,
    /// This unit has its definition, or that of its template.
    pub defined: bool,
    pub defined_as_friend: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelParameter {
    pub layout: LayoutId,
    pub location: FileOffset,
    pub rvalue_reference: bool,
}

/// A type that cannot be named from the top of the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HiddenType {
    pub key: Key,
    pub name: String,
    pub location: FileOffset,
    pub local_to: Option<SymbolId>,
    pub non_public: bool,
    pub closure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    #[default]
    Host,
    Device,
    Constant,
    Shared,
    Managed,
    Texture,
    /// A host constant that Clang has copied to the device.
    Promoted,
    /// A static local of a function that the device has.
    Function,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variable {
    pub space: Space,
    pub constant_value: bool,
    pub const_qualified: bool,
    pub scalar: bool,
    pub thread_local: bool,
    /// These three are given for what both sides know by name.
    pub layout: Option<LayoutId>,
    pub device_name: String,
    pub defined: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signature {
    pub parameters: Vec<ParameterType>,
    pub result: ParameterType,
    pub this: Option<ParameterType>,
    /// Member aliases of a method's class, each with the class that it stands for.
    pub aliases: Vec<(String, String)>,
    /// For a method: those of the macros that the models name which the pass has defined.
    pub defined_macros: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PassedBy {
    #[default]
    Value,
    Pointer,
    Reference,
    /// A class by value, which travels as the address of a copy.
    Object,
}

/// Apart from `by`, this describes what is pointed or referred to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParameterType {
    pub by: PassedBy,
    pub size: i64,
    pub constant: bool,
    pub number: bool,
    pub pointer: bool,
    pub void: bool,
    pub class: String,
    /// That class belongs to a library whose namespace the models list.
    pub is_vendors: bool,
    /// The class that is its first template argument.
    pub first_argument: String,
    pub empty: bool,
    /// For a vendor's function: the objects in it that are not the vendor's, by class, offset and size.
    pub foreign_parts: Vec<(Key, i64, i64)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TypeLayout {
    pub key: Key,
    pub name: String,
    /// Zero for an incomplete type.
    pub size: u64,
    pub align: u64,
    pub floating: bool,
    pub location: Option<FileOffset>,
    pub members: Vec<Member>,
    pub element: Option<LayoutId>,
    pub pointee: Option<LayoutId>,
}

impl TypeLayout {
    /// The layouts that it holds or points to.
    pub fn parts(&self) -> impl Iterator<Item = LayoutId> {
        self.members.iter().map(|member| member.layout).chain(self.element).chain(self.pointee)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    pub bit_offset: u64,
    pub layout: LayoutId,
    pub location: FileOffset,
}
