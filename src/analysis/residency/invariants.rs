//! What a field holds in every object, going by all that the project stores there.
//!
//! ```cpp
//! Grid::Grid() { hipMalloc(&cells, bytes); }         // the only assignment of `cells`
//! double Grid::corner() const { return cells[0]; }   // so this is wrong, whoever calls it
//! ```
//!
//! A use is wrong if it is so for every source of the field. One source that is unknown keeps it silent.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::precondition::Requirement;
use super::stores::{Assignment, Assignments, Example, NamedFunction, Source, Standing};
use crate::analysis::pass::Pass;
use crate::analysis::points_to::{FieldPath, global_object};
use crate::dataflow::reachable;
use crate::facts::{File, FileOffset, Key};

/// The class that every function of another unit is handed, since it can name the external globals.
pub(super) const GLOBALS: &str = "";

/// What is required of a pointer that was loaded from this field.
pub type FieldUse = (FieldPath, Requirement);

#[derive(Clone, Serialize, Deserialize)]
pub struct FieldDeclaration {
    /// With its class, if it has one.
    pub name: Arc<str>,
    pub file: Arc<File>,
    /// It is a global that any unit can name.
    pub is_external: bool,
}

/// One unit's part.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UnitFields {
    pub uses: BTreeSet<FieldUse>,
    pub assignments: Assignments,
    /// The classes that functions of other units are given to write to.
    pub handed_over: BTreeSet<(Key, Arc<str>)>,
    pub declarations: BTreeMap<Key, FieldDeclaration>,
}

impl UnitFields {
    /// Looks up the fields that the uses and the assignments name.
    pub(super) fn declare(&mut self, host: &Pass, unit: u64) {
        let assigned = self.assignments.0.keys().filter(|it| it.source != Source::Unknown).map(|it| it.path);
        let named: FxHashSet<Key> =
            self.uses.iter().map(|(path, _)| *path).chain(assigned).filter_map(FieldPath::inner).collect();
        let mut declare = |key: Key, name: &dyn Fn() -> String, location: FileOffset, is_external| {
            if named.contains(&key) {
                self.declarations.insert(
                    key,
                    FieldDeclaration { name: name().into(), file: host.locate(location).file, is_external },
                );
            }
        };
        for field in &host.facts.fields {
            declare(field.key, &|| format!("{}::{}", field.class, field.name), field.location, false);
        }
        for (id, symbol) in host.facts.symbols.iter().enumerate().filter(|(_, it)| host.facts.is_users(it.location)) {
            let key = if symbol.variable.is_some() { Key(global_object(host, id, unit).id()) } else { symbol.key };
            declare(key, &|| symbol.name.clone(), symbol.location, symbol.variable.is_some() && symbol.external);
        }
    }

    pub fn add(&mut self, other: Self) {
        self.uses.extend(other.uses);
        self.assignments.add(&other.assignments);
        self.handed_over.extend(other.handed_over);
        self.declarations.extend(other.declarations);
    }
}

/// Why a use is wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invariant {
    pub name: Arc<str>,
    pub example: Example,
    /// The fields that the pointer may have passed through.
    pub fields: Vec<Key>,
    /// The class is written to hold other memory too, so another of its fields may say which it holds.
    pub class_holds_either: bool,
    /// Code that may store to one of the fields has not been seen.
    pub is_partial: bool,
}

pub enum Verdict<'a> {
    Silent,
    /// It may be wrong. To tell, the callers of these functions have to apply their summaries.
    Wants(Vec<&'a NamedFunction>),
    /// With the files that declare the fields.
    Wrong(Invariant, Vec<&'a File>),
}

/// What the units that may be of one program know of a function.
pub trait Functions {
    /// The assignment is this unit's.
    fn may_see(&self, unit: usize) -> bool;
    fn is_defined(&self, caller: usize, function: Key) -> bool;
    fn is_called_elsewhere(&self, definer: usize, function: Key) -> bool;
    /// Every unit that calls it has been given its summary.
    fn is_applied(&self, function: Key) -> bool;
}

#[derive(Clone, Copy)]
struct Published<'a> {
    unit: usize,
    assignment: &'a Assignment,
    example: Option<&'a Example>,
}

#[derive(Default)]
pub struct Fields<'a> {
    /// By the inner field.
    assignments: FxHashMap<Key, Vec<Published<'a>>>,
    /// By class: the calling unit, and the function.
    handed_over: FxHashMap<&'a str, Vec<(usize, Key)>>,
    units: Vec<&'a UnitFields>,
}

impl<'a> Fields<'a> {
    pub fn new(units: impl Iterator<Item = &'a UnitFields>) -> Self {
        let mut fields = Self { units: units.collect(), ..Self::default() };
        for (unit, own) in fields.units.iter().enumerate() {
            for (assignment, example) in &own.assignments.0 {
                let published = Published { unit, assignment, example: example.as_ref() };
                fields.assignments.entry(assignment.path.inner().unwrap_or_default()).or_default().push(published);
            }
            for (function, class) in &own.handed_over {
                fields.handed_over.entry(class).or_default().push((unit, *function));
            }
        }
        fields
    }

    fn to_field(&self, field: Option<Key>, functions: &impl Functions) -> impl Iterator<Item = Published<'a>> {
        let all = field.and_then(|field| self.assignments.get(&field)).into_iter().flatten();
        all.filter(|published| functions.may_see(published.unit)).copied()
    }

    fn counts(Published { unit, assignment, .. }: &Published, functions: &impl Functions) -> bool {
        match &assignment.standing {
            Standing::Final => true,
            Standing::LeftToCallers => false,
            Standing::UnlessApplied { function, .. } if functions.is_called_elsewhere(*unit, function.key) => {
                !functions.is_applied(function.key)
            }
            Standing::UnlessApplied { is_called_here, .. } => !is_called_here,
        }
    }

    /// Those that may be to this path.
    fn to_path(&self, path: FieldPath, functions: &impl Functions) -> impl Iterator<Item = Published<'a>> {
        // After `weights = other;` the field may hold whatever any object of its class does.
        let is_overwritten = self.to_field(path.outer(), functions).any(|it| Self::counts(&it, functions));
        let outer = path.outer().filter(|_| !is_overwritten);
        let may_be_there = move |Assignment { path, is_standalone, .. }: &Assignment| match (outer, path.outer()) {
            (None, _) => true,
            (Some(outer), Some(theirs)) => outer == theirs,
            (Some(_), None) => !is_standalone,
        };
        let all = self.to_field(path.inner(), functions);
        all.filter(move |it| may_be_there(it.assignment) && Self::counts(it, functions))
    }

    /// The functions whose summaries could replace an assignment by a better one.
    fn could_improve(
        Published { unit, assignment, .. }: Published<'a>,
        functions: &impl Functions,
    ) -> Option<&'a NamedFunction> {
        let function = match (&assignment.standing, &assignment.source) {
            (Standing::UnlessApplied { function, .. }, _) if functions.is_called_elsewhere(unit, function.key) => {
                function
            }
            (_, Source::Import(function)) => function,
            _ => return None,
        };
        (!functions.is_applied(function.key)).then_some(function)
    }

    pub fn judge(&self, (path, requirement): FieldUse, functions: &impl Functions) -> Verdict<'a> {
        let (mut examples, mut wanted, mut is_silent) = (Vec::new(), Vec::new(), false);
        let paths = reachable([path], |path, next| {
            for published in self.to_path(*path, functions).take_while(|_| !is_silent).collect::<Vec<_>>() {
                match (&published.assignment.source, Self::could_improve(published, functions)) {
                    (Source::Known(storage), _) if requirement.is_violated_by(*storage) => {
                        examples.extend(published.example)
                    }
                    (_, Some(function)) => wanted.push(function),
                    // The field is then judged by its own assignments, and has to have some.
                    (Source::Field(other), None) if self.to_path(*other, functions).next().is_some() => {
                        next.push(*other)
                    }
                    _ => is_silent = true,
                }
            }
        });
        // Every program reads its own fields on the host, so that alone is no reason to look further.
        if is_silent || (examples.is_empty() && requirement.is_ordinary()) {
            return Verdict::Silent;
        }
        if !wanted.is_empty() {
            return Verdict::Wants(wanted);
        }
        let fields: BTreeSet<Key> = paths.iter().filter_map(|path| path.inner()).collect();
        let example = examples.into_iter().min_by_key(|example| example.place());
        let declarations: Option<Vec<_>> = fields.iter().map(|field| self.declaration(*field)).collect();
        let own = path.inner().and_then(|field| self.declaration(field));
        let (Some(example), Some(declarations), Some(own)) = (example, declarations, own) else {
            return Verdict::Silent;
        };
        let is_other = |it: Published| !matches!(it.assignment.source, Source::Known(storage) if requirement.is_violated_by(storage));
        let invariant = Invariant {
            name: own.name.clone(),
            example: example.clone(),
            fields: fields.into_iter().collect(),
            class_holds_either: self.to_field(path.inner(), functions).any(is_other),
            is_partial: declarations.iter().any(|declaration| self.is_handed_to_unseen_code(declaration, functions)),
        };
        Verdict::Wrong(invariant, declarations.into_iter().map(|declaration| &*declaration.file).collect())
    }

    fn declaration(&self, field: Key) -> Option<&'a FieldDeclaration> {
        self.units.iter().find_map(|unit| unit.declarations.get(&field))
    }

    /// `load(&model)`, where no unit defines `load`.
    fn is_handed_to_unseen_code(&self, field: &FieldDeclaration, functions: &impl Functions) -> bool {
        let class =
            if field.is_external { Some(GLOBALS) } else { field.name.rsplit_once("::").map(|(class, _)| class) };
        let mut calls = class.and_then(|class| self.handed_over.get(class)).into_iter().flatten();
        calls.any(|(caller, function)| functions.may_see(*caller) && !functions.is_defined(*caller, *function))
    }
}
