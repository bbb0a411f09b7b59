//! Makes text from the checked project harmless to terminals, CI logs and Markdown.

use serde::Serialize;

/// The GitHub Actions commands that have no `-` in their names.
const WORKFLOW_COMMANDS: &[&str] = &["error", "warning", "notice", "debug", "group", "endgroup", "echo"];

fn is_unsafe(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// GitHub Actions obeys `##[command]`, and Azure Pipelines `##vso[command]`, anywhere in a line.
fn opens_command(before: &str, character: char) -> bool {
    character == '[' && (before.ends_with("##") || before.ends_with("##vso"))
}

/// For text inside a line. Each character maps to one, so columns hold.
pub fn inline(text: &str) -> String {
    let harmless = |(at, character)| {
        if is_unsafe(character) || opens_command(&text[..at], character) { '\u{FFFD}' } else { character }
    };
    text.char_indices().map(harmless).collect()
}

/// For a whole line, which could also be a `::command::`.
pub fn line(text: &str) -> String {
    let text = inline(text);
    let name = text.trim_start().strip_prefix("::").and_then(|rest| rest.split([' ', ':', '(', '<']).next());
    match name.map(str::to_lowercase) {
        Some(name) if name.contains('-') || WORKFLOW_COMMANDS.contains(&name.as_str()) => format!("\\{text}"),
        _ => text,
    }
}

/// Every line of `text`, each with a line end.
pub fn lines(text: &str) -> String {
    text.lines().map(|one| line(one) + "\n").collect()
}

/// Keeps `code spans` and disarms all other Markdown, and SARIF's links.
pub fn markdown(text: &str) -> String {
    let text = inline(text);
    let spans_are_plain = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut escaped = String::new();
    let mut in_span = false;
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        match character {
            '`' if spans_are_plain => in_span = !in_span,
            '(' if escaped.ends_with(']') => escaped.push(' '),
            _ if in_span => {}
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '@' | '#' | '$' => escaped.push('\\'),
            ':' if rest.starts_with("://") => escaped.push('\\'),
            '.' if escaped.ends_with("www") => escaped.push('\\'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}

/// JSON that decodes to exactly `value` and is still safe to print.
pub fn json(value: &impl Serialize) -> String {
    let plain = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut escaped = String::with_capacity(plain.len() + 1);
    for (at, character) in plain.char_indices() {
        if (is_unsafe(character) && character != '\n') || opens_command(&plain[..at], character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logs_get_no_escapes_or_commands() {
        assert_eq!(inline("a\x1b[2J\u{9b}\r\n\u{202e}\tb"), "a�[2J����\tb");
        assert_eq!(inline("x ##[error] ##vso[task]"), "x ##�error] ##vso�task]");
        assert_eq!(lines("a\r\n  ::Error file=x::y\n::add-mask::z"), "a\n\\  ::Error file=x::y\n\\::add-mask::z\n");
        assert_eq!(line("  ::std::sort(a-b);"), "  ::std::sort(a-b);");
    }

    #[test]
    fn markdown_keeps_only_code_spans() {
        assert_eq!(markdown("use `[=]` in `f<T*>`"), "use `[=]` in `f<T*>`");
        assert_eq!(markdown("![a](b) <i> @x a://b"), r"!\[a\] (b) \<i\> \@x a\://b");
        assert_eq!(markdown("`a`` <i>`"), r"\`a\`\` \<i\>\`");
        assert_eq!(markdown("`[a](1)`"), "`[a] (1)`");
    }

    #[test]
    fn json_is_safe_and_loses_nothing() {
        let hostile = "##[error]\u{9b}\x1b\n\u{202e}";
        let printed = json(&hostile);
        assert!(printed.is_ascii() && !printed.contains("##["), "{printed}");
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), hostile);
    }
}
