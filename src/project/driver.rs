//! Sees through launchers, and recognises the compiler by its name and its flags.

use std::path::Path;

use super::words::Word;
use super::{Environment, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Driver {
    Nvcc,
    /// Anything that takes nvcc's and GCC's flags mixed, and compiles C++ files as CUDA.
    NvccWrapper,
    Hipcc,
    Clang,
    Gcc,
    /// `mpicxx` or Cray's `CC`, around a compiler that the command does not show.
    Opaque,
    /// NVIDIA's HPC compiler, which has a dialect of its own.
    Nvhpc,
    Unknown,
}

impl Driver {
    pub fn named(program: &str) -> Self {
        let name = paths::name(Path::new(program));
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit() || "-.".contains(character));
        let stem = stem.trim_end_matches(".bin").trim_end_matches(".pl");
        // A cross compiler has its target in front.
        match stem.rsplit('-').next().unwrap_or(stem) {
            "nvcc" => Self::Nvcc,
            "nvcc_wrapper" => Self::NvccWrapper,
            "hipcc" => Self::Hipcc,
            "clang" | "clang++" | "amdclang" | "amdclang++" => Self::Clang,
            "gcc" | "g++" | "cc" | "c++" => Self::Gcc,
            "nvc++" | "nvc" | "pgc++" => Self::Nvhpc,
            "CC" | "crayCC" | "craycxx" => Self::Opaque,
            _ if name.starts_with("mpi") => Self::Opaque,
            _ => Self::Unknown,
        }
    }

    pub fn has_nvcc_grammar(self) -> bool {
        matches!(self, Self::Nvcc | Self::NvccWrapper)
    }
}

/// A command line without its launchers.
pub(super) struct DriverInvocation<'a> {
    pub program: &'a str,
    pub arguments: &'a [Word<'a>],
    /// The `NAME=VALUE` words in front of the program.
    assignments: Vec<(&'a str, &'a str)>,
    environment: &'a Environment,
}

impl<'a> DriverInvocation<'a> {
    pub fn new(mut words: &'a [Word<'a>], environment: &'a Environment) -> Option<Self> {
        let mut assignments = Vec::new();
        loop {
            let (first, rest) = words.split_first()?;
            let assignment = first.split_once('=').filter(|(name, _)| !name.contains('/'));
            words = match (paths::name(Path::new(&**first)), rest) {
                _ if assignment.is_some() => {
                    assignments.extend(assignment);
                    rest
                }
                ("-u" | "--unset", [_, rest @ ..]) => rest,
                _ if first.starts_with('-') => rest,
                ("cmake", [mode, _env, rest @ ..]) if mode == "-E" => rest,
                // Its arguments are the wrapper, the compiler to replace, and the command.
                ("kokkos_launch_compiler", [wrapper, _, _, arguments @ ..])
                    if arguments.iter().any(|word| word == "-DKOKKOS_DEPENDENCE") =>
                {
                    return Some(Self { program: wrapper, arguments, assignments, environment });
                }
                ("kokkos_launch_compiler", [_, _, rest @ ..]) => rest,
                // With no compiler named, distcc and icecc run `cc`.
                (name, [next, ..]) if is_launcher(name) && name != "env" && next.starts_with('-') => {
                    return Some(Self { program: "cc", arguments: rest, assignments, environment });
                }
                (name, _) if is_launcher(name) => rest,
                _ => return Some(Self { program: first, arguments: rest, assignments, environment }),
            };
        }
    }

    pub fn variable(&self, name: &str) -> Option<&'a str> {
        let assigned = self.assignments.iter().rfind(|(assigned, _)| *assigned == name);
        assigned.map(|(_, value)| *value).or_else(|| self.environment.get(name))
    }

    /// The compiler that does the work. `arguments` are this command's, with response files expanded.
    pub fn driver(&self, arguments: &[Word]) -> Driver {
        let mut driver = Driver::named(self.program);
        if driver == Driver::Opaque
            && let Some(inner) = self.variable("OMPI_CXX").or_else(|| self.variable("MPICH_CXX"))
            && let inner @ (Driver::Nvcc | Driver::NvccWrapper | Driver::Hipcc) = Driver::named(inner)
        {
            driver = inner;
        }
        match driver {
            Driver::Nvcc | Driver::NvccWrapper | Driver::Nvhpc => driver,
            Driver::Hipcc if matches!(self.variable("HIP_PLATFORM"), Some("nvidia" | "nvcc")) => Driver::NvccWrapper,
            // Kokkos sends such commands to nvcc_wrapper by a launcher that the database leaves out.
            _ if arguments.iter().any(|word| is_only_nvcc_flag(word)) => Driver::NvccWrapper,
            _ => driver,
        }
    }
}

pub(super) fn is_launcher(name: &str) -> bool {
    matches!(name, "ccache" | "sccache" | "distcc" | "icecc" | "buildcache" | "env" | "nice" | "time")
}

pub(super) fn is_only_nvcc_flag(word: &str) -> bool {
    let Some(option) = word.strip_prefix('-').filter(|option| !option.starts_with(['D', 'I'])) else {
        return word.starts_with("sm_") && !word.contains('.');
    };
    let option = option.trim_start_matches('-');
    match option.split_once('=').unwrap_or((option, "")) {
        ("arch", value) => !value.is_empty(),
        (name, _) => {
            name.starts_with("expt-")
                || matches!(name, "gencode" | "generate-code" | "gpu-architecture" | "extended-lambda" | "dc" | "rdc")
                || matches!(name, "relocatable-device-code" | "ccbin" | "compiler-bindir" | "default-stream")
                || matches!(name, "Xcudafe" | "Xptxas" | "Xcompiler" | "compiler-options" | "nvcc_options")
                || matches!(name, "forward-unknown-to-host-compiler" | "use_fast_math")
        }
    }
}
