//! One run: from a request, through the workers and the rules, to findings.

mod analyse;
mod analyser;
pub mod confirm;
mod doctor;
mod headers;
mod infer;
mod link;
mod link_graph;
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

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

pub use self::doctor::doctor;
use self::run::Run;
pub use self::shard::{Shard, check_shard, merge};
use crate::finding::Outcome;
use crate::rules::Policy;
use crate::{cache, frontend, project, worker};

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
    /// The functions whose IR and summaries are to be printed.
    pub dumped: Option<String>,
    /// For one pass, or one analysis.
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

/// None unless the argument is one by which the program starts itself as a worker.
pub fn serve_as_worker(role: &OsStr) -> Option<ExitCode> {
    match role.to_str()? {
        frontend::PARSER_ROLE => Some(worker::serve(frontend::serve)),
        analyser::ANALYSER_ROLE => Some(worker::serve(analyser::serve)),
        _ => None,
    }
}

/// Leaves no process or temporary file behind. The caller then exits.
pub fn interrupt() {
    worker::kill_all();
    cache::remove_temporary_folders();
}
