//! Tells from an object file's path which program or library it is compiled for.

use std::path::{Path, PathBuf};

use super::paths;

/// The folder that holds one target's objects: CMake's `CMakeFiles/NAME.dir` or Meson's `NAME.p`.
pub(super) fn of_output(directory: &Path, output: &str) -> Option<PathBuf> {
    let output = Path::new(output);
    // The build folder's own path says nothing about a target.
    let output = output.strip_prefix(directory).unwrap_or(output);
    let is_cmakes = |folder: &&Path| {
        paths::extension(folder) == "dir" && folder.parent().is_some_and(|parent| paths::name(parent) == "CMakeFiles")
    };
    // CMake repeats the source's path below its folder, so the outermost counts. Meson's is flat.
    let of_cmake = output.ancestors().skip(1).filter(is_cmakes).last();
    let of_meson = output.parent().filter(|folder| paths::extension(folder) == "p");
    of_cmake.or(of_meson).map(|folder| paths::absolute(directory, folder))
}
