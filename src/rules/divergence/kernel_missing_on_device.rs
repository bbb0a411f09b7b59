use rustc_hash::FxHashSet;

use crate::analysis::pass::Pass;
use crate::facts::{Closure, Key, Location, Side, Symbol, SymbolId};
use crate::finding::Level;
use crate::rules::support::candidate::landmark;
use crate::rules::{Candidate, Check, Context, ExpectedSymbol, Group, Prediction, Rule};

pub static RULE: Rule = Rule {
    name: "kernel-missing-on-device",
    group: Group::Divergence,
    level: Level::Error,
    summary: "The host uses a kernel or device variable that the device pass does not emit under that name.",
    page: r#"
## What it does

The runtime finds a kernel by its mangled name. This rule finds a kernel or device variable that only the host pass
instantiates or defines, one whose signature or template arguments differ between the passes, and a lambda that gets
another number in its function because one pass sees a lambda that the other does not.

## Why it is bad

The launch fails at run time with "invalid device function", or silently runs another lambda.

## Example

```hip
#include <hip/hip_runtime.h>
template <class T> __global__ void store(T* p, T value) { *p = value; }
void set(int* p) {
#ifndef __HIP_DEVICE_COMPILE__
  store<<<1, 1>>>(p, 9);
#endif
}
```

## Fix

Let both passes see every launch and every lambda. The device pass emits no host function, so it needs no hiding.

```hip
#include <hip/hip_runtime.h>
template <class T> __global__ void store(T* p, T value) { *p = value; }
void set(int* p) { store<<<1, 1>>>(p, 9); }
```

## Limits

A kernel that the unit only declares is taken to be defined elsewhere.
"#,
    checks: &[Check::Passes(check)],
};

fn check(context: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let defined_names = device.facts.definitions().filter_map(|(id, _)| device_name(device.symbol(id)));
    let on_device: FxHashSet<&str> = defined_names.collect();
    let mut candidates = Vec::new();
    for (id, symbol) in host.facts.symbols.iter().enumerate() {
        let Some(name) = device_name(symbol) else { continue };
        if !symbol.can_lead_to_users_code(Side::Device) {
            continue;
        }
        let mut uses = host
            .referrers()
            .of(host.facts, id)
            .filter(|(user, reference)| !reference.dead && host.emitted.contains(*user));
        if uses.next().is_none() {
            continue;
        }
        let Some(entrance) = host.live_entrance_to(id) else { continue };
        let twin = device.definition(symbol.key);
        let candidate = match twin {
            Some(twin) => renumbered(context, host, device, symbol, device.symbol(twin), &entrance),
            // `#ifdef __CUDA_ARCH__` may give each pass its own text for one lambda, which has the same name in both.
            None if on_device.contains(name) => None,
            None if symbol.vendor && is_asked_for_alike(host, device, id) => None,
            None => Some(missing(host, device, id, &entrance)),
        };
        candidates.extend(candidate.map(|candidate| candidate.on(Side::Device)));
    }
    candidates
}

/// A library sees to its own kernels, if both passes make the same calls into it.
fn is_asked_for_alike(host: &Pass, device: &Pass, id: SymbolId) -> bool {
    host.entrances_to(id).iter().all(|(_, call)| device.find(host.symbol(call.to).key).is_some())
}

/// Only of what the unit defines.
fn device_name(symbol: &Symbol) -> Option<&str> {
    match (symbol.kernel(), &symbol.variable) {
        (Some(kernel), _) => kernel.defined.then_some(&kernel.device_name),
        (_, variable) => {
            variable.as_ref().filter(|variable| variable.defined).map(|variable| variable.device_name.as_str())
        }
    }
}

fn missing(host: &Pass, device: &Pass, id: SymbolId, entrance: &Location) -> Candidate {
    let symbol = host.symbol(id);
    let is_sibling = |other: &&Symbol| {
        other.name == symbol.name
            && device.locate(other.location) == host.locate(symbol.location)
            && host.find(other.key).is_none()
    };
    let (what, label) = if symbol.kernel().is_some() { ("kernel", "launched here") } else { ("variable", "used here") };
    let (message, help) = match device.facts.symbols.iter().find(is_sibling) {
        Some(_) => (
            format!("the {what} `{}` has other parameters or template arguments in the device pass", symbol.name),
            "make the types and constants in its signature the same in both passes",
        ),
        None => (
            format!("the device pass never emits the {what} `{}`", symbol.name),
            "let the device pass see its definition and this use too, or instantiate it explicitly",
        ),
    };
    let expected = ExpectedSymbol { architecture: device.facts.architecture.clone(), ..ExpectedSymbol::new(host, id) };
    let arguments = || symbol.kernel().into_iter().flat_map(|kernel| &kernel.arguments);
    let closures = arguments().filter(|argument| argument.closure && host.facts.is_users(argument.location));
    Candidate::new(&RULE, entrance, message, label)
        .help(help)
        .steps(closures.map(|closure| landmark(&host.locate(closure.location), "instantiated with this lambda")))
        .steps([landmark(&host.locate(symbol.location), "declared here")])
        .caused_by(arguments().map(|argument| argument.key))
        .predicted(Prediction::Absent(expected))
}

/// The lambdas that are numbered along with one, in order. nvcc counts only those marked `__device__`.
fn siblings<'a>(context: &Context, pass: &'a Pass, closure: &Closure) -> Vec<&'a Closure> {
    let is_counted = |other: &&Closure| {
        other.within == closure.within
            && (context.nvcc.is_none() || other.device && !other.outer_lambdas.iter().any(|outer| outer.device))
    };
    let mut all: Vec<&Closure> =
        pass.facts.definitions().flat_map(|(_, body)| &body.closures).filter(is_counted).collect();
    all.sort_by_cached_key(|other| (pass.locate(other.location), other.key));
    all.dedup_by_key(|other| other.key);
    all
}

fn renumbered(
    context: &Context,
    host: &Pass,
    device: &Pass,
    kernel: &Symbol,
    twin: &Symbol,
    entrance: &Location,
) -> Option<Candidate> {
    let names = (device_name(kernel)?, device_name(twin)?);
    // Unnamed classes are numbered in the order in which they happen to be mangled.
    if context.nvcc.is_none() && (names.0 == names.1 || names.0.contains('$')) {
        return None;
    }
    kernel.kernel()?.arguments.iter().find_map(|argument| {
        let (own, theirs) = (host.closure(argument.key)?.1, device.closure(argument.key)?.1);
        let owners = (host.facts.body(own.within?)?, device.facts.body(theirs.within?)?);
        let keys = |closures: &[Closure]| closures.iter().map(|closure| closure.key).collect::<Vec<Key>>();
        if own.outer_lambdas.is_empty() && keys(&owners.0.closures) == keys(&owners.1.closures) {
            return None;
        }
        let before = |pass, closure: &Closure| -> Vec<&Closure> {
            siblings(context, pass, closure).into_iter().take_while(|other| other.key != argument.key).collect()
        };
        let (on_host, on_device) = (before(host, own), before(device, theirs));
        let only = |pass: &Pass, these: &[&Closure], other: &Pass| {
            these
                .iter()
                .find(|closure| other.closure(closure.key).is_none())
                .map(|closure| (pass.locate(closure.location), pass.side()))
        };
        // To nvcc only the number of the lambdas before it matters.
        if context.nvcc.is_some() && on_host.len() == on_device.len() {
            return None;
        }
        let (extra, side) = only(host, &on_host, device).or_else(|| only(device, &on_device, host))?;
        let location = if extra.file.system { entrance } else { &extra };
        let message = format!(
            "only the {} pass sees this lambda, so the passes name the kernels after it differently",
            side.name()
        );
        let steps = [
            landmark(&host.locate(own.location), "gets another number on the device"),
            landmark(entrance, "launched here"),
        ];
        Some(
            Candidate::new(&RULE, location, message, "shifts the numbers of later lambdas")
                .steps(steps)
                .help("define the same lambdas in both passes, or move this one to a function of its own"),
        )
    })
}
