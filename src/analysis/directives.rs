//! Finds the preprocessor's directives in a source text, without running it.

pub struct Directive {
    /// Such as `include`.
    pub name: String,
    /// The rest of its line, without comments.
    pub rest: String,
    pub offset: u32,
    /// It stands inside braces.
    pub nested: bool,
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.text[self.at..].starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn skip_past(&mut self, end: &[u8]) {
        self.at = memchr::memmem::find(&self.text[self.at..], end)
            .map_or(self.text.len(), |found| self.at + found + end.len());
    }

    /// The next byte that is no comment or spliced line end; a comment gives a space.
    fn next(&mut self) -> Option<u8> {
        let byte = *self.text.get(self.at)?;
        self.at += 1;
        match byte {
            b'\\' if self.eat(b"\n") || self.eat(b"\r\n") => Some(b' '),
            b'/' if self.eat(b"*") => {
                self.skip_past(b"*/");
                Some(b' ')
            }
            b'/' if self.eat(b"/") => {
                self.skip_past(b"\n");
                Some(b'\n')
            }
            _ => Some(byte),
        }
    }

    fn skip_literal(&mut self, quote: u8) {
        if quote == b'"' && self.text[..self.at].ends_with(b"R\"") {
            let delimiter = self.text[self.at..].iter().take(16).take_while(|byte| **byte != b'(').copied();
            let end: Vec<u8> = [b')'].into_iter().chain(delimiter).chain([b'"']).collect();
            return self.skip_past(&end);
        }
        while let Some(&byte) = self.text.get(self.at).filter(|byte| **byte != b'\n') {
            self.at = (self.at + if byte == b'\\' { 2 } else { 1 }).min(self.text.len());
            if byte == quote {
                break;
            }
        }
    }
}

pub fn scan(text: &[u8]) -> Vec<Directive> {
    let mut cursor = Cursor { text, at: 0 };
    cursor.eat("\u{feff}".as_bytes());
    let (mut directives, mut depth, mut line_is_blank) = (Vec::new(), 0_i32, true);
    while let Some(byte) = cursor.next() {
        match byte {
            b'#' if line_is_blank => {
                let offset = cursor.at as u32 - 1;
                let line: Vec<u8> = std::iter::from_fn(|| cursor.next().filter(|byte| *byte != b'\n')).collect();
                let line = String::from_utf8_lossy(&line);
                let line = line.trim();
                let (name, rest) = line.split_at(line.find(|letter: char| !is_word(letter)).unwrap_or(line.len()));
                directives.push(Directive {
                    name: name.to_owned(),
                    rest: rest.trim().to_owned(),
                    offset,
                    nested: depth > 0,
                });
                continue;
            }
            b'"' | b'\'' => cursor.skip_literal(byte),
            b'{' => depth += 1,
            b'}' => depth = (depth - 1).max(0),
            _ => {}
        }
        line_is_blank = byte == b'\n' || line_is_blank && byte.is_ascii_whitespace();
    }
    directives
}

pub fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word(letter)).filter(|word| !word.is_empty())
}

/// Where a text has the word, apart from inside longer words.
pub fn occurrences<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text, word).filter(move |at| stands_alone(text, *at..at + word.len()))
}

pub fn mentions(text: &[u8], word: &str) -> bool {
    occurrences(text, word).next().is_some()
}

pub fn stands_alone(text: &[u8], word: std::ops::Range<usize>) -> bool {
    let is_boundary =
        |index: Option<usize>| index.and_then(|index| text.get(index)).is_none_or(|byte| !is_word(*byte as char));
    is_boundary(word.start.checked_sub(1)) && is_boundary(Some(word.end))
}

/// The file opens with `#ifndef X` and `#define X`, and ends with `#endif`.
pub fn has_guard_macro(directives: &[Directive]) -> bool {
    let [test, define, .., last] = directives else { return false };
    let tests_it = words(&test.rest).last() == words(&define.rest).next();
    (test.name == "ifndef" || test.name == "if" && test.rest.starts_with('!'))
        && define.name == "define"
        && tests_it
        && last.name == "endif"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_over_comments_and_literals() {
        let text = b"\xef\xbb\xbf#include <a> // one\r\n/* #include <b>\n*/ # if X && \\\r\n Y\nauto s = R\"x(\n#include <c>\n)x\";\nnamespace n { char c = '}';\n#include \"d\"\n}\n#endif";
        let found: Vec<_> = scan(text)
            .into_iter()
            .map(|found| (found.name, words(&found.rest).collect::<String>(), found.nested))
            .collect();
        let expected = [("include", "a", false), ("if", "XY", false), ("include", "d", true), ("endif", "", false)];
        assert_eq!(found, expected.map(|(name, rest, nested)| (name.to_owned(), rest.to_owned(), nested)));
    }
}
