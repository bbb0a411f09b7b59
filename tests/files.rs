//! Databases that build tools really wrote, and files as people have them.

mod common;
mod support;

use std::os::unix::fs::symlink;

use common::{Project, Run, repository};
use support::*;

const KERNEL: &str = "#include <gpu.h>
__global__ void clear(int* cells) { *cells = sizeof(GREETING); }
void reset(int* cells) { clear<<<1, 1>>>(cells); }
";
const MAIN: &str = "void reset(int*);\nint main() {\n  int cells[4];\n  reset(cells);\n}\n";
const FINDING: [&str; 1] = ["main.cpp:4:3 host-pointer-on-device"];

/// It parses only if a folder with a space and a quoted macro survive the build tool's escapes.
fn sources() -> Project {
    let project = Project::new();
    project.write("my headers/gpu.h", GPU_HEADER).write("kernel.cu", KERNEL).write("main.cpp", MAIN);
    project
}

fn build_command(tool: &str) -> String {
    let page = std::fs::read_to_string(repository().join("docs/databases.md")).unwrap();
    page.lines().find_map(|line| line.strip_prefix(&format!("| {tool} | `"))?.strip_suffix("` |")).unwrap().to_owned()
}

#[test]
fn cmake_with_make_and_with_ninja() {
    for generator in ["Unix Makefiles", "Ninja"] {
        let project = sources();
        project.write("my headers/gpu.h", "").write(
            "CMakeLists.txt",
            r#"cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 80)
project(demo CXX CUDA)
add_executable(demo kernel.cu main.cpp)
target_include_directories(demo PRIVATE "my headers")
target_compile_definitions(demo PRIVATE "GREETING=\"good day\"")
"#,
        );
        let mut cmake = command_in(&project, "sh");
        cmake
            .env("CMAKE_GENERATOR", generator)
            .env("CUDACXX", tool("nvcc"))
            .env("CUDAHOSTCXX", "g++")
            .env("CXX", "g++");
        Run::of(cmake.args(["-c", &build_command("CMake")])).expect(0);
        assert_eq!(findings(&project, &["--cuda-path=none"]), FINDING, "{generator}");
    }
}

#[test]
fn meson() {
    let project = sources();
    project.write("kernel.cpp", KERNEL).write(
        "meson.build",
        r#"project('demo', 'cpp')
flags = ['-xhip', '-nogpuinc', '-nogpulib', '--offload-arch=gfx90a', '-DGREETING="good day"']
kernels = static_library('kernels', 'kernel.cpp', cpp_args: flags, include_directories: 'my headers')
executable('demo', 'main.cpp', link_with: kernels)
"#,
    );
    Run::of(command_in(&project, "sh").env("CXX", common::clang()).args(["-c", &build_command("Meson")])).expect(0);
    assert_eq!(findings(&project, &[]), FINDING);
}

#[test]
fn bear_around_make() {
    let project = sources();
    let kernel = r#"-x hip -nogpuinc -nogpulib --offload-arch=gfx90a -I'my headers' -DGREETING='"good day"'"#;
    project.write("Makefile", format!("all:\n\t$(CXX) {kernel} -c kernel.cu\n\tg++ -c main.cpp\n"));
    Run::of(command_in(&project, "sh").env("CXX", common::clang()).args(["-c", &build_command("Make")])).expect(0);
    assert_eq!(findings(&project, &[]), FINDING);
}

#[test]
fn the_examples_work_from_any_path_with_or_without_an_sdk() {
    let project = Project::new();
    let examples = repository().join("compile_commands_examples");
    Run::of(command_in(&project, "cp").arg("-r").arg(examples).arg("mes exemples à moi")).expect(0);
    let capture = ["mes exemples à moi/parallel-for/fill.hip:6:23 reference-capture"];
    for sdk in [&[][..], &["--rocm-path=none", "--cuda-path=none"]] {
        for (name, expected) in [("cmake-hip", &NONE[..]), ("nvcc-response-file", &NONE), ("parallel-for", &capture)] {
            let database = format!("mes exemples à moi/{name}");
            assert_eq!(findings(&project, &[&["--no-cache", "-p", &database], sdk].concat()), expected);
        }
    }
}

#[test]
fn a_column_counts_characters_however_the_file_is_saved() {
    let code = "run<<<1, 1>>>([&] { *out = 1; }); }";
    for (start, indent, location) in [
        (&b"#include \"gpu.h\"\nvoid f(int* out) {\n"[..], &b"  "[..], "3:18"),
        (b"\xef\xbb\xbf#include \"gpu.h\"\r\nvoid f(int* out) {\r\n", b"\t\t", "3:18"),
        (b"#include \"gpu.h\"\rvoid f(int* out) {\r", b"  ", "3:18"),
        (b"#include \"gpu.h\"\nvoid f(int* out) {\n", b"/*\xe9\xe8*/", "3:22"),
        (b"#include \"gpu.h\"\nvoid f(int* out) {\n", "/*é核😀*/".as_bytes(), "3:23"),
    ] {
        let project = project_with(&[("a.hip", "")]);
        project.write("a.hip", [start, indent, code.as_bytes()].concat());
        assert_eq!(findings(&project, &[]), [format!("a.hip:{location} reference-capture")]);
        assert_has(&project.run(&[]).expect(1).out, &[&format!("a.hip:{location}"), code]);
    }
}

#[test]
fn a_database_and_settings_may_be_saved_on_windows() {
    let project = project_with(&[("mon été/a b.hip", BAD), ("ignored.hip", BAD)]);
    let database = read(&project, "compile_commands.json").replace("},", "},\r\n\t");
    project.write("compile_commands.json", format!("\u{feff}{database}\r\n"));
    project.write("hipcheck.toml", b"\xef\xbb\xbf# caf\xe9\r\nexclude = ['ignored.hip']\r\n");
    assert_eq!(findings(&project, &[]), ["mon été/a b.hip:3:18 reference-capture"]);
}

#[test]
fn links_lead_to_one_file() {
    let project = project_with(&[("real/a.hip", BAD)]);
    symlink("real", project.root().join("alias")).unwrap();
    symlink("real/a.hip", project.root().join("b.hip")).unwrap();
    let outside = project.root().with_file_name("shortcut");
    symlink(project.root(), &outside).unwrap();
    let database = read(&project, "compile_commands.json");
    project
        .write("compile_commands.json", database.replace(project.root().to_str().unwrap(), outside.to_str().unwrap()));
    for files in [&[][..], &["alias/a.hip"], &["b.hip", "real/a.hip"]] {
        assert_eq!(findings(&project, files), ["real/a.hip:3:18 reference-capture"]);
    }
    project.run(&["--fix", "b.hip"]).expect(0);
    assert!(project.root().join("b.hip").is_symlink());
    assert_eq!(read(&project, "real/a.hip"), good());
}

#[test]
fn only_a_terminal_gets_a_progress_bar_and_colour() {
    let project = project_with(&[("a.hip", BAD), ("b.hip", &good())]);
    let mut terminal = command_in(&project, "script");
    terminal.args(["--quiet", "--return", "--command", "stty cols 100 rows 30; hipcheck", "/dev/null"]);
    let screen = Run::of(terminal.env("TERM", "xterm").env_remove("NO_COLOR")).expect(1).out;
    assert_has(&screen, &[" 0/2 ", "\x1b[2K", "\x1b[0m", "2 units checked"]);
    let piped = project.run(&[]).expect(1);
    assert!(!(piped.out + &piped.err).contains(['\x1b', '\r']));
}
