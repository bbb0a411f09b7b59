//! The text of a baseline, as editors and merges leave it.

const LITTLE_ENDIAN_BOM: &[u8] = b"\xFF\xFE";
const BIG_ENDIAN_BOM: &[u8] = b"\xFE\xFF";

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(LITTLE_ENDIAN_BOM) || bytes.starts_with(BIG_ENDIAN_BOM)
}

pub fn decode(bytes: &[u8]) -> String {
    let text = if is_utf16(bytes) {
        let code_unit = if bytes.starts_with(BIG_ENDIAN_BOM) { u16::from_be_bytes } else { u16::from_le_bytes };
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(code_unit).collect::<Vec<_>>())
    } else {
        String::from_utf8_lossy(bytes).into_owned()
    };
    text.trim_start_matches('\u{FEFF}').to_owned()
}

/// Where a line stands in a merge.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Agreed,
    Ours,
    Ancestor,
    Theirs,
}

/// The part that a conflict marker begins. No line of JSON starts like one.
fn marked_part(line: &str) -> Option<Part> {
    match line.get(..7)? {
        "<<<<<<<" => Some(Part::Ours),
        "|||||||" => Some(Part::Ancestor),
        "=======" => Some(Part::Theirs),
        ">>>>>>>" => Some(Part::Agreed),
        _ => None,
    }
}

pub fn has_conflict(text: &str) -> bool {
    text.lines().any(|line| marked_part(line).is_some())
}

/// Each side's whole text if there is a conflict, or else the text alone.
pub fn versions(text: &str) -> Vec<String> {
    let version = |side: Part| {
        let (mut kept, mut part) = (String::new(), Part::Agreed);
        for line in text.split_inclusive('\n') {
            match marked_part(line) {
                Some(next) => part = next,
                None if part == side || part == Part::Agreed => kept += line,
                None => {}
            }
        }
        kept
    };
    if has_conflict(text) { vec![version(Part::Ours), version(Part::Theirs)] } else { vec![text.to_owned()] }
}
