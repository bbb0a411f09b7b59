//! The allow-list: one-word flags that change what parses or how types are laid out, and can do nothing else.

use std::env::consts::ARCH;

/// `-fNAME` and `-fno-NAME`.
const SWITCHES: &str = "PIC pic PIE pie exceptions cxx-exceptions rtti signed-char unsigned-char char8_t ms-extensions \
    ms-compatibility declspec fast-math finite-math-only math-errno short-enums short-wchar pack-struct gnu-keywords \
    operator-names access-control sized-deallocation aligned-new aligned-allocation coroutines blocks builtin \
    delayed-template-parsing dollars-in-identifiers elide-constructors threadsafe-statics wrapv openmp openmp-simd \
    experimental-library trigraphs";

const GPU_SWITCHES: &str = "gpu-allow-device-init gpu-defer-diag gpu-exclude-wrong-side-overloads \
    gpu-flush-denormals-to-zero gpu-approx-transcendentals cuda-flush-denormals-to-zero cuda-approx-transcendentals \
    cuda-short-ptr hip-new-launch-api";

/// `-fNAME=NUMBER`.
const LIMITS: &str =
    "template-depth constexpr-depth constexpr-steps bracket-depth operator-arrow-depth pack-struct aligned-new";

const STANDARDS: &str = "98 03 0x 11 1y 14 1z 17 2a 20 2b 23 2c 26";

const X86_PROCESSORS: &str = "x86-64 x86-64-v2 x86-64-v3 x86-64-v4 nocona core2 corei7 corei7-avx core-avx-i \
    core-avx2 nehalem westmere sandybridge ivybridge haswell broadwell skylake skylake-avx512 cascadelake cooperlake \
    cannonlake icelake-client icelake-server tigerlake rocketlake sapphirerapids emeraldrapids graniterapids \
    alderlake raptorlake meteorlake arrowlake sierraforest knl knm bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3 \
    znver4 znver5";

const X86_FEATURES: &str = "mmx sse sse2 sse3 ssse3 sse4 sse4a sse4.1 sse4.2 avx avx2 avxvnni fma fma4 f16c bmi bmi2 \
    lzcnt popcnt aes vaes pclmul vpclmulqdq sha gfni cx16 crc32 adx movbe rdrnd rdseed prfchw rtm xsave waitpkg \
    avx512f avx512cd avx512vl avx512dq avx512bw avx512ifma avx512vbmi avx512vbmi2 avx512vnni avx512bf16 avx512fp16 \
    avx512bitalg avx512vpopcntdq amx-tile amx-int8 amx-bf16";

const ARM_PROCESSORS: &str = "neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2 grace a64fx";

pub(super) fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|item| item == name)
}

fn is_number(text: &str) -> bool {
    !text.starts_with('+') && text.parse::<u32>().is_ok_and(|number| number <= i32::MAX as u32)
}

fn switch<'a>(flag: &'a str, prefix: &str) -> Option<&'a str> {
    flag.strip_prefix(prefix).map(|name| name.strip_prefix("no-").unwrap_or(name))
}

/// Clang's spelling of a flag that is kept for every language.
pub(super) fn general(flag: &str) -> Option<&str> {
    let kept = match flag.split_once('=') {
        Some(("-std", value)) => {
            value.strip_prefix("c++").or(value.strip_prefix("gnu++")).is_some_and(|year| lists(STANDARDS, year))
        }
        Some(("-stdlib", value)) => matches!(value, "libc++" | "libstdc++"),
        Some(("-fopenmp", _)) => return Some("-fopenmp"),
        Some(("-fopenmp-version", value)) => lists("45 50 51 52 60", value),
        Some(("--target", triple)) => is_host_triple(triple),
        Some(("-march" | "-mcpu", _)) => is_host_processor(flag),
        Some((name, value)) => name.strip_prefix("-f").is_some_and(|name| lists(LIMITS, name)) && is_number(value),
        None => match flag {
            "-O4" | "-Ofast" => return Some("-O3"),
            "-O" | "-O0" | "-O1" | "-O2" | "-O3" | "-Os" | "-Oz" | "-Og" => true,
            "-pthread" | "-nostdinc" | "-nostdinc++" | "-nostdlibinc" | "-ffreestanding" | "-mms-bitfields" => true,
            _ => {
                switch(flag, "-f").is_some_and(|name| lists(SWITCHES, name))
                    || ARCH == "x86_64" && switch(flag, "-m").is_some_and(|name| lists(X86_FEATURES, name))
            }
        },
    };
    kept.then_some(flag)
}

/// Whether a flag is kept for HIP and CUDA.
pub(super) fn is_for_gpu(flag: &str) -> bool {
    match flag.split_once('=') {
        Some(("-fgpu-default-stream", value)) => matches!(value, "legacy" | "per-thread"),
        Some(("--gpu-max-threads-per-block", value)) => is_number(value),
        Some(_) => false,
        // Clang 22's driver accepts the negative form too, and then its front end rejects it.
        None if flag == "-foffload-implicit-host-device-templates" => true,
        None => {
            switch(flag, "-f").is_some_and(|name| lists(GPU_SWITCHES, name))
                || matches!(switch(flag, "-m"), Some("wavefrontsize64" | "cumode"))
        }
    }
}

/// Warnings and debug information, which are off in any case.
pub(super) fn has_no_effect(flag: &str) -> bool {
    let is_warning = flag.starts_with("-W") && !flag.contains(',');
    is_warning || matches!(flag, "-w" | "-c" | "-g" | "-m64" | "-nogpulib" | "-nocudalib" | "-fsyntax-only")
}

fn is_host_triple(triple: &str) -> bool {
    triple.split_once('-').is_some_and(|(processor, system)| {
        lists("x86_64 aarch64 powerpc64le ppc64le riscv64", processor)
            && system.contains("linux")
            && system.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    })
}

fn is_host_processor(flag: &str) -> bool {
    match (ARCH, flag.split_once('=')) {
        ("x86_64", Some(("-march", name))) => name == "native" || lists(X86_PROCESSORS, name),
        ("aarch64", Some((_, "native"))) => true,
        ("aarch64", Some(("-mcpu", name))) => lists(ARM_PROCESSORS, name),
        ("aarch64", Some(("-march", name))) => {
            name.starts_with("armv") && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.+".contains(&byte))
        }
        ("powerpc64", Some(("-mcpu", name))) => lists("native power8 power9 power10", name),
        _ => false,
    }
}
