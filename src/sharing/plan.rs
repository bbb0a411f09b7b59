//! Chooses what to precompile for which units.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::scan::{Header, Inclusion, Scanner};
use crate::project::Unit;

/// So many units with the same flags repay a header of their own.
const LARGE_GROUP: usize = 8;
/// A header is shared if one unit in so many includes it, and at least two do.
const RAREST_SHARE: usize = 30;
/// The same for the user's own, whose rare headers are small and the likeliest to clash with each other.
const RAREST_USERS_SHARE: usize = 10;
/// Units with flags of their own are often separate programs, whose headers need not get along.
const RAREST_MIXED_SHARE: usize = 8;
/// Precompiling costs about as much as one parse, so a smaller header waits for so many passes that need it.
const FALLBACK_DEMAND: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The flags to precompile with. It has no file.
    pub flags: Unit,
    /// Each includes one header.
    pub lines: Vec<String>,
    /// How many passes must ask for the header before it is built.
    pub demand: usize,
}

impl Plan {
    /// The directives that give a unit those of its macros that the header was built without. The others are not
    /// repeated, since a header may have changed them.
    pub fn predefines_for(&self, unit: &Unit) -> String {
        let name = |flag: &str| flag[2..].split(['=', '(']).next().map(str::to_owned);
        let own: Vec<_> =
            unit.macros.iter().filter(|flag| !self.flags.macros.contains(flag)).map(|flag| name(flag)).collect();
        let directive = |flag: &String| match flag.lines().next().unwrap_or(flag).split_at(2) {
            ("-U", name) => format!("#undef {name}\n"),
            (_, definition) => {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                format!("#define {name} {value}\n\n")
            }
        };
        unit.macros.iter().filter(|flag| own.contains(&name(flag))).map(directive).collect()
    }
}

/// What units must have in common to share anything.
pub fn pool_of(unit: &Unit) -> Unit {
    Unit { macros: Vec::new(), include_dirs: Vec::new(), quote_dirs: Vec::new(), ..flags_of(unit) }
}

pub fn flags_of(unit: &Unit) -> Unit {
    Unit { file: PathBuf::new(), ..unit.clone() }
}

fn group_by(members: impl IntoIterator<Item = usize>, key: impl Fn(usize) -> Unit) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<Unit, Vec<usize>> = BTreeMap::new();
    members.into_iter().for_each(|member| groups.entry(key(member)).or_default().push(member));
    groups.into_values().collect()
}

/// For each unit, the plans to try in turn. With `for_later`, even a lone unit gets one, for the next edit.
pub fn plans_for(units: &[&Unit], scanner: &Scanner, for_later: bool) -> Vec<Vec<Arc<Plan>>> {
    let inclusions: Vec<Vec<Inclusion>> = units.par_iter().map(|unit| scanner.inclusions(unit)).collect();
    let planner = Planner { units, inclusions: &inclusions };
    let mut plans: Vec<Vec<Arc<Plan>>> = vec![Vec::new(); units.len()];
    let mut offer = |members: &[usize], offered: &[Arc<Plan>]| {
        for (member, plan) in members.iter().flat_map(|member| offered.iter().map(move |plan| (*member, plan))) {
            if !plans[member].iter().any(|known| known.flags == plan.flags && known.lines == plan.lines) {
                plans[member].push(plan.clone());
            }
        }
    };
    for pool in group_by(0..units.len(), |unit| pool_of(units[unit])) {
        let groups = group_by(pool, |unit| flags_of(units[unit]));
        let (large, small): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.len() >= LARGE_GROUP);
        let mixed = small.concat();
        if mixed.len() > 1 || (for_later && !mixed.is_empty()) {
            offer(&mixed, &planner.ladder(&mixed, RAREST_MIXED_SHARE));
        }
        for group in large.iter().chain(small.iter().filter(|group| group.len() > 1)) {
            offer(group, &planner.ladder(group, RAREST_SHARE));
        }
    }
    plans
}

struct Planner<'a> {
    units: &'a [&'a Unit],
    inclusions: &'a [Vec<Inclusion>],
}

fn visit<'a>(inclusions: &'a [Inclusion], enter: &mut impl FnMut(&'a Inclusion) -> bool) {
    for inclusion in inclusions {
        if enter(inclusion) {
            visit(&inclusion.inner, enter);
        }
    }
}

impl Planner<'_> {
    /// From the most that the units could share down to the compiler's own prelude.
    fn ladder(&self, members: &[usize], rarest_share: usize) -> Vec<Arc<Plan>> {
        let mut counts: FxHashMap<&Header, usize> = FxHashMap::default();
        for member in members {
            visit(&self.inclusions[*member], &mut |inclusion| {
                *counts.entry(&inclusion.header).or_default() += 1;
                true
            });
        }
        let few = (members.len() / rarest_share).max(2).min(members.len());
        let most = (members.len() * 2).div_ceil(3).max(few);
        let few_users = (members.len() / RAREST_USERS_SHARE).max(few);
        let flags = self.common_flags(members, few);
        let is_system = |header: &Header| counts[header] >= few && matches!(header, Header::System(_));
        let fallback = if members.len() == 1 { 1 } else { FALLBACK_DEMAND };
        // In a large group, where one unit does not fit another will follow, and system headers alone suit nearly all.
        let (of_most, of_system) = if members.len() >= LARGE_GROUP { (2 * fallback, 1) } else { (fallback, fallback) };
        let rungs = [
            (self.lines(members, |header| is_system(header) || counts[header] >= few_users, &counts), 1),
            (self.lines(members, |header| counts[header] >= most, &counts), of_most),
            (self.lines(members, is_system, &counts), of_system),
            (Vec::new(), fallback),
        ];
        let plan = |(lines, demand): &(Vec<String>, usize)| {
            let demand = rungs.iter().filter(|(other, _)| other == lines).fold(*demand, |least, it| least.min(it.1));
            Arc::new(Plan { flags: flags.clone(), lines: lines.clone(), demand })
        };
        rungs.iter().map(plan).collect()
    }

    fn common_flags(&self, members: &[usize], few: usize) -> Unit {
        let units = || members.iter().map(|member| self.units[*member]);
        let popular = |dirs: fn(&Unit) -> &Vec<PathBuf>| {
            let mut counts: FxHashMap<&PathBuf, usize> = FxHashMap::default();
            units().flat_map(dirs).for_each(|folder| *counts.entry(folder).or_default() += 1);
            units()
                .flat_map(dirs)
                .filter(|folder| counts.remove(folder).is_some_and(|count| count >= few))
                .cloned()
                .collect()
        };
        let mut flags = flags_of(self.units[members[0]]);
        flags.macros.retain(|flag| units().all(|unit| unit.macros.contains(flag)));
        Unit { include_dirs: popular(|unit| &unit.include_dirs), quote_dirs: popular(|unit| &unit.quote_dirs), ..flags }
    }

    /// The outermost shared headers. The rarer come later, so that fewer units depend on what they define.
    fn lines(
        &self,
        members: &[usize],
        is_shared: impl Fn(&Header) -> bool,
        counts: &FxHashMap<&Header, usize>,
    ) -> Vec<String> {
        let (mut seen, mut headers, mut parts) = (FxHashSet::default(), Vec::new(), FxHashSet::default());
        for member in members {
            visit(&self.inclusions[*member], &mut |inclusion| {
                let is_taken = inclusion.is_movable && is_shared(&inclusion.header);
                if is_taken && seen.insert(&inclusion.header) {
                    headers.push(&inclusion.header);
                }
                if is_taken {
                    // A header that mostly comes as a part of this one may not work on its own.
                    visit(&inclusion.inner, &mut |part| {
                        let is_part = matches!(part.header, Header::Users(_))
                            && counts[&part.header] * 2 < counts[&inclusion.header] * 3;
                        parts.extend(is_part.then_some((&part.header, &inclusion.header)));
                        true
                    });
                }
                !is_taken
            });
        }
        let one_way = parts.iter().filter(|(part, whole)| !parts.contains(&(*whole, *part)));
        let dependent: FxHashSet<&Header> = one_way.map(|(part, _)| *part).collect();
        headers.retain(|header| !dependent.contains(header));
        headers.sort_by_key(|header| std::cmp::Reverse(counts[header]));
        let standard = self.standard_headers(members, &is_shared);
        headers.retain(|header| !standard.contains(header));
        standard.into_iter().chain(headers).filter_map(line_for).collect()
    }

    /// These come first. A header that calls `std::copy` would not fit a unit that includes `<algorithm>` before it,
    /// if the overloads in there had been precompiled after it.
    fn standard_headers(&self, members: &[usize], is_shared: impl Fn(&Header) -> bool) -> Vec<&Header> {
        let mut headers = Vec::new();
        for member in members {
            visit(&self.inclusions[*member], &mut |Inclusion { header, is_movable, .. }| {
                // `<cassert>` means something else each time.
                let is_standard =
                    matches!(header, Header::System(name) if !name.contains(['.', '/']) && name != "cassert");
                if is_standard && *is_movable && is_shared(header) && !headers.contains(&header) {
                    headers.push(header);
                }
                true
            });
        }
        headers
    }
}

fn line_for(header: &Header) -> Option<String> {
    match header {
        Header::Users(path) => {
            path.to_str().filter(|path| !path.contains(['"', '\n', '\r'])).map(|path| format!("#include \"{path}\"\n"))
        }
        Header::System(name) => {
            (!name.contains('>')).then(|| format!("#if __has_include(<{name}>)\n#include <{name}>\n#endif\n"))
        }
    }
}
