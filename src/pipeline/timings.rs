//! Where a run's time went.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use crate::sync::lock;

const SLOWEST_SHOWN: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Database,
    Cache,
    Plan,
    Precompile,
    Parse,
    Facts,
    Discarded,
    Rules,
    Confirm,
}

const STAGES: [(Stage, &str); 9] = [
    (Stage::Database, "reading the database"),
    (Stage::Cache, "checking the cache"),
    (Stage::Plan, "finding shared headers"),
    (Stage::Precompile, "precompiling them"),
    (Stage::Parse, "parsing"),
    (Stage::Facts, "instantiating and extracting facts"),
    (Stage::Discarded, "parses that had to be repeated"),
    (Stage::Rules, "analysis and rules"),
    (Stage::Confirm, "code generation"),
];

pub struct Timings {
    started: Instant,
    stages: Mutex<Vec<(Stage, f64)>>,
    units: Mutex<Vec<(f64, PathBuf)>>,
}

impl Timings {
    pub fn new() -> Self {
        Self { started: Instant::now(), stages: Mutex::default(), units: Mutex::default() }
    }

    pub fn add(&self, stage: Stage, seconds: f64) {
        lock(&self.stages).push((stage, seconds));
    }

    pub fn time<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.add(stage, started.elapsed().as_secs_f64());
        result
    }

    pub fn add_unit(&self, file: &Path, seconds: f64) {
        lock(&self.units).push((seconds, file.to_owned()));
    }

    pub fn report(&self, jobs: usize) -> Vec<String> {
        let (stages, mut units) = (lock(&self.stages), lock(&self.units));
        let mut lines =
            vec![format!("timings: {:.3} s in all; summed over {jobs} jobs:", self.started.elapsed().as_secs_f64())];
        for (stage, name) in STAGES {
            let times: Vec<f64> =
                stages.iter().filter(|(other, _)| *other == stage).map(|(_, seconds)| *seconds).collect();
            lines.extend(
                (!times.is_empty()).then(|| format!("{:10.3} s  {name} ({})", times.iter().sum::<f64>(), times.len())),
            );
        }
        lines.push(format!(
            "{} units were parsed{}",
            units.len(),
            if units.is_empty() { "" } else { "; the slowest:" }
        ));
        units.sort_by(|first, second| second.0.total_cmp(&first.0));
        lines.extend(
            units.iter().take(SLOWEST_SHOWN).map(|(seconds, file)| format!("{seconds:10.3} s  {}", file.display())),
        );
        lines
    }
}
