//! Findings as SARIF results.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::json;
use serde_sarif::sarif::{
    self, ArtifactChange, ArtifactContent, CodeFlow, Fix, PhysicalLocation, Region, Replacement, Result as SarifResult,
    ResultLevel, ThreadFlow, ThreadFlowLocation,
};

use super::{UploadLimits, artifact, line_hash, message, paragraphs, properties};
use crate::finding::{Edit, Finding, Level, Location, Step};
use crate::report::formats::Report;
use crate::report::source::Span;
use crate::report::triage::is_latent;

/// The `keep` most severe findings, in the report's order.
pub fn most_severe(report: &Report, root: &Path, limits: &UploadLimits, keep: usize) -> Vec<SarifResult> {
    let mut kept: Vec<_> = report.findings.iter().zip(report.fingerprints(root)).enumerate().collect();
    kept.sort_by_key(|(_, (finding, _))| (finding.level, is_latent(finding)));
    kept.truncate(keep);
    kept.sort_by_key(|(index, _)| *index);

    let writer = Writer { report, root, limits };
    let mut line_hashes = FxHashMap::default();
    let mut results = Vec::new();
    for (_, (finding, fingerprint)) in kept {
        let file = &finding.location.file.path;
        let hashes = line_hashes.entry(file).or_insert_with(|| line_hash::of_lines(report.sources.get(file).bytes()));
        let line_hash = hashes[report.sources.span(&finding.location).start.line - 1].clone();
        let fingerprints = [("primaryLocationLineHash", line_hash), ("hipcheck/v1", fingerprint)];
        results.push(writer.result(finding, fingerprints.map(|(key, value)| (key.to_owned(), value)).into()));
    }
    results
}

struct Writer<'a> {
    report: &'a Report<'a>,
    root: &'a Path,
    limits: &'a UploadLimits,
}

impl Writer<'_> {
    fn result(&self, finding: &Finding, fingerprints: BTreeMap<String, String>) -> SarifResult {
        let mut texts = vec![finding.message.clone()];
        texts.extend(finding.note.iter().map(|note| format!("note: {note}")));
        texts.push(format!("help: {}", finding.help));
        let mut text = paragraphs(texts.iter().map(String::as_str));

        // GitHub shows a related location only if the message links to it.
        let mut related = Vec::new();
        let landmarks = finding.path.iter().filter(|step| step.landmark).take(self.limits.related_locations);
        for (id, step) in (1..).zip(landmarks) {
            let label = message(&step.label.replace(['[', ']'], "")).text.unwrap_or_default();
            *text.text.get_or_insert_default() += &format!("{}[{label}]({id})", if id == 1 { "\n\n" } else { ", " });
            related.push(sarif::Location { id: Some(id), ..self.location(&step.location, &step.label) });
        }

        let mut result = SarifResult::builder()
            .rule_id(&finding.rule)
            .level(match finding.level {
                Level::Error => ResultLevel::Error,
                Level::Warning => ResultLevel::Warning,
                Level::Note => ResultLevel::Note,
            })
            .message(text)
            .locations(vec![self.location(&finding.location, &finding.label)])
            .partial_fingerprints(fingerprints)
            .properties(properties([("emission", json!(finding.emission)), ("side", json!(finding.side))]))
            .build();
        result.related_locations = (!related.is_empty()).then_some(related);
        result.code_flows = (!finding.path.is_empty()).then(|| vec![self.code_flow(&finding.path)]);
        result.fixes = (!finding.fix.is_empty()).then(|| vec![self.fix(finding)]);
        result
    }

    /// A path that is too long loses its middle.
    fn code_flow(&self, path: &[Step]) -> CodeFlow {
        let head = path.len().min(self.limits.flow_steps / 2);
        let tail = head + path.len().saturating_sub(self.limits.flow_steps);
        let steps = path[..head].iter().chain(&path[tail..]).map(|step| {
            ThreadFlowLocation::builder()
                .location(self.location(&step.location, &step.label))
                .importance(if step.landmark { "essential" } else { "important" })
                .build()
        });
        CodeFlow::builder()
            .thread_flows(vec![ThreadFlow::builder().locations(steps.collect::<Vec<_>>()).build()])
            .build()
    }

    fn fix(&self, finding: &Finding) -> Fix {
        let mut by_file = BTreeMap::<&Path, Vec<Replacement>>::new();
        for Edit { location, old, new } in &finding.fix {
            let start = location.offset as usize;
            let replacement = Replacement::builder()
                .deleted_region(region(self.report.sources.get(&location.file.path).span(start..start + old.len())))
                .inserted_content(ArtifactContent::builder().text(new).build());
            by_file.entry(&location.file.path).or_default().push(replacement.build());
        }
        let changes = by_file.into_iter().map(|(file, replacements)| {
            ArtifactChange::builder().artifact_location(artifact(self.root, file)).replacements(replacements).build()
        });
        Fix::builder().description(message(&finding.help)).artifact_changes(changes.collect::<Vec<_>>()).build()
    }

    fn location(&self, location: &Location, label: &str) -> sarif::Location {
        let physical = PhysicalLocation::builder()
            .artifact_location(artifact(self.root, &location.file.path))
            .region(region(self.report.sources.span(location)));
        let mut location = sarif::Location::builder().physical_location(physical.build()).build();
        location.message = (!label.is_empty()).then(|| message(label));
        location
    }
}

fn region(Span { start, end }: Span) -> Region {
    Region::builder()
        .start_line(start.line as i64)
        .start_column(start.column as i64)
        .end_line(end.line as i64)
        .end_column(end.column as i64)
        .build()
}
