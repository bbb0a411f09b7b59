//! What makes a finding the same one after the file around it has changed.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::source::{Sources, text};
use crate::finding::Finding;

/// It holds no line number, and no message, since those are reworded between releases.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub file: String,
    pub rule: String,
    /// The finding's line, with white space only where it parts two words.
    pub code: String,
    pub token: String,
}

impl Identity {
    /// `file` is the finding's file under a name that holds in every checkout.
    pub fn new(finding: &Finding, file: &Path, sources: &Sources) -> Self {
        let source = sources.get(&finding.location.file.path);
        let token = source.token(finding.location.offset);
        Self {
            file: file.to_string_lossy().into_owned(),
            rule: finding.rule.clone(),
            code: without_layout(&source.line(source.line_number(token.start))),
            token: text(&source.bytes()[token]),
        }
    }
}

fn without_layout(line: &str) -> String {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    line.split_whitespace().fold(String::new(), |code, piece| {
        let gap = if code.ends_with(in_word) && piece.starts_with(in_word) { " " } else { "" };
        code + gap + piece
    })
}
