//! Values and summaries as text, for `--dump`.

use std::fmt::{self, Display, Formatter};

use super::contents::{END, Fill, Range, START};
use super::object::{ArgumentSlot, Object, ObjectKind};
use super::path_condition::Constraint;
use super::summary::MemoryEffects;
use super::value::Value;

impl Display for Object {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.kind() {
            ObjectKind::Fresh(origin) | ObjectKind::Global(origin) if origin.name.is_empty() => {
                write!(out, "temporary")
            }
            ObjectKind::Fresh(origin) => write!(out, "{}", origin.name),
            ObjectKind::Global(origin) => write!(out, "@{}", origin.name),
            ObjectKind::Argument(ArgumentSlot::Parameter(index)) => write!(out, "arg{index}"),
            ObjectKind::Argument(ArgumentSlot::This) => write!(out, "this"),
            ObjectKind::Argument(ArgumentSlot::Result) => write!(out, "result"),
            ObjectKind::InitialValue { holder, offset, stride } => write!(out, "*({holder}{})", step(*offset, *stride)),
            ObjectKind::Elements { owner, offset, .. } => write!(out, "elements({owner}{})", step(*offset, 0)),
            ObjectKind::Inequality([(left, from), (right, to)]) => {
                write!(out, "differ({left}{}, {right}{})", step(*from, 0), step(*to, 0))
            }
            ObjectKind::Conjured(Some(producer)) => write!(out, "conjured({})", producer.name),
            ObjectKind::Conjured(None) => write!(out, "conjured"),
            ObjectKind::AccessProperty(side) => write!(out, "has_access({})", side.name()),
            ObjectKind::DeviceAttribute(name) => write!(out, "attribute({name})"),
        }
    }
}

fn step(offset: i64, stride: u32) -> String {
    let offset = if offset == 0 { String::new() } else { format!("{offset:+}") };
    if stride == 0 { offset } else { format!("{offset}+{stride}n") }
}

impl Display for Constraint {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { subject, low, high, holds, needs_proof } = self;
        let either = |yes, no| if *holds { yes } else { no };
        match (*low, *high) {
            _ if low == high => write!(out, "{subject} {} {low}", either("==", "!=")),
            (i64::MIN, _) => write!(out, "{subject} {} {high}", either("<=", ">")),
            (_, i64::MAX) => write!(out, "{subject} {} {low}", either(">=", "<")),
            _ => write!(out, "{subject} {} {low}..={high}", either("in", "not in")),
        }?;
        if *needs_proof { write!(out, " (needs proof)") } else { Ok(()) }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Undefined => write!(out, "undefined"),
            Self::Unknown => write!(out, "unknown"),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Pointer(pointer) => write!(out, "{}{}", pointer.object, step(pointer.offset, pointer.stride)),
            Self::Choice(choice) => match &choice.constraint {
                Some(constraint) => write!(out, "({constraint} ? {} : {})", choice.yes, choice.no),
                None => {
                    // Alternatives are kept in the order of their hashes, which says nothing.
                    let mut alternatives: Vec<String> = self.alternatives().iter().map(ToString::to_string).collect();
                    alternatives.sort();
                    write!(out, "({})", alternatives.join(" or "))
                }
            },
        }
    }
}

impl Display for Range {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let end = |end: i64| if end <= START || end >= END { String::new() } else { end.to_string() };
        write!(out, "[{}..{}]", end(self.0), end(self.1))
    }
}

impl Display for Fill {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Scalar(value) => write!(out, "{value}"),
            Self::Undefined => write!(out, "undefined"),
            Self::Unknown => write!(out, "unknown"),
            Self::Zero => write!(out, "zeros"),
            Self::Initial { source, shift, .. } => write!(out, "initial bytes of {source}{}", step(*shift, 0)),
        }
    }
}

impl MemoryEffects {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (object, contents) in &self.writes {
            lines.extend(contents.bindings.iter().map(|it| format!("writes {object}{} = {}", it.range, it.fill)));
            for update in &contents.weak_updates {
                let value = update.value.as_ref().map_or_else(|| "a small integer".to_owned(), Value::to_string);
                lines.push(format!("may write {object}{} = {value}", step(update.offset, update.stride)));
            }
            lines.extend(contents.leaked.map(|range| format!("leaks the pointers in {object}{range}")));
            lines.extend(contents.escaped.map(|range| format!("lets {object}{range} escape")));
        }
        lines.sort();
        let flags = [
            (self.writes_unknown, "may write to all that its arguments reach".to_owned()),
            (self.runs_opaque_code, "runs opaque code".to_owned()),
            (self.invalidates_globals, "may change any global".to_owned()),
            (self.calls_parameter, "calls a parameter".to_owned()),
            (self.never_returns, "never returns".to_owned()),
            (!self.returns_if.is_empty(), format!("returns only if {}", self.returns_if)),
            (!self.never_returns && self.result != Value::Undefined, format!("returns {}", self.result)),
        ];
        lines.extend(flags.into_iter().filter(|(holds, _)| *holds).map(|(_, line)| line));
        lines
    }
}
