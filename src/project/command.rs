//! What a compile command says, in no compiler's spelling. Only values that are safe to give Clang get in.

use std::path::{Path, PathBuf};

use super::architecture::Architecture;
use super::target_set::TargetSet;
use super::{Language, build_target, paths};

/// What a file is compiled as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CommandInput {
    Source(Language),
    /// C, Fortran, assembly, a header or an object file.
    Other,
}

impl CommandInput {
    pub fn by_extension(file: &Path) -> Self {
        match paths::extension(file) {
            "hip" => Self::Source(Language::Hip),
            "cu" => Self::Source(Language::Cuda),
            "cpp" | "cxx" | "cc" | "C" | "c++" | "cp" | "CPP" => Self::Source(Language::Cxx),
            _ => Self::Other,
        }
    }

    /// By the value of `-x`.
    pub fn by_name(name: &str) -> Option<Self> {
        match name {
            "none" => None,
            "hip" => Some(Self::Source(Language::Hip)),
            "cu" | "cuda" => Some(Self::Source(Language::Cuda)),
            "c++" => Some(Self::Source(Language::Cxx)),
            _ => Some(Self::Other),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Command {
    /// The value of `-x`.
    pub input: Option<CommandInput>,
    pub macros: Vec<String>,
    pub quote_dirs: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub system_dirs: Vec<PathBuf>,
    /// `-cxx-isystem` folders, until the whole command is read. They follow every `-isystem`.
    pub cxx_system_dirs: Vec<PathBuf>,
    pub after_dirs: Vec<PathBuf>,
    pub forced_includes: Vec<ForcedFile>,
    pub macro_files: Vec<ForcedFile>,
    /// Allowed Clang flags for any language.
    pub flags: Vec<String>,
    /// Allowed Clang flags that only HIP and CUDA have.
    pub gpu_flags: Vec<String>,
    pub architectures: Vec<Architecture>,
    /// The one of those that nvcc's `-arch` gave.
    pub sole_architecture: Option<Architecture>,
    /// Further architectures, which depend on the vendor and the SDK.
    pub target_set: Option<TargetSet>,
    /// `-fopenmp-targets=` stands before the source.
    pub offloads_openmp: bool,
    /// The build target that `-o` shows.
    pub target: Option<PathBuf>,
    pub rocm_path: Option<PathBuf>,
    pub cuda_path: Option<PathBuf>,
    /// A bare name, or an absolute file or folder.
    pub host_compiler: Option<PathBuf>,
    pub relocatable: bool,
    /// `--hipstdpar`
    pub standard_parallelism: bool,
    pub extended_lambda: bool,
    pub relaxed_constexpr: bool,
    /// `-nogpuinc`: the source brings its own attributes and runtime.
    pub no_gpu_includes: bool,
    /// nvcc_wrapper's `--host-only`.
    pub host_only: bool,
    /// A link step, or a job that a compiler's driver started and Bear recorded.
    pub is_not_a_compilation: bool,
    /// A flag that selects a programming model which hipcheck does not know.
    pub unsupported: Option<String>,
    /// The first word that is not allowed and not known to be without effect.
    pub first_dropped: Option<String>,
}

/// The operand of `-include` or `-imacros`.
#[derive(Debug)]
pub(super) struct ForcedFile {
    pub name: String,
    pub directory: PathBuf,
}

impl Command {
    /// `option` is `-D` or `-U`. What does not start like a macro's name is dropped.
    pub fn add_macro(&mut self, option: &str, definition: &str) {
        let word = [option, definition].concat();
        if definition.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$') {
            self.macros.push(word);
        } else {
            self.note_dropped(&word);
        }
    }

    /// The output itself is never given to Clang.
    pub fn note_output(&mut self, directory: &Path, output: &str) {
        self.target = build_target::of_output(directory, output).or(self.target.take());
        self.note_dropped(&format!("-o {output}"));
    }

    pub fn note_dropped(&mut self, word: &str) {
        self.first_dropped.get_or_insert_with(|| word.to_owned());
    }

    pub fn defines(&self, name: &str) -> bool {
        let mut rests = self.macros.iter().filter_map(|word| word.strip_prefix("-D")?.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || rest.starts_with('='))
    }

    pub fn has_flag(&self, prefix: &str) -> bool {
        self.flags.iter().any(|flag| flag.starts_with(prefix))
    }

    pub fn search_dirs(&self) -> impl Iterator<Item = &PathBuf> {
        self.include_dirs.iter().chain(&self.system_dirs)
    }

    /// Searches as the preprocessor does. A name that only the compiler's own folders hold, such as `cstdint`, stays.
    pub fn resolve(&self, file: &ForcedFile) -> PathBuf {
        let beside = paths::absolute(&file.directory, &file.name);
        if !file.name.starts_with(char::is_alphanumeric) || beside.exists() {
            return beside;
        }
        let mut candidates = self.quote_dirs.iter().chain(self.search_dirs()).map(|dir| dir.join(&file.name));
        candidates.find(|path| path.exists()).unwrap_or_else(|| file.name.clone().into())
    }
}
