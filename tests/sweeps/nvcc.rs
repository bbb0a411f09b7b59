//! The real nvcc is the oracle for `nvcc-rejects`.

use std::fs;

use rayon::prelude::*;

use crate::common::case::{entries_by_folder, name};
use crate::common::{NVCC, Project};

/// Probes that Clang cannot parse either, with its error. They are reported as not checked.
const REFUSED_BY_BOTH: [(&str, &str); 1] = [
    // To Clang, a method with another execution space is an overload, and so overrides nothing.
    ("override-in-other-space.cu", "marked 'override' hides virtual member function"),
];

#[test]
fn what_nvcc_refuses_is_reported_and_what_it_accepts_is_not_said_to_be_refused() {
    let probes = entries_by_folder("tests/probes");
    assert!(probes.len() > 90);
    let check = |probe: &std::path::PathBuf| {
        let mut project = Project::new();
        project.unit("probe.cu", NVCC, fs::read(probe).unwrap());
        let nvcc = project.compile_with_nvcc(NVCC, "probe.cu");
        let ours = project.run(&["-p", ".", "--no-cache", "--portable-to", "nvcc", "--output-format", "concise"]);
        let agrees = match REFUSED_BY_BOTH.iter().find(|(known, _)| *known == name(probe)) {
            Some((_, error)) => nvcc.status != 0 && ours.status == 2 && ours.err.contains(error),
            None if nvcc.status == 0 => matches!(ours.status, 0 | 1) && !ours.out.contains("[nvcc-rejects]"),
            None => ours.status == 1,
        };
        (!agrees).then(|| format!("{}:\n{}{}{}", name(probe), nvcc.err, ours.out, ours.err))
    };
    let faults: Vec<String> = probes.par_iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
