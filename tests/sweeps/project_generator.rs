//! Projects whose headers change each other's meaning, by macros, pragmas, overloads and specializations. Each unit
//! includes some of them in an order of its own, and has a finding for each constant that tells its value.

use std::fmt::Write;

use fastrand::Rng;

use crate::common::Project;

/// With no SDK a parse takes milliseconds.
const BARE_RUNTIME: &str = r#"#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; constexpr dim3(unsigned x) : x(x), y(1), z(1) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = 0);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = 0);
extern "C" int cudaLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
"#;

/// Every expression means something with this alone.
const BASE: &str = "#define PASTE(a, b) a##b
static __global__ void follow(int* p) { *p = 1; }
extern int on_host;
constexpr int f(...) { return 0; }
constexpr int n = 0, m = 1;
constexpr int twice(int x) { return 2 * x; }
struct Base {};
struct Late;
namespace lib {
struct S { constexpr operator int() const { return 0; } };
constexpr int g(...) { return 0; }
constexpr int f(char) { return 3; }
}
namespace app {}
constexpr int pick(const void*) { return 0; }
constexpr int pick(const Base*) { return 1; }
template <class T> struct trait { static constexpr int value = 0; };
template <class T> struct wrapped { static constexpr int value = trait<T>::value; };
template <class T> constexpr int variable = 0;
template <class T> constexpr int special() { return 0; }
template <class T> constexpr int call_g(T t) { return g(t); }
template <class T, class = void> struct has_k { static constexpr int value = 0; };
template <class T> struct has_k<T, decltype(void(k(T())))> { static constexpr int value = 1; };
int* made();
template <class T> int* make(T t) { return source(t); }
namespace lib { inline int* source(...) { return nullptr; } }
";

/// Each may stand once in a project.
const DEFINITIONS: &[&str] = &[
    "constexpr int f(int) { return 1; }",
    "constexpr int f(long) { return 2; }",
    "template <class T> constexpr int f(T*) { return 3; }",
    "namespace app { constexpr int f(short) { return 2; } }",
    "namespace app { constexpr int n = 2; }",
    "namespace app { enum { m = 3 }; }",
    "namespace app { using lib::f; }",
    "namespace lib { constexpr int g(S) { return 1; } }",
    "namespace lib { constexpr int k(S) { return 1; } }",
    "namespace lib { constexpr int operator+(S, int) { return 3; } }",
    "constexpr int operator-(lib::S, int) { return 2; }",
    "namespace lib { inline int* source(S) { return new int; } }",
    "inline int* made() { return new int; }",
    "struct Late : Base {};",
    "template <> struct trait<int> { static constexpr int value = 1; };",
    "template <class T> struct trait<T*> { static constexpr int value = 2; };",
    "template <> constexpr int variable<int> = 1;",
    "template <class T> constexpr int variable<T*> = 2;",
    "template <> constexpr int special<int>() { return 1; }",
    "using namespace lib;",
    "constexpr int clash = 1; constexpr int f(unsigned) { return clash; }",
    "constexpr int clash = 2;",
    "namespace app { using namespace lib; }",
];

const DIRECTIVES: &[&str] = &[
    "#undef A",
    "#undef A\n#define A 1",
    "#undef A\n#define A 2",
    "#ifndef A\n#define A 3\n#endif",
    "#ifndef B\n#define B A\n#endif",
    "#undef HAS_X\n#define HAS_X 1",
    "#undef n\n#define n m",
    "#undef pick\n#define pick(x) 2",
    "#pragma push_macro(\"A\")\n#undef A",
    "#pragma pop_macro(\"A\")",
    "#pragma pack(push, 1)",
    "#pragma pack(pop)",
    "#pragma pack(2)",
    "#pragma pack()",
    "#if __CUDA_ARCH__ >= 800\n#undef A\n#define A 2\n#endif",
];

const EXPRESSIONS: &[&str] = &[
    "f(1)",
    "f(1L)",
    "f('c')",
    "f((int*)0)",
    "::f(1)",
    "n",
    "m",
    "g(lib::S())",
    "lib::g(lib::S())",
    "call_g(lib::S())",
    "lib::S() + 1",
    "lib::S() - 0",
    "has_k<lib::S>::value",
    "pick((Late*)0)",
    "trait<int>::value",
    "trait<char*>::value",
    "wrapped<int>::value",
    "wrapped<char*>::value",
    "variable<int>",
    "variable<char*>",
    "special<int>()",
    "__COUNTER__",
];

const CONDITIONS: &[&str] = &[
    "A",
    "A == 2",
    "defined(A)",
    "B > 1",
    "PASTE(HAS_, X)",
    "__CUDA_ARCH__ >= 800",
    "__CUDA_ARCH__ > A * 400",
    "defined(__gfx90a__)",
    "defined(_GLIBCXX_VECTOR)",
];

/// Around an include: what comes before it, and what after.
const SURROUNDINGS: &[(&str, &str)] = &[
    ("#pragma pack(push, 1)\n", "#pragma pack(pop)\n"),
    ("#pragma clang force_cuda_host_device begin\n", "#pragma clang force_cuda_host_device end\n"),
    ("#pragma push_macro(\"A\")\n#undef A\n#define A 2\n", "#pragma pop_macro(\"A\")\n"),
    ("#ifndef HAS_X\n", "#endif\n"),
    ("extern \"C++\" {\n", "}\n"),
];

const COMMANDS: &[&str] = &[
    "clang++ -x hip --offload-arch=gfx90a",
    "clang++ -x hip --offload-arch=gfx90a",
    "clang++ -x hip --offload-arch=gfx908,gfx90a,gfx1100",
    "clang++ -x cuda --cuda-gpu-arch=sm_70,sm_80,sm_90",
];
const STANDARD_HEADERS: &[&str] = &["vector", "utility", "cstdint", "cassert"];

struct Generator<'a> {
    rng: &'a mut Rng,
    definitions: Vec<&'static str>,
    /// How often a piece of text may change the meaning of another, in a hundred.
    mischief: u32,
    has_sdk: bool,
    names: usize,
    /// For each header: the constants that it and the headers it always includes define.
    constants: Vec<Vec<String>>,
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn in_a_hundred(&mut self, times: u32) -> bool {
        self.rng.u32(..100) < times
    }

    /// Returns the constant's name.
    fn constant(&mut self, text: &mut String) -> String {
        self.names += 1;
        let name = format!("c{}", self.names);
        let (expression, condition) = (self.pick(EXPRESSIONS), self.pick(CONDITIONS));
        match self.rng.u32(..8) {
            0 | 1 => {
                writeln!(text, "#if {condition}\nconstexpr int {name} = 1;\n#else\nconstexpr int {name} = 0;\n#endif")
            }
            2 => writeln!(text, "struct {name}_t {{ char c; int i; }};\nconstexpr int {name} = sizeof({name}_t);"),
            3 | 4 => writeln!(
                text,
                "namespace app {{ constexpr int {name}_ = {expression}; }}\nconstexpr int {name} = app::{name}_;"
            ),
            6 => writeln!(text, "constexpr int {name}_f() {{ constexpr int a = twice(n) - twice(m) + ({expression}); return a + 2; }}\nconstexpr int {name} = {name}_f();"),
            5 => writeln!(
                text,
                "inline void {name}_f() {{ follow<<<1, 1>>>(make(lib::S())); }}\nconstexpr int {name} = 0;"
            ),
            _ => writeln!(text, "constexpr int {name} = {expression};"),
        }
        .unwrap();
        name
    }

    /// Returns the constants that the file is sure to have.
    fn body(&mut self, text: &mut String, includes: Vec<usize>) -> Vec<String> {
        let (mut includes, mut constants) = (includes, Vec::new());
        for _ in 0..self.rng.usize(1..4) + includes.len() {
            if self.in_a_hundred(self.mischief) {
                let definition = self.definitions.pop().filter(|_| self.rng.u32(..3) > 0);
                writeln!(text, "{}", definition.unwrap_or_else(|| self.pick(DIRECTIVES))).unwrap();
            }
            if self.has_sdk && self.in_a_hundred(20) {
                writeln!(text, "#include <{}>", self.pick(STANDARD_HEADERS)).unwrap();
            }
            let Some(header) = includes.pop() else {
                constants.push(self.constant(text));
                continue;
            };
            let (before, after) = if self.in_a_hundred(self.mischief / 4) { self.pick(SURROUNDINGS) } else { ("", "") };
            write!(text, "{before}#include <h{header}.h>\n{after}").unwrap();
            if !before.starts_with("#if") {
                constants.extend(self.constants[header].iter().cloned());
            }
        }
        constants.sort();
        constants.dedup();
        constants
    }

    fn some_headers(&mut self, times_in_a_hundred: u32) -> Vec<usize> {
        let mut headers: Vec<usize> =
            (0..self.constants.len()).filter(|_| self.in_a_hundred(times_in_a_hundred)).collect();
        self.rng.shuffle(&mut headers);
        headers
    }

    fn header(&mut self) -> String {
        let index = self.constants.len();
        let (mut text, end) = match self.rng.u32(..5) {
            0 | 1 => ("#pragma once\n".to_owned(), ""),
            2 | 3 => (format!("#ifndef H{index}\n#define H{index}\n"), "#endif\n"),
            // The preprocessor does not know this one for a guard, and enters the file each time.
            _ => (format!("#if !defined(H{index}) && 1\n#define H{index}\n"), "#endif\n"),
        };
        let includes = self.some_headers(25);
        let constants = self.body(&mut text, includes);
        self.constants.push(constants);
        text + end
    }

    fn unit(&mut self) -> String {
        let (mut text, includes) = (String::new(), self.some_headers(65));
        let mut constants = self.body(&mut text, includes);
        // Now and then it uses a header that it has not included.
        if self.in_a_hundred(3) {
            let header = self.rng.usize(..self.constants.len());
            constants.extend(self.constants[header].last().cloned());
        }
        for (index, name) in constants.iter().enumerate() {
            let which = format!("{name} % 4 == 0 ? &v0 : {name} % 4 == 1 ? &v1 : {name} % 4 == 2 ? &v2 : &v3");
            writeln!(text, "static void p{index}() {{ int v0, v1, v2, v3; follow<<<1, 1>>>({which}); }}").unwrap();
            writeln!(text, "static __attribute__((used)) auto* u{index} = p{index};").unwrap();
            writeln!(text, "__global__ void d{index}(int* p) {{ if constexpr ({name} % 2) *p = on_host; }}").unwrap();
        }
        match self.rng.u32(..4) {
            0 => text + "static __attribute__((used)) void last() { follow<<<1, 1>>>(made()); }\n",
            1 => text + "static __attribute__((used)) void last() { follow<<<1, 1>>>(make(lib::S())); }\n",
            _ => text,
        }
    }
}

/// One in twenty has the real SDK and the standard library.
pub fn project(seed: u64) -> Project {
    let rng = &mut Rng::with_seed(seed);
    let mut definitions = DEFINITIONS.to_vec();
    rng.shuffle(&mut definitions);
    let (mischief, has_sdk) = (rng.u32(10..70), seed % 20 == 19);
    let mut generator = Generator { rng, definitions, mischief, has_sdk, names: 0, constants: Vec::new() };
    let mut project = Project::new();
    let command = generator.pick(if has_sdk { &COMMANDS[..2] } else { COMMANDS });
    let (runtime, flag) = if has_sdk { ("#include <hip/hip_runtime.h>\n", "") } else { (BARE_RUNTIME, "-nogpuinc") };
    project.write("base.h", format!("{runtime}{BASE}"));
    for index in 0..generator.rng.usize(2..7) {
        let folder = if generator.in_a_hundred(20) { "library" } else { "include" };
        project.write(&format!("{folder}/h{index}.h"), generator.header());
    }
    for index in 0..generator.rng.usize(3..5) {
        let own_macro = if generator.in_a_hundred(15) { generator.pick(&["-DA=1", "-DHAS_X", "-DB=2"]) } else { "" };
        let command = format!("{command} -std=c++17 {flag} -include base.h -Iinclude -isystem library {own_macro}");
        project.unit(&format!("unit{index}.hip"), &command, generator.unit());
    }
    project
}
