//! Programs whose mistakes are marked in comments; `CONTRIBUTING.md` has the format.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{CLANG_CUDA, CXX, HIP, NVCC, Project, repository};

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// The files in each folder of a folder.
pub fn entries_by_folder(folder: &str) -> Vec<PathBuf> {
    entries(&repository().join(folder)).iter().flat_map(|inner| entries(inner)).collect()
}

/// Each program in `tests/cases`, with a title and the names and texts of its files.
pub fn programs() -> Vec<(String, Vec<(String, String)>)> {
    let mut programs = Vec::new();
    for folder in entries_by_folder("tests/cases") {
        for kind in ["bad", "good"] {
            let files = entries(&folder).into_iter().filter(|file| name(file).starts_with(kind));
            let sources: Vec<_> =
                files.map(|file| (name(&file).to_owned(), fs::read_to_string(&file).unwrap())).collect();
            let title = format!("{}/{}/{kind}", name(folder.parent().unwrap()), name(&folder));
            programs.extend((!sources.is_empty()).then_some((title, sources)));
        }
    }
    assert!(programs.len() > 200);
    programs
}

/// A cache that holds the SDKs' and the standard library's headers, precompiled once for all cases.
pub struct SharedHeaders(Project);

impl SharedHeaders {
    pub fn new() -> Self {
        let standard =
            ["algorithm", "array", "cstdio", "cstdlib", "functional", "iostream", "map", "memory", "string", "vector"];
        let includes: String = standard.iter().map(|header| format!("#include <{header}>\n")).collect();
        let mut project = Project::new();
        for name in ["first", "second"] {
            project.unit(&format!("{name}.hip"), HIP, format!("#include <hip/hip_runtime.h>\n{includes}"));
            project.unit(&format!("{name}.cu"), NVCC, format!("#include <cuda_runtime.h>\n{includes}"));
        }
        project.run(&["-p", "."]).expect(0);
        Self(project)
    }

    pub fn flag(&self) -> String {
        format!("--cache-dir={}", self.0.cache().display())
    }
}

pub struct Case {
    project: Project,
    flags: Vec<String>,
    /// Each file's name and text.
    pub sources: Vec<(String, String)>,
}

impl Case {
    pub fn new(sources: Vec<(String, String)>) -> Self {
        let (mut project, mut flags) = (Project::new(), Vec::new());
        for (name, text) in &sources {
            let command = match name.rsplit('.').next() {
                _ if text.contains("// compiler: clang") => CLANG_CUDA,
                Some("hip") => HIP,
                Some("cu") => NVCC,
                _ => CXX,
            };
            let own = text.lines().find_map(|line| line.strip_prefix("// command: "));
            project.unit(name, own.unwrap_or(command), text);
            let given = text.lines().filter_map(|line| line.strip_prefix("// hipcheck:"));
            flags.extend(given.flat_map(str::split_whitespace).map(str::to_owned));
        }
        Self { project, flags, sources }
    }

    pub fn findings(&self, more: &[&str]) -> Vec<Value> {
        let flags = self.flags.iter().map(String::as_str).chain(more.iter().copied());
        findings(&self.project, &flags.collect::<Vec<_>>())
    }

    /// The file name and line of each mark.
    pub fn marks(&self, mark: &str) -> Vec<(String, usize)> {
        let lines = self.sources.iter().flat_map(|(name, text)| text.lines().zip(1..).map(move |line| (name, line)));
        lines.filter(|(_, (text, _))| text.contains(mark)).map(|(name, (_, line))| (name.clone(), line)).collect()
    }

    /// Whether the finding, or a step of its path, is on a line with this mark.
    pub fn is_marked(&self, finding: &Value, mark: &str) -> bool {
        places(finding).any(|(file, line)| {
            let line =
                self.sources.iter().find(|(name, _)| *name == file).and_then(|(_, text)| text.lines().nth(line - 1));
            line.and_then(|line| line.split_once(mark)).is_some_and(|(_, rest)| {
                let rule = rest.trim_start().split(|c: char| !c.is_ascii_lowercase() && c != '-').next().unwrap();
                rule.is_empty() || finding["rule"] == rule
            })
        })
    }
}

/// The file name and line of a finding or a step.
pub fn location(located: &Value) -> (String, usize) {
    let location = &located["location"];
    let file = name(Path::new(location["file"].as_str().unwrap())).to_owned();
    (file, location["start"]["line"].as_u64().unwrap() as usize)
}

/// Those of a finding and of the steps of its path.
pub fn places(finding: &Value) -> impl Iterator<Item = (String, usize)> {
    std::iter::once(finding).chain(finding["path"].as_array().unwrap()).map(location)
}

/// Of a run that checks every unit.
#[track_caller]
pub fn findings(project: &Project, flags: &[&str]) -> Vec<Value> {
    let run = project.checked(&[&["-p", "."], flags].concat());
    let report: Value = serde_json::from_str(&run.out).unwrap();
    report["findings"].as_array().unwrap().clone()
}

pub fn describe(finding: &Value) -> String {
    format!("{:?} {} {}", location(finding), finding["rule"], finding["message"])
}
