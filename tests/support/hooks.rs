//! A git repository that has one of hipcheck's pre-commit hooks installed.

use std::path::PathBuf;

use super::*;
use crate::common::CXX;

/// Commits the files of this checkout to a repository beside the project, and returns its URL and the commit.
pub fn publish(project: &Project) -> (String, String) {
    let copy: PathBuf = project.root().with_file_name("hipcheck");
    let script = r#"mkdir "$1"; cd "$0"; cp -r .pre-commit-hooks.yaml Cargo.* build.rs src packaging wrapper "$1"
        cd "$1"; git init -q; git add -A; git commit -qm Release; git rev-parse HEAD"#;
    let run = Run::of(command_in(project, "bash").args(["-ec", script]).arg(repository()).arg(&copy)).expect(0);
    (format!("file://{}", copy.display()), run.out.trim().to_owned())
}

pub struct Hooked {
    pub project: Project,
}

impl Hooked {
    pub fn new(hook: &str) -> Self {
        let mut project = project_with(&[("a.hip", &good()), ("b.hip", "#include \"fill.cuh\"\n")]);
        project.unit("main.cpp", CXX, "").write("fill.cuh", good());
        let (url, revision) = publish(&project);
        let config = documented("pre-commit.md", "repos:").replace("hipcheck-system", hook);
        let config = config.replace("HIPCHECK_REPOSITORY", &url).replace("HIPCHECK_REVISION", &revision);
        project.write(".pre-commit-config.yaml", config).write(".gitignore", "/build\n");
        let hooked = Self { project };
        let start = "mkdir build; mv compile_commands.json build; git init -q; git add -A; git commit -qm Start";
        hooked.run(&format!("{start}; {}", documented("pre-commit.md", "pre-commit install"))).expect(0);
        hooked
    }

    fn run(&self, script: &str) -> Run {
        let mut command = command_in(&self.project, "bash");
        command.env("PRE_COMMIT_HOME", self.project.root().with_file_name("pre-commit"));
        Run::of(command.args(["-ec", &format!("pre-commit() {{ \"$0\" \"$@\"; }}; {script}")]).arg(tool("pre-commit")))
    }

    /// The hook's output is on standard error.
    pub fn commit(&self, name: &str, contents: &str) -> Run {
        self.project.write(name, contents);
        self.run("git add -A; git commit -qm Change")
    }

    pub fn refuses_a_mistake_and_accepts_its_fix(&self) {
        let commits = || self.run("git rev-list --count HEAD").expect(0).out;
        assert_has(&self.commit("a.hip", &format!("{BAD}\n")).expect(1).err, &["reference-capture", "a.hip:3:18"]);
        assert_eq!(commits(), "1\n");
        assert_has(&self.commit("a.hip", &format!("{}\n", good())).expect(0).err, &["Passed"]);
        assert_eq!(commits(), "2\n");
    }
}
