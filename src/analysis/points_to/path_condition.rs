//! The path condition: what must hold for a point of a function to be reached.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::object::{Object, ObjectKind};
use super::value::Value;

/// Past these a condition is weakened, so a path that cannot be taken may look as if it could.
const MAX_CONSTRAINTS: usize = 64;
/// Of those that no caller could decide.
const MAX_LOCAL_CONSTRAINTS: usize = 16;
const MAX_CASES: usize = 12;
/// Of cases that are one constraint each, as the labels of a `switch` are.
const MAX_LABELS: usize = 64;
const MAX_DISJUNCTIONS: usize = 3;

/// `low <= subject <= high`, or its negation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constraint {
    pub subject: Object,
    pub low: i64,
    pub high: i64,
    pub holds: bool,
    /// What it guards counts only once a caller shows that it holds, as `on_gpu` in `if (on_gpu) launch(p); else *p = 1;`.
    pub needs_proof: bool,
}

impl Constraint {
    pub fn new(subject: Object, low: i64, high: i64) -> Self {
        Self { subject, low, high, holds: true, needs_proof: false }
    }

    pub fn negated(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    pub fn implies_nonzero(&self) -> bool {
        (self.low..=self.high).contains(&0) != self.holds
    }

    /// A caller may decide it, or has to know that it holds.
    fn matters_to_callers(&self) -> bool {
        self.subject.is_input() || matches!(self.subject.kind(), ObjectKind::AccessProperty(_))
    }

    /// What this constraint, being true, says of another.
    fn decides(&self, other: &Self) -> Option<bool> {
        if self.subject != other.subject {
            return None;
        }
        let is_within = |inner: &Self, outer: &Self| outer.low <= inner.low && inner.high <= outer.high;
        let are_disjoint = self.high < other.low || other.high < self.low;
        let is_in_others_range = match self.holds {
            true if is_within(self, other) => true,
            true if are_disjoint => false,
            false if is_within(other, self) => false,
            _ => return None,
        };
        Some(is_in_others_range == other.holds)
    }
}

pub type Case = SmallVec<[Constraint; 2]>;

/// The cases in which a value that is 0 or 1 has the wanted truth.
fn cases_of(condition: &Value, wanted: bool) -> Vec<Case> {
    match condition {
        Value::Integer(number) if (*number != 0) != wanted => Vec::new(),
        Value::Choice(choice) => {
            let under = |constraint: Option<Constraint>, value| {
                cases_of(value, wanted)
                    .into_iter()
                    .map(move |case| constraint.clone().into_iter().chain(case).collect())
            };
            under(choice.constraint.clone(), &choice.yes)
                .chain(under(choice.constraint.as_ref().map(Constraint::negated), &choice.no))
                .collect()
        }
        _ => vec![Case::new()],
    }
}

/// The cases in which a condition is true, for what counts only once it is known to be.
pub fn cases_needing_proof(condition: &Value) -> Vec<Case> {
    let mut cases = cases_of(condition, true);
    if !matches!(condition, Value::Integer(_)) {
        cases.retain(|case| !case.is_empty() && !condition.may_be_unknown());
    }
    cases.iter_mut().flatten().for_each(|constraint| constraint.needs_proof = true);
    cases
}

/// `a && b || a && !b` is `a`.
fn merge_complements(cases: &mut Vec<Case>) {
    let lone_difference = |first: &Case, second: &Case| {
        let mut differences = first.iter().enumerate().filter(|(_, constraint)| !second.contains(constraint));
        let (index, constraint) = differences.next()?;
        (first.len() == second.len() && differences.next().is_none() && second.contains(&constraint.negated()))
            .then_some(index)
    };
    let pairs = |count: usize| (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)));
    while let Some((first, second, index)) = pairs(cases.len())
        .find_map(|(first, second)| Some((first, second, lone_difference(&cases[first], &cases[second])?)))
    {
        cases.remove(second);
        cases[first].remove(index);
    }
}

/// All of the constraints hold, and one case of each disjunction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PathCondition {
    constraints: Vec<Constraint>,
    disjunctions: Vec<Rc<[Case]>>,
}

impl PathCondition {
    pub fn is_empty(&self) -> bool {
        self.constraints.is_empty() && self.disjunctions.is_empty()
    }

    pub fn all_constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.constraints.iter().chain(self.disjunctions.iter().flat_map(|cases| cases.iter().flatten()))
    }

    pub fn needs_proof(&self) -> bool {
        self.all_constraints().any(|constraint| constraint.needs_proof)
    }

    /// Those that hold outright.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// On every way here, some constraint of this sort holds.
    pub fn ensures(&self, is_wanted: impl Fn(&Constraint) -> bool) -> bool {
        let each_case_has_one = |cases: &Rc<[Case]>| cases.iter().all(|case| case.iter().any(&is_wanted));
        self.constraints.iter().any(&is_wanted) || self.disjunctions.iter().any(each_case_has_one)
    }

    pub fn decides(&self, constraint: &Constraint) -> Option<bool> {
        self.constraints.iter().rev().find_map(|known| known.decides(constraint))
    }

    fn rules_out(&self, case: &[Constraint]) -> bool {
        case.iter().any(|constraint| self.decides(constraint) == Some(false))
    }

    /// None if that cannot be.
    pub fn assuming(self, condition: &Value, wanted: bool) -> Option<Self> {
        match condition {
            Value::Integer(number) => ((*number != 0) == wanted).then_some(self),
            _ => self.assuming_one_of(cases_of(condition, wanted)),
        }
    }

    pub fn assuming_one_of(mut self, mut cases: Vec<Case>) -> Option<Self> {
        cases.retain(|case| !self.rules_out(case));
        cases.iter_mut().for_each(|case| case.retain(|constraint| self.decides(constraint).is_none()));
        let are_labels = cases.len() <= MAX_LABELS && cases.iter().all(|case| case.len() == 1 && case[0].holds);
        if !are_labels {
            if cases.len() > MAX_CASES {
                return Some(self);
            }
            merge_complements(&mut cases);
        }
        match cases.len() {
            0 => return None,
            1 => self.constraints.extend(cases.remove(0)),
            _ if cases.iter().any(Case::is_empty) => {}
            _ => self.disjunctions.push(cases.into()),
        }
        self.shorten();
        self.disjunctions.iter().all(|cases| cases.iter().any(|case| !self.rules_out(case))).then_some(self)
    }

    /// Forgets first what no caller could decide.
    fn shorten(&mut self) {
        let is_local = |constraint: &Constraint| !constraint.needs_proof && !constraint.matters_to_callers();
        if self.constraints.len() > MAX_LOCAL_CONSTRAINTS {
            let mut excess =
                self.constraints.iter().filter(|it| is_local(it)).count().saturating_sub(MAX_LOCAL_CONSTRAINTS);
            self.constraints.retain(|constraint| {
                let is_dropped = excess > 0 && is_local(constraint);
                excess -= usize::from(is_dropped);
                !is_dropped
            });
        }
        while self.constraints.len() > MAX_CONSTRAINTS {
            let importance = |(_, it): &(usize, &Constraint)| (it.needs_proof, it.matters_to_callers());
            self.constraints
                .remove(self.constraints.iter().enumerate().min_by_key(importance).map_or(0, |(index, _)| index));
        }
        if self.disjunctions.len() > MAX_DISJUNCTIONS {
            let is_local =
                |cases: &Rc<[Case]>| cases.iter().flatten().all(|constraint| !constraint.matters_to_callers());
            self.disjunctions.remove(self.disjunctions.iter().position(is_local).unwrap_or(0));
        }
    }

    /// What holds where paths with these conditions meet.
    pub fn any_of(conditions: &[&Self]) -> Self {
        let [first, rest @ ..] = conditions else { return Self::default() };
        if rest.iter().all(|other| other == first) {
            return (*first).clone();
        }
        let mut common = (*first).clone();
        common.constraints.retain(|constraint| rest.iter().all(|condition| condition.constraints.contains(constraint)));
        common.disjunctions.retain(|cases| rest.iter().all(|condition| condition.disjunctions.contains(cases)));
        let mut cases: Vec<Case> = Vec::new();
        for condition in conditions {
            let own: Case =
                condition.constraints.iter().filter(|it| !common.constraints.contains(it)).cloned().collect();
            // In `case 0: case 1: case 2:` the path that falls through is already a disjunction.
            match condition.disjunctions.iter().find(|theirs| !common.disjunctions.contains(theirs)) {
                Some(inner) => cases.extend(inner.iter().map(|case| own.iter().chain(case).cloned().collect())),
                None => cases.push(own),
            }
        }
        common.clone().assuming_one_of(cases).unwrap_or(common)
    }

    /// A constraint that holds under this condition and fails under the other.
    pub fn distinguished_from(&self, other: &Self) -> Option<Constraint> {
        let own = self.constraints.iter().rev().find(|constraint| other.decides(constraint) == Some(false)).cloned();
        own.or_else(|| {
            other
                .constraints
                .iter()
                .rev()
                .find(|constraint| self.decides(constraint) == Some(false))
                .map(Constraint::negated)
        })
    }

    /// Marks the constraints that keep this condition from holding along with the other.
    pub fn require_proof_against(&mut self, other: &Self) {
        let in_cases = |constraint: &Constraint| {
            let mut excluding = other.disjunctions.iter().filter(|cases| cases.iter().all(|case| self.rules_out(case)));
            excluding.any(|cases| cases.iter().flatten().any(|theirs| theirs.subject == constraint.subject))
        };
        let pivots: Vec<bool> = self
            .constraints
            .iter()
            .map(|constraint| other.decides(constraint) == Some(false) || in_cases(constraint))
            .collect();
        self.constraints.iter_mut().zip(pivots).for_each(|(constraint, is_pivot)| constraint.needs_proof |= is_pivot);
        for cases in self.disjunctions.iter_mut().filter(|cases| cases.iter().all(|case| other.rules_out(case))) {
            let marked = |case: &Case| {
                case.iter().map(|constraint| Constraint { needs_proof: true, ..constraint.clone() }).collect()
            };
            *cases = cases.iter().map(marked).collect();
        }
    }

    /// The part that a caller could decide. None if it hinges on something that nobody can.
    pub fn for_callers(&self) -> Option<Self> {
        if self.all_constraints().any(|constraint| constraint.needs_proof && !constraint.subject.is_input()) {
            return None;
        }
        let inputs = |constraints: &[Constraint]| {
            constraints.iter().filter(|constraint| constraint.matters_to_callers()).cloned().collect::<Case>()
        };
        let constraints = Self { constraints: inputs(&self.constraints).into_vec(), disjunctions: Vec::new() };
        self.disjunctions.iter().try_fold(constraints, |condition, cases| {
            condition.assuming_one_of(cases.iter().map(|case| inputs(case)).collect())
        })
    }

    /// Adds a callee's condition, with each of its constraints turned into a value of the caller.
    pub fn and_callees(self, callee: &Self, translate: &mut dyn FnMut(&Constraint) -> Value) -> Option<Self> {
        let mut cases_where = |constraint: &Constraint| {
            if constraint.needs_proof {
                cases_needing_proof(&translate(constraint))
            } else {
                cases_of(&translate(constraint), true)
            }
        };
        let mut condition = callee
            .constraints
            .iter()
            .try_fold(self, |condition, constraint| condition.assuming_one_of(cases_where(constraint)))?;
        for cases in &callee.disjunctions {
            let expanded = cases.iter().flat_map(|case| {
                case.iter().fold(vec![Case::new()], |so_far, constraint| {
                    let next = cases_where(constraint);
                    so_far
                        .iter()
                        .flat_map(|head| next.iter().map(|tail| head.iter().chain(tail).cloned().collect()))
                        .take(MAX_LABELS + 1)
                        .collect()
                })
            });
            condition = condition.assuming_one_of(expanded.collect())?;
        }
        Some(condition)
    }
}

impl std::fmt::Display for PathCondition {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let all = |constraints: &[Constraint]| constraints.iter().map(ToString::to_string).collect::<Vec<_>>();
        let any = |cases: &[Case]| cases.iter().map(|case| all(case).join(" && ")).collect::<Vec<_>>().join(" || ");
        let mut parts = all(&self.constraints);
        parts.extend(self.disjunctions.iter().map(|cases| format!("({})", any(cases))));
        write!(out, "{}", parts.join(" && "))
    }
}
