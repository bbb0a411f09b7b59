//! Spells a unit as arguments for Clang's driver.

use std::path::PathBuf;

use super::{Compiler, Language, PassId, Unit, VIRTUAL_ROOT, architecture, paths};

/// A project may bring its own copy of these libraries, with `-I`. They are still not its code.
pub const LIBRARY_PREFIXES: [&str; 6] = ["thrust/", "cub/", "rocprim/", "hipcub/", "cuda/std/", "cuda/__"];

impl Unit {
    pub fn sees_nvcc_macro(&self) -> bool {
        self.compiler != Compiler::Clang && !self.macros.iter().any(|flag| flag == "-U__NVCC__")
    }

    /// The host pass, then one device pass for each architecture.
    pub fn passes(&self) -> Vec<PassId> {
        [PassId::Host].into_iter().chain(self.architectures.iter().cloned().map(PassId::Device)).collect()
    }

    /// The whole command for one pass over a source.
    pub fn command(&self, pass: &PassId, source: &std::path::Path) -> Vec<String> {
        let resources = super::resource_dir().unwrap_or(VIRTUAL_ROOT.as_ref());
        // The driver looks for a C++ library beside itself, then in the usual places.
        let program = resources.ancestors().nth(3).unwrap_or(resources).join("bin/clang++");
        let start = [paths::text(&program), format!("-resource-dir={}", paths::text(resources))];
        start.into_iter().chain(self.arguments(pass)).chain([paths::text(source)]).collect()
    }

    /// The driver's arguments for exactly one job, without the program, the source file and `-resource-dir`.
    pub fn arguments(&self, pass: &PassId) -> Vec<String> {
        let language = match self.language {
            Language::Hip => "hip",
            Language::Cuda => "cuda",
            Language::Cxx => "c++",
        };
        let mut arguments = owned(&["-x", language, "-fsyntax-only", "--no-default-config", "-Wno-everything"]);
        // A path that holds nothing ends the driver's search for SDKs at once.
        arguments.extend(["--cuda-path", "--rocm-path"].map(|option| format!("{option}={VIRTUAL_ROOT}/no-sdk")));
        arguments.extend(LIBRARY_PREFIXES.map(|prefix| format!("--system-header-prefix={prefix}")));
        if self.language != Language::Cxx {
            self.add_side(pass, &mut arguments);
        }
        let mut add_dirs = |option: &str, folders: &[PathBuf]| {
            arguments.extend(folders.iter().flat_map(|folder| [option.to_owned(), paths::text(folder)]));
        };
        // Before `flags`, so that the project's own copy of a library wins over the SDK's.
        add_dirs("-iquote", &self.quote_dirs);
        add_dirs("-I", &self.include_dirs);
        add_dirs("-isystem", &self.system_dirs);
        arguments.extend_from_slice(&self.flags);
        arguments.extend_from_slice(&self.macros);
        for file in &self.forced_includes {
            // Given `-include` itself, the driver would load a `.pch` or `.gch` that lies beside the file.
            arguments.extend(owned(&["-Xclang", "-include", "-Xclang", &paths::text(file)]));
        }
        arguments
    }

    fn add_side(&self, pass: &PassId, arguments: &mut Vec<String>) {
        let (side, target) = match pass {
            PassId::Host => ("--cuda-host-only", self.architectures.first()),
            PassId::Device(target) => ("--cuda-device-only", Some(target)),
        };
        arguments.extend(owned(&[side, "-cuid=hipcheck", "-nogpuinc", "-nogpulib"]));
        arguments.extend(target.map(|target| format!("--offload-arch={target}")));
        if self.relocatable {
            arguments.push("-fgpu-rdc".to_owned());
        }
        if self.language == Language::Hip {
            // The driver adds its wrappers of the C++ library for any HIP after 3.5.
            arguments.push("--hip-version=6.0.0".to_owned());
            // Given the flag itself, the driver would look for the library that it forwards the algorithms to.
            arguments.extend(owned(if self.standard_parallelism { &["-Xclang", "--hipstdpar"] } else { &[] }));
            if self.has_wavefront_macros {
                let lanes = self.wavefront_size(pass);
                arguments.extend(["", "__"].map(|suffix| format!("-D__AMDGCN_WAVEFRONT_SIZE{suffix}={lanes}")));
            }
            return;
        }
        // Both follow from the SDK, which the driver does not see.
        arguments.extend(owned(&["--cuda-feature=+ptx90", "-Xclang", "-fcuda-allow-variadic-functions"]));
        // Thrust and CUB name a namespace after this list, so every pass must see all of it.
        let mut list: Vec<_> = self.architectures.iter().filter_map(|name| architecture::cuda_arch(name)).collect();
        list.dedup();
        let list: Vec<_> = list.iter().map(u32::to_string).collect();
        arguments.extend(["-U__CUDA_ARCH_LIST__".to_owned(), format!("-D__CUDA_ARCH_LIST__={}", list.join(","))]);
    }

    fn wavefront_size(&self, pass: &PassId) -> u32 {
        let is_forced_wide = self.is_on("-mwavefrontsize64", "-mno-wavefrontsize64");
        match pass {
            PassId::Device(target) if architecture::defaults_to_wave32(target) && !is_forced_wide => 32,
            _ => 64,
        }
    }

    /// Whether the last of the two flags is `on`.
    pub(super) fn is_on(&self, on: &str, off: &str) -> bool {
        self.flags.iter().rfind(|flag| *flag == on || *flag == off).is_some_and(|flag| flag == on)
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
