//! What a precompiled header holds, and what its files assume of each other.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::cache::{Input, Seen};
use crate::facts::{Event, EventKind, Facts, File, FileId, Objection};
use crate::project::Unit;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub files: Vec<Arc<File>>,
    /// By file, in order. File 0 has those of the command line, which every unit shares.
    pub events: Vec<Vec<(EventKind, FileId, Vec<FileId>)>>,
    /// By file, the names that it includes or looks for.
    pub spellings: Vec<Vec<String>>,
    /// The sorted hashes of all its identifiers. A macro of another name cannot change it.
    words: Vec<u32>,
    /// The `-iquote` and `-I` folders that it was built with.
    pub folders: (Vec<PathBuf>, Vec<PathBuf>),
    /// The definitions that matter even if unused, each with its file.
    pub roots: Vec<(FileId, u64)>,
    pub objections: Vec<Objection>,
    /// The contents of the user's files. A unit depends on just those that it includes.
    pub users_inputs: Vec<(FileId, Input)>,
}

fn hash(word: &str) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}

impl Manifest {
    pub fn new(unit: &Unit, facts: &Facts, all: Vec<Event>) -> Self {
        let mut events = vec![Vec::new(); facts.files.len()];
        let mut spellings = vec![Vec::new(); facts.files.len()];
        let lists = all.iter().filter(|event| event.kind == EventKind::Words);
        let mut words: Vec<u32> = lists.flat_map(|event| event.name.split(' ')).map(hash).collect();
        words.sort_unstable();
        for Event { kind, within, file, name, equal_in } in
            all.into_iter().filter(|event| event.kind != EventKind::Defines)
        {
            if matches!(kind, EventKind::Includes | EventKind::LooksFor) && !spellings[within].contains(&name) {
                spellings[within].push(name);
            }
            events[within].push((kind, file, equal_in));
        }
        let folders = (unit.quote_dirs.clone(), unit.include_dirs.clone());
        Self {
            files: facts.files.clone(),
            events,
            spellings,
            words,
            folders,
            roots: Vec::new(),
            objections: facts.objections.clone(),
            users_inputs: Vec::new(),
        }
    }

    pub fn may_have(&self, word: &str) -> bool {
        self.words.binary_search(&hash(word)).is_ok()
    }

    /// Returns the other inputs.
    pub fn take_users_inputs(&mut self, inputs: Vec<Input>) -> Vec<Input> {
        let users = self.files.iter().enumerate().filter(|(_, file)| !file.system);
        let users: FxHashMap<&PathBuf, FileId> = users.map(|(id, file)| (&file.path, id)).collect();
        let mut others = Vec::new();
        for input in inputs {
            let real = matches!(input.seen, Seen::Contents(_)).then(|| input.path.canonicalize().ok()).flatten();
            match real.and_then(|real| users.get(&real)) {
                Some(file) => self.users_inputs.push((*file, input)),
                None => others.push(input),
            }
        }
        others
    }

    fn includes(&self, file: FileId) -> impl Iterator<Item = FileId> {
        self.events[file].iter().filter(|(kind, ..)| *kind == EventKind::Includes).map(|(_, included, _)| *included)
    }

    /// The names, as the plan's lines spell them, of the headers that lead to these files.
    pub fn headers_leading_to(&self, main: FileId, goals: &[FileId]) -> Vec<String> {
        let leads_there = |header: FileId, prelude: &FxHashSet<FileId>| {
            self.closure(header).iter().any(|file| goals.contains(file) && !prelude.contains(file))
        };
        let prelude = self.closure(0);
        let tops = self.spellings[main]
            .iter()
            .filter_map(|name| Some((name, self.includes(main).find(|file| self.files[*file].path.ends_with(name))?)));
        tops.filter(|(_, file)| leads_there(*file, &prelude)).map(|(name, _)| name.clone()).collect()
    }

    fn closure(&self, start: FileId) -> FxHashSet<FileId> {
        let (mut found, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
        while let Some(file) = pending.pop() {
            pending.extend(self.includes(file).filter(|included| found.insert(*included)));
        }
        found
    }
}
