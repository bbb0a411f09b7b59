//! Tests of the whole way from a database to Clang's arguments, on made-up machines in temporary folders.

mod commands;
mod databases;
mod parsing;
mod sdks;
mod trust;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::finding::Failure;

/// An empty file system with no environment variables.
struct Machine {
    root: PathBuf,
    options: Options,
    environment: Environment,
    _folder: TempDir,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let environment = Environment { variables: [].into(), working_dir: root.clone(), system_root: root.clone() };
        Self { root, options: Options::default(), environment, _folder: folder }
    }

    fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// Here and in commands, `$R` is the root.
    fn set(&mut self, name: &str, value: &str) {
        self.environment.variables.insert(name.to_owned(), self.with_root(value));
    }

    fn with_root(&self, text: &str) -> String {
        text.replace("$R", self.root.to_str().unwrap())
    }

    fn translator(&self) -> Result<Translator, Error> {
        Translator::with_environment(&self.options, self.environment.clone())
    }

    fn database(&self, entries: serde_json::Value) -> Database {
        Database::load(self.write("compile_commands.json", &entries.to_string())).unwrap()
    }

    /// The command's last word is its source.
    fn translate(&self, command: &str) -> Result<Option<Unit>, Failure> {
        let file = command.rsplit(' ').next().unwrap();
        let database = self.database(json!([{ "directory": ".", "file": file, "command": self.with_root(command) }]));
        self.translator().unwrap().unit(&database.entries()[0])
    }

    fn unit(&self, command: &str) -> Unit {
        self.translate(command).unwrap().unwrap_or_else(|| panic!("no unit for `{command}`"))
    }

    /// The arguments of the unit's last pass, with a space around each and `$R` for the root.
    fn line(&self, command: &str) -> String {
        let unit = self.unit(command);
        let arguments = unit.arguments(unit.passes().last().unwrap());
        format!(" {} ", arguments.join(" ")).replace(self.root.to_str().unwrap(), "$R")
    }

    #[track_caller]
    fn assert_gives(&self, command: &str, arguments: &str) {
        let line = self.line(command);
        assert!(line.contains(&format!(" {arguments} ")), "`{command}` lacks `{arguments}`:{line}");
    }
}

fn strings(words: &str) -> Vec<String> {
    words.split_whitespace().map(str::to_owned).collect()
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("compile_commands_examples")
}
