//! Picks one architecture for each way in which a unit's own code can tell them apart.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::{Scanner, Source};
use crate::analysis::directives::{self, words};
use crate::project::{self, Language, Unit};

pub fn distinct_architectures(unit: &Unit, scanner: &Scanner) -> Vec<String> {
    if unit.architectures.len() < 2 {
        return unit.architectures.clone();
    }
    let (sources, is_complete) = scanner.reachable(unit, false);
    let traits = if unit.language == Language::Hip { amd_traits } else { nvidia_traits };
    let Some(traits) = traits(&sources, &unit.architectures).filter(|_| is_complete) else {
        return unit.architectures.clone();
    };
    let mut seen = FxHashSet::default();
    unit.architectures
        .iter()
        .zip(traits)
        .filter(|(_, traits)| seen.insert(traits.clone()))
        .map(|(name, _)| name.clone())
        .collect()
}

fn has_any(sources: &[Arc<Source>], fragments: &[&str]) -> bool {
    sources.iter().any(|source| {
        fragments.iter().any(|fragment| memchr::memmem::find(&source.text, fragment.as_bytes()).is_some())
    })
}

/// For each architecture, its answers to what the code asks. None if that is not clear.
fn amd_traits(sources: &[Arc<Source>], architectures: &[String]) -> Option<Vec<Vec<bool>>> {
    if has_any(
        sources,
        &["__amdgcn_processor", "__amdgcn_target", "__amdgcn_feature", "__has_builtin(__builtin_amdgcn", "__HIP_ARCH_"],
    ) {
        return None;
    }
    let asks_width = has_any(sources, &["WAVEFRONT_SIZE", "warpSize", "warp_size"]);
    let directives = sources.iter().flat_map(|source| &source.directives).flat_map(|directive| words(&directive.rest));
    let names: BTreeSet<&str> =
        directives.filter(|word| word.starts_with("__gfx") || word.starts_with("__GFX")).collect();
    let traits = |target: &String| {
        let processor = target.split(':').next().unwrap_or(target).replace('-', "_");
        let family =
            processor.split_once("_generic").map_or(&processor[..processor.len().saturating_sub(2)], |(name, _)| {
                name.split('_').next().unwrap_or(name)
            });
        let is_named =
            |name: &&str| name.trim_matches('_') == processor || name.trim_matches('_') == family.to_uppercase();
        names.iter().map(is_named).chain([asks_width && project::defaults_to_wave32(target)]).collect()
    };
    Some(architectures.iter().map(traits).collect())
}

fn nvidia_traits(sources: &[Arc<Source>], architectures: &[String]) -> Option<Vec<Vec<bool>>> {
    const NAME: &str = "__CUDA_ARCH__";
    if has_any(
        sources,
        &[
            "__CUDA_ARCH_FEAT",
            "__CUDA_ARCH_SPECIFIC",
            "__CUDA_ARCH_FAMILY",
            "_PTX_ARCH",
            "NV_PROVIDES_",
            "NV_IS_EXACTLY_",
        ],
    ) {
        return None;
    }
    let mut numbers: FxHashMap<&str, Vec<Option<u32>>> = FxHashMap::default();
    for definition in
        sources.iter().flat_map(|source| &source.directives).filter(|directive| directive.name == "define")
    {
        let (name, value) = definition.rest.split_once(char::is_whitespace).unwrap_or((&definition.rest, ""));
        numbers.entry(name).or_default().push(value.trim().parse().ok());
    }
    let mut bounds = BTreeSet::new();
    for source in sources {
        let conditions =
            source.directives.iter().filter(|directive| directive.name.contains("if") && directive.name != "endif");
        let comparisons: Vec<&str> = conditions
            .flat_map(|condition| condition.rest.split(['&', '|']))
            .filter(|part| part.contains(NAME))
            .collect();
        (uses_outside_comments(&source.text, NAME) <= comparisons.len()).then_some(())?;
        for comparison in comparisons {
            (!comparison.contains(['+', '-', '*', '/', '%'])).then_some(())?;
            for word in words(comparison).filter(|word| ![NAME, "defined"].contains(word)) {
                let values =
                    word.parse().map(|number| vec![Some(number)]).ok().or_else(|| numbers.get(word).cloned())?;
                bounds.extend(values.into_iter().collect::<Option<Vec<u32>>>()?);
            }
        }
    }
    let traits = |name: &String| {
        let own = project::cuda_arch(name).unwrap_or_default();
        bounds.iter().flat_map(|bound| [own < *bound, own > *bound]).collect()
    };
    Some(architectures.iter().map(traits).collect())
}

/// `#endif // __CUDA_ARCH__` is common.
fn uses_outside_comments(text: &[u8], word: &str) -> usize {
    let line_before = |at: usize| &text[memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)..at];
    let opens_comment = |pair: &[u8]| pair == b"//" || pair == b"/*";
    directives::occurrences(text, word).filter(|at| !line_before(*at).windows(2).any(opens_comment)).count()
}
