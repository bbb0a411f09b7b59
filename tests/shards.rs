//! `--shard` and `merge`.

mod common;
mod support;

use std::fs;

use common::{CXX, Project, Run};
use support::*;

const LAUNCHER: &str = "#include \"gpu.h\"
__global__ void scale_kernel(float* cells) { *cells *= 2; }
void scale(float* cells) { scale_kernel<<<1, 1>>>(cells); }
";

fn caller(name: &str, callee: &str) -> String {
    format!("void {callee}(float*);\nvoid {name}() {{ float cells[4]; {callee}(cells); }}\n")
}

/// With as many shards as GPU units, every call between files crosses shards.
fn project() -> Project {
    let mut project = project_with(&[
        ("capture.hip", BAD),
        ("direct.hip", &caller("direct", "scale")),
        ("indirect.hip", &caller("indirect", "relay")),
        ("launcher.hip", LAUNCHER),
    ]);
    project.unit("relay.cpp", CXX, "void scale(float*);\nvoid relay(float* cells) { scale(cells); }\n");
    project.unit("main.cpp", CXX, caller("from_plain", "scale"));
    project
}

/// No cache is shared, as between machines.
fn shards(project: &Project, count: usize, status: i32) -> Vec<String> {
    let check = |index| project.run(&["--no-cache", &format!("--shard={index}/{count}")]).status;
    assert_eq!((1..=count).map(check).max(), Some(status));
    (1..=count).rev().map(|index| format!("hipcheck-shard-{index}-of-{count}.bin")).collect()
}

fn merge(project: &Project, files: &[String], flags: &[&str]) -> Run {
    Run::of(project.command().args(["merge", "--no-cache"]).args(files).args(flags))
}

#[test]
fn the_merge_is_the_single_run() {
    let project = project();
    let expected = [
        "capture.hip:3:18 reference-capture",
        "direct.hip:2:33 host-pointer-on-device",
        "indirect.hip:2:35 host-pointer-on-device",
        "main.cpp:2:37 host-pointer-on-device",
    ];
    assert_eq!(findings(&project, &[]), expected);
    for count in [1, 2, 4, 6] {
        let files = shards(&project, count, 0);
        for format in ["--output-format=full", "--output-format=json", "--output-format=sarif"] {
            let (single, merged) = (project.run(&[format]).expect(1), merge(&project, &files, &[format]).expect(1));
            assert_eq!((merged.out, merged.err), (single.out, single.err), "{count} shards");
        }
    }
}

#[test]
fn a_unit_that_failed_in_a_shard_fails_the_merge() {
    let project = project_with(&[("a.hip", BAD), ("b.hip", "int broken(")]);
    let (single, merged) = (project.run(&[]).expect(2), merge(&project, &shards(&project, 2, 2), &[]).expect(2));
    assert_eq!((merged.out, merged.err), (single.out, single.err));
}

#[test]
fn only_a_complete_and_sound_set_is_merged() {
    let project = project_with(&[("a.hip", BAD), ("b.hip", &good())]);
    let (pair, triple) = (shards(&project, 2, 0), shards(&project, 3, 0));
    let refused = |files: &[String], flags: &[&str], reason: &str| {
        let run = merge(&project, files, flags).expect(2);
        assert_has(&run.err, &[reason]);
        assert_eq!(run.out, "");
    };
    refused(&pair[..1], &[], "shard 1/2 is missing");
    refused(&[&pair[..], &pair[..1]].concat(), &[], "shard 2/2 is given more than once");
    refused(&[pair[0].clone(), triple[2].clone()], &[], "not parts of one run");
    refused(&pair, &["--unified-memory"], "other settings");
    refused(&["a.hip".to_owned()], &[], "is not a shard");
    refused(&["absent.bin".to_owned()], &[], "cannot be read");

    let bytes = fs::read(project.root().join(&pair[0])).unwrap();
    let flipped = |at: usize| [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat();
    for (damaged, reason) in [
        (bytes[..bytes.len() - 1].to_vec(), "damaged or cut off"),
        (bytes[..20].to_vec(), "damaged or cut off"),
        (flipped(bytes.len() / 2), "damaged or cut off"),
        (flipped(20), "another build"),
    ] {
        project.write(&pair[0], damaged);
        refused(&pair, &[], reason);
    }
    project.write("b.hip", BAD);
    refused(&triple, &[], "b.hip has changed since shard");
}

#[test]
fn the_slurm_scripts_of_the_manual_work() {
    let project = project();
    project.write("build/compile_commands.json", read(&project, "compile_commands.json"));
    // Runs each task of an array in turn, with the variables that Slurm documents.
    let sbatch = r#"sbatch() {
      for argument; do case $argument in --array=1-*) count=${argument#*=1-} ;; --wrap=*) job=${argument#*=} ;; esac; done
      for index in $(seq "${count:-1}"); do
        SLURM_ARRAY_TASK_ID=$index SLURM_ARRAY_TASK_COUNT=${count:-} SLURM_CPUS_PER_TASK=1 sh -c "$job" >&2 || true
      done
      echo 1
    }
    "#;
    shell(&project, &format!("{sbatch}{}", documented("sharding.md", "sbatch"))).expect(0);
    assert_eq!(read(&project, "hipcheck.txt"), project.run(&[]).expect(1).out);
}
