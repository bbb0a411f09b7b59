//! Sets of rules, chosen by name, group or glob.

use std::collections::BTreeSet;

use super::Error;
use super::suggest::did_you_mean;
use crate::rules::catalog;

pub type RuleSet = BTreeSet<&'static str>;

pub fn all() -> RuleSet {
    catalog::rules().map(|rule| rule.name).collect()
}

/// The rules that any of `selectors` names. Each must name at least one.
pub fn parse(selectors: &[String]) -> Result<RuleSet, Error> {
    let mut set = RuleSet::new();
    for written in selectors {
        let selector = catalog::without_prefix(written.trim());
        let mut named = catalog::rules()
            .filter(|rule| rule.group.name() == selector || catalog::glob_matches(selector, rule.name))
            .map(|rule| rule.name)
            .peekable();
        if named.peek().is_none() {
            let known = catalog::rules().flat_map(|rule| [rule.name, rule.group.name()]);
            let advice = did_you_mean(selector, known).unwrap_or_else(|| catalog::HOW_TO_LIST.to_owned());
            return Err(Error(format!("no rule or group matches `{written}`; {advice}")));
        }
        set.extend(named);
    }
    Ok(set)
}
