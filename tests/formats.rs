//! The formats for machines, from a subfolder of a repository.

mod common;
mod support;

use std::path::PathBuf;

use common::{Project, Run};
use serde_json::{Value, json};
use support::*;

/// A finding with a fix and a path through a header, a suppressed one, and a unit that cannot be checked.
fn repository() -> Project {
    let silenced = BAD.replace("});", "}); // NOLINT");
    let project = project_with(&[("my src/é.hip", BAD), ("silenced.hip", &silenced), ("broken.hip", "int f(")]);
    shell(&project, "git init -q; mkdir build; mv compile_commands.json build").expect(0);
    project
}

fn report(project: &Project, format: &str) -> String {
    Run::of(project.command().current_dir(project.root().join("my src")).args(["--output-format", format]))
        .expect(2)
        .out
}

fn parsed(project: &Project, format: &str) -> Value {
    serde_json::from_str(&report(project, format)).unwrap()
}

/// The multitool checks the 2.1.0 schema too. Each line of the result is a rule that the log breaks.
fn recovered_errors(project: &Project, log: &Value) -> Vec<String> {
    project.write("log.sarif", format!("{log:#}"));
    let mut multitool = command_in(project, tool("sarif-multitool"));
    multitool.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1").env("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
    multitool.args(["validate", "log.sarif", "--rule-kind", "Sarif;Gh;Ghas", "--level", "Error"]);
    let verdict: PathBuf = project.root().join("verdict.sarif");
    Run::of(multitool.args(["--log", "ForceOverwrite", "--output"]).arg(verdict)).expect(0);
    let verdict: Value = serde_json::from_str(read(project, "verdict.sarif").trim_start_matches('\u{feff}')).unwrap();
    let results = verdict["runs"][0]["results"].as_array().unwrap();
    results.iter().map(|result| format!("{} {}", result["ruleId"], result["message"])).collect()
}

#[test]
fn sarif_is_what_github_reads() {
    let project = repository();
    let log = parsed(&project, "sarif");
    let run = &log["runs"][0];
    let [result] = &run["results"].as_array().unwrap()[..] else { panic!("not one result: {run:#}") };
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "my%20src/%C3%A9.hip");
    assert_eq!(location["region"], json!({ "startLine": 3, "startColumn": 18, "endLine": 3, "endColumn": 19 }));
    assert_eq!(
        (&result["ruleId"], &result["properties"]["emission"]),
        (&json!("reference-capture"), &json!("emitted"))
    );
    assert_has(&result["codeFlows"].to_string(), &["launched here", r#""uri":"gpu.h""#]);
    assert_has(&run["invocations"][0]["toolExecutionNotifications"].to_string(), &["broken.hip"]);
    shell(&project, &documented("github.md", "--output-format sarif")).expect(2);
    assert_eq!(
        serde_json::from_str::<Value>(&read(&project, "hipcheck.sarif")).unwrap()["runs"][0]["results"],
        run["results"]
    );

    assert_eq!(recovered_errors(&project, &log), NONE);
    // The multitool passes a log that it cannot load, so these show that it reads this one.
    let mut spoilt = log.clone();
    spoilt["runs"][0]["surplus"] = json!(1);
    assert_has(&recovered_errors(&project, &spoilt).concat(), &["JSON1"]);
    spoilt = log.clone();
    spoilt["runs"][0]["results"][0]["locations"] = json!([]);
    assert_has(&recovered_errors(&project, &spoilt).concat(), &["GH1"]);
}

#[test]
fn fingerprints_survive_moved_lines() {
    let project = repository();
    let fingerprints = || {
        let sarif =
            parsed(&project, "sarif")["runs"][0]["results"][0]["partialFingerprints"]["primaryLocationLineHash"].take();
        let gitlab = parsed(&project, "gitlab").as_array().unwrap().last().unwrap()["fingerprint"].clone();
        [sarif, gitlab, parsed(&project, "json")["findings"][0]["fingerprint"].take()]
    };
    let before = fingerprints();
    assert!(before.iter().all(Value::is_string), "{before:?}");
    project.write("my src/é.hip", format!("// A heading.\n{BAD}"));
    assert_eq!(fingerprints(), before);
}

#[test]
fn json_has_findings_failures_and_counts() {
    let report = parsed(&repository(), "json");
    let fix = &report["findings"][0]["fix"][0];
    assert_eq!([&fix["offset"], &fix["old"], &fix["new"]], [&json!(BAD.find('&')), &json!("&"), &json!("=")]);
    assert!(report["failures"][0]["unit"].as_str().unwrap().ends_with("/broken.hip"));
    assert_eq!(["checked", "not_checked", "errors", "suppressed"].map(|key| &report["summary"][key]), [2, 1, 1, 1]);
}

#[test]
fn github_gets_annotations() {
    let report = report(&repository(), "github");
    let places: Vec<_> = report.lines().map(|line| line.split("::").nth(1).unwrap()).collect();
    let finding = "error title=hipcheck (reference-capture),file=my src/é.hip,line=3,col=18,endLine=3,endColumn=19";
    assert_eq!(places, ["error title=hipcheck,file=broken.hip", finding]);
}

#[test]
fn gitlab_gets_a_code_quality_report() {
    let project = repository();
    let job = documented("output.md", "codequality");
    shell(&project, job.lines().find_map(|line| line.trim().strip_prefix("script: ")).unwrap()).expect(2);
    let issues = parsed(&project, "gitlab");
    assert_eq!(serde_json::from_str::<Value>(&read(&project, "code-quality.json")).unwrap(), issues);
    let issue_in =
        |path: &str| issues.as_array().unwrap().iter().find(|issue| issue["location"]["path"] == path).unwrap();
    assert_eq!(issue_in("broken.hip")["severity"], "blocker");
    assert_has(&issue_in("my src/é.hip").to_string(), &["reference-capture", "description", "fingerprint", "severity"]);
}
