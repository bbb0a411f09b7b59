use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use super::fix::{self, FixPlan};
use super::fixture::{Project, edit, finding, location, step};
use super::*;
use crate::finding::{Edit, Emission, Level};

#[test]
fn settings_and_comments_decide_what_is_shown() {
    let project = Project::new();
    let settings =
        project.settings("exclude = ['vendor']\nignore = ['memory']\n[per-path-ignores]\n'tests/**' = ['lambdas']");
    let code = "kept\nsilenced // NOLINT(hipcheck-*)\n";
    let [own, vendor, test] = ["a.cu", "vendor/b.h", "tests/c.cu"].map(|name| project.write(name, code));
    let through = |landmark| Finding {
        path: vec![step(location(&vendor, "silenced"), "", landmark)],
        fix: vec![edit(&vendor, "kept", "", "__device__ ")],
        ..finding("this-capture", location(&own, "kept"))
    };
    let findings = vec![
        finding("wrong-side-call", location(&test, "kept")),
        through(false),
        through(true),
        finding("this-capture", location(&own, "silenced")),
        finding("this-capture", location(&vendor, "kept")),
        finding("this-capture", location(&test, "kept")),
        finding("wrong-memory-api", location(&own, "kept")),
        Finding { emission: Some(Emission::Latent), ..finding("shadow-access", location(&own, "kept")) },
    ];
    let shown = findings_to_show(findings.clone(), &settings).unwrap();
    assert_eq!(shown, [Finding { fix: Vec::new(), ..through(false) }, findings[0].clone()]);

    let shown = findings_to_show(findings[7..].to_vec(), &project.settings("latent = true")).unwrap();
    assert_eq!(shown[0].level, Level::Note);
}

#[test]
fn unused_comments_get_a_note() {
    let project = Project::new();
    let file = project.write(
        "a.cu",
        "used // NOLINT(hipcheck-this-capture, hipcheck-shadow-access)
         latent // NOLINT(hipcheck-this-capture)
         // NOLINT  NOLINT(google-*)  NOLINT(*)
         // NOLINT(hipcheck-wrong-memory-api)  NOLINT(hipcheck-nvcc-rejects)  NOLINT(hipcheck-*)
         // NOLINTNEXTLINE(hipcheck-this-capture, hipcheck-unused-suppression)
         excused
         // NOLINT(hipcheck-this-capure)
         // NOLINTBEGIN(hipcheck-*-lambda)",
    );
    let findings = vec![
        finding("this-capture", location(&file, "used")),
        Finding { emission: Some(Emission::Latent), ..finding("this-capture", location(&file, "latent")) },
    ];
    let files = [file].into();
    let notes = |toml, whole_project| {
        let triage = Triage::new(findings.clone(), whole_project, &project.settings(toml), &Sources::default());
        triage.shown.iter().map(|note| format!("{}: {}", note.message, note.help)).collect::<Vec<_>>()
    };
    assert_eq!(
        notes("ignore = ['memory']", Some(&files)),
        [
            "`hipcheck-shadow-access` suppresses nothing here: remove it",
            "`hipcheck-this-capure` names no rule: did you mean `this-capture`?",
            "the block for `hipcheck-*-lambda` has only one end: \
             pair each `NOLINTBEGIN` with a later `NOLINTEND` that has the same list",
        ]
    );
    assert!(notes("", None).is_empty());
    assert!(notes("ignore = ['unused-suppression']", Some(&files)).is_empty());
    assert!(notes("exclude = ['a.cu']", Some(&files)).is_empty());
}

#[test]
fn a_baseline_that_cannot_be_used_says_why() {
    let project = Project::new();
    let error = |text: &str| Baseline::read(&project.write("b.json", text)).unwrap_err().0;
    assert!(error(r#"{"format": 2, "findings": {}}"#).contains("format 2 and this hipcheck reads 1; upgrade"));
    assert!(error(r#"{"format": 1, "findings": ["#).contains("EOF"));
    assert!(Baseline::read(&project.path("none.json")).unwrap_err().0.contains("--write-baseline"));
    assert!(Baseline::read(&project.write("b.json", "\u{FEFF}{\"format\": 1,\r\n\"findings\": []}")).is_ok());
}

fn fixing(file: &Path, fix: Vec<Edit>) -> Finding {
    Finding { fix, ..finding("reference-capture", location(file, "")) }
}

#[test]
fn fixes_apply_whole_and_touch_nothing_else() {
    let project = Project::new();
    let file = project.write("a.cu", b"\xEF\xBB\xBF// caf\xE9\r\n[&] void f(); [this] g");
    let by_value = || edit(&file, "&", "&", "=");
    let findings = [
        fixing(&file, vec![by_value(), edit(&file, "void", "", "__device__ ")]),
        fixing(&file, vec![by_value()]),
        fixing(&file, vec![edit(&file, "this", "this", "*this"), edit(&file, "[&]", "[&]", "[x]")]),
        fixing(&file, vec![edit(&file, "void", "", "__host__ ")]),
        fixing(&file, vec![edit(&file, "g", "gone", "h")]),
        fixing(&file, Vec::new()),
    ];
    let sources = Sources::default();
    let plan = FixPlan::new(&findings, &sources, SystemTime::now());
    assert_eq!(findings.each_ref().map(|one| plan.repairs(one)), [true, true, false, false, false, false]);
    plan.apply().unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"\xEF\xBB\xBF// caf\xE9\r\n[=] __device__ void f(); [this] g");
}

#[test]
fn a_file_edited_during_the_check_is_not_fixed() {
    let project = Project::new();
    let file = project.write("a.cu", "void f();");
    let findings = [fixing(&file, vec![edit(&file, "void", "", "__device__ ")])];
    let started = SystemTime::now() - Duration::from_secs(60);
    assert!(!FixPlan::new(&findings, &Sources::default(), started).repairs(&findings[0]));
}

#[test]
fn git_applies_the_diff() {
    let project = Project::new();
    let file = project.write("src/é 1.cu", b"// caf\xE9\r\n::std::f();\r\n[&] {}");
    let sources = Sources::default();
    let patch = FixPlan::new(&[fixing(&file, vec![edit(&file, "&", "&", "=")])], &sources, SystemTime::now())
        .diff(&project.root);
    assert_eq!(fix::printable(&patch), patch);
    project.write("fix.patch", patch);
    assert!(Command::new("git").args(["apply", "fix.patch"]).current_dir(&project.root).status().unwrap().success());
    assert_eq!(fs::read(&file).unwrap(), b"// caf\xE9\r\n::std::f();\r\n[=] {}");
    assert_eq!(fix::printable(b" ::error::x\r\n+\x1b\n"), "\\ ::error::x\r\n+\u{FFFD}\n".as_bytes());
}
