//! Source text: from byte offsets to lines, columns and tokens.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::finding::Location;

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Both count from 1. A column is a Unicode code point, or a byte that is not UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Span {
    pub start: Position,
    /// One past the last character.
    pub end: Position,
}

/// Reads each file once, so that one report sees one version of it.
#[derive(Default)]
pub struct Sources(RefCell<FxHashMap<PathBuf, Rc<Source>>>);

impl Sources {
    /// A file that cannot be read is empty.
    pub fn get(&self, file: &Path) -> Rc<Source> {
        let mut files = self.0.borrow_mut();
        Rc::clone(files.entry(file.to_owned()).or_insert_with(|| Rc::new(Source::new(read(file)))))
    }

    pub fn span(&self, location: &Location) -> Span {
        let source = self.get(&location.file.path);
        source.span(source.token(location.offset))
    }
}

/// Only regular files are read: a device or a pipe may never end.
pub fn read(file: &Path) -> Vec<u8> {
    if file.is_file() { std::fs::read(file).unwrap_or_default() } else { Vec::new() }
}

/// One character for each column: a byte that is not UTF-8 becomes U+FFFD.
pub fn text(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '\u{FFFD}')))
        .collect()
}

pub struct Source {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(bytes: Vec<u8>) -> Self {
        let first = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', &bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let line_starts = [first].into_iter().chain(line_ends.map(|at| at + 1)).collect();
        Self { bytes, line_starts }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).max(1)
    }

    /// Without its line end.
    pub fn line(&self, number: usize) -> String {
        text(&self.bytes[self.line_range(number)])
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { start: self.position(range.start), end: self.position(range.end) }
    }

    /// The identifier, number or string literal that starts at `offset`, or else one character. It stays in its line.
    pub fn token(&self, offset: u32) -> Range<usize> {
        let line = self.line_range(self.line_number(offset as usize));
        let start = (offset as usize).clamp(line.start, line.end);
        start..start + token_length(&self.bytes[start..line.end])
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_number(offset);
        let start = self.line_starts[line - 1];
        Position { line, column: 1 + text(&self.bytes[start..offset.clamp(start, self.bytes.len())]).chars().count() }
    }

    fn line_range(&self, number: usize) -> Range<usize> {
        let start = self.line_starts[number - 1];
        let rest = &self.bytes[start..];
        start..start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }
}

fn token_length(rest: &[u8]) -> usize {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let word = rest.iter().take_while(|byte| in_word(byte)).count();
    match (rest, &rest[..word], rest.get(word)) {
        ([], ..) => 0,
        ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..], ..) => {
            let continues = |pair: &&[u8]| match pair[1] {
                b'+' | b'-' => b"eEpP".contains(&pair[0]),
                byte => in_word(&byte) || matches!(byte, b'.' | b'\''),
            };
            1 + rest.windows(2).take_while(continues).count()
        }
        (_, b"" | b"L" | b"u" | b"U" | b"u8", Some(b'"')) => word + string_length(&rest[word..]),
        _ => word.max(1),
    }
}

fn string_length(literal: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = literal.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    literal.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locate(bytes: &[u8], offset: usize) -> (usize, usize, usize) {
        let source = Source::new(bytes.to_vec());
        let span = source.span(source.token(offset as u32));
        (span.start.line, span.start.column, span.end.column)
    }

    #[test]
    fn columns_count_characters() {
        assert_eq!(locate(b"\xEF\xBB\xBFint x;", 3), (1, 1, 4));
        assert_eq!(locate(b"a\r\nb\r\tvalue;", 6), (3, 2, 7));
        assert_eq!(locate("/*é😀*/ größe".as_bytes(), 11), (1, 8, 13));
        assert_eq!(locate(b"/*\xABcaf\xE9\xBB*/ x", 11), (1, 12, 13));
    }

    #[test]
    fn offsets_outside_the_text_are_clamped() {
        assert_eq!(locate(b"", 40), (1, 1, 1));
        assert_eq!(locate(b"ab\ncd", 40), (2, 3, 3));
        assert_eq!(locate(b"\xEF\xBB\xBFab", 1), (1, 1, 3));
        assert!(Sources::default().get(Path::new("/dev/zero")).bytes().is_empty());
    }

    #[test]
    fn tokens_end_where_the_language_ends_them() {
        for (token, after) in [
            ("a_1", ".b"),
            ("1'000.5e-3f", "-1"),
            (".5", ")"),
            (r#"u8"a\"b""#, ", \"c\""),
            ("\"unclosed\\", ""),
            ("<", "<<"),
        ] {
            assert_eq!(token_length(format!("{token}{after}").as_bytes()), token.len(), "{token}");
        }
    }
}
