//! What can go wrong with the whole run, and with one unit.

use std::io;
use std::path::{Path, PathBuf};

use super::Vendor;
use crate::finding::Failure;

const GENERATE: &str = "generate one with `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, Meson or `bear -- make`";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the compilation database {}: {cause}; {GENERATE}, and pass its folder with -p", path.display())]
    UnreadableDatabase { path: PathBuf, cause: io::Error },
    #[error("{} is not a compilation database: {cause}; {GENERATE}", path.display())]
    MalformedDatabase { path: PathBuf, cause: serde_json::Error },
    #[error("{} is UTF-16; save it as UTF-8", .0.display())]
    Utf16Database(PathBuf),
    #[error(
        "{} names the sources in {}, but lies in a copy of that tree, {}; \
         generate the compilation database again in the copy, or give the original's with -p",
        path.display(), original.display(), copy.display()
    )]
    CopiedTree { path: PathBuf, original: PathBuf, copy: PathBuf },
    #[error(
        "none of the HIP and CUDA sources in {} exists, such as {}; if the database is from another machine \
         or checkout, generate it again here; if the sources are generated, build the project first",
        path.display(), example.display()
    )]
    NoSourceExists { path: PathBuf, example: PathBuf },
    #[error(
        "{} has no HIP or CUDA unit; configure the project with its GPU code enabled, \
         or give a file's flags yourself: `hipcheck FILE -- FLAGS`",
        .0.display()
    )]
    NoGpuUnit(PathBuf),
    #[error(
        "the build in {} compiles its GPU code through Find{vendor}, whose custom commands CMake leaves out of \
         the compilation database; record a full build with `bear -- cmake --build BUILD --clean-first`, \
         or move the project to `enable_language({vendor})`",
        build_folder.display()
    )]
    CustomCommands { build_folder: PathBuf, vendor: Vendor },
    #[error(
        "{option}={} holds no {vendor} headers; give the folder above `include/{}`, or `none` for the built-in header",
        path.display(), vendor.runtime_header(), option = vendor.path_option()
    )]
    NoSdk { vendor: Vendor, path: PathBuf },
    #[error(
        "the extra argument `{0}` is not allowed; give only Clang flags that change how code parses, \
         such as -D, -I and -std (docs/databases.md lists them)"
    )]
    RefusedArgument(String),
    #[error("`{0}` is not a GPU architecture; give a name such as gfx90a or sm_80")]
    UnknownArchitecture(String),
}

/// A [`Failure`] that does not know its unit yet.
#[derive(Debug)]
pub(super) struct Problem {
    cause: String,
    remedy: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::new(cause, "generate the compilation database again")
    }

    pub fn of(self, unit: &Path) -> Failure {
        Failure { unit: unit.to_owned(), cause: self.cause, remedy: self.remedy }
    }
}
