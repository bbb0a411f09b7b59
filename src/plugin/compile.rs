//! The plugin's side of the C boundary.
#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::ptr::NonNull;

use crate::analysis::models::Models;
use crate::facts::{Facts, Side};
use crate::finding::{Edit, Finding, Level, Location};
use crate::frontend::wrapper::{hc_compile, hc_diagnostic, hc_level, hc_text};
use crate::frontend::{Tree, Vocabulary};
use crate::report::escape;
use crate::rules::catalog;

pub struct Compile<'a> {
    raw: &'a hc_compile,
    pub source: PathBuf,
    pub cuid: String,
    pub architecture: String,
    pub hip: bool,
    pub relocatable: bool,
    pub unified_memory: bool,
    pub standard_parallelism: bool,
    pub arguments: Vec<String>,
}

/// # Safety
/// `raw`, and all that it points to, must live through the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipcheck_plugin_check(raw: &hc_compile) {
    // SAFETY: the caller vouches for each text.
    let bytes = |text: hc_text| unsafe { text.bytes() };
    let string = |text| String::from_utf8_lossy(bytes(text)).into_owned();
    // SAFETY: the index is within the array.
    let argument = |index| string(unsafe { *raw.plugin_arguments.data.add(index) });
    let compile = Compile {
        raw,
        source: OsStr::from_bytes(bytes(raw.source)).into(),
        cuid: string(raw.cuid),
        architecture: string(raw.architecture),
        hip: raw.hip,
        relocatable: raw.relocatable,
        unified_memory: raw.xnack,
        standard_parallelism: raw.standard_parallelism,
        arguments: (0..raw.plugin_arguments.size).map(argument).collect(),
    };
    match catch_unwind(AssertUnwindSafe(|| super::check(&compile))) {
        Ok(Ok(findings)) => findings.iter().for_each(|finding| compile.report(finding)),
        Ok(Err(error)) => compile.say(hc_level::HC_ERROR, &format!("hipcheck: {error}"), None, None),
        Err(_) => compile.say(hc_level::HC_WARNING, "hipcheck failed, so this pass was not checked", None, None),
    }
}

impl Compile<'_> {
    /// Call it once.
    pub fn open(&self, models: &Models) -> Tree {
        let side = if self.architecture.is_empty() { Side::Host } else { Side::Device };
        let open = self.raw.open.expect("the wrapper sets it");
        // SAFETY: the vocabulary is copied, and the compiler keeps the tree until the check has returned.
        unsafe {
            let tree =
                NonNull::new(open(self.raw.compiler, Vocabulary::new(models).raw())).expect("the wrapper makes one");
            Tree::new(tree, Facts { side, architecture: self.architecture.clone(), ..Facts::default() })
        }
    }

    /// Even an error is a warning here: it must not stop the jobs that follow, unless `-Werror` says so.
    fn report(&self, finding: &Finding) {
        let level = if finding.level == Level::Note { hc_level::HC_REMARK } else { hc_level::HC_WARNING };
        let message = format!("{} [{}{}]", finding.message, catalog::PREFIX, finding.rule);
        let (own_fix, other_fixes): (Vec<&Edit>, Vec<&Edit>) =
            finding.fix.iter().partition(|edit| edit.location == finding.location);
        self.say(level, &message, Some(&finding.location), own_fix.first().copied());
        for step in finding.path.iter().filter(|step| step.landmark && step.location != finding.location) {
            self.say(hc_level::HC_NOTE, &step.label, Some(&step.location), None);
        }
        finding.note.iter().for_each(|note| self.say(hc_level::HC_NOTE, note, None, None));
        let fix = other_fixes.first().copied();
        self.say(hc_level::HC_NOTE, &finding.help, fix.map(|edit| &edit.location), fix);
    }

    fn say(&self, level: hc_level, message: &str, location: Option<&Location>, fix: Option<&Edit>) {
        let message = escape::inline(message);
        let diagnostic = hc_diagnostic {
            level,
            message: hc_text::of(&*message),
            path: hc_text::of(location.map_or(&[][..], |location| location.file.path.as_os_str().as_bytes())),
            offset: location.map_or(0, |location| location.offset),
            removed: fix.map_or(0, |edit| edit.old.len() as u32),
            inserted: hc_text::of(fix.map_or("", |edit| &edit.new)),
        };
        // SAFETY: the compiler is alive, and so are the texts.
        unsafe { self.raw.diagnose.expect("the wrapper sets it")(self.raw.compiler, &diagnostic) }
    }
}
