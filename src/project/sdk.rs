//! Recognises the headers of HIP and of CUDA in a folder.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use super::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vendor {
    Hip,
    Cuda,
}

impl Vendor {
    pub(super) const ALL: [Self; 2] = [Self::Hip, Self::Cuda];

    pub fn runtime_header(self) -> &'static str {
        match self {
            Self::Hip => "hip/hip_runtime.h",
            Self::Cuda => "cuda_runtime.h",
        }
    }

    /// The command-line option that names this vendor's SDK.
    pub fn path_option(self) -> &'static str {
        match self {
            Self::Hip => "--rocm-path",
            Self::Cuda => "--cuda-path",
        }
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Hip => "HIP",
            Self::Cuda => "CUDA",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sdk {
    pub vendor: Vendor,
    pub version: Version,
    /// The include folder, with symbolic links resolved.
    pub folder: PathBuf,
    /// What to add to the search path.
    pub(super) search_dirs: Vec<PathBuf>,
    /// The part of `folder` that is the SDK's own.
    pub(super) own_paths: Vec<PathBuf>,
}

/// How the names of CUDA's files and folders start, where they share `/usr/include` with everything else.
const CUDA_NAMES: [&str; 12] = [
    "cuda",
    "crt",
    "cub",
    "thrust",
    "cccl",
    "cooperative_groups",
    "device_",
    "driver_",
    "sm_",
    "vector_",
    "texture_",
    "surface_",
];

impl Sdk {
    /// `root` is an installation in the vendor's layout or in conda's, or the include folder itself.
    pub(super) fn installed_at(vendor: Vendor, root: &Path) -> Option<Self> {
        let native = format!("targets/{}-linux/include", env::consts::ARCH);
        let layouts = ["include", &native, "targets/sbsa-linux/include", "cuda/include", "."];
        layouts.into_iter().find_map(|layout| Self::in_folder(vendor, &root.join(layout)))
    }

    pub(super) fn in_folder(vendor: Vendor, folder: &Path) -> Option<Self> {
        if !folder.join(vendor.runtime_header()).is_file() {
            return None;
        }
        let folder = fs::canonicalize(folder).ok()?;
        // As `-isystem`, it would come before the C++ library and break its `#include_next`.
        let is_standard = folder == Path::new("/usr/include");
        let mut search_dirs = if is_standard { Vec::new() } else { vec![folder.clone()] };
        let (version, own_paths) = match vendor {
            Vendor::Hip => {
                let number = |name| defined_number(&folder.join("hip/hip_version.h"), name);
                let version = Version { major: number("HIP_VERSION_MAJOR")?, minor: number("HIP_VERSION_MINOR")? };
                (version, vec![fs::canonicalize(folder.join("hip")).ok()?])
            }
            // The runtime's package alone lacks `crt`, and no unit parses without it.
            Vendor::Cuda if !folder.join("crt/host_defines.h").is_file() => return None,
            Vendor::Cuda => {
                let number = defined_number(&folder.join("cuda.h"), "CUDA_VERSION")?;
                // CUDA 13 moved Thrust, CUB and libcu++ there.
                search_dirs.extend(Some(folder.join("cccl")).filter(|cccl| cccl.is_dir()));
                let is_own = |path: &PathBuf| CUDA_NAMES.iter().any(|start| paths::name(path).starts_with(start));
                let own_paths = match is_standard {
                    true => paths::children(&folder).into_iter().filter(is_own).collect(),
                    false => vec![folder.clone()],
                };
                (Version { major: number / 1000, minor: number % 1000 / 10 }, own_paths)
            }
        };
        Some(Self { vendor, version, folder, search_dirs, own_paths })
    }
}

/// The value in `#define NAME NUMBER`, which both SDKs have near the top of a header.
fn defined_number(header: &Path, name: &str) -> Option<u32> {
    let size = fs::metadata(header).ok().filter(|metadata| metadata.is_file())?.len();
    let top = BufReader::new(File::open(header).ok()?.take(size.min(1 << 18)));
    top.lines().map_while(Result::ok).find_map(|line| {
        let mut words = line.strip_prefix("#define")?.split_ascii_whitespace();
        (words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}
