//! Borrows a command for a source that the database does not list yet. libclang picks the most similar file.
//!
//! libclang never sees the project's database. It gets one that holds only file names, each with its index.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use clang_sys::SharedLibrary;
use rayon::prelude::*;
use serde_json::json;

use super::error::Problem;
use super::{Database, Language, Translator, Unit, paths};
use crate::finding::Failure;

const INDEX_FLAG: &str = "-DINDEX=";

impl Translator {
    /// A unit for `file` with the flags of the database's most similar HIP or CUDA unit.
    pub fn infer(&self, database: &Database, file: &Path) -> Result<Unit, Failure> {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let fail = |why: String| {
            let cause = format!("{} does not list this file, and {why}", database.path().display());
            Problem::new(cause, "add it to the build, or give its flags yourself: `hipcheck FILE -- FLAGS`").of(&file)
        };
        let gpu_language = |entry| Some(self.unit(entry).ok()??.language).filter(|language| *language != Language::Cxx);
        let mut models: Vec<_> =
            database.entries().par_iter().filter_map(|entry| Some((entry, gpu_language(entry)?))).collect();
        // A project that builds for both vendors has better models in the file's own language.
        let own_language = if paths::extension(&file) == "hip" { Language::Hip } else { Language::Cuda };
        if matches!(paths::extension(&file), "hip" | "cu") && models.iter().any(|model| model.1 == own_language) {
            models.retain(|model| model.1 == own_language);
        }
        if models.is_empty() {
            return Err(fail("has no HIP or CUDA command to borrow".to_owned()));
        }
        let files: Vec<_> = models.iter().map(|(entry, _)| entry.file()).collect();
        let index = most_similar(&files, &file).map_err(|why| fail(format!("no command could be inferred: {why}")))?;
        let model = self.unit(models[index].0)?.ok_or_else(|| fail("its commands changed meanwhile".to_owned()))?;
        Ok(Unit { file, ..model })
    }
}

fn most_similar(files: &[&Path], wanted: &Path) -> Result<usize, String> {
    // One extension for all, since libclang would rank by the language that it guesses from it.
    let neutral = |file: &Path| paths::text(&file.with_extension("cpp"));
    let entries = files.iter().enumerate().map(|(index, file)| {
        let file = neutral(file);
        json!({ "directory": "/", "arguments": ["clang++", format!("{INDEX_FLAG}{index}"), file], "file": file })
    });
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let json = serde_json::Value::from_iter(entries).to_string();
    fs::write(folder.path().join("compile_commands.json"), json).map_err(|error| error.to_string())?;

    let c_string = |bytes: &[u8]| CString::new(bytes).map_err(|error| error.to_string());
    let arguments = look_up(&c_string(folder.path().as_os_str().as_bytes())?, &c_string(neutral(wanted).as_bytes())?)?;
    let index = arguments.iter().find_map(|argument| argument.strip_prefix(INDEX_FLAG)?.parse().ok());
    index.filter(|index| *index < files.len()).ok_or_else(|| "libclang found no similar file".to_owned())
}

/// The command that the database in `folder` has, or invents, for `file`.
fn look_up(folder: &CStr, file: &CStr) -> Result<Vec<String>, String> {
    use clang_sys::*;

    set_library(Some(libclang()?));
    let mut arguments = Vec::new();
    // SAFETY: libclang is loaded for this thread, and both strings end in NUL and outlive the calls. Each handle is
    // checked before use and disposed of once, after its last use; each string is copied before it is disposed of.
    unsafe {
        let mut error = CXCompilationDatabase_NoError;
        let database = clang_CompilationDatabase_fromDirectory(folder.as_ptr(), &mut error);
        if database.is_null() {
            return Err("libclang cannot read the list of files".to_owned());
        }
        let commands = clang_CompilationDatabase_getCompileCommands(database, file.as_ptr());
        if !commands.is_null() {
            let command = clang_CompileCommands_getCommand(commands, 0);
            let count = if command.is_null() { 0 } else { clang_CompileCommand_getNumArgs(command) };
            for index in 0..count {
                let argument = clang_CompileCommand_getArg(command, index);
                let text = clang_getCString(argument);
                if !text.is_null() {
                    arguments.push(CStr::from_ptr(text).to_string_lossy().into_owned());
                }
                clang_disposeString(argument);
            }
            clang_CompileCommands_dispose(commands);
        }
        clang_CompilationDatabase_dispose(database);
    }
    Ok(arguments)
}

/// Loaded on first use, and never unloaded.
fn libclang() -> Result<Arc<SharedLibrary>, String> {
    static LIBRARY: OnceLock<Result<Arc<SharedLibrary>, String>> = OnceLock::new();
    let load = || {
        if let Some(folder) = option_env!("HIPCHECK_LLVM_LIBDIR").map(PathBuf::from)
            && env::var_os("LIBCLANG_PATH").is_none()
            && paths::children(&folder).iter().any(|file| is_libclang(paths::name(file)))
        {
            // SAFETY: this variable is the only way to tell clang-sys where to look. Rust's own readers of the
            // environment take a lock, and C++ code that might call `getenv` runs in the worker processes.
            unsafe { env::set_var("LIBCLANG_PATH", folder) };
        }
        clang_sys::load_manually().map(Arc::new)
    };
    LIBRARY.get_or_init(load).clone()
}

fn is_libclang(name: &str) -> bool {
    name.starts_with("libclang") && name.contains(".so") && !name.starts_with("libclang-cpp")
}
