use crate::analysis::residency::Requirement;
use crate::facts::Side;
use crate::finding::Level;
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "host-pointer-on-device",
    group: Group::Memory,
    level: Level::Error,
    summary: "The device follows a pointer or reference into the host's stack, heap, globals or literals.",
    page: r#"
## What it does

Follows each pointer from where it is made, through assignments, members, closures, calls, copies of structs and other
files, to a kernel that reads or writes through it.

## Why it is bad

It compiles without a word, and the kernel faults. The error often surfaces at a later, unrelated call.

## Example

```hip
#include <hip/hip_runtime.h>
#include <vector>
__global__ void twice(float* p) { p[threadIdx.x] *= 2; }
void scale(std::vector<float>& samples) { twice<<<1, samples.size()>>>(samples.data()); }
```

## Fix

Copy the data to device memory, or allocate it as managed or pinned.

```hip
#include <hip/hip_runtime.h>
#include <vector>
__global__ void twice(float* p) { p[threadIdx.x] *= 2; }
void scale(std::vector<float>& samples) {
  size_t bytes = samples.size() * sizeof(float);
  float* copy = nullptr;
  (void)hipMalloc(&copy, bytes);
  (void)hipMemcpy(copy, samples.data(), bytes, hipMemcpyHostToDevice);
  twice<<<1, samples.size()>>>(copy);
  (void)hipMemcpy(samples.data(), copy, bytes, hipMemcpyDeviceToHost);
  (void)hipFree(copy);
}
```

## Limits

It is silent for memory of unknown origin; declare your own allocators in `hipcheck.toml`. A finding is withheld for
memory that has been registered or prefetched, for a pointer that is host memory on some paths only, for a count of 0,
and where the program chooses the side by a value known only at run time. So it is under `--unified-memory`, on an
`xnack+` target, and in code that runs only once the device has reported `pageableMemoryAccess`. `--coverage` lists
all of these.
"#,
    checks: &[Check::Violation(check)],
};

fn check(_: &Context, witness: &Witness) -> Option<Candidate> {
    (witness.precondition.requirement == Requirement::Dereference(Side::Device) && witness.origin().is_some()).then(
        || {
            witness
                .report(
                    &RULE,
                    format!("the device follows a pointer to {}", witness.target()),
                    "followed on the device",
                )
                .help("copy the data to device memory, allocate it as managed or pinned, or pass it by value")
        },
    )
}
