//! One source file with one set of flags.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Language {
    Hip,
    Cuda,
    /// Plain C++, which has a host pass only.
    Cxx,
}

/// The compiler that the project builds a unit with, and so the dialect that the unit is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Compiler {
    /// Clang, or for plain C++ any host compiler.
    Clang,
    Nvcc {
        extended_lambda: bool,
        relaxed_constexpr: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PassId {
    Host,
    /// With the architecture, such as `gfx90a` or `sm_80`.
    Device(String),
}

impl PassId {
    /// Empty for the host.
    pub fn architecture(&self) -> &str {
        match self {
            Self::Host => "",
            Self::Device(architecture) => architecture,
        }
    }
}

impl std::fmt::Display for PassId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the {} pass", if *self == Self::Host { "host" } else { self.architecture() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Unit {
    /// Absolute, as the database spells it: quoted includes are found beside this path.
    pub file: PathBuf,
    pub language: Language,
    pub compiler: Compiler,
    /// Every architecture of the command, oldest first, without repeats. Empty for plain C++.
    pub architectures: Vec<String>,
    /// The command's own `-DNAME[=VALUE]` and `-UNAME`, in order, one word each.
    pub macros: Vec<String>,
    /// `-iquote` folders. Like every path in a unit, they are absolute.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I` folders.
    pub include_dirs: Vec<PathBuf>,
    /// The command's own `-isystem` folders.
    pub system_dirs: Vec<PathBuf>,
    /// The command's own `-include` files.
    pub forced_includes: Vec<PathBuf>,
    /// All other flags for Clang's driver, the SDK's and the dialect's included.
    pub flags: Vec<String>,
    /// The folders of the SDK's own headers, with symbolic links resolved. Empty if the built-in header stands in.
    pub sdk_dirs: Vec<PathBuf>,
    /// `-rdc` or `-fgpu-rdc`.
    pub relocatable: bool,
    /// Those of `architectures` that are compiled only as `xnack+`.
    pub unified_memory: Vec<String>,
    /// `__AMDGCN_WAVEFRONT_SIZE` is defined. Clang 22 has dropped it, but HIP's headers need it before ROCm 7.
    pub has_wavefront_macros: bool,
    /// `--hipstdpar`: the device gets whatever host code it calls, and reads host memory.
    pub standard_parallelism: bool,
    /// A wrapper such as `mpicxx`, which may add include folders that the database does not show.
    pub opaque_wrapper: Option<String>,
}
