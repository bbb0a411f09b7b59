//! Chooses the SDK for a command.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::command::Command;
use super::{Environment, Error, Sdk, Vendor, paths};
use crate::sync::Memo;

/// `None` stands for the built-in header.
pub(super) type Found = Option<Arc<Sdk>>;

pub(super) struct SdkSearch {
    vendor: Vendor,
    /// The user's choice, which overrides every search.
    pub chosen: Option<Found>,
    default: OnceLock<Found>,
    by_folder: Memo<OsString, Found>,
    by_root: Memo<OsString, Found>,
    by_compiler: Memo<OsString, Found>,
}

impl SdkSearch {
    pub fn new(vendor: Vendor, path: Option<&Path>, environment: &Environment) -> Result<Self, Error> {
        let chosen = match path {
            None => None,
            Some(path) if path == Path::new("none") => Some(None),
            Some(path) => match Sdk::installed_at(vendor, &environment.absolute(path)) {
                Some(sdk) => Some(Some(Arc::new(sdk))),
                None => return Err(Error::NoSdk { vendor, path: path.to_owned() }),
            },
        };
        let (by_folder, by_root, by_compiler) = Default::default();
        Ok(Self { vendor, chosen, default: OnceLock::new(), by_folder, by_root, by_compiler })
    }

    pub fn for_command(&self, command: &Command, compiler: &Path, environment: &Environment) -> Found {
        let root = match self.vendor {
            Vendor::Hip => &command.rocm_path,
            Vendor::Cuda => &command.cuda_path,
        };
        self.chosen.clone().unwrap_or_else(|| {
            // The command's own folders come first, because they win the header search.
            self.in_search_dirs(command)
                .or_else(|| self.installed_at(root.as_ref()?))
                .or_else(|| self.beside(compiler))
                .or_else(|| self.without_command(environment))
        })
    }

    pub fn without_command(&self, environment: &Environment) -> Found {
        self.chosen.clone().unwrap_or_else(|| self.default.get_or_init(|| self.on_machine(environment)).clone())
    }

    pub fn in_search_dirs(&self, command: &Command) -> Found {
        command.search_dirs().find_map(|folder| self.in_folder(folder))
    }

    pub fn in_folder(&self, folder: &Path) -> Found {
        self.by_folder.get(folder.as_os_str(), || Sdk::in_folder(self.vendor, folder).map(Arc::new))
    }

    fn installed_at(&self, root: &Path) -> Found {
        self.by_root.get(root.as_os_str(), || Sdk::installed_at(self.vendor, root).map(Arc::new))
    }

    /// The deepest that a compiler sits in its SDK is `lib/llvm/bin/clang++`.
    fn beside(&self, compiler: &Path) -> Found {
        if !compiler.is_absolute() {
            return None;
        }
        self.by_compiler.get(compiler.as_os_str(), || {
            let real = fs::canonicalize(compiler).unwrap_or_default();
            // Being in /usr ties only the vendor's own compiler to the SDK there.
            let is_vendors = paths::name(compiler).starts_with(self.compiler_name());
            let roots = [real.as_path(), compiler].into_iter().flat_map(|path| path.ancestors().skip(2).take(3));
            roots.filter(|root| is_vendors || *root != Path::new("/usr")).find_map(|root| self.installed_at(root))
        })
    }

    fn on_machine(&self, environment: &Environment) -> Found {
        let (variables, usual): (&[&str], _) = match self.vendor {
            Vendor::Hip => (&["ROCM_PATH", "HIP_PATH", "ROCM_HOME"], "rocm"),
            Vendor::Cuda => (&["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT"], "cuda"),
        };
        let named_by = |variable| self.installed_at(&environment.absolute(environment.get(variable)?));
        let usual_places = || {
            let parents = ["usr/local", "opt"].map(|parent| environment.system_root.join(parent));
            let is_versioned = |root: &PathBuf| paths::name(root).starts_with(&format!("{usual}-"));
            let versioned = parents.iter().flat_map(|parent| paths::children(parent)).filter(is_versioned);
            let plain = parents.iter().map(|parent| parent.join(usual));
            plain
                .chain(versioned)
                .chain([environment.system_root.join("usr")])
                .find_map(|root| self.installed_at(&root))
        };
        (variables.iter().copied().find_map(named_by))
            .or_else(|| self.beside(&environment.locate(Path::new(self.compiler_name()))?))
            .or_else(|| named_by("CONDA_PREFIX"))
            .or_else(usual_places)
    }

    fn compiler_name(&self) -> &'static str {
        match self.vendor {
            Vendor::Hip => "hipcc",
            Vendor::Cuda => "nvcc",
        }
    }
}
