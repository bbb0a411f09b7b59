//! One line a finding, as compilers print them.

use annotate_snippets::renderer::{AnsiColor, Style};

use super::Report;
use crate::finding::{Finding, Level};
use crate::report::catalog::level_name;
use crate::report::escape;
use crate::report::source::Position;

pub fn render(report: &Report) -> String {
    report.findings.iter().map(|finding| line(report, finding)).collect()
}

fn line(report: &Report, finding: &Finding) -> String {
    let Position { line, column } = report.sources.span(&finding.place).start;
    let place = escape::line(&format!("{}:{line}:{column}", report.local_name(&finding.place.file)));
    let style = match finding.level {
        _ if !report.colour => Style::new(),
        Level::Error => AnsiColor::BrightRed.on_default().bold(),
        Level::Warning => AnsiColor::Yellow.on_default().bold(),
        Level::Note => AnsiColor::BrightGreen.on_default().bold(),
    };
    let level = level_name(finding.level);
    format!("{place}: {style}{level}[{}]{style:#}: {}\n", finding.rule, escape::inline(&finding.message))
}
