//! Decides what a command compiles, and as which language.

use std::path::{Path, PathBuf};

use super::clang_flags::Reader;
use super::command::{Command, CommandInput};
use super::database::CommandLine;
use super::driver::{self, Driver, DriverInvocation};
use super::error::Problem;
use super::toolchain::{Build, Toolchain};
use super::words::{self, Word};
use super::{Entry, Environment, Error, Language, Sdk, Unit, Vendor, build_target, paths, response_file};
use crate::finding::Failure;

const GIVE_FLAGS: &str = "build it with hipcc, Clang or nvcc, or give its flags yourself: `hipcheck FILE -- FLAGS`";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Clang flags to put after those of every command.
    pub extra_args: Vec<String>,
    pub extra_args_before: Vec<String>,
    /// `none` selects the built-in header.
    pub rocm_path: Option<PathBuf>,
    pub cuda_path: Option<PathBuf>,
    /// Replaces the architectures of the units of the same vendor.
    pub architectures: Vec<String>,
}

/// What one entry compiles.
pub struct Compilation {
    pub unit: Unit,
    /// The folder of the build target's objects, if the entry shows it.
    pub target: Option<PathBuf>,
}

impl From<Unit> for Compilation {
    fn from(unit: Unit) -> Self {
        Self { unit, target: None }
    }
}

pub struct Translator {
    toolchain: Toolchain,
    extra_before: Vec<Word<'static>>,
    extra_after: Vec<Word<'static>>,
}

impl Translator {
    pub fn new(options: &Options) -> Result<Self, Error> {
        Self::with_environment(options, Environment::of_process())
    }

    pub fn with_environment(options: &Options, environment: Environment) -> Result<Self, Error> {
        Ok(Self {
            extra_before: allowed_extra_args(&options.extra_args_before, &environment)?,
            extra_after: allowed_extra_args(&options.extra_args, &environment)?,
            toolchain: Toolchain::new(options, environment)?,
        })
    }

    /// The SDKs that a command gets if it points to none itself.
    pub fn sdks(&self) -> Vec<Sdk> {
        let find = |vendor| self.toolchain.search(vendor).without_command(&self.toolchain.environment);
        Vendor::ALL.into_iter().filter_map(find).map(|sdk| Sdk::clone(&sdk)).collect()
    }

    /// The languages that the user has chosen architectures for.
    pub fn chosen_languages(&self) -> Vec<Language> {
        let is_chosen = |vendor: &Vendor| self.toolchain.chosen_architectures.iter().any(|one| one.vendor == *vendor);
        let language = |vendor| if vendor == Vendor::Hip { Language::Hip } else { Language::Cuda };
        Vendor::ALL.into_iter().filter(is_chosen).map(language).collect()
    }

    /// `None` if the entry compiles no HIP, CUDA or C++ source.
    pub fn unit(&self, entry: &Entry) -> Result<Option<Unit>, Failure> {
        Ok(self.compilation(entry)?.map(|compilation| compilation.unit))
    }

    pub fn compilation(&self, entry: &Entry) -> Result<Option<Compilation>, Failure> {
        if is_never_a_unit(entry.file()) && !entry.is_malformed() {
            return Ok(None);
        }
        let translate = || -> Result<_, Problem> {
            let line = entry.command_line()?;
            let words = match &line {
                CommandLine::Text(text) => words::split(text)?,
                CommandLine::Words(words) => words.iter().map(Word::from).collect(),
            };
            let (mut build, input) = self.read(entry.file(), &words, entry.directory())?;
            // Bear also records the host compiler that nvcc starts.
            let is_nvccs_child = !build.driver.has_nvcc_grammar()
                && build.command.defines("__NVCC__")
                && ["__CUDACC_VER_MAJOR__", "__CUDA_ARCH_LIST__"].iter().any(|name| build.command.defines(name));
            match input {
                CommandInput::Source(language) if !build.command.is_not_a_compilation && !is_nvccs_child => {
                    build.language = language;
                    // `-o` comes first, since CMake's `output` is not always relative to `directory`.
                    let of_field = || build_target::of_output(entry.directory(), &entry.output()?);
                    let target = build.command.target.take().or_else(of_field);
                    Ok(Some(Compilation { unit: self.finish(build)?, target }))
                }
                _ => Ok(None),
            }
        };
        translate().map_err(|problem| problem.of(entry.file()))
    }

    /// For `hipcheck FILE -- FLAGS`. The flags are Clang's or nvcc's, and may begin with a compiler.
    pub fn unit_from_flags(&self, file: &Path, flags: &[String], cwd: &Path) -> Result<Unit, Failure> {
        let cwd = self.toolchain.environment.absolute(cwd);
        let file = paths::absolute(&cwd, file);
        let translate = || {
            let mut words = response_file::expand(flags.iter().map(Word::from).collect(), &cwd)?;
            if words.first().is_none_or(|first| first.starts_with('-')) {
                let is_nvcc = words.iter().any(|word| driver::is_only_nvcc_flag(word));
                words.insert(0, if is_nvcc { "nvcc" } else { "clang++" }.into());
            }
            let (mut build, input) = self.read(&file, &words, &cwd)?;
            let has_target = |vendor| build.command.architectures.iter().any(|target| target.vendor == vendor);
            let has_nvcc_target = build.driver.has_nvcc_grammar() && build.command.target_set.is_some();
            build.language = match input {
                CommandInput::Source(Language::Cxx) if build.command.offloads_openmp => Language::Cxx,
                CommandInput::Source(language) if language != Language::Cxx || build.command.input.is_some() => {
                    language
                }
                _ if build.driver == Driver::Hipcc || has_target(Vendor::Hip) => Language::Hip,
                _ if paths::extension(&file) == "cuh" || has_target(Vendor::Cuda) || has_nvcc_target => Language::Cuda,
                CommandInput::Source(language) => language,
                CommandInput::Other => {
                    let remedy = "name the language after `--`: `-x hip` or `-x cuda`";
                    return Err(Problem::new("the file's name does not say that it is HIP, CUDA or C++", remedy));
                }
            };
            self.finish(build)
        };
        translate().map_err(|problem| problem.of(&file))
    }

    /// Reads the command with everything that is added to it. The caller sets the build's language.
    fn read<'a>(&self, file: &'a Path, words: &[Word], directory: &Path) -> Result<(Build<'a>, CommandInput), Problem> {
        let environment = &self.toolchain.environment;
        let invocation = DriverInvocation::new(words, environment)
            .ok_or_else(|| Problem::malformed("the command names no compiler"))?;
        let borrowed = invocation.arguments.iter().map(|word| Word::from(&**word)).collect();
        let arguments = response_file::expand(borrowed, directory)?;
        if arguments.iter().any(|word| memchr::memchr(0, word.as_bytes()).is_some()) {
            return Err(Problem::malformed("the command holds a NUL character"));
        }
        let driver = invocation.driver(&arguments);
        let from_variable = |name: &str, applies: bool| {
            let text = invocation.variable(name).filter(|_| applies).unwrap_or_default();
            let unclosed = |_| Problem::new(format!("{name} has an unclosed quote"), "correct or unset the variable");
            response_file::expand(words::split(text).map_err(unclosed)?, directory)
        };
        let is_nvcc = driver.has_nvcc_grammar();
        let lists = [
            &from_variable("NVCC_PREPEND_FLAGS", is_nvcc)?,
            &arguments,
            &from_variable("NVCC_APPEND_FLAGS", is_nvcc)?,
            &from_variable(
                "HIPCC_COMPILE_FLAGS_APPEND",
                Driver::named(invocation.program) == Driver::Hipcc || driver == Driver::Hipcc,
            )?,
        ];

        let mut command = Command::default();
        Reader::new(&mut command, &environment.working_dir, file).read_clang(&self.extra_before);
        let mut reader = Reader::new(&mut command, directory, file);
        for list in lists {
            if is_nvcc { reader.read_nvcc(list, driver) } else { reader.read_clang(list) }
        }
        Reader::new(&mut command, &environment.working_dir, file).read_clang(&self.extra_after);
        command.system_dirs.append(&mut command.cxx_system_dirs);

        if driver == Driver::Nvhpc {
            let offloads = |word: &&Word| ["-cuda", "-gpu", "-stdpar"].iter().any(|flag| word.starts_with(flag));
            command.unsupported = arguments.iter().find(offloads).map(|flag| format!("nvc++ {flag}"));
        }
        let locate = |name: &str| if name.contains('/') { paths::absolute(directory, name) } else { name.into() };
        if is_nvcc && command.host_compiler.is_none() && Driver::named(invocation.program) != Driver::Gcc {
            let variable = if driver == Driver::Nvcc { "NVCC_CCBIN" } else { "NVCC_WRAPPER_DEFAULT_COMPILER" };
            command.host_compiler = invocation.variable(variable).map(locate);
        }
        let input = command.input.unwrap_or_else(|| implied_input(file, driver, &command, &invocation));
        Ok((Build { file, language: Language::Cxx, driver, program: locate(invocation.program), command }, input))
    }

    fn finish(&self, mut build: Build) -> Result<Unit, Problem> {
        if let Some(flag) = &build.command.unsupported {
            let cause = format!("`{flag}` selects a programming model that hipcheck does not support");
            return Err(Problem::new(cause, "name the HIP and CUDA files to check, and leave this one out"));
        }
        let is_supported = match build.driver {
            Driver::Nvcc | Driver::NvccWrapper | Driver::Hipcc | Driver::Clang | Driver::Opaque => true,
            // `c++` may be Clang, and the flags show it.
            Driver::Gcc => {
                let Command { input, architectures, target_set, .. } = &build.command;
                input.is_some() || !architectures.is_empty() || target_set.is_some()
            }
            Driver::Nvhpc | Driver::Unknown => false,
        };
        if build.language != Language::Cxx && !is_supported {
            let cause = format!("`{}` is not a HIP or CUDA compiler that hipcheck knows", build.program.display());
            return Err(Problem::new(cause, GIVE_FLAGS));
        }
        if build.language == Language::Hip && build.driver.has_nvcc_grammar() {
            build.language = Language::Cuda;
        }
        Ok(self.toolchain.unit(build))
    }
}

/// What the compiler takes a file for when there is no `-x`.
fn implied_input(file: &Path, driver: Driver, command: &Command, invocation: &DriverInvocation) -> CommandInput {
    let CommandInput::Source(language) = CommandInput::by_extension(file) else { return CommandInput::Other };
    let is_opted_out = command.offloads_openmp || invocation.variable("HIP_COMPILE_CXX_AS_HIP") == Some("0");
    let keeps_cxx = language == Language::Cxx && is_opted_out;
    CommandInput::Source(match driver {
        Driver::Hipcc if !keeps_cxx => Language::Hip,
        Driver::NvccWrapper if !command.host_only => Language::Cuda,
        _ if command.standard_parallelism => Language::Hip,
        _ => language,
    })
}

/// Headers, which Bazel's extractor lists, and CMake's source for a precompiled header.
fn is_never_a_unit(file: &Path) -> bool {
    matches!(paths::extension(file), "h" | "hh" | "hpp" | "hxx" | "h++" | "cuh" | "inc" | "inl" | "ipp" | "tcc")
        || paths::name(file).starts_with("cmake_pch.")
}

fn allowed_extra_args(arguments: &[String], environment: &Environment) -> Result<Vec<Word<'static>>, Error> {
    let words: Vec<Word> = arguments.iter().cloned().map(Word::from).collect();
    let mut command = Command::default();
    Reader::new(&mut command, &environment.working_dir, Path::new("")).read_clang(&words);
    let with_nul = arguments.iter().find(|argument| argument.contains('\0')).cloned();
    match command.first_dropped.or(command.unsupported).or(with_nul) {
        Some(argument) => Err(Error::RefusedArgument(argument)),
        None => Ok(words),
    }
}
