use clap::ValueEnum;
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::finding::{Failure, Location};
use crate::report::fixture::{Project, finding, location, step, with_report};

fn render(outcome: &Outcome, directory: &Path, format: Format) -> String {
    with_report(outcome, directory, |report| report.render(format).text)
}

#[test]
fn formats_keep_their_shape() {
    let project = Project::new();
    let outcome = project.sample();
    for format in [Format::Full, Format::Concise, Format::Json, Format::Github, Format::Gitlab] {
        let name = format!("{format:?}").to_lowercase();
        assert_snapshot!(name, project.redact(&render(&outcome, &project.path("repo"), format)));
    }
}

#[test]
fn code_hosts_get_the_same_paths_from_any_directory() {
    let project = Project::new();
    let outcome = project.sample();
    project.write("other/.git", "");
    for format in [Format::Sarif, Format::Github, Format::Gitlab] {
        let from_root = render(&outcome, &project.path("repo"), format);
        for directory in ["repo/src", "sdk", "other"] {
            assert_eq!(render(&outcome, &project.path(directory), format), from_root, "{format:?} from {directory}");
        }
    }
}

#[test]
fn colour_is_used_on_request() {
    let project = Project::new();
    for format in [Format::Full, Format::Concise] {
        let text =
            with_report(&project.sample(), &project.root, |report| Report { colour: true, ..report }.render(format));
        assert!(text.text.contains("\x1b["), "{format:?}");
    }
}

#[test]
fn equal_findings_have_distinct_fingerprints_that_survive_moves() {
    let project = Project::new();
    let fingerprints = |code: &str| {
        let file = project.write("a.cu", code);
        let at = |(offset, _)| finding("wrong-side-call", Location::new(file.clone(), offset as u32));
        let outcome = Outcome { findings: code.match_indices('f').map(at).collect(), ..Outcome::default() };
        with_report(&outcome, &project.root, |report| report.fingerprints(&project.root))
    };
    let before = fingerprints("f();\nf();\n");
    assert_ne!(before[0], before[1]);
    assert_eq!(before, fingerprints("\r\n\tf ();\r\ng();\r\n  f();"));
}

#[test]
fn hostile_text_reaches_no_terminal_or_runner() {
    let hostile = "::error::a\x1b[2J\u{9b}\u{202e}##[error]b\n::add-mask::c\r::stop-commands::d";
    let project = Project::new();
    let file = project.write(hostile, format!("x {hostile} y"));
    let text = || hostile.to_owned();
    let finding = Finding {
        message: text(),
        label: text(),
        note: Some(text()),
        help: text(),
        path: vec![step(location(&file, "y"), hostile, true)],
        ..finding("wrong-side-call", location(&file, "x"))
    };
    let failures = vec![Failure { unit: file, cause: text(), remedy: text() }];
    let outcome = Outcome { findings: vec![finding], failures, remarks: vec![text()], ..Outcome::default() };
    for &format in Format::value_variants() {
        let text = render(&outcome, &project.root, format);
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']) && !text.contains("##["), "{text}");
        let commands = text.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, if format == Format::Github { 2 } else { 0 }, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_offset_in_any_bytes_is_reported(
        pieces in prop::collection::vec(prop::sample::select(vec![
            &b"\xEF\xBB\xBF"[..], b"\xE9", b"\r", b"\n", b"\t", b"\"", b"\0", b" ", &[b'a'; 70], &[b' '; 70],
            "漢😀\u{200d}\u{301}".as_bytes(),
        ]), 0..30),
        offsets in [0..400u32, 0..400u32],
    ) {
        let project = Project::new();
        let file = project.write("a.cu", pieces.concat());
        let [first, second] = offsets.map(|offset| Location::new(&file, offset));
        let virtual_file = Location::new("<built-in>", 7);
        let path = vec![step(second, "there", true), step(virtual_file, "nowhere", true)];
        let outcome = Outcome { findings: vec![Finding { path, ..finding("this-capture", first) }], ..Outcome::default() };
        for &format in Format::value_variants() {
            prop_assert!(render(&outcome, &project.root, format).contains("something is wrong"));
        }
    }
}
