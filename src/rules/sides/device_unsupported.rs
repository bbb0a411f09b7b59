use crate::analysis::pass::Pass;
use crate::facts::{ConstructKind, RecoveredError, Side, SymbolId};
use crate::finding::Level;
use crate::rules::support::wrong_side_use::WrongSideUse;
use crate::rules::{Candidate, Check, Context, ExpectedSymbol, Group, Prediction, Rule};

pub static RULE: Rule = Rule {
    name: "device-unsupported",
    group: Group::Sides,
    level: Level::Error,
    summary: "Emitted device code uses a language feature that the device lacks.",
    page: r#"
## What it does

Finds `throw`, `try`, `typeid`, `dynamic_cast`, variable-length arrays, `va_arg` and `thread_local` in emitted device
code, and device variables that need a constructor or destructor to run.

## Why it is bad

The device has no unwinder, type information, thread-local storage or start-up code. Clang accepts some of these and
fails at link time.

## Example

```hip
#include <hip/hip_runtime.h>
struct Shape { __device__ virtual float area() const = 0; };
struct Disc : Shape { __device__ float area() const override { return 3; } };
__global__ void is_disc(Shape* shape, bool* out) { *out = dynamic_cast<Disc*>(shape); }
```

## Fix

```hip
#include <hip/hip_runtime.h>
struct Shape { __device__ virtual bool is_disc() const { return false; } };
struct Disc : Shape { __device__ bool is_disc() const override { return true; } };
__global__ void is_disc(Shape* shape, bool* out) { *out = shape->is_disc(); }
```

## Limits

nvcc supports `va_arg` on the device, so it is not reported in a unit that nvcc builds.
"#,
    checks: &[Check::Pass(check), Check::Pass(check_initializers)],
};

fn describe(kind: ConstructKind) -> (&'static str, &'static str) {
    match kind {
        ConstructKind::Throw => ("`throw`", "report the error through a flag, `assert` or a trap"),
        ConstructKind::Try => ("`try`", "handle errors on the host, or through a returned status"),
        ConstructKind::Typeid => ("`typeid`", "keep a tag in the object, or use a virtual function"),
        ConstructKind::DynamicCast => {
            ("`dynamic_cast`", "use a virtual function, or `static_cast` if the type is known")
        }
        ConstructKind::VariableLengthArray => {
            ("a variable-length array", "give it a constant bound, or use dynamic shared memory")
        }
        ConstructKind::VaArg => ("`va_arg`", "use a variadic template"),
        ConstructKind::ThreadLocal => {
            ("a `thread_local` variable", "use a local variable, which is already one for each thread")
        }
    }
}

fn check(context: &Context, pass: &Pass) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let on_device = |within| pass.side() == Side::Device && pass.symbol(within).exists_on(Side::Device);
    for (within, body) in pass.facts.definitions().filter(|(within, _)| on_device(*within)) {
        let written = body.constructs.iter().map(|construct| (construct.kind, construct.location, construct.dead));
        let thread_locals = body.references.iter().filter(|reference| {
            let to = pass.symbol(reference.to);
            // A local one is reported where it is declared.
            to.variable.as_ref().is_some_and(|variable| variable.thread_local)
                && !body.constructs.iter().any(|construct| construct.location == to.location)
        });
        for (kind, file_offset, dead) in written
            .chain(thread_locals.map(|reference| (ConstructKind::ThreadLocal, reference.location, reference.dead)))
        {
            if kind != ConstructKind::VaArg || context.nvcc.is_none() {
                let (what, help) = describe(kind);
                candidates.extend(WrongSideUse::new(within, file_offset, dead).report(
                    context,
                    pass,
                    "not supported on the device",
                    |location, label| {
                        Candidate::new(&RULE, location, format!("device code uses {what}"), label).help(help)
                    },
                ));
            }
        }
    }
    candidates
}

fn check_initializers(_: &Context, pass: &Pass) -> Vec<Candidate> {
    let is_dynamic = |recovered_error: &&RecoveredError| {
        recovered_error.name == "err_dynamic_var_init" && !recovered_error.location.file.system
    };
    let report = |recovered_error: &RecoveredError| {
        // A host pass has the error too, but only the device's can confirm it.
        let is_variable = |id: &SymbolId| {
            pass.symbol(*id).has_shadow() && pass.locate(pass.symbol(*id).location) == recovered_error.location
        };
        let variable = if pass.side() == Side::Device { (0..pass.facts.symbols.len()).find(is_variable) } else { None };
        let message = "a device variable needs code to run at start-up or exit";
        Candidate::new(&RULE, &recovered_error.location, message, "initialised at run time")
            .help("give it a constant initialiser and a trivial destructor, or construct it in a kernel")
            .on(Side::Device)
            .predicted(Prediction::Emitted(Vec::from_iter(variable.map(|id| ExpectedSymbol::new(pass, id)))))
    };
    pass.facts.recovered_errors.iter().filter(is_dynamic).map(report).collect()
}
