use crate::analysis::points_to::Storage;
use crate::analysis::residency::{Region, Requirement};
use crate::finding::Level;
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "wrong-memory-api",
    group: Group::Memory,
    level: Level::Error,
    summary: "A copy's direction contradicts its pointers, or memory is freed by the wrong function.",
    page: r#"
## What it does

Finds a `hipMemcpy` or `cudaMemcpy` whose direction does not fit its source or destination; ordinary host memory given
to `hipMemset`, or to a common BLAS routine as a vector or matrix; a copy to or from a symbol that is no device
variable; and memory given to a function that frees another kind: `free` or `delete` for the runtime's memory, or
`hipFree` for the host's.

## Why it is bad

A wrong direction swaps nothing. ROCm infers the direction from the pointers, which hides the mistake, and CUDA calls
the result undefined. If it is the pointers that are in the wrong order, the copy overwrites its input. The rest fail
with an error that few programs check, or corrupt the heap.

## Example

```hip
#include <hip/hip_runtime.h>
float* upload(const float (&values)[16]) {
  float* device = nullptr;
  (void)hipMalloc(&device, sizeof values);
  (void)hipMemcpy(device, values, sizeof values, hipMemcpyDeviceToHost);
  return device;
}
```

## Fix

```hip
#include <hip/hip_runtime.h>
float* upload(const float (&values)[16]) {
  float* device = nullptr;
  (void)hipMalloc(&device, sizeof values);
  (void)hipMemcpy(device, values, sizeof values, hipMemcpyHostToDevice);
  return device;
}
```

## Limits

Pinned and managed memory fit either end of a copy, and may be given to `hipFree`. A direction that is an argument
counts only where a caller fixes it, and a pointer is left alone once the program has asked for its attributes. With
`--unified-memory`, host memory may stand where device memory is expected.
"#,
    checks: &[Check::Violation(check)],
};

fn check(_: &Context, witness: &Witness) -> Option<Candidate> {
    let by = witness.precondition.access.by.as_deref()?;
    // As the user wrote it: the SDK's macros add a version to some names.
    let by = match by.rfind("delete") {
        Some(at) if by.contains("operator") => &by[at..],
        _ => by.trim_end_matches("_v2"),
    };
    let help = match by.to_lowercase().contains("cpy") {
        true => "the destination comes first and the source second; check their order and the direction",
        false => "allocate it on the device, and copy the data there",
    };
    Some(match witness.precondition.requirement {
        Requirement::BelongTo(side) => witness
            .report(
                &RULE,
                format!("`{by}` is given {} where it expects {} memory", witness.target(), side.name()),
                &format!("used as {} memory", side.name()),
            )
            .help(help),
        Requirement::BeSymbol => witness
            .report(&RULE, format!("`{by}` is given {} where it expects a device variable", witness.target()), "used as a symbol")
            .help("name the `__device__` or `__constant__` variable itself, without `&`; for allocated memory use a plain copy"),
        Requirement::Free(_) => witness.report(&RULE, format!("`{by}` frees {}", witness.target()), "freed here").help(
            match witness.region() {
                Region::Device | Region::Managed => "free it with `hipFree` or `cudaFree`",
                Region::Pinned => "free it with `hipHostFree` or `cudaFreeHost`",
                _ if matches!(witness.pointer.object.storage(), Storage::Dynamic(_)) => "free it with `free` or `delete`, whichever matches its allocation",
                _ => "this memory is not the runtime's to free",
            },
        ),
        _ => return None,
    })
}
