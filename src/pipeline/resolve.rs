//! Which definition of a function a unit's call is linked with. One database may hold several programs, and several
//! configurations of each.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::analysis::residency::Export;
use crate::facts::Key;
use crate::project::Unit;

/// What shows which program a unit is part of.
pub struct Membership<'a> {
    pub unit: &'a Unit,
    /// The object folders of its build targets, as far as they are known.
    pub targets: &'a BTreeSet<PathBuf>,
    pub has_main: bool,
}

impl Membership<'_> {
    pub fn may_be_linked_with(&self, other: &Self) -> bool {
        !(self.has_main && other.has_main && self.unit.file != other.unit.file)
    }

    /// Higher is likelier to be of the same program.
    fn closeness(&self, other: &Self) -> impl Ord + use<> {
        let (own, theirs) = (self.unit, other.unit);
        let common_folders = own.file.iter().zip(&theirs.file).take_while(|(own, theirs)| own == theirs).count();
        let common_folders = common_folders - usize::from(own.file == theirs.file);
        let differing = |own: &[String], theirs: &[String]| {
            own.iter().filter(|flag| !theirs.contains(flag)).count()
                + theirs.iter().filter(|flag| !own.contains(flag)).count()
        };
        let differing_flags = differing(&own.macros, &theirs.macros) + differing(&own.flags, &theirs.flags);
        // A unit with `main` is a whole program's, and a unit without may be any's.
        (!self.targets.is_disjoint(other.targets), !other.has_main, common_folders, std::cmp::Reverse(differing_flags))
    }
}

/// An export, and the index of its unit.
pub type Definition<'a> = (usize, &'a Export);

pub struct Resolver<'a> {
    pub units: Vec<Membership<'a>>,
    pub definitions: FxHashMap<Key, Vec<Definition<'a>>>,
}

impl<'a> Resolver<'a> {
    /// The likeliest definitions. There are several if nothing tells them apart.
    pub fn resolve(&self, caller: usize, function: Key) -> Vec<Definition<'a>> {
        let caller = &self.units[caller];
        let all = self.definitions.get(&function).into_iter().flatten();
        let mut possible: Vec<Definition> =
            all.filter(|(unit, _)| caller.may_be_linked_with(&self.units[*unit])).copied().collect();
        if possible.len() > 1 {
            let closest = possible.iter().map(|(unit, _)| caller.closeness(&self.units[*unit])).max();
            possible.retain(|(unit, _)| Some(caller.closeness(&self.units[*unit])) == closest);
        }
        possible
    }
}
