//! Expands `@file` and nvcc's `--options-file`, within limits that no real build reaches.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::error::Problem;
use super::paths;
use super::words::{self, Word};

const MAX_DEPTH: usize = 16;
const MAX_FILES: usize = 256;
const MAX_BYTES: usize = 4 << 20;

/// Every path, a nested one too, is relative to `directory`.
pub(super) fn expand<'a>(words: Vec<Word<'a>>, directory: &Path) -> Result<Vec<Word<'a>>, Problem> {
    if !words.iter().any(|word| word.starts_with('@') || options_file(word).is_some()) {
        return Ok(words);
    }
    let mut expansion = Expansion { directory, words: Vec::new(), files: 0, bytes: 0 };
    expansion.add(words, 0)?;
    Ok(expansion.words)
}

/// The text after the option's name, if `word` is nvcc's option.
fn options_file(word: &str) -> Option<&str> {
    let rest = word.strip_prefix("--options-file").or_else(|| word.strip_prefix("-optf"))?;
    (rest.is_empty() || rest.starts_with('=')).then_some(rest)
}

struct Expansion<'a, 'd> {
    directory: &'d Path,
    words: Vec<Word<'a>>,
    files: usize,
    bytes: usize,
}

impl<'a> Expansion<'a, '_> {
    fn add(&mut self, words: Vec<Word<'a>>, depth: usize) -> Result<(), Problem> {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if let Some(name) = word.strip_prefix('@') {
                self.add_file(name, depth)?;
            } else if let Some(rest) = options_file(&word) {
                let list = rest.strip_prefix('=').map(Word::from).or_else(|| words.next()).unwrap_or_default();
                for name in words::split_list(&list) {
                    self.add_file(name.trim_matches('"'), depth)?;
                }
            } else {
                self.words.push(word);
            }
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, depth: usize) -> Result<(), Problem> {
        let path = paths::absolute(self.directory, name);
        let refuse = |why: &str| {
            let remedy = "configure the build again: it writes its response files beside the database";
            Problem::new(format!("the response file {} {why}", path.display()), remedy)
        };
        self.files += 1;
        if depth >= MAX_DEPTH || self.files > MAX_FILES {
            return Err(refuse("includes itself, or is one of too many"));
        }
        let bytes = read(&path).map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            return Err(refuse(&format!("makes the command longer than {} MiB", MAX_BYTES >> 20)));
        }
        let text = String::from_utf8_lossy(&bytes);
        let words = words::split(text.trim_start_matches('\u{feff}')).map_err(|_| refuse("has an unclosed quote"))?;
        self.add(words.into_iter().map(|word| word.into_owned().into()).collect(), depth + 1)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would block. The files of /proc can too; they claim to be empty, so believe them.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(metadata.len().min(MAX_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
