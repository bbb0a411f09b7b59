//! The words that stand for GPUs without naming them: `native`, `all` and `all-major`.

use super::architecture::Architecture;
use super::{Vendor, Version};

/// The GPUs that nvcc's `-arch=all` gained with each release. The option came with 11.5.
const ADDED: [(Version, &[u32]); 5] = [
    (Version { major: 0, minor: 0 }, &[35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87]),
    (Version { major: 11, minor: 8 }, &[89, 90]),
    (Version { major: 12, minor: 8 }, &[100, 101, 120]),
    (Version { major: 12, minor: 9 }, &[103, 121]),
    (Version { major: 13, minor: 0 }, &[88, 110]),
];

const REMOVED: [(Version, &[u32]); 2] = [
    (Version { major: 12, minor: 0 }, &[35, 37]),
    (Version { major: 13, minor: 0 }, &[50, 52, 53, 60, 61, 62, 70, 72, 101]),
];

/// `native` is the newest of these that the SDK knows. The machine that checks is seldom the one that runs.
const RECENT_NVIDIA: [u32; 2] = [80, 90];
const RECENT_AMD: &str = "gfx942";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TargetSet {
    Native,
    All,
    AllMajor,
}

impl TargetSet {
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "native" => Some(Self::Native),
            "all" => Some(Self::All),
            "all-major" => Some(Self::AllMajor),
            _ => None,
        }
    }

    pub fn members(self, vendor: Vendor, cuda: Version) -> Vec<Architecture> {
        if vendor == Vendor::Hip {
            return Architecture::parse(RECENT_AMD).filter(|_| self == Self::Native).into_iter().collect();
        }
        let all = supported_by(cuda);
        let is_member = |number: &&u32| match self {
            Self::All => true,
            Self::AllMajor => number.is_multiple_of(10) || Some(*number) == all.iter().min(),
            Self::Native => Some(*number) == RECENT_NVIDIA.iter().rfind(|recent| all.contains(recent)),
        };
        all.iter().filter(is_member).filter_map(|number| Architecture::parse(&format!("sm_{number}"))).collect()
    }
}

fn supported_by(cuda: Version) -> Vec<u32> {
    let so_far = |changes: &[(Version, &[u32])]| -> Vec<u32> {
        changes.iter().filter(|(release, _)| *release <= cuda).flat_map(|(_, numbers)| *numbers).copied().collect()
    };
    let removed = so_far(&REMOVED);
    so_far(&ADDED).into_iter().filter(|number| !removed.contains(number)).collect()
}
