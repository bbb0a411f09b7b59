//! A pointer's provenance: what happened to it on its way. It explains a finding, and tells a capture from another pointer.

use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::field_path::FieldPath;
use crate::facts::{CaptureKind, Key, Location, Side};

const MAX_STEPS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Captured {
    pub closure: Key,
    pub name: String,
    pub kind: CaptureKind,
    /// What makes the capture: its own name in the list, or else the default.
    pub location: Location,
    pub side: Side,
    /// The class of what is captured, and its bases.
    pub classes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ProvenanceStep {
    Captured(Rc<Captured>),
    /// Device code took it from a closure that holds it as a reference or as `this`.
    TakenFrom(Key),
    /// It lay in a buffer that a runtime call copied.
    Copied(Location),
    /// It is a vtable, and this call constructed the object.
    Stored(Location),
    /// It is presumed to be what this place stores in the field of this name.
    Assigned(Location, Arc<str>),
}

/// It never makes two values differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    steps: Option<Rc<Vec<ProvenanceStep>>>,
    /// Where it points.
    pub fields: FieldPath,
}

impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Provenance {}

impl From<ProvenanceStep> for Provenance {
    fn from(step: ProvenanceStep) -> Self {
        Self { steps: Some(Rc::new(vec![step])), fields: FieldPath::default() }
    }
}

impl From<FieldPath> for Provenance {
    fn from(fields: FieldPath) -> Self {
        Self { steps: None, fields }
    }
}

impl Provenance {
    pub fn steps(&self) -> &[ProvenanceStep] {
        self.steps.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_none() && self.fields.is_empty()
    }

    pub fn then(&self, later: &Self) -> Self {
        let steps = match (self.steps(), later.steps()) {
            (_, []) => self.steps.clone(),
            ([], _) => later.steps.clone(),
            (first, second) => {
                let excess = (first.len() + second.len()).saturating_sub(MAX_STEPS);
                Some(Rc::new(first.iter().chain(second).skip(excess).cloned().collect()))
            }
        };
        Self { steps, fields: later.fields.within(self.fields) }
    }

    pub fn was_taken_from_closure(&self) -> bool {
        self.steps().iter().any(|step| matches!(step, ProvenanceStep::TakenFrom(_)))
    }

    /// The reference or `this` that the host put into a closure and the device took out.
    pub fn crossing_capture(&self) -> Option<&Captured> {
        let is_taken =
            |closure| self.steps().iter().any(|step| matches!(step, ProvenanceStep::TakenFrom(key) if *key == closure));
        self.steps().iter().rev().find_map(|step| match step {
            ProvenanceStep::Captured(capture) if capture.side == Side::Host && is_taken(capture.closure) => {
                matches!(capture.kind, CaptureKind::Reference | CaptureKind::This).then_some(&**capture)
            }
            _ => None,
        })
    }
}
