//! The headers that exist only in the workers' virtual file system.
//!
//! - `prelude/` is included before every GPU unit.
//! - `rocm/` and `cuda/` stand in for a missing SDK, and share `common/`.
//! - `cuda_13/` wraps the headers of CUDA 13 that Clang 22 rejects.
//! - `fallback/` is searched last, for what Clang needs and a small CUDA installation lacks.

pub(super) mod cuda_wrapper;

use std::sync::LazyLock;

macro_rules! virtual_files {
    ($root:literal: $($path:literal,)*) => {
        pub const VIRTUAL_ROOT: &str = $root;

        /// Each file's absolute path, under [`VIRTUAL_ROOT`], and its text.
        pub fn virtual_files() -> &'static [(&'static str, &'static str)] {
            static CUDA_WRAPPER: LazyLock<String> = LazyLock::new(cuda_wrapper::text);
            static FILES: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
                let wrapper = (concat!($root, "/prelude/clang_cuda_wrapper.h"), CUDA_WRAPPER.as_str());
                vec![wrapper, $((concat!($root, "/", $path), include_str!($path))),*]
            });
            &FILES
        }
    };
}

virtual_files! {
    "/hipcheck-builtin":
    "common/hipcheck/device_api.h",
    "common/hipcheck/language.h",
    "common/hipcheck/runtime_api.h",
    "common/hipcheck/vector_types.h",
    "cuda/cuda_runtime.h",
    "cuda/cuda_runtime_api.h",
    "cuda/device_launch_parameters.h",
    "cuda_13/cuda/std/string_view",
    "fallback/curand_mtgp32_kernel.h",
    "prelude/cuda_built_in.h",
    "prelude/cuda_sdk.h",
    "prelude/curand_indexes.h",
    "prelude/hip.h",
    "prelude/nvcc.h",
    "prelude/nvcc_indexes.h",
    "prelude/nvcc_intrinsics.h",
    "rocm/hip/hip_runtime.h",
    "rocm/hip/hip_runtime_api.h",
    "rocm/hip/hip_version.h",
}

/// The text of a real or virtual file. Empty if it cannot be read.
pub fn read_source(path: &std::path::Path) -> Vec<u8> {
    let built_in =
        virtual_files().iter().find(|(name, _)| path.as_os_str() == *name).map(|(_, text)| text.as_bytes().to_vec());
    built_in.or_else(|| path.is_file().then(|| std::fs::read(path).ok())?).unwrap_or_default()
}
