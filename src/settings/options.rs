//! The settings that are both flags and keys of `hipcheck.toml`. One struct keeps the two spellings equal.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, ValueEnum, ValueHint};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::analysis::models::Model;

const PROJECT: &str = "Project";
const RULES: &str = "Rules";
const RESOURCES: &str = "Resources";
pub const REPORT: &str = "Report";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Full,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PortableTo {
    Clang,
    Nvcc,
}

#[derive(Clone, Debug, Default, Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "hipcheck.toml", description = "Settings of hipcheck. Paths are relative to this file.")]
pub struct Options {
    /// The directory that holds compile_commands.json, or that file.
    #[arg(short = 'p', long, value_name = "BUILD", help_heading = PROJECT)]
    pub build_path: Option<PathBuf>,

    /// Globs of third-party code: its units are not checked, and findings placed in it are dropped.
    #[arg(long, value_name = "GLOB", help_heading = PROJECT)]
    pub exclude: Option<Vec<String>>,

    /// Check for these GPU architectures instead of those in the commands.
    #[arg(long, value_delimiter = ',', help_heading = PROJECT)]
    pub arch: Option<Vec<String>>,

    /// An argument to append to each compile command.
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, help_heading = PROJECT)]
    pub extra_arg: Option<Vec<String>>,

    /// An argument to prepend to each compile command.
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, help_heading = PROJECT)]
    pub extra_arg_before: Option<Vec<String>>,

    /// The ROCm installation. ROCM_PATH is honoured too.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = PROJECT)]
    pub rocm_path: Option<PathBuf>,

    /// The CUDA installation. CUDA_PATH is honoured too.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = PROJECT)]
    pub cuda_path: Option<PathBuf>,

    /// Report only these rules: names, groups or globs.
    #[arg(long, value_name = "RULE", value_delimiter = ',', help_heading = RULES)]
    pub select: Option<Vec<String>>,

    /// Do not report these rules: names, groups or globs.
    #[arg(long, value_name = "RULE", value_delimiter = ',', help_heading = RULES)]
    pub ignore: Option<Vec<String>>,

    /// Apply these compilers' restrictions to every unit.
    #[arg(long, value_name = "COMPILER", value_delimiter = ',', help_heading = RULES)]
    pub portable_to: Option<Vec<PortableTo>>,

    /// The device can read host memory (MI300A, GH200, HMM). Default: on `xnack+` targets.
    #[arg(long, hide_possible_values = true, help_heading = RULES)]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub unified_memory: Option<bool>,

    /// Also show findings in code that is not emitted on the offending side.
    #[arg(long, hide_possible_values = true, help_heading = RULES)]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub latent: Option<bool>,

    /// How many units to check at once. Default: one for each processor.
    #[arg(short, long, value_name = "N", help_heading = RESOURCES)]
    pub jobs: Option<NonZeroUsize>,

    /// Where results are kept between runs. Default: $HIPCHECK_CACHE_DIR, $XDG_CACHE_HOME/hipcheck or
    /// ~/.cache/hipcheck.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = RESOURCES)]
    pub cache_dir: Option<PathBuf>,

    /// Keep nothing between runs.
    #[arg(long, hide_possible_values = true, help_heading = RESOURCES)]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub no_cache: Option<bool>,

    /// The size past which old cache entries are removed. Default: 4GiB.
    #[arg(long, value_name = "SIZE", help_heading = RESOURCES)]
    #[schemars(with = "Option<String>")]
    pub cache_limit: Option<ByteSize>,

    /// The seconds that one pass over one unit, or its analysis, may take. Default: 600.
    #[arg(long, value_name = "SECONDS", help_heading = RESOURCES)]
    pub timeout: Option<NonZeroU64>,

    /// The memory that one worker may use. Default: 8GiB.
    #[arg(long, value_name = "SIZE", help_heading = RESOURCES)]
    #[schemars(with = "Option<String>")]
    pub memory_limit: Option<ByteSize>,

    /// The form of the report. Default: full.
    #[arg(long, value_name = "FORMAT", help_heading = REPORT)]
    pub output_format: Option<Format>,

    /// Also list what was not followed, cut short or withheld, with the reasons.
    #[arg(long, hide_possible_values = true, help_heading = REPORT)]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub coverage: Option<bool>,

    /// Do not report the findings that this file lists.
    #[arg(long, value_name = "FILE", help_heading = REPORT)]
    pub baseline: Option<PathBuf>,

    /// Exit with status 0 despite findings. A unit that could not be checked still gives 2.
    #[arg(long, hide_possible_values = true, help_heading = REPORT)]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub exit_zero: Option<bool>,

    /// For each glob of files, the rules not to report there.
    #[arg(skip)]
    #[serde(default)]
    pub per_path_ignores: BTreeMap<String, Vec<String>>,

    /// What functions that hipcheck cannot see into do with memory.
    #[arg(skip)]
    #[serde(default)]
    pub function: Vec<Model>,
}
