//! Checks that time and memory grow no faster than the input; `docs/performance.md` has the method.
//!
//! usage: cargo bench --bench scaling

use std::error::Error;
use std::fs;
use std::process::{Command, ExitCode, Stdio};

use tempfile::TempDir;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// For ten times the size.
const MAX_GROWTH: f64 = 15.0;
const RUNS: usize = 7;
/// A smaller excess over an empty unit is within the noise of a run, and is counted as this much.
const NOISE: Cost = Cost { seconds: 0.004, megabytes: 4.0 };

/// An SDK's headers would take longer than most of the shapes, and drown them in noise.
const PRELUDE: &str = r#"#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; constexpr dim3(unsigned x) : x(x), y(1), z(1) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = nullptr);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
extern "C" void* malloc(unsigned long);
template <class T> int hipMalloc(T**, unsigned long);
__global__ void k(float* p) { *p = 1; }
"#;
const HOST: &str = "(float*)malloc(4)";

/// Its name, its larger size, and its text for a size. Each has a mistake.
type Shape = (&'static str, usize, fn(usize) -> String);

const SHAPES: [Shape; 8] = [
    ("loops", 3000, |n| before_mistake(&each(n, |_| "for (int i = 0; i < c; i++) k<<<1, 1>>>(d + i);".into()))),
    ("switch", 3000, |n| {
        before_mistake(&format!("switch (c) {{ {} }}", each(n, |i| format!("case {i}: k<<<1, 1>>>(d + {i}); break;"))))
    }),
    ("nested-loops", 20, |n| {
        let heads =
            each(n, |i| format!("for (int i{i} = 0; i{i} < c; i{i}++) {{ float* q{i} = d + i{i}; d = q{i} + 1;"));
        before_mistake(&format!("{heads} k<<<1, 1>>>(d); {}", "}".repeat(n)))
    }),
    ("call-depth", 3000, |n| {
        let chain = each(n, |i| format!("void f{}(float* p) {{ f{i}(p); }}", i + 1));
        format!("void f0(float* p) {{ k<<<1, 1>>>(p); }}\n{chain}void m() {{ f{n}({HOST}); }}")
    }),
    ("arguments", 500, |n| {
        let (parameters, uses) = (each(n - 1, |i| format!("float* a{i},")), each(n - 1, |i| format!("*a{i} = 1;")));
        let launch = format!("g<<<1, 1>>>({}{HOST});", "d, ".repeat(n - 1));
        format!("__global__ void g({parameters} float* last) {{ {uses} *last = 1; }}\nvoid m(float* d) {{ {launch} }}")
    }),
    ("globals", 500, |n| {
        let (globals, calls) =
            (each(n, |i| format!("float* g{i};")), each(n, |i| format!("(void)hipMalloc(&g{i}, 4);")));
        format!("{globals}void init() {{ {calls} }}\nint main() {{ init(); return *g0; }}")
    }),
    ("layouts", 3000, |n| {
        each(n, |i| {
            let class = format!("struct S{i} {{ int a;\n#ifdef __HIP_DEVICE_COMPILE__\nint b;\n#endif\nint c; }};");
            let kernel = format!("__global__ void g{i}(S{i} s, int* o) {{ *o = s.c; }}");
            format!("{class}\n{kernel}\nvoid f{i}(int* o) {{ g{i}<<<1, 1>>>(S{i}{{}}, o); }}")
        })
    }),
    ("launches", 3000, |n| each(n, |i| format!("void f{i}() {{ k<<<1, 1>>>({HOST}); }}"))),
];

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn before_mistake(code: &str) -> String {
    format!("void m(int c, float* d) {{ float* p = {HOST};\n{code}\nk<<<1, 1>>>(p); }}")
}

#[derive(Clone, Copy)]
struct Cost {
    /// Of CPU time, in all processes.
    seconds: f64,
    /// The peak of the largest process.
    megabytes: f64,
}

/// The least of several runs, which must end with this status.
fn cost(source: &str, status: i32) -> Outcome<Cost> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("a.hip"), format!("{PRELUDE}{source}\n"))?;
    let mut least = Cost { seconds: f64::MAX, megabytes: f64::MAX };
    for _ in 0..RUNS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hipcheck"));
        command.args(["--no-cache", "a.hip", "--", "-x", "hip", "-nogpuinc", "--offload-arch=gfx90a"]);
        let child = command.current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let used = wait4::Wait4::wait4(&mut child?)?;
        if used.status.code() != Some(status) {
            return Err(format!("{} where {status} was expected", used.status).into());
        }
        least.seconds = least.seconds.min((used.rusage.utime + used.rusage.stime).as_secs_f64());
        least.megabytes = least.megabytes.min(used.rusage.maxrss as f64 / 1e6);
    }
    Ok(least)
}

fn main() -> Outcome<ExitCode> {
    let empty = cost("", 0)?;
    println!("An empty unit takes {:.3} s and {:.0} MB. Above that:\n", empty.seconds, empty.megabytes);
    println!("| Shape | Sizes | CPU time | Growth | Memory | Growth |\n|---|---|---|---|---|---|");
    let mut is_linear = true;
    for (name, size, text) in SHAPES {
        let excess = |size| -> Outcome<Cost> {
            let Cost { seconds, megabytes } =
                cost(&text(size), 1).map_err(|error| format!("{name} {size}: {error}"))?;
            Ok(Cost { seconds: seconds - empty.seconds, megabytes: megabytes - empty.megabytes })
        };
        let (small, large) = (excess(size / 10)?, excess(size)?);
        let time_growth = large.seconds.max(NOISE.seconds) / small.seconds.max(NOISE.seconds);
        let memory_growth = large.megabytes.max(NOISE.megabytes) / small.megabytes.max(NOISE.megabytes);
        println!(
            "| {name} | {}, {size} | {:.3} s, {:.3} s | {time_growth:.1}x | {:.0} MB, {:.0} MB | {memory_growth:.1}x |",
            size / 10,
            small.seconds,
            large.seconds,
            small.megabytes,
            large.megabytes
        );
        is_linear &= time_growth.max(memory_growth) <= MAX_GROWTH;
    }
    Ok(if is_linear { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
