//! nvcc's restrictions on kernels, overloads, and what device code may use.

use rustc_hash::FxHashMap;

use super::{Rejection, why_unnameable};
use crate::analysis::pass::Pass;
use crate::analysis::reachability::target::Target;
use crate::facts::{Attribute, FunctionDecl, Kernel, Key, Reference, ReferenceKind, Space, Symbol, SymbolId, Usage};

const MAX_PARAMETER_BYTES: u64 = 32_764;

pub fn check(host: &Pass, device: &Pass) -> Vec<Rejection> {
    let kernels = host.facts.symbols.iter().enumerate().filter_map(|(id, symbol)| kernel(host, id, symbol.kernel()?));
    let variables = device_code(device).filter_map(|(_, reference)| variable(device, reference));
    kernels
        .chain(variables)
        .chain(overloads(device))
        .chain(device_calls(host))
        .chain(aliased_globals(host, device))
        .collect()
}

fn kernel(host: &Pass, id: SymbolId, kernel: &Kernel) -> Option<Rejection> {
    let declared = |message: &str, help| Some(Rejection::new(host.locate(host.symbol(id).location), message, help));
    let layouts = || kernel.parameters.iter().filter_map(|parameter| host.facts.layouts.get(&parameter.layout));
    if kernel.member {
        declared("a kernel that is a member function", "make it a free function")
    } else if kernel.defined_as_friend {
        declared("a kernel that is defined in a friend declaration", "define it outside the class")
    } else if kernel.parameters.iter().any(|parameter| parameter.rvalue_reference) {
        declared("a kernel parameter that is an rvalue reference", "take it by value")
    } else if layouts().any(|layout| layout.name == "std::initializer_list") {
        declared("a kernel parameter that is an initializer list", "take a `std::array`")
    } else if layouts().map(|layout| layout.size).sum::<u64>() > MAX_PARAMETER_BYTES {
        declared("kernel parameters of more than 32,764 bytes", "pass a pointer to device memory")
    } else {
        let (hidden, what) =
            kernel.arguments.iter().find_map(|hidden| Some((hidden, why_unnameable(host, hidden)?)))?;
        let help =
            if hidden.closure { "mark the lambda `__device__`" } else { "make the type public, at namespace scope" };
        Some(Rejection::new(host.locate(hidden.location), format!("{what} as a kernel's template argument"), help))
    }
}

/// The live references in the user's own functions that a kernel gets to.
fn device_code<'a>(device: &'a Pass) -> impl Iterator<Item = (&'a FunctionDecl, &'a Reference)> {
    let functions = device
        .in_order(|id| device.used.contains(id))
        .into_iter()
        .filter_map(|id| Some((id, device.symbol(id).function.as_ref()?)));
    let references = functions
        .flat_map(|(id, function)| device.facts.references(id).iter().map(move |reference| (function, reference)));
    references.filter(|(_, reference)| !reference.dead && device.facts.is_users(reference.location))
}

fn variable(device: &Pass, reference: &Reference) -> Option<Rejection> {
    let symbol = device.symbol(reference.to);
    let (variable, name) = (symbol.variable.as_ref()?, &symbol.name);
    let (message, help) = match (variable.space, reference.usage?) {
        // Of a write to an element or a member, nvcc only warns.
        (Space::Constant, Usage::Written) if variable.scalar => {
            (format!("assigning to the `__constant__` variable `{name}` in device code"), "make it `__device__`")
        }
        (Space::Promoted, Usage::Indexed) => (
            format!("indexing the host constant `{name}` at run time in device code"),
            "mark it `__constant__`, or make it a local of the function",
        ),
        (Space::Promoted, Usage::Bound) if variable.scalar => (
            format!("binding a reference to the host constant `{name}` in device code"),
            "pass a copy, or take the parameter by value",
        ),
        _ => return None,
    };
    Some(Rejection::new(device.locate(reference.location), message, help))
}

/// nvcc gives the device these few functions of the standard library.
fn is_host_constexpr(symbol: &Symbol) -> bool {
    let is_ordinary = |function: &FunctionDecl| {
        function.constexpr
            && !function.consteval
            && !function.generated
            && !function.builtin
            && function.closure.is_none()
    };
    let is_unannotated = symbol.function.as_ref().is_some_and(is_ordinary) && symbol.follows_its_users();
    is_unannotated && !symbol.name.contains("lambda") && !symbol.name.starts_with("std::initializer_list")
}

pub fn constexpr_calls(device: &Pass) -> impl Iterator<Item = Rejection> {
    // In a host-device function nvcc only warns.
    let is_rejected = |(caller, reference): &(&FunctionDecl, &Reference)| {
        let to = device.symbol(reference.to);
        let is_math = device
            .locate(to.location)
            .file
            .path
            .file_stem()
            .is_some_and(|stem| ["cmath", "std_abs"].iter().any(|header| stem == *header));
        let is_annotated_by_clang = device.locate(to.location).file.path.ends_with("cuda_wrappers/algorithm");
        matches!(caller.target(), Target::Device | Target::Kernel)
            && reference.kind == ReferenceKind::Call
            && (is_host_constexpr(to) || is_annotated_by_clang)
            && !is_math
    };
    device_code(device).filter(is_rejected).map(|(_, reference)| {
        let message =
            format!("calling the `constexpr` host function `{}` in device code", device.symbol(reference.to).name);
        Rejection::new(
            device.locate(reference.location),
            message,
            "build with `--expt-relaxed-constexpr`, or mark the function `__host__ __device__`",
        )
    })
}

fn overloads(device: &Pass) -> Vec<Rejection> {
    let mut twins: FxHashMap<Key, Vec<&Symbol>> = FxHashMap::default();
    for symbol in device.facts.roots.iter().map(|root| device.symbol(root.symbol)) {
        symbol.function.iter().for_each(|function| twins.entry(function.signature).or_default().push(symbol));
    }
    let reject = |twins: Vec<&Symbol>| {
        let on_device = twins.iter().find(|symbol| symbol.target() == Target::Device)?;
        let message = format!("overloading `{}` on its execution space alone", on_device.name);
        let help = "write one `__host__ __device__` function, with `#ifdef __CUDA_ARCH__` inside";
        twins
            .iter()
            .any(|symbol| symbol.target() == Target::Host)
            .then(|| Rejection::new(device.locate(on_device.location), message, help))
    };
    twins.into_values().filter_map(reject).collect()
}

/// nvcc checks a host-device function for the host even if the host never calls it, unless it is a template.
fn device_calls(host: &Pass) -> Vec<Rejection> {
    let is_checked = |id: SymbolId| {
        host.symbol(id).function.as_ref().is_some_and(|function| {
            function.host == Attribute::Written
                && function.device == Attribute::Written
                && !function.instantiation
                && function.closure.is_none()
        })
    };
    let calls = host.facts.definitions().filter(|(id, _)| is_checked(*id)).flat_map(|(_, body)| &body.references);
    let is_wrong = |reference: &&Reference| {
        let to = host.symbol(reference.to);
        reference.kind == ReferenceKind::Call
            && !reference.dead
            && to.target() == Target::Device
            && host.facts.is_users(to.location)
    };
    let reject = |reference: &Reference| {
        let message = format!(
            "calling the device function `{}` in a `__host__ __device__` function",
            host.symbol(reference.to).name
        );
        Rejection::new(
            host.locate(reference.location),
            message,
            "make the caller `__device__`, or put the call under `#ifdef __CUDA_ARCH__`",
        )
    };
    calls.filter(is_wrong).map(reject).collect()
}

/// nvcc does not capture a local reference to a global, so the device code names the global itself.
fn aliased_globals<'a>(host: &'a Pass, device: &'a Pass) -> impl Iterator<Item = Rejection> {
    let runs_on_device = |key| device.call_operators(key).iter().any(|id| device.used.contains(*id));
    let is_changeable_host_global =
        |id| host.symbol(id).variable.as_ref().is_some_and(|it| it.space == Space::Host && !it.const_qualified);
    let closures = host.facts.definitions().flat_map(|(_, body)| &body.closures).filter(|closure| closure.device);
    let captures = closures.flat_map(|closure| closure.captures.iter().map(move |capture| (closure, capture)));
    captures
        .filter(move |(closure, capture)| {
            capture.bound_to.is_some_and(is_changeable_host_global) && !capture.explicit && runs_on_device(closure.key)
        })
        .map(|(_, capture)| {
            let message = format!(
                "using `{}` in device code, since it is a reference to a host variable and is not captured",
                capture.name
            );
            Rejection::new(host.locate(capture.location), message, "make it a copy, not a reference")
        })
}
