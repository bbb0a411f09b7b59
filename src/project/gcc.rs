//! Finds the libstdc++ that goes with a host compiler, from the layout of its folders alone.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};

use super::driver::Driver;
use super::{Environment, paths};

/// The value for `--gcc-install-dir`. `compiler` is a bare name, a file, or the folder that holds `gcc`.
pub(super) fn install_dir(compiler: &Path, environment: &Environment) -> Option<PathBuf> {
    of_compiler(compiler, environment).or_else(|| {
        // Red Hat's newer toolsets are there, and Clang finds them itself.
        let has_toolsets = environment.system_root.join("opt/rh").exists();
        newest(&environment.system_root.join("usr"), None).filter(|_| !has_toolsets)
    })
}

fn of_compiler(compiler: &Path, environment: &Environment) -> Option<PathBuf> {
    let program = match compiler.is_absolute() {
        true if compiler.is_dir() => compiler.join("gcc"),
        true => compiler.to_owned(),
        false => environment.locate(compiler)?,
    };
    // `g++` is usually a link to a name with the version; in ccache's folder it is a link to ccache.
    let is_gcc = |path: &PathBuf| Driver::named(paths::name(path)) == Driver::Gcc;
    let program = fs::canonicalize(&program).ok().filter(is_gcc).or(Some(program).filter(is_gcc))?;
    let suffix = paths::name(&program).rsplit('-').next()?.split('.').next();
    let major = suffix.filter(|suffix| suffix.parse::<u32>().is_ok());
    newest(program.parent()?.parent()?, major).or_else(|| newest(&environment.system_root.join("usr"), Some(major?)))
}

/// Clang alone would take the newest GCC even if it came without C++ headers.
fn newest(prefix: &Path, major: Option<&str>) -> Option<PathBuf> {
    let targets = ["lib/gcc", "lib64/gcc"].into_iter().flat_map(|gcc| paths::children(&prefix.join(gcc)));
    let is_native = |target: &PathBuf| paths::name(target).starts_with(ARCH) && paths::name(target).contains("linux");
    targets.filter(is_native).find_map(|target| {
        paths::children(&target).into_iter().find(|install| {
            let version = paths::name(install);
            let headers = [
                prefix.join("include/c++").join(version),
                prefix.join(paths::name(&target)).join("include/c++").join(version),
                install.join("include/c++"),
            ];
            major.is_none_or(|major| version.split('.').next() == Some(major))
                && headers.iter().any(|folder| folder.is_dir())
        })
    })
}
