use super::hazard::Scene;
use super::{Candidate, Check, Context, Rule};
use crate::analysis::memory::Need;
use crate::facts::Side;
use crate::finding::Level;

pub static RULE: Rule = Rule {
    name: "device-pointer-on-host",
    group: "memory",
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
host memory need not expose its own. Code that runs only once the device has reported `isLargeBar` is excused.
"#,
    checks: &[Check::Hazard(check)],
};

fn check(_: &Context, scene: &Scene) -> Option<Candidate> {
    if scene.effect.need != Need::Follow(Side::Host) {
        return None;
    }
    let by = scene.effect.end.by.as_deref().map(|name| name.trim_start_matches("__builtin_"));
    // Whoever passed the pointer did right, and the one line that prints it did not.
    if by == Some("std::operator<<") && !scene.effect.end.site.file.system {
        let message = format!("`<<` takes a pointer to {} for a string, and follows it on the host", scene.target());
        let candidate = scene.report_at(&RULE, &scene.effect.end.site, message, "read as a string", "read as a string");
        return Some(candidate.help("cast it to `const void*` to print the address, or copy the text to the host"));
    }
    let help = match by {
        Some(name) if name.starts_with("thrust::") => {
            "pass `thrust::device` as the first argument, or wrap the pointers in `thrust::device_ptr`"
        }
        _ => "copy the data to the host with `hipMemcpy` or `cudaMemcpy`, or allocate it as managed",
    };
    let label = by.map_or_else(|| "followed on the host".to_owned(), |name| format!("`{name}` follows it on the host"));
    Some(scene.report(&RULE, format!("the host follows a pointer to {}", scene.target()), &label).help(help))
}
