//! A pointer's provenance: what happened to it on its way. It explains a finding, and tells a capture from another pointer.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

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
    /// It is the address of this field. Only the last such step is kept.
    Selected(Key),
}

/// It never makes two values differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance(Option<Rc<[ProvenanceStep]>>);

impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Provenance {}

impl From<ProvenanceStep> for Provenance {
    fn from(step: ProvenanceStep) -> Self {
        Self(Some(Rc::new([step])))
    }
}

impl Provenance {
    pub fn steps(&self) -> &[ProvenanceStep] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn then(&self, later: &Self) -> Self {
        match (self.steps(), later.steps()) {
            (_, []) => self.clone(),
            ([], _) => later.clone(),
            ([ProvenanceStep::Selected(_)], [ProvenanceStep::Selected(_)]) => later.clone(),
            (first, second) => {
                let is_replaced =
                    |step: &&ProvenanceStep| matches!(step, ProvenanceStep::Selected(_)) && later.field().is_some();
                let first: Vec<&ProvenanceStep> = first.iter().filter(|step| !is_replaced(step)).collect();
                let excess = (first.len() + second.len()).saturating_sub(MAX_STEPS);
                Self(Some(first.into_iter().chain(second).skip(excess).cloned().collect()))
            }
        }
    }

    pub fn field(&self) -> Option<Key> {
        self.steps()
            .iter()
            .rev()
            .find_map(|step| if let ProvenanceStep::Selected(field) = step { Some(*field) } else { None })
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
