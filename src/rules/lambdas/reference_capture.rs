use crate::analysis::points_to::{Captured, Storage};
use crate::facts::{Capture, CaptureKind, Closure, Location, Side};
use crate::finding::{Edit, Level};
use crate::rules::support::candidate::edit;
use crate::rules::support::copying::{copies_suit_every_instance, copy_is_equivalent};
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "reference-capture",
    group: Group::Lambdas,
    level: Level::Error,
    summary: "A lambda made on the host captures by reference, and the device follows the reference.",
    page: r#"
## What it does

Follows each closure from the host code that makes it, through any wrappers, into the kernel that calls it. It reports
a reference capture that the device really reads or writes through, unless the object is known to be accessible there.

## Why it is bad

The reference is an address in host memory. The kernel faults, or on some machines works by luck. Clang checks this
only when the enclosing function is host-only.

## Example

```hip
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
void fill(float* out, float value) {
  run<<<1, 1>>>([&] { *out = value; });
}
```

## Fix

```hip
#include <hip/hip_runtime.h>
template <class F> __global__ void run(F f) { f(); }
void fill(float* out, float value) {
  run<<<1, 1>>>([=] { *out = value; });
}
```

`--fix` does this if the lambda is an argument of the call that launches it and only reads what it captures, and those
are small variables that are no references and are trivial to copy.

## Limits

`--unified-memory` silences it. A closure that goes through type erasure, such as `std::function`, is not followed.
"#,
    checks: &[Check::Violation(check)],
};

fn check(context: &Context, witness: &Witness) -> Option<Candidate> {
    let capture = witness.capture().filter(|capture| capture.kind == CaptureKind::Reference)?;
    let name = &capture.name;
    let message = match witness.origin() {
        Some(origin)
            if origin.storage == Storage::Automatic(Side::Host)
                && (origin.name.is_empty() || *origin.name == **name) =>
        {
            format!("`{name}` lives on the host's stack")
        }
        Some(_) => format!("`{name}` refers to {}", witness.target()),
        None => format!("`{name}` is a reference made on the host"),
    };
    let message = format!("{message}, but this lambda runs on the device");
    let candidate = witness.report_at(&RULE, &capture.location, message, "captured by reference", "used on the device");
    Some(candidate.help("capture by value: `[=]`").fix(by_value(context, witness, capture)))
}

fn by_value(context: &Context, witness: &Witness, captured: &Captured) -> Option<Edit> {
    let (_, closure) = witness.host.closure(captured.closure).filter(|(_, closure)| closure.launched_at_once())?;
    let is_default =
        closure.default_capture.is_some_and(|file_offset| witness.host.locate(file_offset) == captured.location);
    if is_default {
        // `[=, x]` would be an error.
        let converts =
            |capture: &Capture| !capture.explicit && (capture.kind == CaptureKind::This || copy_is_equivalent(capture));
        let suits = |closure: &Closure| closure.captures.iter().all(converts);
        return copies_suit_every_instance(
            context,
            witness.host,
            closure,
            |capture| capture.kind == CaptureKind::Reference,
            suits,
        )
        .then(|| edit(&captured.location, "&", "="));
    }
    let is_it = |capture: &Capture| witness.host.locate(capture.location) == captured.location;
    let suits = |closure: &Closure| {
        closure.default_capture.is_none()
            && closure.captures.iter().find(|it| is_it(it)).is_some_and(copy_is_equivalent)
    };
    let ampersand = Location { offset: captured.location.offset.checked_sub(1)?, ..captured.location.clone() };
    copies_suit_every_instance(context, witness.host, closure, is_it, suits).then(|| edit(&ampersand, "&", ""))
}
