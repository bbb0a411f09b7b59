use crate::analysis::pass::Pass;
use crate::analysis::reachability::target::{Target, is_wrong_side};
use crate::facts::{Attribute, Reference, ReferenceKind, Side, Space, SymbolId};
use crate::finding::{Edit, Level};
use crate::rules::support::candidate::{edit, landmark};
use crate::rules::support::wrong_side_use::WrongSideUse;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "wrong-side-call",
    group: Group::Sides,
    level: Level::Error,
    summary: "Emitted code calls a function, or takes its address, on a side that lacks it.",
    page: r#"
## What it does

Finds written and implicit calls (constructors, destructors, member initialisers, vtables, initialisers of device
variables) of a host function in device code, or the reverse.

An unannotated lambda and a `constexpr` function are host-device, and only the sides that emit them count. Naming a
function in `decltype`, `sizeof`, `noexcept` or a `typeid` that is not evaluated is never a call.

## Why it is bad

Clang misses some of these and leaves an undefined symbol. nvcc often only warns, and then drops the call or the whole
kernel's body.

## Example

```hip
#include <hip/hip_runtime.h>
int next_seed();
__host__ __device__ inline int seed() { return next_seed(); }
struct Rng {
  int state;
  __host__ __device__ Rng() : state(seed()) {}
};
__global__ void draw(int* out) { *out = Rng().state; }
```

## Fix

Make the callee `__host__ __device__`, or call it on its own side and pass the result.

```hip
#include <hip/hip_runtime.h>
int next_seed();
struct Rng { int state; };
__global__ void draw(Rng rng, int* out) { *out = rng.state; }
void launch(int* out) { draw<<<1, 1>>>(Rng{next_seed()}, out); }
```

## Limits

A call in an annotated function that the offending side does not emit is latent. In a unit that nvcc builds, a
host-device function counts only if code of that side reaches it. Under `--hipstdpar` the device may call any host
function. A host-device function may use the operators of HIP's `__half`, which work on the host whatever their mark.
Calls through pointers belong to `code-pointer-crosses-sides`.
"#,
    checks: &[Check::Pass(check)],
};

fn check(context: &Context, pass: &Pass) -> Vec<Candidate> {
    let launches_on_device = context.relocatable && !context.hip;
    let mut candidates = Vec::new();
    for (within, body) in pass.facts.definitions().filter(|(within, _)| pass.symbol(*within).exists_on(pass.side())) {
        for reference in &body.references {
            let to = pass.symbol(reference.to);
            let is_allowed = || {
                (reference.kind == ReferenceKind::Launch && launches_on_device)
                    || is_half_arithmetic(pass, within, reference)
            };
            if to.function.is_some() && context.is_wrong_side(pass, reference) && !is_allowed() {
                candidates.extend(report(context, pass, within, reference));
            }
        }
    }
    candidates
}

/// HIP 5 and 6.2 mark the operators of `__half` `__device__`. Their code suits the host too, and where Clang does not
/// notice a host-device function's call, it generates them there.
fn is_half_arithmetic(pass: &Pass, within: SymbolId, reference: &Reference) -> bool {
    let callee = pass.symbol(reference.to);
    pass.symbol(within).target() == Target::Both
        && callee.name.contains("operator")
        && pass.locate(callee.location).file.path.ends_with("amd_detail/amd_hip_fp16.h")
}

fn report(context: &Context, pass: &Pass, within: SymbolId, reference: &Reference) -> Vec<Candidate> {
    let (side, direct) = (pass.side().name(), pass.symbol(reference.to));
    let culprit = written_cause(pass, reference.to);
    let callee = pass.symbol(culprit);
    let index = index_read_by(&callee.name);
    let name = index.unwrap_or(callee.short_name());
    let (verb, label) = match reference.kind {
        _ if index.is_some() => ("reads", "read"),
        ReferenceKind::Launch => ("launches", "launched"),
        ReferenceKind::Address => ("takes the address of", "named"),
        ReferenceKind::Destruction => ("calls", "destroyed"),
        _ => ("calls", "called"),
    };
    let (what, help) = match callee.target() {
        _ if index.is_some() => {
            ("built-in variable", "make the function `__device__`, or pass the value in".to_owned())
        }
        Target::Kernel => ("kernel", "launch it from host code, or make its body a `__device__` function".to_owned()),
        Target::Device => ("device function", format!("mark `{name}` `__host__ __device__`, or call it from a kernel")),
        _ => (
            "host function",
            format!("mark `{name}` `__host__ __device__`, or call it on the host and pass the result"),
        ),
    };
    // A variable's initialiser is generated as a function without a name.
    let is_plain_call = reference.kind == ReferenceKind::Call
        && pass.symbol(within).function.is_some()
        && direct.function.as_ref().is_some_and(|function| !function.builtin && !function.generated);
    let wrong_use = WrongSideUse {
        callee: is_plain_call.then_some(direct.key),
        culprit: Some(callee.location),
        ..WrongSideUse::new(within, reference.location, reference.dead)
    };
    let declaration = landmark(&pass.locate(callee.location), format!("{} only", pass.side().other().name()));
    let candidates = wrong_use.report(context, pass, &format!("{label} on the {side}"), |location, label| {
        Candidate::new(&RULE, location, format!("{side} code {verb} the {what} `{name}`"), label)
            .help(&help)
            .fix(annotation(pass, culprit))
    });
    candidates.into_iter().map(|candidate| candidate.steps([declaration.clone()])).collect()
}

/// Clang and HIP make `threadIdx.x` and its kin calls of a method.
fn index_read_by(function: &str) -> Option<&str> {
    let class = function.strip_prefix("__cuda_builtin_").or(function.strip_prefix("__hip_builtin_"))?;
    Some(class.split_once("_t::")?.0)
}

/// A generated member is one-sided because of a function that somebody wrote.
fn written_cause(pass: &Pass, callee: SymbolId) -> SymbolId {
    if !pass.symbol(callee).function.as_ref().is_some_and(|function| function.generated) {
        return callee;
    }
    let is_wrong = |inner: &&Reference| {
        inner.to != callee
            && pass.symbol(inner.to).function.is_some()
            && is_wrong_side(inner, pass.symbol(inner.to), pass.side())
    };
    let inner = pass.facts.references(callee).iter().find(is_wrong);
    inner.map_or(callee, |inner| written_cause(pass, inner.to))
}

/// Adding the attributes keeps the meaning if the function is declared once, in a file that only a GPU compiler
/// reads, and uses only what both sides have.
fn annotation(pass: &Pass, callee: SymbolId) -> Option<Edit> {
    let (symbol, body) = (pass.symbol(callee), pass.facts.body(callee)?);
    let function = symbol
        .function
        .as_ref()
        .filter(|function| function.host == Attribute::Absent && function.device == Attribute::Absent)?;
    let location = pass.locate(function.sole_declaration?);
    let is_gpu_source = location
        .file
        .path
        .extension()
        .is_some_and(|extension| ["hip", "cu", "cuh"].iter().any(|known| extension == *known));
    let is_portable = |reference: &Reference| {
        let to = pass.symbol(reference.to);
        // `static int calls;` in the body would become one variable for each side.
        reference.to == callee
            || (to.target() == Target::Both
                && to.space().is_none_or(|space| space == Space::Promoted)
                && pass.facts.references(reference.to).is_empty())
    };
    // Another instantiation of a template may need the host.
    let is_safe = !location.file.system && !function.instantiation && !function.generated && function.kernel.is_none();
    (pass.side() == Side::Device
        && is_safe
        && is_gpu_source
        && body.constructs.is_empty()
        && body.references.iter().all(is_portable))
    .then(|| edit(&location, "", "__host__ __device__ "))
}
