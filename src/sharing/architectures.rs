//! Which architectures a unit cannot tell apart.
//!
//! A device pass logs everything that the project's files ask the preprocessor about the target. Another architecture
//! that gives the same answers leads through the same branches to the same questions, and so to the same tokens.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::facts::{IdentifierId, Segment, Trace};
use crate::project;

/// The one macro whose value matters only by comparison.
pub const WATCHED_MACRO: &str = "__CUDA_ARCH__";

/// How the toolchain's macros begin that differ between architectures. A test holds this to the SDKs' headers.
const VARYING_MACROS: &[&str] = &[
    "FP_FAST_FMA",
    "_CCCL_HAS_FLOAT128",
    "_CG_HAS_",
    "_CUDA_AWBARRIER_SM_",
    "_CUDA_PIPELINE_HAS_",
    "_NV_TARGET_BOOL___NV_HAS_FEATURE_",
    "_NV_TARGET_BOOL___NV_IS_EXACTLY_",
    "_NV_TARGET_BOOL___NV_PROVIDES_",
    "__AMDGCN_CUMODE",
    "__CUDA_AND_AT_LEAST_",
    "__CUDA_ARCH_FAMILY",
    "__CUDA_ARCH_FEAT",
    "__CUDA_ARCH_SPECIFIC",
    "__GFX",
    "__HAS_FMAF",
    "__HIP_ARCH_",
    "__HIP_NO_IMAGE_SUPPORT",
    "__SM_",
    "__amdgcn_",
    "__cccl_lib_",
    "__gfx",
    "__hip_img_chk__",
];
/// A name with one of these depends on the width of a wavefront, or is a library that does.
const WIDTH_WORDS: &[&str] = &["WAVEFRONT_SIZE", "hipcub", "rocprim", "warpSize", "warp_size", "wavefront"];
const TARGET_BUILTINS: &[&str] = &["__builtin_amdgcn_", "__nvvm_"];

/// Whether the toolchain may define this macro differently for two architectures of one vendor.
pub fn varies_with_architecture(name: &str) -> bool {
    name == WATCHED_MACRO
        || name.contains("WAVEFRONT_SIZE")
        || VARYING_MACROS.iter().any(|start| name.starts_with(start))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Question {
    /// `__CUDA_ARCH__ < 800`, or its negation.
    IsBelow(u32),
    /// `defined(__gfx90a__)` or `defined(__GFX9__)`
    IsNamed(String),
    IsWave32,
    /// One that each architecture may answer differently.
    Other,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Distinctions(BTreeSet<Question>);

impl Distinctions {
    pub fn of(trace: &Trace) -> Self {
        let mut distinctions = Self::default();
        trace.segments.iter().for_each(|segment| distinctions.add(segment, |name| &trace.identifiers[name]));
        distinctions
    }

    pub(super) fn add<'a>(&mut self, segment: &Segment, spelling: impl Fn(IdentifierId) -> &'a str) {
        if segment.is_toolchain {
            return;
        }
        for tokens in &segment.watched_uses {
            self.0.extend(comparison(tokens).unwrap_or_else(|| vec![Question::Other]));
        }
        let names = || segment.reads.iter().map(|name| spelling(*name));
        let tests_builtins = names().any(|name| name == "__has_builtin");
        for name in names().filter(|name| *name != WATCHED_MACRO) {
            let is_tested_builtin = tests_builtins && TARGET_BUILTINS.iter().any(|start| name.starts_with(start));
            if name.starts_with("__gfx") || name.starts_with("__GFX") {
                self.0.insert(Question::IsNamed(name.trim_matches('_').to_owned()));
            } else if WIDTH_WORDS.iter().any(|word| name.contains(word)) {
                self.0.insert(Question::IsWave32);
            } else if is_tested_builtin || varies_with_architecture(name) {
                self.0.insert(Question::Other);
            }
        }
    }

    pub fn tells_apart(&self, first: &str, second: &str) -> bool {
        self.0.iter().any(|question| match question {
            Question::IsBelow(bound) => {
                (project::cuda_arch(first) < Some(*bound)) != (project::cuda_arch(second) < Some(*bound))
            }
            Question::IsNamed(name) => is_named(first, name) != is_named(second, name),
            Question::IsWave32 => project::defaults_to_wave32(first) != project::defaults_to_wave32(second),
            Question::Other => first != second,
        })
    }
}

/// None unless the macro is compared with a number, and nothing binds either of them more tightly.
fn comparison(tokens: &[String]) -> Option<Vec<Question>> {
    let [before, relation, number, after] = tokens else { return None };
    let opens = ["if", "elif", "(", "&&", "||"].contains(&before.as_str());
    let closes = ["", ")", "&&", "||", "?"].contains(&after.as_str());
    // A leading zero makes a number octal.
    let bound: u32 =
        number.parse().ok().filter(|bound| opens && closes && (*bound == 0 || !number.starts_with('0')))?;
    let (below, at_most) = (Question::IsBelow(bound), Question::IsBelow(bound.checked_add(1)?));
    match relation.as_str() {
        "<" | ">=" => Some(vec![below]),
        ">" | "<=" => Some(vec![at_most]),
        "==" | "!=" => Some(vec![below, at_most]),
        _ => None,
    }
}

/// `gfx1100` has the names `gfx1100` and `GFX11`, and `gfx9-4-generic` the names `gfx9_4_generic` and `GFX9`.
fn is_named(architecture: &str, name: &str) -> bool {
    let family = match architecture.split_once('-') {
        Some((family, _)) => family,
        None => &architecture[..architecture.len().saturating_sub(2)],
    };
    name == architecture.replace('-', "_") || name == family.to_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_comparison_gives_bounds() {
        let of = |text: &str| comparison(&text.split(' ').map(str::to_owned).collect::<Vec<_>>());
        assert_eq!(of("if >= 800 "), Some(vec![Question::IsBelow(800)]));
        assert_eq!(of("( == 900 &&"), Some(vec![Question::IsBelow(900), Question::IsBelow(901)]));
        for text in ["+ >= 800 )", "( >= 800 +", "( / 100 )", "( >= LIMIT )", "( < 0700 )", "if >="] {
            assert_eq!(of(text), None, "{text}");
        }
    }
}
