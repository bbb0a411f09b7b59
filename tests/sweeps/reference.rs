//! The shortcuts change no finding and no status. `HIPCHECK_TEST_PROJECTS` says how many projects to generate.

use std::process::Command;

use rayon::prelude::*;

use crate::common::case::{Case, SharedHeaders, describe, entries, name, programs};
use crate::common::{Project, Run, repository};
use crate::project_generator;

#[test]
fn every_case_equals_the_reference() {
    let headers = SharedHeaders::new();
    let compare = |(title, sources)| {
        let case = Case::new(sources);
        let [fast, reference] = [&headers.flag(), "--reference"].map(|flag| case.findings(&["--latent", flag]));
        let list = |findings: &[_]| findings.iter().map(describe).collect::<Vec<_>>();
        (fast != reference).then(|| format!("{title}: {:?}, but --reference gives {:?}", list(&fast), list(&reference)))
    };
    let faults: Vec<String> = programs().into_par_iter().filter_map(compare).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn projects_written_against_the_shortcuts_equal_the_reference() {
    let folders = ["headers", "architectures"].map(|kind| entries(&repository().join("tests/projects").join(kind)));
    assert!(folders.iter().all(|projects| !projects.is_empty()));
    folders.concat().par_iter().for_each(|folder| {
        let report = |more: &[&str]| {
            let flags = ["-p", folder.to_str().unwrap(), "--no-cache", "--output-format=concise"];
            let run = Run::of(Project::new().command().current_dir(folder).args(flags).args(more));
            (run.status, run.out)
        };
        assert_eq!(report(&[]), report(&["--reference"]), "{}", name(folder));
    });
}

/// Of a unit that does not compile, only the first error is compared. Later ones may lie in code that a pass skips.
fn without_later_errors(report: &str) -> String {
    regex::Regex::new(r#"("cause": ?"(?:[^"\\]|\\[^n])*)\\n.*"#).unwrap().replace_all(report, "$1\",").into_owned()
}

#[test]
fn generated_projects_equal_the_reference() {
    let projects: u64 = std::env::var("HIPCHECK_TEST_PROJECTS").map_or(60, |count| count.parse().unwrap());
    let compare = |seed: u64| {
        let project = project_generator::project(seed);
        let run = |more| project.run(&["-p", ".", "--no-cache", "--latent", "--output-format=json", more]);
        let (fast, reference) = (run("-v"), run("--reference"));
        assert!(!fast.err.contains("crashed") && !fast.err.contains("has a bug"), "seed {seed}: {}", fast.err);
        let fault = (without_later_errors(&fast.out) != without_later_errors(&reference.out)
            || fast.status != reference.status)
            .then(|| {
                let kept = format!("{}/project-{seed}", env!("CARGO_TARGET_TMPDIR"));
                Run::of(Command::new("cp").arg("-rT").arg(project.root()).arg(&kept)).expect(0);
                kept
            });
        let misfits = fast.err.matches("does not fit").count() + fast.err.matches("an error on top").count();
        (fault, fast.status == 1, fast.err.contains("precompiled") && misfits == 0, misfits > 0)
    };
    let results: Vec<_> = (0..projects).into_par_iter().map(compare).collect();
    let faults: Vec<_> = results.iter().filter_map(|result| result.0.as_ref()).collect();
    assert!(faults.is_empty(), "{faults:#?}");
    // The comparison would say nothing if the projects did not compile, or if all or none of them fitted.
    let checked = results.iter().filter(|result| result.1).count();
    let fitting = results.iter().filter(|result| result.1 && result.2).count();
    let misfitting = results.iter().filter(|result| result.3).count();
    println!(
        "{projects} projects: {checked} compile, in {fitting} of them every unit fits, {misfitting} have a misfit"
    );
    assert!(checked * 2 > results.len() && fitting * 10 > results.len() && misfitting * 10 > results.len());
}
