//! One file a rule.

use serde::{Deserialize, Serialize};

use crate::analysis::models::Model;
use crate::finding::Level;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub portable_to_clang: bool,
    pub portable_to_nvcc: bool,
    pub unified_memory: bool,
    pub models: Vec<Model>,
}

pub struct Rule {
    pub name: &'static str,
    pub group: &'static str,
    pub level: Level,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown with the headings "What it does", "Why it is bad", "Example", "Fix" and "Limits".
    pub page: &'static str,
}

const fn rule(group: &'static str, name: &'static str) -> Rule {
    Rule { name, group, level: Level::Error, summary: "Summary.", page: "## What it does\n" }
}

pub static RULES: &[&Rule] = &[
    &rule("sides", "wrong-side-call"),
    &rule("sides", "wrong-side-variable"),
    &rule("sides", "shadow-access"),
    &rule("sides", "device-unsupported"),
    &rule("sides", "kernel-attribute"),
    &rule("lambdas", "reference-capture"),
    &rule("lambdas", "this-capture"),
    &rule("lambdas", "mutable-lambda"),
    &rule("memory", "host-pointer-on-device"),
    &rule("memory", "device-pointer-on-host"),
    &rule("memory", "code-pointer-crosses-sides"),
    &rule("memory", "wrong-memory-api"),
    &rule("divergence", "type-divergence"),
    &rule("divergence", "layout-divergence"),
    &rule("divergence", "kernel-missing-on-device"),
    &rule("portability", "clang-rejects"),
    &rule("portability", "nvcc-rejects"),
];
