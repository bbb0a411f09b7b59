//! Lets the jobs of one compile, which are separate processes, see each other's facts.
//!
//! They have the driver as their parent and its `-cuid` in common. Each leaves its facts in a private temporary
//! folder, and whichever comes later compares. A folder is removed by the first job to find its driver gone.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::compile::Compile;
use crate::cache::digest;
use crate::finding::Finding;
use crate::ir::Module;

#[derive(Serialize, Deserialize)]
pub struct Earlier<M = Module> {
    pub module: M,
    pub unified_memory: bool,
}

pub struct Exchange {
    /// None if there is nowhere to write, which leaves each job to its own side.
    folder: Option<PathBuf>,
}

/// A process's number, and its start time in case the number is used again.
fn process_identity(pid: u32) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(format!("{pid}-{}", status.rsplit_once(") ")?.1.split(' ').nth(19)?))
}

fn private_folder() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    // Containers may share the temporary folder without seeing each other's processes.
    let namespace = fs::metadata("/proc/self/ns/pid")?.ino();
    let folder = std::env::temp_dir().join(format!("hipcheck-plugin-{user}-{namespace}"));
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let metadata = fs::symlink_metadata(&folder)?;
    if metadata.is_dir() && metadata.uid() == user { Ok(folder) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn remove_finished(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name
            .split('-')
            .next()
            .and_then(|pid| process_identity(pid.parse().ok()?))
            .is_none_or(|running| running != name)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

impl Exchange {
    pub fn new(compile: &Compile, source: &Path) -> Self {
        let folder = private_folder().ok().and_then(|root| {
            remove_finished(&root);
            // The driver runs a lone job in its own process, whose parent may start many compiles.
            let is_job = std::env::args_os().nth(1).is_some_and(|argument| argument == "-cc1");
            let driver = process_identity(std::os::unix::process::parent_id()).filter(|_| is_job)?;
            let folder = root.join(driver).join(digest(&(&compile.cuid, source)).to_hex().as_str());
            fs::create_dir_all(&folder).ok().map(|()| folder)
        });
        Self { folder }
    }

    /// Leaves this module, and returns those of the other side's passes so far.
    pub fn trade(&self, module: &Module, unified_memory: bool) -> Vec<Earlier> {
        let side = module.facts.side;
        let Some(folder) = &self.folder else { return Vec::new() };
        let leave = || {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&postcard::to_stdvec(&Earlier { module, unified_memory }).map_err(io::Error::other)?)?;
            file.persist(folder.join(format!("{}-{}", side.name(), std::process::id()))).map_err(io::Error::from)
        };
        let _ = leave();
        let is_other_side = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(side.other().name());
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(is_other_side);
        let mut earlier: Vec<Earlier> =
            entries.filter_map(|entry| postcard::from_bytes(&fs::read(entry.path()).ok()?).ok()).collect();
        earlier.sort_by(|first, second| first.module.facts.architecture.cmp(&second.module.facts.architecture));
        earlier
    }

    /// Each architecture would report the same mistake again.
    pub fn not_yet_reported(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let is_first = |folder: &Path, finding: &Finding| {
            let mark = folder.join(format!("reported-{}", digest(&(&finding.location, &finding.rule))));
            fs::File::create_new(mark).map_or_else(|error| error.kind() != io::ErrorKind::AlreadyExists, |_| true)
        };
        findings.retain(|finding| self.folder.as_deref().is_none_or(|folder| is_first(folder, finding)));
        findings
    }
}
