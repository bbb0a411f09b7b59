//! One pass over one source, for tests that look below the findings.

use std::path::Path;
use std::time::Duration;

use hipcheck::facts::Facts;
use hipcheck::frontend::{Job, Limits, Mode, Reply, Worker};
use hipcheck::project::{Options, Pass, Translator};

use super::{HIP, PROGRAM, Project};

pub fn device() -> Pass {
    Pass::Device("gfx90a".into())
}

/// With the built-in header. The worker keeps the tree, for code generation.
#[track_caller]
pub fn parse(project: &Project, file: &str, pass: Pass, mode: Mode) -> (Facts, Worker) {
    let translator = Translator::new(&Options { rocm_path: Some("none".into()), ..Options::default() }).unwrap();
    let flags: Vec<String> = HIP.split(' ').map(str::to_owned).collect();
    let unit = translator.unit_from_flags(Path::new(file), &flags, &project.root()).unwrap();
    let mut job = Job {
        unit,
        pass,
        mode,
        models: Vec::new(),
        portable_to_clang: false,
        as_nvcc: false,
        relaxed: Vec::new(),
        edited_files: Vec::new(),
    };
    let limits = Limits { time: Duration::from_secs(600), memory_bytes: 8 << 30 };
    match Worker::run(Path::new(PROGRAM), &mut job, limits).unwrap() {
        (Reply::Parsed(parsed), worker) => (postcard::from_bytes(&parsed.facts).unwrap(), worker),
        (Reply::Failed { cause, .. }, _) => panic!("{cause}"),
        _ => panic!("{file} was not parsed"),
    }
}
