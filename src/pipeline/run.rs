//! What the stages of one run share.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Condvar, Mutex, PoisonError};

use super::analyser::{Analysers, AnalysisJob, AnalysisReply};
use super::headers::Headers;
use super::timings::Timings;
use super::{Error, Progress, Request};
use crate::analysis::models::Models;
use crate::cache::{Inspector, Store, digest};
use crate::frontend::{ParseJob, Reply};
use crate::project::{self, Unit};
use crate::sharing::Scanner;
use crate::sync::lock;
use crate::worker::{Fault, Limits, PASSED_VARIABLES, Worker};

/// A job is a running worker, and at most one more that waits for the other side of its unit.
const BYTES_PER_JOB: u64 = 2 << 30;
/// The scanner recurses as deeply as includes nest. Only what is touched is ever mapped.
const STACK_BYTES: usize = 64 << 20;
/// Unlike its path, this still names the running program after an upgrade has replaced the file.
const PROGRAM: &str = "/proc/self/exe";

/// Tells a unit from every other of the run.
pub fn unit_id(unit: &Unit) -> u64 {
    u64::from_le_bytes(*digest(unit).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

pub struct Run<'a> {
    pub request: &'a Request,
    pub progress: &'a dyn Progress,
    pub store: Store,
    pub inspector: Inspector,
    pub scanner: Scanner,
    pub headers: Headers,
    pub timings: Timings,
    analysers: Analysers,
    models: std::sync::OnceLock<Models>,
    free_jobs: (Mutex<usize>, Condvar),
}

fn available_memory() -> Option<u64> {
    let number = |path: &str, prefix: &str| {
        let text = std::fs::read_to_string(path).ok()?;
        text.lines().find_map(|line| line.strip_prefix(prefix)?.split_whitespace().next()?.parse::<u64>().ok())
    };
    let machine = number("/proc/meminfo", "MemAvailable:").map(|kibibytes| kibibytes << 10);
    let container =
        number("/sys/fs/cgroup/memory.max", "").or_else(|| number("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""));
    machine.into_iter().chain(container).min()
}

pub fn jobs(request: &Request) -> usize {
    let by_cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let by_memory = || available_memory().map_or(usize::MAX, |bytes| (bytes / BYTES_PER_JOB) as usize);
    request.jobs.map_or_else(|| by_cores().min(by_memory()).max(1), NonZeroUsize::get)
}

impl<'a> Run<'a> {
    pub fn with<T: Send>(
        request: &'a Request,
        progress: &'a dyn Progress,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let jobs = jobs(request);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Error(format!("cannot start {jobs} jobs: {error}; lower `-j`")))?;
        let circumstances = (PASSED_VARIABLES.map(std::env::var_os), project::resource_dir());
        let uses_cache = !request.reference && request.edited_files.is_empty() && request.dumped.is_none();
        let store = Store::open(request.cache.as_deref().filter(|_| uses_cache), &circumstances);
        let stamps = store.key(&("stamps", std::env::current_dir().ok()));
        let run = Self {
            request,
            progress,
            inspector: Inspector::load(&store, stamps),
            store,
            scanner: Scanner::default(),
            headers: Headers::default(),
            timings: Timings::new(),
            analysers: Analysers::default(),
            models: std::sync::OnceLock::new(),
            free_jobs: (Mutex::new(jobs), Condvar::new()),
        };
        let result = pool.install(|| work(&run));
        run.inspector.save(&run.store, stamps);
        run.store.trim(request.cache_limit_bytes);
        if request.timings {
            run.timings.report(jobs).iter().for_each(|line| progress.line(line));
        }
        result
    }

    pub fn models(&self) -> &Models {
        self.models.get_or_init(|| Models::new(&self.request.policy.models))
    }

    fn limits(&self) -> Limits {
        Limits { time: self.request.timeout, memory_bytes: self.request.memory_limit_bytes }
    }

    pub fn work(&self, job: &mut ParseJob) -> Result<(Reply, Worker), Fault> {
        job.run(Path::new(PROGRAM), self.limits())
    }

    pub fn warm_up_analyser(&self) {
        self.analysers.warm_up(Path::new(PROGRAM), self.limits());
    }

    pub fn analyse_in_worker(&self, job: &AnalysisJob) -> Result<AnalysisReply, Fault> {
        self.analysers.run(Path::new(PROGRAM), self.limits(), job)
    }

    pub fn say(&self, text: impl FnOnce() -> String) {
        if self.request.verbose {
            self.progress.line(&text());
        }
    }

    /// Waits until fewer than `-j` pieces of work are running.
    pub fn as_job<T>(&self, work: impl FnOnce() -> T) -> T {
        let (free, freed) = &self.free_jobs;
        *freed.wait_while(lock(free), |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        let result = work();
        *lock(free) += 1;
        freed.notify_one();
        result
    }
}
