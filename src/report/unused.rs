//! The rule `unused-suppression`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::catalog::{self, PREFIX};
use super::nolint::{Reach, Suppression};
use super::source::{self, Sources};
use super::suppressions::Suppressions;
use crate::finding::{Finding, Level, Place};
use crate::rules::{RULES, Rule};
use crate::settings::Settings;
use crate::settings::suggest::did_you_mean;

pub static RULE: Rule = Rule {
    checks: &[],
    name: "unused-suppression",
    group: "suppressions",
    level: Level::Note,
    summary: "A `NOLINT` comment names a hipcheck rule but suppresses nothing.",
    page: "\
## What it does

Finds entries of `NOLINT`, `NOLINTNEXTLINE` and `NOLINTBEGIN` lists that start with `hipcheck-` and match no finding,
that name no rule, or whose block is not closed.

## Why it is bad

The comment tells readers of a problem that is gone, and it will hide the next real one on that line.

## Example

```cpp
run<<<1, 1>>>([=] { *out = value; }); // NOLINT(hipcheck-reference-capture)
```

## Fix

Remove the entry, or correct its spelling.

```cpp
run<<<1, 1>>>([=] { *out = value; });
```

## Limits

It runs only when the whole project was checked without a failure, and only for rules that were selected. A comment
that another build configuration needs looks unused: add `hipcheck-unused-suppression` to its list.
",
};

/// Call it after every finding has been through `suppressions`.
pub fn find(
    files: &BTreeSet<PathBuf>,
    suppressions: &mut Suppressions,
    sources: &Sources,
    settings: &Settings,
) -> Vec<Finding> {
    let prefix = Finder::new(PREFIX);
    let names_a_rule =
        |file: &&PathBuf| settings.reports(RULE.name, file) && prefix.find(&source::read(file)).is_some();
    let mut notes = Vec::new();
    for file in files.par_iter().filter(names_a_rule).collect::<Vec<_>>() {
        let source = sources.get(file);
        let entries = suppressions.in_file(file);
        // Only the full name counts, or `hipcheck-*` would excuse itself.
        let excuses: Vec<_> = entries
            .iter()
            .map(|entry| &entry.suppression)
            .filter(|suppression| suppression.glob.strip_prefix(PREFIX) == Some(RULE.name))
            .collect();
        let is_excused = |unused: &Suppression| {
            excuses.iter().any(|excuse| excuse.reach == unused.reach || excuse.covers(&source, unused.offset))
        };
        let unused = entries.iter().filter(|entry| !entry.used).map(|entry| &entry.suppression);
        notes.extend(
            unused
                .filter(|unused| unused.glob.starts_with(PREFIX) && !is_excused(unused))
                .filter_map(|unused| note(file, unused, settings)),
        );
    }
    notes
}

fn note(file: &Path, unused: &Suppression, settings: &Settings) -> Option<Finding> {
    let glob = &unused.glob;
    let named: Vec<_> = RULES.iter().filter(|rule| unused.names(rule.name)).collect();
    // Without `--portable-to nvcc` this run may not have looked for what the comment is about.
    let out_of_force =
        matches!(named[..], [rule] if rule.name == "nvcc-rejects") && !settings.policy().portable_to_nvcc;
    let (message, help) = if named.is_empty() {
        let suggestion = did_you_mean(catalog::without_prefix(glob), catalog::rules().map(|rule| rule.name));
        (format!("`{glob}` names no rule"), suggestion.unwrap_or_else(|| catalog::HOW_TO_LIST.to_owned()))
    } else if out_of_force || !named.iter().all(|rule| settings.selects(rule.name)) {
        return None;
    } else if unused.reach == Reach::Unpaired {
        let help = "pair each `NOLINTBEGIN` with a later `NOLINTEND` that has the same list";
        (format!("the block for `{glob}` has only one end"), help.to_owned())
    } else {
        (format!("`{glob}` suppresses nothing here"), "remove it".to_owned())
    };
    Some(Finding {
        place: Place { file: file.to_owned(), offset: u32::try_from(unused.offset).ok()? },
        rule: RULE.name.to_owned(),
        emission: None,
        level: RULE.level,
        message,
        label: "unused".to_owned(),
        side: None,
        path: Vec::new(),
        note: None,
        help,
        fix: Vec::new(),
        explained_by: None,
    })
}
