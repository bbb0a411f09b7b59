//! What each function stores in fields, for the invariants of the whole project.
//!
//! ```cpp
//! void Buffer::adopt(float* p) { data = p; }            // the callers know the object and the value
//! void Model::load() { weights.adopt(new float[8]); }   // `Buffer::data` within `Model::weights` gets host memory
//! ```
//!
//! Like a precondition, a [`Store`] goes up to the callers for as long as they can add to it. Then it is published as
//! [`Assignment`]s.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::client::ResidencyInterpreter;
use super::invariants::GLOBALS;
use super::region::Region;
use crate::analysis::points_to::{
    Arguments, Callee, FieldPath, MemoryEffects, Object, ObjectKind, Origin, PathCondition, Pointer, Storage,
    Substitution, Value, global_object,
};
use crate::facts::{FileOffset, Key, Location, ParameterType, PassedBy};

/// A summary keeps no more. The others are published as they stand, which can only weaken an invariant.
const MAX_STORES: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Store {
    path: FieldPath,
    /// The argument that the field lies in, while a caller can add to the path.
    holder: Option<Object>,
    /// The object is known to lie in no other field than those of the path.
    is_standalone: bool,
    value: Value,
    condition: PathCondition,
    location: Location,
}

/// A function that linking can tell more of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NamedFunction {
    pub key: Key,
    pub name: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Source {
    Known(Storage),
    /// What another field holds.
    Field(FieldPath),
    /// A function of another unit has given it.
    Import(NamedFunction),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    Final,
    /// It counts only if this function has callers that have not applied its summary, or has none.
    UnlessApplied {
        function: NamedFunction,
        is_called_here: bool,
    },
    /// The callers have their own. This one only shows what the class is written to hold.
    LeftToCallers,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Assignment {
    pub path: FieldPath,
    pub is_standalone: bool,
    pub source: Source,
    pub standing: Standing,
}

/// The first place of an assignment with a known source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub origin: Origin,
    pub stored_at: Location,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Assignments(pub BTreeMap<Assignment, Option<Example>>);

impl Assignments {
    fn insert(&mut self, assignment: Assignment, example: Option<Example>) {
        let known = self.0.entry(assignment).or_default();
        *known = known.take().into_iter().chain(example).min_by(|first, second| first.place().cmp(&second.place()));
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(assignment, example)| self.insert(assignment.clone(), example.clone()));
    }

    pub(super) fn publish(&mut self, store: &Store, standing: &Standing) {
        let &Store { path, is_standalone, .. } = store;
        for (source, origin) in store.value.alternatives().into_iter().filter(|_| !path.is_empty()).filter_map(source) {
            let example = origin.filter(|_| *standing != Standing::LeftToCallers);
            let example = example.map(|origin| Example { origin: origin.clone(), stored_at: store.location.clone() });
            self.insert(Assignment { path, is_standalone, source, standing: standing.clone() }, example);
        }
    }
}

impl Example {
    pub fn place(&self) -> (&Location, &Location) {
        (&self.stored_at, &self.origin.location)
    }
}

/// None for a null pointer.
fn source(value: &Value) -> Option<(Source, Option<&Origin>)> {
    let Value::Pointer(Pointer { object, .. }) = value else {
        return (!matches!(value, Value::Integer(0) | Value::Undefined)).then_some((Source::Unknown, None));
    };
    Some(match (object.kind(), object.loaded_from()) {
        _ if Region::of(object) != Region::Unknown => (Source::Known(object.storage()), object.origin()),
        (_, Some(path)) => (Source::Field(path), None),
        (ObjectKind::Conjured(Some(producer)), _) => {
            (Source::Import(NamedFunction { key: producer.key, name: producer.name.clone() }), None)
        }
        _ => (Source::Unknown, None),
    })
}

impl Store {
    /// The same store to a path that starts at this address. None if that is in no field, whatever the callers do.
    fn at(&self, address: &Pointer) -> Option<Self> {
        let path = self.path.within(address.provenance.fields);
        let holder = (address.object.is_argument() && path.can_grow()).then(|| address.object.clone());
        let is_standalone = matches!(address.object.kind(), ObjectKind::Fresh(_));
        (holder.is_some() || !path.is_empty()).then(|| Self { path, holder, is_standalone, ..self.clone() })
    }

    fn is_up_to_callers(&self) -> bool {
        let is_given = |Pointer { object, .. }: &Pointer| {
            object.is_input() && object.root().is_argument() && object.loaded_from().is_none_or(FieldPath::can_grow)
        };
        self.holder.is_some() || self.value.pointers().any(is_given)
    }

    fn fingerprint(&self) -> u64 {
        let sources: Vec<_> = self.value.pointers().map(|pointer| pointer.object.id()).collect();
        let is_unknown = self.value.may_be_unknown();
        FxBuildHasher.hash_one((self.path, &self.holder, self.is_standalone, sources, is_unknown, &self.condition))
    }
}

impl ResidencyInterpreter<'_, '_> {
    pub(super) fn note_store(&mut self, address: &Value, value: &Value, location: FileOffset) {
        let may_be_field = |it: &Pointer| it.object.is_argument() || !it.provenance.fields.is_empty();
        if !address.pointers().any(may_be_field) || matches!(value, Value::Integer(0) | Value::Undefined) {
            return;
        }
        let store = Store {
            path: FieldPath::default(),
            holder: None,
            is_standalone: false,
            value: value.given(&self.path.condition),
            condition: self.path.condition.clone(),
            location: self.pass.locate(location),
        };
        for store in address.pointers().filter_map(|pointer| store.at(pointer)) {
            self.keep_store(store, true);
        }
    }

    fn keep_store(&mut self, mut store: Store, is_new_to_field: bool) {
        // A condition matters only where it chooses what a class puts in the objects that lie in one field.
        let condition = store.holder.as_ref().and_then(|_| store.condition.for_callers());
        store.condition = condition.unwrap_or_default();
        if is_new_to_field && store.is_up_to_callers() {
            self.report.client.assignments.publish(&store, &Standing::LeftToCallers);
        }
        self.client.output.stores.push(store);
    }

    pub(super) fn inherit_stores(&mut self, stores: &[Store], substitution: &mut Substitution) {
        for inner in stores {
            let outer = self.path.condition.clone();
            let Some(condition) = outer.and_callees(&inner.condition, &mut |it| substitution.constraint(it)) else {
                continue;
            };
            let store = Store { value: substitution.value(&inner.value).given(&condition), condition, ..inner.clone() };
            let Some(holder) = &inner.holder else {
                self.keep_store(store, false);
                continue;
            };
            for store in substitution.object(holder).pointers().filter_map(|pointer| store.at(pointer)) {
                self.keep_store(store, inner.path.is_empty());
            }
        }
    }

    /// `fill(&buffer.data)` may store anything there.
    pub(super) fn note_opaque_stores(&mut self, callee: Callee, arguments: &Arguments) {
        let (Callee::Undefined(call) | Callee::Library(call)) = callee else {
            let all = arguments.parameters.iter();
            return all.for_each(|address| self.note_store(address, &Value::Unknown, FileOffset::default()));
        };
        let is_users = matches!(callee, Callee::Undefined(_));
        self.report.client.handed_over.extend(is_users.then(|| (call.callee.key, GLOBALS.into())));
        let this = call.signature.this.iter().map(|parameter| (&arguments.this, parameter));
        let may_get_pointers = |it: &ParameterType| {
            matches!(it.by, PassedBy::Pointer | PassedBy::Reference) && !it.constant && !it.number && !it.empty
        };
        for (address, parameter) in this.chain(arguments.parameters.iter().zip(&call.signature.parameters)) {
            if may_get_pointers(parameter) && (is_users || !parameter.void) {
                let value = if is_users { Object::given_by(call.callee, self.here).into() } else { Value::Unknown };
                self.note_store(address, &value, call.location);
            }
            if is_users && may_get_pointers(parameter) && !parameter.class.is_empty() {
                self.report.client.handed_over.insert((call.callee.key, parameter.class.as_str().into()));
            }
        }
        if let Some((address, _)) = &arguments.result {
            self.note_store(address, &Value::Unknown, call.location);
        }
    }

    /// The first value of a global, and what an overrider returns.
    fn stores_of_result(&self, memory: &MemoryEffects) -> Vec<Store> {
        let symbol = self.pass.symbol(self.symbol);
        let fields = match &symbol.function {
            None => vec![Key(global_object(self.pass, self.symbol, self.program.scope.unit).id())],
            Some(_) if self.signature().is_none_or(|it| it.result.by != PassedBy::Pointer) => Vec::new(),
            Some(function) => function.implements.clone(),
        };
        let store = |field| Store {
            path: FieldPath::of(field).sealed(),
            holder: None,
            is_standalone: false,
            value: memory.result.clone(),
            condition: PathCondition::default(),
            location: self.pass.locate(symbol.location),
        };
        fields.into_iter().filter(|_| !memory.never_returns).map(store).collect()
    }

    /// Returns those that are up to the callers.
    pub(super) fn settle_stores(&mut self, stores: Vec<Store>, memory: &MemoryEffects) -> Vec<Store> {
        let (mut seen, mut kept, of_result) = (FxHashSet::default(), Vec::new(), self.stores_of_result(memory));
        let assignments = &mut self.report.client.assignments;
        of_result.iter().for_each(|store| assignments.publish(store, &Standing::Final));
        for store in stores.into_iter().filter(|store| seen.insert(store.fingerprint())) {
            if store.is_up_to_callers() && kept.len() < MAX_STORES {
                kept.push(store);
            } else {
                assignments.publish(&store, &Standing::Final);
            }
        }
        kept
    }
}
