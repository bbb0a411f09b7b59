//! Picks one architecture for each way in which a unit's own code can tell them apart.

use rustc_hash::FxHashSet;

use super::scan::Scanner;
use crate::analysis::directives::{self, words};
use crate::project::{self, Unit};

/// Parts of the names through which code sees the architecture, apart from `__CUDA_ARCH__` itself.
const REVEALING: [&str; 10] = [
    "__gfx",
    "__GFX",
    "__amdgcn_",
    "WAVEFRONT_SIZE",
    "warpSize",
    "__HIP_ARCH_",
    "__CUDA_ARCH_FEAT",
    "_PTX_ARCH",
    "NV_PROVIDES_",
    "NV_IS_EXACTLY_",
];

pub fn distinct_architectures(unit: &Unit, scanner: &Scanner) -> Vec<String> {
    if unit.architectures.len() < 2 {
        return unit.architectures.clone();
    }
    let (sources, mut is_readable) = scanner.reachable(unit, false);
    let (mut bounds, mut named) = (FxHashSet::default(), false);
    for source in &sources {
        named |= REVEALING.iter().any(|name| memchr::memmem::find(&source.text, name.as_bytes()).is_some());
        let tests =
            source.directives.iter().filter(|directive| words(&directive.rest).any(|word| word == "__CUDA_ARCH__"));
        let mut in_conditions = 0;
        for test in tests.filter(|test| test.name.contains("if")) {
            in_conditions += words(&test.rest).filter(|word| *word == "__CUDA_ARCH__").count();
            let compares = test.rest.contains(['<', '>', '=']);
            bounds.extend(words(&test.rest).filter_map(|word| word.parse::<u32>().ok()));
            is_readable &= !compares
                || words(&test.rest)
                    .all(|word| ["defined", "__CUDA_ARCH__"].contains(&word) || word.parse::<u32>().is_ok());
        }
        is_readable &=
            directives::occurrences(&source.text, "__CUDA_ARCH__").count() <= in_conditions + in_comments(&source.text);
    }
    let bounds: Vec<u32> = bounds.into_iter().collect();
    let mut seen = FxHashSet::default();
    let is_new = |name: &&String| {
        let relations: Vec<_> = bounds.iter().map(|bound| project::cuda_arch(name).cmp(&Some(*bound))).collect();
        named || !is_readable || seen.insert(relations)
    };
    unit.architectures.iter().filter(is_new).cloned().collect()
}

/// As in `#endif // __CUDA_ARCH__`.
fn in_comments(text: &[u8]) -> usize {
    let line_start = |at: usize| memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
    directives::occurrences(text, "__CUDA_ARCH__")
        .filter(|at| memchr::memmem::find(&text[line_start(*at)..*at], b"//").is_some())
        .count()
}
