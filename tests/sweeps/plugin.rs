//! The command line is the oracle for the plugin.

use std::collections::BTreeSet;
use std::process::Command;

use rayon::prelude::*;

use crate::common::case::programs;
use crate::common::{HIP, Project, Run, repository};
use crate::support::*;

/// `// hipcheck: --key value` becomes a key of `hipcheck.toml`.
fn settings_of(source: &str) -> String {
    let flags = source.lines().filter_map(|line| line.strip_prefix("// hipcheck:")).flat_map(|line| line.split(" --"));
    let key = |flag: &str| match flag.trim().split_once([' ', '=']) {
        Some((name, values)) => format!("{name} = {:?}\n", values.split(',').collect::<Vec<_>>()),
        None => format!("{} = true\n", flag.trim()),
    };
    flags.filter(|flag| !flag.trim().is_empty()).map(key).collect()
}

/// The built-in header serves both, since an SDK's would take most of the time.
fn case_compiler(project: &Project) -> Command {
    let mut command = compiler(project);
    let headers = repository().join("src/project/headers");
    command.arg("-isystem").arg(headers.join("rocm")).arg("-isystem").arg(headers.join("common"));
    command
        .args(["-DHIP_VERSION_MAJOR=6", "-D__AMDGCN_WAVEFRONT_SIZE=64", "-include"])
        .arg(headers.join("prelude/hip.h"));
    command
}

/// What the plugin and the command line report, unless Clang rejects the case or it needs flags of its own.
fn both_reports(title: &str, source: &str) -> Option<[BTreeSet<String>; 2]> {
    if source.contains("// command:") {
        return None;
    }
    let mut project = Project::new();
    project.unit("a.hip", HIP, source).write("hipcheck.toml", settings_of(source));
    let run = Run::of(case_compiler(&project).args([&load(), "-fsyntax-only", "a.hip"]));
    if run.status != 0 {
        Run::of(case_compiler(&project).args(["-fsyntax-only", "a.hip"])).expect(1);
        return None;
    }
    assert!(!run.err.contains("hipcheck failed"), "{}: {}", title, run.err);
    // With the file named, the program has the same partial view as the plugin.
    let by_program = findings(&project, &["a.hip", "--rocm-path=none", "--no-cache", "--ignore=unused-suppression"]);
    Some([reported(&run), by_program].map(BTreeSet::from_iter))
}

#[test]
fn the_cases_that_clang_accepts_get_the_findings_of_the_command_line() {
    let is_one_hip_file = |sources: &[(String, String)]| matches!(sources, [(name, _)] if name.ends_with(".hip"));
    let cases: Vec<_> = programs().into_iter().filter(|(_, sources)| is_one_hip_file(sources)).collect();
    let reports: Vec<_> =
        cases.par_iter().filter_map(|(title, it)| Some((title, both_reports(title, &it[0].1)?))).collect();
    let different: Vec<_> = reports.iter().filter(|(_, [plugin, program])| plugin != program).collect();
    assert!(different.is_empty(), "the plugin's findings, then the program's: {different:#?}");
    let with_findings = reports.iter().filter(|(_, [plugin, _])| !plugin.is_empty()).count();
    println!("{} of {} cases compared, {with_findings} with findings", reports.len(), cases.len());
    assert!(with_findings >= 15, "only {with_findings} cases with findings were compared");
}
