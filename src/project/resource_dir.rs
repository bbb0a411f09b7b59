//! Finds the folder of Clang's own headers.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clang_sys::support::Clang;

const CLANG_MAJOR: i32 = 22;

/// The value for `-resource-dir`: the folder of the Clang that hipcheck was built with, or of an installed Clang 22.
pub fn resource_dir() -> Option<&'static Path> {
    static FOUND: OnceLock<Option<PathBuf>> = OnceLock::new();
    let built_with = || option_env!("HIPCHECK_CLANG_RESOURCE_DIR").map(PathBuf::from).filter(|folder| folder.is_dir());
    FOUND.get_or_init(|| built_with().or_else(installed)).as_deref()
}

fn installed() -> Option<PathBuf> {
    let debian = PathBuf::from(format!("/usr/lib/llvm-{CLANG_MAJOR}/bin"));
    let clang = Clang::find(Some(&debian), &[])?;
    clang.version.filter(|version| version.Major == CLANG_MAJOR)?;
    let headers = clang.c_search_paths?.into_iter().find(|folder| folder.join("cuda_wrappers").is_dir())?;
    headers.parent().map(Path::to_owned)
}
