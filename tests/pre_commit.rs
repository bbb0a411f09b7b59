//! The hooks, under the real pre-commit and git.

mod common;
mod support;

use support::hooks::Hooked;
use support::*;

#[test]
fn a_bad_commit_is_refused_and_its_fix_accepted() {
    Hooked::new("hipcheck-system").refuses_a_mistake_and_accepts_its_fix();
}

#[test]
fn a_header_selects_the_units_that_include_it() {
    let hooked = Hooked::new("hipcheck-system");
    let run = hooked.commit("fill.cuh", BAD).expect(1);
    assert_has(&run.err, &["fill.cuh:3:18", "1 unit checked"]);
    assert_has(&hooked.commit("gpu.h", &format!("{GPU_HEADER}\n")).expect(1).err, &["2 units checked"]);
}

#[test]
fn a_new_source_is_checked_before_the_build_knows_it() {
    assert_has(&Hooked::new("hipcheck-system").commit("new.hip", BAD).expect(1).err, &["new.hip:3:18"]);
}

#[test]
fn unrelated_files_pass_despite_a_mistake_elsewhere() {
    let hooked = Hooked::new("hipcheck-system");
    hooked.project.write("a.hip", BAD);
    shell(&hooked.project, "git commit --no-verify -qam 'An old mistake'").expect(0);
    for (name, result) in
        [("notes.md", "Skipped"), ("main.cpp", "Passed"), ("tool.cpp", "Passed"), ("idle.h", "Passed")]
    {
        assert_has(&hooked.commit(name, "// Changed.\n").expect(0).err, &[result]);
    }
}

#[test]
fn without_file_names_the_whole_project_is_checked_at_once() {
    let hooked = Hooked::new("hipcheck-system");
    let config = read(&hooked.project, ".pre-commit-config.yaml") + &documented("pre-commit.md", "pass_filenames");
    hooked.project.write(".pre-commit-config.yaml", config);
    assert_has(&hooked.commit("a.hip", BAD).expect(1).err, &["2 units checked"]);
}

#[test]
fn the_building_hook_builds_once_with_the_locked_versions() {
    let project = project_with(&[("a b.hip", BAD), ("other.hip", BAD)]);
    // A stand-in for the minutes of `cargo install`, which `tests/install.rs` runs for real.
    let script = r#"cargo() { echo "cargo $*"; mkdir -p "${!#}/bin"; ln -s "$(command -v hipcheck)" "${!#}/bin"; }
        export -f cargo; mkdir -p clone; cp -r "$0/packaging" clone; clone/packaging/pre-commit-hook 'a b.hip'"#;
    let run = || common::Run::of(command_in(&project, "bash").args(["-ec", script]).arg(common::repository()));
    let [first, second] = [run(), run()].map(|run| run.expect(1));
    assert_has(&first.out, &["cargo install --locked", "a b.hip:3:18"]);
    assert!(!second.out.contains("cargo") && second.err.contains("1 unit checked"), "{}", second.out);
}
