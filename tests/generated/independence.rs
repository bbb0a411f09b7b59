//! A file of mistakes, and code that has nothing to do with them.

use fastrand::Rng;

use crate::common::{CXX, HIP, Project};

pub const PRELUDE: &str = "#include <hip/hip_runtime.h>
#include <cstdlib>
#include <functional>
#include <map>
#include <vector>
inline __device__ void bump(float* p) { *p += 1; }
static __global__ void twice(float* p) { bump(p); }
template <class F> __global__ void run(F f) { f(); }
";

/// One to a line. Most end on the same line of device code.
pub const MISTAKES: &[&str] = &[
    "void local_vector() { std::vector<float> v(64); twice<<<1, 64>>>(v.data()); }",
    "void given_vector(std::vector<float>& v) { twice<<<1, 64>>>(v.data()); }",
    "void heap() { float* p = new float[64]; twice<<<1, 64>>>(p); }",
    "static float table[64]; void global() { twice<<<1, 64>>>(table); }",
    "void stack() { float a[64]; twice<<<1, 64>>>(a); }",
    "struct Solver { float step; void advance(); }; void Solver::advance() { run<<<1, 1>>>([=] { bump(&step); }); }",
    "struct Stage { std::vector<float> kept; void push(); }; void Stage::push() { twice<<<1, 64>>>(kept.data()); }",
    "void by_reference(float value) { run<<<1, 1>>>([&] { bump(&value); }); }",
    "float read_back() { float* d; (void)hipMalloc(&d, 4); return *d; }",
    "void clear() { float* p = (float*)malloc(64); (void)hipMemset(p, 0, 64); }",
    "void launch(float*); void across_files() { launch(new float[64]); }",
    "void called_back(void (*fill)(float*)) { float a[64]; fill(a); twice<<<1, 64>>>(a); }",
    "void erased(const std::function<void(void*)>& fill) { float a[64]; fill(a); twice<<<1, 64>>>(a); }",
    "struct Source { virtual void add(float*); }; void overridden(Source& s) { float a[64]; s.add(a); twice<<<1, 64>>>(a); }",
    "static float noted[64]; float* last; void note() { last = noted; } void stored() { twice<<<1, 64>>>(noted); }",
];
pub const OTHER_FILE: &str = "void launch(float* p) { twice<<<1, 64>>>(p); }\n";

/// Correct code about other memory. `@` makes its names its own.
const UNRELATED: &[&str] = &[
    "void pin@(void* p, size_t n) { (void)hipHostRegister(p, n, 0); }",
    "void pin_vector@(std::vector<float>& v) { (void)hipHostRegister(v.data(), 4, 0); }",
    "void* find@(); void prefetch@() { (void)hipMemPrefetchAsync(find@(), 4, 0); }",
    "bool query@(void* p) { hipPointerAttribute_t a; return hipPointerGetAttributes(&a, p) == hipSuccess; }",
    "void blob@(void*); void save@(int* header) { blob@(header); }",
    "struct Other@ { std::vector<float> kept; void pin() { (void)hipHostRegister(kept.data(), 4, 0); } };
     void pin_other@(Other@& other) { other.pin(); }",
    "struct Managed@ { void* operator new(size_t n) { void* p; (void)hipMallocManaged(&p, n); return p; } };
     Managed@* make@() { return new Managed@; }",
    "struct Item@ {}; struct Pool@ { Item@* allocate(size_t); };
     Item@* Pool@::allocate(size_t n) { Item@* p; (void)hipMallocManaged(&p, n); return p; }",
    "bool can@(const hipDeviceProp_t& p) { return p.pageableMemoryAccess || p.isLargeBar; }",
    "void pin_all@(std::map<int, float*>& all) { for (auto& one : all) (void)hipHostRegister(one.second, 4, 0); }",
    "std::function<void(void*)> hook@() { return [](void* p) { (void)hipHostRegister(p, 4, 0); }; }",
    "static void lock@(float* p) { (void)hipHostRegister(p, 4, 0); } void (*on_new@)(float*) = lock@;
     void announce@(float* p) { on_new@(p); }",
    "struct Sink@ { virtual void add(float*); }; void Sink@::add(float* p) { (void)hipHostRegister(p, 4, 0); }",
    "float* newest@; void pin_newest@() { (void)hipHostRegister(newest@, 4, 0); }",
    "// pageableMemoryAccess, isLargeBar, hipHostRegister, xnack+",
];

/// These need a unit of their own.
const NAMESAKES: &[&str] = &[
    "static float table[64]; void pin_table@() { (void)hipHostRegister(table, 256, 0); }",
    "void launch(float* p) { *p = 0; } int main() { launch(new float); }",
    "struct Solver { float step; void advance(); }; void Solver::advance() {} int main() { Solver().advance(); }",
];

fn unrelated(rng: &mut Rng, choices: &[&str]) -> String {
    rng.choice(choices).unwrap().replace('@', &rng.u32(..).to_string()) + "\n"
}

/// The mistakes keep their lines, whatever is added.
pub fn project(mistakes: &str, noise: Option<&mut Rng>) -> Project {
    let (mut project, mut text) = (Project::new(), format!("{PRELUDE}{mistakes}\n"));
    project.unit("other.hip", HIP, format!("{PRELUDE}{OTHER_FILE}"));
    if let Some(rng) = noise {
        text.extend((0..4).map(|_| unrelated(rng, UNRELATED)));
        for index in 0..2 {
            let own: String = (0..4).map(|_| unrelated(rng, UNRELATED)).collect();
            let (name, command) = match rng.u32(..3) {
                0 => (format!("noise{index}.cpp"), format!("{CXX} -D__HIP_PLATFORM_AMD__")),
                1 => (format!("noise{index}.hip"), format!("{HIP} --offload-arch=gfx942:xnack+")),
                _ => (format!("noise{index}.hip"), HIP.to_owned()),
            };
            let includes = PRELUDE.split("inline").next().unwrap();
            project.unit(&name, &command, format!("{includes}{own}{}", unrelated(rng, NAMESAKES)));
        }
    }
    project.unit("mistakes.hip", HIP, text);
    project
}
