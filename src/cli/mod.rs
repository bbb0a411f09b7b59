//! The command line: a thin entrance to the pipeline.

mod args;
mod conclusion;
mod console;
mod explain;
mod generate;
mod progress;
mod signals;
#[cfg(test)]
mod tests;
mod vetting;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bytesize::ByteSize;

use self::args::{CheckArgs, Clean, Cli, Command, Common, Doctor, Generate, Inputs, Merge};
use self::conclusion::Conclusion;
use self::console::Console;
use self::signals::supervised;
use crate::finding::Outcome;
use crate::pipeline::{self, Request, Shard};
use crate::report::totals::Totals;
use crate::report::triage::Triage;
use crate::report::{escape, write};
use crate::settings::{Options, Settings};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Clean = 0,
    Findings = 1,
    Trouble = 2,
}

pub fn main() -> ExitCode {
    let mut console = Console::standard();
    let status = run(&mut console).unwrap_or_else(|error| {
        console.error(&error.to_string());
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

fn run(console: &mut Console) -> Result<Status> {
    signals::survive_size_limit()?;
    let text = match Cli::read(std::env::args_os().collect()) {
        Ok(Cli { command: None, check: arguments }) => return check(&arguments, console),
        Ok(Cli { command: Some(command), .. }) => match command {
            Command::Merge(arguments) => return merge(&arguments, console),
            Command::Doctor(arguments) => return doctor(&arguments, console),
            Command::Clean(arguments) => return clean(arguments, console),
            Command::Explain { rule: Some(rule) } => explain::page(&rule)?.into_bytes(),
            Command::Explain { rule: None } => explain::list().into_bytes(),
            Command::Generate(Generate::Man) => generate::man(),
            Command::Generate(Generate::Completions { shell }) => generate::completions(shell),
            Command::Generate(Generate::Docs { root }) => generate::write_docs(&root).map(|()| Vec::new())?,
        },
        // The message quotes arguments, which may be the names of a pull request's files.
        Err(usage) if usage.use_stderr() => {
            console.say(&usage.to_string());
            return Ok(Status::Trouble);
        }
        Err(help) if console.colour_out => help.render().ansi().to_string().into_bytes(),
        Err(help) => help.to_string().into_bytes(),
    };
    console.print(text)?;
    Ok(Status::Clean)
}

fn check(CheckArgs { inputs, common, actions, shard }: &CheckArgs, console: &mut Console) -> Result<Status> {
    let directory = working_directory()?;
    let settings = common.settings(&inputs.files, &directory)?;
    let request = request(inputs, common, &settings);
    if let &Some((index, count)) = shard {
        return check_shard(&request, Shard { index, count }, actions.output.as_deref(), &directory, console);
    }
    let conclusion = Conclusion::prepare(&settings, actions, &directory)?;
    let outcome = supervised(|bar| pipeline::check(&request, bar))?;
    Ok(conclusion.finish(
        outcome,
        inputs.files.is_empty(),
        &|files, edited| recheck(&request, files, edited),
        console,
    )?)
}

/// With no database, only the files that were named have flags.
fn recheck(
    request: &Request,
    files: &[PathBuf],
    edited_files: Vec<(PathBuf, Vec<u8>)>,
) -> std::result::Result<Outcome, String> {
    let files = if request.flags.is_some() { request.files.clone() } else { files.to_vec() };
    let request = Request { files, edited_files, timings: false, ..request.clone() };
    supervised(|bar| pipeline::check(&request, bar)).map_err(|error| error.to_string())
}

fn check_shard(
    request: &Request,
    shard: Shard,
    output: Option<&Path>,
    directory: &Path,
    console: &mut Console,
) -> Result<Status> {
    let Shard { index, count } = shard;
    let path = output.map_or_else(|| format!("hipcheck-shard-{index}-of-{count}.bin").into(), Path::to_owned);
    write::ensure_writable(&path)?;
    let (outcome, bytes) = supervised(|bar| pipeline::check_shard(request, shard, bar))?;
    console.remarks_and_failures(&outcome, directory);
    write::file(&path, &bytes)?;
    let units = Totals::new(&outcome, &Triage::default()).units();
    console.say(&format!("shard {index}/{count}: {units}; wrote {} for `hipcheck merge`", path.display()));
    Ok(if outcome.failures.is_empty() { Status::Clean } else { Status::Trouble })
}

fn merge(Merge { shards, common, actions }: &Merge, console: &mut Console) -> Result<Status> {
    let directory = working_directory()?;
    let settings = common.settings(&[], &directory)?;
    let request = request(&Inputs::default(), common, &settings);
    let conclusion = Conclusion::prepare(&settings, actions, &directory)?;
    let outcome = supervised(|bar| pipeline::merge(&request, shards, bar))?;
    Ok(conclusion.finish(outcome, true, &|files, edited| recheck(&request, files, edited), console)?)
}

fn doctor(Doctor { inputs, common }: &Doctor, console: &mut Console) -> Result<Status> {
    let settings = common.settings(&inputs.files, &working_directory()?)?;
    let (text, healthy) = pipeline::doctor(&request(inputs, common, &settings));
    let file = settings.file.map_or_else(|| "no hipcheck.toml".to_owned(), |file| file.display().to_string());
    console.print(escape::lines(&format!("{}\nsettings: {file}", text.trim_end())))?;
    Ok(if healthy { Status::Clean } else { Status::Trouble })
}

fn clean(Clean { config, cache_dir }: Clean, console: &mut Console) -> Result<Status> {
    let common = Common { config, options: Options { cache_dir, ..Options::default() }, ..Common::default() };
    let settings = common.settings(&[], &working_directory()?)?;
    let cache = settings.cache_dir.ok_or("HOME is not set, so there is no default cache; give `--cache-dir`")?;
    let freed = ByteSize(pipeline::clean(&cache)?);
    console.say(&format!("freed {freed} in {}", cache.display()));
    Ok(Status::Clean)
}

fn request(inputs: &Inputs, common: &Common, settings: &Settings) -> Request {
    Request {
        // Flags after `--` stand in for a database that only the settings file names.
        database: if inputs.flags.is_some() { common.options.build_path.clone() } else { settings.database.clone() },
        files: inputs.files.clone(),
        flags: inputs.flags.clone(),
        edited_files: Vec::new(),
        translation: crate::project::Options {
            extra_args: settings.extra_args.clone(),
            extra_args_before: settings.extra_args_before.clone(),
            rocm_path: settings.rocm_path.clone(),
            cuda_path: settings.cuda_path.clone(),
            architectures: settings.architectures.clone(),
        },
        policy: settings.policy(),
        exclude: settings.exclude.clone(),
        jobs: settings.jobs,
        cache: settings.cache().map(Path::to_owned),
        cache_limit_bytes: settings.cache_limit_bytes,
        reference: common.reference,
        dumped: common.dump.clone(),
        timeout: settings.timeout,
        memory_limit_bytes: settings.memory_limit_bytes,
        verbose: common.verbose,
        timings: common.timings,
    }
}

fn working_directory() -> Result<PathBuf> {
    Ok(std::env::current_dir().map_err(|error| format!("cannot find the working directory: {error}"))?)
}
