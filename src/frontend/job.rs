//! What a worker that parses is told, and what it answers.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::analysis::models::Model;
use crate::cache::Input;
use crate::facts::RejectedCandidate;
use crate::project::{PassId, Unit};
use crate::sharing::{Distinctions, Manifest, Misfit};
use crate::worker::{Fault, Limits, Worker};

pub const PARSER_ROLE: &str = "--worker";
/// Each round lets in the wrong-side candidates that the errors of the one before point to.
const MAX_ROUNDS: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Mode {
    /// Parses and instantiates everything, as a compiler does.
    Whole,
    /// Does only what can change a finding.
    Lazy,
    /// The same, on top of a precompiled header. The manifest is encoded, since only the worker reads it.
    Shared { header: PathBuf, manifest: ByteBuf, predefines: String },
    /// Precompiles these lines into the folder. The unit gives only the flags.
    Precompile { lines: Vec<String>, folder: PathBuf },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ParseJob {
    pub unit: Unit,
    pub pass: PassId,
    pub mode: Mode,
    /// The user's own.
    pub models: Vec<Model>,
    /// Also object to what only Clang refuses.
    pub portable_to_clang: bool,
    /// The user's own files see `__NVCC__`, as they do in the real build. The SDK's must not.
    pub as_nvcc: bool,
    pub relaxed: Vec<RejectedCandidate>,
    /// Texts that stand in for those of real files.
    pub edited_files: Vec<(PathBuf, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Parsed {
    /// Encoded, as the cache keeps it.
    pub module: ByteBuf,
    /// What it asked of the file system, and the user's headers that it took from the precompiled one.
    pub inputs: Vec<Input>,
    pub sources: Vec<PathBuf>,
    /// Of a device pass in a unit with several architectures, unless it was parsed whole.
    pub distinctions: Option<Distinctions>,
    pub parse_seconds: f64,
    pub extract_seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Parsed(Parsed),
    Precompiled {
        header: Input,
        manifest: Box<Manifest>,
        system_inputs: Vec<Input>,
    },
    /// The job may succeed if these wrong-side candidates are let in too.
    Refused(Vec<RejectedCandidate>),
    Misfit(Misfit),
    /// This file is in UTF-16 or UTF-32.
    WideText(PathBuf),
    /// `headers` are those to precompile that led to the errors.
    Failed {
        cause: String,
        header_missing: bool,
        headers: Vec<String>,
    },
}

/// What a worker can be asked after it has parsed.
#[derive(Serialize, Deserialize)]
pub enum CodegenRequest {
    /// Answered with `Option<Vec<Emitted>>`.
    Emission,
    /// Answered with `Option<String>`.
    Ir,
}

impl ParseJob {
    /// Runs it in a worker of `program`, again with more candidates let in for as long as that may help.
    pub fn run(&mut self, program: &Path, limits: Limits) -> Result<(Reply, Worker), Fault> {
        let deadline = Instant::now().checked_add(limits.time);
        for _ in 0..MAX_ROUNDS {
            let mut worker = Worker::start(program, PARSER_ROLE, limits)?;
            match worker.ask_until(self, deadline)? {
                Reply::Refused(more) => self.relaxed.extend(more),
                reply => return Ok((reply, worker)),
            }
        }
        Err(Fault::Crashed(format!("wrong-side calls nest more than {MAX_ROUNDS} templates deep")))
    }
}
