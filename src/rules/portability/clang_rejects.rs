use crate::analysis::pass::Pass;
use crate::analysis::reachability::emission::Reach;
use crate::facts::{Closure, Location, RecoveredError, ReferenceKind};
use crate::facts::{PRAGMA_IN_MACRO, SPACED_LAUNCH};
use crate::finding::Level;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "clang-rejects",
    group: Group::Portability,
    level: Level::Note,
    summary: "Clang refuses code that hipcheck's policy accepts.",
    page: r#"
## What it does

Finds code that is no mistake, but that Clang 22 does not compile:

- the other side's function in `decltype`, `sizeof` or `noexcept` inside a one-sided function;
- a wrong-side call or a reference capture that never takes effect, such as one that is only constant-evaluated;
- a redeclaration with other execution-space attributes;
- an error in a template that nothing instantiates, which older compilers let pass;
- what nvcc allows: `min` and `max` in CUDA's host code, narrowing in braces, a `__shared__` variable with a
  constructor, `<< <` for `<<<`, a missing `template` keyword, a jump past an initialisation, an initialised array of
  variable length, arithmetic on `void*`, a `#pragma unroll` that it ignores or that a macro holds.

It is a note, and a warning with `--portable-to clang`. A unit that nvcc builds gets it only with that flag.

## Why it is bad

The code will not build with Clang, and most of it not with ROCm either. Host `min` and `max` are an exception: they
compile as HIP, but by default only for `int`, to which other arguments are silently converted.

## Example

```cuda
// hipcheck: --portable-to clang
struct Walker {
  float x;
  __host__ __device__ void step(float d);
};
inline void Walker::step(float d) { x += d; }
```

## Fix

```cuda
// hipcheck: --portable-to clang
struct Walker {
  float x;
  __host__ __device__ void step(float d);
};
__host__ __device__ inline void Walker::step(float d) { x += d; }
```

## Limits

Any other error of Clang's, even on code that nvcc accepts, means that the unit is not checked. Two of nvcc's
liberties are read without a finding: `this->constant` in `if constexpr`, and a `constexpr` template that can never be
constant.
"#,
    checks: &[Check::Pass(check)],
};

fn check(context: &Context, pass: &Pass) -> Vec<Candidate> {
    if context.nvcc.is_some() && !context.policy.portable_to_clang {
        return Vec::new();
    }
    let assumed = Reach::assumed_by_sema(pass.facts);
    let stands = |recovered_error: &&RecoveredError| {
        let is_assumed = recovered_error.within.and_then(|key| pass.find(key)).is_some_and(|id| assumed.contains(id));
        // That one is a real mistake, which `wrong-side-call` reports.
        (!recovered_error.deferred || is_assumed) && recovered_error.name != "err_ref_bad_target_global_initializer"
    };
    let mut found: Vec<(Location, String, &str)> = pass
        .facts
        .recovered_errors
        .iter()
        .filter(stands)
        .map(|recovered_error| explain(pass, recovered_error))
        .collect();
    for (within, body) in pass.facts.definitions().filter(|(within, _)| assumed.contains(*within)) {
        for reference in &body.references {
            let (to, location) = (pass.symbol(reference.to), pass.locate(reference.location));
            let has_no_effect = reference.dead || !context.counts(pass, within);
            if has_no_effect && reference.kind == ReferenceKind::Call && context.is_wrong_side(pass, reference) {
                let message = format!(
                    "Clang rejects this call of `{}`, though the {} never makes it",
                    to.name,
                    pass.side().name()
                );
                found.push((location, message, "guard it with `if constexpr`, or with an `#if` on the side"));
            } else if to.function.is_some() && is_nvccs_own(&pass.locate(to.location)) {
                found.push((
                    location,
                    format!("only nvcc declares this `{}`", to.name),
                    "use an equivalent that Clang or the standard library has",
                ));
            }
        }
    }
    let level = if context.policy.portable_to_clang { Level::Warning } else { Level::Note };
    let report = |(location, message, help): (Location, String, &str)| {
        let mut candidate = Candidate::new(&RULE, &location, message, "an error in Clang").help(help);
        candidate.finding.level = level;
        candidate
    };
    found.into_iter().filter(|(location, ..)| !location.file.system).map(report).collect()
}

fn is_nvccs_own(declaration: &Location) -> bool {
    ["prelude/nvcc.h", "prelude/nvcc_intrinsics.h"].iter().any(|header| declaration.file.path.ends_with(header))
}

fn explain(pass: &Pass, recovered_error: &RecoveredError) -> (Location, String, &'static str) {
    let RecoveredError { location, message, .. } = recovered_error;
    let (message, help) = match recovered_error.name.as_str() {
        "unevaluated_call" => (
            format!("Clang rejects the other side's `{message}` here, though it is not evaluated"),
            "move the expression to an alias at namespace scope",
        ),
        "evaluated_call" => (
            format!("Clang rejects this call of the other side's `{message}`, even if it is never made"),
            "remove the call, or make the callee `__host__ __device__`",
        ),
        "redeclared_target" => (
            format!("Clang rejects declaring `{message}` again with other execution-space attributes"),
            "repeat the same attributes on every declaration",
        ),
        "missing_template" => {
            (format!("Clang does not take `{message}` for a template here"), "write `template` before the name")
        }
        "initialized_variable_length_array" => (
            format!("Clang rejects initialising `{message}`, whose length is not a constant"),
            "fill the array after declaring it, or use a `std::vector`",
        ),
        "void_pointer_arithmetic" => ("Clang rejects arithmetic on `void*`".to_owned(), "cast the pointer to `char*`"),
        PRAGMA_IN_MACRO => ("Clang rejects a macro that expands to `#pragma`".to_owned(), "use `_Pragma(\"…\")`"),
        SPACED_LAUNCH => ("Clang rejects a space within `<<<` or `>>>`".to_owned(), "remove the space"),
        _ => (format!("Clang rejects this: {message}"), "change the code as the message says"),
    };
    // Placed like a capture's own finding, which then stands for both.
    let captures_it = |closure: &&Closure| {
        closure.captures.iter().any(|capture| !capture.explicit && pass.locate(capture.location) == *location)
    };
    let closure = match recovered_error.name.as_str() {
        "err_capture_bad_target" => pass.facts.definitions().flat_map(|(_, body)| &body.closures).find(captures_it),
        _ => None,
    };
    (
        closure
            .and_then(|closure| closure.default_capture)
            .map_or_else(|| location.clone(), |file_offset| pass.locate(file_offset)),
        message,
        help,
    )
}
