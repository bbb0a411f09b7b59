//! Neither the cache nor shared headers may change a finding.

mod common;

use std::fs;

use common::case::{findings, location};
use common::{HIP, Project};
use fastrand::Rng;

const BUILT_IN: [&str; 2] = ["--rocm-path", "none"];
const GOOD: &str = "#pragma once\n__device__ int leaf(int);\n";
const BAD: &str = "#pragma once\n__host__   int leaf(int);\n";
const SHARED: &str = "#pragma once\n#include <vector>\n#include <hip/hip_runtime.h>\n#include \"leaf.h\"\n\
    template <class T> __host__ __device__ int helper(T x) { return leaf(x); }\n";
const USER: &str = "#include \"shared.h\"\n__global__ void kernel(int* out) { *out = helper(1); }\n";

fn project(units: &[&str]) -> Project {
    let mut project = Project::new();
    project.write("late/leaf.h", GOOD).write("include/shared.h", SHARED).write("early/none.h", "");
    for (index, flags) in units.iter().enumerate() {
        project.unit(&format!("unit{index}.hip"), &format!("{HIP} -Iinclude -Iearly -Ilate {flags}"), USER);
    }
    project
}

fn count(project: &Project) -> usize {
    findings(project, &BUILT_IN).len()
}

fn parsed(project: &Project, more: &[&str]) -> String {
    let run = project.run(&[&["-p", ".", "--timings"], &BUILT_IN[..], more].concat());
    run.err.lines().find(|line| line.contains("units were parsed")).unwrap().split(' ').next().unwrap().to_owned()
}

#[test]
fn only_what_changed_is_parsed_again() {
    let project = project(&["", "", ""]);
    assert_eq!([parsed(&project, &[]), parsed(&project, &[])], ["3", "0"]);
    project.write("unit1.hip", format!("{USER}// edited\n"));
    assert_eq!(parsed(&project, &[]), "1");
    project.write("late/leaf.h", GOOD).write("unit0.hip", USER);
    assert_eq!(parsed(&project, &[]), "0", "a fresh checkout has new times and the same text");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = project(&["", "", ""]);
    assert_eq!(count(&project), 0);
    let leaf = project.root().join("late/leaf.h");
    let modified = fs::metadata(&leaf).unwrap().modified().unwrap();
    fs::write(&leaf, BAD).unwrap();
    fs::File::options().write(true).open(&leaf).unwrap().set_modified(modified).unwrap();
    assert_eq!(count(&project), 1);
}

#[test]
fn a_header_that_shadows_another_is_seen() {
    let project = project(&["", "", ""]);
    assert_eq!(count(&project), 0);
    project.write("early/leaf.h", BAD);
    assert_eq!(count(&project), 1);
}

#[test]
fn a_changed_has_include_is_seen() {
    let project = project(&["", "", ""]);
    project.write("late/leaf.h", format!("#if __has_include(<option.h>)\n{BAD}#else\n{GOOD}#endif\n"));
    assert_eq!(count(&project), 0);
    project.write("early/option.h", "");
    assert_eq!(count(&project), 1);
}

#[test]
fn a_macro_that_only_one_unit_defines_reaches_the_shared_header() {
    for (flags, prefix) in [("-DON_HOST", ""), ("", "#define ON_HOST\n")] {
        let project = project(&["", "", "", flags]);
        project.write("late/leaf.h", format!("#ifdef ON_HOST\n{BAD}#else\n{GOOD}#endif\n"));
        project.write("unit3.hip", format!("{prefix}{USER}"));
        let found = findings(&project, &BUILT_IN);
        assert_eq!(found.iter().map(|finding| location(finding).0).collect::<Vec<_>>(), ["shared.h"]);
    }
}

#[test]
fn a_clash_with_a_header_that_the_unit_lacks_is_only_a_misfit() {
    let mut project = Project::new();
    project.write("shared.h", "#pragma once\nstruct Twice {};\n");
    for (name, text) in
        [("a.hip", "#include \"shared.h\""), ("b.hip", "#include \"shared.h\""), ("c.hip", "struct Twice {};")]
    {
        project.unit(name, HIP, text);
    }
    let log = project.run(&[&["-p", ".", "-v", "--no-cache"], &BUILT_IN[..]].concat()).expect(0).err;
    assert!(log.contains("it clashes with") && !log.contains("an error on top"), "{log}");
}

#[test]
fn a_header_selects_the_units_that_include_it() {
    let mut project = project(&["", ""]);
    project.unit("apart.hip", HIP, "int host();\n__device__ int device() { return host(); }\n");
    for _cold_then_warm in 0..2 {
        let run = project.run(&["-p", ".", "--rocm-path", "none", "late/leaf.h"]).expect(0);
        assert!(run.err.contains("2 units checked"), "{}", run.err);
        assert_eq!(count(&project), 1);
    }
}

#[test]
fn a_warm_run_equals_the_reference_after_any_edits() {
    let texts: [(&str, &[&str]); 5] = [
        (
            "late/leaf.h",
            &[GOOD, BAD, "#pragma once\n#ifdef ON_HOST\nint leaf(int);\n#else\n__device__ int leaf(int);\n#endif\n"],
        ),
        ("early/leaf.h", &[GOOD, BAD, "", ""]),
        (
            "include/shared.h",
            &[SHARED, &format!("\n\n{SHARED}"), &format!("{SHARED}int g;\n__device__ int get() {{ return g; }}\n")],
        ),
        ("unit0.hip", &[USER, &format!("#define ON_HOST\n{USER}"), "#include <map>\n#include \"shared.h\"\n"]),
        ("unit1.hip", &[USER, &format!("{USER}void go() {{ int x; kernel<<<1, 1>>>(&x); }}\n")]),
    ];
    let (project, mut rng, mut counts) = (project(&["", "", ""]), Rng::with_seed(7), Vec::new());
    for step in 0..16 {
        let (file, choices) = rng.choice(texts).unwrap();
        match *rng.choice(choices).unwrap() {
            "" => drop(fs::remove_file(project.root().join(file))),
            text => drop(project.write(file, text)),
        }
        let warm = findings(&project, &["--rocm-path", "none", "--latent"]);
        assert_eq!(
            warm,
            findings(&project, &["--rocm-path", "none", "--latent", "--no-cache", "--reference"]),
            "step {step}"
        );
        counts.push(warm.len());
    }
    assert!(counts.iter().min() < counts.iter().max(), "{counts:?}");
}

#[test]
fn a_copy_of_a_library_is_not_the_projects_code() {
    let project = project(&["", "", ""]);
    let library = "#pragma once\nint host();\ntemplate <class T> __host__ __device__ int leaf(T) { return host(); }\n";
    project.write("late/thrust/leaf.h", library).write("late/leaf.h", "#include <thrust/leaf.h>\n");
    for flags in [&BUILT_IN[..], &["--rocm-path", "none", "--reference"]] {
        assert_eq!(findings(&project, flags).iter().map(|one| location(one).0).collect::<Vec<_>>(), ["shared.h"]);
    }
}
