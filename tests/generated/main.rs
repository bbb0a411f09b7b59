//! Seeded programs, held against Clang's code generation and against a truth known by construction.
//! `HIPCHECK_TEST_PROGRAMS` says how many of each kind.

#[path = "../common/mod.rs"]
mod common;
mod independence;
mod pointers;
mod sides;

use std::collections::{BTreeMap, BTreeSet};

use common::case::{describe, findings, location};
use common::{HIP, Project, worker};
use fastrand::Rng;
use hipcheck::analysis::reachability::emission::Reach;
use hipcheck::facts::Emitted;
use hipcheck::frontend::{CodegenRequest, Mode};
use hipcheck::project::PassId;
use rayon::prelude::*;

/// Starting Clang costs more than a program does, so several share a unit, each in its namespace.
const PROGRAMS_IN_A_UNIT: u64 = 100;
const FILE: &str = "generated.hip";

fn for_each_unit(program: impl Fn(&mut Rng) -> String + Sync, check: impl Fn(&Project, &str) -> Vec<String> + Sync) {
    let programs: u64 = std::env::var("HIPCHECK_TEST_PROGRAMS").map_or(200, |count| count.parse().unwrap());
    let faults_of = |unit: u64| {
        let seeds = unit * PROGRAMS_IN_A_UNIT..(unit + 1) * PROGRAMS_IN_A_UNIT;
        let programs =
            seeds.map(|seed| format!("namespace program{seed} {{\n{}}}\n", program(&mut Rng::with_seed(seed))));
        let text = format!("#include <hip/hip_runtime.h>\n{}", programs.collect::<String>());
        let mut project = Project::new();
        project.unit(FILE, HIP, &text);
        let faults = check(&project, &text);
        if faults.is_empty() {
            return None;
        }
        let kept = format!("{}/{}-{unit}.hip", env!("CARGO_TARGET_TMPDIR"), blake3::hash(text.as_bytes()).to_hex());
        std::fs::write(&kept, text).unwrap();
        Some(format!("{kept}:\n{}", faults.join("\n")))
    };
    let faults: Vec<String> =
        (0..programs.div_ceil(PROGRAMS_IN_A_UNIT)).into_par_iter().filter_map(faults_of).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn disagreements(project: &Project, pass: PassId) -> Vec<String> {
    let (facts, _) = worker::parse(project, FILE, pass.clone(), Mode::Lazy);
    let reach = Reach::emitted(&facts);
    let functions = facts.definitions().map(|(id, _)| id).filter(|id| facts.symbols[*id].function.is_some());
    let predicted = functions.filter(|id| reach.contains(*id)).map(|id| &facts.symbols[id]);
    let predicted: BTreeMap<_, _> = predicted.map(|symbol| (symbol.key, symbol.name.clone())).collect();
    let (_, mut whole) = worker::parse(project, FILE, pass.clone(), Mode::Whole);
    let generated = whole.ask::<Option<Vec<Emitted>>>(&CodegenRequest::Emission).unwrap().expect("code is generated");
    // The host has a stub for each kernel.
    let is_stub =
        |one: &Emitted| pass == PassId::Host && ["::kernel", "::run"].iter().any(|name| one.name.ends_with(name));
    let generated: BTreeMap<_, _> =
        generated.into_iter().filter(|one| one.function && !is_stub(one)).map(|one| (one.key, one.name)).collect();
    assert!(generated.len() > PROGRAMS_IN_A_UNIT as usize);
    let only = |these: &BTreeMap<_, String>, others: &BTreeMap<_, String>, what: &str| -> Vec<String> {
        let own = these.iter().filter(|(key, name)| name.contains("program") && !others.contains_key(*key));
        own.map(|(_, name)| format!("{pass:?}: {name} is only {what}")).collect()
    };
    [only(&predicted, &generated, "predicted"), only(&generated, &predicted, "generated")].concat()
}

#[test]
fn predicted_emission_is_what_clang_generates() {
    for_each_unit(
        |rng| sides::program(rng, false),
        |project, _| [disagreements(project, PassId::Host), disagreements(project, worker::device())].concat(),
    );
}

#[test]
fn the_fast_path_finds_what_the_reference_finds() {
    for_each_unit(
        |rng| sides::program(rng, true),
        |project, _| {
            let flags = ["--rocm-path", "none", "--no-cache", "--latent", "--reference"];
            let (fast, reference) = (findings(project, &flags[..4]), findings(project, &flags));
            assert!(!reference.is_empty());
            let fast_only = fast.iter().filter(|one| !reference.contains(one)).map(|one| ("fast", one));
            let reference_only = reference.iter().filter(|one| !fast.contains(one)).map(|one| ("reference", one));
            let show =
                |(which, one): (_, &serde_json::Value)| format!("{which}: {} {}", describe(one), one["emission"]);
            fast_only.chain(reference_only).map(show).collect()
        },
    );
}

#[test]
fn pointers_are_reported_just_where_they_are_on_the_wrong_side() {
    for_each_unit(pointers::program, |project, text| {
        let lines: Vec<&str> = text.lines().collect();
        let program_at =
            |line: usize| *lines[..line].iter().rfind(|line| line.starts_with("namespace program")).unwrap();
        let bad: BTreeSet<_> =
            (1..=lines.len()).filter(|line| lines[line - 1].contains("// BUG")).map(program_at).collect();
        let found = findings(project, &["--no-cache"]);
        let found: BTreeSet<_> = found.iter().map(|finding| program_at(location(finding).1)).collect();
        let missed = bad.difference(&found).map(|program| format!("missed: {program}"));
        missed.chain(found.difference(&bad).map(|program| format!("false: {program}"))).collect()
    });
}

#[test]
fn a_host_function_in_decltype_gives_device_code_its_type() {
    let project = Project::new();
    project.write(FILE, "int foo(float);\n__device__ float bar(float x) { decltype(foo(x)) y = x; return y; }\n");
    let (_, mut worker) = worker::parse(&project, FILE, worker::device(), Mode::Whole);
    let ir = worker.ask::<Option<String>>(&CodegenRequest::Ir).unwrap().unwrap();
    assert!(ir.contains("fptosi") && ir.contains("sitofp"), "{ir}");
}

fn lines_with_findings(project: &Project) -> BTreeSet<usize> {
    let found = findings(project, &["--no-cache"]);
    found.iter().map(location).filter(|(file, _)| file == "mistakes.hip").map(|(_, line)| line).collect()
}

fn lines_of_mistakes() -> BTreeSet<usize> {
    (1..=independence::MISTAKES.len()).map(|line| independence::PRELUDE.lines().count() + line).collect()
}

#[test]
fn unrelated_units_functions_and_comments_remove_no_finding() {
    let mistakes = independence::MISTAKES.join("\n");
    assert_eq!(lines_with_findings(&independence::project(&mistakes, None)), lines_of_mistakes());
    (0..12).into_par_iter().for_each(|seed| {
        let project = independence::project(&mistakes, Some(&mut Rng::with_seed(seed)));
        assert_eq!(lines_with_findings(&project), lines_of_mistakes(), "seed {seed}");
    });
}

#[test]
fn suppressing_findings_leaves_the_others() {
    (0..6).into_par_iter().for_each(|seed| {
        let (mut rng, mut mistakes, mut left) = (Rng::with_seed(seed), String::new(), lines_of_mistakes());
        for (line, mistake) in lines_of_mistakes().into_iter().zip(independence::MISTAKES) {
            let is_suppressed = rng.u32(..3) == 0 && left.remove(&line);
            mistakes += &format!("{mistake}{}\n", if is_suppressed { " // NOLINT(hipcheck-*)" } else { "" });
        }
        assert_eq!(lines_with_findings(&independence::project(&mistakes, None)), left, "seed {seed}");
    });
}
