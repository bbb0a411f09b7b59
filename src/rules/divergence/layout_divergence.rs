use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::layout::{Comparison, Difference, Mismatch};
use crate::analysis::pass::Pass;
use crate::dataflow::reachable;
use crate::facts::{Key, LayoutId, Location, Reference, Side, SymbolId, TypeLayout};
use crate::finding::Level;
use crate::rules::support::candidate::landmark;
use crate::rules::{Candidate, Check, Context, ExpectedSymbol, Group, Prediction, Rule};

pub static RULE: Rule = Rule {
    name: "layout-divergence",
    group: Group::Divergence,
    level: Level::Error,
    summary: "Something that crosses between host and device is laid out differently in the two passes.",
    page: r#"
## What it does

Compares the size, alignment and member offsets of kernel arguments and what they point to, closures, structs that the
runtime copies, and device variables that the host uses. It names the first member that differs, and the `#if` or the
type behind that.

## Why it is bad

The bytes are copied as they are, so the other side reads members from the wrong places. Neither pass sees the other,
so no compiler notices.

## Example

```hip
#include <hip/hip_runtime.h>
struct Options {
#ifndef __HIP_DEVICE_COMPILE__
  const char* label;
#endif
  int steps;
};
__global__ void run(Options options, int* out) { *out = options.steps; }
void launch(Options options, int* out) { run<<<1, 1>>>(options, out); }
```

## Fix

Give both passes the same members, and avoid `long double`, which is smaller on AMD GPUs.

```hip
#include <hip/hip_runtime.h>
struct Options {
  const char* label;
  int steps;
};
__global__ void run(Options options, int* out) { *out = options.steps; }
void launch(Options options, int* out) { run<<<1, 1>>>(options, out); }
```

## Limits

A class behind a pointer counts only if emitted code on both sides accesses its members or takes its size. A
number behind a pointer counts only where the runtime copies it, and a kernel takes such a pointer.
"#,
    checks: &[Check::Passes(check)],
};

/// One way in which an object gets from the host to the device.
struct Crossing<'a> {
    user: SymbolId,
    reference: &'a Reference,
    layouts: (LayoutId, LayoutId),
    parameter: Option<Location>,
    /// It matters only if the device looks inside.
    indirect: bool,
}

fn crossings<'a>(
    context: &Context,
    host: &'a Pass,
    device: &Pass,
    on_device: &DeviceLayouts,
    user: SymbolId,
    reference: &'a Reference,
) -> Vec<Crossing<'a>> {
    let to = host.symbol(reference.to);
    let twin = device.find(to.key).map(|id| device.symbol(id));
    let crossing = |layouts, parameter, indirect| Crossing { user, reference, layouts, parameter, indirect };
    if let Some((own, theirs)) = to.kernel().zip(twin.and_then(|twin| twin.kernel())) {
        let pairs = own.parameters.iter().zip(&theirs.parameters);
        return pairs
            .map(|(own, theirs)| crossing((own.layout, theirs.layout), Some(host.locate(own.location)), false))
            .collect();
    }
    if let Some((own, theirs)) = to.variable.as_ref().zip(twin.and_then(|twin| twin.variable.as_ref())) {
        return own
            .layout
            .zip(theirs.layout)
            .map(|layouts| crossing(layouts, Some(host.locate(to.location)), false))
            .into_iter()
            .collect();
    }
    if reference.passed_as_bytes.is_empty() || !context.models.copies_between_sides(&to.name) {
        return Vec::new();
    }
    let on_device = |own: &LayoutId| {
        let TypeLayout { key, location, .. } = host.facts.layouts.get(own)?;
        // A `long double` that is copied there and back, and given to no kernel, only makes a round trip.
        let is_number = location.is_none();
        let (theirs, is_given_to_kernel) = *on_device.get(key)?;
        (!is_number || is_given_to_kernel).then(|| crossing((*own, theirs), None, true))
    };
    reference.passed_as_bytes.iter().filter_map(on_device).collect()
}

/// By key, each with whether some kernel's parameter is, holds or points to it.
type DeviceLayouts = FxHashMap<Key, (LayoutId, bool)>;

fn device_layouts(device: &Pass) -> DeviceLayouts {
    let kernels = device.facts.definitions().filter_map(|(id, _)| device.symbol(id).kernel());
    let parameters = kernels.flat_map(|kernel| &kernel.parameters).map(|parameter| parameter.layout);
    let given = reachable(parameters, |id, parts| {
        parts.extend(device.facts.layouts.get(id).into_iter().flat_map(TypeLayout::parts));
    });
    device.facts.layouts.iter().map(|(id, layout)| (layout.key, (*id, given.contains(id)))).collect()
}

fn check(context: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let on_device = device_layouts(device);
    let mut comparison = Comparison::new(host, device);
    let mut seen = FxHashSet::default();
    let mut candidates = Vec::new();
    for user in host.in_order(|user| host.emitted.contains(user)) {
        for reference in host.facts.references(user).iter().filter(|reference| !reference.dead) {
            for crossing in crossings(context, host, device, &on_device, user, reference)
                .into_iter()
                .filter(|crossing| seen.insert(crossing.layouts))
            {
                let mismatch = comparison.of(crossing.layouts, crossing.indirect);
                candidates.extend(mismatch.and_then(|mismatch| report(context, host, device, &crossing, &mismatch)));
            }
        }
    }
    candidates
}

fn report(
    context: &Context,
    host: &Pass,
    device: &Pass,
    crossing: &Crossing,
    mismatch: &Mismatch,
) -> Option<Candidate> {
    let entrance = match host.facts.is_users(crossing.reference.location) {
        true => crossing.reference.location,
        false => host.entrances_to(crossing.user).first()?.1.location,
    };
    let entrance = host.locate(entrance);
    let location = mismatch
        .locations
        .iter()
        .chain(&crossing.parameter)
        .find(|location| !location.file.system)
        .unwrap_or(&entrance);
    let subject = mismatch.member.as_ref().map_or_else(|| "it".to_owned(), |member| format!("`{member}`"));
    let (detail, help) = match &mismatch.difference {
        Difference::OnlyOn(side) => (
            format!("only the {} has {subject}", side.name()),
            "declare the same members, and capture the same variables, in both passes",
        ),
        Difference::Offset(own, theirs) => (
            format!("{subject} is at byte {own} on the host and {theirs} on the device"),
            "give the members the same order and alignment in both passes",
        ),
        Difference::Type(own, theirs) => (
            format!("{subject} is {own} on the host and {theirs} on the device"),
            "use a type of one size on both sides, such as `double` or `int64_t`",
        ),
    };
    let message = format!("`{}` is laid out differently in the two passes: {detail}", mismatch.name);
    let condition = context.conditions_at(location).pop().filter(|condition| !condition.is_guard);
    let condition = condition
        .map(|condition| landmark(&Location { offset: condition.offset, ..location.clone() }, "under this condition"));
    let to = host.symbol(crossing.reference.to);
    let crosses = if to.kernel().is_some() {
        "launched here"
    } else if to.variable.is_some() {
        "used by the host here"
    } else {
        "copied here"
    };
    let steps = condition
        .into_iter()
        .chain([landmark(&entrance, crosses)])
        .chain(crossing.parameter.iter().map(|location| landmark(location, "crosses as this")));
    let candidate =
        Candidate::new(&RULE, location, message, "the first difference").on(Side::Device).help(help).steps(steps);
    // A kernel that the device pass only declares is another unit's to emit.
    let on_device = device.definition(to.key).filter(|id| crossing.parameter.is_some() && device.emitted.contains(*id));
    let expected_symbols = [ExpectedSymbol::new(host, crossing.user)]
        .into_iter()
        .chain(on_device.map(|id| ExpectedSymbol::new(device, id)));
    Some(
        candidate.caused_by(mismatch.causes.iter().copied()).predicted(Prediction::Emitted(expected_symbols.collect())),
    )
}
