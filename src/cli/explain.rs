//! `hipcheck explain`.

use crate::report::Error;
use crate::rules::catalog;
use crate::settings::suggest::did_you_mean;

pub fn page(written: &str) -> Result<String, Error> {
    let name = catalog::without_prefix(written);
    catalog::rules().find(|rule| rule.name == name).map(catalog::page).ok_or_else(|| {
        let suggestion = did_you_mean(name, catalog::rules().map(|rule| rule.name));
        Error(format!("there is no rule `{written}`; {}", suggestion.as_deref().unwrap_or(catalog::HOW_TO_LIST)))
    })
}

pub fn list() -> String {
    let width = catalog::rules().map(|rule| rule.name.len()).max().unwrap_or_default();
    let rules: Vec<_> = catalog::rules().collect();
    let mut text = String::new();
    for group in rules.chunk_by(|a, b| a.group == b.group) {
        text += &format!("{}\n", group[0].group);
        text.extend(group.iter().map(|rule| format!("  {:width$}  {}\n", rule.name, rule.summary)));
    }
    text
}
