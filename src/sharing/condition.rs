//! Guesses the truth of an `#if`.

use rustc_hash::FxHashMap;

use crate::analysis::directives::{is_word, words};

/// A macro's value is None if it is not a number.
pub type Macros = FxHashMap<String, Option<i64>>;

/// None if it takes more than `defined`, `!`, `&&`, `||`, versions and macros that are numbers, or depends on the side.
pub fn evaluate(text: &str, macros: &Macros) -> Option<bool> {
    let text = text.trim();
    for (operator, decisive) in [("||", true), ("&&", false)] {
        if let Some((left, right)) = split_outside_parentheses(text, operator) {
            let sides = [evaluate(left, macros), evaluate(right, macros)];
            return if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) };
        }
    }
    // A comparison is nearly always of a version, and the SDK is nearly always new enough.
    if text.contains(['<', '>']) && !text.starts_with(['!', '(']) {
        return (!text.contains("__CUDA_ARCH__")).then(|| text.contains('>'));
    }
    if text.contains(|letter: char| !is_word(letter) && !"()! \t&|<>=".contains(letter)) {
        return None;
    }
    if let Some(negated) = text.strip_prefix('!') {
        return evaluate(negated, macros).map(|truth| !truth);
    }
    if let Some(inner) = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        return evaluate(inner, macros);
    }
    match words(text).collect::<Vec<_>>()[..] {
        ["defined", name] => is_defined(name, macros),
        [word] => word.parse::<i64>().ok().or_else(|| *macros.get(word)?).map(|value| value != 0),
        _ => None,
    }
}

pub fn is_defined(name: &str, macros: &Macros) -> Option<bool> {
    (!["__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"].contains(&name)).then(|| macros.contains_key(name))
}

fn split_outside_parentheses<'a>(text: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let is_outside = |at: &usize| text[..*at].matches('(').count() == text[..*at].matches(')').count();
    let at = text.match_indices(operator).map(|(at, _)| at).find(is_outside)?;
    Some((&text[..at], &text[at + operator.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decides_what_it_can() {
        let macros = Macros::from_iter([("ON".to_owned(), Some(1)), ("OFF".to_owned(), Some(0))]);
        let cases = [
            ("defined(ON) && !defined OTHER", Some(true)),
            ("(OFF || ON) && !(ON && OFF)", Some(true)),
            ("OFF && VERSION > 3", Some(false)),
            ("ON && (VERSION >= 3) && !(VERSION < 2)", Some(true)),
            ("ON && VERSION == 3", None),
            ("defined(__CUDA_ARCH__)", None),
        ];
        for (text, expected) in cases {
            assert_eq!(evaluate(text, &macros), expected, "{text}");
        }
    }
}
