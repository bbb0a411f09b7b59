//! The Clang plugin: a thin entrance to the same rules, inside one job of a real compile.

mod compile;
mod exchange;

use std::collections::BTreeSet;

use self::compile::Compile;
use self::exchange::Exchange;
use crate::analysis::memory::{Evidence, Linkage};
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::facts::{Key, Side};
use crate::finding::Finding;
use crate::frontend::Extraction;
use crate::pipeline::judge::{self, Confirmer};
use crate::pipeline::tally::{Surroundings, Tally};
use crate::rules::{self, Context, Module};
use crate::settings::Settings;
use crate::{project, report};

/// A compile knows of no other unit.
#[derive(Default)]
struct Alone {
    evidence: BTreeSet<Evidence>,
}

impl Surroundings for Alone {
    fn calls(&self, _: Key) -> bool {
        false
    }

    fn defines(&self, _: Key) -> bool {
        false
    }

    fn shows(&self, evidence: &Evidence) -> bool {
        self.evidence.contains(evidence)
    }
}

fn check(compile: &Compile) -> Result<Vec<Finding>, Box<dyn std::error::Error>> {
    if let Some(argument) = compile.arguments.first() {
        return Err(format!("the plugin takes no argument such as `{argument}`; put settings in hipcheck.toml").into());
    }
    // Build tools probe the compiler with text on standard input, where a finding would have no place.
    let Ok(source) = compile.source.canonicalize() else { return Ok(Vec::new()) };
    let settings = Settings::discover(source.parent().unwrap_or(&source))?;
    if settings.exclude.is_match(&source) {
        return Ok(Vec::new());
    }
    let policy = settings.policy();
    let models = Models::new(&policy.models);
    let mut tree = compile.open(&models);
    let mut extraction = Extraction::new(&mut tree, &models);
    extraction.bodies();
    extraction.flows();
    extraction.shapes();
    let facts = std::mem::take(&mut tree.facts);
    let exchange = Exchange::new(compile, &source);
    let earlier = exchange.trade(&facts, compile.unified_memory);
    let passes = earlier
        .iter()
        .map(|earlier| (&earlier.facts, earlier.unified_memory))
        .chain([(&facts, compile.unified_memory)]);
    let with_xnack: Vec<String> =
        passes.filter(|(_, has_xnack)| *has_xnack).map(|(facts, _)| facts.architecture.clone()).collect();
    let context = Context {
        policy: &policy,
        models: &models,
        nvcc: None,
        hip: compile.hip,
        relocatable: compile.relocatable,
        unit: 0,
        source: &source,
        xnack_architectures: &with_xnack,
        standard_parallelism: compile.standard_parallelism,
        read: &project::read_source,
    };

    let own = Pass::new(&facts, compile.relocatable);
    let mut candidates = rules::check_pass(&context, &own);
    let mut alone = Alone::default();
    for other in &earlier {
        let other = Pass::new(&other.facts, compile.relocatable);
        let (host, device) = if own.side() == Side::Host { (&own, &other) } else { (&other, &own) };
        alone
            .evidence
            .extend(judge::compare(&context, host, Some(device), &Linkage::default(), &mut candidates).evidence);
    }
    // The other side's tree is gone, so what rests on that stays unconfirmed.
    let mut generate = |module: &Module, _| (module.architecture == facts.architecture).then(|| tree.emission())?;
    let verdicts = Confirmer::new(context.unit, &mut generate).confirm(candidates, false);
    let mut tally = Tally::default();
    tally.add_verdicts(&verdicts, &alone);
    let findings = report::findings_to_show(tally.finish().0, &settings)?;
    Ok(exchange.not_yet_reported(findings))
}
