//! The progress bar, drawn only on a terminal.

use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::console::Console;
use crate::pipeline::Progress;
use crate::report::escape;

const TEMPLATE: &str = "{bar:30} {pos}/{len} {elapsed} {wide_msg}";

#[derive(Clone)]
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is well formed");
        Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Progress for Bar {
    fn add_units(&self, count: usize) {
        self.0.inc_length(count as u64);
    }

    fn unit_done(&self, file: &Path) {
        if !self.0.is_hidden() {
            self.0.set_message(escape::inline(&file.file_name().unwrap_or_default().to_string_lossy()));
            self.0.inc(1);
        }
    }

    fn line(&self, text: &str) {
        self.0.suspend(|| Console::standard().say(text));
    }
}
