//! The interface of the check itself.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use crate::finding::Outcome;
use crate::rules::Policy;

pub struct Request {
    pub database: Option<PathBuf>,
    pub files: Vec<PathBuf>,
    pub flags: Option<Vec<String>>,
    pub extra_args: Vec<String>,
    pub extra_args_before: Vec<String>,
    pub rocm_path: Option<PathBuf>,
    pub cuda_path: Option<PathBuf>,
    pub architectures: Vec<String>,
    pub policy: Policy,
    pub exclude: globset::GlobSet,
    pub jobs: Option<NonZeroUsize>,
    pub cache: Option<PathBuf>,
    pub cache_limit_bytes: u64,
    pub reference: bool,
    pub timeout: Duration,
    pub memory_limit_bytes: u64,
    pub verbose: bool,
    pub timings: bool,
}

pub trait Progress: Sync {
    fn add_units(&self, count: usize);
    fn unit_done(&self, file: &Path);
    fn line(&self, text: &str);
}

pub struct Shard {
    pub index: NonZeroUsize,
    pub count: NonZeroUsize,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub fn check(_: &Request, _: &dyn Progress) -> Result<Outcome, Error> {
    unimplemented!()
}

pub fn check_shard(_: &Request, _: Shard, _: &dyn Progress) -> Result<(Outcome, Vec<u8>), Error> {
    unimplemented!()
}

pub fn merge(_: &Request, _shard_files: &[PathBuf], _: &dyn Progress) -> Result<Outcome, Error> {
    unimplemented!()
}

pub fn doctor(_: &Request) -> (String, bool) {
    unimplemented!()
}

pub fn clean(_cache: &Path) -> Result<u64, Error> {
    unimplemented!()
}

pub fn worker() -> ExitCode {
    unimplemented!()
}

pub fn interrupt() {
    unimplemented!()
}
