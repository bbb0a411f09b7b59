//! One line a finding, as compilers print them.

use annotate_snippets::renderer::{AnsiColor, Style};

use super::Report;
use crate::finding::{Finding, Level};
use crate::report::escape;
use crate::report::source::Position;
use crate::rules::catalog::level_name;

pub fn render(report: &Report) -> String {
    report.findings.iter().map(|finding| line(report, finding)).collect()
}

fn line(report: &Report, finding: &Finding) -> String {
    let Position { line, column } = report.sources.span(&finding.location).start;
    let location = escape::line(&format!("{}:{line}:{column}", report.local_name(&finding.location.file.path)));
    let style = match finding.level {
        _ if !report.colour => Style::new(),
        Level::Error => AnsiColor::BrightRed.on_default().bold(),
        Level::Warning => AnsiColor::Yellow.on_default().bold(),
        Level::Note => AnsiColor::BrightGreen.on_default().bold(),
    };
    let level = level_name(finding.level);
    format!("{location}: {style}{level}[{}]{style:#}: {}\n", finding.rule, escape::inline(&finding.message))
}
