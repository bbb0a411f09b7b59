//! Times hipcheck beside `clang -fsyntax-only`; `docs/performance.md` has the method.
//!
//! usage: cargo bench --bench projects -- BUILD_FOLDER...

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use hipcheck::project::{Database, Language, Options, Translator, Unit, VIRTUAL_ROOT, virtual_files};
use rayon::prelude::*;
use tempfile::TempDir;

type Outcome<T> = Result<T, Box<dyn Error>>;

const SAMPLED_FILES: usize = 7;
const UNCHANGED_RUNS: usize = 9;

#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
}

/// Of the children that have ended, and theirs.
fn cpu_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").expect("Linux has /proc");
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let ticks: f64 = fields.skip(13).take(2).filter_map(|field| field.parse::<f64>().ok()).sum();
    ticks / rustix::param::clock_ticks_per_second() as f64
}

fn timed<T>(work: impl FnOnce() -> T) -> (Cost, T) {
    let (started, cpu) = (Instant::now(), cpu_seconds());
    let result = work();
    (Cost { wall: started.elapsed().as_secs_f64(), cpu: cpu_seconds() - cpu }, result)
}

fn status(command: &mut Command) -> Option<i32> {
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("the program starts").code()
}

/// The host pass and one device pass, in turn. Says whether Clang accepted both.
fn syntax_check(unit: &Unit, headers: &str) -> bool {
    let passes = unit.passes();
    let statuses = passes.iter().take(2).map(|pass| {
        let words: Vec<_> =
            unit.command(pass, &unit.file).iter().map(|word| word.replace(VIRTUAL_ROOT, headers)).collect();
        status(Command::new(&words[0]).args(&words[1..]))
    });
    statuses.filter(|status| *status != Some(0)).count() == 0
}

fn hipcheck(build: &Path, cache: &TempDir, file: Option<&Path>) -> Cost {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hipcheck"));
    command.arg("-p").arg(build).arg("--cache-dir").arg(cache.path()).args(file);
    let (cost, status) = timed(|| status(&mut command));
    assert!(matches!(status, Some(0 | 1)), "{command:?} did not check every unit");
    cost
}

fn after_an_edit(build: &Path, cache: &TempDir, file: &Path) -> Outcome<Cost> {
    let original = fs::read(file)?;
    fs::write(file, [&original[..], b"\nstatic_assert(true, \"edited\");\n"].concat())?;
    let cost = std::panic::catch_unwind(|| hipcheck(build, cache, Some(file)));
    fs::write(file, original)?;
    cost.map_err(|_| "the edited file was not checked".into())
}

fn print_median(label: &str, mut pairs: Vec<(Cost, Cost)>) {
    pairs.sort_by(|first, second| (first.0.wall / first.1.wall).total_cmp(&(second.0.wall / second.1.wall)));
    let (clang, ours) = pairs[pairs.len() / 2];
    let show = |cost: Cost| format!("{:.3} s ({:.2} s)", cost.wall, cost.cpu);
    println!("| {label} | {} | {} | {:.1}x |", show(clang), show(ours), clang.wall / ours.wall);
}

fn measure(build: &Path, headers: &str) -> Outcome<()> {
    let (database, translator) = (Database::load(build)?, Translator::new(&Options::default())?);
    let mut files = HashSet::new();
    let units = database.entries().iter().filter_map(|entry| translator.unit(entry).ok()?);
    let units: Vec<Unit> =
        units.filter(|unit| unit.language != Language::Cxx && files.insert(unit.file.clone())).collect();
    let (clang, refused) = timed(|| units.iter().par_bridge().filter(|unit| !syntax_check(unit, headers)).count());
    let jobs = rayon::current_num_threads();
    println!("\n{}: {} units, {jobs} jobs; Clang gives errors in {refused}\n", build.display(), units.len());
    println!("| Run | Clang, wall (CPU) | hipcheck, wall (CPU) | Ratio |\n|---|---|---|---|");

    let cache = TempDir::new()?;
    print_median("Whole project, empty cache", vec![(clang, hipcheck(build, &cache, None))]);
    print_median("Nothing changed", (0..UNCHANGED_RUNS).map(|_| (clang, hipcheck(build, &cache, None))).collect());
    let (mut edited, mut alone) = (Vec::new(), Vec::new());
    for unit in fastrand::Rng::with_seed(0).choose_multiple(&units, SAMPLED_FILES) {
        let (clang, _) = timed(|| syntax_check(unit, headers));
        edited.push((clang, after_an_edit(build, &cache, &unit.file)?));
        alone.push((clang, hipcheck(build, &TempDir::new()?, Some(&unit.file))));
    }
    print_median("One file edited", edited);
    print_median("One file, empty cache", alone);
    Ok(())
}

fn main() -> Outcome<()> {
    // Clang needs on disk the headers that hipcheck keeps in memory.
    let folder = TempDir::new()?;
    let headers = folder.path().display().to_string();
    for (name, text) in virtual_files() {
        let path = name.replace(VIRTUAL_ROOT, &headers);
        fs::create_dir_all(Path::new(&path).parent().ok_or("a header has a folder")?)?;
        fs::write(path, text)?;
    }
    std::env::args().skip(1).filter(|word| word != "--bench").try_for_each(|build| measure(build.as_ref(), &headers))
}
