//! Summarizes functions bottom-up and on demand: a callee's summary is made when its first caller asks for it.
//!
//! A summary does not depend on who asked first. That is plain without recursion. A cycle of calls is always entered
//! in one order, so a second run that summarizes only some functions gets the summaries of the first.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// How often a recursive function is summarized again, with its own last summary for the inner call.
const RECURSION_ROUNDS: usize = 2;

struct Memo<Summary> {
    /// None during the first round.
    summary: Option<Rc<Summary>>,
    was_used: bool,
}

pub struct Summaries<Function, Summary>(FxHashMap<Function, Memo<Summary>>);

impl<Function, Summary> Default for Summaries<Function, Summary> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Function: Eq + Hash, Summary> Summaries<Function, Summary> {
    pub fn contains(&self, function: &Function) -> bool {
        self.0.contains_key(function)
    }
}

pub trait Summarizer {
    type Function: Clone + Eq + Hash;
    type Summary;

    fn summaries(&mut self) -> &mut Summaries<Self::Function, Self::Summary>;

    /// The functions that may call each other along with this one, in a fixed order. It is given once for each cycle,
    /// and is empty afterwards.
    fn take_cycle(&mut self, function: &Self::Function) -> Vec<Self::Function>;

    /// It calls [`Self::summary_of`] for the callees.
    fn summarize(&mut self, function: &Self::Function) -> Self::Summary;

    /// None in the first round over a function that is waiting for this very call.
    fn summary_of(&mut self, function: &Self::Function) -> Option<Rc<Self::Summary>> {
        if !self.summaries().contains(function) {
            for member in self.take_cycle(function) {
                if !self.summaries().contains(&member) {
                    self.summary_of(&member);
                }
            }
        }
        if let Some(memo) = self.summaries().0.get_mut(function) {
            memo.was_used = true;
            return memo.summary.clone();
        }
        let mut summary = None;
        self.summaries().0.insert(function.clone(), Memo { summary: None, was_used: false });
        for _ in 0..=RECURSION_ROUNDS {
            summary = Some(Rc::new(self.summarize(function)));
            let replaced =
                self.summaries().0.insert(function.clone(), Memo { summary: summary.clone(), was_used: false });
            if !replaced.is_some_and(|memo| memo.was_used) {
                break;
            }
        }
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A summary spells out the calls that were seen.
    struct Spelling {
        summaries: Summaries<char, String>,
        cycle: Vec<char>,
        summarized: String,
    }

    impl Summarizer for Spelling {
        type Function = char;
        type Summary = String;

        fn summaries(&mut self) -> &mut Summaries<char, String> {
            &mut self.summaries
        }

        fn take_cycle(&mut self, function: &char) -> Vec<char> {
            if self.cycle.contains(function) { std::mem::take(&mut self.cycle) } else { Vec::new() }
        }

        fn summarize(&mut self, function: &char) -> String {
            self.summarized.push(*function);
            let callees = [('m', "ll"), ('f', "g"), ('g', "f")].into_iter().filter(|(caller, _)| caller == function);
            let inner = callees.flat_map(|(_, callees)| callees.chars()).filter_map(|callee| self.summary_of(&callee));
            format!("{function}({})", inner.map(|summary| summary.to_string()).collect::<String>())
        }
    }

    fn spelling() -> Spelling {
        Spelling { summaries: Summaries::default(), cycle: vec!['f', 'g'], summarized: String::new() }
    }

    #[test]
    fn a_callee_is_summarized_once() {
        let mut spelling = spelling();
        assert_eq!(*spelling.summary_of(&'m').unwrap(), "m(l()l())");
        assert_eq!(spelling.summarized, "ml");
    }

    #[test]
    fn a_cycle_gives_the_same_summaries_wherever_it_is_entered() {
        let (mut first, mut second) = (spelling(), spelling());
        let (f, g) = (first.summary_of(&'f'), first.summary_of(&'g'));
        assert_eq!((second.summary_of(&'g'), second.summary_of(&'f')), (g, f));
    }
}
