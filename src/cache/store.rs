//! A folder of entries, each written whole by a rename and checked against its own hash when read.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use blake3::Hash;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir};

use super::{Input, Seen};
use crate::sync::lock;

/// All that is ever written or deleted lies in this folder of the cache.
const FOLDER: &str = "hipcheck-entries";
const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# This is hipcheck's cache; it can be deleted.\n";
/// An entry that is in use has its time renewed this often, which keeps it from being evicted.
const RENEWAL: Duration = Duration::from_secs(24 * 60 * 60);

static TEMPORARY_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn remove_temporary_folders() {
    for folder in lock(&TEMPORARY_FOLDERS).drain(..) {
        let _ = fs::remove_dir_all(folder);
    }
}

/// Differs between any two builds, and so between versions of hipcheck and of the Clang in it: the linker's build
/// ID lies in the program's first pages.
pub fn build_identity() -> Hash {
    static IDENTITY: LazyLock<Hash> = LazyLock::new(|| {
        let mut head = Vec::from(env!("CARGO_PKG_VERSION"));
        let _ = fs::File::open("/proc/self/exe").and_then(|program| program.take(1 << 14).read_to_end(&mut head));
        blake3::hash(&head)
    });
    *IDENTITY
}

pub fn digest(value: &impl Serialize) -> Hash {
    blake3::hash(&postcard::to_stdvec(value).expect("keys are plain data"))
}

fn write_whole(folder: &Path, name: &str, parts: &[&[u8]]) -> io::Result<PathBuf> {
    let mut file = NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    let path = folder.join(name);
    file.persist(&path)?;
    Ok(path)
}

/// Clang reads a precompiled header itself, so it is a file of its own, named after its contents.
pub fn write_header(folder: &Path, bytes: &[u8]) -> io::Result<Input> {
    let hash = blake3::hash(bytes);
    Ok(Input { path: write_whole(folder, &format!("{hash}.pch"), &[bytes])?, seen: Seen::Contents(hash) })
}

enum Writable {
    Kept(PathBuf),
    Temporary(TempDir),
}

pub struct Store {
    kept: Option<PathBuf>,
    writable: OnceLock<Option<Writable>>,
    salt: Hash,
    has_grown: AtomicBool,
}

impl Store {
    /// Without a cache, or if it cannot be written, new entries last as long as the store. No entry is shared
    /// with a store that has other `circumstances`.
    pub fn open(cache: Option<&Path>, circumstances: &impl Serialize) -> Self {
        let salt = digest(&(build_identity(), circumstances));
        let kept = cache.and_then(|cache| std::path::absolute(cache.join(FOLDER)).ok());
        Self { kept, writable: OnceLock::new(), salt, has_grown: AtomicBool::new(false) }
    }

    pub fn key(&self, subject: &impl Serialize) -> Hash {
        digest(&(self.salt, subject))
    }

    /// Where new entries go, if anywhere.
    pub fn folder(&self) -> Option<&Path> {
        let prepare = |folder: &Path| {
            fs::create_dir_all(folder)?;
            write_whole(folder, ".gitignore", &[b"*\n"])?;
            write_whole(folder, "CACHEDIR.TAG", &[TAG.as_bytes()])
        };
        let writable = self.writable.get_or_init(|| match &self.kept {
            Some(kept) if !kept.is_symlink() && prepare(kept).is_ok() => Some(Writable::Kept(kept.clone())),
            _ => {
                let mut folders = lock(&TEMPORARY_FOLDERS);
                let temporary = tempfile::Builder::new().prefix("hipcheck-").tempdir().ok()?;
                folders.push(temporary.path().to_owned());
                Some(Writable::Temporary(temporary))
            }
        });
        self.has_grown.store(true, Ordering::Relaxed);
        writable.as_ref().map(|writable| match writable {
            Writable::Kept(folder) => folder.as_path(),
            Writable::Temporary(folder) => folder.path(),
        })
    }

    /// What is put now will be there for a later run.
    pub fn lasts(&self) -> bool {
        self.kept.is_some() && self.folder() == self.kept.as_deref()
    }

    pub fn get<T: DeserializeOwned>(&self, key: Hash) -> Option<T> {
        let temporary = match self.writable.get() {
            Some(Some(Writable::Temporary(folder))) => Some(folder.path()),
            _ => None,
        };
        let mut folders = temporary.into_iter().chain(self.kept.as_deref());
        let bytes = folders.find_map(|folder| {
            let path = folder.join(key.to_hex().as_str());
            Self::renew(&path).then(|| fs::read(&path).ok())?
        })?;
        let (checksum, payload) = bytes.split_first_chunk()?;
        (blake3::keyed_hash(key.as_bytes(), payload) == *checksum).then(|| postcard::from_bytes(payload).ok())?
    }

    /// False if there is no such file.
    pub fn renew(path: &Path) -> bool {
        let Some(metadata) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) else { return false };
        if metadata.modified().is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > RENEWAL)) {
            let _ = fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        true
    }

    /// An entry that cannot be written is a miss later.
    pub fn put(&self, key: Hash, value: &impl Serialize) {
        if let Some((folder, payload)) = self.folder().zip(postcard::to_stdvec(value).ok()) {
            let _ = write_whole(
                folder,
                &key.to_hex(),
                &[blake3::keyed_hash(key.as_bytes(), &payload).as_bytes(), &payload],
            );
        }
    }

    /// Deletes the entries that were used longest ago, until the rest fit.
    pub fn trim(&self, limit_bytes: u64) {
        let Some(kept) = self.kept.as_deref().filter(|_| self.has_grown.load(Ordering::Relaxed)) else { return };
        let mut entries = entries_in(kept).unwrap_or_default();
        entries.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (path, metadata) in entries {
            if total + metadata.len() <= limit_bytes {
                total += metadata.len();
            } else {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn entries_in(folder: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    if !fs::symlink_metadata(folder).is_ok_and(|metadata| metadata.is_dir()) {
        return Ok(Vec::new());
    }
    let is_entry = |name: &str| name.starts_with(".tmp") || Hash::from_hex(name.trim_end_matches(".pch")).is_ok();
    let entries = fs::read_dir(folder)?.flatten().filter(|entry| is_entry(&entry.file_name().to_string_lossy()));
    Ok(entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect())
}

/// Returns the bytes freed.
pub fn clean(cache: &Path) -> io::Result<u64> {
    let folder = cache.join(FOLDER);
    let entries = entries_in(&folder)?;
    if folder.is_dir() && !folder.is_symlink() {
        // Another run may be adding entries, or cleaning too.
        let is_contended =
            |error: &io::Error| matches!(error.kind(), io::ErrorKind::DirectoryNotEmpty | io::ErrorKind::NotFound);
        fs::remove_dir_all(&folder).or_else(|error| if is_contended(&error) { Ok(()) } else { Err(error) })?;
    }
    Ok(entries.iter().map(|(_, metadata)| metadata.len()).sum())
}
