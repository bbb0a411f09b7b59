//! The workers that run the analyses and the rules, under the same limits as a parse.

use std::path::Path;
use std::rc::Rc;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::link_graph::LinkInput;
use super::run::unit_id;
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::analysis::residency::{FunctionSummary, Linkage};
use crate::ir::Module;
use crate::project::{self, Compiler, Language, Unit};
use crate::rules::examine::{self, PointerResult};
use crate::rules::{Candidate, Context, Nvcc, Policy};
use crate::sync::lock;
use crate::worker::{Fault, Inbox, Limits, Worker, answer};

pub const ANALYSER_ROLE: &str = "--analyser";

/// What is kept of a unit's parse, so that linking need not repeat it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct EncodedUnit {
    /// The host's first.
    pub modules: Vec<ByteBuf>,
    /// That of the analysis with no linkage, once there has been one.
    pub state: Option<ByteBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct AnalysisJob {
    pub unit: Unit,
    pub policy: Policy,
    pub encoded: EncodedUnit,
    /// None for the first analysis.
    pub link_input: Option<LinkInput>,
    pub dumped: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct AnalysisReply {
    /// Those that no other unit can change. They and the state come with the first analysis only.
    pub local_candidates: Vec<Candidate>,
    pub state: Option<ByteBuf>,
    pub pointers: PointerResult,
}

/// The idle ones. A worker lasts until it fails, since starting one costs as much as a small analysis.
#[derive(Default)]
pub struct Analysers(Mutex<Vec<Worker>>);

impl Analysers {
    /// Starts one while the first unit is being parsed.
    pub fn warm_up(&self, program: &Path, limits: Limits) {
        let mut idle = lock(&self.0);
        if idle.is_empty() {
            idle.extend(Worker::start(program, ANALYSER_ROLE, limits));
        }
    }

    pub fn run(&self, program: &Path, limits: Limits, job: &AnalysisJob) -> Result<AnalysisReply, Fault> {
        let idle = lock(&self.0).pop();
        let mut worker = idle.map_or_else(|| Worker::start(program, ANALYSER_ROLE, limits), Ok)?;
        let reply = worker.ask(job)?;
        lock(&self.0).push(worker);
        Ok(reply)
    }
}

pub fn serve(inbox: Inbox) {
    let mut models = None;
    while let Some(job) = inbox.receive::<AnalysisJob>() {
        // The policy is the same for a whole run.
        analyse(&job, models.get_or_insert_with(|| Models::new(&job.policy.models)));
    }
}

fn decode<T: serde::de::DeserializeOwned>(bytes: &ByteBuf) -> T {
    postcard::from_bytes(bytes).expect("the cache verifies its entries")
}

fn linkage(input: &LinkInput) -> Linkage {
    let common = |definitions: &[ByteBuf]| {
        let mut summary =
            definitions.iter().map(decode).reduce(|first: FunctionSummary, other| first.common_to(&other))?;
        if input.is_widened {
            summary.memory.widen();
        }
        Some(Rc::new(summary))
    };
    let summaries = input.summaries.iter().filter_map(|(key, definitions)| Some((*key, common(definitions)?)));
    Linkage {
        summaries: summaries.collect(),
        callers: input.callers.clone(),
        wants_value_flow: input.wants_value_flow,
        invariants: input.invariants.clone(),
    }
}

/// It answers before it takes its data apart, which the parent need not wait for.
fn analyse(job: &AnalysisJob, models: &Models) {
    let unit = &job.unit;
    let context = Context {
        policy: &job.policy,
        models,
        nvcc: match unit.compiler {
            Compiler::Nvcc { extended_lambda, relaxed_constexpr } => Some(Nvcc { extended_lambda, relaxed_constexpr }),
            _ => None,
        },
        hip: unit.language == Language::Hip,
        relocatable: unit.relocatable,
        unit: unit_id(unit),
        source: &unit.file.canonicalize().unwrap_or_default(),
        xnack_architectures: &unit.unified_memory,
        standard_parallelism: unit.standard_parallelism,
        read: &project::read_source,
        dumped: job.dumped.as_deref(),
        conditionals: Default::default(),
    };
    let modules: Vec<Module> = job.encoded.modules.iter().map(decode).collect();
    let passes: Vec<Pass> = modules.iter().map(|module| Pass::new(module, unit.relocatable)).collect();
    let (host, devices) = passes.split_first().expect("every unit has a host pass");
    let is_first = job.link_input.is_none();
    let mut local_candidates = Vec::new();
    if is_first && !devices.is_empty() {
        local_candidates.extend(passes.iter().flat_map(|pass| examine::check_pass(&context, pass)));
        local_candidates.extend(devices.iter().flat_map(|device| examine::check_passes(&context, host, device)));
    }
    let linkage = job.link_input.as_ref().map(linkage).unwrap_or_default();
    let earlier = job.encoded.state.as_ref().map(decode).unwrap_or_default();
    let (pointers, states) = examine::check_pointers(&context, host, devices, &linkage, earlier);
    let state = is_first.then(|| postcard::to_stdvec(&states).expect("the state is plain data").into());
    answer(&AnalysisReply { local_candidates, state, pointers });
}
