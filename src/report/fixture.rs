//! Throwaway projects and constructed findings for tests.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::formats::Report;
use super::source::Sources;
use super::totals::Totals;
use super::triage::Triage;
use crate::coverage::{Coverage, Gap, GapKind};
use crate::facts::Side;
use crate::finding::{Edit, Emission, Failure, Finding, Level, Location, Outcome, Step};
use crate::settings::Settings;

pub struct Project {
    pub root: PathBuf,
    _directory: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { root: directory.path().canonicalize().unwrap(), _directory: directory }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn settings(&self, toml: &str) -> Settings {
        self.write("hipcheck.toml", toml);
        Settings::discover(&self.root).unwrap()
    }

    /// Text with this project's random path replaced, for a snapshot.
    pub fn redact(&self, text: &str) -> String {
        text.replace(self.root.to_str().unwrap(), "/project")
    }

    /// Three findings and a failure that between them use every field. The repository is `repo`.
    pub fn sample(&self) -> Outcome {
        self.write("repo/.git", "");
        let library = self.write("sdk/run.h", "template <class F>\n__global__ void run(F f) { f(); }\n");
        let fill = self.write(
            "repo/src/fill.hip",
            "void fill(int *out) {\n    int value = 1;\n    run<<<1, 1>>>([&] { *out = value; });\n}\n",
        );
        let odd = self.write("repo/src/größe, 1.cu", b"\xEF\xBB\xBF/* caf\xE9 */\tputs(\"hi\");\r\nfree(p);\r\n");
        let capture = Finding {
            message: "`value` lives on the host's stack, but this lambda runs on the device".into(),
            label: "captured by reference".into(),
            path: vec![
                step(location(&fill, "run"), "launched here", true),
                step(location(&library, "f()"), "called here", true),
                step(location(&fill, "{ *out"), "in this lambda", false),
                step(location(&fill, "value; }"), "read on the device", true),
            ],
            note: Some("emitted for gfx90a: run<lambda> → lambda".into()),
            help: "capture by value: `[=]`".into(),
            fix: vec![edit(&fill, "&", "&", "=")],
            ..finding("reference-capture", location(&fill, "&"))
        };
        let warning = Finding {
            level: Level::Warning,
            emission: None,
            side: None,
            ..finding("nvcc-rejects", location(&odd, "\"hi"))
        };
        let latent = Finding {
            level: Level::Note,
            emission: Some(Emission::Latent),
            ..finding("wrong-side-call", location(&odd, "free"))
        };
        let gap = Gap {
            kind: GapKind::UnknownOrigin,
            location: location(&fill, "run"),
            reason: "nothing shows where `out` comes from".into(),
            help: "check its callers".into(),
        };
        Outcome {
            findings: vec![capture, warning, latent],
            coverage: Coverage { launches: 1, pointers: 2, pointers_of_known_origin: 1, gaps: vec![gap] },
            checked: 2,
            failures: vec![failure(self.path("repo/src/broken.cu"))],
            remarks: vec!["no SDK was found".into()],
            sources: [fill, odd].into(),
        }
    }
}

/// Where `needle` first stands in `file`.
pub fn location(file: &Path, needle: &str) -> Location {
    let offset = memchr::memmem::find(&fs::read(file).unwrap(), needle.as_bytes()).unwrap();
    Location::new(file.to_owned(), offset as u32)
}

pub fn step(location: Location, label: &str, landmark: bool) -> Step {
    Step { location, label: label.into(), landmark }
}

pub fn edit(file: &Path, at: &str, old: &str, new: &str) -> Edit {
    Edit { location: location(file, at), old: old.into(), new: new.into() }
}

pub fn finding(rule: &str, location: Location) -> Finding {
    Finding {
        location,
        rule: rule.into(),
        emission: Some(Emission::Emitted),
        level: Level::Error,
        message: "something is wrong".into(),
        label: "here".into(),
        side: Some(Side::Device),
        path: Vec::new(),
        note: None,
        help: "mend it".into(),
        fix: Vec::new(),
        explained_by: None,
    }
}

pub fn failure(unit: PathBuf) -> Failure {
    Failure { unit, cause: "'a.h' file not found\n#include <a.h>".into(), remedy: "build the project first".into() }
}

/// Calls `render` with a report that shows all of `outcome`.
pub fn with_report<T>(outcome: &Outcome, working_directory: &Path, render: impl FnOnce(Report) -> T) -> T {
    let summary = &Totals::new(outcome, &Triage { shown: outcome.findings.clone(), ..Triage::default() });
    let sources = &Sources::default();
    render(Report { findings: &outcome.findings, outcome, summary, sources, working_directory, colour: false })
}
