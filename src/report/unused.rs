//! Finds the comments that `unused-suppression` is about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::nolint::{Extent, Suppression};
use super::source::{self, Sources};
use super::suppressions::Suppressions;
use crate::finding::{Finding, Location};
use crate::rules::RULES;
use crate::rules::catalog::{self, PREFIX};
use crate::rules::suppressions::unused_suppression::RULE;
use crate::settings::Settings;
use crate::settings::suggest::did_you_mean;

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
    let named: Vec<_> = RULES.iter().filter(|rule| rule.name != RULE.name && unused.names(rule.name)).collect();
    // Without `--portable-to nvcc` this run may not have looked for what the comment is about.
    let out_of_force =
        matches!(named[..], [rule] if rule.name == "nvcc-rejects") && !settings.policy().portable_to_nvcc;
    let (message, help) = if named.is_empty() {
        let suggestion = did_you_mean(catalog::without_prefix(glob), catalog::rules().map(|rule| rule.name));
        (format!("`{glob}` names no rule"), suggestion.unwrap_or_else(|| catalog::HOW_TO_LIST.to_owned()))
    } else if out_of_force || !named.iter().all(|rule| settings.selects(rule.name)) {
        return None;
    } else if unused.reach == Extent::Unpaired {
        let help = "pair each `NOLINTBEGIN` with a later `NOLINTEND` that has the same list";
        (format!("the block for `{glob}` has only one end"), help.to_owned())
    } else {
        (format!("`{glob}` suppresses nothing here"), "remove it".to_owned())
    };
    Some(Finding {
        location: Location::new(file.to_owned(), u32::try_from(unused.offset).ok()?),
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
