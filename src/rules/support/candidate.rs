//! A finding that code generation has yet to confirm.

use serde::{Deserialize, Serialize};

use crate::analysis::pass::Pass;
use crate::analysis::residency::{Evidence, Exemption};
use crate::facts::{Key, Location, Side, SymbolId};
use crate::finding::{Edit, Finding, Step};
use crate::rules::Rule;

/// What one run of code generation makes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CodegenUnit {
    pub unit: u64,
    /// Empty for the host.
    pub architecture: String,
}

/// Something that code generation must have emitted for a candidate to matter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExpectedSymbol {
    /// None for the unit at hand.
    pub unit: Option<u64>,
    /// Empty for the host.
    pub architecture: String,
    pub symbol: Key,
    /// A function that it must call.
    pub callee: Option<Key>,
}

impl ExpectedSymbol {
    pub fn new(pass: &Pass, symbol: SymbolId) -> Self {
        Self {
            unit: None,
            architecture: pass.facts.architecture.clone(),
            symbol: pass.symbol(symbol).key,
            callee: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Prediction {
    /// The rule is not about emitted code.
    Irrelevant,
    Emitted(Vec<ExpectedSymbol>),
    NotEmitted(Vec<ExpectedSymbol>),
    /// Nothing runs it, whether or not it is emitted.
    Unused,
    /// The candidate stands only if a whole parse does not emit this either.
    Absent(ExpectedSymbol),
}

#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub finding: Finding,
    pub prediction: Prediction,
    /// The types or constants behind it. Two rules that name the same one have seen one mistake.
    pub causes: Vec<Key>,
    pub unless_called: Option<Key>,
    pub unless: Vec<Evidence>,
    pub exemption: Option<Exemption>,
}

/// A confirmed candidate. What other units do may still exempt it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PendingFinding {
    pub finding: Finding,
    pub unless_called: Option<Key>,
    pub unless: Vec<Evidence>,
    pub exemption: Option<Exemption>,
}

pub fn step(location: &Location, label: impl Into<String>) -> Step {
    Step { location: location.clone(), label: label.into(), landmark: false }
}

/// A step that is shown with its source line, if that is the user's.
pub fn landmark(location: &Location, label: impl Into<String>) -> Step {
    Step { landmark: !location.file.system, ..step(location, label) }
}

pub fn edit(location: &Location, old: &str, new: &str) -> Edit {
    Edit { location: location.clone(), old: old.to_owned(), new: new.to_owned() }
}

impl Candidate {
    pub fn new(rule: &Rule, location: &Location, message: impl Into<String>, label: impl Into<String>) -> Self {
        let finding = Finding {
            location: location.clone(),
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
            exemption: None,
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
        self.finding.path.extend(steps.into_iter().filter(|step| !step.location.file.path.as_os_str().is_empty()));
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
