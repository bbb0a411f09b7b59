use std::fs;
use std::io::Write;

use super::*;
use crate::finding::{Emission, Finding, Level, Location, Outcome};
use crate::report::fixture::{Project, failure, finding};

fn parse(line: &str) -> std::result::Result<Cli, clap::Error> {
    Cli::read(["hipcheck"].into_iter().chain(line.split_whitespace()).map(Into::into).collect())
}

struct Run {
    status: Status,
    out: String,
    log: String,
}

fn conclude_to(out: impl Write, project: &Project, line: &str, outcome: Outcome) -> Result<(Status, String)> {
    let CheckArgs { inputs, common, actions, .. } = parse(&line.replace('@', project.root.to_str().unwrap()))?.check;
    let settings = common.settings(&inputs.files, &project.root)?;
    let mut console = Console { out, log: Vec::new(), colour_out: false, colour_log: false };
    let conclusion = Conclusion::prepare(&settings, &actions, &project.root)?;
    // Checked again, the files have no finding.
    let recheck = |files: &[PathBuf], _| Ok(Outcome { sources: files.iter().cloned().collect(), ..Outcome::default() });
    let status = conclusion.finish(outcome, inputs.files.is_empty(), &recheck, &mut console)?;
    Ok((status, String::from_utf8(console.log)?))
}

/// Everything that follows the check. In `line`, `@` is the project's root.
fn conclude(project: &Project, line: &str, outcome: Outcome) -> Run {
    let mut out = Vec::new();
    let (status, log) = conclude_to(&mut out, project, line, outcome).unwrap();
    Run { status, out: String::from_utf8(out).unwrap(), log }
}

/// The outcome of checking `files`, in which each `bad` is a finding.
fn outcome_of(project: &Project, files: &[(&str, &str)]) -> Outcome {
    let mut outcome = Outcome { checked: files.len(), ..Outcome::default() };
    for (name, code) in files {
        let file = project.write(name, code);
        let at = |(offset, _)| finding("wrong-side-call", Location::new(file.clone(), offset as u32));
        outcome.findings.extend(code.match_indices("bad").map(at));
        outcome.sources.insert(file);
    }
    outcome
}

#[test]
fn flags_reach_the_request() {
    let project = Project::new();
    project.write("hipcheck.toml", "build-path = 'build'");
    let line = "--latent a.cu --arch sm_80,sm_90 --extra-arg -DA --extra-arg=-DB --no-cache --timeout 9 -j2 -- -x cuda";
    let CheckArgs { inputs, common, .. } = parse(line).unwrap().check;
    let request = request(&inputs, &common, &common.settings(&[], &project.root).unwrap());
    assert_eq!((request.database, request.cache, request.files), (None, None, vec!["a.cu".into()]));
    assert_eq!(request.flags.unwrap(), ["-x", "cuda"]);
    assert_eq!(request.translation.architectures, ["sm_80", "sm_90"]);
    assert_eq!(request.translation.extra_args, ["-DA", "-DB"]);
    assert_eq!((request.timeout.as_secs(), request.memory_limit_bytes), (9, 8 << 30));
    assert_eq!(parse("a.cu --").unwrap().check.inputs.flags, Some(Vec::new()));
}

#[test]
fn bad_usage_is_refused() {
    for line in ["--shard 0/2", "--shard 3/2", "--shard 1/2 --fix", "--fix --diff", "-j0", "merge", "-- -DA"] {
        assert!(parse(line).is_err(), "{line}");
    }
    assert!(matches!(parse("merge -p b --output-format sarif a.bin").unwrap().command, Some(Command::Merge(_))));
}

#[test]
fn outside_any_tree_the_inputs_lead_to_the_settings() {
    let (project, elsewhere) = (Project::new(), Project::new());
    let file = project.write("hipcheck.toml", "");
    for line in [format!("{}/src/a.cu", project.root.display()), format!("-p {}/build", project.root.display())] {
        let CheckArgs { inputs, common, .. } = parse(&line).unwrap().check;
        assert_eq!(common.settings(&inputs.files, &elsewhere.root).unwrap().file.as_ref(), Some(&file));
    }
}

#[test]
fn explain_finds_or_suggests_a_rule() {
    assert!(explain::page("hipcheck-unused-suppression").unwrap().contains("## Why it is bad"));
    assert!(explain::page("this-captur").unwrap_err().0.ends_with("did you mean `this-capture`?"));
    assert!(explain::list().contains("lambdas\n  reference-capture "));
}

#[test]
fn the_status_follows_the_worst_result() {
    let project = Project::new();
    let bad = || outcome_of(&project, &[("a.cu", "bad();")]);
    let changed = |change: fn(Finding) -> Finding| Outcome {
        findings: bad().findings.into_iter().map(change).collect(),
        ..bad()
    };
    let latent = || changed(|one| Finding { emission: Some(Emission::Latent), ..one });
    let broken = Outcome { failures: vec![failure(project.path("b.cu"))], ..Outcome::default() };
    for (line, outcome, status, shown, summary) in [
        ("", bad(), Status::Findings, true, "1 unit checked: 1 error"),
        ("--exit-zero", bad(), Status::Clean, true, "1 unit checked: 1 error"),
        (
            "",
            changed(|one| Finding { level: Level::Warning, ..one }),
            Status::Findings,
            true,
            "1 unit checked: 1 warning",
        ),
        ("", changed(|one| Finding { level: Level::Note, ..one }), Status::Clean, true, "1 unit checked: 1 note"),
        ("", latent(), Status::Clean, false, "1 unit checked: no findings, 1 latent"),
        ("--latent", latent(), Status::Clean, true, "1 unit checked: no findings, 1 latent"),
        ("notes.txt", Outcome::default(), Status::Clean, false, "0 units checked: no findings"),
        ("--exit-zero", broken, Status::Trouble, false, "0 units checked, 1 not checked: the check is incomplete"),
    ] {
        let run = conclude(&project, line, outcome);
        assert_eq!((run.status, !run.out.is_empty(), run.log.lines().last()), (status, shown, Some(summary)), "{line}");
    }
}

#[test]
fn standard_error_explains_a_failure_and_obeys_no_command() {
    let project = Project::new();
    let mut outcome = project.sample();
    outcome.remarks.push("\x1b[2J\n::error::x ##[error]".into());
    let run = conclude(&project, "-o @/report.txt", outcome);
    assert!(run.out.is_empty() && fs::read_to_string(project.path("report.txt")).unwrap().starts_with("error["));
    insta::assert_snapshot!("standard_error", run.log);
}

#[test]
fn a_closed_pipe_is_an_error_not_a_panic() {
    let project = Project::new();
    let (_, writer) = std::io::pipe().unwrap();
    let error = conclude_to(writer, &project, "", project.sample()).unwrap_err();
    assert!(error.to_string().starts_with("cannot write to standard output"), "{error}");
}

#[test]
fn fixed_findings_do_not_fail_the_run() {
    let project = Project::new();
    let mut outcome = Outcome { failures: Vec::new(), ..project.sample() };
    outcome.findings.truncate(1);
    let code = || fs::read_to_string(project.path("repo/src/fill.hip")).unwrap();
    let diff = conclude(&project, "--diff", outcome.clone());
    assert!(diff.status == Status::Findings && diff.out.contains("+    run<<<1, 1>>>([=]") && code().contains("[&]"));
    let fix = conclude(&project, "--fix", outcome);
    assert!(fix.status == Status::Clean && fix.log.ends_with("no findings, 1 fixed\n") && code().contains("[=]"));
}

#[test]
fn a_baseline_survives_moves_and_catches_a_new_copy() {
    let (first, second) = (Project::new(), Project::new());
    let outcome = outcome_of(&first, &[("src/a.cu", "int x = bad(1, 2);\nbad();\nbad();\n")]);
    first.write("ci/keep", "");
    assert_eq!(conclude(&first, "--write-baseline @/ci/b.json", outcome).status, Status::Clean);
    let written = fs::read_to_string(first.path("ci/b.json")).unwrap();
    insta::assert_snapshot!("baseline", written);

    second.write("ci/b.json", written.replace('\n', "\r\n"));
    second.write("hipcheck.toml", "baseline = 'ci/b.json'");
    let moved = "// new\r\n\tbad();\r\n\tint  x=bad( 1,2 );\r\n\tbad();\r\n";
    assert_eq!(conclude(&second, "", outcome_of(&second, &[("src/a.cu", moved)])).status, Status::Clean);
    let copied = conclude(&second, "", outcome_of(&second, &[("src/a.cu", &format!("{moved}bad();"))]));
    assert_eq!(copied.log.lines().last(), Some("1 unit checked: 1 error, 3 in the baseline"));
}

#[test]
fn a_baseline_kept_outside_the_repository_fits_any_checkout() {
    let project = Project::new();
    let [old, new] = ["old", "new"]
        .map(|name| outcome_of(&project, &[(&format!("{name}/a.cu"), "bad();"), (&format!("{name}/.git"), "")]));
    conclude(&project, "--write-baseline @/b.json", old);
    assert_eq!(conclude(&project, "--baseline @/b.json", new).status, Status::Clean);
}

#[test]
fn a_latent_finding_is_new_once_it_is_emitted() {
    let project = Project::new();
    let emitted = outcome_of(&project, &[("a.cu", "bad();")]);
    let mut latent = emitted.clone();
    latent.findings[0].emission = Some(Emission::Latent);
    conclude(&project, "--latent --write-baseline @/b.json", latent);
    assert_eq!(conclude(&project, "--baseline @/b.json", emitted).status, Status::Findings);
}

#[test]
fn only_a_complete_run_removes_baseline_entries() {
    let project = Project::new();
    let entries_after = |line: &str, outcome| {
        conclude(&project, &format!("--write-baseline @/b.json {line}"), outcome);
        fs::read_to_string(project.path("b.json")).unwrap().matches("\"rule\"").count()
    };
    assert_eq!(entries_after("", outcome_of(&project, &[("a.cu", "bad();"), ("b.cu", "bad();")])), 2);
    let mended = outcome_of(&project, &[("a.cu", "good();")]);
    assert_eq!(entries_after("a.cu", mended.clone()), 2);
    assert_eq!(entries_after("--select memory", mended.clone()), 2);
    assert_eq!(entries_after("--exclude a.cu", mended.clone()), 2);
    assert_eq!(entries_after("", Outcome { failures: vec![failure(project.path("c.cu"))], ..mended.clone() }), 2);
    assert_eq!(entries_after("", mended.clone()), 1);
    fs::remove_file(project.path("b.cu")).unwrap();
    assert_eq!(entries_after("", mended), 0);
}
