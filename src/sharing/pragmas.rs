//! Whether each segment was read under the pragmas that the unit's own order puts it under.

use super::order::Order;
use crate::facts::SegmentId;

/// The first words of the pragmas that Clang acts on beyond the next statement.
const LASTING: &[&str] = &[
    "GCC",
    "OPENCL",
    "STDC",
    "align",
    "clang",
    "fenv_access",
    "float_control",
    "ms_struct",
    "omp begin",
    "omp declare target",
    "omp end",
    "options",
    "pack",
    "pointers_to_members",
    "pop_macro",
    "push_macro",
    "redefine_extname",
    "vtordisp",
    "weak",
];
/// Of those after `GCC` and `clang`, these change no tree.
const HARMLESS: &[&str] =
    &["deprecated", "diagnostic", "error", "ivdep", "loop", "nounroll", "system_header", "unroll", "warning"];
const OPENING: &[&str] = &["push", "begin", "push_macro", "push_options"];
const CLOSING: &[&str] = &["pop", "end", "pop_macro", "pop_options"];

/// The pragmas in force, the oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct InForce<'a>(Vec<&'a str>);

fn has_any(pragma: &str, words: &[&str]) -> bool {
    pragma.split(' ').any(|word| words.contains(&word))
}

/// Equal for a pragma and the one that undoes it: `pack` for `pack ( push , 1 )` and `pack ( pop )`.
fn family(pragma: &str) -> &str {
    let first = pragma.split(' ').find(|word| !["GCC", "clang"].contains(word)).unwrap_or_default();
    first.trim_start_matches("push_").trim_start_matches("pop_")
}

impl<'a> InForce<'a> {
    fn apply(&mut self, pragma: &'a str) {
        let is_lasting = LASTING.iter().any(|start| pragma.starts_with(start)) && !HARMLESS.contains(&family(pragma));
        if !is_lasting {
            return;
        }
        let is_kin = |other: &str| family(other) == family(pragma);
        let opener = self.0.iter().rposition(|other| is_kin(other) && has_any(other, OPENING));
        let undone_from = match opener {
            // `pack ( pop , name )` may undo more than the last push.
            Some(opener) if has_any(pragma, CLOSING) && !pragma.contains(',') => opener,
            None if pragma == "pack ( )" => 0,
            _ => return self.0.push(pragma),
        };
        let later = self.0.split_off(undone_from);
        self.0.extend(later.into_iter().filter(|other| !is_kin(other)));
    }
}

/// The first segment with code that was read under other pragmas.
pub fn first_misread(order: &Order) -> Option<SegmentId> {
    let mut as_read = Vec::with_capacity(order.segments.len());
    let mut in_force = InForce::default();
    for (id, segment) in order.segments.iter().enumerate() {
        // A precompiled header keeps some pragmas in force and forgets others.
        if id == order.first_own && !in_force.0.is_empty() {
            return Some(id);
        }
        as_read.push(in_force.clone());
        segment.pragmas.iter().for_each(|pragma| in_force.apply(pragma));
    }
    let mut expected = InForce::default();
    order.included.iter().copied().find(|id| {
        let differs = order.segments[*id].has_code && as_read[*id] != expected;
        order.segments[*id].pragmas.iter().for_each(|pragma| expected.apply(pragma));
        differs
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(pragmas: &'static str) -> Vec<&'static str> {
        let mut in_force = InForce::default();
        pragmas.split("; ").for_each(|pragma| in_force.apply(pragma));
        in_force.0
    }

    #[test]
    fn what_is_undone_or_changes_no_tree_leaves_nothing() {
        for pragmas in [
            "once; unroll 4; GCC diagnostic push; nv_diag_suppress 177; omp parallel for",
            "pack ( push , 1 ); pack ( 2 ); pack ( pop )",
            "pack ( 1 ); pack ( )",
            "clang force_cuda_host_device begin; push_macro ( \"A\" ); clang force_cuda_host_device end; pop_macro ( \"A\" )",
        ] {
            assert_eq!(after(pragmas), [""; 0], "{pragmas}");
        }
    }

    #[test]
    fn the_rest_stays_in_force() {
        assert_eq!(after("pack ( 1 ); pack ( push , 2 ); pack ( pop )"), ["pack ( 1 )"]);
        assert_eq!(after("pack ( pop ); GCC poison gets"), ["pack ( pop )", "GCC poison gets"]);
    }
}
