//! Every rule that can appear in a report, and its page.

use super::{RULES, Rule};
use crate::finding::Level;

/// What stands before a rule's name among the checks of other tools, as in a `NOLINT` comment.
pub const PREFIX: &str = "hipcheck-";
pub const HOW_TO_LIST: &str = "`hipcheck explain` lists the rules";

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied()
}

pub fn without_prefix(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}

/// The Markdown that `explain`, the manual and SARIF all show.
pub fn page(rule: &Rule) -> String {
    let Rule { name, group, summary, .. } = rule;
    let level = level_name(rule.level);
    format!("# {name}\n\n{summary}\n\nGroup: `{group}`. Level: {level}.\n\n{}\n", rule.page.trim())
}

/// clang-tidy's globs, in which only `*` is special. Compiling one for each comment would cost more than the report.
pub fn glob_matches(glob: &str, name: &str) -> bool {
    let Some((first, others)) = glob.split_once('*') else { return glob == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    name.strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last))
        .and_then(|rest| middle.split('*').try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
