//! The settings of a run: flags over `hipcheck.toml` over defaults. `docs/settings.md` is the manual.

mod confine;
mod file;
mod globs;
pub mod options;
mod rule_set;
pub mod suggest;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use globset::GlobSet;

pub use self::confine::resolve;
pub use self::file::SettingsFile;
pub use self::options::{Format, Options, PortableTo};
use self::rule_set::RuleSet;
use crate::rules::Policy;

const DEFAULT_CACHE_LIMIT: ByteSize = ByteSize::gib(4);
const DEFAULT_MEMORY_LIMIT: ByteSize = ByteSize::gib(8);
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

#[derive(Debug)]
pub struct Settings {
    /// The `hipcheck.toml` in force.
    pub file: Option<PathBuf>,
    pub database: Option<PathBuf>,
    /// Matches absolute paths.
    pub exclude: GlobSet,
    pub architectures: Vec<String>,
    pub extra_args: Vec<String>,
    pub extra_args_before: Vec<String>,
    pub rocm_path: Option<PathBuf>,
    pub cuda_path: Option<PathBuf>,
    pub latent: bool,
    pub coverage: bool,
    pub jobs: Option<NonZeroUsize>,
    /// `None` where nothing names a directory and there is no home.
    pub cache_dir: Option<PathBuf>,
    pub no_cache: bool,
    pub cache_limit_bytes: u64,
    pub timeout: Duration,
    pub memory_limit_bytes: u64,
    pub format: Format,
    pub baseline: Option<PathBuf>,
    pub exit_zero: bool,
    selected: RuleSet,
    per_path_ignores: Vec<(GlobSet, RuleSet)>,
    policy: Policy,
}

impl Settings {
    /// The settings of the nearest `hipcheck.toml` at or above `directory`, or the defaults.
    pub fn discover(directory: &Path) -> Result<Self, Error> {
        Self::load(SettingsFile::nearest(directory).as_deref(), Options::default(), directory)
    }

    /// `flags` over the settings in `path`. Globs among the flags are relative to `working_directory`.
    pub fn load(path: Option<&Path>, flags: Options, working_directory: &Path) -> Result<Self, Error> {
        let file = path.map(SettingsFile::read).transpose()?.unwrap_or_default();
        let keys = file.options.clone();
        let blame = |error| file.blame(error);

        let exclude = match &flags.exclude {
            Some(patterns) => globs::compile(patterns, &resolve(working_directory))?,
            None => globs::compile(keys.exclude.as_deref().unwrap_or_default(), &file.root).map_err(blame)?,
        };
        let cache_dir = match (&flags.cache_dir, &keys.cache_dir) {
            (Some(directory), _) => Some(resolve(directory)),
            (None, Some(directory)) => Some(confine::cache_directory(directory, &file.root).map_err(blame)?),
            (None, None) => default_cache(|name| std::env::var_os(name)).as_deref().map(resolve),
        };
        // Eviction deletes, so the file may lower the limit only of the cache in its own tree.
        let own_cache = flags.cache_dir.is_none() && keys.cache_dir.is_some();
        let cache_limit =
            flags.cache_limit.or(keys.cache_limit.filter(|&size| own_cache || size > DEFAULT_CACHE_LIMIT));
        let selected = selection(&flags, &file)?;
        let per_path_ignores = per_path_ignores(&file).map_err(blame)?;
        let portable_to = flags.portable_to.or(keys.portable_to).unwrap_or_default();

        Ok(Self {
            file: path.map(Path::to_owned),
            database: flags.build_path.or(keys.build_path),
            exclude,
            architectures: flags.arch.or(keys.arch).unwrap_or_default(),
            extra_args: flags.extra_arg.or(keys.extra_arg).unwrap_or_default(),
            extra_args_before: flags.extra_arg_before.or(keys.extra_arg_before).unwrap_or_default(),
            rocm_path: flags.rocm_path.or(keys.rocm_path),
            cuda_path: flags.cuda_path.or(keys.cuda_path),
            latent: flags.latent.or(keys.latent).unwrap_or_default(),
            coverage: flags.coverage.or(keys.coverage).unwrap_or_default(),
            jobs: flags.jobs.or(keys.jobs),
            cache_dir,
            no_cache: flags.no_cache.or(keys.no_cache).unwrap_or_default(),
            cache_limit_bytes: limit("cache-limit", cache_limit, DEFAULT_CACHE_LIMIT)?,
            timeout: Duration::from_secs(flags.timeout.or(keys.timeout).map_or(DEFAULT_TIMEOUT_SECONDS, u64::from)),
            memory_limit_bytes: limit("memory-limit", flags.memory_limit.or(keys.memory_limit), DEFAULT_MEMORY_LIMIT)?,
            format: flags.output_format.or(keys.output_format).unwrap_or_default(),
            baseline: flags.baseline.or(keys.baseline),
            exit_zero: flags.exit_zero.or(keys.exit_zero).unwrap_or_default(),
            selected,
            per_path_ignores,
            policy: Policy {
                portable_to_clang: portable_to.contains(&PortableTo::Clang),
                portable_to_nvcc: portable_to.contains(&PortableTo::Nvcc),
                unified_memory: flags.unified_memory.or(keys.unified_memory),
                models: keys.function,
            },
        })
    }

    pub fn policy(&self) -> Policy {
        self.policy.clone()
    }

    /// The cache that this run uses.
    pub fn cache(&self) -> Option<&Path> {
        self.cache_dir.as_deref().filter(|_| !self.no_cache)
    }

    pub fn selects(&self, rule: &str) -> bool {
        self.selected.contains(rule)
    }

    /// Whether findings of `rule` that are placed in `file` are wanted.
    pub fn reports(&self, rule: &str, file: &Path) -> bool {
        self.selects(rule)
            && !self.exclude.is_match(file)
            && !self.per_path_ignores.iter().any(|(files, rules)| rules.contains(rule) && files.is_match(file))
    }
}

/// `--select` starts afresh, so that it can bring back a rule that the file ignores.
fn selection(flags: &Options, file: &SettingsFile) -> Result<RuleSet, Error> {
    let parse = |selectors: &Option<Vec<String>>| selectors.as_deref().map(rule_set::parse).transpose();
    let file_select = parse(&file.options.select).map_err(|error| file.blame(error))?;
    let file_ignore = parse(&file.options.ignore).map_err(|error| file.blame(error))?;
    let ignored = parse(&flags.ignore)?.or(file_ignore.filter(|_| flags.select.is_none())).unwrap_or_default();
    let selected = parse(&flags.select)?.or(file_select).unwrap_or_else(rule_set::all);
    Ok(&selected - &ignored)
}

fn per_path_ignores(file: &SettingsFile) -> Result<Vec<(GlobSet, RuleSet)>, Error> {
    let compile = |(glob, rules): (&String, &Vec<String>)| {
        Ok((globs::compile(std::slice::from_ref(glob), &file.root)?, rule_set::parse(rules)?))
    };
    file.options.per_path_ignores.iter().map(compile).collect()
}

fn limit(name: &str, given: Option<ByteSize>, default: ByteSize) -> Result<u64, Error> {
    match given.unwrap_or(default) {
        size if size < ByteSize::kb(1) => Err(Error(format!("`{name}` is {size}; give a unit, as in `4GiB`"))),
        size => Ok(size.as_u64()),
    }
}

fn default_cache(environment: impl Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let directory = |name| environment(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    directory("HIPCHECK_CACHE_DIR")
        .or_else(|| Some(directory("XDG_CACHE_HOME").filter(|path| path.is_absolute())?.join("hipcheck")))
        .or_else(|| Some(directory("HOME")?.join(".cache/hipcheck")))
}
