//! The plugin inside real compiles.

mod common;
mod support;

use std::fs;
use std::os::unix::fs::symlink;

use common::{CLANG_CUDA, HIP, Project, Run, clang, tools};
use support::*;

/// Clang checks no capture inside a host lambda, and accepts this.
const CAPTURE: &str = "#include \"gpu.h\"
void fill(int* out, int value) {
  [&] {
    run<<<1, 1>>>([&] { *out = value; });
  }();
}
";
const CAPTURE_FINDING: &str = "a.hip:4:20 reference-capture";

/// The device pass alone shows it. The callee is weak so that the device code links without it.
const WRONG_CALL: &str = "#include \"gpu.h\"
int seed [[gnu::weak]] () { return 4; }
__host__ __device__ inline int first() { return seed(); }
struct Cell { int value; __host__ __device__ Cell() : value(first()) {} };
__global__ void reset(int* out) { *out = Cell().value; }
";

const LAYOUT: &str = "#include \"gpu.h\"
struct Options {
#ifndef __HIP_DEVICE_COMPILE__
  long label;
#endif
  int steps;
};
__global__ void use(Options options, int* out) { *out = options.steps; }
void launch(int* out) { use<<<1, 1>>>(Options{}, out); }
";

fn compile(project: &Project, flags: &[&str]) -> Run {
    Run::of(compiler(project).arg(load()).args(flags).arg("a.hip"))
}

#[test]
fn a_mistake_is_reported_once_however_the_unit_is_compiled() {
    for (source, rule) in
        [(CAPTURE, "reference-capture"), (WRONG_CALL, "wrong-side-call"), (LAYOUT, "layout-divergence")]
    {
        let project = project_with(&[("a.hip", source)]);
        let expected = findings(&project, &[]);
        assert!(expected.len() == 1 && expected[0].ends_with(rule), "{expected:?}");
        for action in ["-c", "-fsyntax-only"] {
            for more in ["-O0", "--offload-arch=gfx1100,gfx942", "-fgpu-rdc", "--offload-new-driver"] {
                assert_eq!(reported(&compile(&project, &[action, more]).expect(0)), expected, "{action} {more}");
            }
        }
    }
}

#[test]
fn it_works_with_the_real_sdks() {
    let project = Project::new();
    let cuda = project.root().join("cuda");
    fs::create_dir(&cuda).unwrap();
    let target = tools().join("targets").read_dir().unwrap().next().unwrap().unwrap().path();
    for (name, folder) in [("bin", tools()), ("nvvm", tools()), ("include", target.clone()), ("lib", target)] {
        symlink(folder.join(name), cuda.join(name)).unwrap();
    }
    let body = "
__global__ void clear(int* cells) { *cells = 0; }
void reset() { int cells[4]; clear<<<1, 1>>>(cells); }
";
    project.write("a.hip", format!("#include <hip/hip_runtime.h>{body}")).write("a.cu", body);
    // Relocatable code is not linked, and so needs no device libraries.
    let hip = format!("{HIP} -nogpulib -D__AMDGCN_WAVEFRONT_SIZE=64 -fgpu-rdc -c a.hip");
    let cuda = |action| format!("{CLANG_CUDA} --cuda-gpu-arch=sm_90 --cuda-path=cuda {action} a.cu");
    for (command, file) in [(hip, "a.hip"), (cuda("-c"), "a.cu"), (cuda("-fsyntax-only"), "a.cu")] {
        let run = Run::of(command_in(&project, clang()).args(command.split(' ').skip(1)).arg(load())).expect(0);
        assert_eq!(reported(&run), [format!("{file}:3:30 host-pointer-on-device")], "{command}");
    }
}

#[test]
fn findings_have_notes_and_fix_its() {
    let project = project_with(&[("a.hip", CAPTURE)]);
    let run = compile(&project, &["-fsyntax-only", "-fdiagnostics-parseable-fixits"]).expect(0);
    assert_has(&run.err, &["note: launched here", "note: capture by value", r#"fix-it:"a.hip":{4:20-4:21}:"=""#]);
    project.write("a.hip", WRONG_CALL);
    let run = compile(&project, &["-fsyntax-only", "-fdiagnostics-parseable-fixits"]).expect(0);
    assert_has(&run.err, &[r#"{2:1-2:1}:"__host__ __device__ ""#]);
}

#[test]
fn the_compilers_warning_flags_apply() {
    for source in [CAPTURE, WRONG_CALL] {
        let project = project_with(&[("a.hip", source)]);
        let run = compile(&project, &["-c", "-Werror"]).expect(1);
        assert_eq!((reported(&run).len(), run.err.contains(": warning: ")), (1, false), "{}", run.err);
        assert!(!project.root().join("a.o").exists());
        assert_eq!(compile(&project, &["-c", "-w", "-Werror"]).expect(0).err, "");
        assert!(project.root().join("a.o").exists());
    }
}

#[test]
fn settings_comments_and_the_baseline_apply() {
    let project = project_with(&[("a.hip", CAPTURE)]);
    let check = || reported(&compile(&project, &["-fsyntax-only"]).expect(0));
    project.run(&["--write-baseline", "known.json"]).expect(0);
    assert_eq!(check(), [CAPTURE_FINDING]);
    for settings in ["ignore = ['lambdas']", "exclude = ['a.*']", "baseline = 'known.json'", "unified-memory = true"] {
        project.write("hipcheck.toml", settings);
        assert_eq!(check(), NONE, "{settings}");
    }
    project.write("hipcheck.toml", "ignroe = []");
    assert_has(&compile(&project, &["-fsyntax-only"]).expect(1).err, &["hipcheck.toml", "`ignore`"]);
    project.write("hipcheck.toml", "").write("a.hip", CAPTURE.replace("});", "}); // NOLINT(hipcheck-*-capture)"));
    assert_eq!(check(), NONE);
}

#[test]
fn parallel_compiles_of_one_file_do_not_mix() {
    let project = project_with(&[("a.hip", &LAYOUT.replace("#ifndef", "#if BROKEN && !defined"))]);
    // Without the options in the compilation's ID, only the driver tells these compiles apart.
    let start = |index: usize| {
        let flags = ["-c", "-cuid=same", &format!("-DBROKEN={}", index % 2), &format!("-o{index}.o")];
        assert_eq!(reported(&compile(&project, &flags).expect(0)).len(), index % 2);
    };
    std::thread::scope(|scope| (0..8).for_each(|index| drop(scope.spawn(move || start(index)))));
}

#[test]
fn one_command_may_compile_several_files() {
    let project = project_with(&[("a.hip", CAPTURE), ("b.hip", CAPTURE)]);
    let run = compile(&project, &["-c", "b.hip"]).expect(0);
    assert_eq!(reported(&run), ["b.hip:4:20 reference-capture", CAPTURE_FINDING]);
}

#[test]
fn a_source_on_standard_input_is_no_error() {
    let project = project_with(&[("a.hip", WRONG_CALL)]);
    let source = fs::File::open(project.root().join("a.hip")).unwrap();
    Run::of(compiler(&project).arg(load()).args(["--cuda-device-only", "-fsyntax-only", "-"]).stdin(source)).expect(0);
}

#[test]
fn plain_code_is_left_alone() {
    let project = Project::new();
    project.write("a.cpp", "int twice(int x) { return [&] { return 2 * x; }(); }").write("hipcheck.toml", "not read");
    let build =
        |flags: &[&str]| Run::of(command_in(&project, clang()).args(["-S", "-o-", "a.cpp"]).args(flags)).expect(0);
    let (with, without) = (build(&[&load()]), build(&[]));
    assert_eq!((with.out, with.err), (without.out, String::new()));
}

#[test]
fn another_clang_is_told_which_one_is_needed() {
    let project = Project::new();
    project.write("a.cpp", "");
    let run = Run::of(command_in(&project, "clang++-19").args([&load(), "-c", "a.cpp"]).env("LD_BIND_NOW", "1"));
    assert_has(&run.expect(1).err, &["built for Clang 22", "clang version 19", "compile with clang++-22"]);
}

#[test]
fn the_object_code_is_the_same() {
    // Confirming a finding generates code once more, which must not disturb the numbers that Clang hands out.
    let numbered = "
static struct { int x; } unnamed;
template <class T> int size_of(T) { static int calls; return ++calls; }
struct Base { virtual int get() { return size_of(unnamed) + size_of([] {}); } };
static __device__ int counter;
void* more() { run<<<1, 1>>>([] { ++counter; }); return Base().get() ? &counter : nullptr; }
";
    for source in [CAPTURE, WRONG_CALL, LAYOUT] {
        let project = project_with(&[("a.hip", &format!("{source}{numbered}"))]);
        for flags in [["-O0", "-g"], ["-O2", "-fgpu-rdc"]] {
            let object = |plugin: Option<String>| {
                let run = Run::of(compiler(&project).args(["-c", "-cuid=fixed", "a.hip"]).args(flags).args(&plugin));
                assert_eq!(reported(&run.expect(0)).len(), usize::from(plugin.is_some()));
                fs::read(project.root().join("a.o")).unwrap()
            };
            assert!(object(Some(load())) == object(None), "{flags:?} on\n{source}");
        }
    }
}
