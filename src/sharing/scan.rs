//! Follows the includes of the user's own files, far faster than a preprocessor and less exactly.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::condition::{self, Macros};
use crate::analysis::directives::{self, Directive};
use crate::project::{Compiler, Language, Unit};
use crate::sync::Memo;

const DEEPEST_INCLUDE: usize = 200;

pub struct ScannedFile {
    /// With symbolic links resolved.
    pub path: PathBuf,
    pub text: Vec<u8>,
    pub directives: Vec<Directive>,
    /// Including it twice is like including it once.
    pub is_guarded: bool,
}

impl ScannedFile {
    /// A plan names it by its whole path, after which `#include_next` would search other folders.
    fn can_stand_alone(&self) -> bool {
        self.is_guarded && !self.directives.iter().any(|directive| directive.name == "include_next")
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Header {
    Users(PathBuf),
    /// As it is spelled.
    System(String),
}

/// One include of a unit, with those that it leads to.
pub struct Inclusion {
    pub header: Header,
    /// It could stand at the top of a file as well.
    pub is_movable: bool,
    pub inner: Vec<Inclusion>,
}

#[derive(Default)]
pub struct Scanner {
    sources: Memo<OsString, Option<Arc<ScannedFile>>>,
}

/// The name, and whether it is quoted. None if a macro gives it.
fn spelling(directive: &Directive) -> Option<(&str, bool)> {
    let quoted = directive.rest.strip_prefix('"').and_then(|rest| rest.split_once('"')).map(|(name, _)| (name, true));
    quoted.or_else(|| Some((directive.rest.strip_prefix('<')?.split_once('>')?.0, false)))
}

fn is_include(directive: &Directive) -> bool {
    matches!(directive.name.as_str(), "include" | "include_next" | "import")
}

impl Scanner {
    pub fn source(&self, path: &Path) -> Option<Arc<ScannedFile>> {
        self.sources.get(path.as_os_str(), || {
            let real = path.is_file().then(|| path.canonicalize().ok())??;
            if real != path {
                return self.source(&real);
            }
            let text = std::fs::read(path).ok()?;
            let directives = directives::scan(&text);
            let is_once = directives.iter().any(|directive| directive.name == "pragma" && directive.rest == "once");
            Some(Arc::new(ScannedFile {
                path: real,
                is_guarded: is_once || directives::has_guard_macro(&directives),
                text,
                directives,
            }))
        })
    }

    /// Every file that an include could mean, the likeliest first, each by the path that it is found under.
    fn candidates<'a>(
        &'a self,
        unit: &'a Unit,
        includer: &'a Path,
        (name, quoted): (&'a str, bool),
        system: bool,
    ) -> impl Iterator<Item = (PathBuf, Arc<ScannedFile>)> {
        let near =
            includer.parent().into_iter().chain(unit.quote_dirs.iter().map(PathBuf::as_path)).filter(move |_| quoted);
        let far = unit.include_dirs.iter().chain(unit.system_dirs.iter().filter(move |_| system)).map(PathBuf::as_path);
        near.chain(far)
            .map(move |folder| folder.join(name))
            .filter_map(|path| self.source(&path).map(|source| (path, source)))
    }

    /// Every file of the user's that the unit may read, whatever the conditions, and whether that is surely all.
    pub fn reachable(&self, unit: &Unit, with_system_dirs: bool) -> (Vec<Arc<ScannedFile>>, bool) {
        let starts = unit.forced_includes.iter().chain([&unit.file]);
        let mut pending: Vec<(PathBuf, Arc<ScannedFile>)> =
            starts.filter_map(|path| Some((path.clone(), self.source(path)?))).collect();
        let (mut seen, mut sources, mut is_complete) = (FxHashSet::default(), Vec::new(), true);
        while let Some((path, source)) = pending.pop() {
            if !seen.insert(Arc::as_ptr(&source)) {
                continue;
            }
            for directive in source.directives.iter().filter(|directive| is_include(directive)) {
                let wanted = if directive.name == "include_next" { usize::MAX } else { 1 };
                match spelling(directive) {
                    Some(name) => pending.extend(self.candidates(unit, &path, name, with_system_dirs).take(wanted)),
                    None => is_complete = false,
                }
            }
            sources.push(source);
        }
        (sources, is_complete)
    }

    /// The includes that the unit is likely to act on, each the first time.
    pub fn inclusions(&self, unit: &Unit) -> Vec<Inclusion> {
        let mut walk = Walk { scanner: self, unit, macros: predefined(unit), seen: FxHashSet::default() };
        // Forced includes are part of every precompiled header, but their macros matter.
        let mut last = Vec::new();
        for path in unit.forced_includes.iter().chain([&unit.file]) {
            last = self.source(path).map_or_else(Vec::new, |source| walk.enter(path, &source, 0));
        }
        last
    }
}

fn predefined(unit: &Unit) -> Macros {
    let language: &[&str] = match (unit.language, unit.compiler) {
        (Language::Hip, _) => &["__HIP__", "__HIPCC__", "__HIP_PLATFORM_AMD__"],
        (Language::Cuda, Compiler::Clang) => &["__CUDA__", "__CUDACC__"],
        (Language::Cuda, _) => &["__CUDA__", "__CUDACC__", "__NVCC__"],
        (Language::Cxx, _) => &[],
    };
    let names =
        ["__cplusplus", "__clang__", "__GNUC__", "__linux__", "__unix__", "__has_include"].iter().chain(language);
    let mut macros: Macros = names.map(|name| ((*name).to_owned(), Some(1))).collect();
    for definition in unit.flags.iter().chain(&unit.macros).filter_map(|flag| flag.strip_prefix("-D")) {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        macros.insert(name.to_owned(), value.parse().ok());
    }
    macros
}

struct Walk<'a> {
    scanner: &'a Scanner,
    unit: &'a Unit,
    macros: Macros,
    seen: FxHashSet<Header>,
}

impl Walk<'_> {
    fn enter(&mut self, path: &Path, source: &ScannedFile, depth: usize) -> Vec<Inclusion> {
        let mut inclusions = Vec::new();
        // For each open `#if`: whether this arm is taken, and whether a later one can be.
        let mut arms: Vec<(bool, bool)> = Vec::new();
        for directive in &source.directives {
            let first_word = directives::words(&directive.rest).next().unwrap_or_default();
            let arm =
                |truth: Option<bool>, is_open: bool| (is_open && truth == Some(true), is_open && truth == Some(false));
            let is_taken = arms.last().is_none_or(|(taken, _)| *taken);
            match directive.name.as_str() {
                "if" => arms.push(arm(condition::evaluate(&directive.rest, &self.macros), is_taken)),
                "ifdef" => arms.push(arm(condition::is_defined(first_word, &self.macros), is_taken)),
                "ifndef" => {
                    arms.push(arm(condition::is_defined(first_word, &self.macros).map(|defined| !defined), is_taken))
                }
                name @ ("elif" | "else") => {
                    let truth =
                        if name == "else" { Some(true) } else { condition::evaluate(&directive.rest, &self.macros) };
                    arms.last_mut().into_iter().for_each(|last| *last = arm(truth, last.1));
                }
                "endif" => drop(arms.pop()),
                "define" if is_taken => {
                    let value = directive.rest.get(first_word.len()..).and_then(|value| value.trim().parse().ok());
                    self.macros.insert(first_word.to_owned(), value);
                }
                "undef" if is_taken => drop(self.macros.remove(first_word)),
                "include" if is_taken && depth < DEEPEST_INCLUDE => {
                    inclusions.extend(self.include(path, directive, depth))
                }
                _ => {}
            }
        }
        inclusions
    }

    fn include(&mut self, includer: &Path, directive: &Directive, depth: usize) -> Option<Inclusion> {
        let name = spelling(directive)?;
        let is_library = crate::project::LIBRARY_PREFIXES.iter().any(|prefix| name.0.starts_with(prefix));
        let found = self.scanner.candidates(self.unit, includer, name, false).next().filter(|_| !is_library);
        let header = found
            .as_ref()
            .map_or_else(|| Header::System(name.0.to_owned()), |(_, source)| Header::Users(source.path.clone()));
        self.seen.insert(header.clone()).then(|| Inclusion {
            header,
            is_movable: !directive.nested && found.as_ref().is_none_or(|(_, source)| source.can_stand_alone()),
            inner: found
                .filter(|_| !directive.nested)
                .map_or_else(Vec::new, |(path, source)| self.enter(&path, &source, depth + 1)),
        })
    }
}
