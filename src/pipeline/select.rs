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
use crate::project::{self, Compilation, Database, Entry, Language, Translator, Unit};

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
    /// Every entry of the database has been looked at. Those that were left out are `excluded`.
    pub is_whole: bool,
    pub excluded: Vec<Unit>,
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
            Ok(Some(Compilation { unit, .. })) => self.excluded.push(unit),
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

    /// `entries` are the whole project's, since the named files may all be another vendor's.
    fn with_architectures_applied(
        mut self,
        request: &Request,
        translator: &Translator,
        entries: &[Entry],
    ) -> Result<Self, Error> {
        let has_unit_in = |language| {
            let is_in_it = |entry| matches!(translator.unit(entry), Ok(Some(unit)) if unit.language == language);
            self.gpu_units().any(|unit| unit.language == language) || entries.par_iter().any(is_in_it)
        };
        if self.gpu_units().next().is_some() {
            let remark = unused_architectures(request, translator, has_unit_in)?;
            self.remarks.extend(remark);
        }
        Ok(self)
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
    let database = Database::load(path)?;
    database.require_own_tree()?;
    Ok(database)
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
        // The settings' architectures may be meant for other units of the project around these files.
        let has_choice = !request.translation.architectures.is_empty();
        let project = has_choice.then(|| database(request).ok()).flatten();
        return selection.with_architectures_applied(
            request,
            &translator,
            project.as_ref().map_or(&[], Database::entries),
        );
    }
    let database = database(request)?;
    let translate =
        |entries: Vec<&Entry>| entries.into_par_iter().map(|entry| translator.compilation(entry)).collect::<Vec<_>>();
    let all = || translate(database.entries().iter().collect());
    if request.files.is_empty() {
        let units = all();
        if !units.iter().any(is_for_gpu) {
            return Err(database.lacks_gpu_units().into());
        }
        selection.is_whole = units.iter().all(Result::is_ok);
        units.into_iter().for_each(|unit| selection.add(request, unit));
        return selection.with_architectures_applied(request, &translator, database.entries());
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
    let has_gpu_entry = || database.entries().par_iter().any(|entry| is_for_gpu(&translator.compilation(entry)));
    if selection.has_nothing_to_check() && !has_gpu_entry() {
        return Err(database.lacks_gpu_units().into());
    }
    if !unlisted.is_empty() {
        let mut project = Selection::default();
        all().into_iter().for_each(|unit| project.add(request, unit));
        require_a_source(&database, project.gpu_units())?;
        let included = add_includers(run, &mut selection, project, &unlisted);
        for file in unlisted.iter().filter(|file| is_gpu_source(file) && !included.contains(*file)) {
            selection
                .remarks
                .push(format!("{} is not in the database, so its command is inferred from the others", file.display()));
            selection.add(request, translator.infer(&database, file).map(|unit| Some(unit.into())));
        }
    }
    if selection.has_nothing_to_check() {
        selection.remarks.push("none of the files is part of a HIP or CUDA unit".to_owned());
    }
    selection.with_architectures_applied(request, &translator, database.entries())
}

fn is_gpu_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "hip" || extension == "cu")
}

/// A database from another machine would otherwise seem to include none of the user's files.
pub fn require_a_source<'a>(database: &Database, units: impl Iterator<Item = &'a Unit>) -> Result<(), Error> {
    let mut units = units.peekable();
    let Some(example) = units.peek().map(|unit| unit.file.clone()) else { return Ok(()) };
    if units.any(|unit| unit.file.is_file()) {
        return Ok(());
    }
    Err(project::Error::NoSourceExists { path: database.path().to_owned(), example }.into())
}

/// Fails if `--arch` applies to no unit. Gives a remark if only a part of it applies.
pub fn unused_architectures(
    request: &Request,
    translator: &Translator,
    has_unit_in: impl Fn(Language) -> bool,
) -> Result<Option<String>, Error> {
    let (used, unused): (Vec<_>, Vec<_>) = translator.chosen_languages().into_iter().partition(|one| has_unit_in(*one));
    let Some(&unused) = unused.first() else { return Ok(None) };
    let (maker, language, other_example) =
        if unused == Language::Hip { ("AMD", "HIP", "sm_80") } else { ("NVIDIA", "CUDA", "gfx90a") };
    let cause = format!(
        "`--arch {}` names an {maker} GPU, but no unit is compiled as {language}",
        request.translation.architectures.join(",")
    );
    if used.is_empty() {
        let remedy = format!("name a GPU such as {other_example}, or configure the project for {language}");
        return Err(Error(format!("{cause}; {remedy}")));
    }
    Ok(Some(cause))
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
    mut project: Selection,
    headers: &[PathBuf],
) -> FxHashSet<PathBuf> {
    let scan = |(unit, targets): (Unit, BTreeSet<PathBuf>)| {
        let (sources, is_complete) = run.scanner.reachable(&unit, true);
        let found: Vec<PathBuf> =
            sources.iter().filter(|source| headers.contains(&source.path)).map(|source| source.path.clone()).collect();
        (!found.is_empty() || !is_complete).then_some((unit, targets, found))
    };
    project.targets.retain(|unit, _| unit.language != Language::Cxx);
    let absent: Vec<_> = project
        .targets
        .iter()
        .filter(|(unit, _)| !unit.file.is_file())
        .map(|(unit, targets)| (unit.clone(), targets.clone()))
        .collect();
    let includers: Vec<_> = project.targets.into_par_iter().filter_map(scan).collect();
    let mut included = FxHashSet::default();
    for (unit, targets, found) in includers {
        included.extend(found);
        if !selection.targets.contains_key(&unit) {
            selection.guessed.insert(unit.clone());
            selection.targets.insert(unit, targets);
        }
    }
    // A source that is not here may be the one that includes a header. Its check then fails, and says why.
    if headers.iter().any(|header| !included.contains(header) && !is_gpu_source(header)) {
        selection.targets.extend(absent);
    }
    // A unit whose command cannot be read may include one as well.
    selection.failures.extend(project.failures);
    selection.headers = headers.to_vec();
    included
}
