//! The search for SDKs and for the C++ library.

use std::env::consts::ARCH;

use super::*;

impl Machine {
    fn install_hip(&self, root: &str) -> PathBuf {
        self.write(&format!("{root}/include/hip/hip_runtime.h"), "");
        let version = "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n";
        self.write(&format!("{root}/include/hip/hip_version.h"), version).parent().unwrap().to_owned()
    }

    fn install_cuda(&self, include: &str, version: u32) -> PathBuf {
        self.write(&format!("{include}/cuda_runtime.h"), "");
        self.write(&format!("{include}/crt/host_defines.h"), "");
        self.write(&format!("{include}/cuda.h"), &format!("#define CUDA_VERSION {version}\n"));
        self.root.join(include)
    }
}

#[test]
fn each_place_outranks_those_before() {
    let mut machine = Machine::new();
    let command = "$R/own/lib/llvm/bin/clang++ --rocm-path=flag -isystem listed/include a.hip";
    machine.set("ROCM_PATH", "$R/variable");
    machine.set("PATH", "$R/on-path/bin");
    machine.write("on-path/bin/hipcc", "");
    assert!(machine.unit(command).sdk_dirs.is_empty());
    for root in ["usr", "opt/rocm-6.2", "opt/rocm-6.10", "opt/rocm", "on-path", "variable", "own", "flag", "listed"] {
        let headers = machine.install_hip(root);
        assert_eq!(machine.unit(command).sdk_dirs, [headers], "{root}");
    }
    machine.install_hip("chosen");
    machine.options.rocm_path = Some("chosen".into());
    machine.assert_gives(command, "-isystem $R/chosen/include");
    machine.assert_gives(command, "-idirafter $R/listed/include");
}

#[test]
fn condas_layout_and_cuda_13_are_understood() {
    let machine = Machine::new();
    let include = format!("env/targets/{ARCH}-linux/include");
    let folder = machine.install_cuda(&include, 13010);
    machine.write(&format!("{include}/cccl/thrust/version.h"), "");
    let command = "env/bin/nvcc a.cu";
    let unit = machine.unit(command);
    assert_eq!((unit.sdk_dirs, unit.architectures), (vec![folder], strings("sm_75")));
    machine.assert_gives(command, &format!("-isystem $R/{include} -isystem $R/{include}/cccl"));
    machine.assert_gives(command, "-I /hipcheck-builtin/cuda_13");
    machine.assert_gives(command, "-target-sdk-version=12.9 -D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=1");
}

#[test]
fn plain_cxx_gets_an_sdk_only_from_a_compiler_that_adds_it() {
    let machine = Machine::new();
    let folder = machine.install_cuda("usr/local/cuda/include", 12040);
    machine.assert_gives("nvcc a.cpp", "-isystem $R/usr/local/cuda/include");
    assert!(!machine.line("g++ a.cpp").contains("cuda/include"));
    assert_eq!(machine.unit("g++ -Iusr/local/cuda/include a.cpp").sdk_dirs, [folder]);
}

#[test]
fn the_users_choice_is_checked_and_may_be_none() {
    let mut machine = Machine::new();
    let folder = machine.install_cuda("opt/cuda/include", 12040);
    let sdks = machine.translator().unwrap().sdks();
    let described: Vec<_> = sdks.iter().map(|sdk| (format!("{} {}", sdk.vendor, sdk.version), &sdk.folder)).collect();
    assert_eq!(described, [("CUDA 12.4".to_owned(), &folder)]);

    machine.options.cuda_path = Some("none".into());
    assert!(machine.unit("nvcc -Iopt/cuda/include a.cu").sdk_dirs.is_empty());
    machine.assert_gives("nvcc a.cu", "-isystem /hipcheck-builtin/cuda");

    machine.options.cuda_path = Some("usr".into());
    assert!(machine.translator().err().unwrap().to_string().starts_with("--cuda-path=usr holds no CUDA headers"));
}

#[test]
fn the_host_compiler_chooses_the_cxx_library() {
    let machine = Machine::new();
    let install = |version| format!("usr/lib/gcc/{ARCH}-linux-gnu/{version}");
    for version in [9, 12, 13] {
        machine.write(&format!("{}/crtbegin.o", install(version)), "");
    }
    machine.write("usr/include/c++/9/vector", "");
    machine.write("usr/include/c++/12/vector", "");
    machine.assert_gives("nvcc -ccbin $R/usr/bin/g++-9 a.cu", &format!("--gcc-install-dir=$R/{}", install(9)));
    machine.assert_gives("hipcc a.hip", &format!("--gcc-install-dir=$R/{}", install(12)));
    assert!(!machine.line("hipcc --gcc-toolchain=usr a.hip").contains("--gcc-install-dir"));
}

#[test]
fn a_source_may_bring_its_own_runtime() {
    let machine = Machine::new();
    assert!(machine.line("clang++ a.hip").contains("prelude"));
    assert!(!machine.line("clang++ -nogpuinc a.hip").contains("prelude"));
}

#[test]
fn sets_of_architectures_follow_the_sdk() {
    let cases = [
        (11070, "native", "sm_80"),
        (11070, "all-major", "sm_35 sm_50 sm_60 sm_70 sm_80"),
        (12040, "all-major", "sm_50 sm_60 sm_70 sm_80 sm_90"),
        (13000, "all-major", "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120"),
        (13000, "native", "sm_90"),
    ];
    let machine = Machine::new();
    for (version, set, members) in cases {
        machine.install_cuda("opt/cuda/include", version);
        assert_eq!(machine.unit(&format!("nvcc -arch={set} a.cu")).architectures, strings(members), "{version} {set}");
    }
}

#[test]
fn the_wavefront_macros_end_with_rocm_7() {
    let machine = Machine::new();
    machine.install_hip("opt/rocm");
    machine.assert_gives("hipcc a.hip", "-D__AMDGCN_WAVEFRONT_SIZE__=64");
    machine.write("opt/rocm/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 7\n#define HIP_VERSION_MINOR 0\n");
    assert!(!machine.line("hipcc a.hip").contains("WAVEFRONT"));
}
