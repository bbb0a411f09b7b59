//! Checks that a unit, parsed on top of a precompiled header, means what it would have meant without.
//!
//! The header may hold files that the unit never includes, or includes later or in another order. A segment can tell
//! only through what it takes from those before it: macros, pragmas, open braces, declarations, and the files that its
//! includes name. If the first segment in the unit's own order got what it should have, it has left what it should
//! have, and so on to the last. Anything else is a misfit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::architectures::Distinctions;
use super::macros::{self, Identifiers};
use super::manifest::Manifest;
use super::names::{self, Conflict};
use super::order::Order;
use super::pragmas;
use crate::cache::{Input, Seen};
use crate::facts::{File, FileId, RecoveredError, SegmentId, SegmentNames, Trace};
use crate::project::Unit;

/// A system folder with one of these holds an SDK or the C library.
const SIGNS_OF_TOOLCHAIN: [&str; 6] =
    ["crt/host_config.h", "cub/version.cuh", "cuda/std", "hip/amd_detail", "stdio.h", "thrust/version.h"];

/// The unit's system folders that are no part of the toolchain, each ending in a slash. Only the toolchain's headers
/// are trusted to work in any order.
pub fn library_folders(unit: &Unit) -> Vec<PathBuf> {
    let is_library = |folder: &&PathBuf| !SIGNS_OF_TOOLCHAIN.iter().any(|sign| folder.join(sign).exists());
    unit.system_dirs.iter().filter(is_library).filter_map(|folder| Some(folder.canonicalize().ok()?.join(""))).collect()
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Misfit {
    pub reason: String,
    /// No header built with the same flags can fit.
    pub by_flags: bool,
}

pub struct Fit<'a> {
    manifest: &'a Manifest,
    order: Order<'a>,
    identifiers: Identifiers<'a>,
    /// Those of the header that the unit includes.
    files: FxHashSet<FileId>,
    lookups: FxHashMap<PathBuf, Seen>,
}

fn misfit<T>(reason: String) -> Result<T, Misfit> {
    Err(Misfit { reason, by_flags: false })
}

impl<'a> Fit<'a> {
    /// Checks the preprocessor's part. `files` are those that the unit's `trace` numbers.
    pub fn new(manifest: &'a Manifest, unit: &Unit, files: &'a [Arc<File>], trace: &'a Trace) -> Result<Self, Misfit> {
        let order = Order::new(manifest, files, trace);
        if order.file(order.first_own) < manifest.files.len() {
            return misfit("the header holds the unit itself".to_owned());
        }
        let identifiers = Identifiers::new(&manifest.identifiers, &trace.identifiers, order.first_own);
        if let Some((segment, name)) = macros::first_misread(&order, &identifiers) {
            let reason = format!("{} would see another macro `{name}`, or none", order.path(segment));
            return Err(Misfit { reason, by_flags: order.rank(segment) < Some(order.from_flags) });
        }
        if let Some(segment) = pragmas::first_misread(&order) {
            return misfit(format!("{} would be read under other pragmas", order.path(segment)));
        }
        if let Some(segment) = order.displaced {
            return misfit(format!("{} is included inside a declaration", order.path(segment)));
        }
        let shared = order.included.iter().filter(|segment| **segment < order.first_own);
        let files = shared.map(|segment| order.file(*segment)).collect();
        let mut fit = Self { manifest, order, identifiers, files, lookups: FxHashMap::default() };
        fit.check_search(unit)?;
        Ok(fit)
    }

    /// Checks Sema's part, once the facts are known.
    pub fn check_names(&self, own: &[SegmentNames]) -> Result<(), Misfit> {
        let all: Vec<&SegmentNames> = self.manifest.names.iter().chain(own).collect();
        let path = |segment: SegmentId| self.order.path(segment);
        match names::first_conflict(&self.order, &all) {
            None => Ok(()),
            Some(Conflict::Extra { reader, declarer }) => {
                misfit(format!("{} would use {} without including it first", path(reader), path(declarer)))
            }
            Some(Conflict::Missing { reader, declarer }) => {
                misfit(format!("{} would miss a declaration of {}", path(reader), path(declarer)))
            }
            Some(Conflict::ExtraNamespace(segment)) => {
                misfit(format!("{} would use a namespace without including it first", path(segment)))
            }
            Some(Conflict::LateSpecialization(segment)) => {
                misfit(format!("{} specializes a template that the header has instantiated", path(segment)))
            }
        }
    }

    /// The unit's own folders must give each include the file that the header's did.
    fn check_search(&mut self, unit: &Unit) -> Result<(), Misfit> {
        let manifest = self.manifest;
        let (quote_dirs, include_dirs) = &manifest.folders;
        if (quote_dirs, include_dirs) == (&unit.quote_dirs, &unit.include_dirs) {
            return Ok(());
        }
        let segments = self.order.included.iter().filter_map(|segment| manifest.segments.get(*segment));
        let spellings: BTreeSet<&String> = segments
            .flat_map(|segment| segment.include.iter().map(|include| &include.spelling).chain(&segment.looks_for))
            .collect();
        for name in spellings {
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

    pub fn distinctions(&self) -> Distinctions {
        let mut distinctions = Distinctions::default();
        for &id in &self.order.included {
            distinctions
                .add(self.order.segments[id], |name| self.identifiers.spellings[self.identifiers.get(id, name)]);
        }
        distinctions
    }

    pub fn roots(&self) -> Vec<u64> {
        self.manifest.roots.iter().filter(|(file, _)| self.files.contains(file)).map(|(_, saved)| *saved).collect()
    }

    fn included_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().map(|file| &*self.manifest.files[*file])
    }

    /// Checks an error that involves these files, such as a second definition of something in one of them.
    pub fn check_error<'f>(&self, mut involved: impl Iterator<Item = &'f File>) -> Result<(), Misfit> {
        let is_extra = |file: &&File| {
            self.manifest.files.iter().any(|it| it.path == file.path)
                && self.included_files().all(|it| it.path != file.path)
        };
        involved.find(is_extra).map_or(Ok(()), |file| misfit(format!("it clashes with {}", file.path.display())))
    }

    pub fn recovered_errors(&self) -> impl Iterator<Item = RecoveredError> {
        let paths: FxHashSet<&Path> = self.included_files().map(|file| file.path.as_path()).collect();
        self.manifest
            .recovered_errors
            .iter()
            .filter(move |recovered_error| paths.contains(&*recovered_error.location.file.path))
            .cloned()
    }

    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.included_files().filter(|file| !file.system).map(|file| file.path.clone())
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let contents = self.manifest.users_inputs.iter().filter(|(file, _)| self.files.contains(file));
        contents
            .map(|(_, input)| input.clone())
            .chain(self.lookups.iter().map(|(path, seen)| Input { path: path.clone(), seen: seen.clone() }))
    }
}
