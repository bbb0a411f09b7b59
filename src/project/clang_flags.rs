//! Reads the flags of GCC, Clang and hipcc.

use std::path::{Path, PathBuf};
use std::slice::Iter;

use super::architecture::Architecture;
use super::command::{Command, CommandInput, ForcedFile};
use super::target_set::TargetSet;
use super::words::Word;
use super::{kept_flags, paths};

pub(super) type Rest<'a> = Iter<'a, Word<'a>>;

/// Options whose value may be glued on, as in `-Idir`.
const GLUED: [&str; 12] = [
    "-D",
    "-U",
    "-I",
    "-x",
    "-isystem",
    "-cxx-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "-isysroot",
    "-o",
];

/// Options whose value follows `=` or is the next word.
const VALUED: &str = "--define-macro --undefine-macro --include-directory --include-directory-after --include \
    --imacros --language --std --sysroot -target --target --offload-arch --cuda-gpu-arch --amdgpu-target \
    --no-offload-arch --no-cuda-gpu-arch --rocm-path --hip-path --cuda-path --gcc-toolchain --gcc-install-dir";

/// Dropped together with the next word, which could pass for a flag or the source.
const DROPPED_WITH_VALUE: &str = "-MF -MT -MQ -MJ -mllvm -mmlir -Xlinker -Xassembler -Xanalyzer -Xcuda-ptxas \
    -Xcuda-fatbinary -Xoffload-linker -Xopenmp-target -include-pch -ivfsoverlay -vfsoverlay --config -load -plugin \
    -add-plugin -iprefix -iwithprefix -iwithprefixbefore -imultilib -dependency-file --serialize-diagnostics \
    -working-directory -resource-dir -wrapper -specs --param -dumpbase -dumpdir -B -L -l -u -z -T";

/// Adds one list of words to a command.
pub(super) struct Reader<'a> {
    pub command: &'a mut Command,
    pub directory: &'a Path,
    source_name: &'a str,
    /// Clang applies `-x` to the files after it.
    source_seen: bool,
}

impl<'a> Reader<'a> {
    pub fn new(command: &'a mut Command, directory: &'a Path, source: &'a Path) -> Self {
        Self { command, directory, source_name: paths::name(source), source_seen: false }
    }

    pub fn read_clang(&mut self, words: &[Word]) {
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            self.clang_option(word, &mut rest);
        }
    }

    pub fn clang_option(&mut self, word: &str, rest: &mut Rest) {
        if !word.starts_with('-') {
            self.source_seen |= paths::name(Path::new(word)) == self.source_name;
            self.command.note_dropped(word);
        } else if matches!(word, "-Xclang" | "-Xpreprocessor") {
            // An option and its value are passed on one by one.
            let mut passed: Vec<_> = rest.next().cloned().into_iter().collect();
            while let [next, value, ..] = rest.as_slice()
                && next == word
            {
                passed.push(value.clone());
                rest.nth(1);
            }
            self.read_passed_on(&passed);
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            self.read_passed_on(&list.split(',').map(Word::from).collect::<Vec<_>>());
        } else if word.starts_with("-Xarch_") {
            self.one_side_option(word, rest.next().map_or("", |value| value));
        } else if let Some((option, glued)) = option_with_value(word) {
            match glued.or_else(|| rest.next().map(|value| &**value)) {
                Some(value) if !value.is_empty() => self.valued_option(option, value),
                _ => self.command.note_dropped(word),
            }
        } else if !self.switch(word) {
            self.command.note_dropped(word);
            if kept_flags::lists(DROPPED_WITH_VALUE, word) {
                rest.next();
            }
        }
    }

    /// Goes through the allow-list like any flag, but is not passed on again: that would recurse without bound.
    fn read_passed_on(&mut self, words: &[Word]) {
        match words.iter().find(|word| word.starts_with("-X") || word.starts_with("-Wp,")) {
            Some(nested) => self.command.note_dropped(nested),
            None => self.read_clang(words),
        }
    }

    fn one_side_option(&mut self, side: &str, flag: &str) {
        let mut inner = Command::default();
        Reader::new(&mut inner, self.directory, Path::new("")).read_passed_on(&[flag.into()]);
        let include = inner.include_dirs.first().map(|dir| format!("-I{}", dir.display()));
        let device_mode = inner.gpu_flags.pop().filter(|flag| flag.starts_with("-m") && side == "-Xarch_device");
        match inner.macros.pop().or(include).or(device_mode) {
            Some(kept) if matches!(side, "-Xarch_host" | "-Xarch_device") => {
                self.command.gpu_flags.extend([side.to_owned(), kept]);
            }
            _ => self.command.note_dropped(&format!("{side} {flag}")),
        }
    }

    pub fn valued_option(&mut self, option: &str, value: &str) {
        let directory = self.directory;
        let path = || paths::absolute(directory, value);
        let forced = || ForcedFile { name: value.to_owned(), directory: directory.to_owned() };
        let command = &mut *self.command;
        match option {
            "-D" | "--define-macro" => command.add_macro("-D", value),
            "-U" | "--undefine-macro" => command.add_macro("-U", value),
            "-I" | "--include-directory" => push_new(&mut command.include_dirs, folder(directory, value)),
            "-isystem" => push_new(&mut command.system_dirs, folder(directory, value)),
            "-iquote" => push_new(&mut command.quote_dirs, folder(directory, value)),
            "-cxx-isystem" => push_new(&mut command.cxx_system_dirs, folder(directory, value)),
            "-idirafter" | "--include-directory-after" => push_new(&mut command.after_dirs, folder(directory, value)),
            "-include" | "--include" => command.forced_includes.push(forced()),
            "-imacros" | "--imacros" => command.macro_files.push(forced()),
            "-x" | "--language" if self.source_seen => {}
            "-x" | "--language" => command.input = CommandInput::by_name(value),
            "--offload-arch" | "--cuda-gpu-arch" | "--amdgpu-target" => {
                command.architectures.extend(value.split(',').filter_map(Architecture::parse));
                if value.split(',').any(|name| name == "native") {
                    command.target_set = Some(TargetSet::Native);
                }
            }
            "--no-offload-arch" | "--no-cuda-gpu-arch" => {
                let removed = Architecture::parse(value);
                command.architectures.retain(|kept| value != "all" && Some(*kept) != removed);
                if matches!(value, "all" | "native") {
                    command.target_set = None;
                }
            }
            "--rocm-path" | "--hip-path" => command.rocm_path = Some(path()),
            "--cuda-path" => command.cuda_path = Some(path()),
            // A database from another machine names folders that are not here.
            "--sysroot" | "-isysroot" if path().is_dir() => {
                command.flags.push(format!("--sysroot={}", path().display()));
            }
            "--gcc-toolchain" | "--gcc-install-dir" if path().is_dir() => {
                command.flags.push(format!("{option}={}", path().display()));
            }
            "-o" => command.note_output(directory, value),
            "--std" => self.flag(&format!("-std={value}")),
            "-target" | "--target" => self.flag(&format!("--target={value}")),
            _ => command.note_dropped(&format!("{option} {value}")),
        }
    }

    /// Adds a flag of one word, if it is allowed.
    pub fn flag(&mut self, word: &str) {
        if !self.switch(word) {
            self.command.note_dropped(word);
        }
    }

    /// Whether the word was understood.
    fn switch(&mut self, word: &str) -> bool {
        let command = &mut *self.command;
        match word {
            "-fgpu-rdc" | "-fcuda-rdc" => command.relocatable = true,
            "-fno-gpu-rdc" | "-fno-cuda-rdc" => command.relocatable = false,
            "-nogpuinc" | "-nocudainc" | "--no-offload-inc" => command.no_gpu_includes = true,
            "-cc1" => {
                command.is_not_a_compilation = true;
                return false;
            }
            "--hipstdpar" => command.standard_parallelism = true,
            _ if word.starts_with("-fopenmp-targets=") => {
                command.offloads_openmp |= !self.source_seen;
                return false;
            }
            _ if kept_flags::has_no_effect(word) => {}
            _ if kept_flags::is_for_gpu(word) => command.gpu_flags.push(word.to_owned()),
            _ => {
                let Some(kept) = kept_flags::general(word) else { return false };
                command.flags.push(kept.to_owned());
                if word == "-Ofast" {
                    command.flags.push("-ffast-math".to_owned());
                }
            }
        }
        true
    }
}

/// The option that `word` starts with, and its value if the word holds that too.
fn option_with_value(word: &str) -> Option<(&str, Option<&str>)> {
    if let Some(option) = GLUED.into_iter().find(|option| word.starts_with(option)) {
        let glued = &word[option.len()..];
        // `-include-pch` and `-isystem-after` are other options.
        return (!glued.starts_with('-')).then_some((option, Some(glued).filter(|glued| !glued.is_empty())));
    }
    let (option, value) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
    let may_be_valued = option.starts_with("--") || option == "-target";
    (may_be_valued && kept_flags::lists(VALUED, option)).then_some((option, value))
}

/// A leading `=` stands for the system root.
fn folder(directory: &Path, value: &str) -> PathBuf {
    paths::absolute(directory, value.strip_prefix('=').unwrap_or(value))
}

/// The preprocessor ignores a repeated folder. Comparing bytes is much faster than comparing components.
fn push_new(folders: &mut Vec<PathBuf>, folder: PathBuf) {
    if !folders.iter().rev().take(256).any(|known| known.as_os_str() == folder.as_os_str()) {
        folders.push(folder);
    }
}
