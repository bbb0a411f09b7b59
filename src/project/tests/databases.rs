//! Finding, reading and searching a database.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn the_nearest_database_is_found() {
    let machine = Machine::new();
    let source = machine.write("project/src/a.cu", "");
    machine.write("compile_commands.json", "[]");
    let built = machine.write("project/build/compile_commands.json", "[]");
    assert_eq!(Database::find(&source), Some(built));
    let beside = machine.write("project/compile_commands.json", "[]");
    assert_eq!(Database::find(source.parent().unwrap()), Some(beside));
}

#[test]
fn a_bad_database_says_where_it_is_bad() {
    let machine = Machine::new();
    let message = || Database::load(&machine.root).unwrap_err().to_string();
    assert!(message().contains("CMAKE_EXPORT_COMPILE_COMMANDS"));
    machine.write("compile_commands.json", "[\n{\"file\": \"a.cu\"");
    assert!(message().contains("line 2 column 15"), "{}", message());
    machine.write("compile_commands.json", "{}");
    assert!(message().contains("is not a compilation database"));
}

#[test]
fn a_malformed_entry_fails_only_itself() {
    let machine = Machine::new();
    let json = "\u{feff}[7, {\"command\": \"nvcc\"},\r\n {\"file\": \"a.cu\"}, {\"file\": \"b.cu\", \"arguments\": [1]},\r\n\
        {\"file\": \"é.cu\", \"directory\": \"./sub\", \"arguments\": [\"nvcc\", \"-DA=b c\"], \"other\": null}]";
    let database = Database::load(machine.write("compile_commands.json", json)).unwrap();
    let translator = machine.translator().unwrap();
    let mut results: Vec<_> = database.entries().iter().map(|entry| translator.unit(entry)).collect();
    let unit = results.pop().unwrap().unwrap().unwrap();
    assert_eq!((unit.file, unit.macros), (machine.root.join("sub/é.cu"), vec!["-DA=b c".to_owned()]));
    let causes = ["entry 1 of", "missing field `file`", "no `command`", "list of strings"];
    assert_eq!(results.len(), causes.len());
    for (result, cause) in results.into_iter().zip(causes) {
        assert!(result.unwrap_err().cause.contains(cause), "{cause}");
    }
}

#[test]
fn entries_are_found_through_links_and_dots() {
    let machine = Machine::new();
    let (first, second) = (machine.write("src/a.cu", ""), machine.write("src/b.cu", ""));
    machine.write("other/a.cu", "");
    symlink("src", machine.root.join("link")).unwrap();
    symlink("src/b.cu", machine.root.join("alias.cu")).unwrap();
    let files = ["link/a.cu", "other/../src/a.cu", "other/a.cu", "alias.cu", "gone.cu"];
    let database = machine.database(files.map(|file| json!({ "file": file, "command": "nvcc" })).into());
    assert_eq!(database.entries_for(&first).len(), 2);
    assert_eq!(database.entries_for(&second)[0].file(), machine.root.join("alias.cu"));
    assert_eq!(database.entries_for(&machine.root.join("gone.cu")).len(), 1);
    assert!(database.entries_for(&machine.write("c.cu", "")).is_empty());
}

#[test]
fn an_unlisted_source_borrows_the_nearest_gpu_command() {
    let machine = Machine::new();
    let translator = machine.translator().unwrap();
    let host_only = json!({ "file": "solver/new.cpp", "command": "g++ -DHOST" });
    let database = machine.database(json!([
        host_only,
        { "file": "io/read.cu", "command": "nvcc -DIO" },
        { "file": "solver/step.cu", "command": "nvcc -DSOLVER" },
        { "file": "amd/step.cpp", "command": "hipcc -DAMD" },
    ]));
    for (file, flag) in [("solver/new.cu", "-DSOLVER"), ("io/new.cu", "-DIO"), ("solver/new.hip", "-DAMD")] {
        let unit = translator.infer(&database, &machine.root.join(file)).unwrap();
        assert_eq!((unit.file, unit.macros), (machine.root.join(file), strings(flag)));
    }
    let failure = translator.infer(&machine.database(json!([host_only])), &machine.root.join("a.cu")).unwrap_err();
    assert!(failure.cause.contains("no HIP or CUDA command"));
}

#[test]
fn an_entrys_output_shows_its_build_target() {
    let cases = [
        ("nvcc -o CMakeFiles/app.dir/src/a.cu.o", json!(null), Some("CMakeFiles/app.dir")),
        ("nvcc --output-file=lib/libx.so.p/a.cu.o", json!(null), Some("lib/libx.so.p")),
        ("hipcc -oCMakeFiles/app.dir/CMakeFiles/other.dir/a.o", json!(7), Some("CMakeFiles/app.dir")),
        ("hipcc -o CMakeFiles/app.dir/a.o", json!("build.p/CMakeFiles/app.dir/a.o"), Some("CMakeFiles/app.dir")),
        ("hipcc", json!("./app.p/a.o"), Some("app.p")),
        ("hipcc -o /build.p/sub/CMakeFiles/app.dir/a.o", json!(null), Some("sub/CMakeFiles/app.dir")),
        ("hipcc -o /build.p/a.o", json!(null), None),
        ("hipcc -o objects.dir/a.o", json!("a.o"), None),
    ];
    let machine = Machine::new();
    for (command, output, target) in cases {
        let entry = json!({ "directory": "/build.p", "file": "a.cu", "command": command, "output": output });
        let database = machine.database(json!([entry]));
        let compilation = machine.translator().unwrap().compilation(&database.entries()[0]).unwrap().unwrap();
        assert_eq!(compilation.target, target.map(|target| Path::new("/build.p").join(target)), "{command}");
    }
}
