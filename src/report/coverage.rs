//! The line of counts that stands before the summary, and the list that `--coverage` adds.

use std::path::Path;

use super::source::Sources;
use super::totals::counted;
use super::{escape, paths};
use crate::coverage::{Coverage, Gap, GapKind};

pub fn counts(coverage: &Coverage) -> String {
    let Coverage { launches, pointers, pointers_of_known_origin: known, .. } = *coverage;
    let launches = format!("{launches} {} seen", if launches == 1 { "launch" } else { "launches" });
    let unseen = match coverage.count(GapKind::UnseenKernel) {
        0 => String::new(),
        count => format!(", {count} of an unseen kernel"),
    };
    let pointers =
        format!("{} {} a kernel", counted(pointers, "pointer"), if pointers == 1 { "reaches" } else { "reach" });
    let (limits, withheld) = (coverage.count(GapKind::Limit), coverage.count(GapKind::Withheld));
    format!(
        "coverage: {launches}{unseen}; {pointers}, {known} of known origin; {limits} cut short by a limit, {withheld} withheld"
    )
}

pub fn list(coverage: &Coverage, sources: &Sources, working_directory: &Path) -> String {
    let describe = |Gap { kind, location, reason, help }: &Gap| {
        let (file, start) = (paths::below(working_directory, &location.file.path), sources.span(location).start);
        let line = format!("{}:{}:{}: {}: {reason}", file.display(), start.line, start.column, kind.name());
        format!("{}\n  = help: {}\n", escape::inline(&line), escape::inline(help))
    };
    coverage.gaps.iter().map(describe).collect()
}
