//! Every bad program is found, and no good one is flagged.

mod common;

use common::case::{Case, SharedHeaders, describe, places, programs};
use hipcheck::rules::RULES;
use rayon::prelude::*;

fn fault(case: &Case, headers: &SharedHeaders) -> Option<String> {
    let has = |mark| case.sources.iter().any(|(_, text)| text.contains(mark));
    let all = case.findings(&["--latent", &headers.flag()]);
    let reported: Vec<_> = all.iter().filter(|finding| finding["level"] != "note").collect();
    if let Some(stray) = reported.iter().find(|finding| !case.is_marked(finding, "// BUG")) {
        return Some(format!("unexpected {}", describe(stray)));
    }
    let touched: Vec<_> = reported.iter().flat_map(|finding| places(finding)).collect();
    let missed: Vec<_> = case.marks("// BUG").into_iter().filter(|mark| !touched.contains(mark)).collect();
    if !missed.is_empty() {
        return Some(format!("missed {missed:?}"));
    }
    if !has("// may be unconfirmed") && reported.iter().any(|finding| finding["emission"] == "unconfirmed") {
        return Some("not confirmed".into());
    }
    if has("// LATENT") && !all.iter().any(|one| one["emission"] == "latent" && case.is_marked(one, "// LATENT")) {
        return Some("missed under --latent".into());
    }
    None
}

#[test]
fn marked_programs() {
    let headers = SharedHeaders::new();
    let check = |(title, sources)| fault(&Case::new(sources), &headers).map(|fault| format!("{title}: {fault}"));
    let faults: Vec<String> = programs().into_par_iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn rule_pages_show_what_the_rules_do() {
    let headers = SharedHeaders::new();
    RULES.par_iter().filter(|rule| !rule.checks.is_empty()).for_each(|rule| {
        let rules_under = |heading: &str| {
            let section = rule.page.split_once(heading).unwrap().1;
            let (language, code) = section.split("```").nth(1).unwrap().split_once('\n').unwrap();
            let file = if language == "hip" { "page.hip" } else { "page.cu" };
            let findings = Case::new(vec![(file.into(), code.into())]).findings(&[&headers.flag()]);
            let mut rules: Vec<_> = findings.iter().map(|finding| finding["rule"].clone()).collect();
            rules.dedup();
            rules
        };
        assert_eq!(rules_under("## Example"), [rule.name], "the example of {}", rule.name);
        assert_eq!(rules_under("## Fix"), [""; 0], "the fix of {}", rule.name);
    });
}
