//! The table of runtime calls is held against the vendors' headers.

mod common;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

fn collect_words(folder: &Path, words: &mut HashSet<String>) {
    for path in common::case::entries(folder) {
        if path.extension().is_some_and(|extension| extension == "h") {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            words.extend(text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(str::to_owned));
        }
    }
}

#[test]
fn every_modelled_cuda_call_is_one_that_the_sdk_declares() {
    let mut declared = HashSet::new();
    for target in common::case::entries(&common::tools().join("targets")) {
        collect_words(&target.join("include"), &mut declared);
    }
    let table: toml::Table = include_str!("../src/analysis/models.toml").parse().unwrap();
    let rows = table["function"].as_array().unwrap();
    let names = rows.iter().flat_map(|row| row["names"].as_array().unwrap()).map(|name| name.as_str().unwrap());
    let names: Vec<&str> = names.filter(|name| name.starts_with("cu") && !name.contains([':', '*'])).collect();
    assert!(names.len() > 30);
    let unknown: Vec<_> = names.iter().filter(|name| !declared.contains(**name)).collect();
    assert!(unknown.is_empty(), "{unknown:?}");
}
