use crate::analysis::points_to::Captured;
use crate::facts::{Capture, CaptureKind, Closure};
use crate::finding::{Edit, Level};
use crate::rules::support::candidate::edit;
use crate::rules::support::copying::{copies_suit_every_instance, copy_is_equivalent};
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "this-capture",
    group: Group::Lambdas,
    level: Level::Error,
    summary: "A lambda made on the host captures `this`, and the device follows it.",
    page: r#"
## What it does

In a method, `[=]` captures the pointer `this`, not the members. This rule reports such a lambda if a kernel calls it
and it accesses the object, unless every visible caller has the object in managed, pinned or device memory.

## Why it is bad

Each use of a member reads host memory from the device. Compilers warn at most.

## Example

```hip
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Solver {
  float* out;
  float step;
  void advance() { run<<<1, 1>>>([=] { *out += step; }); }
};
```

## Fix

Capture `*this`, or copy the members to local variables first.

```hip
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
struct Solver {
  float* out;
  float step;
  void advance() { run<<<1, 1>>>([=, *this] { *out += step; }); }
};
```

`--fix` does this in C++17 and later if the lambda is an argument of the call that launches it and only reads the
object's fields, and the class is small and trivial to copy.

## Limits

Unlike the `memory` rules, it reports an object of unknown origin, as in a method with no visible caller. Check the
whole project, so that callers in other files are seen, or use `NOLINT` if the object is always accessible. It keeps
silent if some function registers an object of that class, if the class's `operator new` or a container's allocator
may have given it managed or pinned memory, and under `--unified-memory`.
"#,
    checks: &[Check::Violation(check)],
};

fn check(context: &Context, witness: &Witness) -> Option<Candidate> {
    let capture = witness.capture().filter(|capture| capture.kind == CaptureKind::This)?;
    let message = match witness.origin() {
        Some(_) => format!("`this` points to {}, but this lambda follows it on the device", witness.target()),
        None => {
            "this lambda follows `this` on the device, and nothing shows that the object is accessible there".to_owned()
        }
    };
    let candidate =
        witness.report_at(&RULE, &capture.location, message, "captures `this`, not the members", "used on the device");
    Some(
        candidate
            .help("capture `*this`, or copy the members that it needs to local variables")
            .fix(whole_object(context, witness, capture)),
    )
}

fn whole_object(context: &Context, witness: &Witness, captured: &Captured) -> Option<Edit> {
    let (_, closure) = witness.host.closure(captured.closure).filter(|(_, closure)| closure.launched_at_once())?;
    let is_this = |capture: &Capture| capture.kind == CaptureKind::This;
    let capture = closure.captures.iter().find(|capture| is_this(capture))?;
    let (old, new) = if capture.explicit { ("this", "*this") } else { ("=", "=, *this") };
    let suits = |closure: &Closure| closure.captures.iter().filter(|it| is_this(it)).all(copy_is_equivalent);
    (closure.may_capture_object && copies_suit_every_instance(context, witness.host, closure, is_this, suits))
        .then(|| edit(&captured.location, old, new))
}
