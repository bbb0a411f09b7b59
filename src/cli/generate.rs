//! The files that derive from the program: manual page, completions, rule pages, reference and schema.

use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::Cli;
use crate::report::{Error, write};
use crate::rules::catalog;
use crate::settings::Options;

const NOTICE: &str = "<!-- Written by `cargo run -- generate docs .`; edit the source instead. -->\n\n";
const REFERENCE_WIDTH: usize = 116;

pub fn man() -> Vec<u8> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).expect("a vector takes every write");
    page
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hipcheck", &mut script);
    script
}

pub fn write_docs(root: &Path) -> Result<(), Error> {
    let rules = root.join("docs/rules");
    std::fs::create_dir_all(&rules).map_err(|error| Error(format!("cannot create {}: {error}", rules.display())))?;
    docs().iter().try_for_each(|(path, text)| write::file(&root.join(path), text.as_bytes()))
}

/// Each file's path in a checkout, and its text.
fn docs() -> Vec<(PathBuf, String)> {
    let rule_pages = catalog::rules().map(|rule| (format!("docs/rules/{}.md", rule.name), catalog::page(rule)));
    let others = [("docs/rules/README.md".to_owned(), rule_index()), ("docs/cli.md".to_owned(), reference())];
    let pages = rule_pages.chain(others).map(|(path, text)| (path.into(), format!("{NOTICE}{text}")));
    let schema = schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Options>();
    pages.chain([("hipcheck.schema.json".into(), format!("{:#}\n", schema.as_value()))]).collect()
}

fn rule_index() -> String {
    let rows = catalog::rules().map(|rule| {
        let (name, level, summary) = (rule.name, catalog::level_name(rule.level), rule.summary.replace('|', "\\|"));
        format!("| {} | [`{name}`]({name}.md) | {level} | {summary} |\n", rule.group)
    });
    "# Rules\n\n`hipcheck explain RULE` prints the same pages.\n\n| Group | Rule | Level | Finds |\n|---|---|---|---|\n"
        .to_owned()
        + &rows.collect::<String>()
}

fn reference() -> String {
    let mut cli = Cli::command().term_width(REFERENCE_WIDTH);
    cli.build();
    let section = |title: &str, help: clap::builder::StyledStr| {
        let lines: String = help.to_string().lines().map(|line| format!("{}\n", line.trim_end())).collect();
        format!("\n## {title}\n\n```text\n{lines}```\n")
    };
    let mut page = "# Command line\n\nMost flags are also keys of [`hipcheck.toml`](settings.md).\n".to_owned();
    page += &section("hipcheck", cli.render_help());
    let shared: Vec<_> = cli.get_arguments().filter(|flag| !flag.is_positional()).map(|flag| flag.get_id()).collect();
    for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
        let repeated: Vec<_> = command
            .get_arguments()
            .filter(|flag| shared.contains(&flag.get_id()) && !flag.is_hide_set() && flag.get_id() != "help")
            .filter_map(|flag| Some(format!("`--{}`", flag.get_long()?)))
            .collect();
        let mut own =
            command.clone().mut_args(|flag| if shared.contains(&flag.get_id()) { flag.hide(true) } else { flag });
        page += &section(&format!("hipcheck {}", command.get_name()), own.render_help());
        if !repeated.is_empty() {
            page += &format!("\nOptions, as above: {}.\n", repeated.join(", "));
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_files_are_current() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let docs = docs();
        for (path, text) in &docs {
            let committed = std::fs::read_to_string(root.join(path)).unwrap_or_default();
            assert!(committed == *text, "{} is stale: run `cargo run -- generate docs .`", path.display());
        }
        for entry in std::fs::read_dir(root.join("docs/rules")).unwrap() {
            let page = entry.unwrap().path();
            assert!(docs.iter().any(|(path, _)| root.join(path) == page), "{} has no rule", page.display());
        }
    }

    #[test]
    fn the_manual_page_and_completions_name_the_flags() {
        assert!(String::from_utf8(man()).unwrap().contains(r"\-\-write\-baseline"));
        for shell in [clap_complete::Shell::Bash, clap_complete::Shell::Zsh, clap_complete::Shell::Fish] {
            assert!(String::from_utf8(completions(shell)).unwrap().contains("write-baseline"), "{shell}");
        }
    }
}
