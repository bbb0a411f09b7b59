//! Programs that need no SDK and parse in milliseconds, and ways to look at a run.
#![allow(dead_code)]

pub mod hooks;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;
use serde_json::Value;

use crate::common::{PROGRAM, Project, Run, clang, repository, tools};

/// A command for sources that include `gpu.h` in place of an SDK.
pub const BARE: &str = "clang++ -x hip -std=c++17 --offload-arch=gfx90a -nogpuinc";

pub const GPU_HEADER: &str = r#"#pragma once
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
struct dim3 { unsigned x; dim3(unsigned x) : x(x) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = nullptr);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
template <class F> __global__ void run(F f) { f(); }
"#;

/// One `reference-capture`, at 3:18.
pub const BAD: &str = "#include \"gpu.h\"
void fill(int* out, int value) {
  run<<<1, 1>>>([&] { *out = value; });
}
";

pub fn good() -> String {
    BAD.replace("[&]", "[=]")
}

pub fn project_with(units: &[(&str, &str)]) -> Project {
    let mut project = Project::new();
    project.write("gpu.h", GPU_HEADER);
    for (name, text) in units {
        project.unit(name, &format!("{BARE} -I."), text);
    }
    project
}

/// `cargo test` builds the plugin too, but only `cargo build` links it beside the program.
pub fn plugin() -> PathBuf {
    Path::new(PROGRAM).with_file_name("deps/libhipcheck.so")
}

pub fn tool(name: &str) -> PathBuf {
    let path = tools().join("bin").join(name);
    assert!(path.exists(), "{} is missing; run `scripts/setup --tests`", path.display());
    path
}

/// Another program, started as hipcheck would be, with hipcheck on its `PATH`.
pub fn command_in(project: &Project, program: impl AsRef<OsStr>) -> Command {
    let inherited = std::env::var_os("PATH").unwrap();
    let folders =
        [Path::new(PROGRAM).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&inherited));
    let mut command = Command::new(program);
    command.current_dir(project.root()).env("PATH", std::env::join_paths(folders).unwrap());
    command.env("HIPCHECK_CACHE_DIR", project.cache()).env("CUDA_PATH", tools());
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    command
}

pub fn shell(project: &Project, script: &str) -> Run {
    Run::of(command_in(project, "bash").args(["-euo", "pipefail", "-c", script]))
}

/// Clang, set to compile sources that include `gpu.h`.
pub fn compiler(project: &Project) -> Command {
    let mut command = command_in(project, clang());
    command.args(BARE.split(' ').skip(1)).arg("-nogpulib");
    command
}

pub fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.root().join(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
}

/// The first `sh`, `toml` or other block of a page that holds `words`, so that the manual itself is what runs.
pub fn documented(page: &str, words: &str) -> String {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let block = text.split("```").skip(1).step_by(2).find(|block| block.contains(words));
    block.unwrap_or_else(|| panic!("{page} has no block with {words}")).split_once('\n').unwrap().1.to_owned()
}

/// Each finding of a JSON report, as `file:line:column rule`.
pub fn findings_in(project: &Project, run: &Run) -> Vec<String> {
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("no report:\n{}", run.err));
    let describe = |finding: &Value| {
        let file = Path::new(finding["location"]["file"].as_str().unwrap());
        let (file, start) = (file.strip_prefix(project.root()).unwrap_or(file), &finding["location"]["start"]);
        format!("{}:{}:{} {}", file.display(), start["line"], start["column"], finding["rule"].as_str().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

/// Those of a run that checks every unit.
#[track_caller]
pub fn findings(project: &Project, arguments: &[&str]) -> Vec<String> {
    findings_in(project, &project.checked(arguments))
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

pub const NONE: [&str; 0] = [];

pub fn load() -> String {
    format!("-fplugin={}", plugin().display())
}

/// In the form of `findings`.
pub fn reported(run: &Run) -> Vec<String> {
    let line =
        Regex::new(r"(?m)^(?:.*/)?([^/\n]+:\d+:\d+): (?:warning|error|remark): .*\[hipcheck-([a-z-]+)\]").unwrap();
    line.captures_iter(&run.err).map(|found| format!("{} {}", &found[1], &found[2])).collect()
}
