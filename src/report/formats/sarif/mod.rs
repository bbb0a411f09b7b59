//! SARIF 2.1.0, as GitHub code scanning reads it.

mod line_hash;
mod results;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use serde_sarif::sarif::{
    ArtifactLocation, Invocation, Location, Message, MultiformatMessageString, Notification, PhysicalLocation,
    PropertyBag, ReportingConfiguration, ReportingDescriptor, Result as SarifResult, Run, Sarif, ToolComponent,
};

use super::{Rendered, Report};
use crate::finding::{Failure, Level};
use crate::report::totals::counted;
use crate::report::{escape, paths};
use crate::rules::Rule;
use crate::rules::catalog;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const MAX_DESCRIPTION_LENGTH: usize = 1024;

pub struct UploadLimits {
    results: usize,
    gzipped_bytes: usize,
    shown_results: usize,
    flow_steps: usize,
    related_locations: usize,
}

/// GitHub rejects a file past the first two, and shows no more than the other three.
pub const GITHUB_LIMITS: UploadLimits = UploadLimits {
    results: 25_000,
    gzipped_bytes: 10_000_000,
    shown_results: 5000,
    flow_steps: 1000,
    related_locations: 100,
};

pub fn render(report: &Report, limits: &UploadLimits) -> Rendered {
    let root = report.project_root();
    let total = report.findings.len();
    let mut keep = total.min(limits.results);
    loop {
        let warning = losses(total, keep, limits);
        let results = results::most_severe(report, &root, limits, keep);
        let text = escape::json(&log(report, &root, results, warning.as_deref()));
        let size = if text.len() < limits.gzipped_bytes / 2 { text.len() } else { gzipped_size(&text) };
        if size <= limits.gzipped_bytes || keep == 0 {
            return Rendered { text, warning };
        }
        keep = keep * limits.gzipped_bytes / size * 19 / 20;
    }
}

/// What the log leaves out, and what GitHub will. Other readers of SARIF show all that the log holds.
fn losses(total: usize, kept: usize, limits: &UploadLimits) -> Option<String> {
    let mut losses = Vec::new();
    if kept < total {
        let dropped = counted(total - kept, "least severe result");
        losses.push(format!("left out the {dropped} of {total} to keep GitHub's limits on SARIF"));
    }
    if kept > limits.shown_results {
        losses.push(format!(
            "GitHub will keep only the {} most severe of the log's {kept} results",
            limits.shown_results
        ));
    }
    (!losses.is_empty()).then(|| losses.join("; "))
}

fn gzipped_size(text: &str) -> usize {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).expect("a vector takes every write").len()
}

fn log(report: &Report, root: &Path, results: Vec<SarifResult>, warning: Option<&str>) -> Sarif {
    let driver = ToolComponent::builder()
        .name("hipcheck")
        .version(env!("CARGO_PKG_VERSION"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(catalog::rules().map(descriptor).collect::<Vec<_>>())
        .build();
    let run = Run::builder()
        .tool(driver)
        .column_kind("unicodeCodePoints")
        .invocations(vec![invocation(report, root, warning)])
        .results(results)
        .properties(properties([("summary", json!(report.summary))]))
        .build();
    Sarif::builder().schema(SCHEMA).version("2.1.0").runs(vec![run]).build()
}

fn descriptor(rule: &Rule) -> ReportingDescriptor {
    let summary: String = rule.summary.chars().take(MAX_DESCRIPTION_LENGTH).collect();
    let page = catalog::page(rule);
    let severity = if rule.level == Level::Note { "recommendation" } else { catalog::level_name(rule.level) };
    let mut properties = properties([("precision", json!("high")), ("problem.severity", json!(severity))]);
    properties.tags = Some(vec!["correctness".to_owned(), rule.group.to_string()]);
    ReportingDescriptor::builder()
        .id(rule.name)
        .short_description(&summary)
        .full_description(&summary)
        .help(MultiformatMessageString::builder().text(&page).markdown(&page).build())
        .default_configuration(ReportingConfiguration::builder().level(catalog::level_name(rule.level)).build())
        .properties(properties)
        .build()
}

fn invocation(report: &Report, root: &Path, warning: Option<&str>) -> Invocation {
    let remark = |level: &str, text: &str| Notification::builder().level(level).message(message(text)).build();
    let failure = |Failure { unit, cause, remedy }: &Failure| {
        let heading = format!("`{}` could not be checked", paths::below(root, unit).display());
        let help = format!("help: {remedy}");
        let lines = [heading.as_str()].into_iter().chain(cause.lines()).chain([help.as_str()]);
        let location = PhysicalLocation::builder().artifact_location(artifact(root, unit)).build();
        Notification::builder()
            .level("error")
            .message(paragraphs(lines))
            .locations(vec![Location::builder().physical_location(location).build()])
            .build()
    };
    let notifications = (report.outcome.failures.iter().map(failure))
        .chain(warning.map(|text| remark("warning", text)))
        .collect::<Vec<_>>();
    let mut invocation = Invocation::builder()
        .execution_successful(report.outcome.failures.is_empty())
        // GitHub makes absolute URIs relative to this directory.
        .working_directory(ArtifactLocation::builder().uri(uri(&root.join(""))).build())
        .tool_execution_notifications(notifications)
        .build();
    let remarks: Vec<_> = report.outcome.remarks.iter().map(|text| remark("note", text)).collect();
    invocation.tool_configuration_notifications = (!remarks.is_empty()).then_some(remarks);
    invocation
}

fn artifact(root: &Path, file: &Path) -> ArtifactLocation {
    ArtifactLocation::builder().uri(uri(paths::below(root, file))).build()
}

fn uri(path: &Path) -> String {
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_bytes(), RESERVED))
}

fn message(text: &str) -> Message {
    paragraphs([text])
}

/// In a SARIF message a single brace opens a placeholder.
fn paragraphs<'a>(texts: impl IntoIterator<Item = &'a str>) -> Message {
    let escaped: Vec<_> = texts.into_iter().map(|text| escape::markdown(text.trim())).collect();
    Message::from(&escaped.join("\n\n").replace('{', "{{").replace('}', "}}"))
}

/// Null values are left out.
fn properties<const N: usize>(pairs: [(&str, Value); N]) -> PropertyBag {
    let mut bag = PropertyBag::builder().build();
    let present = pairs.into_iter().filter(|(_, value)| !value.is_null());
    bag.additional_properties.extend(present.map(|(key, value)| (key.to_owned(), value)));
    bag
}
