//! What `--dump` shows of small functions: their IR, and what each analysis makes of it.

mod common;

use common::{HIP, Project};

const PRELUDE: &str = "#include <hip/hip_runtime.h>\n__global__ void twice(float* p) { *p *= 2; }\n";

/// What is printed of the function `f`, in paragraphs that each begin with a line that is not indented.
fn dump(sources: &[&str]) -> Vec<String> {
    let mut project = Project::new();
    for (index, source) in sources.iter().enumerate() {
        let prelude = PRELUDE.replace("__global__", "static __global__");
        project.unit(&format!("unit{index}.hip"), HIP, format!("{prelude}{source}"));
    }
    let run = project.checked(&["-p", ".", "--rocm-path=none", "--dump=f"]);
    let mut paragraphs: Vec<String> = Vec::new();
    for line in run.err.lines().take_while(|line| !line.starts_with("note:") && !line.starts_with("coverage:")) {
        match paragraphs.last_mut() {
            Some(last) if !line.contains("f, on the ") && !line.starts_with("summary of") => {
                *last += &format!("\n{line}")
            }
            _ => paragraphs.push(line.to_owned()),
        }
    }
    paragraphs
}

fn ir(source: &str) -> String {
    format!("{source}\n\n{}", dump(&[source])[0])
}

fn summary(source: &str) -> String {
    dump(&[source])[1].lines().skip(1).map(str::trim).collect::<Vec<_>>().join("; ")
}

#[test]
fn the_ir_keeps_arithmetic_and_the_type_and_direction_of_each_access() {
    insta::assert_snapshot!(ir("struct Row { int size; float* cells; };
long f(Row* row, unsigned i, short bias) {
  const float weights[4] = {1, 0.5f};
  for (; i < row->size; ++i) row->cells[i * 2 + 1] -= weights[i & 3] * -bias;
  return row->cells + i - row->cells;
}"));
}

#[test]
fn the_ir_keeps_sizes_and_launch_configurations() {
    insta::assert_snapshot!(ir("void f(int n, hipStream_t stream) {
  twice<<<(n + 63) / 64, 64, n * sizeof(float), stream>>>(new float[n]);
}"));
}

#[test]
fn the_ir_keeps_destructors_of_temporaries() {
    insta::assert_snapshot!(ir("struct Buffer { Buffer(); ~Buffer(); float* data(); };
Buffer wrap(float*);
Buffer f(bool c) {
  if (c && Buffer().data()) twice<<<1, 1>>>(Buffer().data());
  return wrap(Buffer().data());
}"));
}

#[test]
fn the_ir_keeps_handlers() {
    insta::assert_snapshot!(ir("int work(int);
int f(int mode) {
  try {
    int first = work(1), second = 2;
    if (mode) throw first + second;
  } catch (int code) { return code; } catch (...) { work(3); }
  return work(4);
}"));
}

#[test]
fn points_to_keeps_fields_and_branches_apart() {
    assert_eq!(
        summary(
            "struct B { int n; float* data; };\nvoid f(B* b, float* p, bool own) { b->data = own ? new float[8] : p + 1; }"
        ),
        "writes arg0[8..16] = (arg2 != 0 ? operator new[] : arg1+4); requires Dereference(Host) of arg0+8"
    );
}

#[test]
fn points_to_substitutes_arguments_at_each_call() {
    let source = "float* second(float** all) { return all[1]; }
float* f(float* p, float* q) { float* pair[2] = {p, q}; float* swapped[2] = {q, p}; second(pair); return second(swapped); }";
    assert_eq!(summary(source), "returns arg0");
}

#[test]
fn points_to_widens_a_walking_pointer_to_a_stride() {
    assert_eq!(summary("double* f(double* p, bool more) { while (more) p--; return p; }"), "returns arg0+8n");
}

#[test]
fn points_to_forgets_what_opaque_code_can_reach() {
    let source =
        "void keep(float**); void later();\nfloat* f(float* p) { float* q; keep(&q); q = p; later(); return q; }";
    assert!(summary(source).contains("may change any global; returns conjured"), "{}", summary(source));
    let unkept = source.replace("keep(&q); ", "");
    assert!(summary(&unkept).ends_with("returns arg0"), "{}", summary(&unkept));
}

#[test]
fn residency_leaves_a_guarded_launch_to_the_callers() {
    assert_eq!(
        summary("void f(float* p, int n) { if (n > 8) twice<<<1, 1>>>(p); }").rsplit("; ").next().unwrap(),
        "requires Dereference(Device) of arg0 if arg1 > 8, through twice"
    );
}

#[test]
fn residency_wants_proof_where_the_program_chooses_the_side() {
    let found = summary("void f(float* p, bool on_gpu) { if (on_gpu) twice<<<1, 1>>>(p); else *p *= 2; }");
    assert!(found.contains("(Device) of arg0 if arg1 != 0 (needs proof)"), "{found}");
    assert!(found.contains("(Host) of arg0 if arg1 == 0 (needs proof)"), "{found}");
}

#[test]
fn residency_hands_grants_to_the_callers() {
    let found = summary("void f(float* p) { (void)hipHostRegister(p, 4, 0); twice<<<1, 1>>>(p); }");
    assert!(found.contains("exempt as Registered") && found.contains("grants arg0: Registered"), "{found}");
}

#[test]
fn linking_revisits_only_the_functions_that_rest_on_an_import() {
    let caller = "void start(float*);
namespace apart { void f(float* p) { *p = 0; } }
namespace direct { void f(float* p) { start(p); } }
namespace above { void f(float* p) { direct::f(p); } }";
    let paragraphs = dump(&[caller, "void start(float* p) { twice<<<1, 1>>>(p); }"]);
    let visits = |space: &str| paragraphs.iter().filter(|it| it.starts_with(&format!("summary of {space}::f"))).count();
    assert_eq!(["apart", "direct", "above"].map(visits), [1, 2, 2]);
    assert!(paragraphs.last().unwrap().ends_with("(Device) of arg0, through direct::f, through start, through twice"));
}
