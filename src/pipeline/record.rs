//! What is kept of a checked unit, in the cache and in a shard's result.

use std::path::PathBuf;

use blake3::Hash;
use serde::{Deserialize, Serialize};

use crate::cache::Input;
use crate::finding::Failure;
use crate::project::Unit;
use crate::rules::PendingFinding;
use crate::rules::examine::Interface;
use crate::rules::support::gaps::UnitCoverage;

/// What the pointer rules make of a unit, given some summaries from other units.
#[derive(Clone, Serialize, Deserialize)]
pub struct UnitAnalysis {
    pub findings: Vec<PendingFinding>,
    pub interface: Interface,
    pub coverage: UnitCoverage,
}

/// How a unit was parsed. It is worth knowing even after the unit has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ParseHistory {
    /// By their keys in the store.
    pub plans: Vec<Hash>,
    pub as_nvcc: bool,
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub inputs: Vec<Input>,
    pub shared_inputs: Vec<Hash>,
    pub history: ParseHistory,
    pub sources: Vec<PathBuf>,
    /// Why some of its code was not read.
    pub shortfall: Option<Failure>,
    /// Of the encoded modules, which are an entry of their own.
    pub modules: Hash,
    /// Those that no other unit can change.
    pub local_findings: Vec<PendingFinding>,
    /// With nothing known of other units.
    pub alone: UnitAnalysis,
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
