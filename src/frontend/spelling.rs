//! Mends what nvcc reads and Clang's lexer does not, without moving any other byte.

use memchr::memmem;

/// The names of the objections.
use crate::facts::{PRAGMA_IN_MACRO, SPACED_LAUNCH};

/// Returns the first place of each kind that it has changed.
pub fn mend(text: &mut [u8]) -> Vec<(&'static str, usize)> {
    let mended = [(SPACED_LAUNCH, close_up_launches(text)), (PRAGMA_IN_MACRO, blank_pragmas_in_macros(text))];
    mended.into_iter().filter_map(|(name, first)| Some((name, first?))).collect()
}

/// nvcc reads the preprocessor's output again, so `#define UNROLL #pragma unroll` works there.
fn blank_pragmas_in_macros(text: &mut [u8]) -> Option<usize> {
    let is_whole_macro = |at: &usize| {
        let line = &text[memchr::memrchr(b'\n', &text[..*at]).map_or(0, |end| end + 1)..*at];
        let directive = line.trim_ascii_start().strip_prefix(b"#").unwrap_or_default();
        let mut words = directive.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.next() == Some(b"define")
            && words.next().is_some_and(|name| !name.contains(&b'('))
            && words.next().is_none()
    };
    let starts: Vec<usize> = memmem::find_iter(text, b"#pragma").filter(is_whole_macro).collect();
    for start in &starts {
        text[*start..].iter_mut().take_while(|byte| !b"\r\n/\\".contains(byte)).for_each(|byte| *byte = b' ');
    }
    starts.first().copied()
}

/// Where each pair of these brackets begins, and how many blanks stand between it and a third.
fn spaced(text: &[u8], bracket: u8) -> Vec<(usize, usize)> {
    let gap = |at: usize| {
        let blanks = text[at + 2..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        (blanks > 0 && text.get(at + 2 + blanks) == Some(&bracket)).then_some((at, blanks))
    };
    memmem::find_iter(text, &[bracket; 2]).filter_map(gap).collect()
}

/// Turns `k << <1, 1 >> >()`, as Visual Studio formats it, into `k <<< 1, 1 >>> ()`.
fn close_up_launches(text: &mut [u8]) -> Option<usize> {
    let mut gaps = spaced(text, b'<');
    gaps.retain(|(at, _)| !text[..*at].trim_ascii_end().ends_with(b"operator"));
    if gaps.is_empty() && memmem::find(text, b"<<<").is_none() {
        return None;
    }
    let is_in_launch = |at: usize| {
        let statement = memchr::memrchr(b';', &text[..at]).unwrap_or(0);
        memmem::find(&text[statement..at], b"<<<").is_some()
            || gaps.iter().any(|(open, _)| (statement..at).contains(open))
    };
    let mut ends = spaced(text, b'>');
    ends.retain(|(at, blanks)| text[at + 3 + blanks..].trim_ascii_start().starts_with(b"(") && is_in_launch(*at));
    gaps.extend(ends);
    gaps.iter().for_each(|(at, blanks)| text.swap(at + 2, at + 2 + blanks));
    gaps.iter().map(|(at, _)| *at).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closed(text: &str) -> (String, Option<usize>) {
        let mut bytes = text.as_bytes().to_vec();
        let first = mend(&mut bytes).first().map(|(_, offset)| *offset);
        (String::from_utf8(bytes).unwrap(), first)
    }

    #[test]
    fn launches_are_closed_up() {
        assert_eq!(closed("k << <1, 1 >> > (a);"), ("k <<< 1, 1 >>>  (a);".into(), Some(2)));
        assert_eq!(closed("k<<<1, 1>>\t>(a);"), ("k<<<1, 1>>>\t(a);".into(), Some(8)));
    }

    #[test]
    fn a_pragma_is_blanked_only_as_the_body_of_a_macro() {
        assert_eq!(closed("# define U #pragma unroll // u\n"), (format!("# define U {:15}// u\n", ""), Some(11)));
        for text in ["#pragma once\n", "#define S(pragma) #pragma\n", "#define T \"a #pragma\"\n"] {
            assert_eq!(closed(text), (text.into(), None));
        }
    }

    #[test]
    fn other_brackets_stay() {
        for text in ["friend S& operator<< <T>(S&, T);", "k<<<1, 1>>>(a); f<A<B<int>> >(a);", "a <<", "k<<<1>> >"] {
            assert_eq!(closed(text), (text.into(), None));
        }
    }
}
