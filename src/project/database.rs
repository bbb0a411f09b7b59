//! Reads `compile_commands.json`. Commands stay undecoded until a unit is asked for.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::{Error, Problem};
use super::{custom_commands, paths};

const FILE_NAME: &str = "compile_commands.json";

#[derive(Debug)]
pub struct Database {
    path: PathBuf,
    entries: Vec<Entry>,
}

pub struct Entry {
    file: PathBuf,
    directory: PathBuf,
    json: Arc<String>,
    /// Where `json` has the command, or why the entry is malformed.
    command: Result<Range<usize>, String>,
    /// Where `json` has the `output` field's value.
    output: Option<Range<usize>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `directory`, `file`, and `command` or `arguments`")]
struct Fields<'a> {
    #[serde(borrow)]
    directory: Option<Cow<'a, str>>,
    #[serde(borrow)]
    file: Cow<'a, str>,
    #[serde(borrow)]
    command: Option<&'a RawValue>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(borrow)]
    output: Option<&'a RawValue>,
}

pub(super) enum CommandLine {
    Text(String),
    Words(Vec<String>),
}

impl Database {
    /// `path` is the JSON file or its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let given = path.as_ref();
        let path = if given.is_dir() { given.join(FILE_NAME) } else { given.to_owned() };
        let unreadable = |cause| Error::UnreadableDatabase { path: path.clone(), cause };
        // Relative entries start at the real file, which a source tree often holds a link to.
        let real_path = fs::canonicalize(&path)
            // CMake writes no database at all if custom commands compile every source.
            .map_err(|cause| custom_commands::hidden_gpu_steps(given).unwrap_or_else(|| unreadable(cause)))?;
        let bytes = read(&real_path).map_err(unreadable)?;
        if matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(Error::Utf16Database(path));
        }
        let json =
            Arc::new(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()));
        let path = std::path::absolute(&path).map_err(unreadable)?;
        match parse(json.trim_start_matches('\u{feff}')) {
            Ok(all) => {
                let entries = all.into_iter().enumerate().map(|(at, fields)| Entry::new(at, fields, &json, &real_path));
                Ok(Self { path, entries: entries.collect() })
            }
            Err(cause) => Err(Error::MalformedDatabase { path, cause }),
        }
    }

    /// The nearest database: in `start` or its `build` folder, then likewise in each parent. `start` may be a file.
    pub fn find(start: &Path) -> Option<PathBuf> {
        let start = fs::canonicalize(start).or_else(|_| std::path::absolute(start)).ok()?;
        let mut candidates = start.ancestors().flat_map(|dir| [dir.join(FILE_NAME), dir.join("build").join(FILE_NAME)]);
        candidates.find(|path| path.is_file())
    }

    /// The JSON file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that compile `file`, however each of them spells it.
    pub fn entries_for(&self, file: &Path) -> Vec<&Entry> {
        let Ok(real) = fs::canonicalize(file) else {
            let file = std::path::absolute(file).unwrap_or_default();
            return self.entries.iter().filter(|entry| entry.file == file).collect();
        };
        let is_it = |entry: &&Entry| entry.file == real || fs::canonicalize(&entry.file).is_ok_and(|path| path == real);
        let names = [file.file_name(), real.file_name()];
        let namesakes = self.entries.iter().filter(|entry| names.contains(&entry.file.file_name()));
        let found: Vec<_> = namesakes.filter(is_it).collect();
        if !found.is_empty() {
            return found;
        }
        // Only a link can be this file under another name.
        self.entries.iter().filter(|entry| entry.file.is_symlink()).filter(is_it).collect()
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !path.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    fs::read(path)
}

fn parse(json: &str) -> serde_json::Result<Vec<serde_json::Result<Fields<'_>>>> {
    if let Ok(all) = serde_json::from_str::<Vec<Fields>>(json) {
        return Ok(all.into_iter().map(Ok).collect());
    }
    // A second, slower pass keeps a malformed entry from failing the others.
    let all: Vec<&RawValue> = serde_json::from_str(json)?;
    Ok(all.into_iter().map(|entry| serde_json::from_str(entry.get())).collect())
}

impl Entry {
    fn new(index: usize, fields: serde_json::Result<Fields>, json: &Arc<String>, database: &Path) -> Self {
        let folder = database.parent().unwrap_or(database);
        let malformed = |why: &str| format!("entry {} of {} is malformed: {why}", index + 1, database.display());
        let location = |value: &RawValue| {
            let start = value.get().as_ptr().addr() - json.as_ptr().addr();
            start..start + value.get().len()
        };
        let output = fields.as_ref().ok().and_then(|fields| fields.output).map(location);
        let (file, directory, command) = match fields {
            Ok(fields) => {
                let directory = paths::absolute(folder, fields.directory.as_deref().unwrap_or("."));
                let command = fields.arguments.or(fields.command).map(location);
                let command = command.ok_or_else(|| malformed("it has no `command` or `arguments`"));
                (paths::absolute(&directory, &*fields.file), directory, command)
            }
            Err(error) => {
                // The position counts from the entry's start, so it would mislead.
                let message = error.to_string();
                let why = message.split(" at line ").next().unwrap_or_default();
                (database.to_owned(), folder.to_owned(), Err(malformed(why)))
            }
        };
        Self { file, directory, json: Arc::clone(json), command, output }
    }

    /// Absolute, with `..` and symbolic links left in. The database itself, if the entry is too malformed to say.
    pub fn file(&self) -> &Path {
        &self.file
    }

    pub(super) fn directory(&self) -> &Path {
        &self.directory
    }

    pub(super) fn output(&self) -> Option<String> {
        serde_json::from_str(&self.json[self.output.clone()?]).ok()
    }

    pub(super) fn is_malformed(&self) -> bool {
        self.command.is_err()
    }

    pub(super) fn command_line(&self) -> Result<CommandLine, Problem> {
        let json = &self.json[self.command.clone().map_err(Problem::malformed)?];
        let line = if json.starts_with('[') {
            serde_json::from_str(json).map(CommandLine::Words)
        } else {
            serde_json::from_str(json).map(CommandLine::Text)
        };
        line.map_err(|_| Problem::malformed("the entry's command is neither a string nor a list of strings"))
    }
}

/// Leaves out the text of the whole database.
impl fmt::Debug for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Entry").field("file", &self.file).finish_non_exhaustive()
    }
}
