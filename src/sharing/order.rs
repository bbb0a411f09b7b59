//! The order in which a unit would have read its segments without the precompiled header.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::manifest::Manifest;
use crate::facts::{File, FileId, Segment, SegmentId, Trace};

/// In every trace, the command line's macros follow the empty start of the main file.
const COMMAND_LINE: SegmentId = 1;

/// The header's segments and then the unit's. Their numbers are the order in which they really were read.
pub struct Order<'a> {
    pub segments: Vec<&'a Segment>,
    /// The first of the unit's own.
    pub first_own: SegmentId,
    /// The segments that the unit includes, in the order in which it does.
    pub included: Vec<SegmentId>,
    /// How many of those come from the command line.
    pub from_flags: usize,
    /// One that was read in the middle of a declaration or inside braces, or that the unit includes there, not both.
    pub displaced: Option<SegmentId>,
    ranks: Vec<Option<usize>>,
    /// The header's files, and then the others of the unit.
    files: Vec<&'a File>,
    own_files: Vec<FileId>,
    /// For a segment that ends in an include: the next one of its file.
    resumes: Vec<SegmentId>,
    /// By file: where it was first entered.
    first_entries: FxHashMap<FileId, SegmentId>,
}

impl<'a> Order<'a> {
    pub fn new(manifest: &'a Manifest, own_files: &'a [Arc<File>], own: &'a Trace) -> Self {
        let mut files: Vec<&File> = manifest.files.iter().map(|file| &**file).collect();
        let by_path: FxHashMap<_, FileId> =
            files.iter().zip(0..).map(|(file, id)| (file.path.as_os_str(), id)).collect();
        let number = |file: &'a Arc<File>| {
            by_path.get(file.path.as_os_str()).copied().unwrap_or_else(|| {
                files.push(file);
                files.len() - 1
            })
        };
        let own_files = own_files.iter().map(number).collect();
        let segments: Vec<&Segment> = manifest.segments.iter().chain(&own.segments).collect();
        let mut order = Self {
            first_own: manifest.segments.len(),
            included: Vec::new(),
            from_flags: 0,
            displaced: None,
            ranks: vec![None; segments.len()],
            resumes: resumes(&segments),
            first_entries: FxHashMap::default(),
            segments,
            files,
            own_files,
        };
        for id in 0..order.segments.len() {
            if let Some(include) = order.segments[id].include.as_ref().filter(|include| !include.is_skipped) {
                order.first_entries.entry(order.file_in(id, include.file)).or_insert(id + 1);
            }
        }
        order.replay();
        order
    }

    /// None if the unit does not include it.
    pub fn rank(&self, segment: SegmentId) -> Option<usize> {
        self.ranks[segment]
    }

    /// A file of the header has the number that it has there.
    pub fn file(&self, segment: SegmentId) -> FileId {
        self.file_in(segment, self.segments[segment].file)
    }

    pub fn path(&self, segment: SegmentId) -> std::path::Display<'a> {
        match self.file(segment) {
            0 if segment + 1 == self.first_own || segment + 1 == self.segments.len() => {
                Path::new("a template").display()
            }
            0 => Path::new("the command line").display(),
            file => self.files[file].path.display(),
        }
    }

    fn file_in(&self, segment: SegmentId, file: FileId) -> FileId {
        if segment < self.first_own { file } else { self.own_files[file] }
    }

    fn replay(&mut self) {
        // The unit's own `-D` flags stand before the forced includes, which the header has.
        self.add(COMMAND_LINE);
        self.add(self.first_own + COMMAND_LINE);
        self.read_on_from(COMMAND_LINE);
        self.from_flags = self.included.len();
        let main = self.resumes[self.first_own];
        self.add(main);
        self.read_on_from(main);
        self.add(self.segments.len() - 1);
    }

    fn add(&mut self, segment: SegmentId) {
        self.ranks[segment] = Some(self.included.len());
        self.included.push(segment);
    }

    /// From the end of a segment to the end of its file.
    fn read_on_from(&mut self, mut segment: SegmentId) {
        while self.segments[segment].include.is_some() && self.resumes[segment] < self.segments.len() {
            self.include(segment);
            segment = self.resumes[segment];
            self.add(segment);
        }
    }

    fn include(&mut self, includer: SegmentId) {
        let Some(include) = &self.segments[includer].include else { return };
        let own_entry = (!include.is_skipped).then_some(includer + 1);
        // A guard that the preprocessor does not recognise has the file entered again, for nothing. The toolchain's
        // files may also leave out what an earlier entry has declared.
        let builds_on_first = own_entry.is_none_or(|entry| self.is_empty(entry) || self.segments[entry].is_toolchain);
        let first_entry = self.first_entries.get(&self.file_in(includer, include.file)).copied();
        for entry in first_entry.filter(|_| builds_on_first).into_iter().chain(own_entry) {
            if self.ranks[entry].is_some() {
                continue;
            }
            let was_nested = self.segments[entry - 1].include.as_ref().is_some_and(|include| include.is_nested);
            let has_moved = entry != includer + 1;
            if has_moved && (was_nested || include.is_nested) && !self.segments[entry].is_toolchain {
                self.displaced.get_or_insert(entry);
            }
            self.add(entry);
            self.read_on_from(entry);
        }
    }

    fn is_empty(&self, entry: SegmentId) -> bool {
        let Segment { has_code, writes, include, .. } = self.segments[entry];
        !has_code && writes.is_empty() && include.is_none()
    }
}

fn resumes(segments: &[&Segment]) -> Vec<SegmentId> {
    let (mut resumes, mut open) = (vec![segments.len(); segments.len()], Vec::new());
    for (id, segment) in segments.iter().enumerate() {
        match &segment.include {
            Some(include) if include.is_skipped => resumes[id] = id + 1,
            Some(_) => open.push(id),
            None => open.pop().into_iter().for_each(|includer| resumes[includer] = id + 1),
        }
    }
    resumes
}
