//! Runs the real program on projects in temporary folders.
#![allow(dead_code)]

pub mod case;
pub mod worker;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hipcheck");
pub const HIP: &str = "clang++ -x hip -std=c++17 --offload-arch=gfx90a";
pub const NVCC: &str = "nvcc -std=c++17 --extended-lambda -arch=sm_80";
pub const CLANG_CUDA: &str = "clang++ -x cuda -std=c++17 --cuda-gpu-arch=sm_80";
pub const CXX: &str = "g++ -std=c++17";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Where `scripts/setup --tests` puts CUDA and the other tools that Debian lacks.
pub fn tools() -> PathBuf {
    let folder = std::env::var_os("HIPCHECK_TEST_TOOLS").map_or_else(|| repository().join(".tools"), PathBuf::from);
    assert!(folder.join("bin/nvcc").exists(), "{} has no nvcc; run `scripts/setup --tests`", folder.display());
    folder
}

pub fn clang() -> PathBuf {
    Path::new(env!("HIPCHECK_LLVM_LIBDIR")).join("../bin/clang++")
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.out, self.err);
        self
    }
}

pub struct Project {
    folder: TempDir,
    entries: Vec<Value>,
}

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("project")).unwrap();
        Self { folder, entries: Vec::new() }
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("project")
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Writes a source, and lists it in the database.
    pub fn unit(&mut self, name: &str, command: &str, contents: impl AsRef<[u8]>) -> &mut Self {
        self.write(name, contents);
        let command = format!("{command} -c {}", shlex::try_quote(name).unwrap());
        self.entries.push(json!({ "directory": self.root(), "file": name, "command": command }));
        self.write("compile_commands.json", Value::from(self.entries.clone()).to_string());
        self
    }

    /// The program, started in the project with a cache of its own and the tests' CUDA.
    pub fn command(&self) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.root()).env("HIPCHECK_CACHE_DIR", self.cache()).env("CUDA_PATH", tools());
        command.env_remove("ROCM_PATH").env_remove("HIP_PATH");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command().args(arguments))
    }

    pub fn compile_with_nvcc(&self, command: &str, file: &str) -> Run {
        let mut nvcc = Command::new(tools().join("bin/nvcc"));
        Run::of(nvcc.args(command.split(' ').skip(1)).args(["-c", file]).current_dir(self.root()))
    }

    /// A run with a JSON report, which must check every unit.
    #[track_caller]
    pub fn checked(&self, arguments: &[&str]) -> Run {
        let run = self.run(&[&["--output-format=json"], arguments].concat());
        assert!(matches!(run.status, 0 | 1), "status {}\n{}", run.status, run.err);
        run
    }
}
