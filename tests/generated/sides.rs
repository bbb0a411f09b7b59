//! Programs in which functions of every kind and target use one another.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Host,
    Device,
    Both,
}

/// `@` is the name, `$` the target's attributes and `#` an expression in `x`. The second text uses the first.
const SHAPES: &[(&str, &str)] = &[
    ("$ int @(int x) { return #; }", "@(x)"),
    ("$ inline int @(int x) { return #; }", "@(x)"),
    ("$ static int @(int x) { return #; }", "@(x)"),
    ("$ inline int @(int x) { return x > 0 ? @(x - 1) : #; }", "@(x)"),
    ("template <class T> $ int @(T x) { return #; }", "@(x)"),
    ("template <class T> $ auto @(T x) { return T(#); }", "int(@(long(x)))"),
    ("template <class T> $ int @(T x) { return #; }\ntemplate $ int @<short>(short);", "@(x)"),
    ("template <class T> $ int @(T x) { if constexpr (sizeof(T) == 1) return #; else return 0; }", "@(x)"),
    ("$ inline int @(int x) { auto f = [=] { return #; }; return f(); }", "@(x)"),
    ("$ inline int @(int x) { return [](auto x) { return #; }(x); }", "@(x)"),
    ("$ inline int @(int x) { auto f = [] $ (int x) { return #; }; return sizeof f; }", "@(x)"),
    ("struct @ { int v; $ @(int x) : v(#) {} };", "@(x).v"),
    ("struct @ { int x; $ ~@() { x = #; } };", "@{x}.x"),
    (
        "struct @ { int x = 0; $ @() {} $ @(const @& o) : x(o.x) { x = #; } };\nstruct @_holder { @ held; };\n$ inline int @_copy() { @_holder a; @_holder b = a; return b.held.x; }",
        "@_copy()",
    ),
    ("struct @ { int x; $ operator int() const { return #; } };", "(@{x} + 1)"),
    (
        "struct @ { $ @() {} $ virtual int get(int x) { return #; } };\n$ inline int @_use(int x) { @ o; @* p = &o; return p->get(x); }",
        "@_use(x)",
    ),
    (
        "template <class T> struct @ { $ static int used(T x) { return #; } $ int unused(T x) { return #; } };",
        "@<int>::used(x)",
    ),
    (
        "$ inline int @(int x) { return #; }\n$ inline int @_call(int x) { int (*p)(int) = @; return p(x); }",
        "@_call(x)",
    ),
];
const CONSTEXPR: (&str, &str) = ("constexpr int @(int x) { return x > 0 ? # : 0; }", "@(x)");

struct Generator<'a> {
    rng: &'a mut Rng,
    with_mistakes: bool,
    uses: Vec<(Target, String)>,
}

impl Generator<'_> {
    fn term(&mut self, from: Target) -> String {
        let Some((target, call)) = self.rng.choice(&self.uses) else { return "x".into() };
        let is_legal = *target == from || *target == Target::Both || (self.with_mistakes && self.rng.u8(..4) == 0);
        match self.rng.u8(..10) {
            0 => format!("int(sizeof({call}))"),
            1 => format!("decltype({call})(x)"),
            2 => format!("int(noexcept({call}))"),
            3 if is_legal => format!("(x ? {call} : 1)"),
            _ if is_legal => call.clone(),
            _ => "x".into(),
        }
    }

    fn expression(&mut self, from: Target) -> String {
        format!("({} + {})", self.term(from), self.term(from))
    }

    fn function(&mut self, index: usize) -> String {
        let targets =
            [(Target::Host, "__host__"), (Target::Device, "__device__"), (Target::Both, "__host__ __device__")];
        let (target, attributes) = self.rng.choice(targets).unwrap();
        let is_constexpr = target == Target::Both && self.rng.u8(..4) == 0;
        let (definition, call) = if is_constexpr { CONSTEXPR } else { *self.rng.choice(SHAPES).unwrap() };
        let name = format!("f{index}");
        let text = definition.replace('@', &name).replace('$', attributes).replace('#', &self.expression(target));
        self.uses.push((target, call.replace('@', &name)));
        text + "\n"
    }
}

pub fn program(rng: &mut Rng, with_mistakes: bool) -> String {
    let mut generator = Generator { rng, with_mistakes, uses: Vec::new() };
    let functions: String = (0..10).map(|index| generator.function(index)).collect();
    let [kernel, lambda] = [(); 2].map(|()| generator.expression(Target::Device));
    let host = generator.expression(Target::Host);
    format!(
        "{functions}__global__ void kernel(int* out, int x) {{ *out = {kernel}; }}
template <class F> __global__ void run(F f) {{ f(); }}
int entry(int* out, int x) {{
  run<<<1, 1>>>([=] __device__ {{ *out = {lambda}; }});
  return {host};
}}
"
    )
}
