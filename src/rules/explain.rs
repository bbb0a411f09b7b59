//! Places something that a side cannot do in the user's code, and says how that side gets there.

use super::candidate::{landmark, step};
use super::{Candidate, Claim, Context, Prediction};
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::facts::{Key, Site, Spot, SymbolId};
use crate::finding::Step;

const LONGEST_CHAIN: usize = 6;

pub struct Offence {
    pub within: SymbolId,
    pub spot: Spot,
    pub dead: bool,
    /// What the generated code would have to call.
    pub callee: Option<Key>,
    /// A declaration of the user's to blame if the offence itself lies in a library.
    pub culprit: Option<Spot>,
}

impl Offence {
    pub fn new(within: SymbolId, spot: Spot, dead: bool) -> Self {
        Self { within, spot, dead, callee: None, culprit: None }
    }

    /// `describe` makes the candidate for a site; `label` says what happens at the offence itself.
    pub fn report(
        &self,
        context: &Context,
        pass: &Pass,
        label: &str,
        describe: impl Fn(&Site, &str) -> Candidate,
    ) -> Vec<Candidate> {
        let function = pass.symbol(self.within);
        let claims = vec![Claim { callee: self.callee, ..Claim::new(pass, self.within) }];
        let is_users = pass.facts.is_users(self.spot);
        let is_emitted = !self.dead && pass.emitted.contains(self.within);
        let prediction = if is_emitted && context.counts(pass, self.within) {
            Prediction::Emitted(claims)
        } else if !is_users || function.follows_its_users() {
            // An ordinary lambda that uses the host's library is no mistake in waiting.
            return Vec::new();
        } else if is_emitted {
            Prediction::Unused
        } else {
            Prediction::NotEmitted(claims)
        };
        let site = pass.site(self.spot);
        let sites = match self.culprit.filter(|culprit| pass.facts.is_users(*culprit)) {
            _ if is_users => vec![(site.clone(), label.to_owned())],
            Some(culprit) => vec![(pass.site(culprit), "declared here".to_owned())],
            None => {
                let label = |to| format!("leads there through `{}`", pass.symbol(to).short_name());
                // What an algorithm does with types of its own choice is its own affair, and may be guarded at run time.
                let is_own_affair =
                    |to| function.vendor && !function.foreign && Models::is_parallel(&pass.symbol(to).name);
                pass.entrances_to(self.within)
                    .iter()
                    .filter(|(_, entrance)| !is_own_affair(entrance.to))
                    .map(|(_, entrance)| (pass.site(entrance.place), label(entrance.to)))
                    .collect()
            }
        };
        let candidates = sites.iter().map(|(placed, placed_label)| {
            let mut candidate = describe(placed, placed_label).on(pass.side()).predicted(prediction.clone());
            if matches!(prediction, Prediction::Emitted(_)) {
                candidate = candidate.steps(path_to(pass, self.within));
                candidate.finding.note = Some(emitted_note(pass, self.within));
            }
            candidate.steps([landmark(&site, label)])
        });
        candidates.collect()
    }
}

fn chain(pass: &Pass, symbol: SymbolId) -> Vec<(SymbolId, Option<Spot>)> {
    if pass.used.contains(symbol) { pass.used.path_to(symbol) } else { pass.emitted.path_to(symbol) }
}

fn path_to(pass: &Pass, symbol: SymbolId) -> Vec<Step> {
    let mut steps = Vec::new();
    for (id, used_at) in chain(pass, symbol) {
        let (symbol, name) = (pass.symbol(id), pass.symbol(id).short_name());
        if symbol.kernel().is_some() {
            let launch = pass.entrances_to(id).first().map(|(_, entrance)| pass.site(entrance.place));
            steps.extend(launch.map(|launch| landmark(&launch, "launched here")));
        }
        steps.push(match used_at {
            None => step(&pass.site(symbol.place), format!("`{name}` is always emitted")),
            Some(spot) if symbol.function.is_some() || symbol.variable.is_some() => {
                step(&pass.site(spot), format!("uses `{name}`"))
            }
            Some(spot) => step(&pass.site(spot), format!("needs the vtable of `{name}`")),
        });
    }
    steps
}

/// `architecture` is empty for the host.
pub fn emitted_for<'a>(architecture: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.into_iter().collect();
    if names.len() > LONGEST_CHAIN {
        names.splice(LONGEST_CHAIN / 2..names.len() - LONGEST_CHAIN / 2, ["…"]);
    }
    let target = if architecture.is_empty() { "the host" } else { architecture };
    format!("emitted for {target}: {}", names.join(" → "))
}

fn emitted_note(pass: &Pass, symbol: SymbolId) -> String {
    emitted_for(&pass.facts.architecture, chain(pass, symbol).into_iter().map(|(id, _)| pass.symbol(id).short_name()))
}
