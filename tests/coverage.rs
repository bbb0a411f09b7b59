//! Silence is accounted for, and nothing hides a finding.

mod common;
mod support;

use common::{HIP, Project};
use serde_json::{Value, json};
use support::*;

const KERNEL: &str = "#include \"gpu.h\"\n__global__ void set(int* out) { *out = 1; }\n";

fn coverage(project: &Project) -> Value {
    serde_json::from_str::<Value>(&project.checked(&["-p", ".", "--coverage"]).out).unwrap()["coverage"].take()
}

#[test]
fn a_pointer_of_unknown_origin_is_counted_and_the_help_works() {
    let source = format!("{KERNEL}int* take();\nvoid go() {{ set<<<1, 1>>>(take()); }}\n");
    let project = project_with(&[("a.hip", &source)]);
    let run = project.run(&["-p", "."]).expect(0);
    assert_has(&run.err, &["coverage: 1 launch seen; 1 pointer reaches a kernel, 0 of known origin"]);
    assert!(!run.err.contains("take"));
    assert_has(
        &project.run(&["-p", ".", "--coverage"]).err,
        &["a.hip:4:", "unknown-origin", "`take`", "hipcheck.toml"],
    );

    project.write("hipcheck.toml", "[[function]]\nnames = [\"take\"]\nallocates = \"device\"\n");
    let counts = coverage(&project);
    assert_eq!((&counts["pointers"], &counts["pointers_of_known_origin"]), (&json!(1), &json!(1)));
    assert_eq!(counts["gaps"], json!([]));
}

#[test]
fn a_launch_of_an_unseen_kernel_is_listed() {
    let source = "#include \"gpu.h\"\n__global__ void other(int*);\nvoid go(int* p) { other<<<1, 1>>>(p); }\n";
    let counts = coverage(&project_with(&[("a.hip", source)]));
    assert_eq!((&counts["launches"], &counts["unseen_kernels"]), (&json!(1), &json!(1)));
    assert_eq!(counts["gaps"][0]["kind"], "unseen-kernel");
}

#[test]
fn an_excused_finding_is_counted() {
    let mut project = Project::new();
    project.unit("a.hip", HIP, include_str!("cases/host-pointer-on-device/access-kept-in-global/good.hip"));
    let counts = coverage(&project);
    assert_eq!(counts["withheld"], 1);
    assert_eq!(counts["gaps"][0]["kind"], "withheld");
}

fn numbered(count: usize, item: impl Fn(usize) -> String, separator: &str) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn the_last_of_many_pointers_is_followed() {
    let parameters = numbered(300, |n| format!("int* p{n}"), ", ");
    let (uses, arguments) = (numbered(300, |n| format!("*p{n} = 1;"), "\n"), numbered(299, |n| format!("g{n}"), ", "));
    let globals = numbered(300, |n| format!("int* g{n};"), " ");
    let assignments = numbered(299, |n| format!("g{n} = from[{n}];"), " ");
    let source = format!(
        "#include \"gpu.h\"\n{globals}\n__global__ void wide({parameters}) {{ {uses} }}\n\
         void fill(int** from, int* last) {{ {assignments} g299 = last; }}\n\
         void start() {{ wide<<<1, 1>>>({arguments}, g299); }}\n\
         void go(int** from) {{ int local; fill(from, &local); start(); }}\n"
    );
    let project = project_with(&[("a.hip", &source)]);
    assert_eq!(findings(&project, &["-p", "."]).len(), 1);
    assert_eq!(coverage(&project)["cut_short"], 0);
}

#[test]
fn a_pointer_is_followed_through_many_units_and_their_recursion() {
    let step = |n: usize| format!("void f{0}(int*);\nvoid f{n}(int* p) {{ f{0}(p); }}\n", n + 1);
    let mut units: Vec<_> = (0..20).map(|n| (format!("u{n}.hip"), step(n))).collect();
    let last = "bool again();\nvoid f0(int*);\nvoid f20(int* p) { set<<<1, 1>>>(p); if (again()) f0(p); }\n";
    units.push(("last.hip".into(), format!("{KERNEL}{last}")));
    units.push(("main.hip".into(), "void f0(int*);\nint main() { int local; f0(&local); }\n".into()));
    let project = project_with(&units.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    assert_eq!(findings(&project, &["-p", "."]), ["main.hip:2:25 host-pointer-on-device"]);
    assert_eq!(coverage(&project)["cut_short"], 0);
}

#[test]
fn a_finding_that_is_not_shown_hides_no_other() {
    let header = "#include \"gpu.h\"\nstatic __global__ void set(int* out) { *out = 1; }\n";
    let user = |name: &str| format!("#include \"set.h\"\nvoid {name}() {{ int local; set<<<1, 1>>>(&local); }}\n");
    let mut project = project_with(&[("a.hip", &user("a"))]);
    project.write("set.h", header);
    project.run(&["-p", ".", "--write-baseline", "known.json"]).expect(0);
    project.unit("b.hip", &format!("{BARE} -I."), user("b"));
    assert_eq!(findings(&project, &["-p", ".", "--baseline", "known.json"]), ["b.hip:2:23 host-pointer-on-device"]);

    project.write("a.hip", user("a").replace("; }", "; } // NOLINT"));
    assert_eq!(findings(&project, &["-p", "."]), ["b.hip:2:23 host-pointer-on-device"]);
}

#[test]
fn an_accepted_access_hides_no_later_one() {
    let source = |first: &str, second: &str| {
        let start = "#include \"gpu.h\"\nextern \"C\" int hipMalloc(void**, unsigned long);\nvoid fill() {\n";
        format!("{start}  int* d; hipMalloc((void**)&d, 8);\n  d[0] = 1;{first}\n{second}}}\n")
    };
    let project = project_with(&[("a.hip", &source("", ""))]);
    project.run(&["-p", ".", "--write-baseline", "known.json"]).expect(0);
    project.write("a.hip", source("", "  d[1] = 2;\n"));
    let lines = |arguments: &[&str]| -> Vec<String> {
        findings(&project, arguments).iter().map(|it| it.split(':').nth(1).unwrap().to_owned()).collect()
    };
    assert_eq!(lines(&["-p", "."]), ["5"]);
    assert_eq!(lines(&["-p", ".", "--baseline", "known.json"]), ["6"]);

    project.write("a.hip", source(" // NOLINT", "  d[1] = 2;\n"));
    assert_eq!(lines(&["-p", "."]), ["6"]);
}

#[test]
fn a_rule_that_is_not_selected_hides_no_other() {
    let project = project_with(&[("a.hip", BAD)]);
    assert_eq!(findings(&project, &["-p", "."]), ["a.hip:3:18 reference-capture"]);
    assert_eq!(findings(&project, &["-p", ".", "--ignore=reference-capture"]), ["a.hip:3:18 clang-rejects"]);
}

#[test]
fn each_configuration_of_a_file_is_joined_with_its_callers() {
    let library = format!("{KERNEL}void start(int* out) {{ set<<<1, SIZE>>>(out); }}\n");
    let mut project = project_with(&[("main.hip", "void start(int*);\nint main() { int local; start(&local); }\n")]);
    for size in [1, 2] {
        project.unit("library.hip", &format!("{BARE} -I. -DSIZE={size}"), &library);
    }
    assert_eq!(findings(&project, &["-p", "."]), ["main.hip:2:25 host-pointer-on-device"]);
}
