//! Writes files whole or not at all.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use tempfile::NamedTempFile;

use super::Error;
use crate::sync::lock;

const MAX_LINKS: usize = 40;

static REPLACING: Mutex<()> = Mutex::new(());

/// Waits for the replacement under way and holds back later ones, so that exiting leaves no temporary file.
pub fn pause() -> MutexGuard<'static, ()> {
    lock(&REPLACING)
}

/// Replaces a regular file. A device, a pipe or an inherited descriptor is written in place.
pub fn file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if !is_stream(path) {
        return replace_all([(path, bytes)]);
    }
    let opened = OpenOptions::new().append(true).open(path);
    opened.and_then(|mut stream| stream.write_all(bytes)).map_err(|error| cannot_write(path, error))
}

/// Fails before a long run where [`file`] would fail after it.
pub fn ensure_writable(path: &Path) -> Result<(), Error> {
    if path.is_dir() {
        return Err(cannot_write(path, io::ErrorKind::IsADirectory.into()));
    }
    if is_stream(path) {
        return Ok(());
    }
    tempfile::tempfile_in(directory_of(&link_target(path))).map(drop).map_err(|error| cannot_write(path, error))
}

/// Every file is written in full before the first one is renamed into place.
pub fn replace_all<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<(), Error> {
    let _replacing = pause();
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let target = link_target(path);
        staged.push((stage(&target, bytes).map_err(|error| cannot_write(path, error))?.into_temp_path(), target));
    }
    for (temporary, target) in staged {
        temporary.persist(&target).map_err(|error| cannot_write(&target, error.error))?;
    }
    Ok(())
}

fn stage(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let before_umask = Permissions::from_mode(0o666);
    let temporary =
        tempfile::Builder::new().prefix(".hipcheck-").permissions(before_umask).tempfile_in(directory_of(target))?;
    let mut file = temporary.as_file();
    if let Ok(existing) = fs::metadata(target) {
        // Only root can give a file away, and for anyone else it is theirs already or becomes so.
        let _ = fchown(file, Some(existing.uid()), Some(existing.gid()));
        file.set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok(temporary)
}

/// `/dev/stdout` may lead to a regular file that the shell holds open, which a rename would cut off.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|descriptors| path.starts_with(descriptors))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(directory_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error(format!("cannot write {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::report::fixture::Project;

    #[test]
    fn links_and_permissions_survive() {
        let project = Project::new();
        let (real, link) = (project.path("real"), project.path("link"));
        symlink("real", &link).unwrap();
        file(&link, b"first").unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o750)).unwrap();
        file(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"second");
        assert_eq!(fs::metadata(&real).unwrap().mode() & 0o777, 0o750);
    }

    #[test]
    fn one_failure_replaces_nothing_and_leaves_nothing() {
        let project = Project::new();
        let (good, bad) = (project.write("dir/good", "old"), project.path("missing/bad"));
        assert!(ensure_writable(&bad).is_err() && ensure_writable(&project.root).is_err());
        assert!(replace_all([(&*good, &b"new"[..]), (&*bad, b"new")]).is_err());
        assert_eq!(fs::read(&good).unwrap(), b"old");
        assert_eq!(fs::read_dir(project.path("dir")).unwrap().count(), 1);
    }

    #[test]
    fn descriptors_are_written_in_place() {
        let (reader, writer) = io::pipe().unwrap();
        file(Path::new(&format!("/dev/fd/{}", writer.as_raw_fd())), b"piped").unwrap();
        drop(writer);
        assert_eq!(io::read_to_string(reader).unwrap(), "piped");
        assert!(is_stream(Path::new("/dev/null")));
    }
}
