//! The precompiled headers of a run, each built at most once and only when a pass asks for it.

use std::sync::{Arc, Mutex, OnceLock};

use blake3::Hash;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::run::Run;
use super::timings::Stage;
use crate::cache::{Input, Store, digest};
use crate::frontend::{Mode, Reply};
use crate::project::{PassId, Unit};
use crate::sharing::Plan;
use crate::sync::lock;

/// Each attempt leaves out the headers that had errors in the one before.
const MAX_ATTEMPTS: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Precompiled {
    pub file: Input,
    pub manifest: ByteBuf,
    /// The key of a list of inputs, which the units that use the header depend on as well.
    pub system_inputs: Hash,
    users_inputs: Vec<Input>,
}

type BuiltOnce<T> = Arc<OnceLock<T>>;

#[derive(Default)]
pub struct Headers {
    stored: Mutex<FxHashMap<Hash, BuiltOnce<Option<Arc<Precompiled>>>>>,
    built: Mutex<FxHashMap<Hash, BuiltOnce<Option<Arc<Precompiled>>>>>,
    /// The first plans made for units with these flags, which later ones can use too.
    pub plans: Mutex<FxHashMap<Unit, Vec<Arc<Plan>>>>,
    demand: Mutex<FxHashMap<Hash, usize>>,
    valid_inputs: Mutex<FxHashMap<Hash, BuiltOnce<bool>>>,
}

fn once<T: Clone>(slots: &Mutex<FxHashMap<Hash, BuiltOnce<T>>>, key: Hash, make: impl FnOnce() -> T) -> T {
    let slot = lock(slots).entry(key).or_default().clone();
    slot.get_or_init(make).clone()
}

impl Run<'_> {
    fn header_key(&self, plan: &Plan, pass: &PassId, as_nvcc: bool) -> Hash {
        self.store.key(&(
            "header",
            &plan.flags,
            &plan.lines,
            pass,
            as_nvcc,
            &self.request.policy.models,
            self.request.policy.portable_to_clang,
        ))
    }

    pub fn shared_inputs_hold(&self, key: Hash) -> bool {
        let hold = |inputs: Vec<Input>| inputs.iter().all(|input| self.inspector.holds(input));
        once(&self.headers.valid_inputs, key, || self.store.get(key).is_some_and(hold))
    }

    /// Only if an earlier run left it, and it is still right.
    pub fn stored_header(&self, plan: &Plan, pass: &PassId, as_nvcc: bool) -> Option<Arc<Precompiled>> {
        let key = self.header_key(plan, pass, as_nvcc);
        once(&self.headers.stored, key, || {
            let header: Precompiled = self.store.get(key)?;
            let is_fresh = header.users_inputs.iter().all(|input| self.inspector.holds(input))
                && self.shared_inputs_hold(header.system_inputs);
            (is_fresh && Store::renew(&header.file.path) && self.inspector.holds(&header.file))
                .then(|| Arc::new(header))
        })
    }

    /// It is not built until enough passes have asked to repay it.
    pub fn header(&self, plan: &Plan, pass: &PassId, as_nvcc: bool) -> Option<Arc<Precompiled>> {
        let key = self.header_key(plan, pass, as_nvcc);
        let is_wanted = || {
            let mut demand = lock(&self.headers.demand);
            *demand.entry(key).and_modify(|count| *count += 1).or_insert(1) >= plan.demand
        };
        let build = || {
            let header =
                self.as_job(|| self.timings.time(Stage::Precompile, || self.precompile(plan, pass, as_nvcc)))?;
            let outdated = self
                .store
                .get::<Precompiled>(key)
                .filter(|old| old.file != header.file && old.file.path.parent() == header.file.path.parent());
            self.store.put(key, &header);
            outdated.into_iter().for_each(|old| drop(std::fs::remove_file(old.file.path)));
            Some(Arc::new(header))
        };
        self.stored_header(plan, pass, as_nvcc)
            .or_else(|| is_wanted().then(|| once(&self.headers.built, key, build))?)
    }

    fn precompile(&self, plan: &Plan, pass: &PassId, as_nvcc: bool) -> Option<Precompiled> {
        let mut lines = plan.lines.clone();
        for _ in 0..MAX_ATTEMPTS {
            let mode = Mode::Precompile { lines: lines.clone(), folder: self.store.folder()?.to_owned() };
            let mut job = self.job(&plan.flags, pass, mode, as_nvcc);
            let reply = self.work(&mut job).inspect_err(|fault| self.say(|| format!("not precompiled: {fault}")));
            match reply.ok()?.0 {
                Reply::Precompiled { header, manifest, mut system_inputs } => {
                    system_inputs.sort_by(|first, second| first.path.as_os_str().cmp(second.path.as_os_str()));
                    let key = self.store.key(&digest(&system_inputs));
                    self.store.put(key, &system_inputs);
                    self.say(|| format!("precompiled {} headers for {pass}", manifest.files.len()));
                    let users_inputs = manifest.users_inputs.iter().map(|(_, input)| input.clone()).collect();
                    return Some(Precompiled {
                        file: header,
                        manifest: postcard::to_stdvec(&manifest).ok()?.into(),
                        system_inputs: key,
                        users_inputs,
                    });
                }
                Reply::Failed { cause, headers, .. } => {
                    self.say(|| format!("not precompiled with {}: {cause}", headers.join(", ")));
                    let before = lines.len();
                    lines.retain(|line| {
                        !headers
                            .iter()
                            .any(|name| line.contains(&format!("\"{name}\"")) || line.contains(&format!("<{name}>")))
                    });
                    if lines.len() == before {
                        return None;
                    }
                }
                _ => return None,
            }
        }
        None
    }
}
