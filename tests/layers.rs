//! Each folder uses only the folders that `docs/architecture.md` lets it know.

mod common;

use std::fs;
use std::path::Path;

use regex::Regex;

const MAY_KNOW: [(&str, &str); 8] = [
    ("facts", ""),
    ("analysis", "facts"),
    ("rules", "analysis coverage facts finding"),
    ("project", "finding"),
    ("sharing", "analysis cache facts project"),
    ("frontend", "analysis cache facts project sharing"),
    ("cache", ""),
    ("report", "coverage finding rules settings"),
];

fn product_code(path: &Path) -> String {
    if ["tests", "tests.rs", "fixture.rs"].contains(&common::case::name(path)) {
        String::new()
    } else if path.is_dir() {
        common::case::entries(path).iter().map(|entry| product_code(entry)).collect()
    } else {
        fs::read_to_string(path).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
    }
}

#[test]
fn folders_know_only_what_they_may() {
    let uses = Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();
    for (folder, allowed) in MAY_KNOW {
        let code = product_code(&common::repository().join("src").join(folder));
        assert!(!code.is_empty());
        for found in uses.captures_iter(&code) {
            for used in found.get(1).or(found.get(2)).unwrap().as_str().split(", ") {
                assert!(
                    used == folder || used == "sync" || allowed.split(' ').any(|it| it == used),
                    "{folder} uses {used}"
                );
            }
        }
    }
}
