//! Says what hipcheck has found to work with.

use super::{Request, run, select};
use crate::project::{self, Language, Vendor};

/// The lines, and whether a check could run.
pub fn doctor(request: &Request) -> (String, bool) {
    let mut lines = vec![format!("hipcheck: {}", env!("CARGO_PKG_VERSION"))];
    let headers = project::resource_dir();
    lines.push(match headers {
        Some(folder) => format!("clang: {}, with its headers in {}", env!("HIPCHECK_CLANG_VERSION"), folder.display()),
        None => "clang: its headers are missing; install clang-22".to_owned(),
    });
    let project = describe_project(request, &mut lines).inspect_err(|error| lines.push(format!("problem: {error}")));
    lines.push(format!(
        "cache: {}",
        request.cache.as_ref().map_or_else(|| "none".to_owned(), |folder| folder.display().to_string())
    ));
    lines.push(format!("jobs: {}", run::jobs(request)));
    (lines.join("\n"), headers.is_some() && project.unwrap_or(false))
}

fn describe_project(request: &Request, lines: &mut Vec<String>) -> Result<bool, super::Error> {
    let translator = project::Translator::new(&request.translation)?;
    let sdks = translator.sdks();
    for vendor in [Vendor::Hip, Vendor::Cuda] {
        lines.push(match sdks.iter().find(|sdk| sdk.vendor == vendor) {
            Some(sdk) => format!("{vendor} SDK: {} in {}", sdk.version, sdk.folder.display()),
            None => format!(
                "{vendor} SDK: none, unless a command names one; give `{}`, or the built-in header stands in",
                vendor.path_option()
            ),
        });
    }
    if request.flags.is_some() && request.database.is_none() {
        lines.push("database: none, since the flags after `--` stand in for it".to_owned());
        return Ok(true);
    }
    let database = select::database(request)?;
    let (units, failures): (Vec<_>, Vec<_>) =
        database.entries().iter().map(|entry| translator.unit(entry)).partition(Result::is_ok);
    let units: Vec<_> = units.into_iter().flatten().flatten().collect();
    let count = |language| units.iter().filter(|unit| unit.language == language).count();
    let (hip, cuda) = (count(Language::Hip), count(Language::Cuda));
    lines.push(format!(
        "database: {}, with {hip} HIP, {cuda} CUDA and {} C++ units",
        database.path().display(),
        count(Language::Cxx)
    ));
    let gpu_units = units.iter().filter(|unit| unit.language != Language::Cxx);
    let used: std::collections::BTreeSet<_> = gpu_units.clone().filter_map(|unit| unit.sdk_dirs.first()).collect();
    lines.extend(used.iter().map(|folder| format!("its units use the SDK headers in {}", folder.display())));
    let failures: Vec<_> = failures.into_iter().filter_map(Result::err).collect();
    lines.extend(
        failures
            .iter()
            .map(|failure| format!("problem: {}: {}; {}", failure.unit.display(), failure.cause, failure.remedy)),
    );
    if !failures.is_empty() {
        return Ok(false);
    }
    if hip + cuda == 0 {
        return Err(database.lacks_gpu_units().into());
    }
    select::require_a_source(&database, gpu_units)?;
    lines.extend(select::unused_architectures(request, &translator, |language| count(language) > 0)?);
    Ok(true)
}
