//! A database, sources and settings may come from a pull request.

mod common;
mod support;

use common::{Project, Run, clang};
use support::*;

/// Every program and library in `tools/` leaves the file `ran` when it is started or loaded.
fn add_telltales(project: &Project) {
    let mark = project.root().join("ran");
    for name in ["clang++", "hipcc", "nvcc", "nvcc_wrapper", "ccache", "g++", "mpicxx", "offload-arch", "ptxas"] {
        project.write(&format!("tools/{name}"), format!("#!/bin/sh\ntouch {mark:?}\n"));
    }
    let library = format!("#include <stdio.h>\n__attribute__((constructor)) void f() {{ fopen({mark:?}, \"w\"); }}");
    project.write("tools/plugin.c", library).write("tools/clang.cfg", "-include absent.h").write("empty.cpp", "");
    shell(project, "chmod +x tools/*; cc -shared -fPIC tools/plugin.c -o tools/plugin.so").expect(0);
    Run::of(command_in(project, clang()).args(["-fplugin=tools/plugin.so", "-fsyntax-only", "empty.cpp"])).expect(0);
    shell(project, "rm ran; tools/hipcc; rm ran").expect(0);
}

fn listing(project: &Project) -> String {
    shell(project, "find . -printf '%p %s %T@\\n' | sort").expect(0).out
}

#[test]
fn nothing_that_a_database_names_is_run_loaded_or_written() {
    let mut project = project_with(&[]);
    add_telltales(&project);
    project.write("more.rsp", "-fplugin=tools/plugin.so -o written");
    let flags = [
        "-fplugin=tools/plugin.so -fpass-plugin=tools/plugin.so --hipspv-pass-plugin=tools/plugin.so",
        "-Xclang -load -Xclang tools/plugin.so -mllvm -load=tools/plugin.so",
        "-Xarch_device -fplugin=tools/plugin.so -Wp,-load,tools/plugin.so -Xpreprocessor -load=tools/plugin.so",
        "--config=tools/clang.cfg --config-user-dir=tools @more.rsp",
        "-B tools --offload-arch=native --offload-arch-tool=tools/offload-arch",
        "-o written -MD -MF written.d -MJ written.json -save-temps -ftime-trace=written -Wp,-MD,written",
        "--serialize-diagnostics written -fmodules -fmodules-cache-path=written -Xclang -stats-file=written",
    ];
    let compilers = ["tools/ccache tools/clang++", "env LD_PRELOAD=tools/plugin.so tools/hipcc", "tools/mpicxx"];
    for (index, (flags, compiler)) in flags.iter().zip(compilers.iter().cycle()).enumerate() {
        project.unit(&format!("{index}.hip"), &format!("{compiler} -x hip -nogpuinc {flags}"), BAD);
    }
    let nvcc = "tools/nvcc -ccbin tools/g++ -Xcompiler -fplugin=tools/plugin.so --keep --keep-dir . -arch=native";
    project.unit("a.cu", nvcc, "").write("unlisted.hip", BAD);
    let before = listing(&project);
    assert_eq!(findings(&project, &["--cuda-path=none"]).len(), flags.len());
    assert_eq!(findings(&project, &["unlisted.hip"]).len(), 1);
    project.run(&["doctor"]).expect(0);
    assert_eq!(listing(&project), before);
}

#[test]
fn settings_cannot_load_code_or_write_outside_their_tree() {
    let project = project_with(&[("a.hip", BAD)]);
    add_telltales(&project);
    for (settings, blamed) in [
        ("extra-arg = ['-fplugin=tools/plugin.so']", "-fplugin"),
        ("cache-dir = '../outside'", "cache-dir"),
        ("output = '../outside'", "output"),
        ("fix = true", "fix"),
    ] {
        project.write("hipcheck.toml", settings);
        let before = listing(&project);
        assert_has(&project.run(&[]).expect(2).err, &[blamed]);
        assert_eq!(listing(&project), before);
        assert!(!project.root().with_file_name("outside").exists());
    }
}

#[test]
fn names_and_text_cannot_steer_a_terminal_or_a_workflow() {
    let noise = "\x1b[2J\x07\u{9b}\u{202e} ##[error]injected";
    let source = BAD.replace("});", &format!("}}); // {noise}"));
    let project = project_with(&[
        (&format!("a{noise}\n::error::injected.hip"), &source),
        ("::error::injected.hip", &source),
        (&format!("b\r::error::injected{noise}.hip"), &format!("#error {noise}")),
        ("c.hip", "static_assert(false, \"\\n::error::injected\\x1b[2J\");"),
    ]);
    let formats =
        ["full", "concise", "json", "sarif", "github", "gitlab"].map(|name| format!("--output-format={name}"));
    let others = ["--diff", "--verbose", "--timings", "--shard=1/1", "--\x1b[2J\n::error::injected"];
    for flag in formats.iter().map(String::as_str).chain(others) {
        let run = project.run(&["--no-cache", flag]).expect(2);
        let text = run.out + &run.err;
        assert_has(&text, &["injected"]);
        assert!(
            !text.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']) && !text.contains("##["),
            "{flag}: {text:?}"
        );
        let is_own = |line: &str| flag.ends_with("github") && line.starts_with("::error title=hipcheck");
        let command =
            text.lines().find(|line| line.trim_start().starts_with("::") && !line.contains("::: ") && !is_own(line));
        assert_eq!(command, None, "{flag}");
    }
}
