//! Turns a command into a unit, by adding what its compiler would: the SDK, the C++ library and the dialect.
//!
//! Clang's own detection of SDKs is never used. It rejects conda's layout, prefers `/usr/include/hip` to the HIP that
//! it was given, and wants device libraries that a check has no use for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::architecture::Architecture;
use super::command::Command;
use super::driver::Driver;
use super::headers::{VIRTUAL_ROOT, cuda_wrapper};
use super::sdk_search::{Found, SdkSearch};
use super::{Compiler, Environment, Error, Language, Options, Sdk, Unit, Vendor, Version, gcc, paths, resource_dir};
use crate::sync::Memo;

/// The last that Clang 22 knows. It would take a later one for a CUDA too old to have today's launch API.
const NEWEST_CUDA: Version = Version { major: 12, minor: 9 };

/// A source file and how the project compiles it.
pub(super) struct Build<'a> {
    pub file: &'a Path,
    pub language: Language,
    pub driver: Driver,
    /// A bare name or an absolute path.
    pub program: PathBuf,
    pub command: Command,
}

pub(super) struct Toolchain {
    pub environment: Environment,
    hip: SdkSearch,
    cuda: SdkSearch,
    gcc_by_compiler: Memo<OsString, Option<PathBuf>>,
    /// Each `-I` folder by its real path, and whether it is an SDK's.
    include_dirs: Memo<OsString, (PathBuf, bool)>,
    pub chosen_architectures: Vec<Architecture>,
}

impl Toolchain {
    pub fn new(options: &Options, environment: Environment) -> Result<Self, Error> {
        let parse = |name: &str| Architecture::parse(name).ok_or_else(|| Error::UnknownArchitecture(name.to_owned()));
        let names = options.architectures.iter().flat_map(|list| list.split(','));
        Ok(Self {
            hip: SdkSearch::new(Vendor::Hip, options.rocm_path.as_deref(), &environment)?,
            cuda: SdkSearch::new(Vendor::Cuda, options.cuda_path.as_deref(), &environment)?,
            gcc_by_compiler: Memo::default(),
            include_dirs: Memo::default(),
            chosen_architectures: names.map(parse).collect::<Result<_, _>>()?,
            environment,
        })
    }

    pub fn search(&self, vendor: Vendor) -> &SdkSearch {
        match vendor {
            Vendor::Hip => &self.hip,
            Vendor::Cuda => &self.cuda,
        }
    }

    pub fn unit(&self, mut build: Build) -> Unit {
        let command = &build.command;
        let compiler = match build.language == Language::Cuda && build.driver.has_nvcc_grammar() {
            true => Compiler::Nvcc {
                extended_lambda: command.extended_lambda,
                relaxed_constexpr: command.relaxed_constexpr,
            },
            false => Compiler::Clang,
        };
        let name = paths::name(&build.program);
        let mut unit = Unit {
            file: build.file.to_owned(),
            language: build.language,
            compiler,
            architectures: Vec::new(),
            macros: Vec::new(),
            quote_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_dirs: Vec::new(),
            forced_includes: command.forced_includes.iter().map(|file| command.resolve(file)).collect(),
            flags: command.flags.clone(),
            sdk_dirs: Vec::new(),
            relocatable: command.relocatable && build.language != Language::Cxx,
            unified_memory: Vec::new(),
            has_wavefront_macros: false,
            standard_parallelism: command.standard_parallelism && build.language == Language::Hip,
            opaque_wrapper: (Driver::named(name) == Driver::Opaque).then(|| name.to_owned()),
        };
        if build.driver == Driver::Hipcc && !command.has_flag("-O") {
            unit.flags.push("-O3".to_owned());
        }
        for file in &command.macro_files {
            unit.flags.extend(["-imacros".to_owned(), paths::text(&command.resolve(file))]);
        }
        self.add_gcc(&mut unit, &build);
        let own_vendor = match build.language {
            Language::Hip => Some(Vendor::Hip),
            Language::Cuda => Some(Vendor::Cuda),
            Language::Cxx => None,
        };
        for vendor in Vendor::ALL {
            if own_vendor == Some(vendor) {
                let sdk = self.add_sdk(&mut unit, &mut build, vendor);
                self.add_architectures(&mut unit, &build, vendor, sdk.as_deref());
                add_dialect(&mut unit, &build.command, sdk.as_deref());
            } else {
                self.add_runtime_api(&mut unit, &mut build, vendor);
            }
        }
        let Command { macros, quote_dirs, include_dirs, system_dirs, after_dirs, .. } = build.command;
        add_dirs(&mut unit, "-idirafter", &after_dirs);
        let (sdks, include_dirs) = self.sort_include_dirs(&include_dirs);
        Unit { macros, quote_dirs, include_dirs, system_dirs: [sdks, system_dirs].concat(), ..unit }
    }

    /// An SDK's headers are not the user's, even by `-I`. The other folders get one spelling, so that units which
    /// reach them by different paths can share what is in them.
    fn sort_include_dirs(&self, folders: &[PathBuf]) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut sdks, mut own) = (Vec::new(), Vec::new());
        for folder in folders {
            let (real, is_sdk) = self.include_dirs.get(folder.as_os_str(), || {
                let is_sdk = ["crt/host_config.h", "hip/amd_detail"].iter().any(|sign| folder.join(sign).exists());
                let has_parent = folder.components().any(|part| part == std::path::Component::ParentDir);
                (folder.canonicalize().ok().filter(|_| has_parent).unwrap_or_else(|| folder.clone()), is_sdk)
            });
            if is_sdk { &mut sdks } else { &mut own }.push(real);
        }
        (sdks, own)
    }

    fn add_gcc(&self, unit: &mut Unit, build: &Build) {
        let command = &build.command;
        let compiler = match &command.host_compiler {
            Some(compiler) => compiler,
            None if Driver::named(paths::name(&build.program)) == Driver::Gcc => &build.program,
            None if build.driver.has_nvcc_grammar() => Path::new("g++"),
            None => Path::new(""),
        };
        let install = self.gcc_by_compiler.get(compiler.as_os_str(), || gcc::install_dir(compiler, &self.environment));
        let Some(install) = install else { return };
        if !["--gcc-", "--sysroot", "--target"].iter().any(|choice| command.has_flag(choice)) {
            unit.flags.push(format!("--gcc-install-dir={}", install.display()));
        }
        // Clang's `omp.h` is a package of its own; GCC always has one.
        if command.has_flag("-fopenmp") && !resource_dir().is_some_and(|clang| clang.join("include/omp.h").exists()) {
            add_dirs(unit, "-idirafter", &[install.join("include")]);
        }
    }

    fn add_sdk(&self, unit: &mut Unit, build: &mut Build, vendor: Vendor) -> Found {
        let search = self.search(vendor);
        let command = &mut build.command;
        let sdk = search.for_command(command, &build.program, &self.environment);
        if search.chosen.is_some() {
            // The command's own SDK must not hide the one that the user chose.
            let is_rival = |folder: &mut PathBuf| search.in_folder(folder).is_some_and(|other| Some(other) != sdk);
            command.after_dirs.extend(command.include_dirs.extract_if(.., is_rival));
            command.after_dirs.extend(command.system_dirs.extract_if(.., is_rival));
        }
        match &sdk {
            Some(sdk) => {
                add_dirs(unit, "-isystem", &sdk.search_dirs);
                unit.sdk_dirs.extend_from_slice(&sdk.own_paths);
            }
            None => {
                let stand_in = if vendor == Vendor::Hip { "rocm" } else { "cuda" };
                add_dirs(unit, "-isystem", &[stand_in, "common"].map(|folder| Path::new(VIRTUAL_ROOT).join(folder)));
            }
        }
        sdk
    }

    /// Code in another language may still call a vendor's runtime: plain C++, or HIP that nvcc compiles.
    fn add_runtime_api(&self, unit: &mut Unit, build: &mut Build, vendor: Vendor) {
        let command = &build.command;
        let is_hipcc = Driver::named(paths::name(&build.program)) == Driver::Hipcc;
        let is_wanted = match vendor {
            Vendor::Hip if is_hipcc => {
                let platform = if build.driver.has_nvcc_grammar() { "NVIDIA" } else { "AMD" };
                unit.flags.push(format!("-D__HIP_PLATFORM_{platform}__"));
                true
            }
            Vendor::Hip => ["__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_NVIDIA__"].iter().any(|name| command.defines(name)),
            Vendor::Cuda => build.driver.has_nvcc_grammar() && !command.host_only,
        };
        let search = self.search(vendor);
        if is_wanted {
            self.add_sdk(unit, build, vendor);
        } else if build.language == Language::Cxx {
            if let Some(sdk) = search.in_search_dirs(command) {
                unit.sdk_dirs.extend_from_slice(&sdk.own_paths);
            } else if let Some(Some(sdk)) = &search.chosen {
                add_dirs(unit, "-idirafter", &sdk.search_dirs);
                unit.sdk_dirs.extend_from_slice(&sdk.own_paths);
            }
        }
    }

    fn add_architectures(&self, unit: &mut Unit, build: &Build, vendor: Vendor, sdk: Option<&Sdk>) {
        let of_vendor =
            |all: &[Architecture]| -> Vec<_> { all.iter().copied().filter(|a| a.vendor == vendor).collect() };
        let mut targets = of_vendor(&self.chosen_architectures);
        if targets.is_empty() {
            targets = of_vendor(&build.command.architectures);
            let cuda = sdk.map_or(NEWEST_CUDA, |sdk| sdk.version);
            targets.extend(build.command.target_set.iter().flat_map(|set| set.members(vendor, cuda)));
        }
        if targets.is_empty() {
            targets.extend(Architecture::parse(match vendor {
                Vendor::Hip => "gfx906",
                Vendor::Cuda if sdk.is_some_and(|sdk| sdk.version.major >= 13) => "sm_75",
                Vendor::Cuda if build.driver == Driver::NvccWrapper => "sm_70",
                Vendor::Cuda => "sm_52",
            }));
        }
        targets.sort_unstable();
        for variants in targets.chunk_by(|first, second| first.name == second.name) {
            let name = variants[0].name;
            unit.architectures.push(name.to_owned());
            if variants.iter().all(|variant| variant.unified_memory) {
                unit.unified_memory.push(name.to_owned());
            }
        }
    }
}

fn add_dirs(unit: &mut Unit, option: &str, folders: &[PathBuf]) {
    unit.flags.extend(folders.iter().flat_map(|folder| [option.to_owned(), paths::text(folder)]));
}

/// Adds the flags that make Clang read the unit's GPU language as its own compiler does.
fn add_dialect(unit: &mut Unit, command: &Command, sdk: Option<&Sdk>) {
    let mut preludes = Vec::new();
    unit.flags.extend_from_slice(&command.gpu_flags);
    if unit.language == Language::Hip {
        preludes.push("hip.h");
        unit.has_wavefront_macros = sdk.is_none_or(|sdk| sdk.version.major < 7);
    } else {
        unit.flags.extend(sdk.and_then(|sdk| cuda_wrapper::sdk_flag(&sdk.folder)));
        let version = sdk.map_or(NEWEST_CUDA, |sdk| sdk.version);
        unit.flags.extend(["-Xclang".to_owned(), format!("-target-sdk-version={}", version.min(NEWEST_CUDA))]);
        preludes.push(if sdk.is_some() { "cuda_sdk.h" } else { "cuda_built_in.h" });
        if let Compiler::Nvcc { extended_lambda, relaxed_constexpr } = unit.compiler {
            let Version { major, minor } = version;
            for name in ["CUDACC", "CUDA_API"] {
                unit.flags
                    .extend([format!("-D__{name}_VER_MAJOR__={major}"), format!("-D__{name}_VER_MINOR__={minor}")]);
            }
            let macros = [
                (true, "-D__CUDACC_VER_BUILD__=0"),
                (version >= Version { major: 12, minor: 8 }, "-D__CUDACC_DEVICE_ATOMIC_BUILTINS__=1"),
                (extended_lambda, "-D__CUDACC_EXTENDED_LAMBDA__"),
                (relaxed_constexpr, "-D__CUDACC_RELAXED_CONSTEXPR__"),
                (unit.relocatable, "-D__CUDACC_RDC__"),
            ];
            unit.flags.extend(macros.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned()));
            // Clang hides OpenMP from the device pass, but nvcc shows both passes one program. The value is GCC's:
            // with a later one, Clang's `omp.h` needs pragmas that the device pass ignores.
            if unit.is_on("-fopenmp", "-fno-openmp") {
                unit.flags.extend(["-U_OPENMP", "-D_OPENMP=201511"].map(str::to_owned));
            }
            preludes.push("nvcc.h");
        }
        if version.major >= 13 {
            // As `-I`, it also comes before a copy of the SDK's folder among the command's `-isystem`.
            add_dirs(unit, "-I", &[Path::new(VIRTUAL_ROOT).join("cuda_13")]);
        }
        add_dirs(unit, "-idirafter", &[Path::new(VIRTUAL_ROOT).join("fallback")]);
    }
    if !command.no_gpu_includes {
        // What is in a system folder is not the user's code.
        add_dirs(unit, "-idirafter", &[Path::new(VIRTUAL_ROOT).join("prelude")]);
        for prelude in preludes {
            unit.flags.extend(["-include".to_owned(), format!("{VIRTUAL_ROOT}/prelude/{prelude}")]);
        }
    }
}
