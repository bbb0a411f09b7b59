//! What the rules know besides the facts.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::analysis::conditionals::{Conditional, Conditionals};
use crate::analysis::models::{Model, Models};
use crate::analysis::pass::Pass;
use crate::analysis::reachability::target::{Target, is_wrong_side};
use crate::facts::{Location, Reference, SymbolId};

/// The settings that change what is found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub portable_to_clang: bool,
    pub portable_to_nvcc: bool,
    /// None leaves it to each target.
    pub unified_memory: Option<bool>,
    pub models: Vec<Model>,
}

#[derive(Clone, Copy)]
pub struct Nvcc {
    pub extended_lambda: bool,
    pub relaxed_constexpr: bool,
}

pub struct Context<'a> {
    pub policy: &'a Policy,
    pub models: &'a Models,
    /// If nvcc builds the unit.
    pub nvcc: Option<Nvcc>,
    pub hip: bool,
    pub relocatable: bool,
    /// Tells the unit from the others of a run.
    pub unit: u64,
    /// Its main file, with symbolic links resolved.
    pub source: &'a Path,
    /// Those that are built with `xnack+` only.
    pub xnack_architectures: &'a [String],
    /// `--hipstdpar`
    pub standard_parallelism: bool,
    pub read: &'a dyn Fn(&Path) -> Vec<u8>,
    /// The functions whose IR and summaries are to be printed.
    pub dumped: Option<&'a str>,
    /// Of the files that have been read so far.
    pub conditionals: RefCell<FxHashMap<PathBuf, Conditionals>>,
}

impl Context<'_> {
    /// Whether a mistake in this function is the program's. nvcc drops a host-device function that a side never
    /// calls, whatever its linkage.
    pub fn counts(&self, pass: &Pass, symbol: SymbolId) -> bool {
        let is_dropped = self.nvcc.is_some() && pass.symbol(symbol).target() == Target::Both;
        if is_dropped { pass.used.contains(symbol) } else { pass.emitted.contains(symbol) }
    }

    /// Whether the reference needs something that this side lacks. Under `--hipstdpar` the device lacks nothing of the
    /// host's.
    pub fn is_wrong_side(&self, pass: &Pass, reference: &Reference) -> bool {
        let to = pass.symbol(reference.to);
        is_wrong_side(reference, to, pass.side()) && !(self.standard_parallelism && to.target() == Target::Host)
    }

    pub fn device_reads_host_memory(&self, device: Option<&Pass>) -> bool {
        let has_xnack = device.is_some_and(|device| self.xnack_architectures.contains(&device.facts.architecture));
        self.policy.unified_memory.unwrap_or(has_xnack) || self.standard_parallelism
    }

    /// The preprocessor's conditions around a location, from the outermost in.
    pub fn conditions_at(&self, location: &Location) -> Vec<Conditional> {
        let (mut known, path) = (self.conditionals.borrow_mut(), &location.file.path);
        known.entry(path.clone()).or_insert_with(|| Conditionals::new(&(self.read)(path))).around(location.offset)
    }
}
