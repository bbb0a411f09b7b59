//! Reads nvcc's flags with nvcc's grammar: Clang would accept several of them with another meaning.

use std::path::PathBuf;

use super::architecture::Architecture;
use super::clang_flags::{Reader, Rest};
use super::command::CommandInput;
use super::driver::Driver;
use super::target_set::TargetSet;
use super::words::{self, Word};
use super::{kept_flags, paths};

/// Dropped together with a value that may itself look like a flag. Other values are dropped as stray words.
const DROPPED_WITH_VALUE: &str = "Xptxas ptxas-options Xnvlink nvlink-options Xlinker linker-options Xarchive \
    archive-options Xcudafe Xfatbin Xcicc run-args odir output-directory MF dependency-output MT \
    dependency-target-name";

/// nvcc's own options that would read as a host compiler's.
const DROPPED_ALONE: &str = "objtemp optix-ir opt-info Ofc";

impl Reader<'_> {
    pub fn read_nvcc(&mut self, words: &[Word], driver: Driver) {
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            if let Some(definition) = word.strip_prefix("-D").filter(|definition| !definition.is_empty()) {
                self.nvcc_macros("-D", definition.trim_start_matches('='), driver);
            } else if word.starts_with('-') {
                self.nvcc_option(word, &mut rest, driver);
            }
        }
    }

    fn nvcc_option(&mut self, word: &str, rest: &mut Rest, driver: Driver) {
        let option = word.trim_start_matches('-');
        let (name, glued) = match option.split_at_checked(1) {
            Some((letter @ ("I" | "U"), value)) if !value.is_empty() => (letter, Some(value.trim_start_matches('='))),
            _ => option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value))),
        };
        let mut value = || glued.or_else(|| rest.next().map(|value| &**value)).unwrap_or_default();
        let command = &mut *self.command;
        match name {
            "D" | "define-macro" => self.nvcc_macros("-D", value(), driver),
            "U" | "undefine-macro" => self.nvcc_macros("-U", value(), driver),
            "I" | "include-path" => self.nvcc_paths("-I", value()),
            "isystem" | "system-include" => self.nvcc_paths("-isystem", value()),
            "include" | "pre-include" => self.nvcc_paths("-include", value()),
            "x" => command.input = CommandInput::by_name(value()),
            "std" => self.flag(&format!("-std={}", value().replace("gnu++", "c++"))),
            "O" if glued.is_none() && driver == Driver::NvccWrapper => self.flag("-O"),
            "O" | "optimize" => self.flag(&format!("-O{}", value())),
            "ftemplate-depth" => self.flag(&format!("-ftemplate-depth={}", value())),
            "noeh" | "no-exceptions" => self.flag("-fno-exceptions"),
            // Unlike `-gencode`, it replaces an earlier one.
            "arch" | "gpu-architecture" => {
                let name = value();
                command.target_set = TargetSet::parse(name);
                let earlier = std::mem::replace(&mut command.sole_architecture, Architecture::parse(name));
                let position = command.architectures.iter().position(|known| Some(*known) == earlier);
                position.into_iter().for_each(|position| _ = command.architectures.remove(position));
                command.architectures.extend(command.sole_architecture);
            }
            // `arch=` sets `__CUDA_ARCH__`; `code=` only says what the binary holds.
            "gencode" | "generate-code" => {
                let virtual_architectures =
                    value().split([',', '"', ' ']).filter_map(|part| part.strip_prefix("arch="));
                command.architectures.extend(virtual_architectures.filter_map(Architecture::parse));
            }
            "rdc" | "relocatable-device-code" => command.relocatable = value() == "true",
            "dc" | "device-c" => command.relocatable = true,
            "dw" | "device-w" => command.relocatable = false,
            "extended-lambda" | "expt-extended-lambda" => command.extended_lambda = true,
            "expt-relaxed-constexpr" | "relaxed-constexpr" => command.relaxed_constexpr = true,
            "default-stream" => {
                if value() == "per-thread" {
                    command.flags.push("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1".to_owned());
                }
            }
            "G" | "device-debug" => command.gpu_flags.push("-D__CUDACC_DEBUG__".to_owned()),
            "ewp" | "extensible-whole-program" => command.gpu_flags.push("-D__CUDACC_EWP__".to_owned()),
            "ccbin" | "compiler-bindir" => {
                let compiler = value().trim_matches('"');
                let is_path = compiler.contains('/');
                command.host_compiler =
                    Some(if is_path { paths::absolute(self.directory, compiler) } else { PathBuf::from(compiler) });
            }
            "Xcompiler" | "compiler-options" => {
                let mut list = value().to_owned();
                // `-Xcompiler -isystem -Xcompiler dir` is one option.
                while let [next, more, ..] = rest.as_slice()
                    && next == word
                {
                    list.extend([",", more]);
                    rest.nth(1);
                }
                self.host_flags(&list);
            }
            // Bazel's wrapper: an nvcc option without its dashes.
            "nvcc_options" => {
                let option = value();
                if !option.contains("nvcc_options") {
                    self.nvcc_option(&format!("--{option}"), &mut [].iter(), driver);
                }
            }
            "o" | "output-file" => command.note_output(self.directory, value()),
            "host-only" => command.host_only = true,
            "dlink" | "device-link" | "lib" | "link" => command.is_not_a_compilation = true,
            _ if kept_flags::lists(DROPPED_WITH_VALUE, name) => command.note_dropped(value()),
            _ if kept_flags::lists(DROPPED_ALONE, name) => {}
            _ => self.clang_option(word, rest),
        }
    }

    fn nvcc_macros(&mut self, option: &str, list: &str, driver: Driver) {
        if memchr::memchr(b',', list.as_bytes()).is_none() {
            self.command.add_macro(option, list);
        } else if driver == Driver::NvccWrapper {
            // The wrapper escapes commas itself.
            self.command.add_macro(option, &list.replace("\\,", ","));
        } else {
            words::split_list(list).iter().for_each(|definition| self.command.add_macro(option, definition));
        }
    }

    fn nvcc_paths(&mut self, option: &str, list: &str) {
        if !list.is_empty() && memchr::memchr2(b',', b'"', list.as_bytes()).is_none() {
            return self.valued_option(option, list);
        }
        words::split_list(list).iter().for_each(|path| self.valued_option(option, path.trim_matches('"')));
    }

    /// nvcc joins the items into a shell command, so spaces split too.
    fn host_flags(&mut self, list: &str) {
        let line = words::split_list(list).join(" ");
        let input = self.command.input;
        self.read_clang(&words::split(&line).unwrap_or_default());
        self.command.input = input;
    }
}
