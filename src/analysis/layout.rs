//! Compares how the two passes lay a type out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pass::Pass;
use crate::facts::{Key, LayoutId, Location, Member, Side, TypeLayout};

#[derive(Clone)]
pub enum Difference {
    OnlyOn(Side),
    /// The host's, then the device's.
    Offset(u64, u64),
    Type(String, String),
}

#[derive(Clone)]
pub struct Mismatch {
    /// The innermost class that differs, or else the type itself.
    pub name: String,
    pub member: Option<String>,
    pub difference: Difference,
    /// That member's declaration, then those of the members that hold it.
    pub locations: Vec<Location>,
    /// The host's types on the way.
    pub causes: Vec<Key>,
}

pub struct Comparison<'a> {
    host: &'a Pass<'a>,
    device: &'a Pass<'a>,
    looked_into: [FxHashSet<Key>; 2],
    known: FxHashMap<(LayoutId, LayoutId), Option<Mismatch>>,
}

/// The classes whose layout emitted code depends on.
fn looked_into(pass: &Pass) -> FxHashSet<Key> {
    let bodies = pass.facts.definitions().filter(|(symbol, _)| pass.used.contains(*symbol));
    let sized = |used: &crate::facts::ConstantUse| pass.facts.constants[used.constant].key;
    bodies.flat_map(|(_, body)| body.layouts.iter().copied().chain(body.constants.iter().map(sized))).collect()
}

fn describe(layout: &TypeLayout) -> String {
    format!("`{}` (size {}, alignment {})", layout.name, layout.size, layout.align)
}

impl<'a> Comparison<'a> {
    pub fn new(host: &'a Pass<'a>, device: &'a Pass<'a>) -> Self {
        Self { host, device, looked_into: [looked_into(host), looked_into(device)], known: FxHashMap::default() }
    }

    /// An `indirect` object is not copied whole, so its layout matters only if both sides look inside.
    pub fn of(&mut self, layouts: (LayoutId, LayoutId), indirect: bool) -> Option<Mismatch> {
        let (own, theirs) = (self.host.facts.layouts.get(&layouts.0)?, self.device.facts.layouts.get(&layouts.1)?);
        let is_shared = || self.looked_into[0].contains(&own.key) && self.looked_into[1].contains(&theirs.key);
        let is_unrelated = own.location.is_some() && !is_shared() || own.location.is_none() && own.key != theirs.key;
        if own.size == 0 || theirs.size == 0 || (indirect && is_unrelated) {
            return None;
        }
        if let Some(known) = self.known.get(&layouts) {
            return known.clone();
        }
        // A class may point to itself.
        self.known.insert(layouts, None);
        let mut mismatch = self.compare(own, theirs);
        mismatch.iter_mut().for_each(|mismatch| mismatch.causes.push(own.key));
        self.known.insert(layouts, mismatch.clone());
        mismatch
    }

    fn compare(&mut self, own: &TypeLayout, theirs: &TypeLayout) -> Option<Mismatch> {
        if let Some(pointees) = own.pointee.zip(theirs.pointee) {
            // The `long double* scratch` of a kernel may be memory that the host never looks at.
            let pointee = self.host.facts.layouts.get(&pointees.0)?;
            return self.of(pointees, true).filter(|mismatch| mismatch.member.is_some() || pointee.location.is_some());
        }
        let differs = (own.size, own.align) != (theirs.size, theirs.align);
        let inner = match own.element.zip(theirs.element) {
            Some(elements) => self.of(elements, false),
            None if own.key == theirs.key || (differs && own.location.is_some() && theirs.location.is_some()) => {
                self.compare_members(own, theirs, differs)
            }
            None => None,
        };
        let is_number = |layout: &TypeLayout| layout.location.is_none() && layout.element.is_none();
        let changes_meaning = is_number(own) && is_number(theirs) && own.floating != theirs.floating;
        inner.or_else(|| {
            (differs || changes_meaning).then(|| Mismatch {
                name: own.name.clone(),
                member: None,
                difference: Difference::Type(describe(own), describe(theirs)),
                locations: Vec::new(),
                causes: Vec::new(),
            })
        })
    }

    fn compare_members(&mut self, own: &TypeLayout, theirs: &TypeLayout, differs: bool) -> Option<Mismatch> {
        // Several bases may be made from one template, and several members may have no name.
        let twin = |member: &Member, own: &[Member], others: &[Member]| {
            let namesakes = |members: &[Member]| {
                (0..members.len()).filter(|index| members[*index].name == member.name).collect::<Vec<_>>()
            };
            namesakes(own)
                .into_iter()
                .zip(namesakes(others))
                .find(|(index, _)| std::ptr::eq(&own[*index], member))
                .map(|(_, other)| other)
        };
        let moved = own.members.iter().find(|member| {
            twin(member, &own.members, &theirs.members)
                .is_some_and(|index| theirs.members[index].bit_offset != member.bit_offset)
        });
        // A library may spell the same bytes differently on each side.
        let is_users = own.location.is_some_and(|location| self.host.facts.is_users(location));
        let is_closure = self.host.closure(own.key).is_some();
        let lone_matters = differs || is_closure || (is_users && moved.is_some());
        let at = |pass: &Pass, member: &Member, difference| Mismatch {
            name: own.name.clone(),
            member: Some(member.name.clone()),
            difference,
            locations: vec![pass.locate(member.location)],
            causes: Vec::new(),
        };
        for index in 0..own.members.len().max(theirs.members.len()) {
            if let Some(extra) = theirs
                .members
                .get(index)
                .filter(|member| lone_matters && twin(member, &theirs.members, &own.members).is_none())
            {
                return Some(at(self.device, extra, Difference::OnlyOn(Side::Device)));
            }
            let Some(member) = own.members.get(index) else { continue };
            let Some(other) = twin(member, &own.members, &theirs.members).map(|position| &theirs.members[position])
            else {
                if lone_matters {
                    return Some(at(self.host, member, Difference::OnlyOn(Side::Host)));
                }
                continue;
            };
            match self.of((member.layout, other.layout), false) {
                Some(mut inner) if inner.member.is_some() => {
                    inner.locations.push(self.host.locate(member.location));
                    return Some(inner);
                }
                Some(inner) if is_users || differs => {
                    return Some(Mismatch { causes: inner.causes, ..at(self.host, member, inner.difference) });
                }
                _ => {}
            }
        }
        if !is_users && !differs {
            return None;
        }
        let member = moved?;
        let other = &theirs.members[twin(member, &own.members, &theirs.members)?];
        Some(at(self.host, member, Difference::Offset(member.bit_offset / 8, other.bit_offset / 8)))
    }
}
