//! Splits a project over machines, and joins their results into those of a single run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use blake3::Hash;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::analyser::EncodedUnit;
use super::record::UnitResult;
use super::run::Run;
use super::select::{self, Selection};
use super::{Error, Progress, Request, link};
use crate::cache::{build_identity, digest};
use crate::finding::Outcome;
use crate::project::Unit;
use crate::sharing;

const MAGIC: &[u8] = b"hipcheck shard\n";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: NonZeroUsize,
    pub count: NonZeroUsize,
}

#[derive(Serialize, Deserialize)]
struct ShardFile {
    shard: Shard,
    /// Of every unit of the project, and of the settings that change findings.
    project: Hash,
    policy: Hash,
    /// The contents of the user's files, since a shard of an earlier run may still lie among the new ones.
    sources: BTreeMap<PathBuf, Hash>,
    /// Without its GPU units.
    selection: Selection,
    results: Vec<UnitResult>,
    plain_results: Vec<UnitResult>,
    /// For linking a unit with those of other shards.
    encoded: Vec<(Unit, EncodedUnit)>,
}

pub fn check_shard(request: &Request, shard: Shard, progress: &dyn Progress) -> Result<(Outcome, Vec<u8>), Error> {
    Run::with(request, progress, |run| {
        let mut selection = select::units(run)?;
        let mut units = std::mem::take(&mut selection.gpu);
        let project = digest(&(&units, &selection.plain));
        // Neighbours in this order have the same flags and folder, and so mostly the same headers.
        units.sort_by_cached_key(|unit| (sharing::pool_of(unit), unit.include_dirs.clone(), unit.macros.clone()));
        let bound = |index: usize| (units.len() as u128 * index as u128 / shard.count.get() as u128) as usize;
        let results = run.check_all(units[bound(shard.index.get() - 1)..bound(shard.index.get())].to_vec());
        let plain_results = link::plain_units_for(run, &results, &selection);
        let checked = results
            .iter()
            .chain(&plain_results)
            .filter_map(|result| Some((&result.unit, result.record.as_ref().ok()?)));
        let importers = checked.filter(|(_, record)| !record.alone.interface.imports.is_empty());
        let encoded =
            importers.filter_map(|(unit, record)| Some((unit.clone(), run.encoded(unit, record).ok()?))).collect();
        let outcome = Outcome {
            checked: results.iter().filter(|result| result.failure().is_none()).count(),
            failures: results.iter().filter_map(UnitResult::failure).chain(&selection.failures).cloned().collect(),
            remarks: selection.remarks.clone(),
            ..Outcome::default()
        };
        let (policy, sources) = (digest(&request.policy), sources_of(results.iter().chain(&plain_results)));
        let file = ShardFile { shard, project, policy, sources, selection, results, plain_results, encoded };
        Ok((outcome, encode(&file).map_err(|error| Error(format!("cannot encode the shard: {error}")))?))
    })
}

fn contents(path: &Path) -> Option<Hash> {
    path.is_file().then(|| std::fs::read(path).ok())?.map(|bytes| blake3::hash(&bytes))
}

fn sources_of<'a>(results: impl Iterator<Item = &'a UnitResult>) -> BTreeMap<PathBuf, Hash> {
    let paths: BTreeSet<&PathBuf> =
        results.flat_map(|result| &result.record).flat_map(|record| &record.sources).collect();
    paths.into_iter().filter_map(|path| Some((path.clone(), contents(path)?))).collect()
}

fn encode(file: &ShardFile) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new([MAGIC, build_identity().as_bytes()].concat(), flate2::Compression::fast());
    encoder.write_all(&postcard::to_stdvec(file).map_err(std::io::Error::other)?)?;
    encoder.finish()
}

fn read(path: &Path) -> Result<ShardFile, Error> {
    let problem = |what: &str| Error(format!("{} {what}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| problem(&format!("cannot be read: {error}")))?;
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| problem("is not a shard; `hipcheck --shard K/N` writes one"))?;
    let damaged = || problem("is damaged or cut off; run that shard again");
    let (identity, compressed) = rest.split_first_chunk::<{ blake3::OUT_LEN }>().ok_or_else(damaged)?;
    if build_identity() != *identity {
        return Err(problem("was written by another build of hipcheck; use one program for the shards and the merge"));
    }
    let mut payload = Vec::new();
    GzDecoder::new(compressed).read_to_end(&mut payload).map_err(|_| damaged())?;
    postcard::from_bytes(&payload).map_err(|_| damaged())
}

fn require_complete(request: &Request, files: &[ShardFile]) -> Result<(), Error> {
    let first = files.first().ok_or_else(|| Error("name the shard files to merge".to_owned()))?;
    let count = first.shard.count;
    if files.iter().any(|file| file.shard.count != count || file.project != first.project) {
        return Err(Error("the shards are not parts of one run: their counts, databases or paths differ".to_owned()));
    }
    if files.iter().any(|file| file.policy != digest(&request.policy)) {
        let remedy = "give `merge` the same `--portable-to`, `--unified-memory` and hipcheck.toml";
        return Err(Error(format!("the shards were checked with other settings; {remedy}")));
    }
    let copies = |index: usize| files.iter().filter(|file| file.shard.index.get() == index).count();
    match (1..=count.get()).find(|index| copies(*index) != 1) {
        Some(index) if copies(index) == 0 => {
            Err(Error(format!("the set is incomplete: shard {index}/{count} is missing")))
        }
        Some(index) => Err(Error(format!("shard {index}/{count} is given more than once"))),
        None => Ok(()),
    }
}

/// A file may be absent, since the merge needs no generated header.
fn require_current(ShardFile { shard, sources, .. }: &ShardFile) -> Result<(), Error> {
    let changed = sources.iter().find(|(path, checked)| contents(path).is_some_and(|now| now != **checked));
    changed.map_or(Ok(()), |(path, _)| {
        let Shard { index, count } = shard;
        Err(Error(format!(
            "{} has changed since shard {index}/{count} was checked; run that shard again",
            path.display()
        )))
    })
}

pub fn merge(request: &Request, paths: &[PathBuf], progress: &dyn Progress) -> Result<Outcome, Error> {
    let files = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    require_complete(request, &files)?;
    files.iter().try_for_each(require_current)?;
    Run::with(request, progress, |run| {
        let (mut results, mut plain_results, mut selection) = (Vec::new(), Vec::new(), Selection::default());
        for file in files {
            file.encoded.iter().for_each(|(unit, encoded)| run.keep_encoded(unit, encoded));
            results.extend(file.results);
            plain_results.extend(file.plain_results);
            selection = file.selection;
        }
        results.sort_by(|first, second| first.unit.cmp(&second.unit));
        Ok(link::finish(run, results, selection, plain_results))
    })
}
