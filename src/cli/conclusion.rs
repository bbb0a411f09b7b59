//! What happens after a check: the baseline, fixes, the report, the summary and the exit status.

use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use super::Status;
use super::args::Actions;
use super::console::Console;
use super::vetting::{self, Recheck};
use crate::finding::Outcome;
use crate::report::baseline::Baseline;
use crate::report::fix::{self, FixPlan};
use crate::report::formats::Report;
use crate::report::source::Sources;
use crate::report::totals::{Totals, counted};
use crate::report::triage::Triage;
use crate::report::{Error, coverage, write};
use crate::settings::Settings;

pub struct Conclusion<'a> {
    settings: &'a Settings,
    actions: &'a Actions,
    working_directory: &'a Path,
    baseline: Option<Baseline>,
    started: SystemTime,
}

impl<'a> Conclusion<'a> {
    /// Made before the check, so that a bad baseline or output path costs no time.
    pub fn prepare(settings: &'a Settings, actions: &'a Actions, working_directory: &'a Path) -> Result<Self, Error> {
        for path in actions.output_file().into_iter().chain(actions.write_baseline.as_deref()) {
            write::ensure_writable(path)?;
        }
        let baseline = match &actions.write_baseline {
            Some(path) => Some(Baseline::read_or_empty(path)?),
            None => settings.baseline.as_deref().map(Baseline::read).transpose()?,
        };
        Ok(Self { settings, actions, working_directory, baseline, started: SystemTime::now() })
    }

    pub fn finish(
        mut self,
        mut outcome: Outcome,
        whole_project: bool,
        recheck: &Recheck,
        console: &mut Console<impl Write, impl Write>,
    ) -> Result<Status, Error> {
        let sources = Sources::default();
        let findings = std::mem::take(&mut outcome.findings);
        let complete = (whole_project && outcome.failures.is_empty()).then_some(&outcome.sources);
        let mut triage = Triage::new(findings, complete, self.settings, &sources);

        if let Some(mut baseline) = self.baseline.take() {
            if let Some(path) = &self.actions.write_baseline {
                match complete {
                    Some(checked) => baseline.forget_checked(checked, self.settings),
                    None => console.note("only part of the project was checked, so the baseline keeps its old entries"),
                }
                baseline.accept(triage.for_baseline(), &sources);
                write::file(path, baseline.to_json().as_bytes())?;
            }
            triage.subtract(baseline, &sources);
        }
        triage.drop_explained();
        if self.actions.fix || self.actions.diff {
            let dropped = vetting::drop_harmful_fixes(&mut triage.shown, recheck, &sources, self.started)
                .map_err(|error| Error(format!("cannot check the fixes, so none was made: {error}")))?;
            if dropped > 0 {
                let findings = counted(dropped, "finding");
                console.note(&format!("left {findings} whose fix would break a unit or cause another finding"));
            }
        }
        if self.actions.fix {
            let plan = FixPlan::new(&triage.shown, &sources, self.started);
            plan.apply()?;
            triage.fixed = triage.shown.extract_if(.., |finding| plan.repairs(finding)).count();
        }

        let summary = Totals::new(&outcome, &triage);
        let delivered = if self.actions.diff {
            self.deliver_diff(&FixPlan::new(&triage.shown, &sources, self.started), console)
        } else {
            let report = Report {
                findings: &triage.shown,
                outcome: &outcome,
                summary: &summary,
                sources: &sources,
                working_directory: self.working_directory,
                colour: console.colour_out && self.actions.output_file().is_none(),
            };
            self.deliver_report(&report, console)
        };
        console.remarks_and_failures(&outcome, self.working_directory);
        delivered?;
        self.mention_fixes(&triage, console);
        if self.settings.coverage && !outcome.coverage.gaps.is_empty() {
            console.say(&coverage::list(&outcome.coverage, &sources, self.working_directory));
        }
        console.say(&coverage::counts(&outcome.coverage));
        console.say(&summary.to_string());

        Ok(if summary.not_checked > 0 {
            Status::Trouble
        } else if summary.errors + summary.warnings > 0 && !self.settings.exit_zero {
            Status::Findings
        } else {
            Status::Clean
        })
    }

    fn deliver_report(&self, report: &Report, console: &mut Console<impl Write, impl Write>) -> Result<(), Error> {
        let rendered = report.render(self.settings.format);
        if let Some(warning) = &rendered.warning {
            console.warning(warning);
        }
        match self.actions.output_file() {
            Some(path) => write::file(path, rendered.text.as_bytes()),
            None => console.print(rendered.text),
        }
    }

    fn deliver_diff(&self, plan: &FixPlan, console: &mut Console<impl Write, impl Write>) -> Result<(), Error> {
        let patch = plan.diff(self.working_directory);
        if let Some(path) = self.actions.output_file() {
            return write::file(path, &patch);
        }
        let printable = fix::printable(&patch);
        if printable != patch {
            console.warning("some lines of the patch are not safe to print and were altered; `-o FILE` keeps them");
        }
        console.print(printable)
    }

    fn mention_fixes(&self, triage: &Triage, console: &mut Console<impl Write, impl Write>) {
        let fixable = triage.shown.iter().filter(|finding| !finding.fix.is_empty()).count();
        let findings = counted(fixable, "finding");
        match (fixable, self.actions.fix) {
            (0, _) => {}
            (_, true) => {
                console.note(&format!("left {findings} whose fix overlaps another or is out of date; run again"))
            }
            (_, false) => console.note(&format!("`--fix` can repair {findings}")),
        }
    }
}
