//! A finding that code generation has yet to confirm.

use serde::{Deserialize, Serialize};

use super::Rule;
use crate::analysis::memory::{Evidence, Excuse};
use crate::analysis::pass::Pass;
use crate::facts::{Key, Side, Site, SymbolId};
use crate::finding::{Edit, Finding, Place, Step};

/// What one run of code generation makes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub unit: u64,
    /// Empty for the host.
    pub architecture: String,
}

/// Something that code generation must have emitted for a candidate to matter.
#[derive(Clone, Debug)]
pub struct Claim {
    /// None for the unit at hand.
    pub unit: Option<u64>,
    /// Empty for the host.
    pub architecture: String,
    pub symbol: Key,
    /// A function that it must call.
    pub callee: Option<Key>,
}

impl Claim {
    pub fn new(pass: &Pass, symbol: SymbolId) -> Self {
        Self {
            unit: None,
            architecture: pass.facts.architecture.clone(),
            symbol: pass.symbol(symbol).key,
            callee: None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Prediction {
    /// The rule is not about emitted code.
    Irrelevant,
    Emitted(Vec<Claim>),
    NotEmitted(Vec<Claim>),
    /// Nothing runs it, whether or not it is emitted.
    Unused,
    /// The candidate stands only if a whole parse does not emit this either.
    Absent(Claim),
}

pub struct Candidate {
    pub finding: Finding,
    pub prediction: Prediction,
    /// The types or constants behind it. Two rules that name the same one have seen one mistake.
    pub causes: Vec<Key>,
    pub unless_called: Option<Key>,
    pub unless: Vec<Vec<Evidence>>,
    pub excuse: Option<Excuse>,
}

/// A confirmed candidate. What other units do may still excuse it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Verdict {
    pub finding: Finding,
    pub unless_called: Option<Key>,
    pub unless: Vec<Vec<Evidence>>,
    pub excuse: Option<Excuse>,
}

pub fn place(site: &Site) -> Place {
    Place { file: site.file.path.clone(), offset: site.offset }
}

pub fn step(site: &Site, label: impl Into<String>) -> Step {
    Step { place: place(site), label: label.into(), landmark: false }
}

/// A step that is shown with its source line, if that is the user's.
pub fn landmark(site: &Site, label: impl Into<String>) -> Step {
    Step { landmark: !site.file.system, ..step(site, label) }
}

pub fn edit(site: &Site, old: &str, new: &str) -> Edit {
    Edit { place: place(site), old: old.to_owned(), new: new.to_owned() }
}

impl Candidate {
    pub fn new(rule: &Rule, site: &Site, message: impl Into<String>, label: impl Into<String>) -> Self {
        let finding = Finding {
            place: place(site),
            rule: rule.name.to_owned(),
            emission: None,
            level: rule.level,
            message: message.into(),
            label: label.into(),
            side: None,
            path: Vec::new(),
            note: None,
            help: String::new(),
            fix: Vec::new(),
            explained_by: None,
        };
        Self {
            finding,
            prediction: Prediction::Irrelevant,
            causes: Vec::new(),
            unless_called: None,
            unless: Vec::new(),
            excuse: None,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.finding.help = help.into();
        self
    }

    pub fn on(mut self, side: Side) -> Self {
        self.finding.side = Some(side);
        self
    }

    /// Steps in text that is in no file are left out.
    pub fn steps(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.finding.path.extend(steps.into_iter().filter(|step| !step.place.file.as_os_str().is_empty()));
        self
    }

    pub fn fix(mut self, edit: Option<Edit>) -> Self {
        self.finding.fix.extend(edit);
        self
    }

    pub fn predicted(self, prediction: Prediction) -> Self {
        Self { prediction, ..self }
    }

    pub fn caused_by(mut self, causes: impl IntoIterator<Item = Key>) -> Self {
        self.causes.extend(causes);
        self
    }
}
