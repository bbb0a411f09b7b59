//! Clang's wrapper of the CUDA runtime, changed to take the SDK's headers from the SDK alone.
//!
//! Its `#include "cuda.h"` would find a project's own header of that name, which nvcc never reads unasked.

use std::path::Path;

use crate::project::resource_dir;

/// Gives the path of an SDK's header. `prelude/cuda_sdk.h` has its default, and `__hipcheck_quoted`.
const IN_SDK: &str = "__hipcheck_in_sdk";

/// Empty without Clang's headers.
pub(super) fn text() -> String {
    let path = resource_dir().map(|clang| clang.join("include/__clang_cuda_runtime_wrapper.h"));
    let original = path.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    // Not every SDK has cuRAND.
    let is_sdks = |name: &&str| !name.starts_with("__clang") && !name.starts_with("curand");
    let redirect = |line: &str| {
        let name = line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix('"')).filter(is_sdks);
        name.map_or_else(|| format!("{line}\n"), |name| format!("#include {IN_SDK}({name})\n"))
    };
    original.lines().map(redirect).collect()
}

/// The flag that names the SDK to that text. `None` for a path that would not survive as a macro's argument.
pub(in crate::project) fn sdk_flag(include_folder: &Path) -> Option<String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/_-+.=@~: ".contains(letter);
    let folder = include_folder.to_str().filter(|folder| folder.chars().all(is_plain) && !folder.contains("  "))?;
    Some(format!("-D{IN_SDK}(__header)=__hipcheck_quoted({folder}/__header)"))
}
