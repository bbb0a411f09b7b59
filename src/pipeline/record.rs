//! What is kept of a checked unit, in the cache and in a shard's result.

use std::collections::BTreeSet;
use std::path::PathBuf;

use blake3::Hash;
use serde::{Deserialize, Serialize};

use crate::analysis::memory::{Evidence, Export, Import};
use crate::cache::Input;
use crate::facts::Key;
use crate::finding::Failure;
use crate::project::Unit;
use crate::rules::Verdict;
use crate::rules::silence::UnitCoverage;

/// A function's summary, which stays encoded until another unit needs it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub key: Key,
    pub name: String,
    pub involves_gpu: bool,
    pub is_boundary: bool,
    pub is_guarded: bool,
    pub summary: Vec<u8>,
}

impl From<Export> for Offer {
    fn from(Export { key, name, summary, is_guarded }: Export) -> Self {
        let encoded = postcard::to_stdvec(&summary).expect("a summary is plain data");
        Self {
            key,
            name,
            involves_gpu: summary.involves_gpu(),
            is_boundary: summary.is_boundary(),
            is_guarded,
            summary: encoded,
        }
    }
}

/// What the rules make of a unit, given some summaries from other units.
#[derive(Clone, Serialize, Deserialize)]
pub struct Judgement {
    pub verdicts: Vec<Verdict>,
    pub offers: Vec<Offer>,
    pub imports: Vec<Import>,
    pub evidence: BTreeSet<Evidence>,
    pub coverage: UnitCoverage,
}

/// How a unit was parsed. It is worth knowing even after the unit has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Experience {
    /// By their keys in the store.
    pub plans: Vec<Hash>,
    pub as_nvcc: bool,
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub inputs: Vec<Input>,
    pub shared_inputs: Vec<Hash>,
    pub experience: Experience,
    pub sources: Vec<PathBuf>,
    /// Why some of its code was not read.
    pub shortfall: Option<Failure>,
    /// Of the encoded facts, which are an entry of their own.
    pub facts: Hash,
    /// With nothing known of other units.
    pub judgement: Judgement,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct UnitResult {
    pub unit: Unit,
    pub record: Result<Record, Failure>,
}

impl UnitResult {
    /// Why it was not checked, or not in full.
    pub fn failure(&self) -> Option<&Failure> {
        self.record.as_ref().map_or_else(Some, |record| record.shortfall.as_ref())
    }
}
