//! The Clang plugin: a thin entrance to the same rules, inside one job of a real compile.

mod compile;
mod exchange;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use self::compile::Compile;
use self::exchange::Exchange;
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::analysis::residency::{Evidence, Linkage};
use crate::analysis::value_flow::{Node, reaching_registration};
use crate::facts::{Key, Side};
use crate::finding::Finding;
use crate::frontend::Extraction;
use crate::pipeline::confirm::Confirmer;
use crate::pipeline::tally::{OtherUnits, Tally};
use crate::rules::{CodegenUnit, Context, examine};
use crate::settings::Settings;
use crate::{project, report};

/// A compile knows of no other unit.
#[derive(Default)]
struct Alone {
    evidence: BTreeSet<Evidence>,
    registered: FxHashSet<Node>,
}

impl OtherUnits for Alone {
    fn calls(&self, _: Key) -> bool {
        false
    }

    fn defines(&self, _: Key) -> bool {
        false
    }

    fn shows(&self, evidence: &Evidence) -> bool {
        self.evidence.contains(evidence)
    }

    fn flows_to_registration(&self, node: Node) -> bool {
        self.registered.contains(&node)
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
    extraction.functions();
    extraction.layouts();
    let module = std::mem::take(&mut tree.module);
    let facts = &module.facts;
    let exchange = Exchange::new(compile, &source);
    let earlier = exchange.trade(&module, compile.unified_memory);
    let passes = earlier
        .iter()
        .map(|earlier| (&earlier.module.facts, earlier.unified_memory))
        .chain([(facts, compile.unified_memory)]);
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
        dumped: None,
        conditionals: Default::default(),
    };

    let own = Pass::new(&module, compile.relocatable);
    let mut candidates = examine::check_pass(&context, &own);
    let mut alone = Alone::default();
    for other in &earlier {
        let other = Pass::new(&other.module, compile.relocatable);
        let (host, device) = if own.side() == Side::Host { (&own, &other) } else { (&other, &own) };
        candidates.extend(examine::check_passes(&context, host, device));
        let no_linkage = Linkage::default();
        let (pointers, _) =
            examine::check_pointers(&context, host, std::slice::from_ref(device), &no_linkage, Vec::new());
        candidates.extend(pointers.candidates);
        alone.evidence.extend(pointers.interface.evidence);
        alone.registered.extend(reaching_registration(pointers.interface.value_flow.iter()));
    }
    // The other side's tree is gone, so what rests on that stays unconfirmed.
    let mut generate =
        |wanted: &CodegenUnit, _| (wanted.architecture == facts.architecture).then(|| tree.emission())?;
    let findings = Confirmer::new(context.unit, &mut generate).confirm(candidates, false);
    let mut tally = Tally::default();
    tally.add_findings(&findings, &alone);
    let findings = report::findings_to_show(tally.finish().0, &settings)?;
    Ok(exchange.not_yet_reported(findings))
}
