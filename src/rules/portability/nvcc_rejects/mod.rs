mod functions;
mod lambdas;

use crate::analysis::directives;
use crate::analysis::pass::Pass;
use crate::analysis::reachability::target::Target;
use crate::facts::{HiddenType, Location};
use crate::finding::Level;
use crate::rules::support::candidate::landmark;
use crate::rules::{Candidate, Check, Context, Group, Nvcc, Rule};

pub static RULE: Rule = Rule {
    name: "nvcc-rejects",
    group: Group::Portability,
    level: Level::Error,
    summary: "nvcc refuses code that Clang accepts.",
    page: r#"
## What it does

Applies nvcc's restrictions to the units that it builds, and with `--portable-to nvcc` to all:

- those on extended lambdas, which are the lambdas in host code that are marked `__device__`: where they may stand,
  and what they may capture;
- an unannotated lambda, or a local or private type, as a kernel's template argument;
- kernels that are members, are defined as friends, or take rvalue references, initializer lists or over 32,764 bytes;
- functions overloaded on their execution space alone, and a host-device function that calls a device function;
- device code that calls an unannotated `constexpr` function without `--expt-relaxed-constexpr` (once a unit), needs
  the address of a host constant, names a host variable through a local reference, or assigns to a `__constant__` scalar.

Other units are taken to be built with `--extended-lambda` and without `--expt-relaxed-constexpr`.

## Why it is bad

The code will not build for NVIDIA GPUs with their own compiler, whose message often names no rule at all.

## Example

```hip
// hipcheck: --portable-to nvcc
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
class Field {
 public:
  void reset(float* p) { clear(p); }
 private:
  void clear(float* p) { run<<<1, 1>>>([=] __device__ { *p = 0; }); }
};
```

## Fix

```hip
// hipcheck: --portable-to nvcc
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
class Field {
 public:
  void reset(float* p) { clear(p); }
  void clear(float* p) { run<<<1, 1>>>([=] __device__ { *p = 0; }); }
};
```

## Limits

It describes nvcc 12 with GCC as the host compiler. Code under an `#if` that tests the compiler or the GPU vendor is
left alone, and so are system headers. A write to an element or a member of a `__constant__` variable is wrong too, but
nvcc only warns of it, so it is not reported.
"#,
    checks: &[Check::Passes(check)],
};

struct Rejection {
    location: Location,
    message: String,
    help: &'static str,
    /// The type that nvcc cannot name.
    culprit: Option<Location>,
}

impl Rejection {
    fn new(location: Location, message: impl Into<String>, help: &'static str) -> Self {
        Self { location, message: message.into(), help, culprit: None }
    }
}

fn check(context: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let assumed = context.policy.portable_to_nvcc.then_some(Nvcc { extended_lambda: true, relaxed_constexpr: false });
    let Some(nvcc) = context.nvcc.or(assumed) else { return Vec::new() };
    let is_seen = |rejection: &Rejection| {
        !rejection.location.file.system && !is_for_another_compiler(context, &rejection.location)
    };
    let constexpr_call = if nvcc.relaxed_constexpr { None } else { functions::constexpr_calls(device).find(is_seen) };
    let others = lambdas::check(nvcc, host).into_iter().chain(functions::check(host, device)).filter(is_seen);
    let report = |Rejection { location, message, help, culprit }| {
        Candidate::new(&RULE, &location, format!("nvcc rejects {message}"), "an error in nvcc")
            .help(help)
            .steps(culprit.map(|location| landmark(&location, "declared here")))
    };
    others.chain(constexpr_call).map(report).collect()
}

fn is_for_another_compiler(context: &Context, location: &Location) -> bool {
    let names_one = |word: &str| {
        let word = word.to_uppercase();
        let is_side = word == "__HIP_DEVICE_COMPILE__" && context.hip;
        word == "__CUDA__"
            || !is_side
                && word
                    .split('_')
                    .any(|part| ["CLANG", "NVCC", "HIP", "HIPCC", "ROCM", "AMD", "AMDGCN"].contains(&part))
    };
    context
        .conditions_at(location)
        .iter()
        .any(|condition| !condition.is_guard && directives::words(&condition.text).any(names_one))
}

/// Why nvcc's generated code cannot name a type, if it cannot. Extended lambdas get names of their own.
fn why_unnameable(host: &Pass, hidden: &HiddenType) -> Option<String> {
    let in_host_code =
        hidden.local_to.is_some_and(|owner| matches!(host.symbol(owner).target(), Target::Host | Target::Both));
    if hidden.closure {
        let (_, closure) = host.closure(hidden.key)?;
        return (in_host_code && !closure.device && !closure.outer_lambdas.iter().any(|outer| outer.device))
            .then(|| "an unannotated lambda".to_owned());
    }
    let reason = if hidden.non_public { "private or protected" } else { in_host_code.then_some("local")? };
    Some(format!("the {reason} type `{}`", hidden.name))
}
