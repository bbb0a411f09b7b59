//! Each finding with its source lines.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Origin, Renderer, Snippet};

use super::Report;
use crate::finding::{Finding, Level, Location};
use crate::report::escape::inline;
use crate::report::source::Source;

/// The renderer folds every line that is farther than this from a label.
const CONTEXT_LINES: usize = 2;

struct Mark<'a> {
    location: &'a Location,
    label: &'a str,
    kind: AnnotationKind,
}

pub fn render(report: &Report) -> String {
    let renderer = if report.colour { Renderer::styled() } else { Renderer::plain() };
    report.findings.iter().map(|finding| render_finding(report, finding, &renderer) + "\n\n").collect()
}

fn render_finding(report: &Report, finding: &Finding, renderer: &Renderer) -> String {
    use annotate_snippets::Level as Heading;
    let heading = match finding.level {
        Level::Error => Heading::ERROR,
        Level::Warning => Heading::WARNING,
        Level::Note => Heading::NOTE,
    };
    let excerpts = marks_by_file(finding).into_iter().map(|(file, marks)| excerpt(report, file, &marks));
    let group = heading
        .primary_title(inline(&finding.message))
        .id(&finding.rule)
        .elements(excerpts)
        .elements(finding.note.iter().map(|note| Heading::NOTE.message(inline(note))))
        .element(Heading::HELP.message(inline(&finding.help)));
    renderer.render(&[group])
}

/// The finding's own file comes first, and the others in the order of the path.
fn marks_by_file(finding: &Finding) -> Vec<(&Path, Vec<Mark<'_>>)> {
    let primary = Mark { location: &finding.location, label: &finding.label, kind: AnnotationKind::Primary };
    let mut files = vec![(finding.location.file.path.as_path(), vec![primary])];
    for step in finding.path.iter().filter(|step| step.landmark) {
        let mark = Mark { location: &step.location, label: &step.label, kind: AnnotationKind::Context };
        match files.iter_mut().find(|(file, _)| *file == step.location.file.path) {
            Some((_, marks)) if marks.iter().any(|old| (old.location, old.label) == (mark.location, mark.label)) => {}
            Some((_, marks)) => marks.push(mark),
            None => files.push((&step.location.file.path, vec![mark])),
        }
    }
    files
}

fn excerpt(report: &Report, file: &Path, marks: &[Mark]) -> Element<'static> {
    let source = report.sources.get(file);
    let name = report.local_name(file);
    if source.bytes().is_empty() {
        return Origin::path(name).into();
    }
    let spans: Vec<_> = marks.iter().map(|mark| report.sources.span(mark.location)).collect();
    let (first, lines) = lines_around(&source, &spans.iter().map(|span| span.start.line).collect::<Vec<_>>());
    let offset = |line: usize, column: usize| {
        let before: usize = lines[..line - first].iter().map(|line| line.len() + 1).sum();
        before + lines[line - first].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
    };
    let annotations = marks.iter().zip(&spans).map(|(mark, span)| {
        let range = offset(span.start.line, span.start.column)..offset(span.start.line, span.end.column);
        mark.kind.span(range).label(inline(mark.label))
    });
    Snippet::source(lines.join("\n") + "\n").path(name).line_start(first).annotations(annotations).into()
}

/// The number of the first marked line, and the lines from there to the last. Those that will be folded are left empty.
fn lines_around(source: &Source, marked: &[usize]) -> (usize, Vec<String>) {
    let first = marked.iter().copied().min().unwrap_or(1);
    let last = marked.iter().copied().max().unwrap_or(1);
    let is_near = |number: usize| marked.iter().any(|mark| mark.abs_diff(number) <= CONTEXT_LINES);
    let line = |number| if is_near(number) { inline(&source.line(number)) } else { String::new() };
    (first, (first..=last).map(line).collect())
}
