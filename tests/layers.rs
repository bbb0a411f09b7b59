//! Each folder uses only what `docs/architecture.md` lets it know, and the two languages spell the facts alike.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use common::case::{entries, name};
use regex::Regex;

/// Each may know only some of those before it, so there is no cycle.
const MAY_KNOW: [(&str, &str); 17] = [
    ("sync", ""),
    ("facts", ""),
    ("ir", "facts"),
    ("dataflow", "ir"),
    ("analysis", "dataflow facts ir"),
    ("coverage", "facts"),
    ("finding", "coverage facts"),
    ("rules", "analysis coverage dataflow facts finding ir"),
    ("project", "finding sync"),
    ("cache", "sync"),
    ("worker", "sync"),
    ("sharing", "analysis cache dataflow facts project sync"),
    ("frontend", "analysis cache dataflow facts ir project sharing worker"),
    ("settings", "analysis rules"),
    ("report", "coverage finding rules settings sync"),
    ("pipeline", "analysis cache coverage facts finding frontend ir project rules sharing sync worker"),
    ("plugin", "analysis cache facts finding frontend ir pipeline project report rules settings"),
];

fn product_code(path: &Path) -> String {
    if ["tests", "tests.rs", "fixture.rs"].contains(&name(path)) || path.extension().is_some_and(|it| it == "snap") {
        String::new()
    } else if path.is_dir() {
        entries(path).iter().map(|entry| product_code(entry)).collect()
    } else {
        fs::read_to_string(path).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
    }
}

fn code_of(module: &str) -> String {
    let folder = common::repository().join("src").join(module);
    product_code(&if folder.is_dir() { folder } else { folder.with_extension("rs") })
}

#[test]
fn folders_know_only_what_they_may() {
    let uses = Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();
    for (index, (folder, allowed)) in MAY_KNOW.into_iter().enumerate() {
        assert!(allowed.split_whitespace().all(|known| MAY_KNOW[..index].iter().any(|(earlier, _)| *earlier == known)));
        for found in uses.captures_iter(&code_of(folder)) {
            for used in found.get(1).or(found.get(2)).unwrap().as_str().split(", ") {
                assert!(used == folder || allowed.split(' ').any(|it| it == used), "{folder} uses {used}");
            }
        }
    }
}

#[test]
fn points_to_does_not_know_its_client() {
    assert!(code_of("analysis/residency").contains("analysis::points_to"));
    assert!(!code_of("analysis/points_to").contains("analysis::residency"));
}

/// Reading refuses a key that Rust does not know, but only once a program has the wrapper write it.
#[test]
fn the_wrapper_writes_just_the_keys_that_the_facts_have() {
    let all = |pattern: &str, text: &str| -> BTreeSet<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let wrapper = product_code(&common::repository().join("wrapper"));
    let written = all(r#"(?:json, |\.attribute\w*\()\s*"(\w+)""#, &wrapper);
    let envelope = code_of("frontend/ffi");
    let envelope = envelope.split("struct Envelope").nth(1).unwrap().split('}').next().unwrap();
    let mut read = all(r"(?m)^    pub (\w+):", &code_of("facts"));
    read.extend(all(r"(?m)^    (\w+):", envelope));
    assert_eq!(written.difference(&read).collect::<Vec<_>>(), [""; 0], "only the wrapper has these");

    let filled_in_by_rust = ["architecture", "bodies", "offset", "recovered_errors", "roots", "side", "signatures"];
    let spelled = all(r#""(\w+)""#, &wrapper);
    assert_eq!(read.difference(&spelled).collect::<Vec<_>>(), filled_in_by_rust, "only Rust has these");
}
