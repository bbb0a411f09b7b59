//! What each compiler's commands become.

use super::*;

#[test]
fn the_language_follows_from_compiler_flags_and_file() {
    use Language::*;
    let cases = [
        ("nvcc -c a.cu", Some((Cuda, true))),
        ("nvcc -x cu -c a.cpp", Some((Cuda, true))),
        ("nvcc --x=cu -Xcompiler -xc++ a.cpp", Some((Cuda, true))),
        ("nvcc -c a.cpp", Some((Cxx, false))),
        ("nvcc -dlink a.cu", None),
        ("nvcc_wrapper -c a.cpp", Some((Cuda, true))),
        ("nvcc_wrapper --host-only -c a.cpp", Some((Cxx, false))),
        ("/usr/bin/g++ -DKOKKOS_DEPENDENCE -extended-lambda -arch=sm_80 a.cpp", Some((Cuda, true))),
        ("kokkos_launch_compiler nvcc_wrapper g++ g++ -DKOKKOS_DEPENDENCE a.cpp", Some((Cuda, true))),
        ("kokkos_launch_compiler nvcc_wrapper g++ g++ a.cpp", Some((Cxx, false))),
        ("crosstool_wrapper -x cuda -nvcc_options=relaxed-constexpr a.cc", Some((Cuda, true))),
        ("env -u X A=/b ccache sccache /opt/nvcc a.cu", Some((Cuda, true))),
        ("cmake -E env A=b distcc hipcc a.cpp", Some((Hip, false))),
        ("/usr/lib/ccache/g++ a.cc", Some((Cxx, false))),
        ("hipcc -c a.cu", Some((Hip, false))),
        ("hipcc -c a.c", None),
        ("HIP_COMPILE_CXX_AS_HIP=0 hipcc a.cpp", Some((Cxx, false))),
        ("hipcc -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa a.cpp", Some((Cxx, false))),
        ("hipcc -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa a.hip", Some((Hip, false))),
        ("c++ --offload-arch=native a.hip", Some((Hip, false))),
        ("HIP_PLATFORM=nvidia hipcc a.hip", Some((Cuda, true))),
        ("amdclang++ -D__HIP_PLATFORM_AMD__ a.cpp", Some((Cxx, false))),
        ("amdclang++ -o a.cpp -x hip a.cpp", Some((Hip, false))),
        ("clang++ -x hip a.cpp -x none a.cpp", Some((Hip, false))),
        ("clang++-19 a.cu", Some((Cuda, false))),
        ("clang++ -x cu a.cpp", Some((Cuda, false))),
        ("CC -x hip a.cpp", Some((Hip, false))),
        ("OMPI_CXX=/k/nvcc_wrapper mpicxx a.cpp", Some((Cuda, true))),
        ("icpx a.cpp", Some((Cxx, false))),
        ("nvc++ a.cpp", Some((Cxx, false))),
        ("clang -cc1 -x hip a.hip", None),
        ("gfortran a.f90", None),
        ("g++ -x c++-header cmake_pch.hxx.cxx", None),
        ("clang++ -x cuda a.cuh", None),
        ("gcc -D__CUDA_ARCH_LIST__=520 -D__NVCC__ -E -x c++ a.cu", None),
    ];
    let machine = Machine::new();
    for (command, expected) in cases {
        let unit = machine.translate(command).unwrap();
        assert_eq!(unit.map(|unit| (unit.language, unit.compiler != Compiler::Clang)), expected, "{command}");
    }
}

#[test]
fn flags_are_translated() {
    let cases = [
        (r"nvcc -DA=1,B=2 '-DL=1\,2' --define-macro C -UD,E a.cu", "-DA=1 -DB=2 -DL=1,2 -DC -UD -UE"),
        (r#"nvcc -DQ=\"a,b\" -DL=1,2 -DZ a.cu"#, r#"-DQ="a,b" -DL=1 -DZ"#),
        ("nvcc_wrapper -DL=1,2 a.cpp", "-DL=1,2"),
        ("nvcc -Ia,b --include-path=c -I d a.cu", "-I $R/a -I $R/b -I $R/c -I $R/d"),
        ("nvcc -isystem=/a '-isystem=../inc dir' a.cu", "-isystem /a -isystem $R/../inc dir"),
        ("nvcc -include /a,/b a.cu", "-Xclang -include -Xclang /a -Xclang -include -Xclang /b"),
        ("nvcc -std c++20 -O 2 -noeh -ftemplate-depth 9 a.cu", "-std=c++20 -O2 -fno-exceptions -ftemplate-depth=9"),
        ("nvcc_wrapper -std=gnu++17 -fno-rtti a.cpp", "-std=c++17 -fno-rtti"),
        ("nvcc -rdc=true a.cu", "-fgpu-rdc"),
        ("nvcc -dc a.cu", "-D__CUDACC_RDC__"),
        ("nvcc --expt-extended-lambda a.cu", "-D__CUDACC_EXTENDED_LAMBDA__"),
        ("nvcc -expt-relaxed-constexpr a.cu", "-D__CUDACC_RELAXED_CONSTEXPR__"),
        ("nvcc -default-stream per-thread a.cu", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"),
        ("nvcc -G -ewp a.cu", "-D__CUDACC_DEBUG__ -D__CUDACC_EWP__"),
        ("nvcc -Xcompiler '-fPIC -Wall,-fopenmp' a.cu", "-fPIC -fopenmp"),
        ("nvcc -Xcompiler=-fopenmp a.cu", "-D_OPENMP=201511"),
        ("nvcc -Xcompiler -isystem -Xcompiler /a a.cu", "-isystem /a"),
        ("NVCC_PREPEND_FLAGS=-DA NVCC_APPEND_FLAGS=-DC nvcc -DB a.cu", "-DA -DB -DC"),
        ("nvcc -gencode arch=compute_90,code=sm_90 -arch sm_70 a.cu", "-D__CUDA_ARCH_LIST__=700,900"),
        ("HIPCC_COMPILE_FLAGS_APPEND=-DB hipcc -DA a.cpp", "-DA -DB"),
        ("hipcc a.cpp", "-O3"),
        ("hipcc --offload-arch=gfx1100 a.cpp", "-D__AMDGCN_WAVEFRONT_SIZE=32 -D__AMDGCN_WAVEFRONT_SIZE__=32"),
        ("hipcc --offload-arch=gfx1100 -mwavefrontsize64 a.cpp", "-D__AMDGCN_WAVEFRONT_SIZE=64"),
        (
            "hipcc -fgpu-default-stream=per-thread -fgpu-defer-diag a.cpp",
            "-fgpu-default-stream=per-thread -fgpu-defer-diag",
        ),
        ("hipcc -foffload-implicit-host-device-templates a.hip", "-foffload-implicit-host-device-templates"),
        ("clang++ -Xarch_device -DA a.hip", "-Xarch_device -DA"),
        ("g++ -Wp,-DA,-MD,x.d -Xpreprocessor -D -Xpreprocessor B a.cpp", "-DA -DB"),
        ("g++ -iquote q -idirafter z a.cpp", "-iquote $R/q -idirafter $R/z"),
        ("g++ --include-directory-after=y --include-directory-after z a.cpp", "-idirafter $R/y -idirafter $R/z"),
        ("clang++ -cxx-isystem z -isystem y a.cpp", "-isystem $R/y -isystem $R/z"),
        ("hipcc -Xarch_device -mwavefrontsize64 a.hip", "-Xarch_device -mwavefrontsize64"),
        ("hipcc --offload-arch=gfx1100 -Xarch_device -mwavefrontsize64 a.hip", "-D__AMDGCN_WAVEFRONT_SIZE=64"),
        ("hipcc --offload-arch=gfx1100 -Xarch_host -mwavefrontsize64 a.hip", "-D__AMDGCN_WAVEFRONT_SIZE=32"),
        ("g++ -Ofast -fopenmp=libgomp a.cpp", "-O3 -ffast-math -fopenmp"),
        ("g++ -include cstdint a.cpp", "-Xclang -include -Xclang cstdint"),
    ];
    let machine = Machine::new();
    for (command, arguments) in cases {
        machine.assert_gives(command, arguments);
    }
}

#[test]
fn flags_without_meaning_leave_no_trace() {
    let cases = [
        ("nvcc", "-o x.o -objtemp -use_fast_math -lineinfo -dlto -t 4 -odir x -MD -MT x.o -MF x.d -MQ x -lm -m64"),
        ("nvcc", "-Werror all-warnings -diag-suppress 177 -Xptxas -O3 -Xcudafe -DX -Xfatbin=-compress-all"),
        ("nvcc", "-code sm_80 -rdc=false -dw -default-stream legacy -forward-unknown-to-host-compiler -Ofc max"),
        ("hipcc", "-mllvm -O1 -parallel-jobs=4 -famd-opt --genco -mcode-object-version=3 --hip-link -Wall"),
        ("hipcc", "-munsafe-fp-atomics --offload-compress --hip-device-lib-path=/x --rocm-path=/absent"),
        ("clang++", "-fconcepts -fmodules-ts -fmodule-mapper=x -fabi-version=9 -foffload=x -march=power9 -std=c17"),
        ("clang++", "-fopenmp-targets=amdgcn --sysroot=/absent -Xclang -include-pch -Xclang x.pch -g"),
    ];
    let machine = Machine::new();
    for (compiler, flags) in cases {
        let plain = machine.unit(&format!("{compiler} a.cu"));
        assert_eq!(machine.unit(&format!("{compiler} {flags} a.cu")), plain, "{flags}");
    }
}

#[test]
fn architectures_are_clangs_and_oldest_first() {
    let cases = [
        (
            "nvcc --generate-code=arch=compute_100,code=[compute_100,sm_100] -gencode arch=compute_80,code=sm_86",
            "sm_80 sm_100",
        ),
        ("nvcc -gencode=arch=compute_90a,code=lto_90a --gpu-architecture compute_90", "sm_90 sm_90a"),
        ("nvcc -arch=sm_100f", "sm_100"),
        ("nvcc -arch=sm_130", "sm_121"),
        ("nvcc -gencode ' arch=compute_80,code=sm_80' -gencode 'code=sm_90, arch=compute_90'", "sm_80 sm_90"),
        ("nvcc -arch=native", "sm_90"),
        ("nvcc -arch=all-major -gencode arch=compute_86", "sm_50 sm_60 sm_70 sm_80 sm_86 sm_90 sm_100 sm_120"),
        ("nvcc -arch=all -arch=sm_80", "sm_80"),
        ("nvcc -arch=sm_80 -arch=native", "sm_90"),
        ("clang++ --offload-arch=native", "sm_90"),
        ("hipcc --offload-arch=native,gfx1100", "gfx942 gfx1100"),
        ("hipcc --offload-arch=native --no-offload-arch=all", "gfx906"),
        ("nvcc_wrapper", "sm_70"),
        ("hipcc --offload-arch=gfx1100,gfx90a:xnack- --offload-arch=gfx90a:xnack+", "gfx90a gfx1100"),
        ("hipcc --amdgpu-target=gfx940 --offload-arch=gfx941 --cuda-gpu-arch=gfx11-generic", "gfx942 gfx11-generic"),
        ("hipcc --offload-arch=gfx908,gfx90a --no-offload-arch=gfx908", "gfx90a"),
        ("hipcc --offload-arch=amdgcnspirv", "gfx906"),
    ];
    let machine = Machine::new();
    for (command, architectures) in cases {
        assert_eq!(machine.unit(&format!("{command} a.cu")).architectures, strings(architectures), "{command}");
    }
    let repeated = machine.unit("nvcc -arch=sm_80 -gencode arch=compute_70,code=sm_70 -arch=sm_90 a.cu");
    assert_eq!(repeated.architectures, ["sm_70", "sm_90"]);
}

#[test]
fn memory_is_unified_where_every_target_of_a_processor_says_so() {
    let cases = [
        ("gfx942:sramecc+:xnack+", "gfx942"),
        ("gfx942:xnack-", ""),
        ("gfx942:xnack+,gfx1100,gfx90a", "gfx942"),
        ("gfx90a:xnack+,gfx942:xnack+,gfx90a:xnack-", "gfx942"),
        ("gfx90a:sramecc+:xnack+,gfx90a:sramecc-:xnack+", "gfx90a"),
    ];
    let machine = Machine::new();
    for (targets, unified) in cases {
        let unit = machine.unit(&format!("hipcc --offload-arch={targets} a.hip"));
        assert_eq!(unit.unified_memory, strings(unified), "{targets}");
    }
}

#[test]
fn the_users_architectures_replace_those_of_the_same_vendor() {
    let mut machine = Machine::new();
    machine.options.architectures = strings("sm_90");
    assert_eq!(machine.unit("nvcc -arch=sm_80 a.cu").passes(), [PassId::Host, PassId::Device("sm_90".into())]);
    assert_eq!(machine.unit("hipcc --offload-arch=gfx90a a.hip").architectures, ["gfx90a"]);
    machine.options.architectures = strings("volta");
    assert!(matches!(machine.translator(), Err(Error::UnknownArchitecture(_))));
}

#[test]
fn what_cannot_be_checked_says_why() {
    let cases = [
        ("mycc -c a.cu", "`mycc` is not a HIP or CUDA compiler"),
        ("g++ -c a.hip", "`g++` is not a HIP or CUDA compiler"),
        ("nvc++ -stdpar=gpu a.cpp", "nvc++ -stdpar=gpu"),
        ("nvcc --options-file gone.rsp a.cu", "gone.rsp cannot be read"),
        ("nvcc '-DA a.cu", "unclosed quote"),
    ];
    for (command, cause) in cases {
        let failure = Machine::new().translate(command).unwrap_err();
        assert!(failure.cause.contains(cause), "{command}: {}", failure.cause);
    }
}

#[test]
fn response_files_nest_relative_to_the_working_directory() {
    let machine = Machine::new();
    machine.write("sub/outer.rsp", "\u{feff}-I\"/a b\"\r\n-optf inner.rsp\r\n");
    machine.write("inner.rsp", "-I/c");
    machine.assert_gives("nvcc --options-file=sub/outer.rsp -I/d a.cu", "-I /a b -I /c -I /d");
    machine.assert_gives("clang++ @inner.rsp a.hip", "-I /c");
}

#[test]
fn a_precompiled_header_becomes_its_source() {
    let machine = Machine::new();
    let header = machine.write("inc/pch.hxx", "");
    let by_clang = "clang++ -Xclang -include-pch -Xclang pch.pch -Xclang -include -Xclang inc/pch.hxx a.cpp";
    for command in [by_clang, "g++ -Winvalid-pch -include pch.hxx -Iinc a.cpp"] {
        assert_eq!(machine.unit(command).forced_includes, std::slice::from_ref(&header), "{command}");
    }
}

#[test]
fn wrappers_that_hide_flags_are_named() {
    let machine = Machine::new();
    assert_eq!(machine.unit("/opt/mpicxx -x hip a.cpp").opaque_wrapper.as_deref(), Some("mpicxx"));
    assert_eq!(machine.unit("CC a.cpp").opaque_wrapper.as_deref(), Some("CC"));
    assert_eq!(machine.unit("cc a.cpp").opaque_wrapper, None);
}

#[test]
fn flags_alone_make_a_unit() {
    use Language::*;
    let cases = [
        ("a.hip", "", Hip, false),
        ("a.cu", "", Cuda, false),
        ("a.cuh", "-DA", Cuda, false),
        ("a.cu", "-arch=sm_80 --extended-lambda", Cuda, true),
        ("a.cuh", "nvcc", Cuda, true),
        ("a.cpp", "-arch=native", Cuda, true),
        ("a.cpp", "hipcc", Hip, false),
        ("a.cpp", "--offload-arch=gfx90a", Hip, false),
        ("a.h", "-x hip", Hip, false),
        ("a.cpp", "-std=c++20", Cxx, false),
        ("a.cpp", "nvcc -arch=sm_80 -x c++", Cxx, false),
    ];
    let machine = Machine::new();
    let from_flags =
        |file, flags| machine.translator().unwrap().unit_from_flags(Path::new(file), &strings(flags), &machine.root);
    for (file, flags, language, by_nvcc) in cases {
        let unit = from_flags(file, flags).unwrap();
        assert_eq!((unit.language, unit.compiler != Compiler::Clang), (language, by_nvcc), "{file} -- {flags}");
        assert_eq!(unit.file, machine.root.join(file));
    }
    assert!(from_flags("a.txt", "").unwrap_err().remedy.contains("-x hip"));
}
