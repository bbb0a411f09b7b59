//! The process that holds Clang. It does one job, so that a crash or a runaway template costs no other.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::Extraction;
use super::ffi::wrapper::hc_observation;
use super::ffi::wrapper::hc_question::{HC_DIAGNOSTICS, HC_NAMES, HC_TRACE};
use super::ffi::{self, Client, Parse, Tree};
use super::job::{CodegenRequest, Mode, ParseJob, Parsed, Reply};
use super::{dialect, scope, spelling};
use crate::analysis::models::Models;
use crate::cache::{self, Input, Seen};
use crate::facts::{Diagnostic, Diagnostics, Facts, FileOffset, Key, RecoveredError, SegmentNames, Side, Trace};
use crate::project::{self, Compiler, Language, PassId};
use crate::sharing::{self, Distinctions, Fit, Manifest};
use crate::worker::{Inbox, answer};

const SHARED_SOURCE: &str = "/hipcheck-builtin/shared-headers";
const WIDE_BYTE_ORDER_MARKS: [&[u8]; 3] = [b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff"];
const MAX_QUOTED_ERRORS: usize = 3;

pub fn serve(inbox: Inbox) {
    if let Some(job) = inbox.receive() {
        Session::new(job, inbox).run();
    }
}

struct Session {
    job: ParseJob,
    models: Models,
    manifest: Option<Manifest>,
    /// The first file that was read and is in UTF-16 or UTF-32.
    wide_file: OnceCell<PathBuf>,
    inbox: Inbox,
    seen: RefCell<FxHashMap<PathBuf, Seen>>,
    /// By each file's real path: the name of a recovered error, and its offset.
    respelt: RefCell<Vec<(PathBuf, &'static str, usize)>>,
    started: Instant,
}

impl Session {
    fn new(job: ParseJob, inbox: Inbox) -> Self {
        let manifest = match &job.mode {
            Mode::Shared { manifest, .. } => {
                Some(postcard::from_bytes(manifest).expect("the cache verifies its entries"))
            }
            _ => None,
        };
        Self {
            manifest,
            wide_file: OnceCell::new(),
            models: Models::new(&job.models),
            job,
            inbox,
            seen: RefCell::default(),
            respelt: RefCell::default(),
            started: Instant::now(),
        }
    }

    fn run(&self) {
        let ParseJob { unit, pass, mode, .. } = &self.job;
        let mut files = project::virtual_files().to_vec();
        let shared_text = if let Mode::Precompile { lines, .. } = mode { Some(lines.concat()) } else { None };
        files.extend(shared_text.as_deref().map(|text| (SHARED_SOURCE, text)));
        let is_nvcc = unit.compiler != Compiler::Clang;
        let mut arguments =
            unit.command(pass, if shared_text.is_some() { Path::new(SHARED_SOURCE) } else { &unit.file });
        arguments.extend(
            dialect::warning_flags(is_nvcc && self.job.portable_to_clang).iter().map(|flag| (*flag).to_owned()),
        );
        let lazy = !matches!(mode, Mode::Whole);
        let starts: Vec<u32> = self.manifest.iter().flat_map(|it| &it.segments).map(|segment| segment.start).collect();
        let mut edited_files = self.job.edited_files.clone();
        edited_files.iter_mut().for_each(|(path, text)| self.respell(path, text));
        let parse = Parse {
            edited_files: &edited_files,
            precompiled_segments: &starts,
            precompiled_counter: self.manifest.as_ref().map_or(0, |manifest| manifest.counter),
            trace_macros: matches!(mode, Mode::Shared { .. } | Mode::Precompile { .. }) || self.merges_architectures(),
            library_folders: &sharing::library_folders(unit),
            arguments: &arguments,
            virtual_files: &files,
            models: &self.models,
            precompiled: if let Mode::Shared { header, .. } = mode { Some(header) } else { None },
            predefines: if let Mode::Shared { predefines, .. } = mode { predefines } else { "" },
            user_macro: if self.job.as_nvcc { "__NVCC__" } else { "" },
            relaxed: &self.job.relaxed,
            prefix: shared_text.is_some(),
            lazy,
            skip_device_bodies: lazy && *pass == PassId::Host && unit.language != Language::Cxx,
            like_nvcc: is_nvcc,
        };
        ffi::parse(&parse, self);
    }

    fn merges_architectures(&self) -> bool {
        let ParseJob { unit, pass, mode, .. } = &self.job;
        unit.architectures.len() > 1 && *pass != PassId::Host && !matches!(mode, Mode::Whole)
    }

    fn inputs(&self) -> Vec<Input> {
        self.seen.borrow().iter().map(|(path, seen)| Input { path: path.clone(), seen: seen.clone() }).collect()
    }

    /// The errors that left the tree whole, unless another has spoilt it.
    fn recovered_errors(&self, tree: &mut Tree, fit: Option<&Fit>) -> Result<Vec<RecoveredError>, Reply> {
        let Diagnostics { reported, mut waived, mut rejected_candidates } = tree.ask(HC_DIAGNOSTICS, 0);
        waived.extend(self.respelt.borrow().iter().filter_map(|(path, name, offset)| {
            let location =
                FileOffset(tree.module.facts.files.iter().position(|file| file.path == *path)?, *offset as u32);
            Some(Diagnostic { name: (*name).to_owned(), location, ..Diagnostic::default() })
        }));
        let misspelt_kernels = tree
            .module
            .facts
            .symbols
            .iter()
            .any(|symbol| symbol.function.as_ref().is_some_and(|function| function.kernel_spelling.is_some()));
        let errors: Vec<&Diagnostic> = reported
            .iter()
            .filter(|diagnostic| dialect::is_fatal(diagnostic, misspelt_kernels || tree.module.facts.roots.is_empty()))
            .collect();
        rejected_candidates.retain(|rejected| !self.job.relaxed.contains(rejected));
        if errors.is_empty() {
            let kept = reported.iter().filter(|diagnostic| dialect::is_recoverable(diagnostic)).chain(&waived);
            let own = |Diagnostic { name, message, location, within, deferred, .. }: &Diagnostic| RecoveredError {
                name: name.clone(),
                message: message.clone(),
                location: tree.module.facts.locate(*location),
                within: *within,
                deferred: *deferred,
            };
            return Ok(kept.map(own).collect());
        }
        if !rejected_candidates.is_empty() {
            return Err(Reply::Refused(rejected_candidates));
        }
        let earlier_files = errors.iter().map(|error| error.previous.0).filter(|file| *file != 0);
        let earlier_files = earlier_files.map(|file| &*tree.module.facts.files[file]);
        fit.map_or(Ok(()), |fit| fit.check_error(earlier_files)).map_err(Reply::Misfit)?;
        let quote = |error: &&Diagnostic| match (&error.position[..], &error.origin[..]) {
            ("", _) => error.message.clone(),
            (position, "") => format!("{position}: {}", error.message),
            (position, origin) => format!("{position}: {} (instantiated from {origin})", error.message),
        };
        let cause = errors.iter().take(MAX_QUOTED_ERRORS).map(quote).collect::<Vec<_>>().join("\n");
        let headers = match &self.job.mode {
            Mode::Precompile { .. } => {
                let trace = tree.ask(HC_TRACE, 0);
                let files: Vec<_> = errors.iter().flat_map(|error| [error.location.0, error.previous.0]).collect();
                Manifest::new(&self.job.unit, &tree.module.facts, trace, Vec::new()).headers_leading_to(&files)
            }
            _ => Vec::new(),
        };
        Err(Reply::Failed { cause, header_missing: errors[0].name.starts_with("err_pp_file_not_found"), headers })
    }

    fn extract(&self, tree: &mut Tree, fit: Option<&Fit>) -> Result<(), Reply> {
        let mut extraction = Extraction::new(tree, &self.models);
        extraction.bodies();
        // The control flow of a body with errors is not to be trusted.
        self.recovered_errors(extraction.tree(), fit)?;
        extraction.functions();
        extraction.layouts();
        tree.module.facts.recovered_errors = self.recovered_errors(tree, fit)?;
        Ok(())
    }

    fn precompile(&self, tree: &mut Tree, folder: &Path) -> Result<Reply, Reply> {
        self.recovered_errors(tree, None)?;
        self.extract(tree, None)?;
        let (trace, names) = (tree.ask(HC_TRACE, 0), tree.ask(HC_NAMES, 0));
        let mut manifest = Manifest::new(&self.job.unit, &tree.module.facts, trace, names);
        let roots = scope::notable_roots(&tree.module.facts);
        let (bytes, saved) = tree.save(&roots.iter().map(|root| root.symbol).collect::<Vec<_>>());
        let failed =
            |error: io::Error| Reply::Failed { cause: error.to_string(), header_missing: false, headers: Vec::new() };
        let header = cache::write_header(folder, bytes).map_err(failed)?;
        manifest.roots = roots.iter().map(|root| root.file).zip(saved).collect();
        let system_inputs = manifest.take_users_inputs(self.inputs());
        Ok(Reply::Precompiled { header, manifest: Box::new(manifest), system_inputs })
    }

    fn check(&self, tree: &mut Tree) -> Result<Reply, Reply> {
        let parse_seconds = self.started.elapsed().as_secs_f64();
        let trace: Trace = tree.ask(HC_TRACE, 0);
        let files = tree.module.facts.files.clone();
        let fit = self.manifest.as_ref().map(|manifest| Fit::new(manifest, &self.job.unit, &files, &trace));
        let fit = fit.transpose().map_err(Reply::Misfit)?;
        self.recovered_errors(tree, fit.as_ref())?;
        fit.iter().for_each(|fit| tree.restore(&fit.roots()));
        self.extract(tree, fit.as_ref())?;
        let read = trace.segments.iter().map(|segment| &files[segment.file]);
        let mut sources: Vec<PathBuf> = read.filter(|file| !file.system).map(|file| file.path.clone()).collect();
        let mut inputs = self.inputs();
        let distinctions = self
            .merges_architectures()
            .then(|| fit.as_ref().map_or_else(|| Distinctions::of(&trace), Fit::distinctions));
        if let Some(fit) = fit {
            fit.check_names(&tree.ask::<Vec<SegmentNames>>(HC_NAMES, 0)).map_err(Reply::Misfit)?;
            tree.module.facts.recovered_errors.extend(fit.recovered_errors());
            sources.extend(fit.sources());
            inputs.extend(fit.inputs());
        }
        // What is wrong in a body that nothing looks at would depend on how much was instantiated.
        let described: FxHashSet<Key> =
            tree.module.facts.definitions().map(|(id, _)| tree.module.facts.symbols[id].key).collect();
        tree.module
            .facts
            .recovered_errors
            .retain(|recovered_error| recovered_error.within.is_none_or(|within| described.contains(&within)));
        let module = postcard::to_stdvec(&tree.module).expect("a module is plain data").into();
        let extract_seconds = self.started.elapsed().as_secs_f64() - parse_seconds;
        Ok(Reply::Parsed(Parsed { module, inputs, sources, distinctions, parse_seconds, extract_seconds }))
    }
}

impl Client for Session {
    fn observe(&self, observation: hc_observation, path: &Path, contents: &[u8]) {
        let seen = match observation {
            hc_observation::HC_MISSING => Seen::Missing,
            hc_observation::HC_FILE => Seen::File,
            hc_observation::HC_FOLDER => Seen::Folder,
            hc_observation::HC_CONTENTS => Seen::Contents(blake3::hash(contents)),
            hc_observation::HC_LISTING => Seen::listing(path),
        };
        let mut all = self.seen.borrow_mut();
        let says_more = matches!(seen, Seen::Contents(_) | Seen::Listing(_));
        if !path.starts_with(project::VIRTUAL_ROOT) && (says_more || !all.contains_key(path)) {
            all.insert(path.to_owned(), seen);
        }
    }

    fn respell(&self, path: &Path, contents: &mut [u8]) {
        if WIDE_BYTE_ORDER_MARKS.iter().any(|mark| contents.starts_with(mark)) {
            self.wide_file.get_or_init(|| path.to_owned());
            // Clang would not enter the file at all, and the parser cannot start without its main file.
            contents.fill(b' ');
        } else if self.job.unit.compiler != Compiler::Clang {
            for (name, offset) in spelling::mend(contents) {
                self.respelt.borrow_mut().extend(path.canonicalize().map(|path| (path, name, offset)));
            }
        }
    }

    fn facts(&self) -> Facts {
        match &self.job.pass {
            PassId::Host => Facts::default(),
            PassId::Device(architecture) => {
                Facts { side: Side::Device, architecture: architecture.clone(), ..Facts::default() }
            }
        }
    }

    fn finish(&self, tree: Result<&mut Tree, String>) {
        match (tree, self.wide_file.get()) {
            (_, Some(file)) => answer(&Reply::WideText(file.clone())),
            (Err(cause), _) => answer(&Reply::Failed { cause, header_missing: false, headers: Vec::new() }),
            (Ok(tree), _) => {
                let reply = match &self.job.mode {
                    Mode::Precompile { folder, .. } => self.precompile(tree, folder),
                    _ => self.check(tree),
                };
                answer(&reply.unwrap_or_else(|reply| reply));
                while let Some(request) = self.inbox.receive() {
                    match request {
                        CodegenRequest::Emission => answer(&tree.emission()),
                        CodegenRequest::Ir => answer(&tree.ir()),
                    }
                }
            }
        }
        // Taking the tree apart would only cost time.
        loop {
            std::thread::park();
        }
    }
}
