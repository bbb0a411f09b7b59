//! The conditions under which a point of a function is reached.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::evidence::{AccessPath, Condition};
use super::object::{Kind, Object};
use super::value::Value;
use crate::facts::{Side, Signature};

const MAX_TESTS: usize = 16;
const MAX_CASES: usize = 12;
const MAX_DISJUNCTIONS: usize = 3;

/// `low <= subject <= high`, or its negation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    pub subject: Object,
    pub low: i64,
    pub high: i64,
    pub holds: bool,
    /// The program uses it to choose between the sides, so what it guards counts only once it is decided.
    pub pivotal: bool,
}

impl Test {
    pub fn new(subject: Object, low: i64, high: i64) -> Self {
        Self { subject, low, high, holds: true, pivotal: false }
    }

    pub fn negated(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    fn implies_nonzero(&self) -> bool {
        (self.low..=self.high).contains(&0) != self.holds
    }

    /// A caller may decide it, or has to know that it holds.
    fn matters_to_callers(&self) -> bool {
        self.subject.is_input() || matches!(self.subject.kind(), Kind::Capability(_))
    }

    /// What this test, being true, says of another.
    fn decides(&self, other: &Self) -> Option<bool> {
        if self.subject != other.subject {
            return None;
        }
        let in_range = if !self.holds {
            (self.low <= other.low && other.high <= self.high).then_some(false)?
        } else if other.low <= self.low && self.high <= other.high {
            true
        } else {
            (self.high < other.low || other.high < self.low).then_some(false)?
        };
        Some(in_range == other.holds)
    }
}

pub type Case = SmallVec<[Test; 2]>;

/// The cases in which a value that is 0 or 1 has the wanted truth.
fn cases_of(condition: &Value, wanted: bool) -> Vec<Case> {
    match condition {
        Value::Integer(number) if (*number != 0) != wanted => Vec::new(),
        Value::Choice(choice) => {
            let under = |test: Option<Test>, value| {
                cases_of(value, wanted).into_iter().map(move |case| test.clone().into_iter().chain(case).collect())
            };
            under(choice.test.clone(), &choice.yes)
                .chain(under(choice.test.as_ref().map(Test::negated), &choice.no))
                .collect()
        }
        _ => vec![Case::new()],
    }
}

/// The cases in which a condition is true, for what counts only once it is known to be.
pub fn pivotal_cases_of(condition: &Value) -> Vec<Case> {
    let mut cases = cases_of(condition, true);
    cases.retain(|case| !case.is_empty() && !condition.may_be_unknown() || matches!(condition, Value::Integer(_)));
    cases.iter_mut().flatten().for_each(|test| test.pivotal = true);
    cases
}

/// `a && b || a && !b` is `a`.
fn merge_complements(cases: &mut Vec<Case>) {
    let lone_difference = |first: &Case, second: &Case| {
        let mut differences = first.iter().enumerate().filter(|(_, test)| !second.contains(test));
        let (index, test) = differences.next()?;
        (first.len() == second.len() && differences.next().is_none() && second.contains(&test.negated()))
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

/// All of the tests hold, and one case of each disjunction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Guard {
    tests: Vec<Test>,
    disjunctions: Vec<Arc<[Case]>>,
}

impl Guard {
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.disjunctions.is_empty()
    }

    fn all_tests(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().chain(self.disjunctions.iter().flat_map(|cases| cases.iter().flatten()))
    }

    pub fn is_pivotal(&self) -> bool {
        self.all_tests().any(|test| test.pivotal)
    }

    /// The device has said that this side can use the other's memory.
    pub fn grants_access_to(&self, side: Side) -> bool {
        let grants = |test: &Test| {
            test.implies_nonzero() && matches!(test.subject.kind(), Kind::Capability(its) if *its == side)
        };
        let each_case_grants = |cases: &Arc<[Case]>| cases.iter().all(|case| case.iter().any(grants));
        self.tests.iter().any(grants) || self.disjunctions.iter().any(each_case_grants)
    }

    /// In terms that mean the same outside the function that has this signature.
    pub fn conditions(&self, signature: Option<&Signature>) -> Vec<Condition> {
        let sides = [Side::Host, Side::Device].into_iter().filter(|side| self.grants_access_to(*side));
        let flags = self.tests.iter().filter(|test| test.implies_nonzero());
        let flags = flags.filter_map(|test| AccessPath::of(&test.subject, signature));
        sides.map(Condition::CanAccess).chain(flags.map(Condition::IsSet)).collect()
    }

    pub fn decides(&self, test: &Test) -> Option<bool> {
        self.tests.iter().rev().find_map(|known| known.decides(test))
    }

    fn rules_out(&self, case: &[Test]) -> bool {
        case.iter().any(|test| self.decides(test) == Some(false))
    }

    /// None if that cannot be.
    pub fn assuming(self, condition: &Value, wanted: bool) -> Option<Self> {
        self.assuming_one_of(cases_of(condition, wanted))
    }

    pub fn assuming_one_of(mut self, mut cases: Vec<Case>) -> Option<Self> {
        cases.retain(|case| !self.rules_out(case));
        cases.iter_mut().for_each(|case| case.retain(|test| self.decides(test).is_none()));
        if cases.len() > MAX_CASES {
            return Some(self);
        }
        merge_complements(&mut cases);
        match cases.len() {
            0 => return None,
            1 => self.tests.extend(cases.remove(0)),
            _ if cases.iter().any(Case::is_empty) => {}
            _ => self.disjunctions.push(cases.into()),
        }
        self.shorten();
        self.disjunctions.iter().all(|cases| cases.iter().any(|case| !self.rules_out(case))).then_some(self)
    }

    /// Forgets first what no caller could decide.
    fn shorten(&mut self) {
        while self.tests.len() > MAX_TESTS {
            let least = self.tests.iter().enumerate().min_by_key(|(_, test)| (test.pivotal, test.matters_to_callers()));
            self.tests.remove(least.map_or(0, |(index, _)| index));
        }
        if self.disjunctions.len() > MAX_DISJUNCTIONS {
            let is_local = |cases: &Arc<[Case]>| cases.iter().flatten().all(|test| !test.matters_to_callers());
            self.disjunctions.remove(self.disjunctions.iter().position(is_local).unwrap_or(0));
        }
    }

    /// What holds where paths with these guards meet.
    pub fn any_of(guards: &[&Self]) -> Self {
        let [first, rest @ ..] = guards else { return Self::default() };
        let mut common = (*first).clone();
        common.tests.retain(|test| rest.iter().all(|guard| guard.tests.contains(test)));
        common.disjunctions.retain(|cases| rest.iter().all(|guard| guard.disjunctions.contains(cases)));
        let beyond = |guard: &&Self| guard.tests.iter().filter(|test| !common.tests.contains(test)).cloned().collect();
        let cases = guards.iter().map(beyond).collect();
        common.clone().assuming_one_of(cases).unwrap_or(common)
    }

    /// A test that holds under this guard and fails under the other.
    pub fn told_from(&self, other: &Self) -> Option<Test> {
        let own = self.tests.iter().rev().find(|test| other.decides(test) == Some(false)).cloned();
        own.or_else(|| other.tests.iter().rev().find(|test| self.decides(test) == Some(false)).map(Test::negated))
    }

    /// Marks the tests that keep this guard from holding along with the other.
    pub fn pivot_against(&mut self, other: &Self) {
        let in_cases = |test: &Test| {
            let mut excluding = other.disjunctions.iter().filter(|cases| cases.iter().all(|case| self.rules_out(case)));
            excluding.any(|cases| cases.iter().flatten().any(|theirs| theirs.subject == test.subject))
        };
        let pivots: Vec<bool> =
            self.tests.iter().map(|test| other.decides(test) == Some(false) || in_cases(test)).collect();
        self.tests.iter_mut().zip(pivots).for_each(|(test, is_pivot)| test.pivotal |= is_pivot);
        for cases in self.disjunctions.iter_mut().filter(|cases| cases.iter().all(|case| other.rules_out(case))) {
            let marked = |case: &Case| case.iter().map(|test| Test { pivotal: true, ..test.clone() }).collect();
            *cases = cases.iter().map(marked).collect();
        }
    }

    /// The part that a caller could decide. None if it hinges on something that nobody can.
    pub fn for_callers(&self) -> Option<Self> {
        if self.all_tests().any(|test| test.pivotal && !test.subject.is_input()) {
            return None;
        }
        let inputs = |tests: &[Test]| tests.iter().filter(|test| test.matters_to_callers()).cloned().collect::<Case>();
        let tests = Self { tests: inputs(&self.tests).into_vec(), disjunctions: Vec::new() };
        self.disjunctions
            .iter()
            .try_fold(tests, |guard, cases| guard.assuming_one_of(cases.iter().map(|case| inputs(case)).collect()))
    }

    /// Adds a callee's guard, with each of its tests turned into a value of the caller.
    pub fn and_callees(self, callee: &Self, translate: &mut dyn FnMut(&Test) -> Value) -> Option<Self> {
        let mut cases_where = |test: &Test| {
            if test.pivotal { pivotal_cases_of(&translate(test)) } else { cases_of(&translate(test), true) }
        };
        let mut guard = callee.tests.iter().try_fold(self, |guard, test| guard.assuming_one_of(cases_where(test)))?;
        for cases in &callee.disjunctions {
            let expanded = cases.iter().flat_map(|case| {
                case.iter().fold(vec![Case::new()], |so_far, test| {
                    let next = cases_where(test);
                    so_far
                        .iter()
                        .flat_map(|head| next.iter().map(|tail| head.iter().chain(tail).cloned().collect()))
                        .take(MAX_CASES + 1)
                        .collect()
                })
            });
            guard = guard.assuming_one_of(expanded.collect())?;
        }
        Some(guard)
    }
}
