//! Gets the modules of a unit's passes from workers, by the fastest way that gives the right ones.

use std::sync::Arc;
use std::time::Instant;

use blake3::Hash;

use super::run::Run;
use super::timings::Stage;
use crate::analysis::directives;
use crate::facts::Emitted;
use crate::finding::Failure;
use crate::frontend::{CodegenRequest, Mode, ParseJob, Parsed, Reply};
use crate::project::{Compiler, PassId, Unit};
use crate::sharing::Plan;
use crate::worker::{Fault, Worker};

pub struct ParsedPass {
    pub parsed: Parsed,
    pub job: ParseJob,
    pub plan: Option<Arc<Plan>>,
    pub shared_inputs: Option<Hash>,
    /// Still holding its tree, in case there is something to confirm.
    pub worker: Option<Worker>,
}

impl ParsedPass {
    /// Whether, by what this pass has asked about its target, one architecture gives all that another would.
    fn stands_for(&self, architecture: &str, other: &str) -> bool {
        self.parsed.distinctions.as_ref().is_some_and(|distinctions| !distinctions.tells_apart(architecture, other))
    }
}

const WITHOUT_NVCC_MACRO: &str = "only the code outside `#ifdef __NVCC__` was checked; hide what Clang cannot read with \
    `#ifndef __clang__`, or accept the loss with `--extra-arg=-U__NVCC__`";

/// The plans for a unit, in the order to try them.
pub type Plans<'a> = dyn Fn() -> Box<dyn Iterator<Item = Arc<Plan>> + 'a> + Sync + 'a;

fn failure(unit: &Unit, pass: &PassId, cause: &str, remedy: impl Into<String>) -> Failure {
    Failure { unit: unit.file.clone(), cause: format!("in {pass}: {cause}"), remedy: remedy.into() }
}

pub fn remedy_for_fault(fault: &Fault) -> &'static str {
    match fault {
        Fault::NotStarted(_) | Fault::Killed => "run again, with a lower `-j` if memory is short",
        Fault::TooSlow(_) => "raise `--timeout`, or look for a runaway template or constant expression",
        Fault::TooLarge(_) => "raise `--memory-limit`, or look for a runaway template",
        Fault::Panicked(_) => "report this unit to hipcheck; `--exclude` leaves it out until then",
        Fault::Crashed(_) => {
            "run the command that `-v` shows with clang++ 22; if that does not crash, report this unit to hipcheck"
        }
    }
}

fn remedy_for_error(unit: &Unit, header_missing: bool) -> String {
    match &unit.opaque_wrapper {
        Some(wrapper) if header_missing => format!("`{wrapper}` may add include folders of its own; give them with `--extra-arg=-I…`"),
        _ if header_missing && unit.sdk_dirs.is_empty() => "if it is part of the SDK, name that with `--rocm-path` or `--cuda-path`; if it is generated, build the project first".to_owned(),
        _ if header_missing => "build the project first if it is generated, or give its folder with `--extra-arg=-I…`".to_owned(),
        _ if unit.sdk_dirs.is_empty() => "fix the error; if the built-in header lacks a name, give an SDK with `--rocm-path` or `--cuda-path`".to_owned(),
        _ if unit.compiler != Compiler::Clang => "fix the error; if nvcc accepts the code, hide it from Clang with `#ifndef __clang__`".to_owned(),
        _ => "fix the error; `-v` shows the command".to_owned(),
    }
}

impl Run<'_> {
    /// As the unit's own compiler reads it. Code for nvcc's eyes only may be more than Clang can parse: then the rest
    /// is read without `__NVCC__`, and the failure comes along with it.
    pub fn parse_most(&self, unit: &Unit, plans: &Plans) -> Result<(Vec<ParsedPass>, Option<Failure>), Failure> {
        let as_nvcc = unit.sees_nvcc_macro();
        let failure = match self.parse(unit, plans, as_nvcc) {
            Ok(passes) => return Ok((passes, None)),
            Err(failure) => failure,
        };
        let tests_for_nvcc = || {
            self.scanner.reachable(unit, false).0.iter().any(|source| directives::mentions(&source.text, "__NVCC__"))
        };
        match (as_nvcc && tests_for_nvcc()).then(|| self.parse(unit, plans, false)) {
            Some(Ok(passes)) => Ok((passes, Some(Failure { remedy: WITHOUT_NVCC_MACRO.to_owned(), ..failure }))),
            _ => Err(failure),
        }
    }

    /// The host pass, then a device pass for each architecture that differs from those before it. Stops at the first
    /// pass that fails.
    pub fn parse(&self, unit: &Unit, plans: &Plans, as_nvcc: bool) -> Result<Vec<ParsedPass>, Failure> {
        if !unit.file.is_file() {
            let remedy =
                "build the project first if it is generated, or generate the compilation database again".to_owned();
            return Err(Failure { unit: unit.file.clone(), cause: "the file does not exist".to_owned(), remedy });
        }
        // The first device pass speaks for the unit in other units, so it must be one that host memory can fault.
        let mut waiting = unit.architectures.clone();
        waiting.sort_by_key(|architecture| unit.unified_memory.contains(architecture));
        let order = waiting.clone();
        let first = [PassId::Host].into_iter().chain(waiting.drain(..waiting.len().min(1)).map(PassId::Device));
        let mut parsed = self.in_parallel(unit, &first.collect::<Vec<_>>(), plans, as_nvcc, true)?;
        while let Some(last) = parsed.last().filter(|_| !waiting.is_empty()) {
            waiting.retain(|other| !parsed.iter().any(|pass| pass.stands_for(pass.job.pass.architecture(), other)));
            // Those that the last pass cannot tell apart will most likely stand for each other too.
            let mut next: Vec<PassId> = Vec::new();
            waiting.retain(|other| {
                let has_stand_in = next.iter().any(|pass| last.stands_for(pass.architecture(), other));
                next.extend((!has_stand_in).then(|| PassId::Device(other.clone())));
                has_stand_in
            });
            parsed.extend(self.in_parallel(unit, &next, plans, as_nvcc, false)?);
        }
        parsed.sort_by_key(|pass| order.iter().position(|name| name == pass.job.pass.architecture()));
        Ok(parsed)
    }

    fn in_parallel(
        &self,
        unit: &Unit,
        passes: &[PassId],
        plans: &Plans,
        as_nvcc: bool,
        keep_workers: bool,
    ) -> Result<Vec<ParsedPass>, Failure> {
        for pass in passes {
            self.say(|| shlex::try_join(unit.command(pass, &unit.file).iter().map(String::as_str)).unwrap_or_default());
        }
        std::thread::scope(|scope| {
            let start = |pass| {
                scope.spawn(move || {
                    self.parse_pass(unit, pass, plans, as_nvcc)
                        .map(|parsed| ParsedPass { worker: parsed.worker.filter(|_| keep_workers), ..parsed })
                })
            };
            let threads: Vec<_> = passes.iter().map(start).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    pub fn job(&self, unit: &Unit, pass: &PassId, mode: Mode, as_nvcc: bool) -> ParseJob {
        ParseJob {
            unit: unit.clone(),
            pass: pass.clone(),
            mode,
            models: self.request.policy.models.clone(),
            portable_to_clang: self.request.policy.portable_to_clang,
            as_nvcc,
            relaxed: Vec::new(),
            edited_files: self.request.edited_files.clone(),
        }
    }

    fn attempt(&self, job: &mut ParseJob) -> Result<(Reply, Worker), Fault> {
        self.as_job(|| {
            let started = Instant::now();
            let result = self.work(job);
            match &result {
                Ok((Reply::Parsed(parsed), _)) => {
                    self.timings.add(Stage::Parse, started.elapsed().as_secs_f64() - parsed.extract_seconds);
                    self.timings.add(Stage::Facts, parsed.extract_seconds);
                }
                _ => self.timings.add(Stage::Discarded, started.elapsed().as_secs_f64()),
            }
            result
        })
    }

    fn parse_pass(&self, unit: &Unit, pass: &PassId, plans: &Plans, as_nvcc: bool) -> Result<ParsedPass, Failure> {
        let faulted = |fault: Fault| failure(unit, pass, &fault.to_string(), remedy_for_fault(&fault));
        let mut hopeless: Vec<Unit> = Vec::new();
        for plan in plans() {
            if hopeless.contains(&plan.flags) {
                continue;
            }
            let Some(header) = self.header(&plan, pass, as_nvcc) else { continue };
            let mut job = self.job(
                unit,
                pass,
                Mode::Shared {
                    header: header.file.path.clone(),
                    manifest: header.manifest.clone(),
                    predefines: plan.predefines_for(unit),
                },
                as_nvcc,
            );
            let reason = match self.attempt(&mut job) {
                Ok((Reply::Parsed(parsed), worker)) => {
                    return Ok(ParsedPass {
                        parsed,
                        job,
                        plan: Some(plan),
                        shared_inputs: Some(header.system_inputs),
                        worker: Some(worker),
                    });
                }
                Ok((Reply::Misfit(misfit), _)) => {
                    hopeless.extend(misfit.by_flags.then(|| plan.flags.clone()));
                    misfit.reason
                }
                // An error is most likely the unit's own, which smaller headers would only repeat.
                Ok((Reply::Failed { cause, .. }, _)) => {
                    self.say(|| format!("{}: an error on top of a precompiled header: {cause}", unit.file.display()));
                    break;
                }
                Ok(_) => break,
                Err(Fault::Crashed(how)) => how,
                Err(fault) => return Err(faulted(fault)),
            };
            self.say(|| format!("{}: a precompiled header does not fit {pass}: {reason}", unit.file.display()));
        }
        let mut job = self.job(unit, pass, if self.request.reference { Mode::Whole } else { Mode::Lazy }, as_nvcc);
        match self.attempt(&mut job).map_err(faulted)? {
            (Reply::Parsed(parsed), worker) => {
                Ok(ParsedPass { parsed, job, plan: None, shared_inputs: None, worker: Some(worker) })
            }
            (Reply::Failed { cause, header_missing, .. }, _) => {
                Err(failure(unit, pass, &cause, remedy_for_error(unit, header_missing)))
            }
            (Reply::WideText(file), _) => Err(Failure {
                unit: unit.file.clone(),
                cause: format!("{} is saved as UTF-16 or UTF-32, which Clang does not read", file.display()),
                remedy: "save it as UTF-8".to_owned(),
            }),
            _ => Err(faulted(Fault::Panicked("a worker answered another job".to_owned()))),
        }
    }

    /// None if code generation cannot run.
    pub fn emission(&self, job: &ParseJob, worker: Option<Worker>) -> Option<Vec<Emitted>> {
        self.as_job(|| {
            self.timings.time(Stage::Confirm, || {
                let start = || match self.work(&mut job.clone()) {
                    Ok((Reply::Parsed(_), worker)) => Some(worker),
                    _ => None,
                };
                worker
                    .or_else(start)?
                    .ask(&CodegenRequest::Emission)
                    .inspect_err(|fault| self.say(|| format!("no code generation: {fault}")))
                    .ok()?
            })
        })
    }
}
