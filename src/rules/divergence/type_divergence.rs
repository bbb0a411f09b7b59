use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::pass::Pass;
use crate::analysis::reachability::target::Target;
use crate::facts::{Constant, FileOffset, Key, Location, Reference, Side, SymbolId, TypeQuery};
use crate::finding::Level;
use crate::rules::support::candidate::landmark;
use crate::rules::{Candidate, Check, Context, ExpectedSymbol, Group, Prediction, Rule};

pub static RULE: Rule = Rule {
    name: "type-divergence",
    group: Group::Divergence,
    level: Level::Warning,
    summary: "A type or constant differs between the passes, and emitted code on each side relies on it.",
    page: r#"
## What it does

Finds three things:

- `decltype`, `sizeof` or `auto` of a call that picks a `__host__` overload in one pass and a `__device__` overload of
  another type in the other.
- An integer constant, macro or `sizeof` with a value for each side, from which the host computes a launch, an
  allocation or a copy while the device uses it too.
- In a unit that nvcc builds, host code that asks for the result type of a `__device__` lambda with no trailing return
  type. nvcc's host pass sees a placeholder there.

## Why it is bad

The two sides work with different numbers or types, while the source shows one.

## Example

```hip
#include <hip/hip_runtime.h>
#ifdef __GFX9__
constexpr int lanes = 64;
#else
constexpr int lanes = 32;
#endif
__global__ void fill(int* row, int n) {
  for (int i = threadIdx.x; i < n; i += lanes) row[i] = 1;
}
void launch(int* row, int n) { fill<<<1, lanes>>>(row, n); }
```

## Fix

Have one side decide, and tell the other.

```hip
#include <hip/hip_runtime.h>
__global__ void fill(int* row, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] = 1;
}
void launch(int* row, int n, int lanes) { fill<<<1, lanes>>>(row, n); }
```

## Limits

A deliberate `#if` on the side is no finding while nothing shared depends on it, and neither is a constant that is 0 on
one side and 1 on the other. Constants are followed through local variables and results, not through memory.
"#,
    checks: &[Check::Passes(check_queries), Check::Passes(check_constants), Check::Passes(check_placeholders)],
};

fn queries<'a>(pass: &'a Pass) -> impl Iterator<Item = (SymbolId, &'a TypeQuery)> {
    let asked = |user| {
        pass.facts.body(user).into_iter().flat_map(move |body| body.queries.iter().map(move |query| (user, query)))
    };
    pass.in_order(|user| pass.emitted.contains(user))
        .into_iter()
        .flat_map(asked)
        .filter(move |(_, query)| pass.facts.may_have_twin(query.callee) && pass.facts.is_users(query.location))
}

fn check_queries(_: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let signature =
        |pass: &Pass, query: &TypeQuery| pass.symbol(query.callee).function.as_ref().map(|function| function.signature);
    let mut on_device: FxHashMap<(Location, Option<Key>), (SymbolId, &TypeQuery)> = FxHashMap::default();
    for (user, query) in queries(device) {
        on_device.entry((device.locate(query.location), signature(device, query))).or_insert((user, query));
    }
    let report = |(user, query): (SymbolId, &TypeQuery)| {
        let location = host.locate(query.location);
        let (device_user, twin) = on_device.get(&(location.clone(), signature(host, query)))?;
        let (own, theirs) = (host.facts.layouts.get(&query.layout)?, device.facts.layouts.get(&twin.layout)?);
        let (callee, other) = (host.symbol(query.callee), device.symbol(twin.callee));
        let message = format!("`{}` gives `{}` on the host and `{}` on the device", callee.name, own.name, theirs.name);
        let steps = [
            landmark(&host.locate(callee.location), "the host's choice"),
            landmark(&device.locate(other.location), "the device's choice"),
        ];
        let expected_symbols = vec![ExpectedSymbol::new(host, user), ExpectedSymbol::new(device, *device_user)];
        (own.key != theirs.key && callee.key != other.key).then(|| {
            let candidate = Candidate::new(&RULE, &location, message, "its type is taken here")
                .help("give the overloads one result type, or name the type");
            candidate.steps(steps).caused_by([own.key]).predicted(Prediction::Emitted(expected_symbols))
        })
    };
    queries(host).filter_map(report).collect()
}

/// Where code that a side runs first uses a constant.
fn first_use(pass: &Pass, key: Key, among: &[SymbolId]) -> Option<(SymbolId, FileOffset)> {
    among.iter().find_map(|user| {
        let body = pass.facts.body(*user)?;
        let named =
            body.constants.iter().find(|used| pass.facts.constants[used.constant].key == key).map(|used| used.location);
        Some((*user, named.or(body.layouts.contains(&key).then_some(pass.symbol(*user).location))?))
    })
}

fn check_constants(context: &Context, host: &Pass, device: &Pass) -> Vec<Candidate> {
    let on_device: FxHashMap<Key, &Constant> =
        device.facts.constants.iter().map(|constant| (constant.key, constant)).collect();
    let is_flag =
        |own: &Constant, theirs: &Constant| [own.value, theirs.value].iter().all(|value| (0..=1).contains(value));
    let pairs = host.facts.constants.iter().filter_map(|own| Some((own, *on_device.get(&own.key)?)));
    let differing: FxHashMap<Key, (&Constant, &Constant)> = pairs
        .filter(|(own, theirs)| own.value != theirs.value && !is_flag(own, theirs))
        .map(|pair| (pair.0.key, pair))
        .collect();
    if differing.is_empty() {
        return Vec::new();
    }
    let is_shared = |reference: &&Reference| {
        !reference.dead
            && (host.leads_to_kernel(reference.to)
                || context.models.sizes_device_memory(&host.symbol(reference.to).name))
    };
    let device_code = device.in_order(|user| device.used.contains(user));
    let mut candidates = Vec::new();
    for user in host.in_order(|user| host.used.contains(user)) {
        for reference in host.facts.references(user).iter().filter(is_shared) {
            for (holder, key) in
                sources(host, user, &reference.inputs).into_iter().filter(|(_, key)| differing.contains_key(key))
            {
                let Some((_, file_offset)) = first_use(host, key, &[holder]) else { continue };
                // The constants that it is defined by are used at the same place, and the last is the root of it.
                let behind = host
                    .facts
                    .body(holder)
                    .into_iter()
                    .flat_map(|body| &body.constants)
                    .filter(|used| used.location == file_offset);
                let behind: Vec<Key> = behind
                    .map(|used| host.facts.constants[used.constant].key)
                    .filter(|key| differing.contains_key(key))
                    .collect();
                let Some((key, (device_user, device_spot))) =
                    behind.iter().rev().find_map(|key| Some((key, first_use(device, *key, &device_code)?)))
                else {
                    continue;
                };
                let (own, theirs) = differing[key];
                let location = host.locate(if host.facts.is_users(own.location) { own.location } else { file_offset });
                let message = format!(
                    "`{}` is {} on the host and {} on {}, and both rely on it",
                    own.name, own.value, theirs.value, device.facts.architecture
                );
                let steps = [
                    landmark(&device.locate(theirs.location), "the device's value"),
                    landmark(&host.locate(file_offset), "used on the host"),
                    landmark(&host.locate(reference.location), "decides this call"),
                    landmark(&device.locate(device_spot), "used on the device"),
                ];
                let candidate =
                    Candidate::new(&RULE, &location, message, "the host's value").steps(steps).caused_by([*key]);
                let expected_symbols = vec![ExpectedSymbol::new(host, user), ExpectedSymbol::new(device, device_user)];
                candidates.push(
                    candidate
                        .help("give it one value, or have the host ask the runtime and pass the answer")
                        .predicted(Prediction::Emitted(expected_symbols)),
                );
            }
        }
    }
    candidates
}

/// The constants among some inputs and behind the functions among them, each with the function that names it.
fn sources(host: &Pass, user: SymbolId, inputs: &[Key]) -> Vec<(SymbolId, Key)> {
    let mut found: Vec<(SymbolId, Key)> = inputs.iter().map(|key| (user, *key)).collect();
    let mut seen = FxHashSet::default();
    let mut next = 0;
    while let Some(&(_, key)) = found.get(next) {
        if let Some((function, body)) =
            host.find(key).filter(|id| seen.insert(*id)).and_then(|id| Some((id, host.facts.body(id)?)))
        {
            found.extend(body.returned.iter().map(|key| (function, *key)));
        }
        next += 1;
    }
    found
}

fn check_placeholders(context: &Context, host: &Pass, _: &Pass) -> Vec<Candidate> {
    const RESULT_TRAITS: [&str; 4] = ["invoke_result", "invoke_result_t", "result_of", "result_of_t"];
    let mut candidates = Vec::new();
    let applies = |user| {
        (context.nvcc.is_some() || context.policy.portable_to_nvcc)
            && host.used.contains(user)
            && host.symbol(user).target() == Target::Host
    };
    for (user, body) in host.in_order(applies).into_iter().filter_map(|user| Some((user, host.facts.body(user)?))) {
        let is_result = |name: &str| {
            name.rsplit_once("::").is_some_and(|(space, name)| space.ends_with("std") && RESULT_TRAITS.contains(&name))
        };
        let by_trait =
            body.trait_uses.iter().filter(|used| is_result(&used.name)).map(|used| (used.closure, used.location));
        let by_call = body
            .queries
            .iter()
            .filter_map(|query| Some((host.symbol(query.callee).function.as_ref()?.closure?, query.location)));
        for (key, file_offset) in by_trait.chain(by_call) {
            // In the lambda's own function, nvcc still knows the real type.
            let is_hidden = |(owner, closure): &(SymbolId, &crate::facts::Closure)| {
                *owner != user && closure.device && !closure.host && !closure.written_result
            };
            let Some((_, closure)) =
                host.closure(key).filter(is_hidden).filter(|(_, closure)| host.facts.is_users(closure.location))
            else {
                continue;
            };
            let message = "host code asks for this `__device__` lambda's result type, and nvcc shows it a placeholder";
            let candidate =
                Candidate::new(&RULE, &host.locate(closure.location), message, "has no trailing return type")
                    .on(Side::Host);
            let candidate = candidate
                .steps([landmark(&host.locate(file_offset), "the type is used here")])
                .predicted(Prediction::Emitted(vec![ExpectedSymbol::new(host, user)]));
            candidates.push(candidate.help("write its return type, or make it `__host__ __device__`"));
        }
    }
    candidates
}
