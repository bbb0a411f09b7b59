//! Places something that a side cannot do in the user's code, and says how that side gets there.

use super::candidate::{landmark, step};
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::facts::{FileOffset, Key, Location, SymbolId};
use crate::finding::Step;
use crate::rules::{Candidate, Context, ExpectedSymbol, Prediction};

const MAX_CHAIN_LENGTH: usize = 6;

pub struct WrongSideUse {
    pub within: SymbolId,
    pub file_offset: FileOffset,
    pub dead: bool,
    /// What the generated code would have to call.
    pub callee: Option<Key>,
    /// A declaration of the user's to blame if the use itself lies in a library.
    pub culprit: Option<FileOffset>,
}

impl WrongSideUse {
    pub fn new(within: SymbolId, file_offset: FileOffset, dead: bool) -> Self {
        Self { within, file_offset, dead, callee: None, culprit: None }
    }

    /// `describe` makes the candidate for a location; `label` says what happens at the use itself.
    pub fn report(
        &self,
        context: &Context,
        pass: &Pass,
        label: &str,
        describe: impl Fn(&Location, &str) -> Candidate,
    ) -> Vec<Candidate> {
        let function = pass.symbol(self.within);
        let expected_symbols = vec![ExpectedSymbol { callee: self.callee, ..ExpectedSymbol::new(pass, self.within) }];
        let is_users = pass.facts.is_users(self.file_offset);
        let is_emitted = !self.dead && pass.emitted.contains(self.within);
        let prediction = if is_emitted && context.counts(pass, self.within) {
            Prediction::Emitted(expected_symbols)
        } else if !is_users || function.follows_its_users() {
            // `auto log = [] { puts("x"); };` is host-device only by default, so it is not even latent.
            return Vec::new();
        } else if is_emitted {
            Prediction::Unused
        } else {
            Prediction::NotEmitted(expected_symbols)
        };
        let location = pass.locate(self.file_offset);
        let locations = match self.culprit.filter(|culprit| pass.facts.is_users(*culprit)) {
            _ if is_users => vec![(location.clone(), label.to_owned())],
            Some(culprit) => vec![(pass.locate(culprit), "declared here".to_owned())],
            None => {
                let label = |to| format!("leads there through `{}`", pass.symbol(to).short_name());
                // What an algorithm does with types of its own choice is its own affair, and may be guarded at run time.
                let is_own_affair =
                    |to| function.vendor && !function.foreign && Models::is_parallel(&pass.symbol(to).name);
                pass.entrances_to(self.within)
                    .iter()
                    .filter(|(_, entrance)| !is_own_affair(entrance.to))
                    .map(|(_, entrance)| (pass.locate(entrance.location), label(entrance.to)))
                    .collect()
            }
        };
        let candidates = locations.iter().map(|(placed, placed_label)| {
            let mut candidate = describe(placed, placed_label).on(pass.side()).predicted(prediction.clone());
            if matches!(prediction, Prediction::Emitted(_)) {
                candidate = candidate.steps(path_to(pass, self.within));
                candidate.finding.note = Some(emitted_note(pass, self.within));
            }
            candidate.steps([landmark(&location, label)])
        });
        candidates.collect()
    }
}

fn chain(pass: &Pass, symbol: SymbolId) -> Vec<(SymbolId, Option<FileOffset>)> {
    if pass.used.contains(symbol) { pass.used.path_to(symbol) } else { pass.emitted.path_to(symbol) }
}

fn path_to(pass: &Pass, symbol: SymbolId) -> Vec<Step> {
    let mut steps = Vec::new();
    for (id, used_at) in chain(pass, symbol) {
        let (symbol, name) = (pass.symbol(id), pass.symbol(id).short_name());
        if symbol.kernel().is_some() {
            let launch = pass.entrances_to(id).first().map(|(_, entrance)| pass.locate(entrance.location));
            steps.extend(launch.map(|launch| landmark(&launch, "launched here")));
        }
        steps.push(match used_at {
            None => step(&pass.locate(symbol.location), format!("`{name}` is always emitted")),
            Some(file_offset) if symbol.function.is_some() || symbol.variable.is_some() => {
                step(&pass.locate(file_offset), format!("uses `{name}`"))
            }
            Some(file_offset) => step(&pass.locate(file_offset), format!("needs the vtable of `{name}`")),
        });
    }
    steps
}

/// `architecture` is empty for the host.
pub fn emitted_for<'a>(architecture: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.into_iter().collect();
    if names.len() > MAX_CHAIN_LENGTH {
        names.splice(MAX_CHAIN_LENGTH / 2..names.len() - MAX_CHAIN_LENGTH / 2, ["…"]);
    }
    let target = if architecture.is_empty() { "the host" } else { architecture };
    format!("emitted for {target}: {}", names.join(" → "))
}

fn emitted_note(pass: &Pass, symbol: SymbolId) -> String {
    emitted_for(&pass.facts.architecture, chain(pass, symbol).into_iter().map(|(id, _)| pass.symbol(id).short_name()))
}
