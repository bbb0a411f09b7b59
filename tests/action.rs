//! The GitHub action's own steps, run in order as a runner would, and the workflows that use it.

mod common;
mod support;

use std::collections::BTreeMap;
use std::fs;

use common::{PROGRAM, Project, Run, repository};
use serde_json::Value;
use support::*;

const ALWAYS: &str = "always() && ";

/// pre-commit brings a Python that reads YAML.
fn action(project: &Project) -> Value {
    let script = "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)";
    let run = Run::of(command_in(project, tool("python")).args(["-c", script]).arg(repository().join("action.yml")));
    serde_json::from_str(&run.expect(0).out).unwrap()
}

#[derive(Default)]
struct ParseJob {
    /// Such as `inputs.format` and `steps.check.outputs.status`.
    context: BTreeMap<String, String>,
    /// The inputs given to other actions, which are not run.
    given: BTreeMap<String, String>,
    /// Those actions, in order.
    used: Vec<String>,
    status: i32,
    log: String,
}

impl ParseJob {
    fn value(&self, expression: &str) -> String {
        self.context.get(expression.trim_matches(['$', '{', '}', ' '])).cloned().unwrap_or_default()
    }

    fn values(&self, table: &Value) -> Vec<(String, String)> {
        let entries = table.as_object().into_iter().flatten();
        entries.map(|(name, value)| (name.clone(), self.value(value.as_str().unwrap()))).collect()
    }

    /// `prelude` is run before each step, to change what the machine has.
    fn run(project: &Project, inputs: &[(&str, &str)], prelude: &str) -> Self {
        let (action, mut job) = (action(project), Self::default());
        for (name, input) in action["inputs"].as_object().unwrap() {
            let given = inputs.iter().find(|(given, _)| given == name).map(|(_, value)| *value);
            job.context.insert(format!("inputs.{name}"), given.or(input["default"].as_str()).unwrap().to_owned());
        }
        project.write("runner/path", "");
        for step in action["runs"]["steps"].as_array().unwrap() {
            let is_always = step["if"].as_str().is_some_and(|condition| condition.starts_with(ALWAYS));
            let condition = step["if"].as_str().map(|text| text.trim_start_matches(ALWAYS).split_once(" != ").unwrap());
            if (job.status != 0 && !is_always)
                || condition.is_some_and(|(name, other)| job.value(name) == other.trim_matches('\''))
            {
                continue;
            }
            match step["run"].as_str() {
                Some(script) => job.run_step(project, step, &format!("{prelude}\n{script}")),
                None => {
                    job.given.extend(job.values(&step["with"]));
                    job.used.push(step["uses"].as_str().unwrap().to_owned());
                }
            }
        }
        job
    }

    fn run_step(&mut self, project: &Project, step: &Value, script: &str) {
        assert!(!script.contains("${{"), "an expression in a script is open to injection");
        let runner = project.write("runner/output", "").root().join("runner");
        let mut bash = command_in(project, "bash");
        bash.envs(self.values(&step["env"])).env("GITHUB_ACTION_PATH", repository()).env("RUNNER_TEMP", &runner);
        bash.env("GITHUB_OUTPUT", runner.join("output")).env("GITHUB_PATH", runner.join("path"));
        let run = Run::of(bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]));
        for (name, value) in read(project, "runner/output").lines().filter_map(|line| line.split_once('=')) {
            self.context.insert(format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()), value.to_owned());
        }
        self.status = run.status;
        self.log += &(run.out + &run.err);
    }

    #[track_caller]
    fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.log);
        self
    }

    fn saves_the_cache(&self) -> bool {
        self.used.iter().any(|action| action.starts_with("actions/cache/save@"))
    }

    fn upload(&self) -> Option<String> {
        self.given.get("sarif_file").map(|file| fs::read_to_string(file).unwrap())
    }
}

#[test]
fn findings_are_uploaded_and_then_fail_the_job() {
    let project = project_with(&[("a.hip", BAD)]);
    shell(&project, "mkdir 'my build'; mv compile_commands.json 'my build'").expect(0);
    let run = |more: &[(&str, &str)]| ParseJob::run(&project, &[&[("build-path", "my build")], more].concat(), "");
    assert_has(&run(&[]).expect(1).upload().unwrap(), &[r#""ruleId": "reference-capture""#]);
    assert!(run(&[("args", "--select\nlambdas\n\n--exit-zero\n")]).expect(0).upload().is_some());
    let annotated = run(&[("format", "github")]).expect(1);
    assert_has(&annotated.log, &["::error title=hipcheck (reference-capture),file=a.hip"]);
    assert_eq!(annotated.upload(), None);
    assert_eq!(ParseJob::run(&project, &[], "").expect(2).upload(), None);
    assert_eq!(run(&[("install-only", "true")]).expect(0).log, "");
}

#[test]
fn annotations_that_github_will_not_show_are_counted() {
    let log_of = |mistakes: usize| {
        let function = |index| format!("void f{index}(int* out) {{ run<<<1, 1>>>([&] {{ *out = 1; }}); }}\n");
        let source = format!("#include \"gpu.h\"\n{}", (0..mistakes).map(function).collect::<String>());
        ParseJob::run(&project_with(&[("a.hip", &source)]), &[("format", "github")], "").expect(1).log
    };
    assert!(!log_of(10).contains("::notice"));
    let log = log_of(12);
    assert_has(log.lines().next().unwrap(), &["::notice title=hipcheck::", "Only in this step's log: 2 errors"]);
    assert_eq!(log.matches("::error ").count(), 12);
}

#[test]
fn shards_merge_into_the_same_upload() {
    let project = project_with(&[("a.hip", BAD), ("b.hip", BAD)]);
    for shard in ["1/2", "2/2"] {
        assert_eq!(ParseJob::run(&project, &[("shard", shard)], "").expect(0).upload(), None);
    }
    shell(&project, "mkdir shards; mv hipcheck-shard-*.bin shards").expect(0);
    let [merged, single] =
        [&[("merge", "shards")][..], &[]].map(|inputs| ParseJob::run(&project, inputs, "").expect(1));
    assert_eq!(merged.upload().unwrap(), single.upload().unwrap());
}

#[test]
fn no_shell_reads_an_input() {
    let project = project_with(&[("a.hip", BAD)]);
    for input in ["build-path", "args", "format", "shard", "merge"] {
        let job = ParseJob::run(&project, &[(input, "$(touch ran) `touch ran` \"; touch ran; '")], "").expect(2);
        assert_has(&job.log, &["$(touch ran)"]);
        assert!(!project.root().join("ran").exists(), "{input}");
    }
}

#[test]
fn a_missing_program_is_built_once() {
    let project = project_with(&[("a.hip", BAD)]);
    // A stand-in for the minutes of `cargo install`, which `tests/install.rs` runs for real.
    let program = shlex::try_quote(PROGRAM).unwrap();
    let machine = format!(
        r#"PATH=$(cat "$GITHUB_PATH"):/usr/local/bin:/usr/bin:/bin
        cargo() {{ echo "cargo $1"; mkdir -p "${{!#}}/bin"; ln -s {program} "${{!#}}/bin/hipcheck"; }}
        command() {{ [[ $2 != hipcheck ]] && builtin command "$@"; }}; export -f command"#
    );
    let broken = ParseJob::run(&project, &[], &format!("{machine}\ncargo() {{ return 101; }}")).expect(101);
    let [first, second] = [(); 2].map(|()| ParseJob::run(&project, &[], &machine).expect(1));
    assert_eq!([&first, &second].map(|job| job.log.contains("cargo install")), [true, false]);
    assert_eq!([&broken, &first, &second].map(ParseJob::saves_the_cache), [false, true, false]);
    assert!(first.given["key"].len() > 64 && first.given["key"] == second.given["key"] && second.upload().is_some());
}

#[test]
fn actionlint_accepts_the_workflows_with_this_action() {
    let project = Project::new();
    project.write("hipcheck/action.yml", fs::read(repository().join("action.yml")).unwrap());
    shell(&project, "git init -q").expect(0);
    for workflow in fs::read_dir(repository().join("packaging/workflows")).unwrap() {
        let text = fs::read_to_string(workflow.unwrap().path()).unwrap();
        let local = text.replace(&format!("OWNER/hipcheck@v{}", env!("CARGO_PKG_VERSION")), "./hipcheck");
        for (text, status) in [(local.replace("build-path:", "bild-path:"), 1), (local, 0)] {
            project.write(".github/workflows/hipcheck.yml", text);
            Run::of(&mut command_in(&project, tool("actionlint"))).expect(status);
        }
    }
}
