//! What a function requires of its callers' pointers, and what it grants them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::callers::{answered_side, has_access};
use super::evidence::Grant;
use super::precondition::{Fulfilment, Precondition};
use super::region::Region;
use super::stores::Store;
use crate::analysis::points_to::{self, Contents, Object, ObjectKind, PathCondition, Value};
use crate::facts::Side;

// These keep the cost of a call from growing with the code behind it.
pub const MAX_PRECONDITIONS: usize = 4096;
const MAX_CONDITIONS_PER_POINTER: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ResidencySummary {
    pub(super) preconditions: Vec<Precondition>,
    pub(super) stores: Vec<Store>,
    pub(super) grants: Vec<(Object, Grant)>,
    /// It registers or queries a pointer of unknown origin.
    pub(super) registers_unknown: bool,
    /// The parameters that bound an index. If one is zero, the function is taken to dereference nothing.
    pub(super) counts: Vec<usize>,
}

/// With what the function does to memory.
pub type FunctionSummary = points_to::Summary<ResidencySummary>;

fn is_gpu_memory(value: &Value) -> bool {
    Region::is_among(value, &[Region::Device, Region::Pinned, Region::Managed])
}

impl ResidencySummary {
    /// False if there are too many to keep them all.
    pub(super) fn keep(&mut self, mut preconditions: Vec<Precondition>) -> bool {
        let mut conditions: FxHashMap<_, Vec<PathCondition>> = FxHashMap::default();
        preconditions.sort_by_key(|precondition| !precondition.condition.is_empty());
        preconditions.retain(|precondition| {
            let known = conditions.entry(precondition.identity()).or_default();
            let is_implied = known.iter().any(|it| it.is_empty() || *it == precondition.condition);
            let is_kept = !is_implied && known.len() < MAX_CONDITIONS_PER_POINTER;
            if is_kept {
                known.push(precondition.condition.clone());
            }
            is_kept
        });
        let fits = preconditions.len() <= MAX_PRECONDITIONS;
        if !fits {
            let depth = |it: &Precondition| it.pointer.pointers().map(|pointer| pointer.object.depth()).max();
            preconditions.sort_by_cached_key(|it| (Reverse(it.fulfilment()), it.requirement.is_ordinary(), depth(it)));
            preconditions.truncate(MAX_PRECONDITIONS);
        }
        self.preconditions = preconditions;
        fits
    }

    pub(super) fn registers_from_parameter(&self) -> bool {
        self.grants.iter().any(|(object, grant)| grant.is_certain() && object.is_from_parameter())
    }

    /// It registers or queries something.
    pub(super) fn grants_access(&self) -> bool {
        self.registers_unknown || self.grants.iter().any(|(_, grant)| grant.is_certain())
    }
}

impl FunctionSummary {
    /// What is true of a function whichever of two definitions is linked.
    pub fn common_to(self, other: &Self) -> Self {
        let (mut own, theirs) = (self.client, &other.client);
        let is_same = |first: &Precondition, second: &Precondition| {
            (first.requirement, &first.pointer, &first.condition, first.exemption)
                == (second.requirement, &second.pointer, &second.condition, second.exemption)
        };
        own.preconditions.retain(|first| theirs.preconditions.iter().any(|second| is_same(first, second)));
        own.stores.extend(theirs.stores.iter().cloned());
        own.grants.extend(theirs.grants.iter().cloned());
        own.counts.extend(&theirs.counts);
        own.registers_unknown |= theirs.registers_unknown;
        Self { memory: self.memory.common_to(&other.memory), client: own }
    }

    /// Knowing it can change a finding in a caller that has no device memory of its own.
    pub(super) fn involves_gpu(&self) -> bool {
        let (own, memory) = (&self.client, &self.memory);
        let is_notable = |it: &Precondition| {
            !it.requirement.is_ordinary() || it.presumed.is_some() || it.fulfilment() > Fulfilment::UpToCaller
        };
        let written = memory.writes.iter().flat_map(|(_, contents)| contents.values());
        let mut values = written.chain([&memory.result]);
        own.preconditions.iter().any(is_notable)
            || own.registers_unknown
            || own.grants.iter().any(|(_, grant)| grant.is_exported())
            || values.any(|value| is_gpu_memory(value) || answered_side(value).is_some())
            || [Side::Device, Side::Host].into_iter().any(|side| has_access(&memory.returns_if, side))
    }

    /// A caller could plainly get it wrong: it hands a pointer that it is given to the device, or hands out the
    /// device's memory.
    pub(super) fn is_boundary(&self) -> bool {
        // `p`, `s->data` or `v.data()`, but not `s->next->data`.
        let is_near_argument = |object: &Object| match object.kind() {
            ObjectKind::InitialValue { holder: outer, .. } | ObjectKind::Elements { owner: outer, .. } => {
                outer.is_argument()
            }
            _ => object.is_argument(),
        };
        let takes = |it: &Precondition| {
            it.requirement.side() == Side::Device && it.pointer.pointers().any(|it| is_near_argument(&it.object))
        };
        let stores =
            |object: &Object, contents: &Contents| object.is_argument() && contents.values().any(is_gpu_memory);
        self.client.preconditions.iter().any(takes)
            || self.client.grants.iter().any(|(object, grant)| object.is_argument() && grant.is_certain())
            || is_gpu_memory(&self.memory.result)
            || self.memory.writes.iter().any(|(object, contents)| stores(object, contents))
    }

    /// For `--dump`.
    pub(super) fn lines(&self) -> Vec<String> {
        let own = &self.client;
        let mut lines = self.memory.lines();
        lines.extend(own.preconditions.iter().map(ToString::to_string));
        lines.extend(own.grants.iter().map(|(object, grant)| format!("grants {object}: {grant:?}")));
        lines.extend(own.registers_unknown.then(|| "registers a pointer of unknown origin".to_owned()));
        lines.extend(own.counts.iter().map(|index| format!("counts up to arg{index}")));
        lines
    }
}
