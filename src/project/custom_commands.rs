//! Recognises CMake's FindCUDA and FindHIP, which compile GPU code in steps that no database lists.

use std::path::Path;

use super::{Database, Error, Vendor, paths};

impl Database {
    /// The error for a database in which no entry is HIP or CUDA.
    pub fn lacks_gpu_units(&self) -> Error {
        let own_folder = self.path().canonicalize().ok();
        let own_folder = own_folder.as_deref().and_then(Path::parent);
        // A database that was copied elsewhere still names its build folder.
        let named_folders = self.entries().iter().take(1).flat_map(|entry| entry.directory().ancestors());
        let hidden = own_folder.into_iter().chain(named_folders).find_map(hidden_gpu_steps);
        hidden.unwrap_or_else(|| Error::NoGpuUnit(self.path().to_owned()))
    }
}

/// The error for a build folder that has such steps.
pub(super) fn hidden_gpu_steps(build_folder: &Path) -> Option<Error> {
    let cache = build_folder.join("CMakeCache.txt");
    let cache = cache.is_file().then(|| std::fs::read(cache).ok())??;
    let has_setting = |name: &str| memchr::memmem::find(&cache, format!("\n{name}:").as_bytes()).is_some();
    let modules = [(Vendor::Cuda, "CUDA_NVCC_FLAGS"), (Vendor::Hip, "HIP_HIPCC_FLAGS")];
    let (vendor, _) = modules.into_iter().find(|(_, setting)| has_setting(setting))?;
    // A project may load the module only for its libraries.
    holds_a_step(build_folder).then(|| Error::CustomCommands { build_folder: build_folder.to_owned(), vendor })
}

/// Both modules write a script for each source, such as `app_generated_kernel.cu.o.cmake`.
fn holds_a_step(folder: &Path) -> bool {
    paths::children(folder).iter().any(|child| {
        let is_step = paths::name(child).contains("_generated_") && paths::extension(child) == "cmake";
        is_step || (child.is_dir() && !child.is_symlink() && holds_a_step(child))
    })
}
