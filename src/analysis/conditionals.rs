//! The preprocessor's conditions around a place, read from the text.

use super::directives::{self, Directive};

pub struct Conditional {
    /// Of the directive that opens the arm.
    pub offset: u32,
    /// The conditions of this arm and of those before it.
    pub text: String,
    pub is_guard: bool,
}

pub fn around(text: &[u8], offset: usize) -> Vec<Conditional> {
    let all = directives::scan(text);
    let has_guard = directives::has_guard_macro(&all);
    let mut open: Vec<Conditional> = Vec::new();
    for (index, Directive { name, rest, offset, .. }) in
        all.iter().take_while(|directive| (directive.offset as usize) < offset).enumerate()
    {
        match (name.as_str(), open.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => {
                open.push(Conditional { offset: *offset, text: rest.clone(), is_guard: has_guard && index == 0 })
            }
            ("elif" | "elifdef" | "elifndef" | "else", Some(arm)) => {
                (arm.offset, arm.text) = (*offset, format!("{} {rest}", arm.text))
            }
            ("endif", _) => drop(open.pop()),
            _ => {}
        }
    }
    open
}
