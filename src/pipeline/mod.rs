//! One run: from a request, through the workers and the rules, to findings.

mod doctor;
mod headers;
pub mod judge;
mod judgement;
mod link;
mod members;
mod parse;
mod plain;
mod record;
mod resolve;
mod run;
mod select;
mod shard;
pub mod tally;
mod timings;
mod unit;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

pub use self::doctor::doctor;
use self::run::Run;
pub use self::shard::{Shard, check_shard, merge};
use crate::finding::Outcome;
use crate::rules::Policy;
use crate::{cache, frontend, project};

#[derive(Clone)]
pub struct Request {
    pub database: Option<PathBuf>,
    pub files: Vec<PathBuf>,
    /// Those after `--`.
    pub flags: Option<Vec<String>>,
    /// Texts to read in place of those of real files.
    pub edited_files: Vec<(PathBuf, Vec<u8>)>,
    pub translation: project::Options,
    pub policy: Policy,
    /// Units not to check, by absolute path.
    pub exclude: globset::GlobSet,
    pub jobs: Option<NonZeroUsize>,
    pub cache: Option<PathBuf>,
    pub cache_limit_bytes: u64,
    pub reference: bool,
    /// For one pass.
    pub timeout: Duration,
    /// For one worker.
    pub memory_limit_bytes: u64,
    pub verbose: bool,
    pub timings: bool,
}

pub trait Progress: Sync {
    fn add_units(&self, count: usize);
    fn unit_done(&self, file: &Path);
    /// For standard error.
    fn line(&self, text: &str);
}

/// The run could not begin.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl From<project::Error> for Error {
    fn from(error: project::Error) -> Self {
        Self(error.to_string())
    }
}

pub fn check(request: &Request, progress: &dyn Progress) -> Result<Outcome, Error> {
    Run::with(request, progress, |run| {
        let mut selection = select::units(run)?;
        let mut results = run.check_all(std::mem::take(&mut selection.gpu));
        results.retain(|result| selection.is_wanted(result));
        Ok(link::finish(run, results, selection, Vec::new()))
    })
}

pub fn clean(cache: &Path) -> Result<u64, Error> {
    cache::clean(cache).map_err(|error| Error(format!("cannot clean {}: {error}", cache.display())))
}

pub fn worker() -> ExitCode {
    frontend::serve()
}

/// Leaves no process or temporary file behind. The caller then exits.
pub fn interrupt() {
    frontend::kill_all();
    cache::remove_temporary_folders();
}
