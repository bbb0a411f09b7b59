//! What merging architectures assumes of the SDKs.

mod common;

use std::collections::BTreeSet;
use std::process::Command;

use common::{Run, clang, tools};
use hipcheck::sharing::varies_with_architecture;

fn macros(flags: &str, headers: &[&str]) -> BTreeSet<String> {
    let mut command = Command::new(clang());
    command.args(["-E", "-dM", "-std=c++17", "--cuda-device-only", "-nogpulib", "-Wno-everything"]);
    command.arg(format!("--cuda-path={}", tools().display())).args(flags.split(' '));
    command.arg("-isystem").arg(tools().join(format!("targets/{}-linux/include", std::env::consts::ARCH)));
    // Every pass of a unit is given the same list.
    command.arg("-U__CUDA_ARCH_LIST__");
    command.args(headers.iter().flat_map(|header| ["-include", header])).arg("/dev/null");
    Run::of(&mut command).expect(0).out.lines().map(str::to_owned).collect()
}

#[test]
fn every_macro_that_varies_with_the_architecture_is_known_to() {
    let cuda = ["cuda_fp16.h", "cuda_bf16.h", "cooperative_groups.h", "mma.h"];
    let hip = ["hip/hip_runtime.h", "hip/hip_fp16.h"];
    let toolchains = [
        ("-x cuda --cuda-gpu-arch=", &cuda[..], ["sm_60", "sm_80", "sm_90a"]),
        ("-x hip -D__AMDGCN_WAVEFRONT_SIZE=64 --offload-arch=", &hip[..], ["gfx90a", "gfx942", "gfx1100"]),
    ];
    for (flags, headers, architectures) in toolchains {
        let [first, second, third] = architectures.map(|name| macros(&format!("{flags}{name}"), headers));
        let differing = first.symmetric_difference(&second).chain(second.symmetric_difference(&third));
        let names: BTreeSet<&str> = differing.map(|line| line.split([' ', '(']).nth(1).unwrap()).collect();
        assert!(names.len() > 2);
        let unknown: Vec<_> = names.into_iter().filter(|name| !varies_with_architecture(name)).collect();
        assert!(unknown.is_empty(), "{unknown:?}");
    }
}
