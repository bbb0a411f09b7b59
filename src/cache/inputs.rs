//! What a result was computed from, and whether that is still so.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use blake3::Hash;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::store::{Store, digest};
use crate::sync::{Memo, lock};

const MAX_STAMPS: usize = 100_000;

/// What the file system answered. A header that was looked for and missed counts too, since it could appear.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seen {
    Missing,
    File,
    Folder,
    Contents(Hash),
    Listing(Hash),
}

impl Seen {
    pub fn listing(folder: &Path) -> Self {
        let Ok(entries) = fs::read_dir(folder) else { return Self::kind(folder) };
        let mut names: Vec<OsString> = entries.flatten().map(|entry| entry.file_name()).collect();
        names.sort_unstable();
        Self::Listing(digest(&names))
    }

    pub fn kind(path: &Path) -> Self {
        fs::metadata(path).map_or(Self::Missing, |metadata| if metadata.is_dir() { Self::Folder } else { Self::File })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub path: PathBuf,
    pub seen: Seen,
}

/// No write leaves all of this as it was: a program can set a file's time of modification, but not of change.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    changed: (i64, i64),
    modified: (i64, i64),
}

impl Stamp {
    fn of(metadata: &fs::Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.len(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        }
    }

    /// A write within one tick of the file system's clock could go unnoticed.
    fn was_settled_at(self, time: SystemTime) -> bool {
        let tick = if self.changed.1 == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        let changed = Duration::new(self.changed.0.unsigned_abs(), self.changed.1 as u32);
        time.duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick)
    }
}

/// Looks at each path once in a run, and hashes a file only if its stamp is new.
#[derive(Default)]
pub struct Inspector {
    metadata: Memo<OsString, Option<(Stamp, bool)>>,
    hashes: Mutex<FxHashMap<Stamp, Hash>>,
    has_learnt: AtomicBool,
}

impl Inspector {
    pub fn load(store: &Store, key: Hash) -> Self {
        Self { hashes: Mutex::new(store.get(key).unwrap_or_default()), ..Self::default() }
    }

    pub fn save(&self, store: &Store, key: Hash) {
        if self.has_learnt.load(Ordering::Relaxed) && store.lasts() {
            let mut hashes = lock(&self.hashes);
            if hashes.len() > MAX_STAMPS {
                hashes.clear();
            }
            store.put(key, &*hashes);
        }
    }

    pub fn holds(&self, input: &Input) -> bool {
        self.matches(input, self.metadata.get(input.path.as_os_str(), || look_up(&input.path)))
    }

    /// Looks again, whatever was seen earlier in the run.
    pub fn holds_now(&self, input: &Input) -> bool {
        self.matches(input, look_up(&input.path))
    }

    fn matches(&self, input: &Input, found: Option<(Stamp, bool)>) -> bool {
        match (&input.seen, found) {
            (Seen::Missing, None) | (Seen::File, Some((_, false))) | (Seen::Folder, Some((_, true))) => true,
            (Seen::Contents(hash), Some((stamp, false))) => self.hash(&input.path, stamp) == Some(*hash),
            (Seen::Listing(_), Some((_, true))) => Seen::listing(&input.path) == input.seen,
            _ => false,
        }
    }

    fn hash(&self, path: &Path, stamp: Stamp) -> Option<Hash> {
        if let Some(known) = lock(&self.hashes).get(&stamp) {
            return Some(*known);
        }
        let started = SystemTime::now();
        // A pipe could be read for ever.
        let file = path.is_file().then(|| fs::File::open(path).ok())??;
        let hash = blake3::Hasher::new().update_reader(&file).ok()?.finalize();
        if stamp.was_settled_at(started) && file.metadata().is_ok_and(|after| Stamp::of(&after) == stamp) {
            lock(&self.hashes).insert(stamp, hash);
            self.has_learnt.store(true, Ordering::Relaxed);
        }
        Some(hash)
    }
}

fn look_up(path: &Path) -> Option<(Stamp, bool)> {
    fs::metadata(path).ok().map(|metadata| (Stamp::of(&metadata), metadata.is_dir()))
}
