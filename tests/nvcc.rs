//! The real nvcc is the oracle for `nvcc-rejects`.

mod common;

use std::fs;
use std::process::Command;

use common::case::{entries, name};
use common::{NVCC, Project, Run};
use rayon::prelude::*;

#[test]
fn what_nvcc_refuses_is_reported_and_what_it_accepts_is_not_said_to_be_refused() {
    let probes = entries(&common::repository().join("tests/probes"));
    assert!(probes.len() > 90);
    let check = |probe: &std::path::PathBuf| {
        let mut project = Project::new();
        project.unit("probe.cu", NVCC, fs::read(probe).unwrap());
        let mut nvcc = Command::new(common::tools().join("bin/nvcc"));
        let nvcc = Run::of(nvcc.args(NVCC.split(' ').skip(1)).args(["-c", "probe.cu"]).current_dir(project.root()));
        let ours = project.run(&["-p", ".", "--no-cache", "--portable-to", "nvcc", "--output-format", "concise"]);
        let agrees = if nvcc.status == 0 { !ours.out.contains("[nvcc-rejects]") } else { ours.status != 0 };
        (!agrees).then(|| format!("{}:\n{}{}", name(probe), nvcc.err, ours.out))
    };
    let faults: Vec<String> = probes.par_iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
