//! Splits command lines and nvcc's lists.
//!
//! Words borrow from the text unless they are quoted: splitting is most of the work on an unchanged project.

use std::borrow::Cow;

use super::error::Problem;

pub(super) type Word<'a> = Cow<'a, str>;

/// Splits as a POSIX shell does, and expands nothing.
pub(super) fn split(text: &str) -> Result<Vec<Word<'_>>, Problem> {
    let mut words = Vec::with_capacity(text.len() / 24);
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let plain = rest.bytes().position(|byte| ENDS_PLAIN_TEXT[usize::from(byte)]).unwrap_or(rest.len());
        let (start, tail) = rest.split_at(plain);
        if tail.starts_with(['"', '\'', '\\']) {
            let mut word = start.to_owned();
            rest = unquote(tail, &mut word).ok_or_else(|| Problem::malformed("the command has an unclosed quote"))?;
            let only_joins_lines = word.is_empty() && tail.starts_with('\\');
            if !only_joins_lines {
                words.push(word.into());
            }
        } else {
            words.push(start.into());
            rest = tail;
        }
        rest = rest.trim_ascii_start();
    }
    Ok(words)
}

const ENDS_PLAIN_TEXT: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_whitespace() || matches!(byte, b'"' | b'\'' | b'\\');
        byte += 1;
    }
    table
};

/// Appends the rest of one word, and returns the text after it.
fn unquote<'a>(text: &'a str, word: &mut String) -> Option<&'a str> {
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (None, _) if character.is_ascii_whitespace() => break,
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => match characters.next() {
                Some('\r') if characters.as_str().starts_with('\n') => drop(characters.next()),
                Some('\n') | None => {}
                Some(next) if quote.is_none() || "\"\\$`".contains(next) => word.push(next),
                Some(next) => word.extend(['\\', next]),
            },
            _ => word.push(character),
        }
    }
    quote.is_none().then_some(characters.as_str())
}

/// Splits the value of one of nvcc's list options. A comma after a backslash or in double quotes does not split.
pub(super) fn split_list(list: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut quoted = false;
    let mut characters = list.chars();
    while let Some(character) = characters.next() {
        match character {
            ',' if !quoted => items.push(std::mem::take(&mut item)),
            '\\' => match characters.next() {
                Some(',') => item.push(','),
                next => item.extend(['\\'].into_iter().chain(next)),
            },
            _ => {
                quoted ^= character == '"';
                item.push(character);
            }
        }
    }
    items.push(item);
    items.retain(|item| !item.is_empty());
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_like_a_shell() {
        let cases: [(&str, &[&str]); 6] = [
            (" a\tb\r\nc ", &["a", "b", "c"]),
            (r#"-DS="\"a b\"" '-isystem=../inc dir'"#, &[r#"-DS="a b""#, "-isystem=../inc dir"]),
            (r#"a\ b "c\,d" 'e\'"#, &["a b", r"c\,d", r"e\"]),
            ("a \\\n b \\\r\n c", &["a", "b", "c"]),
            (r#"a "" é"#, &["a", "", "é"]),
            ("$(a) `b` #c", &["$(a)", "`b`", "#c"]),
        ];
        for (text, words) in cases {
            assert_eq!(split(text).unwrap(), words, "{text}");
        }
        assert!(split("a 'b").is_err());
    }

    #[test]
    fn splits_lists_like_nvcc() {
        assert_eq!(split_list(r#"A=1,B=1\,2,,C="x,y""#), ["A=1", "B=1,2", r#"C="x,y""#]);
    }
}
