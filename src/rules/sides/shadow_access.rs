use crate::analysis::residency::Requirement;
use crate::facts::Side;
use crate::finding::Level;
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "shadow-access",
    group: Group::Sides,
    level: Level::Error,
    summary: "Host code uses a device variable's value, or passes its address off as a device pointer.",
    page: r#"
## What it does

On the host, a `__device__`, `__constant__` or `__shared__` variable is a shadow: a placeholder that names the real one
to the runtime. This rule finds host code that reads or writes the shadow, directly or through a pointer, or hands its
address to a kernel or to a call that expects device memory.

Its size, a constant's value, its address for the symbol API, and any use of a `__managed__` variable are fine.

## Why it is bad

It compiles, and the two sides never see each other's values. A kernel that follows the address faults.

## Example

```hip
#include <hip/hip_runtime.h>
__device__ int counter;
__global__ void bump() { atomicAdd(&counter, 1); }
int count() {
  bump<<<1, 64>>>();
  (void)hipDeviceSynchronize();
  return counter;
}
```

## Fix

```hip
#include <hip/hip_runtime.h>
__device__ int counter;
__global__ void bump() { atomicAdd(&counter, 1); }
int count() {
  bump<<<1, 64>>>();
  int value = 0;
  (void)hipMemcpyFromSymbol(&value, HIP_SYMBOL(counter), sizeof value);
  return value;
}
```

## Limits

An access in a host-device function is latent unless host-only code of the same unit leads to it.
"#,
    checks: &[Check::Violation(check)],
};

fn check(_: &Context, witness: &Witness) -> Option<Candidate> {
    if !witness.is_shadow() {
        return None;
    }
    let name = &witness.origin()?.name;
    Some(match witness.precondition.requirement {
        Requirement::Dereference(Side::Host) | Requirement::BelongTo(Side::Host) => witness
            .report(&RULE, format!("host code accesses the device variable `{name}`, and gets its shadow"), "accessed on the host")
            .help("copy it with `hipMemcpyToSymbol` or `hipMemcpyFromSymbol` (`cuda…` in CUDA), or make it `__managed__`"),
        _ => witness
            .report(&RULE, format!("the address of `{name}` on the host is that of its shadow, not a device pointer"), "used as a device pointer")
            .help("get the real address with `hipGetSymbolAddress` or `cudaGetSymbolAddress`, or name the variable in the kernel"),
    })
}
