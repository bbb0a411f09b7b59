//! One pass over one source, for tests that look below the findings.

use std::path::Path;
use std::time::Duration;

use hipcheck::facts::Facts;
use hipcheck::frontend::{Mode, ParseJob, Reply};
use hipcheck::ir::Module;
use hipcheck::project::{Options, PassId, Translator};
use hipcheck::worker::{Limits, Worker};

use super::{HIP, PROGRAM, Project};

pub fn device() -> PassId {
    PassId::Device("gfx90a".into())
}

/// With the built-in header. The worker keeps the tree, for code generation.
#[track_caller]
pub fn parse(project: &Project, file: &str, pass: PassId, mode: Mode) -> (Facts, Worker) {
    let translator = Translator::new(&Options { rocm_path: Some("none".into()), ..Options::default() }).unwrap();
    let flags: Vec<String> = HIP.split(' ').map(str::to_owned).collect();
    let unit = translator.unit_from_flags(Path::new(file), &flags, &project.root()).unwrap();
    let mut job = ParseJob {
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
    match job.run(Path::new(PROGRAM), limits).unwrap() {
        (Reply::Parsed(parsed), worker) => (postcard::from_bytes::<Module>(&parsed.module).unwrap().facts, worker),
        (Reply::Failed { cause, .. }, _) => panic!("{cause}"),
        _ => panic!("{file} was not parsed"),
    }
}
