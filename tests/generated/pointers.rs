//! Programs that allocate two blocks, shuffle the pointers, and use one of them on one side.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Memory {
    Host,
    Device,
    Shared,
}

const ALLOCATIONS: &[(Memory, &str)] = &[
    (Memory::Host, "int @_stack[4] = {}; int* @ = @_stack;"),
    (Memory::Host, "int* @ = new int[4]();"),
    (Memory::Host, "int* @ = static_cast<int*>(malloc(16));"),
    (Memory::Device, "int* @ = nullptr; (void)hipMalloc(&@, 16);"),
    (Memory::Device, "int* @ = on_device<int>();"),
    (Memory::Shared, "int* @ = nullptr; (void)hipMallocManaged(&@, 16);"),
    (Memory::Shared, "int* @ = nullptr; (void)hipHostMalloc(&@, 16);"),
];

/// Each makes `@` point where `#` does. `%` is the other pointer, which is there to mislead.
const MOVES: &[&str] = &[
    "@ = #;",
    "@ = same(#);",
    "@ = second(%, #);",
    "assign(&@, #);",
    "@ = static_cast<int*>(static_cast<void*>(#));",
    "{ Pair pair{%, #}; Pair copy = pair; @ = copy.second; }",
    "{ Box box(%); box.set(#); @ = box.get(); }",
    "{ int* array[2] = {%, #}; @ = array[1]; }",
    "{ int* kept = #; int*& alias = @; alias = %; alias = kept; }",
    "@ = [=] { return #; }();",
    "[&] { @ = #; }();",
    "@ = recursive(#, 3);",
];

const DEVICE_USES: &[&str] = &[
    "store<<<1, 1>>>(a);",
    "hipLaunchKernelGGL(store, 1, 1, 0, 0, a);",
    "wrapper([=] __device__ { *a = b != nullptr; });",
    "store_first<<<1, 1>>>(Pair{a, b});",
    "void* arguments[] = {&a}; (void)hipLaunchKernel(reinterpret_cast<const void*>(store), 1, 1, arguments, 0, 0);",
];
const HOST_USES: &[&str] = &["*a = 1;", "a[1] += b != nullptr;", "store_here(a);"];

const HELPERS: &str = "struct Pair { int* first; int* second; };
class Box { int* held; public: explicit Box(int* p) : held(p) {} void set(int* p) { held = p; } int* get() const { return held; } };
template <class T> T* on_device() { void* p = nullptr; (void)hipMalloc(&p, 16); return static_cast<T*>(p); }
template <class T> T same(T value) { return value; }
inline int* second(int*, int* p) { return p; }
inline int* recursive(int* p, int n) { return n ? recursive(p, n - 1) : p; }
inline void assign(int** to, int* from) { *to = from; }
inline void exchange(int*& a, int*& b) { int* kept = a; a = b; b = kept; }
inline void store_here(int* p) { *p = 1; }
__global__ void store(int* p) { *p = 1; }
__global__ void store_first(Pair pair) { *pair.first = 1; }
template <class F> __global__ void run(F f) { f(); }
template <class F> void wrapper(F f) { run<<<1, 1>>>(f); }
";

pub fn program(rng: &mut Rng) -> String {
    let names = ["a", "b"];
    let allocations = names.map(|_| *rng.choice(ALLOCATIONS).unwrap());
    let mut memory = allocations.map(|(memory, _)| memory);
    let mut lines: Vec<String> =
        allocations.iter().zip(names).map(|((_, text), name)| text.replace('@', name)).collect();
    for _ in 0..rng.u8(1..5) {
        let (to, from) = (rng.usize(..2), rng.usize(..2));
        if rng.u8(..4) == 0 {
            memory.swap(0, 1);
            lines.push("exchange(a, b);".into());
        } else {
            memory[to] = memory[from];
            let text = rng.choice(MOVES).unwrap();
            lines.push(text.replace('@', names[to]).replace('#', names[from]).replace('%', names[1 - from]));
        }
    }
    let (uses, unreachable) = if rng.bool() { (DEVICE_USES, Memory::Host) } else { (HOST_USES, Memory::Device) };
    lines.push(format!("{}{}", rng.choice(uses).unwrap(), if memory[0] == unreachable { " // BUG" } else { "" }));
    format!("{HELPERS}void entry() {{\n  {}\n}}\n", lines.join("\n  "))
}
