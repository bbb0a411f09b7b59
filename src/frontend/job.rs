//! What a worker is told, and what it answers.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::analysis::models::Model;
use crate::cache::Input;
use crate::facts::Refusal;
use crate::project::{Pass, Unit};
use crate::sharing::{Distinctions, Manifest, Misfit};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Mode {
    /// Parses and instantiates everything, as a compiler does.
    Whole,
    /// Does only what can change a finding.
    Lazy,
    /// The same, on top of a precompiled header. The manifest is encoded, since only the worker reads it.
    Shared { header: PathBuf, manifest: Vec<u8>, predefines: String },
    /// Precompiles these lines into the folder. The unit gives only the flags.
    Precompile { lines: Vec<String>, folder: PathBuf },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub unit: Unit,
    pub pass: Pass,
    pub mode: Mode,
    /// The user's own.
    pub models: Vec<Model>,
    /// Also object to what only Clang refuses.
    pub portable_to_clang: bool,
    /// The user's own files see `__NVCC__`, as they do in the real build. The SDK's must not.
    pub as_nvcc: bool,
    pub relaxed: Vec<Refusal>,
    /// Texts that stand in for those of real files.
    pub edited_files: Vec<(PathBuf, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Parsed {
    /// Encoded, as the cache keeps them.
    pub facts: Vec<u8>,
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
    Refused(Vec<Refusal>),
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
pub enum Order {
    /// Answered with `Option<Vec<Emitted>>`.
    Emission,
    /// Answered with `Option<String>`.
    Ir,
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(&bytes)?;
    to.flush()
}

pub fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    from.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
