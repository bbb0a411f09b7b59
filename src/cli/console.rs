//! Standard output and standard error. Nothing else prints.

use std::io::{self, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use rustc_hash::FxHashMap;

use crate::finding::{Failure, Outcome};
use crate::report::totals::counted;
use crate::report::{Error, escape, paths};

pub struct Console<Out = io::Stdout, Log = io::Stderr> {
    pub out: Out,
    pub log: Log,
    pub colour_out: bool,
    pub colour_log: bool,
}

impl Console {
    pub fn standard() -> Self {
        let (out, log) = (io::stdout(), io::stderr());
        let colour_out = AutoStream::choice(&out) != ColorChoice::Never;
        let colour_log = AutoStream::choice(&log) != ColorChoice::Never;
        Self { out, log, colour_out, colour_log }
    }
}

impl<Out: Write, Log: Write> Console<Out, Log> {
    /// The caller has escaped `bytes`.
    pub fn print(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let written = self.out.write_all(bytes.as_ref()).and_then(|()| self.out.flush());
        written.map_err(|error| Error(format!("cannot write to standard output: {error}")))
    }

    pub fn say(&mut self, text: &str) {
        self.write_log(&escape::lines(text));
    }

    pub fn error(&mut self, text: &str) {
        self.labelled("error", AnsiColor::BrightRed, text);
    }

    pub fn warning(&mut self, text: &str) {
        self.labelled("warning", AnsiColor::Yellow, text);
    }

    pub fn note(&mut self, text: &str) {
        self.labelled("note", AnsiColor::BrightGreen, text);
    }

    pub fn remarks_and_failures(&mut self, outcome: &Outcome, working_directory: &Path) {
        for remark in &outcome.remarks {
            self.note(remark);
        }
        let name =
            |failure: &Failure| escape::inline(&paths::below(working_directory, &failure.unit).to_string_lossy());
        for (first, others) in by_cause(&outcome.failures) {
            let mut lines = vec![format!("{} could not be checked", name(first))];
            lines.extend(first.cause.lines().map(|line| format!("  | {line}")));
            if !others.is_empty() {
                let names: Vec<_> = others.into_iter().map(name).collect();
                let more = counted(names.len(), "more unit");
                lines.push(format!("  = note: the same stops {more}: {}", names.join(", ")));
            }
            lines.push(format!("  = help: {}", first.remedy));
            self.error(&lines.join("\n"));
        }
    }

    fn labelled(&mut self, label: &str, colour: AnsiColor, text: &str) {
        let style = if self.colour_log { colour.on_default().bold() } else { Style::new() };
        self.write_log(&format!("{style}{label}{style:#}: {}", escape::lines(text)));
    }

    fn write_log(&mut self, text: &str) {
        // There is nowhere left to report a failure, and the exit status still tells the result.
        let _ = self.log.write_all(text.as_bytes());
    }
}

/// The first failure of each cause, with the later ones.
fn by_cause(failures: &[Failure]) -> Vec<(&Failure, Vec<&Failure>)> {
    let mut groups: Vec<(&Failure, Vec<&Failure>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for failure in failures {
        let cause = missing_header(&failure.cause).unwrap_or(&failure.cause);
        let position = *positions.entry((cause, &failure.remedy)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some((_, others)) => others.push(failure),
            None => groups.push((failure, Vec::new())),
        }
    }
    groups
}

/// The header, if that is the only error. It is one cause wherever each unit includes it.
fn missing_header(cause: &str) -> Option<&str> {
    let (_, header) = cause.strip_suffix("' file not found")?.rsplit_once('\'')?;
    (!cause.contains('\n')).then_some(header)
}
