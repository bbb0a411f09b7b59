//! Says why the analysis has kept silent, and what the user can do about it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::analysis::points_to::{Limit, MAX_DEPTH, MAX_WRITES};
use crate::analysis::residency::{Evidence, Exemption, MAX_PRECONDITIONS, Statistics, UnknownOrigin};
use crate::coverage::{Gap, GapKind};
use crate::facts::{Key, Location};
use crate::finding::Finding;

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
    pub launches: BTreeSet<Location>,
    /// By the launch and the first use, with the reasons that its origin is not known.
    pub pointers: Vec<([Location; 2], Vec<OpenGap>)>,
    pub gaps: BTreeSet<OpenGap>,
}

fn gap(kind: GapKind, location: &Location, reason: String, help: impl Into<String>) -> OpenGap {
    let gap = Gap { kind, location: location.clone(), reason, help: help.into() };
    OpenGap { gap, unless_called: None, unless_defined: None }
}

impl UnitCoverage {
    pub fn add(&mut self, statistics: &Statistics) {
        self.launches.extend(statistics.launches.iter().cloned());
        for (pointer, unknown_origins) in &statistics.pointers {
            let gaps = unknown_origins.iter().map(|(why, location)| unknown_origin(why, location)).collect();
            self.pointers.push(([pointer.launch.clone(), pointer.first_use.clone()], gaps));
        }
        self.gaps.extend(statistics.unseen_launches.iter().map(|(location, kernel)| unseen_kernel(location, *kernel)));
        self.gaps
            .extend(statistics.limits.iter().map(|(location, function, limit)| cut_short(location, function, *limit)));
    }
}

fn unknown_origin(why: &UnknownOrigin, location: &Location) -> OpenGap {
    const CHECK_CALLERS: &str = "check the units that call it in the same run";
    let (origin, help, unless_called) = match why {
        UnknownOrigin::GivenBy(name) => (
            format!("`{name}` gave"),
            format!("say what `{name}` allocates, in a `[[function]]` table of hipcheck.toml"),
            None,
        ),
        UnknownOrigin::Input { key, name } => {
            (format!("`{name}` is given, and no call of that is seen"), CHECK_CALLERS.to_owned(), Some(*key))
        }
        UnknownOrigin::Global { key, name } => {
            (format!("`{name}` takes from a global, and no call of that is seen"), CHECK_CALLERS.to_owned(), Some(*key))
        }
        UnknownOrigin::Lost => (
            "has passed through code or memory that hipcheck cannot see into".to_owned(),
            "describe the function or method that gives it, in a `[[function]]` table of hipcheck.toml".to_owned(),
            None,
        ),
    };
    OpenGap {
        unless_called,
        ..gap(GapKind::UnknownOrigin, location, format!("a kernel follows a pointer that {origin}"), help)
    }
}

fn unseen_kernel(location: &Location, kernel: Option<Key>) -> OpenGap {
    let (reason, help) = match kernel {
        Some(_) => ("no unit that was checked defines this kernel", "check the unit that defines it in the same run"),
        None => ("the kernel is chosen at run time", "launch each kernel by name, or check its arguments yourself"),
    };
    OpenGap { unless_defined: kernel, ..gap(GapKind::UnseenKernel, location, reason.to_owned(), help) }
}

fn cut_short(location: &Location, function: &str, limit: Limit) -> OpenGap {
    let what = match limit {
        Limit::Preconditions => format!("uses more than {MAX_PRECONDITIONS} pointers that its callers give it"),
        Limit::Writes => format!("writes to more than {MAX_WRITES} objects that its callers can see"),
        Limit::Sweeps => "has loops whose analysis does not settle".to_owned(),
        Limit::Depth => format!("follows a chain of more than {MAX_DEPTH} pointers"),
    };
    gap(GapKind::Limit, location, format!("`{function}` {what}"), "split it, or describe it in hipcheck.toml")
}

fn withheld(finding: &Finding, why: &str, help: &str) -> Gap {
    let reason = format!("{} [{}], but {why}", finding.message, finding.rule);
    Gap { kind: GapKind::Withheld, location: finding.location.clone(), reason, help: help.to_owned() }
}

const CHECK_ORDER: &str = "make sure that this very memory is registered before the use";
const CHECK_BY_HAND: &str = "make sure that the use never meets this memory";

pub fn withheld_by_exemption(finding: &Finding, exemption: Exemption) -> Gap {
    let (why, help) = match exemption {
        Exemption::Registered => ("the memory has been registered or prefetched", "none is needed"),
        Exemption::Queried => {
            ("the program has asked which kind of memory it is", "make sure that it acts on the answer")
        }
        Exemption::MayBeRegistered => ("a pointer that may lead to this memory has been registered", CHECK_ORDER),
        Exemption::AskedTheDevice => ("it runs only where the device has said that it may", "none is needed"),
        Exemption::UnifiedMemory => (
            "the device is taken to read host memory",
            "`--unified-memory=false` reports it, unless `--hipstdpar` holds",
        ),
        Exemption::CountIsZero => ("a count that bounds the access is zero", CHECK_BY_HAND),
        Exemption::SideChosenAtRunTime => ("the program chooses the side at run time", CHECK_BY_HAND),
        Exemption::RightOnSomePath => ("on another path the pointer is right", CHECK_BY_HAND),
        Exemption::CalledThroughPointer => {
            ("the function is called through a pointer, with unseen arguments", CHECK_BY_HAND)
        }
        Exemption::PartialView => (
            "that rests on what a field holds, and code that may store to it has not been seen",
            "check the whole project, with every unit that knows the class",
        ),
        Exemption::DeviceCodeOnHost => ("it is device code, whose copy on the host may never run", CHECK_BY_HAND),
    };
    withheld(finding, why, help)
}

pub fn withheld_by_evidence(finding: &Finding, evidence: &Evidence) -> Gap {
    match evidence {
        Evidence::Accessible(_) | Evidence::FieldAccessible(_) => {
            withheld(finding, "another function makes this global, field or class accessible", CHECK_ORDER)
        }
        Evidence::FlowsToRegistration(_) => {
            withheld(finding, "its address may get to a registration, by way of a callback or a store", CHECK_ORDER)
        }
        Evidence::HoldsAnswer(..) => withheld_by_exemption(finding, Exemption::AskedTheDevice),
        Evidence::Undefined { name, .. } => withheld(
            finding,
            &format!("`{name}` is given it as `void*` and may register it"),
            &format!("name `{name}` in a `[[function]]` table of hipcheck.toml, with `registers` only if it does"),
        ),
    }
}
