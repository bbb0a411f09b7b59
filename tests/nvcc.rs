//! The real nvcc is the oracle for the dialect that hipcheck has to read.

mod common;

use std::fs;

use common::case::{entries, findings, name};
use common::{NVCC, Project};
use rayon::prelude::*;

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
        project.compile_with_nvcc(COMMAND, "a.cu").expect(0);
        let rules: Vec<_> = findings(&project, &[]).iter().map(|finding| finding["rule"].clone()).collect();
        assert_eq!(rules, ["host-pointer-on-device"], "{}", name(program));
    });
}

#[test]
fn all_and_all_major_are_nvccs_own_lists() {
    let list_in = |log: &str| Some(log.rsplit_once("-D__CUDA_ARCH_LIST__=")?.1.split([' ', '\'']).next()?.to_owned());
    for set in ["all", "all-major"] {
        let (mut project, command) = (Project::new(), format!("nvcc -arch={set}"));
        project.unit("a.cu", &command, "");
        let nvcc = project.compile_with_nvcc(&format!("{command} --dryrun"), "a.cu").expect(0);
        let ours = project.run(&["-v", "--no-cache"]).expect(0);
        assert_eq!(list_in(&ours.err).unwrap(), list_in(&nvcc.err).unwrap());
    }
}

#[test]
fn a_project_may_have_namesakes_of_the_headers_that_only_clang_includes() {
    let mut project = Project::new();
    project.write("include/cuda.h", "#pragma once\n__global__ void clear(int* cell) { *cell = 0; }\n");
    for unused in ["memory.h", "host_defines.h", "host_config.h", "driver_types.h", "texture_fetch_functions.h"] {
        project.write(&format!("include/{unused}"), "#error no unit includes this\n");
    }
    let command = format!("{NVCC} -Iinclude");
    let source = "#include \"cuda.h\"\n#include <cuda_runtime.h>\nvoid wrong() { int n; clear<<<1, 1>>>(&n); }\n";
    project.unit("a.cu", &command, source).unit("b.cu", &command, "#include <cuda.h>\nauto* kernel = clear;\n");
    project.compile_with_nvcc(&command, "a.cu").expect(0);
    for flags in [&[][..], &["--reference"]] {
        let rules: Vec<_> = findings(&project, flags).iter().map(|finding| finding["rule"].clone()).collect();
        assert_eq!(rules, ["host-pointer-on-device"]);
    }
    let log = project.run(&["-v", "--no-cache"]).expect(1).err;
    assert!(log.contains("precompiled ") && !log.contains("an error on top of a precompiled header"), "{log}");
}
