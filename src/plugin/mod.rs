//! The Clang plugin: a thin entrance to the same rules, inside one job of a real compile.

mod compile;
mod exchange;

use rustc_hash::FxHashSet;

use self::compile::Compile;
use self::exchange::Exchange;
use crate::analysis::memory::{Doubts, Imports};
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::facts::Side;
use crate::finding::Finding;
use crate::frontend::Extraction;
use crate::pipeline::judge::{self, Confirmer};
use crate::rules::{self, Context, Prediction};
use crate::settings::Settings;
use crate::{project, report};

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
    let context = Context {
        policy: &policy,
        models: &models,
        nvcc: None,
        hip: compile.hip,
        relocatable: compile.relocatable,
        unified_memory: compile.unified_memory || policy.unified_memory,
        standard_parallelism: compile.standard_parallelism,
        read: &project::read_source,
    };
    let mut tree = compile.open(&models);
    let mut extraction = Extraction::new(&mut tree, &models);
    extraction.bodies();
    extraction.flows();
    extraction.shapes();
    let facts = std::mem::take(&mut tree.facts);
    let exchange = Exchange::new(compile, &source);
    let earlier = exchange.trade(&facts, compile.unified_memory);
    let context = Context {
        unified_memory: context.unified_memory || earlier.iter().any(|earlier| earlier.unified_memory),
        ..context
    };

    let own = Pass::new(&facts, compile.relocatable);
    let mut candidates = rules::check_pass(&context, &own);
    let mut doubts = Doubts::default();
    for other in &earlier {
        let other = Pass::new(&other.facts, compile.relocatable);
        let (host, device) = if own.side() == Side::Host { (&own, &other) } else { (&other, &own) };
        doubts = doubts.or(judge::compare(&context, host, Some(device), &Imports::default(), &mut candidates).doubts);
    }
    // The other side's tree is gone, so there the prediction stands.
    for candidate in &mut candidates {
        if let Prediction::Emitted(claims) = &mut candidate.prediction {
            claims.retain(|claim| claim.architecture == facts.architecture);
        }
    }
    let mut generate = |architecture: &str, _| (architecture == facts.architecture).then(|| tree.emission())?;
    let verdicts = Confirmer::new(&mut generate).confirm(candidates, false);
    let findings = report::findings_to_show(judge::merge(verdicts, &FxHashSet::default(), doubts), &settings)?;
    Ok(exchange.not_yet_reported(findings))
}
