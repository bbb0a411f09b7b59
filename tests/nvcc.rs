//! The real nvcc is the oracle for `nvcc-rejects`, and for the dialect that hipcheck has to read.

mod common;

use std::fs;
use std::process::Command;

use common::case::{entries, findings, name};
use common::{NVCC, Project, Run};
use rayon::prelude::*;

fn compile(project: &Project, command: &str, file: &str) -> Run {
    let mut nvcc = Command::new(common::tools().join("bin/nvcc"));
    Run::of(nvcc.args(command.split(' ').skip(1)).args(["-c", file]).current_dir(project.root()))
}

#[test]
fn what_nvcc_refuses_is_reported_and_what_it_accepts_is_not_said_to_be_refused() {
    let probes = entries(&common::repository().join("tests/probes"));
    assert!(probes.len() > 90);
    let check = |probe: &std::path::PathBuf| {
        let mut project = Project::new();
        project.unit("probe.cu", NVCC, fs::read(probe).unwrap());
        let nvcc = compile(&project, NVCC, "probe.cu");
        let ours = project.run(&["-p", ".", "--no-cache", "--portable-to", "nvcc", "--output-format", "concise"]);
        let agrees = if nvcc.status == 0 { !ours.out.contains("[nvcc-rejects]") } else { ours.status != 0 };
        (!agrees).then(|| format!("{}:\n{}{}", name(probe), nvcc.err, ours.out))
    };
    let faults: Vec<String> = probes.par_iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The mistake at the end shows that the whole unit was read.
#[test]
fn what_only_nvcc_accepts_is_checked_and_clean() {
    const COMMAND: &str = "nvcc -std=c++17 --extended-lambda -arch=sm_90 -rdc=true";
    const MISTAKE: &str = "__global__ void last(int* p) { *p = 0; }\nvoid wrong() { int n; last<<<1, 1>>>(&n); }\n";
    let programs = entries(&common::repository().join("tests/dialect"));
    assert!(programs.len() > 10);
    programs.par_iter().for_each(|program| {
        let mut project = Project::new();
        project.unit("a.cu", COMMAND, fs::read_to_string(program).unwrap() + MISTAKE);
        compile(&project, COMMAND, "a.cu").expect(0);
        let rules: Vec<_> = findings(&project, &[]).iter().map(|finding| finding["rule"].clone()).collect();
        assert_eq!(rules, ["host-pointer-on-device"], "{}", name(program));
    });
}
