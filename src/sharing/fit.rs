//! Checks that a unit, parsed on top of a precompiled header, means what it would have meant without.
//!
//! The header may hold files that the unit never includes, or includes later or in another order. So the unit's
//! includes are replayed over the manifest, and whatever could tell the difference is a misfit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use crate::analysis::directives;
use crate::cache::{Input, Seen};
use crate::facts::{Event, EventKind, Facts, File, FileId, Objection};
use crate::project::Unit;

#[derive(Debug, Serialize, Deserialize)]
pub struct Misfit {
    pub reason: String,
    /// No header built with the same flags can fit.
    pub by_flags: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unseen,
    Open,
    Done,
}

pub struct Fit<'a> {
    manifest: &'a Manifest,
    by_path: FxHashMap<&'a std::ffi::OsStr, FileId>,
    progress: Vec<Progress>,
    /// Words that the unit has given a meaning so far, and whether a system header could pick that up.
    words: Vec<(&'a str, bool)>,
    lookups: FxHashMap<PathBuf, Seen>,
}

fn misfit<T>(reason: String) -> Result<T, Misfit> {
    Err(Misfit { reason, by_flags: false })
}

impl<'a> Fit<'a> {
    pub fn new(manifest: &'a Manifest, unit: &Unit, facts: &Facts, events: &'a [Event]) -> Result<Self, Misfit> {
        let by_path = manifest.files.iter().enumerate().skip(1).map(|(id, file)| (file.path.as_os_str(), id)).collect();
        let progress = vec![Progress::Unseen; manifest.files.len()];
        let mut fit = Self { manifest, by_path, progress, words: Vec::new(), lookups: FxHashMap::default() };
        let events = events.iter().filter(|event| event.kind != EventKind::Defines || manifest.may_have(&event.name));
        let from_flags = events.clone().filter(|event| event.kind == EventKind::Defines && event.within == 0);
        fit.words.extend(from_flags.map(|event| (event.name.as_str(), true)));
        fit.enter(0).map_err(|misfit| Misfit { by_flags: true, ..misfit })?;
        if unit.file.canonicalize().is_ok_and(|main| fit.by_path.contains_key(main.as_os_str())) {
            return misfit("the header holds the unit itself".to_owned());
        }
        for event in events {
            let (within, shared) =
                (&facts.files[event.within], fit.by_path.get(facts.files[event.file].path.as_os_str()).copied());
            match (event.kind, shared) {
                (EventKind::Includes, Some(file)) => fit.enter(file)?,
                (EventKind::Reads, _) if event.equal_in.iter().any(|file| fit.has(&facts.files[*file])) => {}
                (EventKind::Reads, Some(file)) => fit.require(file, &within.path)?,
                (EventKind::Defines, _) => fit.words.push((&event.name, true)),
                (EventKind::Overloads, _) => fit.words.push((&event.name, false)),
                _ => {}
            }
        }
        fit.check_search(unit)?;
        Ok(fit)
    }

    fn is_included(&self, file: FileId) -> bool {
        self.progress[file] != Progress::Unseen
    }

    /// The header holds the file, and the unit has included it by now.
    fn has(&self, file: &File) -> bool {
        self.by_path.get(file.path.as_os_str()).is_some_and(|id| self.is_included(*id))
    }

    fn require(&self, file: FileId, by: &Path) -> Result<(), Misfit> {
        match self.progress[file] {
            Progress::Unseen => misfit(format!(
                "{} would use {} without including it first",
                by.display(),
                self.manifest.files[file].path.display()
            )),
            _ => Ok(()),
        }
    }

    fn enter(&mut self, id: FileId) -> Result<(), Misfit> {
        if self.is_included(id) {
            return Ok(());
        }
        self.progress[id] = Progress::Open;
        let file = &self.manifest.files[id];
        let mut words = self.words.iter().filter(|(_, is_macro)| *is_macro || !file.system).peekable();
        if words.peek().is_some() {
            let text = crate::project::read_source(&file.path);
            if let Some((word, _)) = words.find(|(word, _)| directives::mentions(&text, word)) {
                return misfit(format!("`{word}` is defined before {}, which has that word", file.path.display()));
            }
        }
        for &(kind, other, ref equal_in) in &self.manifest.events[id] {
            match kind {
                EventKind::Includes => self.enter(other)?,
                EventKind::Reads if equal_in.iter().any(|file| self.is_included(*file)) => {}
                EventKind::Reads => self.require(other, &file.path)?,
                EventKind::Lacks if self.progress[other] == Progress::Done => {
                    return misfit(format!(
                        "{} would see a macro of {}",
                        file.path.display(),
                        self.manifest.files[other].path.display()
                    ));
                }
                _ => {}
            }
        }
        self.progress[id] = Progress::Done;
        Ok(())
    }

    fn included(&self) -> impl Iterator<Item = FileId> {
        (0..self.progress.len()).filter(|file| self.is_included(*file))
    }

    /// The unit's own folders must give each include the file that the header's did.
    fn check_search(&mut self, unit: &Unit) -> Result<(), Misfit> {
        let (quote_dirs, include_dirs) = &self.manifest.folders;
        if (quote_dirs, include_dirs) == (&unit.quote_dirs, &unit.include_dirs) {
            return Ok(());
        }
        let manifest = self.manifest;
        for name in self.included().flat_map(|file| &manifest.spellings[file]).collect::<Vec<_>>() {
            for (theirs, own) in [(quote_dirs, &unit.quote_dirs), (include_dirs, &unit.include_dirs)] {
                if self.find(theirs, name) != self.find(own, name) {
                    return misfit(format!("its folders give another `{name}`"));
                }
            }
        }
        Ok(())
    }

    fn find(&mut self, folders: &[PathBuf], name: &str) -> Option<PathBuf> {
        let mut look = |path: PathBuf| self.lookups.entry(path).or_insert_with_key(|path| Seen::kind(path)).clone();
        let first_part = name.split('/').next().unwrap_or(name);
        let folder = folders
            .iter()
            .find(|folder| look(folder.join(first_part)) != Seen::Missing && look(folder.join(name)) == Seen::File)?;
        folder.join(name).canonicalize().ok()
    }

    /// Once the facts are known: none may come from a file that the unit does not include.
    pub fn check_uses(&self, facts: &Facts, events: &[Event]) -> Result<(), Misfit> {
        let is_absent = |file: &Arc<File>| {
            !file.system && self.by_path.get(file.path.as_os_str()).is_some_and(|id| !self.is_included(*id))
        };
        let absent: Vec<bool> = facts.files.iter().map(is_absent).collect();
        let chosen = events
            .iter()
            .filter(|event| event.kind == EventKind::ReliesOn)
            .map(|event| (event.file, "a specialization"));
        let symbols = facts.symbols.iter().map(|symbol| (symbol.place.0, symbol.name.as_str()));
        let constants = facts.constants.iter().map(|constant| (constant.place.0, constant.name.as_str()));
        match chosen.chain(symbols).chain(constants).find(|(file, _)| absent[*file]) {
            Some((file, what)) => misfit(format!(
                "it would get {what} from {}, which it does not include",
                facts.files[file].path.display()
            )),
            None => Ok(()),
        }
    }

    pub fn roots(&self) -> Vec<u64> {
        self.manifest.roots.iter().filter(|(file, _)| self.is_included(*file)).map(|(_, saved)| *saved).collect()
    }

    pub fn objections(&self) -> impl Iterator<Item = Objection> {
        self.manifest.objections.iter().filter(|objection| self.has(&objection.site.file)).cloned()
    }

    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.included().map(|file| &self.manifest.files[file]).filter(|file| !file.system).map(|file| file.path.clone())
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let contents = self.manifest.users_inputs.iter().filter(|(file, _)| self.is_included(*file));
        contents
            .map(|(_, input)| input.clone())
            .chain(self.lookups.iter().map(|(path, seen)| Input { path: path.clone(), seen: seen.clone() }))
    }
}
