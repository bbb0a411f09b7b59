use crate::analysis::residency::Requirement;
use crate::facts::Side;
use crate::finding::Level;
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "device-pointer-on-host",
    group: Group::Memory,
    level: Level::Error,
    summary: "The host follows a pointer into device memory.",
    page: r#"
## What it does

Finds host code that reads or writes device memory: directly, or by `memcpy`, `std::copy` and the like, or by giving
raw pointers to a Thrust algorithm without a device policy.

## Why it is bad

The program crashes, or on a machine that maps the device's memory reads stale values.

## Example

```hip
#include <hip/hip_runtime.h>
__global__ void sum(float* out) { *out = 1; }
float total() {
  float* result = nullptr;
  (void)hipMalloc(&result, sizeof(float));
  sum<<<1, 1>>>(result);
  return *result;
}
```

## Fix

```hip
#include <hip/hip_runtime.h>
__global__ void sum(float* out) { *out = 1; }
float total() {
  float *result = nullptr, value = 0;
  (void)hipMalloc(&result, sizeof(float));
  sum<<<1, 1>>>(result);
  (void)hipMemcpy(&value, result, sizeof value, hipMemcpyDeviceToHost);
  (void)hipFree(result);
  return value;
}
```

## Limits

It is silent on doubt, like `host-pointer-on-device`. `--unified-memory` does not silence it, since a device that reads
host memory need not expose its own. Code that runs only once the device has reported `isLargeBar` is exempt.
"#,
    checks: &[Check::Violation(check)],
};

fn check(_: &Context, witness: &Witness) -> Option<Candidate> {
    if witness.precondition.requirement != Requirement::Dereference(Side::Host) {
        return None;
    }
    let by = witness.precondition.access.by.as_deref().map(|name| name.trim_start_matches("__builtin_"));
    // In `void fail(char* p) { std::cerr << p; }` the mistake is that line, and not each call that is given device memory.
    if by == Some("std::operator<<") && !witness.precondition.access.location.file.system {
        let message = format!("`<<` takes a pointer to {} for a string, and follows it on the host", witness.target());
        let candidate = witness.report_at(
            &RULE,
            &witness.precondition.access.location,
            message,
            "read as a string",
            "read as a string",
        );
        return Some(candidate.help("cast it to `const void*` to print the address, or copy the text to the host"));
    }
    let help = match by {
        Some(name) if name.starts_with("thrust::") => {
            "pass `thrust::device` as the first argument, or wrap the pointers in `thrust::device_ptr`"
        }
        _ => "copy the data to the host with `hipMemcpy` or `cudaMemcpy`, or allocate it as managed",
    };
    let label = by.map_or_else(|| "followed on the host".to_owned(), |name| format!("`{name}` follows it on the host"));
    Some(witness.report(&RULE, format!("the host follows a pointer to {}", witness.target()), &label).help(help))
}
