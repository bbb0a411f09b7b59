use std::path::PathBuf;

use super::*;
use crate::report::fixture::{Project, with_report};

fn sample(limits: &UploadLimits) -> (Value, Option<String>) {
    let project = Project::new();
    let mut outcome = project.sample();
    outcome.findings.reverse();
    let rendered = with_report(&outcome, &project.path("repo"), |report| render(&report, limits));
    (serde_json::from_str(&project.redact(&rendered.text)).unwrap(), rendered.warning)
}

fn rule_ids(log: &Value) -> Vec<&str> {
    log["runs"][0]["results"].as_array().unwrap().iter().map(|result| result["ruleId"].as_str().unwrap()).collect()
}

/// serde-sarif ships the schema among its sources but does not export it.
fn schema() -> Value {
    let cargo =
        std::env::var_os("CARGO_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let entries =
        |directory: PathBuf| std::fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path());
    let package = entries(cargo.join("registry/src"))
        .flat_map(entries)
        .find(|package| package.file_name().unwrap().as_bytes().starts_with(b"serde-sarif-"))
        .expect("Cargo has unpacked serde-sarif");
    let schema = std::fs::read_to_string(package.join("src/schema.json")).unwrap();
    // The pattern for `language` has a stray bracket, which makes the schema itself invalid.
    serde_json::from_str(&schema.replace("{2}]?$", "{2}$")).unwrap()
}

#[test]
fn the_log_passes_the_schema() {
    let validator = jsonschema::options().should_validate_formats(true).build(&schema()).unwrap();
    for results in [0, 3] {
        let (log, _) = sample(&UploadLimits { results, ..GITHUB_LIMITS });
        let errors: Vec<_> = validator.iter_errors(&log).map(|error| error.to_string()).collect();
        assert_eq!(errors, [""; 0]);
    }
    assert!(!validator.is_valid(&json!({ "version": "2.1.0", "runs": [{}] })));
}

#[test]
fn the_log_keeps_its_shape() {
    let (mut log, warning) = sample(&GITHUB_LIMITS);
    assert_eq!(warning, None);
    let tool = log["runs"][0]["tool"].take();
    for (descriptor, rule) in tool["driver"]["rules"].as_array().unwrap().iter().zip(catalog::rules()) {
        assert_eq!(descriptor["id"], rule.name);
        assert_eq!(descriptor["help"]["markdown"], catalog::page(rule));
    }
    insta::assert_snapshot!("sarif", format!("{log:#}"));
}

#[test]
fn the_least_severe_results_go_first_and_the_log_says_so() {
    let (log, warning) = sample(&UploadLimits { results: 2, ..GITHUB_LIMITS });
    assert_eq!(rule_ids(&log), ["nvcc-rejects", "reference-capture"]);
    let notification = &log["runs"][0]["invocations"][0]["toolExecutionNotifications"][1];
    assert_eq!(notification["message"]["text"], warning.unwrap());
}

#[test]
fn results_that_github_will_not_keep_stay_in_the_log_with_a_warning() {
    assert_eq!(sample(&UploadLimits { shown_results: 3, ..GITHUB_LIMITS }).1, None);
    let (log, warning) = sample(&UploadLimits { shown_results: 2, ..GITHUB_LIMITS });
    assert_eq!(rule_ids(&log).len(), 3);
    assert_eq!(warning.unwrap(), "GitHub will keep only the 2 most severe of the log's 3 results");
    assert_eq!([5000, 5001].map(|total| losses(total, total, &GITHUB_LIMITS).is_some()), [false, true]);
}

#[test]
fn results_are_dropped_until_the_gzipped_log_fits() {
    let project = Project::new();
    let mut outcome = project.sample();
    outcome.findings = outcome.findings.iter().cycle().take(600).cloned().collect();
    let under = |limits: &UploadLimits| with_report(&outcome, &project.root, |report| render(&report, limits));
    let gzipped_bytes = gzipped_size(&under(&GITHUB_LIMITS).text) * 4 / 5;
    let Rendered { text, warning } = under(&UploadLimits { gzipped_bytes, ..GITHUB_LIMITS });
    assert!(gzipped_size(&text) <= gzipped_bytes && warning.is_some());
    let log = serde_json::from_str(&text).unwrap();
    assert_eq!(rule_ids(&log).iter().filter(|&&rule| rule == "reference-capture").count(), 200);
}

#[test]
fn a_long_path_keeps_both_ends() {
    let (log, _) = sample(&UploadLimits { flow_steps: 2, related_locations: 1, ..GITHUB_LIMITS });
    let result = &log["runs"][0]["results"][2];
    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let labels: Vec<_> = steps.iter().map(|step| &step["location"]["message"]["text"]).collect();
    assert_eq!(labels, ["launched here", "read on the device"]);
    assert_eq!(result["relatedLocations"].as_array().unwrap().len(), 1);
}

#[test]
fn line_hashes_are_those_of_githubs_upload_action() {
    assert_eq!(line_hash::of_lines(b""), ["c129715d7a2bc9a3:1"]);
    let expected = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
    assert_eq!(line_hash::of_lines(b" a\nb\n  \t\tc\n d"), expected);
    assert_eq!(line_hash::of_lines(b"a\r\nb\rc\r\nd"), expected);
}
