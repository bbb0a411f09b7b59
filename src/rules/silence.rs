//! Says why the analysis has kept silent, and what the user can do about it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::candidate::place;
use crate::analysis::memory::{Census, Evidence, Excuse, Limit, MAX_DEPTH, MAX_EFFECTS, MAX_WRITES, Untraced};
use crate::coverage::{Gap, GapKind};
use crate::facts::{Key, Site};
use crate::finding::{Finding, Place};

/// A gap that another unit may close.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OpenGap {
    pub gap: Gap,
    pub unless_called: Option<Key>,
    pub unless_defined: Option<Key>,
}

/// One unit's part of the coverage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UnitCoverage {
    pub launches: BTreeSet<Place>,
    /// By the launch and the first use, with the reasons that its origin is not known.
    pub pointers: Vec<([Place; 2], Vec<OpenGap>)>,
    pub gaps: BTreeSet<OpenGap>,
}

fn gap(kind: GapKind, site: &Site, reason: String, help: impl Into<String>) -> OpenGap {
    let gap = Gap { kind, place: place(site), reason, help: help.into() };
    OpenGap { gap, unless_called: None, unless_defined: None }
}

impl UnitCoverage {
    pub fn add(&mut self, census: &Census) {
        self.launches.extend(census.launches.iter().map(place));
        for (pointer, untraced) in &census.pointers {
            let gaps = untraced.iter().map(|(why, site)| unknown_origin(why, site)).collect();
            self.pointers.push(([place(&pointer.launch), place(&pointer.first_use)], gaps));
        }
        self.gaps.extend(census.blind_launches.iter().map(|(site, kernel)| unseen_kernel(site, *kernel)));
        self.gaps.extend(census.limits.iter().map(|(site, function, limit)| cut_short(site, function, *limit)));
    }
}

fn unknown_origin(why: &Untraced, site: &Site) -> OpenGap {
    const CHECK_CALLERS: &str = "check the units that call it in the same run";
    let (origin, help, unless_called) = match why {
        Untraced::GivenBy(name) => (
            format!("`{name}` gave"),
            format!("say what `{name}` allocates, in a `[[function]]` table of hipcheck.toml"),
            None,
        ),
        Untraced::Input { key, name } => {
            (format!("`{name}` is given, and no call of that is seen"), CHECK_CALLERS.to_owned(), Some(*key))
        }
        Untraced::Global { key, name } => {
            (format!("`{name}` takes from a global, and no call of that is seen"), CHECK_CALLERS.to_owned(), Some(*key))
        }
        Untraced::Lost => (
            "has passed through code or memory that hipcheck cannot see into".to_owned(),
            "describe the function or method that gives it, in a `[[function]]` table of hipcheck.toml".to_owned(),
            None,
        ),
    };
    OpenGap {
        unless_called,
        ..gap(GapKind::UnknownOrigin, site, format!("a kernel follows a pointer that {origin}"), help)
    }
}

fn unseen_kernel(site: &Site, kernel: Option<Key>) -> OpenGap {
    let (reason, help) = match kernel {
        Some(_) => ("no unit that was checked defines this kernel", "check the unit that defines it in the same run"),
        None => ("the kernel is chosen at run time", "launch each kernel by name, or check its arguments yourself"),
    };
    OpenGap { unless_defined: kernel, ..gap(GapKind::UnseenKernel, site, reason.to_owned(), help) }
}

fn cut_short(site: &Site, function: &str, limit: Limit) -> OpenGap {
    let what = match limit {
        Limit::Effects => format!("uses more than {MAX_EFFECTS} pointers that its callers give it"),
        Limit::Writes => format!("writes to more than {MAX_WRITES} objects that its callers can see"),
        Limit::Sweeps => "has loops whose analysis does not settle".to_owned(),
        Limit::Depth => format!("follows a chain of more than {MAX_DEPTH} pointers"),
    };
    gap(GapKind::Limit, site, format!("`{function}` {what}"), "split it, or describe it in hipcheck.toml")
}

fn withheld(finding: &Finding, why: &str, help: &str) -> Gap {
    let reason = format!("{} [{}], but {why}", finding.message, finding.rule);
    Gap { kind: GapKind::Withheld, place: finding.place.clone(), reason, help: help.to_owned() }
}

const CHECK_ORDER: &str = "make sure that this very memory is registered before the use";
const CHECK_BY_HAND: &str = "make sure that the use never meets this memory";

pub fn withheld_by_excuse(finding: &Finding, excuse: Excuse) -> Gap {
    let (why, help) = match excuse {
        Excuse::Registered => ("the memory has been registered or prefetched", "none is needed"),
        Excuse::Queried => ("the program has asked which kind of memory it is", "make sure that it acts on the answer"),
        Excuse::MayBeRegistered => ("a pointer that may lead to this memory has been registered", CHECK_ORDER),
        Excuse::AskedTheDevice => ("it runs only where the device has said that it may", "none is needed"),
        Excuse::UnifiedMemory => (
            "the device is taken to read host memory",
            "`--unified-memory=false` reports it, unless `--hipstdpar` holds",
        ),
        Excuse::CountIsZero => ("a count that bounds the access is zero", CHECK_BY_HAND),
        Excuse::SideChosenAtRunTime => ("the program chooses the side at run time", CHECK_BY_HAND),
        Excuse::RightOnSomePath => ("on another path the pointer is right", CHECK_BY_HAND),
        Excuse::CalledThroughPointer => {
            ("the function is called through a pointer, with unseen arguments", CHECK_BY_HAND)
        }
        Excuse::DeviceCodeOnHost => ("it is device code, whose copy on the host may never run", CHECK_BY_HAND),
    };
    withheld(finding, why, help)
}

pub fn withheld_by_evidence(finding: &Finding, evidence: &Evidence) -> Gap {
    match evidence {
        Evidence::Accessible(_) | Evidence::FieldAccessible(_) => {
            withheld(finding, "another function makes this global, field or class accessible", CHECK_ORDER)
        }
        Evidence::Stored(_) | Evidence::RegistersStored => {
            withheld(finding, "its address is stored, and a stored pointer is registered", CHECK_ORDER)
        }
        Evidence::MethodRegisters(name) => {
            withheld(finding, &format!("the virtual `{name}` may register it"), CHECK_ORDER)
        }
        Evidence::CallbackRegisters => withheld(finding, "a callback that it is given to may register it", CHECK_ORDER),
        Evidence::HoldsAnswer(..) => withheld_by_excuse(finding, Excuse::AskedTheDevice),
        Evidence::Undefined { name, .. } => withheld(
            finding,
            &format!("`{name}` is given it as `void*` and may register it"),
            &format!("name `{name}` in a `[[function]]` table of hipcheck.toml, with `registers` only if it does"),
        ),
    }
}
