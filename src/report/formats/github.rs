//! GitHub Actions workflow commands, which annotate a pull request.

use std::path::Path;

use super::Report;
use crate::finding::{Failure, Finding, Level, Location};
use crate::report::source::Span;
use crate::report::totals::counted;
use crate::report::{escape, paths};

/// GitHub shows no more annotations of one level from one step.
const SHOWN_PER_LEVEL: usize = 10;

pub fn render(report: &Report) -> String {
    let root = report.project_root();
    // GitHub shows only the first few annotations of a step, and an unchecked unit matters most.
    let failures = report.outcome.failures.iter().map(|one| failure(&root, one));
    let findings = report.findings.iter().map(|one| finding(report, &root, one));
    overflow(report).into_iter().chain(failures).chain(findings).collect()
}

/// A notice of the annotations that GitHub will not show. It comes first, so that it is shown itself.
fn overflow(report: &Report) -> Option<String> {
    let count = |level| report.findings.iter().filter(|finding| finding.level == level).count();
    let errors = report.outcome.failures.len() + count(Level::Error);
    let (warnings, notes) = (count(Level::Warning), count(Level::Note));
    if errors.max(warnings).max(notes) <= SHOWN_PER_LEVEL {
        return None;
    }
    let levels = [(errors, "error"), (warnings, "warning"), (notes + 1, "note")];
    let too_many = levels.into_iter().filter(|(count, _)| *count > SHOWN_PER_LEVEL);
    let left_out: Vec<_> = too_many.map(|(count, noun)| counted(count - SHOWN_PER_LEVEL, noun)).collect();
    Some(format!(
        "::notice title=hipcheck::GitHub shows {SHOWN_PER_LEVEL} annotations of each level. Only in this step's log: {}\n",
        left_out.join(", ")
    ))
}

fn finding(report: &Report, root: &Path, finding: &Finding) -> String {
    let command = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    // The log shows only the message, so that names the place too.
    let at = |location: &Location, text: &str| {
        let start = report.sources.span(location).start;
        format!("{}:{}:{}: {text}", name(root, &location.file.path), start.line, start.column)
    };
    let mut lines = vec![at(&finding.location, &finding.message)];
    lines.extend(finding.path.iter().filter(|step| step.landmark).map(|step| at(&step.location, &step.label)));
    lines.extend(finding.note.iter().map(|note| format!("note: {note}")));
    lines.push(format!("help: {}", finding.help));

    let Span { start, end } = report.sources.span(&finding.location);
    format!(
        "::{command} title=hipcheck ({}),file={},line={},col={},endLine={},endColumn={}::{}\n",
        property(&finding.rule),
        property(&name(root, &finding.location.file.path)),
        start.line,
        start.column,
        end.line,
        end.column,
        message(&lines),
    )
}

fn failure(root: &Path, Failure { unit, cause, remedy }: &Failure) -> String {
    let file = name(root, unit);
    let mut lines = vec![format!("{file} could not be checked")];
    lines.extend(cause.lines().map(str::to_owned));
    lines.push(format!("help: {remedy}"));
    format!("::error title=hipcheck,file={}::{}\n", property(&file), message(&lines))
}

fn name(root: &Path, file: &Path) -> String {
    paths::below(root, file).to_string_lossy().into_owned()
}

fn message(lines: &[String]) -> String {
    lines.iter().map(|line| escape::line(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    escape::inline(text).replace('%', "%25").replace(':', "%3A").replace(',', "%2C")
}
