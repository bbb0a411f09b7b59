//! Applies the invariants of fields to the preconditions whose pointers were loaded from them.
//!
//! A caller that knows the object still has the last word. The presumption stands only if none does.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::client::ResidencyInterpreter;
use super::evidence::{Evidence, Exemption};
use super::invariants::Invariant;
use super::precondition::{Frame, Precondition};
use crate::analysis::points_to::{
    Constraint, FieldPath, Object, ObjectKind, Pointer, Provenance, ProvenanceStep, Value,
};
use crate::analysis::value_flow::Node;
use crate::facts::{Key, Side};

#[derive(Debug, Serialize, Deserialize)]
pub struct Presumption {
    path: FieldPath,
    invariant: Invariant,
    /// Where the field is named, which is where the finding belongs.
    pub(super) function: Key,
    pub(super) call_stack: Option<Rc<Frame>>,
}

/// `if (on_host) return data[0];`
fn is_on_sibling(Constraint { subject, .. }: &Constraint, loaded: &Object) -> bool {
    let outer = |object: &Object| object.loaded_from().map(FieldPath::outer);
    subject != loaded && outer(subject) == outer(loaded)
}

impl ResidencyInterpreter<'_, '_> {
    pub(super) fn presume(&mut self, precondition: &mut Precondition) {
        if self.side() != Side::Host || precondition.first_location().file.system {
            return;
        }
        let (requirement, invariants) = (precondition.requirement, self.program.scope.settings.invariants);
        let paths = precondition.pointer.pointers().filter_map(|pointer| pointer.object.loaded_from());
        self.report.client.field_uses.extend(paths.map(|path| (path, requirement)));
        if invariants.is_empty() {
            return;
        }
        let invariant_of = |object: &Object| invariants.get(&(object.loaded_from()?, requirement));
        let objects = || precondition.pointer.pointers().map(|pointer| &pointer.object);
        let is_wrong = |object| invariant_of(object).is_some() || requirement.is_violated_by(object.storage());
        let loaded = objects().find_map(|object| Some((object, object.loaded_from()?, invariant_of(object)?)));
        let Some((loaded, path, invariant)) = loaded.filter(|_| objects().all(is_wrong)) else { return };
        // `weights.at(0)` says more than the `data[0]` in it.
        let says_more = |known: &Presumption| known.path.outer().is_none() && path.outer().is_some();
        let mut conditions = precondition.condition.all_constraints();
        if invariant.class_holds_either && conditions.any(|constraint| is_on_sibling(constraint, loaded)) {
            precondition.exemption.get_or_insert(Exemption::SideChosenAtRunTime);
        }
        if precondition.presumed.as_deref().is_none_or(says_more) {
            let (function, call_stack) = (self.key(), precondition.call_stack.clone());
            precondition.presumed =
                Some(Rc::new(Presumption { path, invariant: invariant.clone(), function, call_stack }));
        }
    }
}

impl Precondition {
    /// Nothing is known of the pointer but the invariant.
    pub(super) fn rests_on_invariant(&self) -> bool {
        let is_unknown = |it: &Pointer| it.object.is_input() || it.object.is_conjured();
        let is_wrong = |it: &Pointer| is_unknown(it) || self.requirement.is_violated_by(it.object.storage());
        self.presumed.is_some() && self.pointer.pointers().any(is_unknown) && self.pointer.pointers().all(is_wrong)
    }

    /// The same with the origin that the invariant gives.
    pub(super) fn by_invariant(&self) -> Option<Self> {
        let Presumption { invariant, function, call_stack, .. } =
            self.presumed.as_deref().filter(|_| self.rests_on_invariant())?;
        let assigned = ProvenanceStep::Assigned(invariant.example.stored_at.clone(), invariant.name.clone());
        let object = Object::new(0, ObjectKind::Fresh(invariant.example.origin.clone()));
        let holders = invariant.fields.iter().flat_map(|field| [Node::Field(*field), Node::Global(field.0)]);
        let registered = holders.filter(|_| self.requirement.wants_device_access()).map(Evidence::FlowsToRegistration);
        let needs_proof = self.condition.needs_proof().then_some(Exemption::SideChosenAtRunTime);
        Some(Self {
            pointer: Value::from(object).with_provenance(&Provenance::from(assigned)),
            call_stack: call_stack.clone(),
            reported_in: Some(*function),
            exemption: self.exemption.or(needs_proof).or(invariant.is_partial.then_some(Exemption::PartialView)),
            unless: self.unless.iter().cloned().chain(registered).collect(),
            presumed: None,
            ..self.clone()
        })
    }
}
