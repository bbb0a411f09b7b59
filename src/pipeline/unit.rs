//! Checks units, or takes their results from the cache.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use blake3::Hash;
use rayon::prelude::*;

use super::analyser::EncodedUnit;
use super::parse::ParsedPass;
use super::record::{ParseHistory, Record, UnitResult};
use super::run::Run;
use super::timings::Stage;
use crate::cache::{Input, Seen, digest};
use crate::finding::Failure;
use crate::project::Unit;
use crate::sharing::{self, Plan};
use crate::sync::lock;

struct Pending {
    index: usize,
    unit: Unit,
    history: Option<ParseHistory>,
    /// Those of the last run whose headers are still good, or else new ones.
    plans: Vec<Arc<Plan>>,
    is_planned: bool,
}

impl Run<'_> {
    pub fn unit_key(&self, kind: &str, unit: &Unit) -> Hash {
        self.store.key(&(kind, unit, &self.request.policy))
    }

    fn shares_headers(&self) -> bool {
        !self.request.reference && self.request.edited_files.is_empty()
    }

    fn is_fresh(&self, record: &Record) -> bool {
        record.inputs.iter().all(|input| self.inspector.holds(input))
            && record.shared_inputs.iter().all(|key| self.shared_inputs_hold(*key))
    }

    /// The results come in the order of the units.
    pub fn check_all(&self, units: Vec<Unit>) -> Vec<UnitResult> {
        self.progress.add_units(units.len());
        let look_up = |unit: &Unit| {
            self.store.get::<Record>(self.unit_key("record", unit)).map(|record| (self.is_fresh(&record), record))
        };
        let records: Vec<_> = self.timings.time(Stage::Cache, || units.par_iter().map(look_up).collect());
        let (mut results, mut pending) = (Vec::new(), Vec::new());
        for (index, (unit, record)) in units.into_iter().zip(records).enumerate() {
            match record {
                Some((true, record)) => {
                    self.progress.unit_done(&unit.file);
                    results.push((index, UnitResult { unit, record: Ok(record) }));
                }
                stale => pending.push(Pending {
                    index,
                    unit,
                    history: stale.map(|(_, record)| record.history),
                    plans: Vec::new(),
                    is_planned: false,
                }),
            }
        }
        if !pending.is_empty() {
            self.warm_up_analyser();
        }
        if self.shares_headers() && !pending.is_empty() {
            self.timings.time(Stage::Plan, || self.plan(&mut pending));
        }
        let size = |unit: &Unit| std::fs::metadata(&unit.file).map_or(0, |metadata| metadata.len());
        let cost = |pending: &Pending| {
            (pending.history.as_ref().map_or(u64::MAX, |known| (known.seconds * 1e3) as u64), size(&pending.unit))
        };
        pending.sort_by_cached_key(|pending| std::cmp::Reverse(cost(pending)));
        let checked: Vec<_> = (pending.into_iter().par_bridge())
            .map(|pending| {
                let record = self.check(&pending);
                self.progress.unit_done(&pending.unit.file);
                (pending.index, UnitResult { unit: pending.unit, record })
            })
            .collect();
        results.extend(checked.into_iter().map(|(index, result)| (index, self.unless_changed(result))));
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Findings in a text that has since been edited would point at the wrong lines.
    fn unless_changed(&self, result: UnitResult) -> UnitResult {
        let mut read = result
            .record
            .iter()
            .flat_map(|record| &record.inputs)
            .filter(|input| matches!(input.seen, Seen::Contents(_)));
        let Some(changed) = read.find(|input| !self.inspector.holds_now(input)) else { return result };
        let cause = format!("{} changed during the run", changed.path.display());
        UnitResult {
            record: Err(Failure { unit: result.unit.file.clone(), cause, remedy: "run again".to_owned() }),
            unit: result.unit,
        }
    }

    /// Those of these plans whose headers an earlier run has left, and are still right.
    fn ready_plans(&self, unit: &Unit, keys: &[Hash], as_nvcc: bool) -> Vec<Arc<Plan>> {
        let is_ready = |plan: &Plan| {
            let stored = unit.passes().into_par_iter().take(2).map(|pass| self.stored_header(plan, &pass, as_nvcc));
            stored.flatten().count() > 0
        };
        keys.iter().filter_map(|key| self.store.get::<Plan>(*key)).filter(is_ready).map(Arc::new).collect()
    }

    fn neighbours_key(&self, unit: &Unit) -> Hash {
        self.unit_key("plans", &sharing::flags_of(unit))
    }

    fn plan(&self, pending: &mut [Pending]) {
        pending.par_iter_mut().for_each(|Pending { unit, history, plans, .. }| {
            if let Some(history) = history {
                *plans = self.ready_plans(unit, &history.plans, history.as_nvcc);
            }
        });
        // One new file does not repay a header of its own, but may fit one that units with its flags have left.
        if let [Pending { unit, history: None, plans, is_planned, .. }] = pending {
            let keys: Vec<Hash> = self.store.get(self.neighbours_key(unit)).unwrap_or_default();
            *plans = self.ready_plans(unit, &keys, unit.sees_nvcc_macro());
            *is_planned = !plans.is_empty();
        }
        let mut earlier = lock(&self.headers.plans).clone();
        for pending in pending.iter_mut().filter(|pending| pending.plans.is_empty()) {
            pending.plans = earlier.get(&sharing::flags_of(&pending.unit)).cloned().unwrap_or_default();
            pending.is_planned = !pending.plans.is_empty();
        }
        let mut unplanned: Vec<&mut Pending> = pending.iter_mut().filter(|pending| pending.plans.is_empty()).collect();
        // Precompiling for a lone unit delays its answer, and pays only once it is being edited.
        let for_later = self.store.lasts() && unplanned.iter().any(|pending| pending.history.is_some());
        let units: Vec<&Unit> = unplanned.iter().map(|pending| &pending.unit).collect();
        let (plans, is_group) = (sharing::plans_for(&units, &self.scanner, for_later), units.len() > 1);
        for (pending, plans) in unplanned.iter_mut().zip(plans) {
            let is_first = earlier.insert(sharing::flags_of(&pending.unit), plans.clone()).is_none();
            if is_first && is_group && self.store.lasts() {
                let keys: Vec<Hash> = plans.iter().map(|plan| self.keep_plan(plan)).collect();
                self.store.put(self.neighbours_key(&pending.unit), &keys);
            }
            (pending.plans, pending.is_planned) = (plans, true);
        }
        *lock(&self.headers.plans) = earlier;
    }

    fn check(&self, pending: &Pending) -> Result<Record, Failure> {
        let unit = &pending.unit;
        let own_plans = OnceLock::new();
        // A unit that has changed may no longer fit the plans of the last run, and only then gets new ones.
        let may_replan = !pending.is_planned && self.shares_headers();
        let new_plans = || own_plans.get_or_init(|| sharing::plans_for(&[unit], &self.scanner, true).concat());
        let plans = || {
            let later = std::iter::once_with(new_plans).take(usize::from(may_replan)).flatten();
            Box::new(pending.plans.iter().chain(later).cloned()) as Box<dyn Iterator<Item = _>>
        };
        let (passes, shortfall) = self.parse_most(unit, &plans)?;
        let mut history = ParseHistory { as_nvcc: passes[0].job.as_nvcc, ..ParseHistory::default() };
        let (mut inputs, mut shared_inputs, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        let (mut modules, mut trees) = (Vec::new(), Vec::new());
        for ParsedPass { parsed, job, plan, shared_inputs: shared, worker } in passes {
            history.seconds += parsed.parse_seconds + parsed.extract_seconds;
            history.plans.extend(plan.map(|plan| self.keep_plan(&plan)).filter(|key| !history.plans.contains(key)));
            inputs.extend(parsed.inputs);
            shared_inputs.extend(shared);
            sources.extend(parsed.sources);
            modules.push(parsed.module);
            trees.push((job, worker));
        }
        inputs.sort_by(|first: &Input, second| first.path.as_os_str().cmp(second.path.as_os_str()));
        inputs.dedup();
        sources.sort_by(|first: &PathBuf, second| first.as_os_str().cmp(second.as_os_str()));
        sources.dedup();
        self.timings.add_unit(&unit.file, history.seconds);
        let (modules, encoded) = (digest(&modules), EncodedUnit { modules, state: None });
        let (local_findings, alone) = self.analyse_alone(unit, encoded, history.as_nvcc, trees)?;
        let record = Record { inputs, shared_inputs, history, sources, shortfall, modules, local_findings, alone };
        self.store.put(self.unit_key("record", unit), &record);
        Ok(record)
    }

    fn keep_plan(&self, plan: &Plan) -> Hash {
        let key = self.store.key(plan);
        if self.store.get::<Plan>(key).is_none() {
            self.store.put(key, plan);
        }
        key
    }
}
