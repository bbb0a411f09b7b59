//! The units that a request is about.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::record::UnitResult;
use super::run::Run;
use super::timings::Stage;
use super::{Error, Request};
use crate::finding::Failure;
use crate::project::{Compilation, Database, Entry, Language, Translator, Unit};

/// `None` for an entry that compiles no HIP, CUDA or C++.
type Translated = Result<Option<Compilation>, Failure>;

#[derive(Default, Serialize, Deserialize)]
pub struct Selection {
    pub gpu: Vec<Unit>,
    /// Parsed only if they can matter to a finding.
    pub plain: Vec<Unit>,
    /// For each unit of `gpu` and `plain`, the object folders of the build targets that it is known to be compiled for.
    pub targets: BTreeMap<Unit, BTreeSet<PathBuf>>,
    pub failures: Vec<Failure>,
    pub remarks: Vec<String>,
    /// The headers that were asked for, and the units that were picked only because they may include one.
    headers: Vec<PathBuf>,
    guessed: BTreeSet<Unit>,
}

impl Selection {
    fn add(&mut self, request: &Request, translated: Translated) {
        let is_excluded = |file: &Path| {
            !request.exclude.is_empty() && request.exclude.is_match(file.canonicalize().as_deref().unwrap_or(file))
        };
        match translated {
            Ok(Some(Compilation { unit, target })) if !is_excluded(&unit.file) => {
                self.targets.entry(unit).or_default().extend(target);
            }
            Err(failure) if !is_excluded(&failure.unit) => self.failures.push(failure),
            _ => {}
        }
    }

    fn gpu_units(&self) -> impl Iterator<Item = &Unit> {
        self.targets.keys().filter(|unit| unit.language != Language::Cxx)
    }

    fn has_nothing_to_check(&self) -> bool {
        self.gpu_units().next().is_none() && self.failures.is_empty()
    }

    /// False for a unit that turned out to include none of the headers.
    pub fn is_wanted(&self, result: &UnitResult) -> bool {
        let is_system = |header: &Path| {
            result
                .unit
                .system_dirs
                .iter()
                .any(|folder| folder.canonicalize().is_ok_and(|folder| header.starts_with(folder)))
        };
        let includes_one =
            |sources: &[PathBuf]| self.headers.iter().any(|header| sources.contains(header) || is_system(header));
        !self.guessed.contains(&result.unit)
            || result.record.as_ref().map_or(true, |record| includes_one(&record.sources))
    }
}

pub fn database(request: &Request) -> Result<Database, Error> {
    let found = || request.files.iter().map(PathBuf::as_path).chain([Path::new(".")]).find_map(Database::find);
    let path = request.database.clone().or_else(found).ok_or_else(|| {
        let remedy = "name its folder with `-p`, or give the flags yourself: `hipcheck FILE -- FLAGS`";
        Error(format!("found no compile_commands.json here, in build/ or further up; {remedy}"))
    })?;
    Ok(Database::load(path)?)
}

pub fn units(run: &Run) -> Result<Selection, Error> {
    let mut selection = run.timings.time(Stage::Database, || select(run))?;
    let units: Vec<&Unit> = selection.targets.keys().collect();
    (selection.plain, selection.gpu) = units.into_par_iter().cloned().partition(|unit| unit.language == Language::Cxx);
    if selection.gpu.iter().any(|unit| unit.sdk_dirs.is_empty()) {
        selection.remarks.push(
            "found no SDK, so the built-in header stands in; `--rocm-path` or `--cuda-path` names one".to_owned(),
        );
    }
    Ok(selection)
}

fn select(run: &Run) -> Result<Selection, Error> {
    let request = run.request;
    let translator = Translator::new(&request.translation)?;
    let mut selection = Selection::default();
    if let Some(missing) = request.files.iter().find(|file| !file.is_file()) {
        let hint = if missing.is_dir() { "is a folder; name a build folder with `-p`" } else { "does not exist" };
        return Err(Error(format!("{} {hint}", missing.display())));
    }
    if let Some(flags) = &request.flags {
        for file in &request.files {
            selection
                .add(request, translator.unit_from_flags(file, flags, Path::new(".")).map(|unit| Some(unit.into())));
        }
        if selection.has_nothing_to_check() && !selection.targets.is_empty() {
            return Err(Error(
                "none of the files is HIP or CUDA by its name; add `-x hip` or `-x cuda` after `--`".to_owned(),
            ));
        }
        return Ok(selection);
    }
    let database = database(request)?;
    let translate =
        |entries: Vec<&Entry>| entries.into_par_iter().map(|entry| translator.compilation(entry)).collect::<Vec<_>>();
    let all = || translate(database.entries().iter().collect());
    let no_gpu_unit = || {
        Error(format!(
            "{} has no HIP or CUDA unit; configure the project with its GPU code enabled",
            database.path().display()
        ))
    };
    if request.files.is_empty() {
        let units = all();
        units.iter().any(is_for_gpu).then_some(()).ok_or_else(no_gpu_unit)?;
        units.into_iter().for_each(|unit| selection.add(request, unit));
        return Ok(selection);
    }
    let mut unlisted = Vec::new();
    for file in &request.files {
        let entries = database.entries_for(file);
        let units = translate(entries);
        if units.iter().all(|unit| matches!(unit, Ok(None))) {
            unlisted.extend(file.canonicalize());
        }
        units.into_iter().for_each(|unit| selection.add(request, unit));
    }
    if !unlisted.is_empty() {
        let included = add_includers(run, &mut selection, all(), &unlisted);
        let is_gpu_source =
            |file: &&PathBuf| file.extension().is_some_and(|extension| extension == "hip" || extension == "cu");
        for file in unlisted.iter().filter(is_gpu_source).filter(|file| !included.contains(*file)) {
            selection
                .remarks
                .push(format!("{} is not in the database, so its command is inferred from the others", file.display()));
            selection.add(request, translator.infer(&database, file).map(|unit| Some(unit.into())));
        }
    }
    if selection.has_nothing_to_check() {
        database
            .entries()
            .iter()
            .any(|entry| is_for_gpu(&translator.compilation(entry)))
            .then_some(())
            .ok_or_else(no_gpu_unit)?;
        selection.remarks.push("none of the files is part of a HIP or CUDA unit".to_owned());
    }
    Ok(selection)
}

/// An entry that cannot be read may be for the GPU.
fn is_for_gpu(translated: &Translated) -> bool {
    match translated {
        Ok(compilation) => compilation.as_ref().is_some_and(|compilation| compilation.unit.language != Language::Cxx),
        Err(_) => true,
    }
}

/// Returns the headers that some unit is seen to include.
fn add_includers(
    run: &Run,
    selection: &mut Selection,
    units: Vec<Translated>,
    headers: &[PathBuf],
) -> FxHashSet<PathBuf> {
    let mut project = Selection::default();
    units.into_iter().for_each(|unit| project.add(run.request, unit));
    let scan = |(unit, targets): (Unit, BTreeSet<PathBuf>)| {
        let (sources, is_complete) = run.scanner.reachable(&unit, true);
        let found: Vec<PathBuf> =
            sources.iter().filter(|source| headers.contains(&source.path)).map(|source| source.path.clone()).collect();
        (!found.is_empty() || !is_complete).then_some((unit, targets, found))
    };
    project.targets.retain(|unit, _| unit.language != Language::Cxx);
    let includers: Vec<_> = project.targets.into_par_iter().filter_map(scan).collect();
    let mut included = FxHashSet::default();
    for (unit, targets, found) in includers {
        included.extend(found);
        if !selection.targets.contains_key(&unit) {
            selection.guessed.insert(unit.clone());
            selection.targets.insert(unit, targets);
        }
    }
    // A unit whose command cannot be read may include one as well.
    selection.failures.extend(project.failures);
    selection.headers = headers.to_vec();
    included
}
