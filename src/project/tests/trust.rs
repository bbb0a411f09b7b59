//! Nothing in a database or an extra argument may make Clang load, run or write anything.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Each names `evil`, or is dangerous alone.
const DANGEROUS: &[&str] = &[
    "-fplugin=evil",
    "-fpass-plugin=evil",
    "-Xclang -load -Xclang evil",
    "-Xclang=-load",
    "-Xclang -include-pch -Xclang evil",
    "-include-pch evil",
    "--config evil",
    "--config=evil",
    "--config-user-dir=evil",
    "-fmodules",
    "-fmodule-file=evil",
    "-ivfsoverlay evil",
    "-save-temps",
    "-ftime-trace=evil",
    "-mllvm -load=evil",
    "-Wp,-MD,evil",
    "-Wp,-load,evil",
    "-Xpreprocessor -load -Xpreprocessor evil",
    "-Xarch_device -fplugin=evil",
    "-Xarch_host -oevil",
    "-MJ evil",
    "-o evil",
    "-Bevil",
    "--serialize-diagnostics evil",
    "--offload-arch-tool=evil",
    "-resource-dir evil",
    "-std=@evil",
    "--target=-evil",
    "-D @",
];

#[test]
fn dangerous_flags_are_dropped_from_commands_and_refused_as_extra_arguments() {
    for flags in DANGEROUS {
        let mut machine = Machine::new();
        for compiler in ["hipcc", "clang++", "nvcc"] {
            // `@` names a response file, and failing is as safe as dropping.
            if let Ok(unit) = machine.translate(&format!("{compiler} {flags} a.cu")) {
                assert_eq!(unit, Some(machine.unit(&format!("{compiler} a.cu"))), "{compiler} {flags}");
            }
        }
        machine.options.extra_args = strings(flags);
        assert!(matches!(machine.translator(), Err(Error::RefusedArgument(_))), "{flags}");
    }
}

#[test]
fn extra_arguments_surround_the_command() {
    let mut machine = Machine::new();
    machine.options.extra_args_before = strings("-DA -I first");
    machine.options.extra_args = strings("-DC=1,2 -Ilast -Wno-unused -fgpu-defer-diag");
    let unit = machine.unit("nvcc -DB -Imiddle a.cu");
    assert_eq!(unit.macros, strings("-DA -DB -DC=1,2"));
    assert_eq!(unit.include_dirs, ["first", "middle", "last"].map(|dir| machine.root.join(dir)));
    assert!(!machine.line("g++ a.cpp").contains("-fgpu"));
}

#[test]
fn endless_response_files_fail() {
    let machine = Machine::new();
    machine.write("cycle", "@cycle @cycle");
    machine.write("empty", "");
    machine.write("wide", &"@empty ".repeat(1000));
    fs::File::create(machine.root.join("huge")).unwrap().set_len(1 << 32).unwrap();
    let cases = [("cycle", "includes itself"), ("wide", "too many"), ("huge", "MiB"), ("/dev/zero", "regular file")];
    for (file, cause) in cases {
        let failure = machine.translate(&format!("hipcc @{file} a.hip")).unwrap_err();
        assert!(failure.cause.contains(cause), "{file}: {}", failure.cause);
    }
}

/// Options that take what follows, values, and the characters that the splitters care about.
const PIECES: &str = "-D -U -I -x -isystem -include -imacros -iquote -idirafter --sysroot -target --std -std= -O -optf \
    -Xclang -Xcompiler -Xcompiler= -Xpreprocessor -Xarch_host -Xarch_device -Wp, -ccbin -arch -gencode arch= sm_ gfx \
    --offload-arch= -nvcc_options= -ftemplate-depth -march= -load -fplugin=x hip cu 99999999999 80 é @ - -- , = \" ' \\";

fn flags() -> impl Strategy<Value = Vec<String>> {
    let piece = || select(PIECES.split(' ').collect::<Vec<_>>());
    let group = prop_oneof![
        4 => prop::collection::vec(piece(), 1..4).prop_map(|pieces| vec![pieces.concat()]),
        2 => select(DANGEROUS).prop_map(strings),
        1 => ".{0,8}".prop_map(|word| vec![word]),
    ];
    prop::collection::vec(group, 0..12).prop_map(|groups| groups.concat())
}

/// Reads the arguments as Clang's driver would, and returns the first that is not known to be harmless.
fn first_suspect(arguments: &[String]) -> Option<&str> {
    const HARMLESS: &str = "-D -U -I/ -O -std= -fsyntax-only --no-default-config -Wno-everything --cuda-host-only \
        --cuda-device-only --cuda-feature=+ptx --cuda-path=/hipcheck --rocm-path=/hipcheck -cuid=hipcheck -nogpuinc \
        -nogpulib --offload-arch=sm_ --offload-arch=gfx --hip-version= --sysroot=/ -ftemplate-depth= -Xarch_host \
        -Xarch_device --system-header-prefix=";
    let is_name = |word: &str| word.starts_with(|first: char| first == '/' || first.is_alphanumeric());
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    let mut rest = &words[..];
    loop {
        rest = match rest {
            [] => return None,
            ["-x", "hip" | "cuda" | "c++", rest @ ..] => rest,
            ["-I" | "-isystem" | "-iquote" | "-idirafter", dir, rest @ ..] if dir.starts_with('/') => rest,
            ["-include", file, rest @ ..] if file.starts_with(VIRTUAL_ROOT) => rest,
            ["-imacros", file, rest @ ..] | ["-Xclang", "-include", "-Xclang", file, rest @ ..] if is_name(file) => {
                rest
            }
            ["-Xclang", "-target-sdk-version=12.9" | "-fcuda-allow-variadic-functions", rest @ ..] => rest,
            [word @ ("-D" | "-U"), ..] => return Some(word),
            [word, rest @ ..] if HARMLESS.split(' ').any(|start| word.starts_with(start)) => rest,
            [word, ..] => return Some(word),
        };
    }
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_dangerous_survives(
        compiler in select(&["nvcc", "nvcc_wrapper", "hipcc", "clang++", "env"][..]),
        flags in flags(),
    ) {
        let machine = Machine::new();
        let words = [&[compiler.to_owned()], &flags[..]].concat();
        let database = machine.database(json!([
            { "file": "a.cu", "arguments": words },
            { "file": "a.cu", "command": words.join(" ") },
        ]));
        let translator = machine.translator().unwrap();
        for unit in database.entries().iter().filter_map(|entry| translator.unit(entry).ok()?) {
            for pass in unit.passes() {
                let arguments = unit.arguments(&pass);
                prop_assert_eq!(first_suspect(&arguments), None);
                prop_assert!(!arguments.concat().contains('\0'));
            }
        }
    }

    #[test]
    fn quoted_words_split_back(original in prop::collection::vec("[ -~é\t\n]{0,8}", 0..6)) {
        let line = shlex::try_join(original.iter().map(String::as_str)).unwrap();
        prop_assert_eq!(words::split(&line).unwrap(), original);
    }
}
