//! A GitLab Code Quality report.

use serde_json::{Value, json};

use super::{Report, fingerprint};
use crate::finding::Level;
use crate::report::source::Span;
use crate::report::{escape, paths};

pub fn render(report: &Report) -> String {
    let root = report.project_root();
    let failures = report.outcome.failures.iter().enumerate().map(|(index, failure)| {
        let path = paths::below(&root, &failure.unit).to_string_lossy();
        let cause = failure.cause.lines().next().unwrap_or_default();
        let copy = report.outcome.failures[..index].iter().filter(|earlier| earlier.unit == failure.unit).count();
        json!({
            "check_name": "hipcheck-unit-not-checked",
            "description": escape::markdown(&format!("this unit could not be checked: {cause}")),
            "severity": "blocker",
            "fingerprint": fingerprint(&[&path, &copy.to_string()]),
            "location": { "path": path, "lines": { "begin": 1 } },
        })
    });
    let findings = report.findings.iter().zip(report.fingerprints(&root)).map(|(finding, fingerprint)| {
        let Span { start, end } = report.sources.span(&finding.location);
        json!({
            "check_name": finding.rule,
            "description": escape::markdown(&finding.message),
            "severity": severity(finding.level),
            "fingerprint": fingerprint,
            "location": {
                "path": paths::below(&root, &finding.location.file.path).to_string_lossy(),
                "positions": { "begin": start, "end": end },
            },
        })
    });
    escape::json(&failures.chain(findings).collect::<Value>())
}

fn severity(level: Level) -> &'static str {
    match level {
        Level::Error => "critical",
        Level::Warning => "major",
        Level::Note => "info",
    }
}
