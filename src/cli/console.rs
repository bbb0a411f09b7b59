//! Standard output and standard error. Nothing else prints.

use std::io::{self, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

use crate::finding::Outcome;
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
        for failure in &outcome.failures {
            let unit = escape::inline(&paths::below(working_directory, &failure.unit).to_string_lossy());
            let cause: String = failure.cause.lines().map(|line| format!("  | {line}\n")).collect();
            self.error(&format!("{unit} could not be checked\n{cause}  = help: {}", failure.remedy));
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
