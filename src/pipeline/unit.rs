//! Checks units, or takes their results from the cache.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use blake3::Hash;
use rayon::prelude::*;

use super::parse::ParsedPass;
use super::record::{Experience, Record, UnitResult};
use super::run::Run;
use super::timings::Stage;
use crate::analysis::memory::Linkage;
use crate::cache::{Input, Seen, digest};
use crate::finding::Failure;
use crate::project::Unit;
use crate::sharing::{self, Plan};
use crate::sync::lock;

struct Pending {
    index: usize,
    unit: Unit,
    experience: Option<Experience>,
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
                    experience: stale.map(|(_, record)| record.experience),
                    plans: Vec::new(),
                    is_planned: false,
                }),
            }
        }
        if self.shares_headers() && !pending.is_empty() {
            self.timings.time(Stage::Plan, || self.plan(&mut pending));
        }
        let size = |unit: &Unit| std::fs::metadata(&unit.file).map_or(0, |metadata| metadata.len());
        let cost = |pending: &Pending| {
            (pending.experience.as_ref().map_or(u64::MAX, |known| (known.seconds * 1e3) as u64), size(&pending.unit))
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

    fn plan(&self, pending: &mut [Pending]) {
        pending.par_iter_mut().for_each(|Pending { unit, experience, plans, .. }| {
            for known in experience.iter() {
                let is_ready = |plan: &Plan| {
                    unit.passes()
                        .par_iter()
                        .take(2)
                        .map(|pass| self.stored_header(plan, pass, known.as_nvcc).is_some())
                        .reduce(|| false, |first, second| first || second)
                };
                *plans = known
                    .plans
                    .iter()
                    .filter_map(|key| self.store.get::<Plan>(*key))
                    .filter(is_ready)
                    .map(Arc::new)
                    .collect();
            }
        });
        let mut earlier = lock(&self.headers.plans).clone();
        for pending in pending.iter_mut().filter(|pending| pending.plans.is_empty()) {
            pending.plans = earlier.get(&sharing::flags_of(&pending.unit)).cloned().unwrap_or_default();
            pending.is_planned = !pending.plans.is_empty();
        }
        let mut unplanned: Vec<&mut Pending> = pending.iter_mut().filter(|pending| pending.plans.is_empty()).collect();
        // Precompiling for a lone unit delays its answer, and pays only once it is being edited.
        let for_later = self.store.lasts() && unplanned.iter().any(|pending| pending.experience.is_some());
        let units: Vec<&Unit> = unplanned.iter().map(|pending| &pending.unit).collect();
        let plans = sharing::plans_for(&units, &self.scanner, for_later);
        for (pending, plans) in unplanned.iter_mut().zip(plans) {
            earlier.insert(sharing::flags_of(&pending.unit), plans.clone());
            (pending.plans, pending.is_planned) = (plans, true);
        }
        *lock(&self.headers.plans) = earlier;
    }

    fn check(&self, pending: &Pending) -> Result<Record, Failure> {
        let unit = &pending.unit;
        let own_plans = OnceLock::new();
        let plans = || {
            let own = || own_plans.get_or_init(|| sharing::plans_for(&[unit], &self.scanner, true).concat()).iter();
            let later = (!pending.is_planned && self.shares_headers()).then_some(own).into_iter().flat_map(|own| own());
            Box::new(pending.plans.iter().chain(later).cloned()) as Box<dyn Iterator<Item = _>>
        };
        let (passes, shortfall) = self.parse_most(unit, &plans)?;
        let mut experience = Experience { as_nvcc: passes[0].job.as_nvcc, ..Experience::default() };
        let (mut inputs, mut shared_inputs, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        let (mut encoded, mut trees) = (Vec::new(), Vec::new());
        for ParsedPass { parsed, job, plan, shared_inputs: shared, worker } in passes {
            experience.seconds += parsed.parse_seconds + parsed.extract_seconds;
            experience
                .plans
                .extend(plan.map(|plan| self.keep_plan(&plan)).filter(|key| !experience.plans.contains(key)));
            inputs.extend(parsed.inputs);
            shared_inputs.extend(shared);
            sources.extend(parsed.sources);
            encoded.push(parsed.facts);
            trees.push((job, worker));
        }
        inputs.sort_by(|first: &Input, second| first.path.as_os_str().cmp(second.path.as_os_str()));
        inputs.dedup();
        sources.sort_by(|first: &PathBuf, second| first.as_os_str().cmp(second.as_os_str()));
        sources.dedup();
        self.timings.add_unit(&unit.file, experience.seconds);
        let judgement = self.judge(unit, &encoded, &Linkage::default(), &|_| None, experience.as_nvcc, trees);
        let record =
            Record { inputs, shared_inputs, experience, sources, shortfall, facts: digest(&encoded), judgement };
        self.keep_facts(unit, &encoded);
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
