use super::candidate::edit;
use super::copying::{copies_suit_every_instance, copy_is_equivalent};
use super::hazard::Scene;
use super::{Candidate, Check, Context, Rule};
use crate::analysis::memory::{Captured, Region};
use crate::facts::{Capture, CaptureKind, Closure, Site};
use crate::finding::{Edit, Level};

pub static RULE: Rule = Rule {
    name: "reference-capture",
    group: "lambdas",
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
    checks: &[Check::Hazard(check)],
};

fn check(context: &Context, scene: &Scene) -> Option<Candidate> {
    let capture = scene.capture().filter(|capture| capture.kind == CaptureKind::Reference)?;
    let name = &capture.name;
    let message = match scene.origin() {
        Some(origin) if origin.region == Region::Stack && (origin.name.is_empty() || *origin.name == **name) => {
            format!("`{name}` lives on the host's stack")
        }
        Some(_) => format!("`{name}` refers to {}", scene.target()),
        None => format!("`{name}` is a reference made on the host"),
    };
    let message = format!("{message}, but this lambda runs on the device");
    let candidate = scene.report_at(&RULE, &capture.site, message, "captured by reference", "used on the device");
    Some(candidate.help("capture by value: `[=]`").fix(by_value(context, scene, capture)))
}

fn by_value(context: &Context, scene: &Scene, captured: &Captured) -> Option<Edit> {
    let (_, closure) = scene.host.closure(captured.closure).filter(|(_, closure)| closure.launched_at_once())?;
    let is_default = closure.default_capture.is_some_and(|spot| scene.host.site(spot) == captured.site);
    if is_default {
        // `[=, x]` would be an error.
        let converts =
            |capture: &Capture| !capture.explicit && (capture.kind == CaptureKind::This || copy_is_equivalent(capture));
        let suits = |closure: &Closure| closure.captures.iter().all(converts);
        return copies_suit_every_instance(
            context,
            scene.host,
            closure,
            |capture| capture.kind == CaptureKind::Reference,
            suits,
        )
        .then(|| edit(&captured.site, "&", "="));
    }
    let is_it = |capture: &Capture| scene.host.site(capture.place) == captured.site;
    let suits = |closure: &Closure| {
        closure.default_capture.is_none()
            && closure.captures.iter().find(|it| is_it(it)).is_some_and(copy_is_equivalent)
    };
    let ampersand = Site { offset: captured.site.offset.checked_sub(1)?, ..captured.site.clone() };
    copies_suit_every_instance(context, scene.host, closure, is_it, suits).then(|| edit(&ampersand, "&", ""))
}
