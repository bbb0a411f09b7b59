//! The preprocessor's conditions around a location, read from the text.

use super::directives::{self, Directive};

/// One arm of an `#if`.
#[derive(Clone)]
pub struct Conditional {
    /// Of the directive that opens the arm.
    pub offset: u32,
    /// The conditions of this arm and of those before it.
    pub text: String,
    pub is_guard: bool,
    outer: Option<usize>,
}

/// Those of one file.
pub struct Conditionals {
    arms: Vec<Conditional>,
    /// By the offset of each directive: the innermost arm after it.
    innermost: Vec<(u32, Option<usize>)>,
}

impl Conditionals {
    pub fn new(text: &[u8]) -> Self {
        let all = directives::scan(text);
        let has_guard = directives::has_guard_macro(&all);
        let (mut arms, mut innermost, mut open) = (Vec::<Conditional>::new(), Vec::new(), None);
        for (index, Directive { name, rest, offset, .. }) in all.into_iter().enumerate() {
            let opened = match (name.as_str(), open.map(|arm: usize| &arms[arm])) {
                ("if" | "ifdef" | "ifndef", _) => {
                    Some(Conditional { offset, text: rest, is_guard: has_guard && index == 0, outer: open })
                }
                ("elif" | "elifdef" | "elifndef" | "else", Some(arm)) => {
                    Some(Conditional { offset, text: format!("{} {rest}", arm.text), ..*arm })
                }
                ("endif", Some(arm)) => {
                    open = arm.outer;
                    None
                }
                _ => continue,
            };
            if let Some(arm) = opened {
                open = Some(arms.len());
                arms.push(arm);
            }
            innermost.push((offset, open));
        }
        Self { arms, innermost }
    }

    /// From the outermost in.
    pub fn around(&self, offset: u32) -> Vec<Conditional> {
        let before = &self.innermost[..self.innermost.partition_point(|(start, _)| *start < offset)];
        let outward = std::iter::successors(before.last().and_then(|(_, arm)| *arm), |arm| self.arms[*arm].outer);
        let mut arms: Vec<Conditional> = outward.map(|arm| self.arms[arm].clone()).collect();
        arms.reverse();
        arms
    }
}
