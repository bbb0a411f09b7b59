use crate::analysis::pass::Pass;
use crate::facts::Side;
use crate::finding::Level;
use crate::rules::support::candidate::landmark;
use crate::rules::support::wrong_side_use::WrongSideUse;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "wrong-side-variable",
    group: Group::Sides,
    level: Level::Error,
    summary: "Emitted device code uses a variable of the host.",
    page: r#"
## What it does

Finds device code that reads, writes or takes the address of a global or static variable that only the host has. A
constant's value and any variable's size are fine.

## Why it is bad

The variable does not exist on the device, so the code does not link, or reads something else.

## Example

```hip
#include <hip/hip_runtime.h>
float gain = 2;
template <class F> __global__ void run(F f, float* out) { *out = f(); }
void launch(float* out) { run<<<1, 1>>>([] { return gain; }, out); }
```

## Fix

Pass or capture a copy, or make the variable `constexpr`, `__device__` or `__managed__`.

```hip
#include <hip/hip_runtime.h>
float gain = 2;
template <class F> __global__ void run(F f, float* out) { *out = f(); }
void launch(float* out) { run<<<1, 1>>>([copy = gain] { return copy; }, out); }
```

## Limits

`--unified-memory` does not silence it: the device still has no symbol of that name. `--hipstdpar` does.
"#,
    checks: &[Check::Pass(check)],
};

fn check(context: &Context, pass: &Pass) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (within, body) in pass.facts.definitions().filter(|(within, _)| pass.symbol(*within).exists_on(Side::Device)) {
        for reference in &body.references {
            let to = pass.symbol(reference.to);
            if to.variable.as_ref().is_none_or(|variable| variable.thread_local)
                || !context.is_wrong_side(pass, reference)
            {
                continue;
            }
            let wrong_use = WrongSideUse {
                culprit: Some(to.location),
                ..WrongSideUse::new(within, reference.location, reference.dead)
            };
            let found = wrong_use.report(context, pass, "used on the device", |location, label| {
                Candidate::new(&RULE, location, format!("device code uses the host variable `{}`", to.name), label)
                    .help("pass its value as an argument, or make it `constexpr`, `__device__` or `__managed__`")
            });
            candidates.extend(
                found.into_iter().map(|candidate| candidate.steps([landmark(&pass.locate(to.location), "host only")])),
            );
        }
    }
    candidates
}
