//! What happened to a pointer on its way. It explains a finding, and tells a capture from another pointer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::evidence::AccessPath;
use crate::facts::{CaptureKind, Key, Side, Site};

const LONGEST: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Captured {
    pub closure: Key,
    pub name: String,
    pub kind: CaptureKind,
    /// What makes the capture: its own name in the list, or else the default.
    pub site: Site,
    pub side: Side,
    /// The class of what is captured, and its bases.
    pub classes: Vec<AccessPath>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Captured(Arc<Captured>),
    /// Device code took it from a closure that holds it as a reference or as `this`.
    TakenFrom(Key),
    /// It lay in a buffer that a runtime call copied.
    Copied(Site),
    /// It is a vtable, and this call constructed the object.
    Stored(Site),
    /// It is the address of this field. Only the last such event is kept.
    Selected(Key),
}

/// Stories never make two values differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Story(Option<Arc<[Event]>>);

impl PartialEq for Story {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Story {}

impl From<Event> for Story {
    fn from(event: Event) -> Self {
        Self(Some(Arc::new([event])))
    }
}

impl Story {
    pub fn events(&self) -> &[Event] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn then(&self, later: &Self) -> Self {
        match (self.events(), later.events()) {
            (_, []) => self.clone(),
            ([], _) => later.clone(),
            ([Event::Selected(_)], [Event::Selected(_)]) => later.clone(),
            (first, second) => {
                let is_replaced = |event: &&Event| matches!(event, Event::Selected(_)) && later.field().is_some();
                let first: Vec<&Event> = first.iter().filter(|event| !is_replaced(event)).collect();
                let excess = (first.len() + second.len()).saturating_sub(LONGEST);
                Self(Some(first.into_iter().chain(second).skip(excess).cloned().collect()))
            }
        }
    }

    pub fn field(&self) -> Option<Key> {
        self.events()
            .iter()
            .rev()
            .find_map(|event| if let Event::Selected(field) = event { Some(*field) } else { None })
    }

    pub fn was_taken_from_closure(&self) -> bool {
        self.events().iter().any(|event| matches!(event, Event::TakenFrom(_)))
    }

    /// The reference or `this` that the host put into a closure and the device took out.
    pub fn crossing_capture(&self) -> Option<&Captured> {
        let is_taken =
            |closure| self.events().iter().any(|event| matches!(event, Event::TakenFrom(key) if *key == closure));
        self.events().iter().rev().find_map(|event| match event {
            Event::Captured(capture) if capture.side == Side::Host && is_taken(capture.closure) => {
                matches!(capture.kind, CaptureKind::Reference | CaptureKind::This).then_some(&**capture)
            }
            _ => None,
        })
    }
}
