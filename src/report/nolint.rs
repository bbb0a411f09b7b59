//! `NOLINT` comments, in clang-tidy's grammar.

use std::ops::Range;

use super::source::{Source, text};
use crate::rules::catalog;

const KEYWORD: &[u8] = b"NOLINT";

/// One entry of a comment's list. A comment with no list has the entry `*`.
#[derive(Debug, PartialEq, Eq)]
pub struct Suppression {
    pub glob: String,
    /// Where the entry is written.
    pub offset: usize,
    pub reach: Extent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extent {
    Line(usize),
    Bytes(Range<usize>),
    /// A `NOLINTBEGIN` or `NOLINTEND` with no partner.
    Unpaired,
}

impl Suppression {
    pub fn names(&self, rule: &str) -> bool {
        catalog::glob_matches(&self.glob, &format!("{}{rule}", catalog::PREFIX))
    }

    pub fn covers(&self, source: &Source, offset: usize) -> bool {
        match &self.reach {
            Extent::Line(line) => source.line_number(offset) == *line,
            Extent::Bytes(range) => range.contains(&offset),
            Extent::Unpaired => false,
        }
    }
}

/// Globs with their offsets.
type List = Vec<(String, usize)>;

/// Like clang-tidy, this looks at the text and not at tokens, so any kind of comment serves.
pub fn parse(source: &Source) -> Vec<Suppression> {
    let bytes = source.bytes();
    let mut suppressions = Vec::new();
    let mut add = |list: List, reach: Extent| {
        suppressions.extend(list.into_iter().map(|(glob, offset)| Suppression { glob, offset, reach: reach.clone() }));
    };
    let mut open_blocks: Vec<(usize, List)> = Vec::new();
    let mut parsed_to = 0;
    for start in memchr::memmem::find_iter(bytes, KEYWORD) {
        if start < parsed_to {
            continue;
        }
        let word_end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let list;
        (list, parsed_to) = list_at(bytes, word_end).unwrap_or_else(|| (vec![("*".to_owned(), start)], word_end));
        match &bytes[start + KEYWORD.len()..word_end] {
            b"" => add(list, Extent::Line(source.line_number(start))),
            b"NEXTLINE" => add(list, Extent::Line(source.line_number(start) + 1)),
            b"BEGIN" => open_blocks.push((start, list)),
            b"END" => match open_blocks.iter().rposition(|(_, opened)| same_globs(opened, &list)) {
                Some(index) => {
                    let (begin, list) = open_blocks.remove(index);
                    add(list, Extent::Bytes(begin..start));
                }
                None => add(list, Extent::Unpaired),
            },
            _ => parsed_to = word_end,
        }
    }
    for (_, list) in open_blocks {
        add(list, Extent::Unpaired);
    }
    suppressions
}

/// The list that opens at `open` and closes on the same line, and the offset after it.
fn list_at(bytes: &[u8], open: usize) -> Option<(List, usize)> {
    let inside = bytes[open..].strip_prefix(b"(")?;
    let length = memchr::memchr2(b')', b'\n', inside).filter(|&at| inside[at] == b')')?;
    let mut list = List::new();
    let mut offset = open + 1;
    for entry in inside[..length].split(|&byte| byte == b',') {
        list.push((text(entry.trim_ascii()), offset + entry.len() - entry.trim_ascii_start().len()));
        offset += entry.len() + 1;
    }
    Some((list, offset))
}

fn same_globs(a: &List, b: &List) -> bool {
    a.iter().map(|(glob, _)| glob).eq(b.iter().map(|(glob, _)| glob))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Whether `this-capture` is suppressed at the `@`.
    fn suppressed(code: &str) -> bool {
        let source = Source::new(code.into());
        parse(&source).iter().any(|one| one.names("this-capture") && one.covers(&source, code.find('@').unwrap()))
    }

    #[test]
    fn the_grammar_is_clang_tidys() {
        for code in [
            "@ // NOLINT",
            "@ // NOLINT: why",
            "@ /* NOLINT(google-*,  hipcheck-this-capture ) */",
            "@ // NOLINT(*-cap*re)",
            "@ // NOLINT (other)",
            "@ // NOLINT(other\n)",
            "@ // NOLINT(hipcheck-*,-hipcheck-this-capture)",
            "// NOLINTNEXTLINE(hipcheck-*)\r\n@",
            "// NOLINTBEGIN(a, hipcheck-*)\n// NOLINTBEGIN\n// NOLINTEND\n@\n// NOLINTEND(a,hipcheck-*)",
        ] {
            assert!(suppressed(code), "{code}");
        }
        for code in [
            "@ // NOLINT()",
            "@ // NOLINT(this-capture)",
            "@ // NOLINT(hipcheck-this)",
            "@ // NOLINTS",
            "@ // NOLINTNEXTLINE",
            "// NOLINT\n@",
            "// NOLINTNEXTLINE\n\n@",
            "// NOLINTBEGIN\n@",
            "// NOLINTBEGIN(hipcheck-*)\n@\n// NOLINTEND",
            "// NOLINTBEGIN\n// NOLINTEND\n@",
        ] {
            assert!(!suppressed(code), "{code}");
        }
    }

    fn fragments() -> impl Strategy<Value = Vec<u8>> {
        let words = vec!["NOLINT", "BEGIN", "END", "NEXTLINE", "(", ")", ",", "*", " ", "\n", "\r", "hipcheck-", "é"];
        let word = prop::sample::select(words).prop_map(|word| word.as_bytes().to_vec());
        let fragment = prop_oneof![9 => word, 1 => any::<u8>().prop_map(|byte| vec![byte])];
        prop::collection::vec(fragment, 0..60).prop_map(|fragments| fragments.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn every_entry_points_at_its_own_text(bytes in fragments()) {
            for one in parse(&Source::new(bytes.clone())) {
                let written = text(&bytes[one.offset..]);
                prop_assert!(written.starts_with(&one.glob) || (one.glob == "*" && written.starts_with("NOLINT")));
            }
        }

        #[test]
        fn nothing_before_a_comment_disables_it(bytes in fragments()) {
            let source = Source::new([&bytes[..], b"\nx // NOLINT(hipcheck-a)"].concat());
            let last_line = bytes.len() + 1;
            prop_assert!(parse(&source).iter().any(|one| one.glob == "hipcheck-a" && one.covers(&source, last_line)));
        }

        #[test]
        fn globs_agree_with_regular_expressions(glob in "[ab*]{0,6}", name in "[ab]{0,6}") {
            let expression = regex::Regex::new(&format!("^{}$", glob.replace('*', ".*"))).unwrap();
            prop_assert_eq!(catalog::glob_matches(&glob, &name), expression.is_match(&name));
        }
    }
}
