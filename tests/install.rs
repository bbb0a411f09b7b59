//! An installed hipcheck, away from its checkout and with no environment.

mod common;
mod support;

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use common::{PROGRAM, Project, Run, clang, repository};
use support::hooks::{Hooked, publish};
use support::*;

fn bare(project: &Project, program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().current_dir(project.root());
    command
}

/// The second run needs libclang too, for the command of a source that is not listed.
fn assert_does_the_main_job(program: &Path) {
    let project = Project::new();
    Run::of(
        command_in(&project, "cp")
            .arg("-r")
            .arg(repository().join("compile_commands_examples/parallel-for/."))
            .arg("."),
    )
    .expect(0);
    assert_has(
        &Run::of(bare(&project, program).args(["-p", "."])).expect(1).out,
        &["reference-capture", "fill.hip:6:23"],
    );
    project.write("new.hip", read(&project, "fill.hip"));
    assert_has(&Run::of(bare(&project, program).arg("new.hip")).expect(1).out, &["new.hip:6:23"]);
}

#[test]
fn the_debian_package_holds_a_working_program_and_plugin() {
    let project =
        project_with(&[("a.hip", "#include \"gpu.h\"\nvoid f() { int x; run<<<1, 1>>>([p = &x] { *p = 1; }); }")]);
    symlink(PROGRAM, project.root().join("hipcheck")).unwrap();
    symlink(plugin(), project.root().join("libhipcheck.so")).unwrap();
    let mut package = command_in(&project, repository().join("scripts/package-deb"));
    Run::of(package.args([".", "out"]).env("DPKG_DEB_COMPRESSOR_TYPE", "none")).expect(0);
    let depends =
        shell(&project, "dpkg-deb --extract out/*.deb root; dpkg-deb --field out/*.deb Depends").expect(0).out;
    assert_has(&depends, &["libclang-common-22-dev", "libclang1-22", "libstdc++6", "libzstd1", "zlib1g"]);
    shell(&project, "apt-get install --simulate --no-install-recommends ./out/*.deb").expect(0);

    assert_does_the_main_job(&project.root().join("root/usr/bin/hipcheck"));
    let plugin = shell(&project, "echo -n root/usr/lib/*/libhipcheck.so").out;
    let mut compile = bare(&project, &clang());
    compile.args(BARE.split(' ').skip(1)).args(["-nogpulib", "-fsyntax-only", &format!("-fplugin={plugin}"), "a.hip"]);
    assert_has(&Run::of(&mut compile).expect(0).err, &["[hipcheck-host-pointer-on-device]"]);

    assert_has(&shell(&project, "LC_ALL=C man -M root/usr/share/man hipcheck").expect(0).out, &["--write-baseline"]);
    let complete = "set +u; . root/usr/share/bash-completion/completions/hipcheck
        COMP_WORDS=(hipcheck --write-b) COMP_CWORD=1; _hipcheck hipcheck --write-b hipcheck; echo $COMPREPLY";
    assert_eq!(shell(&project, complete).expect(0).out, "--write-baseline\n");
}

#[test]
fn doctor_shows_what_a_check_would_use() {
    let mut project = project_with(&[("a.hip", BAD)]);
    project.write("hipcheck.toml", "");
    let report = project.run(&["doctor"]).expect(0).out;
    assert_has(
        &report,
        &["clang: 22.", "CUDA SDK: 12.9", "with 1 HIP, 0 CUDA", "/hipcheck.toml", project.cache().to_str().unwrap()],
    );
    assert_has(&project.run(&["doctor", "--rocm-path=absent"]).expect(2).out, &["problem: ", "absent"]);
    project.unit("b.hip", "strange-cc", "");
    assert_has(&project.run(&["doctor"]).expect(2).out, &["problem: ", "b.hip", "strange-cc"]);
}

#[test]
fn verbose_shows_a_command_for_each_pass() {
    let log = project_with(&[("a.hip", BAD)]).run(&["-v", "a.hip"]).expect(1).err;
    assert_has(&log, &["--cuda-host-only", "--cuda-device-only", "--offload-arch=gfx90a"]);
}

#[test]
fn clean_removes_the_entries_and_nothing_else() {
    let project = project_with(&[("a.hip", BAD)]);
    let before = project.run(&[]).expect(1).out;
    std::fs::write(project.cache().join("mine"), "").unwrap();
    assert!(!project.run(&["clean"]).expect(0).err.contains("freed 0 B"));
    assert_eq!(shell(&project, "ls -A ../cache").out, "mine\n");
    assert_has(&project.run(&["clean"]).expect(0).err, &["freed 0 B"]);
    assert_eq!(project.run(&[]).expect(1).out, before);
}

#[test]
fn explain_lists_and_describes_the_rules() {
    let project = Project::new();
    assert_has(&project.run(&["explain"]).expect(0).out, &["lambdas", "this-capture"]);
    assert_has(&project.run(&["explain", "hipcheck-this-capture"]).expect(0).out, &["## Example", "*this"]);
    assert_has(&project.run(&["explain", "this-captrue"]).expect(2).err, &["did you mean `this-capture`"]);
}

fn cargo_install(configure: impl FnOnce(&mut Command)) {
    let project = Project::new();
    let mut cargo = command_in(&project, env!("CARGO"));
    cargo.args(["install", "--locked", "--root", ".", "--git", &publish(&project).0]);
    configure(&mut cargo);
    Run::of(&mut cargo).expect(0);
    assert_does_the_main_job(&project.root().join("bin/hipcheck"));
}

#[test]
#[ignore = "builds from scratch"]
fn cargo_installs_from_a_git_url() {
    cargo_install(|_| {});
}

/// `HIPCHECK_TEST_CONDA_LLVM` may name an environment that the manual's command has made already.
#[test]
#[ignore = "builds from scratch"]
fn it_builds_against_the_llvm_of_conda_forge() {
    let home = Project::new();
    let create = || {
        let manual = documented("install.md", "micromamba create");
        let command = manual.lines().next().unwrap().replace("$HOME", "$PWD");
        shell(&home, &command).expect(0);
        home.root().join("llvm-22")
    };
    let llvm = std::env::var_os("HIPCHECK_TEST_CONDA_LLVM").map_or_else(create, Into::into);
    cargo_install(|cargo| _ = cargo.env("LLVM_CONFIG_PATH", llvm.join("bin/llvm-config")));
}

#[test]
#[ignore = "builds from scratch"]
fn pre_commit_builds_the_hook_from_source() {
    Hooked::new("hipcheck").refuses_a_mistake_and_accepts_its_fix();
}
