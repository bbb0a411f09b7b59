//! Settings, suppressions, the baseline and fixes, on real findings.

mod common;
mod support;

use std::fs;

use common::{Project, Run};
use support::*;

#[test]
fn settings_choose_what_is_reported() {
    let project = project_with(&[("src/a.hip", BAD), ("tests/b.hip", BAD), ("third_party/c.hip", "not C++")]);
    project.write("build/compile_commands.json", read(&project, "compile_commands.json"));
    project.write("hipcheck.toml", documented("settings.md", "[per-path-ignores]"));
    shell(&project, "hipcheck --select memory --write-baseline hipcheck-baseline.json").expect(0);
    let captures = ["--ignore=nvcc-rejects", "--output-format=json"];
    let from_below = Run::of(project.command().current_dir(project.root().join("tests")).args(captures)).expect(1);
    assert_eq!(findings_in(&project, &from_below), ["src/a.hip:3:18 reference-capture"]);
    assert_eq!(findings(&project, &["--select=memory"]), NONE);
    assert_has(&project.run(&["--exit-zero"]).expect(0).out, &["reference-capture"]);
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    let project = project_with(&[("a.hip", BAD)]);
    for (settings, meant) in [
        ("exlude = []", "exclude"),
        ("ignore = ['this-captrue']", "this-capture"),
        ("[[function]]\nnames = ['f']\nalocates = 'device'", "allocates"),
    ] {
        project.write("hipcheck.toml", settings);
        assert_has(&project.run(&[]).expect(2).err, &["hipcheck.toml", &format!("did you mean `{meant}`")]);
    }
}

#[test]
fn a_described_allocator_is_followed() {
    let source = "namespace gpu {
struct Pool { void* allocate(unsigned long); void release(void*); };
int reserve(float** out, unsigned long);
}
float returned(gpu::Pool& pool) { return *static_cast<float*>(pool.allocate(4)); }
float stored() { float* cells; gpu::reserve(&cells, 4); return *cells; }
void released(gpu::Pool& pool) { pool.release(new int); }
";
    let project = project_with(&[("a.hip", source)]);
    assert_eq!(findings(&project, &[]), NONE);
    project.write("hipcheck.toml", documented("settings.md", "[[function]]"));
    let found = findings(&project, &[]);
    let rules: Vec<_> = found.iter().map(|finding| finding.split_once(' ').unwrap().1).collect();
    assert_eq!(rules, ["device-pointer-on-host", "device-pointer-on-host", "wrong-memory-api"]);
}

#[test]
fn comments_silence_findings_and_idle_ones_are_noted() {
    let launch = "  run<<<1, 1>>>([&] { *out = value; });";
    let source = format!(
        "#include \"gpu.h\"
void fill(int* out, int value) {{
{launch} // NOLINT(hipcheck-reference-capture): mapped
  // NOLINTNEXTLINE(hipcheck-*-capture, google-runtime-int)
{launch}
  // NOLINTBEGIN(hipcheck-*)
{launch}
  // NOLINTEND(hipcheck-*)
{launch} // NOLINT(hipcheck-this-capture)
}}
"
    );
    let project = project_with(&[("a.hip", &source)]);
    assert_eq!(findings(&project, &[]), ["a.hip:9:18 reference-capture", "a.hip:9:51 unused-suppression"]);
    assert_eq!(findings(&project, &["a.hip"]), ["a.hip:9:18 reference-capture"]);
    assert_has(&project.run(&[]).expect(1).err, &["3 suppressed"]);
}

#[test]
fn the_baseline_survives_moved_lines_and_fails_new_findings() {
    let project = project_with(&[("a.hip", BAD)]);
    project.write("build/compile_commands.json", read(&project, "compile_commands.json"));
    assert_has(&shell(&project, &documented("settings.md", "--write-baseline")).expect(0).err, &["1 in the baseline"]);
    let baseline = ["--baseline", "hipcheck-baseline.json"];
    let moved = format!("// A heading.\n\n{}", BAD.replace("  run", "\t\trun")).replace('\n', "\r\n");
    project.write("a.hip", &moved);
    let resaved = format!("\u{feff}{}", read(&project, baseline[1]).replace('\n', "\r\n"));
    project.write(baseline[1], resaved).run(&baseline).expect(0);
    project.write("a.hip", moved + "void more(int* out) { run<<<1, 1>>>([&] { *out = 1; }); }\n");
    assert_eq!(findings(&project, &baseline), ["a.hip:7:38 reference-capture"]);
}

/// With a BOM, Latin-1 and CRLF.
fn saved_on_windows(code: &str) -> Vec<u8> {
    [b"\xef\xbb\xbf// caf\xe9\r\n#include \"gpu.h\"\r\n", code.replace('\n', "\r\n").as_bytes()].concat()
}

fn source(project: &Project) -> Vec<u8> {
    fs::read(project.root().join("a.hip")).unwrap()
}

#[test]
fn fixes_and_their_patches_give_code_that_compiles() {
    let method = "struct Grid {\n  int* out;\n  void set() { run<<<1, 1>>>([HERE] { *out = 1; }); }\n};
void use(int* out) { Grid grid{out}; grid.set(); }\n";
    for (code, before, after) in [
        ("void fill(int* out, int x) {\n  run<<<1, 1>>>([HERE] { *out = x; });\n}\n", "&", "="),
        ("void fill(int* out, int x) {\n  run<<<1, 1>>>([out, HERE] { *out = x; });\n}", "&x", "x"),
        (method, "=", "=, *this"),
        (method, "this", "*this"),
        (
            "HEREint twice(int x) { return 2 * x; }\n__global__ void k(int* x) { *x = twice(*x); }\n",
            "",
            "__host__ __device__ ",
        ),
    ] {
        let [broken, repaired] = [before, after].map(|text| saved_on_windows(&code.replace("HERE", text)));
        let project = project_with(&[("a.hip", "")]);
        project.write("a.hip", &broken);
        shell(&project, "hipcheck --diff > fix.patch").expect(1);
        assert_eq!(source(&project), broken);
        shell(&project, "git apply fix.patch").expect(0);
        assert_eq!(source(&project), repaired, "{code}");

        project.write("a.hip", &broken);
        assert_has(&project.run(&["--fix"]).expect(0).err, &["1 fixed"]);
        assert_eq!(source(&project), repaired, "{code}");
        assert_eq!(findings(&project, &[]), NONE);
        Run::of(compiler(&project).args(["-c", "-Werror", "a.hip"])).expect(0);
    }
}

#[test]
fn no_fix_is_offered_that_would_change_the_meaning() {
    for code in [
        "int written() { int x = 0; run<<<1, 1>>>([&] { x = 1; }); return x; }",
        "void changed_later(int* out) { int x = 0; auto f = [=, &x] { *out = x; }; x = 1; run<<<1, 1>>>(f); }",
        "struct Owner { Owner(); Owner(const Owner&); int x; };
         void costly(int* out) { Owner owner; run<<<1, 1>>>([out, &owner] { *out = owner.x; }); }",
        "struct Sum { int x; void add() { run<<<1, 1>>>([this] { ++x; }); } };\nvoid use() { Sum sum{}; sum.add(); }",
        "int host_only();\nint outer() { return host_only(); }\n__global__ void k(int* x) { *x = outer(); }",
        "int next() { static int count; return ++count; }\n__global__ void k(int* x) { *x = next(); }",
    ] {
        let text = format!("#include \"gpu.h\"\n{code}\n");
        let project = project_with(&[("a.hip", &text)]);
        assert_eq!(project.run(&["--diff"]).expect(1).out, "", "{code}");
        project.run(&["--fix"]).expect(1);
        assert_eq!(read(&project, "a.hip"), text);
    }
}

/// hipcheck 0.1.0 wrote the baseline, under those settings.
#[test]
fn the_settings_and_the_baseline_of_the_first_release_open_whole() {
    let released = |name| fs::read_to_string(common::repository().join("tests/released").join(name)).unwrap();
    let accepted = released("accepted.hip");
    let project = project_with(&[("accepted.hip", &accepted), ("ignored.hip", BAD), ("third_party/c.hip", "not C++")]);
    project.write("hipcheck.toml", released("hipcheck.toml")).write("baseline.json", released("baseline.json"));
    project.write("sdk/hip/hip_version.h", "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 0\n");
    project.write("sdk/cuda.h", "#define CUDA_VERSION 12000\n");
    for header in ["hip/hip_runtime.h", "cuda_runtime.h", "crt/host_defines.h"] {
        project.write(&format!("sdk/{header}"), "");
    }
    assert_has(&project.run(&[]).expect(0).err, &["2 units checked: no findings", "3 in the baseline"]);
    project.run(&["--write-baseline=baseline.json"]).expect(0);
    assert_eq!(read(&project, "baseline.json"), released("baseline.json"));
}

#[test]
fn a_utf16_file_is_refused_by_name_and_a_baseline_can_be_rewritten() {
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        let project = project_with(&[("a.hip", BAD), ("é.hip", BAD)]);
        project.write("hipcheck.toml", "baseline = 'known.json'").run(&["--write-baseline=known.json"]).expect(0);
        let save_as_utf16 = |name| {
            let text = read(&project, name);
            project.write(name, format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect::<Vec<_>>());
            text
        };
        for name in ["compile_commands.json", "hipcheck.toml", "known.json"] {
            let text = save_as_utf16(name);
            assert_has(&project.run(&[]).expect(2).err, &[name, "is UTF-16; save it as UTF-8"]);
            project.write(name, text);
        }
        let baseline = save_as_utf16("known.json");
        project.run(&["--write-baseline=known.json", "a.hip"]).expect(0);
        assert_eq!(read(&project, "known.json"), baseline);
    }
}

#[test]
fn a_baseline_in_conflict_is_refused_and_rewritten_with_both_sides() {
    for style in ["merge", "diff3"] {
        let project = project_with(&[("a.hip", BAD), ("b.hip", BAD), ("c.hip", BAD), ("d.hip", &good())]);
        let script = format!(
            "hipcheck --write-baseline base.json a.hip; cp base.json ours.json; cp base.json theirs.json
            hipcheck --write-baseline ours.json b.hip; hipcheck --write-baseline theirs.json c.hip
            git init -q; ! git -c merge.conflictStyle={style} merge-file ours.json base.json theirs.json"
        );
        shell(&project, &script).expect(0);
        assert_has(&project.run(&["--baseline=ours.json"]).expect(2).err, &["conflict markers", "--write-baseline"]);
        project.run(&["--write-baseline=ours.json", "d.hip"]).expect(0);
        assert_has(&project.run(&["--baseline=ours.json"]).expect(0).err, &["3 in the baseline"]);
    }
}

#[test]
fn a_file_that_is_no_baseline_is_not_overwritten() {
    let project = project_with(&[("a.hip", BAD)]);
    assert_has(&project.run(&["--write-baseline=a.hip"]).expect(2).err, &["a.hip", "delete it"]);
    assert_eq!(read(&project, "a.hip"), BAD);
}

#[test]
fn settings_can_select_the_built_in_header() {
    let mut project = Project::new();
    project.unit("a.cu", common::NVCC, "").write("hipcheck.toml", "rocm-path = 'none'\ncuda-path = 'none'");
    assert_has(&project.run(&[]).expect(0).err, &["the built-in header stands in"]);
}

#[test]
fn a_fix_that_would_break_the_build_is_not_written() {
    let source = "#include \"gpu.h\"
void sized(int* out, int x, int y) { auto f = [&] { *out = x + y; }; static_assert(sizeof f == 24); run<<<1, 1>>>(f); }
void plain(int* out, int x) { run<<<1, 1>>>([&] { *out = x; }); }
";
    let project = project_with(&[("a.hip", source)]);
    project.run(&["--fix"]).expect(1);
    assert_eq!(read(&project, "a.hip"), source.replace("([&]", "([=]"));
}

#[test]
fn programs_that_a_copy_would_damage_are_left_alone() {
    let files = common::case::entries(&common::repository().join("tests/projects/fixes"));
    assert!(!files.is_empty());
    for file in files {
        let (name, text) = (common::case::name(&file), fs::read_to_string(&file).unwrap());
        let mut project = Project::new();
        project.unit(name, if name.ends_with(".cu") { common::NVCC } else { common::HIP }, &text).checked(&["--fix"]);
        assert_eq!(read(&project, name), text);
    }
}
