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
