use crate::analysis::pass::Pass;
use crate::analysis::residency::Requirement;
use crate::dataflow::{self, Lattice};
use crate::facts::{Capture, CaptureKind, CaptureUseKind, Closure, FileOffset, Side, SymbolId};
use crate::finding::Level;
use crate::ir::{Call, Function, Instruction, Local, Operand, Operation};
use crate::rules::support::candidate::landmark;
use crate::rules::support::witness::Witness;
use crate::rules::{Candidate, Check, Context, ExpectedSymbol, Group, Prediction, Rule};

pub static RULE: Rule = Rule {
    name: "mutable-lambda",
    group: Group::Lambdas,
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
    checks: &[Check::Violation(check_shared), Check::Passes(check_lost_state)],
};

const HELP: &str = "keep the state in device or managed memory, and capture a pointer to it";

fn check_shared(_: &Context, witness: &Witness) -> Option<Candidate> {
    let (_, closure) = witness.host.closure(witness.origin()?.closure?)?;
    let message = format!("a kernel shares the state of the mutable lambda {}", witness.target());
    (closure.mutable && witness.precondition.requirement == Requirement::Dereference(Side::Device))
        .then(|| witness.report(&RULE, message, "used on the device").help(HELP))
}

fn check_lost_state(_: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let closures =
        host.facts.definitions().flat_map(|(owner, body)| body.closures.iter().map(move |closure| (owner, closure)));
    let stateful = closures.filter(|(_, closure)| {
        closure.mutable && host.facts.is_users(closure.location) && closure.captures.iter().any(is_changed)
    });
    stateful.filter_map(|(owner, closure)| lost_state(host, device, owner, closure)).collect()
}

fn is_changed(capture: &Capture) -> bool {
    // `table.find(i)` may be a method that is not constant, and still change nothing.
    let is_scalar = capture.class.is_empty() && capture.array_rank == 0;
    let may_be_written = is_scalar && capture.is_used_as(CaptureUseKind::Other);
    capture.kind == CaptureKind::Value && (capture.last_update().is_some() || may_be_written)
}

/// `[=]() mutable { scratch = f(); use(scratch); }` starts afresh at each call.
fn is_scratch(capture: &Capture) -> bool {
    capture.uses.first().is_some_and(|first| first.kind == CaptureUseKind::Assigned)
}

/// `[=]() mutable { hits += 1; }` updates it for nobody.
fn is_only_updated(capture: &Capture) -> bool {
    let is_looked_at = capture.is_used_as(CaptureUseKind::Read) || capture.is_used_as(CaptureUseKind::Other);
    is_changed(capture) && !is_looked_at && !capture.init
}

fn lost_state(host: &Pass, device: &Pass, owner: SymbolId, closure: &Closure) -> Option<Candidate> {
    let function = &host.module.function(owner)?;
    let body = *device.call_operators(closure.key).iter().find(|id| device.used.contains(**id))?;
    let takes_it = |id: &SymbolId| {
        host.symbol(*id).kernel().is_some_and(|kernel| kernel.arguments.iter().any(|it| it.key == closure.key))
    };
    let launchers = host.referrers().leading_to((0..host.facts.symbols.len()).filter(takes_it), |id| id == owner);
    let launches = |call: &Call| {
        let mut named = [&call.callee].into_iter().chain(&call.arguments).filter_map(|operand| operand.symbol());
        named.any(|id| launchers.contains(&id))
    };
    let launch = function.instructions().find(|it| matches!(&it.operation, Operation::Call(call) if launches(call)))?;

    let calls_it = |call: &Call| call.callee.symbol().is_some_and(|id| host.call_operators(closure.key).contains(&id));
    let is_in_it =
        |address: &Operand| address.local().is_some_and(|it| function.locals[it].closure == Some(closure.key));
    let called_again = first_use_after(function, launch, |operation| match operation {
        Operation::Call(call) if calls_it(call) => Relevance::Uses,
        // The next iteration of a loop makes the closure anew.
        Operation::Store { address, .. } | Operation::Copy { to: address, .. } if is_in_it(address) => {
            Relevance::Renews
        }
        Operation::Call(call) if is_in_it(&call.this) => Relevance::Renews,
        _ => Relevance::None,
    });
    let (capture, used_at, message) = match called_again {
        Some(location) => {
            let capture = closure.captures.iter().find(|capture| is_changed(capture) && !is_scratch(capture))?;
            (capture, location, "the host calls this lambda again, but")
        }
        None => closure.captures.iter().filter(|capture| is_only_updated(capture)).find_map(|capture| {
            Some((capture, read_after(function, launch, capture)?, "the host reads the variable afterwards, but"))
        })?,
    };
    let steps = [
        Some(landmark(&host.locate(launch.location), "launched here")),
        capture.last_update().map(|location| landmark(&host.locate(location), "changed on the device")),
        Some(landmark(&host.locate(used_at), "still has the old value")),
    ];
    let message = format!("{message} only the kernel's copy of `{}` changes", capture.name);
    let candidate = Candidate::new(&RULE, &host.locate(closure.location), message, "copied to each thread");
    let expected = vec![ExpectedSymbol::new(host, owner), ExpectedSymbol::new(device, body)];
    let prediction = if host.emitted.contains(owner) { Prediction::Emitted(expected) } else { Prediction::Unused };
    Some(candidate.on(Side::Host).steps(steps.into_iter().flatten()).help(HELP).predicted(prediction))
}

fn read_after(function: &Function, launch: &Instruction, capture: &Capture) -> Option<FileOffset> {
    let is_variable = |local: &Local| Some(local.location) == capture.declared && *local.name == capture.name;
    let variable = function.locals.iter().position(is_variable)?;
    let is_it = |operand: &Operand| operand.local() == Some(variable);
    first_use_after(function, launch, |operation| match operation {
        Operation::Load { address, .. } | Operation::Copy { from: address, .. } if is_it(address) => Relevance::Uses,
        Operation::Store { address, .. } | Operation::Copy { to: address, .. } if is_it(address) => Relevance::Renews,
        Operation::Call(call) if call.arguments.iter().any(is_it) || is_it(&call.this) => Relevance::Renews,
        _ => Relevance::None,
    })
}

/// Of an instruction, to the state that the kernel has changed a copy of.
enum Relevance {
    Uses,
    Renews,
    None,
}

/// Whether some path has launched the lambda, and not renewed the state since.
#[derive(Clone, PartialEq)]
struct IsStale(bool);

impl Lattice for IsStale {
    fn join(&self, other: &Self) -> Self {
        Self(self.0 || other.0)
    }
}

fn first_use_after(
    function: &Function,
    launch: &Instruction,
    relevance: impl Fn(&Operation) -> Relevance,
) -> Option<FileOffset> {
    let uses = dataflow::forward(function, IsStale(false), |IsStale(is_stale), instruction| {
        match relevance(&instruction.operation) {
            _ if std::ptr::eq(instruction, launch) => *is_stale = true,
            Relevance::Uses if *is_stale => return Some(instruction.location),
            Relevance::Renews => *is_stale = false,
            _ => {}
        }
        None
    });
    uses.first().copied()
}
