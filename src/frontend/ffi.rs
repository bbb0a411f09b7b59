//! Safe forms of the wrapper's functions.
#![allow(unsafe_code)]

use std::ffi::{OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::wrapper::{hc_job, hc_observation, hc_question, hc_refusal, hc_text, hc_texts, hc_tree, hc_vocabulary};
use super::lowered;
use crate::analysis::models::Models;
use crate::facts::{Constant, Facts, Field, File, RejectedCandidate, Symbol, SymbolId};
use crate::ir::{Function, Module};
use crate::project::LIBRARY_PREFIXES;
use crate::sharing::WATCHED_MACRO;

#[allow(non_camel_case_types, non_upper_case_globals, clippy::undocumented_unsafe_blocks)]
pub mod wrapper {
    include!(concat!(env!("OUT_DIR"), "/wrapper.rs"));
}

impl hc_text {
    pub fn of(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { data: bytes.as_ref().as_ptr().cast(), size: bytes.as_ref().len() }
    }

    /// # Safety
    /// The text must live for `'a`.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the caller vouches for the lifetime, and only an empty text may be null.
        if self.size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data.cast(), self.size) } }
    }
}

fn texts(texts: &[hc_text]) -> hc_texts {
    hc_texts { data: texts.as_ptr(), size: texts.len() }
}

pub struct Vocabulary<'a> {
    namespaces: Vec<hc_text>,
    aliases: Vec<hc_text>,
    library_prefixes: Vec<hc_text>,
    watched_names: Vec<hc_text>,
    _models: &'a Models,
}

impl<'a> Vocabulary<'a> {
    pub fn new(models: &'a Models) -> Self {
        let aliases = models.aliases().into_iter().map(hc_text::of).collect();
        let library_prefixes = LIBRARY_PREFIXES.into_iter().map(hc_text::of).collect();
        let namespaces = Models::namespaces().map(hc_text::of).collect();
        let watched_names = models.watched_names().map(hc_text::of).collect();
        Self { namespaces, aliases, library_prefixes, watched_names, _models: models }
    }

    pub fn raw(&self) -> hc_vocabulary {
        hc_vocabulary {
            namespaces: texts(&self.namespaces),
            aliases: texts(&self.aliases),
            library_prefixes: texts(&self.library_prefixes),
            watched_names: texts(&self.watched_names),
        }
    }
}

/// A parsed pass, and all that it has told so far.
pub struct Tree {
    raw: NonNull<hc_tree>,
    pub module: Module,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<T> {
    answer: T,
    #[serde(default)]
    symbols: Vec<Symbol>,
    #[serde(default)]
    fields: Vec<Field>,
    #[serde(default)]
    constants: Vec<Constant>,
    #[serde(default)]
    files: Vec<Arc<File>>,
}

impl Tree {
    /// # Safety
    /// The tree must outlive this value, and be used through it alone.
    pub unsafe fn new(raw: NonNull<hc_tree>, facts: Facts) -> Self {
        Self { raw, module: Module::new(facts) }
    }

    /// `id` must be a number that the tree has given to something of the kind that the question is about.
    pub(super) fn ask<T: DeserializeOwned>(&mut self, question: hc_question, id: usize) -> T {
        // SAFETY: the tree is alive, and its answer is read before the next question.
        let json = unsafe { wrapper::hc_ask(self.raw.as_ptr(), question, id as u32).bytes() };
        let envelope: Envelope<T> = serde_json::from_slice(json).expect("the wrapper writes the shapes of `facts`");
        self.module.facts.symbols.extend(envelope.symbols);
        self.module.facts.fields.extend(envelope.fields);
        self.module.facts.constants.extend(envelope.constants);
        self.module.facts.files.extend(envelope.files);
        self.module.facts.bodies.resize_with(self.module.facts.symbols.len(), || None);
        envelope.answer
    }

    /// None if the symbol has no body that can be lowered.
    pub(super) fn lower(&mut self, symbol: SymbolId) -> Option<Function> {
        let is_lowered: bool = self.ask(hc_question::HC_LOWER, symbol);
        // SAFETY: the tree is alive, and the function is read before the next question.
        is_lowered.then(|| unsafe { lowered::read(wrapper::hc_lowered(self.raw.as_ptr())) })
    }

    /// The precompiled header, and the numbers by which `restore` knows these symbols.
    pub(super) fn save(&mut self, symbols: &[SymbolId]) -> (&[u8], Vec<u64>) {
        let symbols: Vec<u32> = symbols.iter().map(|symbol| *symbol as u32).collect();
        let mut saved = vec![0; symbols.len()];
        // SAFETY: both arrays have that length, and the bytes belong to the tree, which is borrowed with them.
        let bytes =
            unsafe { wrapper::hc_save(self.raw.as_ptr(), symbols.as_ptr(), saved.as_mut_ptr(), saved.len()).bytes() };
        (bytes, saved)
    }

    pub(super) fn restore(&mut self, saved: &[u64]) {
        // SAFETY: the array has that length, and comes from the manifest of the header that the tree was read from.
        unsafe { wrapper::hc_restore(self.raw.as_ptr(), saved.as_ptr(), saved.len()) }
    }
}

pub(super) struct Parse<'a> {
    pub arguments: &'a [String],
    pub virtual_files: &'a [(&'a str, &'a str)],
    pub edited_files: &'a [(PathBuf, Vec<u8>)],
    pub models: &'a Models,
    pub precompiled: Option<&'a Path>,
    /// Where each segment of that header starts.
    pub precompiled_segments: &'a [u32],
    /// The value of `__COUNTER__` at its end.
    pub precompiled_counter: u32,
    pub trace_macros: bool,
    pub library_folders: &'a [PathBuf],
    pub predefines: &'a str,
    pub user_macro: &'a str,
    pub relaxed: &'a [RejectedCandidate],
    pub prefix: bool,
    pub lazy: bool,
    pub skip_device_bodies: bool,
    /// Clang is to behave like nvcc, where the wrapper can have it do so.
    pub like_nvcc: bool,
}

/// The methods take `&self`, since the tree reads files while `finish` is running.
pub(super) trait Client {
    fn observe(&self, observation: hc_observation, path: &Path, contents: &[u8]);
    fn respell(&self, path: &Path, contents: &mut [u8]);
    fn facts(&self) -> Facts;
    /// The tree is gone once this returns.
    fn finish(&self, tree: Result<&mut Tree, String>);
}

pub(super) fn parse<C: Client>(parse: &Parse, client: &C) {
    unsafe extern "C" fn observe<C: Client>(
        context: *mut c_void,
        observation: hc_observation,
        path: hc_text,
        data: hc_text,
    ) {
        // SAFETY: the context is the client, and the texts live through this call.
        let (client, path, data) = unsafe { (&*context.cast::<C>(), path.bytes(), data.bytes()) };
        client.observe(observation, Path::new(OsStr::from_bytes(path)), data);
    }

    unsafe extern "C" fn respell<C: Client>(context: *mut c_void, path: hc_text, data: *mut c_char, size: usize) {
        // SAFETY: as above, and nothing else uses the contents during this call.
        let (client, path, contents) =
            unsafe { (&*context.cast::<C>(), path.bytes(), std::slice::from_raw_parts_mut(data.cast(), size)) };
        client.respell(Path::new(OsStr::from_bytes(path)), contents);
    }

    unsafe extern "C" fn finish<C: Client>(context: *mut c_void, tree: *mut hc_tree, error: hc_text) {
        // SAFETY: as above.
        let (client, error) = unsafe { (&*context.cast::<C>(), error.bytes()) };
        // SAFETY: the tree lives through this call, and is only lent.
        let mut tree = NonNull::new(tree).map(|raw| unsafe { Tree::new(raw, client.facts()) });
        client.finish(tree.as_mut().ok_or_else(|| String::from_utf8_lossy(error).into_owned()));
    }

    let arguments: Vec<hc_text> = parse.arguments.iter().map(hc_text::of).collect();
    let files: Vec<hc_text> =
        parse.virtual_files.iter().flat_map(|(path, text)| [hc_text::of(*path), hc_text::of(*text)]).collect();
    let path_text = |path: &Path| hc_text::of(path.as_os_str().as_bytes());
    let edited: Vec<hc_text> =
        parse.edited_files.iter().flat_map(|(path, text)| [path_text(path), hc_text::of(text)]).collect();
    let library_folders: Vec<hc_text> = parse.library_folders.iter().map(|folder| path_text(folder)).collect();
    let relaxed: Vec<hc_refusal> =
        parse.relaxed.iter().map(|&RejectedCandidate { caller, callee }| hc_refusal { caller, callee }).collect();
    let vocabulary = Vocabulary::new(parse.models);
    let job = hc_job {
        arguments: texts(&arguments),
        virtual_files: texts(&files),
        vocabulary: vocabulary.raw(),
        edited_files: texts(&edited),
        precompiled: path_text(parse.precompiled.unwrap_or(Path::new(""))),
        precompiled_segments: parse.precompiled_segments.as_ptr(),
        precompiled_segment_count: parse.precompiled_segments.len(),
        precompiled_counter: parse.precompiled_counter,
        trace_macros: parse.trace_macros,
        watched_macro: hc_text::of(WATCHED_MACRO),
        library_folders: texts(&library_folders),
        predefines: hc_text::of(parse.predefines),
        user_macro: hc_text::of(parse.user_macro),
        relaxed: relaxed.as_ptr(),
        relaxed_count: relaxed.len(),
        prefix: parse.prefix,
        lazy: parse.lazy,
        skip_device_bodies: parse.skip_device_bodies,
        like_nvcc: parse.like_nvcc,
        context: std::ptr::from_ref(client).cast_mut().cast(),
        observe: Some(observe::<C>),
        respell: Some(respell::<C>),
        finish: Some(finish::<C>),
    };
    // SAFETY: everything that the job points to outlives the call.
    unsafe { wrapper::hc_parse(&job) }
}
