//! From a compilation database to the units that Clang can parse. `docs/databases.md` is the manual.

mod architecture;
mod arguments;
mod build_target;
mod clang_flags;
mod command;
mod copied_tree;
mod custom_commands;
mod database;
mod driver;
mod environment;
mod error;
mod gcc;
mod headers;
mod infer;
mod kept_flags;
mod nvcc_flags;
mod paths;
mod resource_dir;
mod response_file;
mod sdk;
mod sdk_search;
mod target_set;
#[cfg(test)]
mod tests;
mod toolchain;
mod translator;
mod unit;
mod words;

pub use architecture::{cuda_arch, defaults_to_wave32};
pub use arguments::LIBRARY_PREFIXES;
pub use database::{Database, Entry};
pub use environment::Environment;
pub use error::Error;
pub use headers::{VIRTUAL_ROOT, read_source, virtual_files};
pub use resource_dir::resource_dir;
pub use sdk::{Sdk, Vendor, Version};
pub use translator::{Compilation, Options, Translator};
pub use unit::{Compiler, Language, PassId, Unit};
