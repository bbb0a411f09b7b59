//! Clang itself must accept the arguments and the built-in headers.

use std::process::Command;

use super::*;

/// What Clang says while it generates IR for every pass, with the virtual files written out on `machine`.
fn messages(machine: &Machine, unit: &Unit) -> String {
    for (path, text) in virtual_files() {
        machine.write(&path.replace(VIRTUAL_ROOT, "virtual"), text);
    }
    let clang = resource_dir().expect("Clang 22 is installed").ancestors().nth(3).unwrap().join("bin/clang++");
    let mut messages = String::new();
    for pass in unit.passes() {
        let arguments = unit.arguments(&pass).into_iter().filter(|argument| argument != "-fsyntax-only");
        let output = Command::new(&clang)
            .args(arguments.map(|argument| argument.replace(VIRTUAL_ROOT, &machine.with_root("$R/virtual"))))
            .args(["-S", "-emit-llvm", "-o", "-"])
            .arg(&unit.file)
            .output()
            .unwrap();
        assert_eq!(output.status.success(), output.stderr.is_empty());
        messages += &String::from_utf8_lossy(&output.stderr);
    }
    messages
}

const PROGRAM: &str = r#"
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

__constant__ float scale;
__managed__ int total;

template <class T, int N> __global__ void __launch_bounds__(N) reduce(T *values) {
  __shared__ T tile[N];
  tile[threadIdx.x] = values[blockIdx.x * blockDim.x] * make_float2(scale, 1).x;
  __syncthreads();
  assert(warpSize >= 32);
  atomicAdd(values, sqrtf(tile[0]) + std::sin(1.0) + min(1u, 2u) + std::max(1, total) + __popc(3));
  printf("%p\n", new int);
  free(malloc(4));
}

int main() {
  std::vector<float> host(4);
  float *device;
  API(Malloc)(&device, 4);
  API(MemcpyToSymbol)(scale, host.data(), 4);
  reduce<float, 4><<<1, dim3(2, 2)>>>(device);
#ifdef __HIP__
  hipLaunchKernelGGL(HIP_KERNEL_NAME(reduce<float, 4>), 1, 4, 0, 0, device);
#else
  total = min(total, 2) + max(1.0f, 2.0);
#endif
  return API(DeviceSynchronize)() != API(Success);
}
"#;

#[test]
fn the_built_in_headers_serve_both_languages() {
    let machine = Machine::new();
    machine.write("a.hip", &format!("#include <hip/hip_runtime.h>\n#define API(name) hip##name{PROGRAM}"));
    machine.write("a.cu", &format!("#define API(name) cuda##name{PROGRAM}"));
    machine.write("a.cpp", "#include <hip/hip_runtime.h>\nvoid release(void *memory) { hipFree(memory); }");
    for command in
        ["hipcc -O0 --offload-arch=gfx1100 a.hip", "nvcc -arch=sm_80 a.cu", "g++ -D__HIP_PLATFORM_AMD__ a.cpp"]
    {
        assert_eq!(messages(&machine, &machine.unit(command)), "");
    }
}

#[test]
fn a_precompiled_header_beside_a_forced_include_is_not_loaded() {
    let machine = Machine::new();
    machine.write("first.h", "int first;");
    machine.write("first.h.pch", "not a precompiled header");
    machine.write("a.cpp", "int second = first;");
    assert_eq!(messages(&machine, &machine.unit("clang++ -include first.h a.cpp")), "");
}

#[test]
fn the_examples_need_no_sdk_and_have_no_other_mistakes() {
    let machine = Machine::new();
    for (example, mistakes) in [("cmake-hip", 0), ("nvcc-response-file", 0), ("parallel-for", 1)] {
        let database = Database::load(examples().join(example)).unwrap();
        let options = Options { rocm_path: Some("none".into()), cuda_path: Some("none".into()), ..Options::default() };
        let translator = Translator::with_environment(&options, machine.environment.clone()).unwrap();
        assert!(!database.entries().is_empty());
        for entry in database.entries() {
            let messages = messages(&machine, &translator.unit(entry).unwrap().unwrap());
            let errors: Vec<_> = messages.lines().filter(|line| line.contains("error:")).collect();
            assert_eq!(errors.len(), mistakes, "{messages}");
            assert!(errors.iter().all(|error| error.contains("'value' by reference")), "{messages}");
        }
    }
}
