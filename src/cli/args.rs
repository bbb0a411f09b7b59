//! The command line's grammar. The settings that `hipcheck.toml` shares are in `settings::options`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueHint};

use crate::settings::options::REPORT;
use crate::settings::{self, Options, Settings, SettingsFile};

const USAGE: &str = "hipcheck [OPTIONS] [-p BUILD] [FILE]...
       hipcheck [OPTIONS] FILE... -- FLAGS...
       hipcheck COMMAND";

const EXIT_STATUS: &str = "Exit status:
  0  every unit was checked, and there is no warning or error
  1  there is a warning or an error
  2  bad usage, or some unit could not be checked";

/// Find host/device mistakes in HIP and CUDA C++.
#[derive(Debug, Parser)]
#[command(name = "hipcheck", version, override_usage = USAGE, after_help = EXIT_STATUS, max_term_width = 120)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show a rule's page, or list the rules.
    Explain { rule: Option<String> },
    /// Show the Clang, SDKs, database and settings that a check would use.
    Doctor(Box<Doctor>),
    /// Empty the cache.
    Clean(Clean),
    /// Join the files that `--shard` wrote into the report of a single run.
    Merge(Box<Merge>),
    /// Write files that derive from the program.
    #[command(subcommand, hide = true)]
    Generate(Generate),
}

#[derive(Debug, Subcommand)]
pub enum Generate {
    /// Print the manual page.
    Man,
    /// Print a shell's completions.
    Completions { shell: clap_complete::Shell },
    /// Write the rule pages, the command-line reference and the settings schema into a checkout.
    Docs { root: PathBuf },
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub actions: Actions,
    /// Check the Kth of N parts of the project, and write a file for `hipcheck merge` in place of a report.
    #[arg(long, value_name = "K/N", value_parser = shard, help_heading = "Resources")]
    #[arg(conflicts_with_all = ["files", "fix", "diff", "write_baseline"])]
    pub shard: Option<(NonZeroUsize, NonZeroUsize)>,
}

#[derive(Debug, Args)]
pub struct Doctor {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Args)]
pub struct Merge {
    /// The file of every shard.
    #[arg(value_name = "FILE", required = true)]
    pub shards: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub actions: Actions,
}

#[derive(Debug, Args)]
pub struct Clean {
    /// Read this settings file instead of the nearest hipcheck.toml.
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The cache to empty, if not the one that a check would use.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache_dir: Option<PathBuf>,
}

#[derive(Debug, Default, Args)]
pub struct Inputs {
    /// Check only the units that these sources or headers are part of.
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Compile each FILE with these flags, and use no database.
    #[arg(last = true, requires = "files")]
    pub flags: Option<Vec<String>>,
}

#[derive(Debug, Default, Args)]
pub struct Common {
    /// Read this settings file instead of the nearest hipcheck.toml.
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Show the command used for each unit.
    #[arg(short, long)]
    pub verbose: bool,
    /// Show where the time went.
    #[arg(long)]
    pub timings: bool,
    /// Parse every unit whole, share and skip nothing, and generate all code.
    #[arg(long, hide = true)]
    pub reference: bool,
    /// Print the IR and the summary of each function with this name.
    #[arg(long, hide = true, value_name = "FUNCTION")]
    pub dump: Option<String>,
    #[command(flatten)]
    pub options: Options,
}

/// The flags that write files.
#[derive(Debug, Default, Args)]
pub struct Actions {
    /// Write to this file instead of standard output.
    #[arg(short, long, value_name = "FILE", help_heading = REPORT)]
    pub output: Option<PathBuf>,
    /// Accept the present findings by listing them in this file.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "diff"], help_heading = REPORT)]
    pub write_baseline: Option<PathBuf>,
    /// Apply the repairs that keep the code's meaning, and report what is left.
    #[arg(long, help_heading = REPORT)]
    pub fix: bool,
    /// Print those repairs as a patch in place of the report, and change nothing.
    #[arg(long, conflicts_with = "fix", help_heading = REPORT)]
    pub diff: bool,
}

impl Cli {
    pub fn read(arguments: Vec<OsString>) -> Result<Self, clap::Error> {
        let mut cli = Self::try_parse_from(&arguments)?;
        // A `--` with nothing after it still means that there is no database, but clap does not record it.
        let inputs = &mut cli.check.inputs;
        if !inputs.files.is_empty() && arguments.last().is_some_and(|last| last == "--") {
            inputs.flags.get_or_insert_default();
        }
        Ok(cli)
    }
}

impl Actions {
    /// `-o -` means standard output.
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

impl Common {
    pub fn settings(&self, files: &[PathBuf], working_directory: &Path) -> Result<Settings, settings::Error> {
        let named = files.iter().chain(&self.options.build_path).map(PathBuf::as_path);
        let nearest = || [working_directory].into_iter().chain(named).find_map(SettingsFile::nearest);
        Settings::load(self.config.clone().or_else(nearest).as_deref(), self.options.clone(), working_directory)
    }
}

fn shard(text: &str) -> Result<(NonZeroUsize, NonZeroUsize), &'static str> {
    text.split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)))
        .filter(|(index, count)| index <= count)
        .ok_or("expected K/N with K from 1 to N, such as 2/8")
}
