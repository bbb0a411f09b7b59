//! Status 0 means that the user's code was checked. Anything less says why, once, and what to do.

mod common;
mod support;

use common::{CXX, NVCC, Project};
use serde_json::Value;
use support::*;

fn move_paths_elsewhere(project: &Project) {
    let database = read(project, "compile_commands.json");
    project.write("compile_commands.json", database.replace(project.root().to_str().unwrap(), "/another/machine"));
}

#[test]
fn a_database_from_another_machine_checks_no_named_file() {
    let project = project_with(&[("a.hip", &good())]);
    move_paths_elsewhere(&project);
    for file in ["gpu.h", "a.hip"] {
        assert_has(&project.run(&[file]).expect(2).err, &["/another/machine/a.hip", "generate it again"]);
    }
    assert_has(&project.run(&["doctor"]).expect(2).out, &["problem: ", "another machine"]);
}

#[test]
fn an_absent_source_matters_to_a_header_that_nothing_else_includes() {
    let project = project_with(&[("a.hip", &good()), ("generated.hip", "")]);
    shell(&project, "rm generated.hip; touch idle.h; cp a.hip new.hip").expect(0);
    assert_has(&project.run(&["idle.h"]).expect(2).err, &["generated.hip could not be checked", "does not exist"]);
    assert_has(&project.run(&["gpu.h", "new.hip"]).expect(0).err, &["2 units checked"]);
}

/// A clean project whose database is made for the build folder `build`, and lies there.
fn built_in(build: &str) -> Project {
    let project = project_with(&[("src/a.hip", &good())]);
    let (root, directory) = (project.root(), project.root().join(build));
    std::fs::create_dir_all(&directory).unwrap();
    let command = format!("{BARE} -I{}", root.display());
    let entry = serde_json::json!({ "directory": directory.canonicalize().unwrap(), "file": root.join("src/a.hip"), "command": command });
    project.write(&format!("{build}/compile_commands.json"), format!("[{entry}]"));
    shell(&project, "rm compile_commands.json").expect(0);
    project
}

#[test]
fn a_copied_checkout_does_not_pass_for_the_original() {
    for (build, preparation, afterwards) in [
        ("build", ":", ":"),
        ("build", ":", "rm -r ../project/build"),
        ("build", "ln -s build/compile_commands.json .", ":"),
        ("../out", "cp ../out/compile_commands.json .", ":"),
        ("../out", "ln -s ../out/compile_commands.json .", ":"),
        ("../out", "ln -s ../out build", ":"),
    ] {
        let project = built_in(build);
        let in_copy = |script: &str| shell(&project, &format!("cd ../copy; {script}"));
        shell(&project, &format!("{preparation}; hipcheck; cp -a . ../copy; cd ../copy; {afterwards}")).expect(0);
        for command in ["hipcheck", "hipcheck gpu.h", "hipcheck src/a.hip"] {
            assert_has(&in_copy(command).expect(2).err, &["lies in a copy of that tree", "/copy", "generate"]);
        }
        in_copy("hipcheck doctor").expect(2);
    }
}

#[test]
fn a_database_may_lie_anywhere_else() {
    for (build, script) in [
        ("build", "cp -a . ../copy; cd ../copy; hipcheck -p ../project/build"),
        ("build", "cp -r build build2; hipcheck -p build2"),
        ("build", "ln -s project ../alias; hipcheck -p \"${PWD%/*}/alias/build\""),
        ("build", "mkdir ../kept; cp build/compile_commands.json src/a.hip ../kept; hipcheck -p ../kept"),
        ("../out", "cp -r src ../out; cp ../out/compile_commands.json .; hipcheck -p ../out"),
    ] {
        assert_has(&shell(&built_in(build), script).expect(0).err, &["1 unit checked"]);
    }
}

#[test]
fn an_architecture_must_apply_to_some_unit_of_the_project() {
    let mut project = Project::new();
    project.unit("a.cu", NVCC, "").write("hipcheck.toml", "cuda-path = 'none'");
    for more in [&[][..], &["a.cu"], &["a.cu", "--", "-arch=sm_80"]] {
        let run = project.run(&[&["--arch=gfx90a"], more].concat()).expect(2);
        assert_has(&run.err, &["--arch gfx90a", "no unit is compiled as HIP", "sm_80"]);
    }
    project.run(&["doctor", "--arch=gfx90a"]).expect(2);
    assert_has(&project.run(&["--arch=gfx90a,sm_90"]).expect(0).err, &["note: ", "no unit is compiled as HIP"]);
    project.unit("b.hip", BARE, "");
    for more in [&[][..], &["a.cu"], &["b.hip"], &["a.cu", "--", "-arch=sm_80"]] {
        assert!(!project.run(&[&["--arch=gfx90a"], more].concat()).expect(0).err.contains("--arch"));
    }
}

#[test]
fn one_cause_is_printed_once_with_the_units_that_it_stops() {
    let project = project_with(&[
        ("a.hip", "#include \"config.h\"\n"),
        ("b.hip", "#include \"other.h\"\n"),
        ("c.hip", "\n#include <config.h>\n"),
        ("d.hip", "#include \"common.h\"\n"),
    ]);
    let run = project.write("common.h", "#include \"config.h\"\n").run(&["--output-format=json"]).expect(2);
    assert_eq!(run.err.matches("'config.h' file not found").count(), 1, "{}", run.err);
    assert_has(
        &run.err,
        &["a.hip could not", "stops 2 more units: c.hip, d.hip\n", "b.hip could not", "4 not checked"],
    );
    assert_eq!(serde_json::from_str::<Value>(&run.out).unwrap()["failures"].as_array().unwrap().len(), 4);
}

#[test]
fn doctor_needs_a_database_with_gpu_code_or_flags() {
    let mut project = Project::new();
    project.write("a.hip", "");
    assert_has(&project.run(&["doctor"]).expect(2).out, &["problem: found no compile_commands.json"]);
    project.run(&["doctor", "a.hip", "--", "-DA"]).expect(0);
    project.unit("main.cpp", CXX, "");
    assert_has(&project.run(&["doctor"]).expect(2).out, &["problem: ", "has no HIP or CUDA unit"]);
}

#[test]
fn a_findcuda_project_is_told_how_to_record_its_gpu_code() {
    let project = Project::new();
    project.write(
        "kernel.cu",
        "__global__ void clear(int* n) { *n = 0; }\nvoid wrong() { int n; clear<<<1, 1>>>(&n); }\n",
    );
    let configure = |target: &str| {
        let start = "cmake_minimum_required(VERSION 3.10)\nproject(demo CXX)\nfind_package(CUDA REQUIRED)";
        project.write("main.cpp", "").write("CMakeLists.txt", format!("{start}\n{target}\n"));
        let script = r#"rm -rf build; target=$(echo "$CUDA_PATH"/targets/*); export CUDA_INC_PATH=$target CXX=g++
            export CUDA_NVCC_EXECUTABLE=$CUDA_PATH/bin/nvcc
            CMAKE_LIBRARY_PATH=$target/lib cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"#;
        shell(&project, script).expect(0);
    };
    configure("add_library(demo main.cpp)");
    assert_has(&project.run(&[]).expect(2).err, &["with its GPU code enabled"]);
    for sources in ["kernel.cu", "kernel.cu main.cpp"] {
        configure(&format!("cuda_add_library(demo {sources})"));
        for arguments in [&["-p", "build"][..], &["-p", "build", "kernel.cu"]] {
            assert_has(&project.run(arguments).expect(2).err, &["FindCUDA", "bear -- cmake --build"]);
        }
    }
    shell(&project, "bear -- cmake --build build --clean-first").expect(0);
    assert_eq!(findings(&project, &[]), ["kernel.cu:2:23 host-pointer-on-device"]);
}

#[test]
fn code_for_nvcc_that_clang_cannot_read_is_not_called_checked() {
    let source = "#ifdef __NVCC__\nint only = nvcc knows;\n#endif\n\
        __global__ void set(int* out) { *out = 1; }\nvoid go() { int local; set<<<1, 1>>>(&local); }\n";
    let mut project = Project::new();
    project.unit("a.cu", NVCC, source);
    let run = project.run(&["-p", "."]).expect(2);
    assert_has(&run.out, &["host-pointer-on-device"]);
    assert_has(&run.err, &["a.cu:2:", "--extra-arg=-U__NVCC__"]);
    project.run(&["-p", ".", "--extra-arg=-U__NVCC__"]).expect(1);
}

#[test]
fn a_plain_unit_that_fails_counts_only_if_it_is_needed() {
    let library = "#include \"gpu.h\"\n__global__ void set(int* out) { *out = 1; }\n\
        void start(int* out) { set<<<1, 1>>>(out); }\n";
    let mut project = project_with(&[("library.hip", library)]);
    project.unit("other.cpp", CXX, "int broken(;\n");
    project.run(&["-p", "."]).expect(0);
    project.unit("main.cpp", CXX, "void start(int*);\nint main() { int local; start(&local) }\n");
    assert_has(&project.run(&["-p", "."]).expect(2).err, &["main.cpp", "--exclude"]);
    project.run(&["-p", ".", "--exclude", "main.cpp"]).expect(0);
}

#[test]
fn a_utf16_source_is_refused_by_name() {
    let mut project = Project::new();
    project.unit("a.hip", BARE, format!("\u{feff}{BAD}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_has(&project.run(&["-p", "."]).expect(2).err, &["a.hip is saved as UTF-16", "save it as UTF-8"]);
}
