use crate::analysis::pass::Pass;
use crate::facts::{Side, Symbol};
use crate::finding::Level;
use crate::rules::{Candidate, Check, Context, Group, Rule};

pub static RULE: Rule = Rule {
    name: "kernel-attribute",
    group: Group::Sides,
    level: Level::Warning,
    summary: "A function has a kernel attribute that makes no kernel in HIP or CUDA.",
    page: r#"
## What it does

Finds `device_kernel`, `nvptx_kernel` and `amdgpu_kernel` on a function that is not `__global__`. They and OpenCL's
`__kernel` spell one attribute, and none is a HIP or CUDA spelling.

## Why it is bad

Clang accepts the attribute, and on NVPTX even checks it like `__global__`. Yet the function stays a host function, and
a later look-up of the kernel by name fails.

## Example

```hip
#include <hip/hip_runtime.h>
[[clang::device_kernel]] void clear(float* p) { *p = 0; }
```

## Fix

```hip
#include <hip/hip_runtime.h>
__global__ void clear(float* p) { *p = 0; }
```

## Limits

Clang drops the attribute from a template with an error of its own.
"#,
    checks: &[Check::Pass(check)],
};

fn check(_: &Context, pass: &Pass) -> Vec<Candidate> {
    let report = |symbol: &Symbol| {
        let function = symbol.function.as_ref().filter(|function| function.kernel.is_none())?;
        let spelling = function.kernel_spelling.as_ref()?;
        let file_offset =
            [spelling.location, symbol.location].into_iter().find(|file_offset| pass.facts.is_users(*file_offset))?;
        let message = format!("`{}` does not make `{}` a kernel", spelling.name, symbol.name);
        Some(
            Candidate::new(&RULE, &pass.locate(file_offset), message, "no kernel is emitted")
                .on(Side::Device)
                .help("write `__global__` instead"),
        )
    };
    pass.facts.symbols.iter().filter_map(report).collect()
}
