//! A project's own copy of Thrust or libcu++ is still a library, to the program and to the plugin.

mod common;
mod support;

use common::{Project, Run};
use support::*;

/// Clang does not notice a wrong-side call behind a member initialiser.
const STANDARD: &str = "namespace cuda::std {
int now [[gnu::weak]] () { return 0; }
__host__ __device__ inline int stamp() { return now(); }
struct Timer { int start; __host__ __device__ Timer() : start(stamp()) {} };
}
";
const THRUST: &str = "#include <cuda/std/timer>
namespace thrust {
template <class T> __host__ __device__ int timed(T* p) { return cuda::std::Timer().start + p->n; }
}
";

fn project_calling(call: &str) -> Project {
    let includes = "#include \"gpu.h\"\n#include <thrust/timed.h>\n";
    let source = format!("{includes}struct Cell {{ int n; }};\n__global__ void k(Cell* p) {{ p->n = {call}; }}\n");
    let project = project_with(&[("a.hip", &source)]);
    project.write("cuda/std/timer", STANDARD).write("thrust/timed.h", THRUST);
    project
}

fn plugin_says(project: &Project) -> String {
    let load = format!("-fplugin={}", plugin().display());
    Run::of(compiler(project).args([&load, "-I.", "-fsyntax-only", "a.hip"])).expect(0).err
}

#[test]
fn what_an_algorithm_does_with_its_own_types_is_not_reported() {
    let project = project_calling("thrust::timed(p)");
    assert_eq!(findings(&project, &[]), [""; 0]);
    assert_eq!(plugin_says(&project), "");
}

#[test]
fn a_mistake_inside_a_library_is_placed_in_its_caller() {
    let project = project_calling("cuda::std::Timer().start");
    assert_eq!(findings(&project, &[]), ["a.hip:4:37 wrong-side-call"]);
    assert!(plugin_says(&project).starts_with("a.hip:4:37: warning"), "{}", plugin_says(&project));
}

#[test]
fn a_folder_of_sources_with_the_name_of_a_library_is_the_projects() {
    let project = project_with(&[("rocprim/a.hip", "#include \"gpu.h\"\n#include \"body.h\"\n")]);
    project.write("rocprim/body.h", "int now();\n__global__ void k(int* p) { *p = now(); }\n");
    assert_eq!(findings(&project, &[]), ["rocprim/body.h:2:34 wrong-side-call"]);
}

/// rocThrust's algorithms have this shape: the device pass sees the launch only in a method that nothing calls.
#[test]
fn a_kernel_that_only_a_local_class_launches_is_checked() {
    const ALGORITHM: &str = "namespace thrust {
template <class F> __host__ __device__ void apply(F f) {
  struct Ways {
    __host__ static void parallel(F f) { run<<<1, 1>>>(f); }
    __device__ static void sequential(F f) { f(); }
  };
#ifdef __HIP_DEVICE_COMPILE__
  Ways::sequential(f);
#else
  Ways::parallel(f);
#endif
}
}
";
    let source =
        "#include \"gpu.h\"\n#include <thrust/apply.h>\nint seed();\nvoid go() { thrust::apply([] { seed(); }); }\n";
    let project = project_with(&[("a.hip", source)]);
    project.write("thrust/apply.h", ALGORITHM);
    assert_eq!(findings(&project, &[]), ["a.hip:4:32 wrong-side-call"]);
}
