//! The whole report as one JSON object.

use std::path::Path;

use serde_json::{Value, json};

use super::Report;
use crate::coverage::{Coverage, Gap, GapKind};
use crate::finding::{Edit, Failure, Finding, Step};
use crate::report::escape;
use crate::report::source::Span;

const FORMAT: u32 = 1;

pub fn render(report: &Report) -> String {
    let fingerprints = report.fingerprints(&report.project_root());
    let findings = report.findings.iter().zip(&fingerprints).map(|(one, print)| finding(report, one, print));
    escape::json(&json!({
        "format": FORMAT,
        "findings": findings.collect::<Value>(),
        "failures": report.outcome.failures.iter().map(failure).collect::<Value>(),
        "remarks": report.outcome.remarks,
        "coverage": coverage(report, &report.outcome.coverage),
        "summary": report.summary,
    }))
}

fn finding(report: &Report, finding: &Finding, fingerprint: &str) -> Value {
    let step = |Step { location, label, landmark }: &Step| {
        let location = span_in(&location.file.path, report.sources.span(location));
        json!({ "location": location, "label": label, "landmark": landmark })
    };
    let edit = |Edit { location, old, new }: &Edit| {
        let start = location.offset as usize;
        let span = report.sources.get(&location.file.path).span(start..start + old.len());
        json!({ "location": span_in(&location.file.path, span), "offset": start, "old": old, "new": new })
    };
    json!({
        "rule": finding.rule,
        "level": finding.level,
        "emission": finding.emission,
        "side": finding.side,
        "message": finding.message,
        "location": span_in(&finding.location.file.path, report.sources.span(&finding.location)),
        "label": finding.label,
        "path": finding.path.iter().map(step).collect::<Value>(),
        "note": finding.note,
        "help": finding.help,
        "fix": finding.fix.iter().map(edit).collect::<Value>(),
        "fingerprint": fingerprint,
    })
}

fn coverage(report: &Report, coverage: &Coverage) -> Value {
    let gap = |Gap { kind, location, reason, help }: &Gap| {
        let location = span_in(&location.file.path, report.sources.span(location));
        json!({ "kind": kind, "location": location, "reason": reason, "help": help })
    };
    json!({
        "launches": coverage.launches,
        "unseen_kernels": coverage.count(GapKind::UnseenKernel),
        "pointers": coverage.pointers,
        "pointers_of_known_origin": coverage.pointers_of_known_origin,
        "cut_short": coverage.count(GapKind::Limit),
        "withheld": coverage.count(GapKind::Withheld),
        "gaps": coverage.gaps.iter().map(gap).collect::<Value>(),
    })
}

fn failure(Failure { unit, cause, remedy }: &Failure) -> Value {
    json!({ "unit": unit.to_string_lossy(), "cause": cause, "remedy": remedy })
}

fn span_in(file: &Path, Span { start, end }: Span) -> Value {
    json!({ "file": file.to_string_lossy(), "start": start, "end": end })
}
