//! Bad input and a failing machine: each gives a right result, or a clear message and status 2.

mod common;
mod support;

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use common::{PROGRAM, Project, Run};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use support::*;

const EARLIER: &str = "the earlier report";
/// Far more processor time than any other unit here takes, whatever the load.
const HELD_TICKS: u64 = 25;
const FINDING: [&str; 1] = ["bad.hip:3:18 reference-capture"];

#[track_caller]
fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// `held.hip` keeps its workers in mid-parse until something ends them.
fn held_project() -> Project {
    let mut project = project_with(&[("bad.hip", BAD)]);
    let endless = "constexpr int f(long n) { while (n) --n; return 1; }\nint x[f(1L << 60)];\n";
    project.unit("held.hip", &format!("{BARE} -fconstexpr-steps=2000000000"), endless).write("report", EARLIER);
    project
}

/// A run in a process group and a temporary folder of its own.
struct Running<'a> {
    project: &'a Project,
    child: Child,
}

impl<'a> Running<'a> {
    fn start(project: &'a Project, arguments: &[&str]) -> Self {
        let path = |name| project.root().join(name);
        fs::create_dir_all(path("tmp")).unwrap();
        let mut command = project.command();
        command.args(["--no-cache", "--output-format=json", "-o", "report"]).args(arguments).env("TMPDIR", path("tmp"));
        Self { project, child: command.stderr(File::create(path("log")).unwrap()).process_group(0).spawn().unwrap() }
    }

    fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    /// Those that have used this many hundredths of a second of processor time.
    fn workers(&self, least_ticks: u64) -> Vec<Pid> {
        let worker = |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?).filter(|pid| *pid != self.pid())?;
            let status = fs::read_to_string(entry.path().join("stat")).ok()?;
            let fields: Vec<_> = status.rsplit_once(") ")?.1.split(' ').collect();
            let (state, group, ticks) = (fields[0], fields[2], fields[11].parse::<u64>().ok()?);
            (state != "Z" && group == self.child.id().to_string() && ticks >= least_ticks).then_some(pid)
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(worker).collect()
    }

    fn wait_until_held(&self) {
        wait_for("a worker of the held unit", || {
            assert_eq!(read(self.project, "log"), "", "the run has ended");
            self.workers(HELD_TICKS).pop()
        });
    }

    fn signal_workers(&self, least_ticks: u64, signal: Signal) {
        self.workers(least_ticks).into_iter().for_each(|pid| _ = kill_process(pid, signal));
    }

    fn finish(mut self, mut meanwhile: impl FnMut(&Self)) -> Run {
        let status = wait_for("the end of the run", || {
            meanwhile(&self);
            self.child.try_wait().unwrap()
        });
        assert_eq!(self.workers(0), []);
        assert_eq!(fs::read_dir(self.project.root().join("tmp")).unwrap().count(), 0);
        Run { status: status.code().unwrap_or(-1), out: read(self.project, "report"), err: read(self.project, "log") }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = kill_process_group(self.pid(), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}

#[test]
fn a_database_that_cannot_be_used_is_explained() {
    let project = project_with(&[]);
    assert_has(&project.run(&[]).expect(2).err, &["no compile_commands.json", "`-p`"]);
    assert_has(&project.run(&["-p", "absent"]).expect(2).err, &["absent"]);
    let plain = r#"[{"directory": ".", "file": "a.cpp", "command": "g++ -c a.cpp"}]"#;
    for (text, cause) in [("", ""), (&plain[..30], "line 1"), ("{}", ""), ("[]", "no HIP"), (plain, "no HIP")] {
        let run = project.write("compile_commands.json", text).run(&[]).expect(2);
        assert_has(&run.err, &["error: ", "compile_commands.json", cause]);
    }
}

#[test]
fn a_unit_that_cannot_be_checked_is_named_and_the_rest_are_reported() {
    for (command, text, cause) in [
        (BARE, None, "does not exist"),
        (BARE, Some("#include \"generated.h\""), "'generated.h' file not found"),
        (BARE, Some("int broken( {"), "other.hip:1:"),
        (BARE, Some("\0\u{1}\u{7f}ELF@"), "other.hip:1:"),
        ("strange-cc", Some(""), "strange-cc"),
        ("hipcc @absent.rsp", Some(""), "absent.rsp"),
        ("hipcc '-Dopen", Some(""), "quot"),
    ] {
        let mut project = project_with(&[("bad.hip", BAD)]);
        project.unit("other.hip", command, text.unwrap_or_default());
        if text.is_none() {
            fs::remove_file(project.root().join("other.hip")).unwrap();
        }
        let run = project.run(&["--output-format=json", "--exit-zero"]).expect(2);
        assert_has(&run.err, &["other.hip could not be checked", cause, "= help: ", "1 unit checked, 1 not checked"]);
        assert_eq!(findings_in(&project, &run), FINDING);
    }
}

#[test]
fn an_error_in_a_template_ends_the_check_only_if_the_template_is_used() {
    let broken = "template <class T> struct Cell { constexpr int reset() { return this->clear(); } };\n";
    let with = |text: &str| project_with(&[("a.hip", &format!("{BAD}{text}"))]).run(&["-p", "."]);
    with(broken).expect(1);
    with(&format!("{broken}int use() {{ return Cell<int>().reset(); }}")).expect(2);
    with(&format!("{broken}char sized[sizeof(int) + Cell<int>().reset()];")).expect(2);
    // The parser may have lost its way.
    with("template <class T> void unclosed() { if (T()) {\n").expect(2);
}

#[test]
fn a_worker_that_dies_costs_only_its_unit() {
    for (signal, cause) in [(Signal::KILL, "was killed"), (Signal::ABORT, "Clang crashed")] {
        let project = held_project();
        let run = Running::start(&project, &[]).finish(|running| running.signal_workers(HELD_TICKS, signal)).expect(2);
        assert_has(&run.err, &["held.hip could not be checked", cause]);
        assert_eq!(findings_in(&project, &run), FINDING);
    }
}

#[test]
fn a_worker_past_a_limit_is_ended() {
    let project = held_project();
    let running = Running::start(&project, &["held.hip", "--timeout=1", "-j2"]);
    let run = running.finish(|running| running.signal_workers(5, Signal::STOP)).expect(2);
    assert_has(&run.err, &["held.hip could not be checked", "limit of 1 s", "--timeout"]);
    let run = Running::start(&project, &["held.hip", "--memory-limit=1MB"]).finish(|_| {}).expect(2);
    assert_has(&run.err, &["held.hip could not be checked", "of memory", "--memory-limit"]);
}

#[test]
fn the_analysis_is_held_to_the_limits_too() {
    let project = held_project();
    // One job takes the larger file first, which leaves time to stop the analyser before it is asked.
    project.write("held.hip", read(&project, "held.hip") + &"\n".repeat(100));
    let is_analyser = |pid: &Pid| {
        fs::read_to_string(format!("/proc/{}/cmdline", pid.as_raw_nonzero())).is_ok_and(|it| it.contains("--analyser"))
    };
    let stop_analysers = |running: &Running| {
        running.workers(0).into_iter().filter(is_analyser).for_each(|pid| _ = kill_process(pid, Signal::STOP));
    };
    let run = Running::start(&project, &["--timeout=2", "-j1"]).finish(stop_analysers).expect(2);
    assert_has(&run.err, &["bad.hip could not be checked", "in the analysis: it took longer than the limit of 2 s"]);
}

#[test]
fn an_interrupt_leaves_the_earlier_report_and_nothing_else() {
    // A terminal signals the whole group, and a batch system or `kill` just the program.
    for (signal, whole_group) in [(Signal::INT, true), (Signal::HUP, true), (Signal::TERM, false)] {
        let project = held_project();
        let running = Running::start(&project, &[]);
        running.wait_until_held();
        if whole_group { kill_process_group(running.pid(), signal) } else { kill_process(running.pid(), signal) }
            .unwrap();
        let run = running.finish(|_| {}).expect(2);
        assert_has(&run.err, &["interrupted"]);
        assert_eq!(run.out, EARLIER);
    }
}

#[test]
fn workers_do_not_outlive_a_killed_program() {
    let project = held_project();
    let mut running = Running::start(&project, &[]);
    running.wait_until_held();
    running.child.kill().unwrap();
    wait_for("the workers to end", || running.workers(0).is_empty().then_some(()));
    assert_eq!(read(&project, "report"), EARLIER);
}

#[test]
fn a_program_that_an_upgrade_has_removed_still_starts_its_workers() {
    let project = project_with(&[("a.hip", BAD)]);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let installed = folder.path().join("hipcheck");
    fs::hard_link(common::PROGRAM, &installed).unwrap();
    let program = File::open(&installed).unwrap();
    fs::remove_file(installed).unwrap();
    let path = format!("/proc/{}/fd/{}", std::process::id(), std::os::fd::AsRawFd::as_raw_fd(&program));
    Run::of(command_in(&project, path).args(["-p", "."])).expect(1);
}

#[test]
fn a_file_that_changes_during_the_run_is_not_called_checked() {
    let project = held_project();
    project.write("bad.hip", format!("{BAD}{}", "\n".repeat(100)));
    // One job takes the larger file first, so it has been read by the time that the other is held.
    let running = Running::start(&project, &["-j1"]);
    running.wait_until_held();
    project.write("bad.hip", format!("// Every line has moved.\n{BAD}"));
    let run = running.finish(|running| running.signal_workers(HELD_TICKS, Signal::KILL)).expect(2);
    assert_has(&run.err, &["bad.hip could not be checked", "changed during the run"]);
    assert_eq!(findings_in(&project, &run), NONE);
}

#[test]
fn output_that_cannot_be_delivered_is_an_error() {
    let project = project_with(&[("bad.hip", BAD)]);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for arguments in [&[][..], &["explain"], &["doctor"], &["--help"]] {
        let run = Run::of(project.command().args(arguments).stdout(closed())).expect(2);
        assert_has(&run.err, &["cannot write to standard output"]);
    }
    assert_has(&Run::of(project.command().stderr(closed())).expect(1).out, &["reference-capture"]);
    assert_has(&project.run(&["-o", "/dev/full"]).expect(2).err, &["/dev/full", "No space left"]);
    assert_has(&shell(&project, "hipcheck > /dev/full").expect(2).err, &["No space left"]);
}

#[test]
fn a_disk_that_takes_no_more_damages_nothing() {
    let project = project_with(&[("bad.hip", BAD), ("good.hip", &good())]);
    project.write("report", EARLIER).run(&["--no-cache", "--select=memory", "--write-baseline=known.json"]).expect(0);
    let state = || shell(&project, "ls -A; cat report known.json bad.hip").expect(0).out;
    let before = state();
    // Files can be made but not filled, as on a full disk or past a quota.
    let without_room = |flags: &str| shell(&project, &format!("ulimit -f 0; exec hipcheck {flags}"));
    assert_eq!(findings_in(&project, &without_room("--output-format=json").expect(1)), FINDING);
    for flags in ["-o report", "--fix", "--write-baseline known.json", "--shard 1/1"] {
        assert_has(&without_room(flags).expect(2).err, &["cannot write"]);
        assert_eq!(state(), before, "{flags}");
    }
    assert_eq!(findings(&project, &[]), FINDING);
}

#[test]
fn a_read_only_tree_and_cache_can_be_checked() {
    let project = project_with(&[("bad.hip", BAD), ("good.hip", &good())]);
    project.run(&["good.hip"]).expect(0);
    // Root ignores permissions, and another user may not be able to reach the build folder.
    let program = project.root().join("hipcheck");
    shell(&project, &format!("cp {} hipcheck; chmod -R a+rX,a-w ..", shlex::try_quote(PROGRAM).unwrap())).expect(0);
    let check = |arguments: &[&str]| {
        let mut command = Command::new(&program);
        if rustix::process::geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        command.env_clear().env("HIPCHECK_CACHE_DIR", project.cache());
        Run::of(command.current_dir(project.root()).args(arguments))
    };
    let (plain, fixing, writing) = (check(&["--output-format=json"]), check(&["--fix"]), check(&["-o", "report"]));
    shell(&project, "chmod -R u+w ..").expect(0);
    assert_eq!(findings_in(&project, &plain.expect(1)), FINDING);
    assert_has(&fixing.expect(2).err, &["cannot write", "bad.hip", "Permission denied"]);
    assert_has(&writing.expect(2).err, &["cannot write report"]);
    assert_eq!(read(&project, "bad.hip"), BAD);
}

#[test]
fn runs_at_once_agree_even_while_the_cache_is_emptied() {
    let good = good();
    let project = project_with(&[("bad.hip", BAD), ("b.hip", &good), ("c.hip", &good), ("d.hip", &good)]);
    std::thread::scope(|scope| {
        for limit in ["--cache-limit=1GB", "--cache-limit=1GB", "--cache-limit=1KB"] {
            let project = &project;
            scope.spawn(move || (0..3).for_each(|_| assert_eq!(findings(project, &[limit]), FINDING)));
        }
        (0..5).for_each(|_| drop(project.run(&["clean"]).expect(0)));
    });
    assert_eq!(findings(&project, &[]), FINDING);
}
