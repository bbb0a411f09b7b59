use crate::analysis::points_to::Storage;
use crate::analysis::residency::Requirement;
use crate::finding::Level;
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "code-pointer-crosses-sides",
    group: Group::Memory,
    level: Level::Error,
    summary: "A function pointer or vtable made on one side is called on the other.",
    page: r#"
## What it does

Finds a call through a function pointer that the other side took, and a virtual call on an object that the other side
constructed. It makes no difference that the function is host-device, or that the object is in managed memory.

## Why it is bad

Each side has its own copy of the code, at its own addresses. The call jumps into memory that is not executable there.

## Example

```hip
#include <hip/hip_runtime.h>
__host__ __device__ float square(float x) { return x * x; }
__global__ void apply(float (*f)(float), float* p) { *p = f(*p); }
void launch(float* p) { apply<<<1, 1>>>(square, p); }
```

## Fix

Pass a functor or a lambda, whose type selects the code. Construct polymorphic objects on the side that uses them.

```hip
#include <hip/hip_runtime.h>
__host__ __device__ float square(float x) { return x * x; }
template <class F> __global__ void apply(F f, float* p) { *p = f(*p); }
void launch(float* p) { apply<<<1, 1>>>([] __device__(float x) { return square(x); }, p); }
```

## Limits

Pointers to members are not followed.
"#,
    checks: &[Check::Violation(check)],
};

fn check(_: &Context, witness: &Witness) -> Option<Candidate> {
    let (Requirement::Call(side), origin) = (witness.precondition.requirement, witness.origin()?) else { return None };
    let (here, there, name) = (side.name(), side.other().name(), &origin.name);
    let (message, help) = match origin.storage {
        Storage::Vtable(_) => (
            format!("the {here} makes a virtual call on an object of `{name}` that the {there} constructed"),
            format!("construct the object on the {here}, or give it no virtual functions"),
        ),
        _ => (
            format!("the {here} calls `{name}` through a pointer that the {there} took"),
            format!("take the address in {here} code, or pass a functor whose type selects the function"),
        ),
    };
    Some(witness.report(&RULE, message, &format!("called on the {here}")).help(help))
}
