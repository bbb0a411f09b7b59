//! What a precompiled header holds, and what its files have taken from each other.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::{Input, Seen};
use crate::dataflow::reachable;
use crate::facts::{Facts, File, FileId, Include, RecoveredError, Segment, SegmentNames, Trace};
use crate::project::Unit;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub files: Vec<Arc<File>>,
    /// With spaces between them.
    pub identifiers: String,
    pub segments: Vec<Segment>,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
    /// By segment.
    pub names: Vec<SegmentNames>,
    /// The `-iquote` and `-I` folders that it was built with.
    pub folders: (Vec<PathBuf>, Vec<PathBuf>),
    /// The definitions that matter even if unused, each with its file.
    pub roots: Vec<(FileId, u64)>,
    pub recovered_errors: Vec<RecoveredError>,
    /// The contents of the user's files. A unit depends on just those that it includes.
    pub users_inputs: Vec<(FileId, Input)>,
}

impl Manifest {
    pub fn new(unit: &Unit, facts: &Facts, trace: Trace, names: Vec<SegmentNames>) -> Self {
        Self {
            files: facts.files.clone(),
            identifiers: trace.identifiers.join(" "),
            segments: trace.segments,
            counter: trace.counter,
            names,
            folders: (unit.quote_dirs.clone(), unit.include_dirs.clone()),
            roots: Vec::new(),
            recovered_errors: facts.recovered_errors.clone(),
            users_inputs: Vec::new(),
        }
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

    /// The names, as the plan's lines spell them, of the headers that lead to these files.
    pub fn headers_leading_to(&self, goals: &[FileId]) -> Vec<String> {
        let mut includes: Vec<Vec<&Include>> = vec![Vec::new(); self.files.len()];
        self.segments.iter().for_each(|segment| includes[segment.file].extend(&segment.include));
        let closure =
            |start: FileId| reachable([start], |file, next| next.extend(includes[*file].iter().map(|it| it.file)));
        let prelude = closure(0);
        let leads_there = |header: FileId| closure(header).difference(&prelude).any(|file| goals.contains(file));
        let tops = self.segments.first().into_iter().flat_map(|main| &includes[main.file]);
        tops.filter(|top| leads_there(top.file)).map(|top| top.spelling.clone()).collect()
    }
}
