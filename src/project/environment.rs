//! The environment variables that compilers and SDK searches read.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use super::paths;

/// A snapshot of the process's variables and working folder.
#[derive(Clone, Debug)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    /// Absolute. Relative paths in the options start here.
    pub working_dir: PathBuf,
    /// Where `usr` and `opt` are looked for: `/`, except in tests.
    pub system_root: PathBuf,
}

impl Environment {
    pub fn of_process() -> Self {
        let variables = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        Self { variables, working_dir: env::current_dir().unwrap_or_else(|_| "/".into()), system_root: "/".into() }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(super) fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        paths::absolute(&self.working_dir, path)
    }

    /// Where `PATH` has a program. It is only located, never run.
    pub(super) fn locate(&self, program: &Path) -> Option<PathBuf> {
        env::split_paths(self.get("PATH")?).map(|dir| self.absolute(dir.join(program))).find(|path| path.is_file())
    }
}
