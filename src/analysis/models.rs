//! What runtime calls and library classes do with memory. `models.toml` is the table; users add rows of their own.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::{PassedBy, Side, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Memory {
    /// Only the host can follow a pointer to it.
    Host,
    /// Only the device can.
    Device,
    /// Page-locked host memory, which both can.
    Pinned,
    /// Memory that migrates, which both can.
    Managed,
    /// Nothing is reported about it.
    Unknown,
}

/// What a function does with memory. Arguments count from 0, without `this`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Model {
    /// Qualified names without template arguments, such as `gpu::Pool::allocate`. A final `*` matches anything.
    pub names: Vec<String>,
    /// For methods: a member alias of the class, and the classes that it must stand for.
    pub when: Option<When>,
    /// It allocates this memory, and returns the pointer unless `into` is given.
    pub allocates: Option<Memory>,
    /// The argument through which the new pointer is stored.
    pub into: Option<usize>,
    /// It frees its first argument, which must be this memory.
    pub frees: Option<Memory>,
    /// The argument that it makes accessible to the device.
    pub registers: Option<usize>,
    /// The argument whose kind of memory it asks the runtime for. Nothing is reported about that pointer afterwards.
    pub queries: Option<usize>,
    /// It asks the device for an attribute, as `cudaDeviceGetAttribute` does.
    pub reads_device_attribute: Option<DeviceAttribute>,
    /// It copies between two buffers.
    pub copies: Option<Copies>,
    /// It is a method that returns a pointer, reference or iterator to elements in this memory.
    pub storage: Option<Memory>,
    /// It is a method that adds its last argument to the elements.
    pub inserts: bool,
    /// It returns the pointer that its object or first argument is or wraps.
    pub forwards: bool,
    /// It follows every raw pointer, and every iterator of a `std::vector`, that it is given.
    pub follows: Option<Dereferencer>,
    /// It follows nothing if its first argument is a null `void*`, but only says how much scratch memory it needs.
    pub sizes_scratch: bool,
    /// It writes through its variadic arguments and its references to numbers, like `scanf` or `>>`.
    pub scans: bool,
    /// It follows the arguments that its format, like `printf`'s, takes as strings.
    pub prints: bool,
    /// It is a constructor, assignment or call operator of a class that holds a function, like `nvstd::function`.
    pub erases: bool,
    /// The arguments that must be memory of the device.
    pub device_arguments: Vec<usize>,
    /// It launches a kernel.
    pub launches: Option<Launches>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct When {
    pub alias: String,
    pub is: Vec<String>,
    /// Macros under which the row does not hold.
    #[serde(default)]
    pub unless_defined: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeviceAttribute {
    /// The argument through which the value is stored.
    pub into: usize,
    /// The argument that names the attribute.
    pub attribute: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Dereferencer {
    /// On whichever side calls it.
    Caller,
    /// On the device.
    Device,
    /// On the side that its execution policy or its iterators select, as Thrust does.
    Policy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    HostToHost,
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
}

impl Direction {
    /// In the order of their values in `hipMemcpyKind` and `cudaMemcpyKind`.
    pub const ALL: [Self; 4] = [Self::HostToHost, Self::HostToDevice, Self::DeviceToHost, Self::DeviceToDevice];

    /// The source's side and the destination's.
    pub fn sides(self) -> (Side, Side) {
        match self {
            Self::HostToHost => (Side::Host, Side::Host),
            Self::HostToDevice => (Side::Host, Side::Device),
            Self::DeviceToHost => (Side::Device, Side::Host),
            Self::DeviceToDevice => (Side::Device, Side::Device),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Copies {
    pub to: usize,
    pub from: usize,
    /// The argument that gives the size.
    pub bytes: Option<usize>,
    /// The argument that gives the direction, as a `hipMemcpyKind` or `cudaMemcpyKind`.
    pub kind: Option<usize>,
    /// The direction, if it is fixed.
    pub direction: Option<Direction>,
    /// The one of `to` and `from` that names a device variable.
    pub symbol: Option<usize>,
    /// The argument that gives an offset into that variable.
    pub offset: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launches {
    pub kernel: usize,
    /// The argument that is an array of the addresses of the kernel's arguments.
    pub array: Option<usize>,
    /// Or the first of the kernel's arguments, which follow in order.
    pub rest: Option<usize>,
    /// If `kernel` and `array` name a pointer to a struct that holds both: their offsets in it, in bytes.
    pub offsets: Option<[i64; 2]>,
}

impl Model {
    /// The function's own code has nothing to add. An algorithm may also call a functor.
    pub fn is_complete(&self) -> bool {
        (self.follows.is_none() && !self.scans) || self.copies.is_some()
    }
}

/// Looks names up among exact ones and prefixes.
#[derive(Default)]
struct Names {
    exact: FxHashMap<String, Vec<usize>>,
    prefixes: Vec<(String, usize)>,
}

impl Names {
    fn add(&mut self, pattern: &str, row: usize) {
        match pattern.strip_suffix('*') {
            Some(prefix) => self.prefixes.push((prefix.to_owned(), row)),
            None => self.exact.entry(pattern.to_owned()).or_default().push(row),
        }
    }

    fn rows(&self, name: &str) -> impl Iterator<Item = usize> {
        let prefixed = self.prefixes.iter().filter(move |(prefix, _)| name.starts_with(prefix)).map(|(_, row)| *row);
        self.exact.get(name).into_iter().flatten().copied().chain(prefixed)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    standard_namespaces: Vec<String>,
    parallel_namespaces: Vec<String>,
    transparent: Vec<String>,
    plain_iterators: Vec<String>,
    first_element_methods: Vec<String>,
    stored_code_methods: Vec<String>,
    keeps_contents: Vec<String>,
    replaceable: Vec<String>,
    class_allocators: Vec<String>,
    element_allocators: Vec<String>,
    per_thread_suffixes: Vec<String>,
    unified_memory_queries: Vec<String>,
    large_bar_queries: Vec<String>,
    policy_base: String,
    iterator_words: Vec<String>,
    device_policies: Vec<String>,
    host_policies: Vec<String>,
    function: Vec<Model>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("models.toml")).expect("a test parses the built-in table"));

fn is_listed(list: &[String], name: &str) -> bool {
    list.iter().any(|listed| listed == name)
}

fn is_listed_method(list: &[String], name: &str) -> bool {
    list.iter().any(|method| name.strip_suffix(method).is_some_and(|class| class.ends_with("::")))
}

pub struct Models {
    rows: Vec<Model>,
    names: Names,
    transparent: Names,
}

impl Models {
    pub fn new(users: &[Model]) -> Self {
        let rows: Vec<Model> = users.iter().chain(&TABLE.function).cloned().collect();
        let (mut names, mut transparent) = (Names::default(), Names::default());
        for (row, model) in rows.iter().enumerate() {
            model.names.iter().for_each(|name| names.add(name, row));
        }
        TABLE.transparent.iter().for_each(|name| transparent.add(name, 0));
        Self { rows, names, transparent }
    }

    /// The first row that fits, the user's before the built-in ones. A program that defines its own `read` or
    /// `operator new` does not mean the built-in one.
    pub fn find(&self, name: &str, signature: &Signature, defined_by_user: bool) -> Option<&Model> {
        let holds = |when: &When| {
            signature.aliases.iter().any(|(alias, class)| *alias == when.alias && when.is.contains(class))
                && !when.unless_defined.iter().any(|name| signature.defined_macros.contains(name))
        };
        let row = self
            .names
            .rows(Self::as_written(name))
            .filter(|row| self.rows[*row].when.as_ref().is_none_or(holds))
            .min()?;
        let is_built_in = row >= self.rows.len() - TABLE.function.len();
        let is_namesake = is_built_in && defined_by_user && !name.contains("::");
        (!is_namesake).then(|| &self.rows[row])
    }

    /// With a default stream for each thread, the SDKs' macros turn `cudaMemcpy` into `cudaMemcpy_ptds`.
    pub fn as_written(name: &str) -> &str {
        let is_runtimes = name.starts_with("cu") || name.starts_with("hip");
        let plain = TABLE.per_thread_suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
        if is_runtimes { plain.unwrap_or(name) } else { name }
    }

    /// Every row with this name, whatever its condition.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Model> {
        self.names.rows(Self::as_written(name)).map(|row| &self.rows[row])
    }

    pub fn copies_between_sides(&self, name: &str) -> bool {
        self.named(name)
            .filter_map(|model| model.copies.as_ref())
            .any(|copies| copies.kind.is_some() || copies.direction.is_some())
    }

    /// Its integer arguments say how much of the device's memory there is, or is used.
    pub fn sizes_device_memory(&self, name: &str) -> bool {
        let is_for_device = |model: &Model| {
            matches!(model.allocates, Some(Memory::Device | Memory::Managed)) || model.launches.is_some()
        };
        self.copies_between_sides(name) || self.named(name).any(is_for_device)
    }

    /// A small piece of a vendor's library that is analysed as it is written.
    pub fn is_transparent(&self, name: &str) -> bool {
        // libcu++ mirrors the standard library.
        self.transparent.rows(name.strip_prefix("cuda::").unwrap_or(name)).next().is_some()
    }

    /// The name belongs to a library that launches kernels.
    pub fn is_parallel(name: &str) -> bool {
        TABLE
            .parallel_namespaces
            .iter()
            .any(|space| name.strip_prefix(space).is_some_and(|rest| rest.starts_with("::")))
    }

    pub fn is_plain_iterator(class: &str) -> bool {
        is_listed(&TABLE.plain_iterators, class)
    }

    pub fn gives_first_element(name: &str) -> bool {
        is_listed_method(&TABLE.first_element_methods, name)
    }

    pub fn runs_stored_code(name: &str) -> bool {
        is_listed_method(&TABLE.stored_code_methods, name)
    }

    pub fn keeps_contents(name: &str) -> bool {
        is_listed(&TABLE.keeps_contents, name)
    }

    pub fn is_replaceable(name: &str) -> bool {
        is_listed(&TABLE.replaceable, name)
    }

    /// The class whose objects a function of the user's allocates, going by its name.
    pub fn class_allocated_by<'a>(name: &'a str, signature: &'a Signature) -> Option<&'a str> {
        let (scope, own_name) = name.rsplit_once("::").unwrap_or(("", name));
        let class = if is_listed(&TABLE.class_allocators, own_name) {
            scope
        } else if is_listed(&TABLE.element_allocators, own_name) {
            &signature.result.class
        } else {
            ""
        };
        (!class.is_empty()).then_some(class)
    }

    /// The side on which a Thrust algorithm that the host calls follows its raw pointers, if that is certain.
    pub fn side_by_policy(signature: &Signature) -> Option<Side> {
        if let Some(policy) =
            signature.parameters.iter().find(|parameter| parameter.class.ends_with(&TABLE.policy_base))
        {
            let is_among =
                |prefixes: &[String]| prefixes.iter().any(|prefix| policy.first_argument.starts_with(prefix));
            return is_among(&TABLE.device_policies)
                .then_some(Side::Device)
                .or(is_among(&TABLE.host_policies).then_some(Side::Host));
        }
        let is_iterator = |class: &str| TABLE.iterator_words.iter().any(|word| class.to_lowercase().contains(word));
        let has_iterator = signature.parameters.iter().any(|it| it.by != PassedBy::Pointer && is_iterator(&it.class));
        (!has_iterator).then_some(Side::Host)
    }

    /// The fields and enumerators by which a program asks whether a side can use the other's memory, with that side.
    fn access_queries() -> impl Iterator<Item = (&'static str, Side)> {
        let of = |names: &'static [String], side| names.iter().map(move |name| (name.as_str(), side));
        of(&TABLE.unified_memory_queries, Side::Device).chain(of(&TABLE.large_bar_queries, Side::Host))
    }

    pub fn side_of_access_query(name: &str) -> Option<Side> {
        Self::access_queries().find(|(query, _)| *query == name).map(|(_, side)| side)
    }

    /// The enumerators and macros that the facts have to tell of.
    pub fn watched_names(&self) -> impl Iterator<Item = &str> {
        let macros = self.rows.iter().flat_map(|model| &model.when).flat_map(|when| &when.unless_defined);
        macros.map(String::as_str).chain(Self::access_queries().map(|(name, _)| name as &str))
    }

    pub fn namespaces() -> impl Iterator<Item = &'static str> {
        TABLE.standard_namespaces.iter().chain(&TABLE.parallel_namespaces).map(String::as_str)
    }

    pub fn aliases(&self) -> Vec<&str> {
        let mut aliases: Vec<&str> =
            self.rows.iter().filter_map(|model| Some(model.when.as_ref()?.alias.as_str())).collect();
        aliases.sort_unstable();
        aliases.dedup();
        aliases
    }

    /// The plain names of the functions that return memory of the device, or make the host's accessible to it.
    pub fn givers_of_device_memory(&self) -> impl Iterator<Item = &str> {
        let rows =
            self.rows.iter().filter(|model| model.allocates == Some(Memory::Device) || model.registers.is_some());
        rows.flat_map(|model| &model.names)
            .filter(|name| !name.ends_with('*'))
            .filter_map(|name| name.rsplit("::").next())
    }
}
