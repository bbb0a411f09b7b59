use rustc_hash::FxHashSet;

use super::candidate::landmark;
use super::hazard::Scene;
use super::{Candidate, Check, Claim, Context, Prediction, Rule};
use crate::analysis::memory::Need;
use crate::analysis::pass::Pass;
use crate::facts::{Call, Capture, CaptureKind, Closure, Flow, Operand, Operation, Side, Spot, SymbolId};
use crate::finding::Level;

pub static RULE: Rule = Rule {
    name: "mutable-lambda",
    group: "lambdas",
    level: Level::Warning,
    summary: "The host counts on state of a mutable lambda that only a kernel's copy of it changes.",
    page: r#"
## What it does

A kernel gets its own copy of a closure, one for each thread. This rule finds a `mutable` lambda that changes its
captures on the device, after which the host calls the original, or reads a variable that the lambda does nothing with
but update. It also finds a mutable closure in host memory that a kernel takes by reference.

## Why it is bad

The changes are lost without a sign, and the host goes on with the old value.

## Example

```hip
#include <hip/hip_runtime.h>
template <class F> __global__ void each(F f) { f(threadIdx.x); }
int count_even() {
  int hits = 0;
  each<<<1, 64>>>([=](int i) mutable { if (i % 2 == 0) hits += 1; });
  return hits;
}
```

## Fix

Keep shared state in memory that both sides can reach.

```hip
#include <hip/hip_runtime.h>
template <class F> __global__ void each(F f) { f(threadIdx.x); }
int count_even(int* managed_hits) {
  each<<<1, 64>>>([=](int i) { if (i % 2 == 0) atomicAdd(managed_hits, 1); });
  (void)hipDeviceSynchronize();
  return *managed_hits;
}
```

## Limits

The lambda, the call that launches it and the later use must stand in one function. A capture is taken for scratch
space if the lambda reads it too and the host only reads the variable, or if the lambda first assigns to it and the host
calls the lambda.
"#,
    checks: &[Check::Hazard(check_shared), Check::Passes(check_lost_state)],
};

const HELP: &str = "keep the state in device or managed memory, and capture a pointer to it";

fn check_shared(_: &Context, scene: &Scene) -> Option<Candidate> {
    let (_, closure) = scene.host.closure(scene.origin()?.closure?)?;
    let message = format!("a kernel shares the state of the mutable lambda {}", scene.target());
    (closure.mutable && scene.effect.need == Need::Follow(Side::Device))
        .then(|| scene.report(&RULE, message, "used on the device").help(HELP))
}

fn check_lost_state(_: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let closures =
        host.facts.definitions().flat_map(|(owner, body)| body.closures.iter().map(move |closure| (owner, closure)));
    let stateful = closures.filter(|(_, closure)| {
        closure.mutable && host.facts.is_users(closure.place) && closure.captures.iter().any(is_changed)
    });
    stateful.filter_map(|(owner, closure)| lost_state(host, device, owner, closure)).collect()
}

/// A method of a captured class may be non-constant without changing anything.
fn is_changed(capture: &Capture) -> bool {
    capture.kind == CaptureKind::Value
        && (capture.updated.is_some() || capture.exposed && capture.class.is_empty() && capture.array_rank == 0)
}

fn lost_state(host: &Pass, device: &Pass, owner: SymbolId, closure: &Closure) -> Option<Candidate> {
    let flow = host.facts.flows.get(&owner)?;
    let body = *device.call_operators(closure.key).iter().find(|id| device.used.contains(**id))?;
    let takes_it = |id: &SymbolId| {
        host.symbol(*id)
            .kernel()
            .is_some_and(|kernel| kernel.arguments.iter().any(|argument| argument.key == closure.key))
    };
    let launchers = host.users().leading_to((0..host.facts.symbols.len()).filter(takes_it), |id| id == owner);
    let launches = |call: &Call| {
        [call.callee]
            .iter()
            .chain(&call.arguments)
            .any(|operand| operand.symbol().is_some_and(|id| launchers.contains(&id)))
    };
    let (start, launch) = flow.blocks.iter().enumerate().find_map(|(block, operations)| {
        operations.operations.iter().enumerate().find_map(|(position, operation)| match operation {
            Operation::Call(call) | Operation::Launch(call) if launches(call) => {
                Some(((block, position + 1), call.place))
            }
            _ => None,
        })
    })?;

    let called_again = first_after(flow, start, |operation| match operation {
        Operation::Call(call)
            if call.callee.symbol().is_some_and(|id| host.call_operators(closure.key).contains(&id)) =>
        {
            Look::Found(call.place)
        }
        _ => Look::On,
    });
    let (capture, used_at, message) = match called_again {
        Some(spot) => (
            closure.captures.iter().find(|capture| is_changed(capture) && !capture.assigned_first)?,
            spot,
            "the host calls this lambda again, but",
        ),
        None => closure.captures.iter().find_map(|capture| {
            Some((capture, read_afterwards(flow, start, capture)?, "the host reads the variable afterwards, but"))
        })?,
    };
    let claims = vec![Claim::new(host, owner), Claim::new(device, body)];
    let changed = capture.updated.map(|spot| landmark(&host.site(spot), "changed on the device"));
    let steps = [
        Some(landmark(&host.site(launch), "launched here")),
        changed,
        Some(landmark(&host.site(used_at), "still has the old value")),
    ];
    let candidate = Candidate::new(
        &RULE,
        &host.site(closure.place),
        format!("{message} only the kernel's copy of `{}` changes", capture.name),
        "copied to each thread",
    );
    let prediction = if host.emitted.contains(owner) { Prediction::Emitted(claims) } else { Prediction::Unused };
    Some(candidate.on(Side::Host).steps(steps.into_iter().flatten()).help(HELP).predicted(prediction))
}

/// Where the host reads a variable whose copy the lambda updates for nobody.
fn read_afterwards(flow: &Flow, start: (usize, usize), capture: &Capture) -> Option<Spot> {
    let is_futile = capture.kind == CaptureKind::Value
        && capture.updated.is_some()
        && !capture.read
        && !capture.exposed
        && !capture.init;
    let variable = flow.locals.iter().find(|local| is_futile && Some(local.place) == capture.declared)?.index;
    let is_it = |operand: &Operand| operand.local() == Some(variable);
    first_after(flow, start, |operation| match operation {
        Operation::Load(access) if is_it(&access.address) => Look::Found(access.place),
        Operation::Copy(copy) if is_it(&copy.from) => Look::Found(copy.place),
        Operation::Store(access) if is_it(&access.address) => Look::Stop,
        Operation::Copy(copy) if is_it(&copy.to) => Look::Stop,
        Operation::Call(call) if call.arguments.iter().any(is_it) || is_it(&call.this) => Look::Stop,
        _ => Look::On,
    })
}

enum Look {
    Found(Spot),
    Stop,
    On,
}

/// Searches forward from a block and a position in it, without going round loops.
fn first_after(flow: &Flow, start: (usize, usize), look: impl Fn(&Operation) -> Look) -> Option<Spot> {
    let mut reached = FxHashSet::from_iter([start.0]);
    for (index, block) in flow.blocks.iter().enumerate().skip(start.0) {
        if reached.contains(&index) {
            let mut outcomes = block.operations.iter().skip(if index == start.0 { start.1 } else { 0 }).map(&look);
            match outcomes.find(|outcome| !matches!(outcome, Look::On)) {
                Some(Look::Found(spot)) => return Some(spot),
                Some(_) => {}
                None => reached.extend(block.successors.iter().map(|next| next.block)),
            }
        }
    }
    None
}
