//! Each finding with its source lines.

use annotate_snippets::{AnnotationKind, Element, Origin, Renderer, Snippet};

use super::Report;
use crate::finding::{Finding, Level, Location};
use crate::report::escape::inline;
use crate::report::source::Source;

/// The renderer folds every line that is farther than this from a label.
const CONTEXT_LINES: usize = 2;
/// Marks that lie farther apart get excerpts of their own, since the renderer pays even for the lines that it folds.
const MAX_FOLDED_LINES: usize = 200;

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
    let excerpts = marks_by_excerpt(report, finding).into_iter().map(|marks| excerpt(report, &marks));
    let group = heading
        .primary_title(inline(&finding.message))
        .id(&finding.rule)
        .elements(excerpts)
        .elements(finding.note.iter().map(|note| Heading::NOTE.message(inline(note))))
        .element(Heading::HELP.message(inline(&finding.help)));
    renderer.render(&[group])
}

/// The finding's own excerpt comes first, and the others in the order of the path.
fn marks_by_excerpt<'a>(report: &Report, finding: &'a Finding) -> Vec<Vec<Mark<'a>>> {
    let line = |mark: &Mark| report.sources.span(mark.location).start.line;
    let are_near = |first: &Mark, second: &Mark| {
        first.location.file == second.location.file && line(first).abs_diff(line(second)) <= MAX_FOLDED_LINES
    };
    let mut excerpts =
        vec![vec![Mark { location: &finding.location, label: &finding.label, kind: AnnotationKind::Primary }]];
    for step in finding.path.iter().filter(|step| step.landmark) {
        let mark = Mark { location: &step.location, label: &step.label, kind: AnnotationKind::Context };
        if excerpts.iter().flatten().any(|old| (old.location, old.label) == (mark.location, mark.label)) {
            continue;
        }
        match excerpts.iter_mut().find(|marks| marks.iter().any(|old| are_near(old, &mark))) {
            Some(marks) => marks.push(mark),
            None => excerpts.push(vec![mark]),
        }
    }
    excerpts
}

fn excerpt(report: &Report, marks: &[Mark]) -> Element<'static> {
    let file = &marks[0].location.file.path;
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
