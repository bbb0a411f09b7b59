//! The summaries of one unit's functions, as a client of the driver, and what each of them rests on.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::interpreter::Interpreter;
use super::object::{Object, ObjectKind, Origin, Storage, mix};
use super::summary::Summary;
use crate::analysis::models::Models;
use crate::analysis::pass::Pass;
use crate::analysis::reachability::Cycles;
use crate::dataflow::{Summaries, Summarizer, reachable};
use crate::facts::{Key, Side, Space, SymbolId, Usage};

/// Where the analysis of a function was cut short. Past a limit findings are lost, never made up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Limit {
    /// A client's summary is too large.
    Preconditions,
    Writes,
    Sweeps,
    Depth,
}

/// What one summary is of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Instance {
    pub side: Side,
    pub symbol: SymbolId,
    /// The parameters that are known to be certain functions.
    pub known_parameters: Vec<(usize, Object)>,
}

impl Instance {
    pub fn new(side: Side, symbol: SymbolId) -> Self {
        Self { side, symbol, known_parameters: Vec::new() }
    }
}

/// What is kept of summarizing a function, besides the summary.
#[derive(Default, Serialize, Deserialize)]
pub struct FunctionReport<ClientReport> {
    pub used_summaries: BTreeSet<Instance>,
    /// The host functions that it calls directly.
    pub callees: BTreeSet<SymbolId>,
    /// The functions of other units that it calls or launches.
    pub imports: BTreeSet<SymbolId>,
    pub limits: BTreeSet<Limit>,
    pub client: ClientReport,
}

pub type Reports<ClientReport> = FxHashMap<Instance, FunctionReport<ClientReport>>;

/// What is analysed together.
pub struct Scope<'a, C: Client> {
    pub host: &'a Pass<'a>,
    pub device: Option<&'a Pass<'a>>,
    pub models: &'a Models,
    /// Tells the unit from the others of a run.
    pub unit: u64,
    /// The summaries of other units' functions.
    pub imported: &'a FxHashMap<Key, Rc<Summary<C::Summary>>>,
    pub settings: C::Settings<'a>,
}

pub struct Program<'a, C: Client> {
    pub scope: Scope<'a, C>,
    pub reports: Reports<C::Report>,
    summaries: Summaries<Instance, Summary<C::Summary>>,
    cycles: FxHashMap<Side, Cycles>,
    never_changed: FxHashMap<SymbolId, bool>,
    is_whole_program: OnceCell<bool>,
}

impl<C: Client> Summarizer for Program<'_, C> {
    type Function = Instance;
    type Summary = Summary<C::Summary>;

    fn summaries(&mut self) -> &mut Summaries<Instance, Self::Summary> {
        &mut self.summaries
    }

    fn take_cycle(&mut self, &Instance { side, symbol, .. }: &Instance) -> Vec<Instance> {
        let pass = self.pass(side);
        let members = self.cycles.entry(side).or_insert_with(|| Cycles::new(pass)).take(symbol);
        members.into_iter().map(|member| Instance::new(side, member)).collect()
    }

    fn summarize(&mut self, instance: &Instance) -> Self::Summary {
        let function =
            self.pass(instance.side).module.function(instance.symbol).expect("only lowered ones are asked for");
        let (summary, report) = Interpreter::summarize(self, instance, &function);
        self.reports.insert(instance.clone(), report);
        summary
    }
}

impl<'a, C: Client> Program<'a, C> {
    /// `earlier` are the reports of an analysis with nothing imported. Those that neither the imports nor the client's
    /// own news can change are kept.
    pub fn new(
        scope: Scope<'a, C>,
        mut earlier: Reports<C::Report>,
        has_news_for: impl Fn(&C::Report) -> bool,
    ) -> Self {
        let is_given = |import: &SymbolId| scope.imported.contains_key(&scope.host.symbol(*import).key);
        let mut dependents: FxHashMap<&Instance, Vec<&Instance>> = FxHashMap::default();
        for (instance, report) in earlier.iter().filter(|(instance, _)| instance.side == Side::Host) {
            report.used_summaries.iter().for_each(|used| dependents.entry(used).or_default().push(instance));
        }
        let importers =
            earlier.iter().filter(|(_, report)| report.imports.iter().any(is_given) || has_news_for(&report.client));
        let stale = reachable(importers.map(|(instance, _)| instance), |instance, next| {
            next.extend(dependents.get(instance).into_iter().flatten());
        });
        let stale: FxHashSet<Instance> = stale.into_iter().cloned().collect();
        earlier.retain(|instance, _| !stale.contains(instance));
        Self {
            scope,
            reports: earlier,
            summaries: Summaries::default(),
            cycles: FxHashMap::default(),
            never_changed: FxHashMap::default(),
            is_whole_program: OnceCell::new(),
        }
    }

    pub fn pass(&self, side: Side) -> &'a Pass<'a> {
        match side {
            Side::Host => self.scope.host,
            Side::Device => self.scope.device.expect("only a device pass names device functions"),
        }
    }

    /// None if the function is not lowered, or is waiting for this very call.
    pub fn summary(&mut self, instance: &Instance) -> Option<Rc<Summary<C::Summary>>> {
        if self.pass(instance.side).module.is_lowered(instance.symbol) { self.summary_of(instance) } else { None }
    }

    /// By this analysis, and not just by the earlier one.
    pub fn was_summarized(&self, instance: &Instance) -> bool {
        self.summaries.contains(instance)
    }

    /// Drops the reports that no summary of a root rests on, such as those behind a call that is now known not to return.
    pub fn keep_reports_behind(&mut self, roots: Vec<Instance>) {
        let used = reachable(roots, |instance, next| {
            next.extend(self.reports.get(instance).into_iter().flat_map(|report| &report.used_summaries).cloned());
        });
        self.reports.retain(|instance, _| used.contains(instance));
    }

    /// Of a global pointer of the host.
    pub(super) fn is_never_changed(&mut self, variable: SymbolId) -> bool {
        let host = self.scope.host;
        *self.never_changed.entry(variable).or_insert_with(|| {
            let is_private =
                !host.symbol(variable).external || *self.is_whole_program.get_or_init(|| is_whole_program(host));
            let mut uses = host.referrers().of(host.facts, variable).filter(|(user, _)| host.emitted.contains(*user));
            is_private && uses.all(|(_, reference)| reference.usage == Some(Usage::Read))
        })
    }
}

/// The object of a variable, a function or a vtable.
pub fn global_object(pass: &Pass, id: SymbolId, unit: u64) -> Object {
    let (symbol, side) = (pass.symbol(id), pass.side());
    let storage = match &symbol.variable {
        None if symbol.function.is_none() => Storage::Vtable(side),
        None if !symbol.exists_on(side) && symbol.kernel().is_none() => Storage::Unknown,
        None => Storage::Function(side, symbol.key),
        Some(variable) => match (variable.space, side) {
            (Space::Managed, _) => Storage::ManagedVariable,
            // Naming a host variable in device code is another rule's finding.
            (Space::Texture, _) | (Space::Host, Side::Device) => Storage::Unknown,
            (_, Side::Host) if symbol.has_shadow() => Storage::Shadow { constant: variable.constant_value },
            _ => Storage::Static(side),
        },
    };
    // A variable of the device has one set of contents, whichever side names it.
    let is_shared = symbol.has_shadow() || storage == Storage::ManagedVariable;
    // Each unit has its own `static float table[64];`.
    let owner = if symbol.external { 0 } else { unit };
    let identity = mix(mix(symbol.key.0, owner), if is_shared { 2 } else { side as u64 });
    Object::new(identity, ObjectKind::Global(Origin::new(storage, pass.locate(symbol.location), symbol.short_name())))
}

/// The unit has `main`, and calls no function of the user's that it does not define.
fn is_whole_program(host: &Pass) -> bool {
    let symbols = host.facts.symbols.iter().enumerate();
    let mut emitted = symbols.filter(|(id, symbol)| host.emitted.contains(*id) && symbol.function.is_some());
    emitted.clone().any(|(_, symbol)| symbol.name == "main")
        && emitted.all(|(id, symbol)| host.facts.body(id).is_some() || !host.facts.is_users(symbol.location))
}
