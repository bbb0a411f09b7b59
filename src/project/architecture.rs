//! Maps the architecture names of any compiler to those that Clang 22 knows.

use super::Vendor;

const NVIDIA: &str = "sm_35 sm_37 sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_88 sm_89 \
    sm_90 sm_90a sm_100 sm_100a sm_101 sm_101a sm_103 sm_103a sm_110 sm_110a sm_120 sm_120a sm_121 sm_121a";

const AMD: &str = "gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx803 gfx805 gfx810 \
    gfx9-generic gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx9-4-generic gfx942 gfx950 \
    gfx10-1-generic gfx1010 gfx1011 gfx1012 gfx1013 gfx10-3-generic gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 \
    gfx1036 gfx11-generic gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx12-generic gfx1200 \
    gfx1201 gfx1250 gfx1251";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Architecture {
    pub vendor: Vendor,
    /// Higher is newer.
    age_rank: usize,
    pub name: &'static str,
    pub unified_memory: bool,
}

impl Architecture {
    /// `None` for words that name no one GPU, such as `amdgcnspirv` and those of a `TargetSet`.
    /// A GPU that Clang does not know becomes the nearest older one.
    pub fn parse(target: &str) -> Option<Self> {
        let (processor, features) = target.split_once(':').unwrap_or((target, ""));
        let (vendor, known, wanted) = match processor.split_once('_') {
            Some(("sm" | "compute" | "lto", number)) => (Vendor::Cuda, NVIDIA, format!("sm_{number}")),
            _ if matches!(processor, "gfx940" | "gfx941") => (Vendor::Hip, AMD, "gfx942".to_owned()),
            _ => (Vendor::Hip, AMD, processor.to_owned()),
        };
        let known = known.split(' ').enumerate();
        let (age_rank, name) = known.clone().find(|(_, name)| *name == wanted).or_else(|| {
            let limit = number(&wanted)?;
            let is_older = |name| number(name).is_some_and(|number| number <= limit);
            known.clone().filter(|(_, name)| is_older(name) && !is_specific(name)).last().or(known.clone().next())
        })?;
        Some(Self { vendor, age_rank, name, unified_memory: features.contains("xnack+") })
    }
}

/// `sm_90a` has features that later GPUs lack.
fn is_specific(name: &str) -> bool {
    name.starts_with("sm_") && name.ends_with('a')
}

fn number(name: &str) -> Option<u32> {
    match name.strip_prefix("sm_") {
        Some(digits) => digits.trim_end_matches(['a', 'f']).parse().ok(),
        None => u32::from_str_radix(name.strip_prefix("gfx")?, 16).ok(),
    }
}

/// The value of `__CUDA_ARCH__`.
pub fn cuda_arch(name: &str) -> Option<u32> {
    number(name)?.checked_mul(10)
}

/// RDNA, from gfx10 on, runs 32 lanes unless told otherwise.
pub fn defaults_to_wave32(name: &str) -> bool {
    name.starts_with("gfx1")
}
