use std::os::unix::fs::symlink;

use super::*;
use crate::report::fixture::Project;

fn error(project: &Project, toml: &str) -> String {
    project.write("hipcheck.toml", toml);
    project.redact(&Settings::discover(&project.root).unwrap_err().0)
}

fn strings(items: &[&str]) -> Option<Vec<String>> {
    Some(items.iter().map(|&item| item.to_owned()).collect())
}

#[test]
fn the_nearest_file_wins_and_its_paths_are_relative_to_it() {
    let project = Project::new();
    project.write("hipcheck.toml", "timeout = 5");
    let toml = b"\xEF\xBB\xBF# caf\xE9\r\nbaseline = 'b.json'\r\nportable-to = ['nvcc']\r\nmemory-limit = '2GiB'\r\n";
    project.write("a/hipcheck.toml", toml);
    let settings = Settings::discover(&project.path("a/deep/er")).unwrap();
    assert_eq!(settings.baseline, Some(project.path("a/b.json")));
    assert_eq!((settings.timeout.as_secs(), settings.memory_limit_bytes), (600, 2 << 30));
    assert!(settings.policy().portable_to_nvcc && !settings.policy().portable_to_clang);
}

#[test]
fn flags_override_keys() {
    let project = Project::new();
    let path = project.write("hipcheck.toml", "latent = true\narch = ['sm_80']\njobs = 3\nignore = ['this-capture']");
    let flags = Options {
        latent: Some(false),
        arch: strings(&["gfx90a"]),
        select: strings(&["lambdas"]),
        ..Options::default()
    };
    let settings = Settings::load(Some(&path), flags, &project.root).unwrap();
    assert!(!settings.latent && settings.selects("this-capture") && !settings.selects("shadow-access"));
    assert_eq!((settings.architectures, settings.jobs), (vec!["gfx90a".to_owned()], NonZeroUsize::new(3)));
}

#[test]
fn function_tables_become_models() {
    assert_eq!(Project::new().settings("[[function]]\nnames = ['pool']").policy().models[0].names, ["pool"]);
}

#[test]
fn rules_are_chosen_by_name_group_or_glob() {
    let toml = "select = ['lambdas', 'wrong-side-*', 'hipcheck-nvcc-rejects']\nignore = ['*-capture']";
    let expected = ["mutable-lambda", "wrong-side-call", "wrong-side-variable", "nvcc-rejects"];
    assert_eq!(Project::new().settings(toml).selected, expected.into());
}

#[test]
fn mistakes_get_a_suggestion() {
    let project = Project::new();
    for (toml, expected) in [
        ("\nexlude = []", "/project/hipcheck.toml:2: unknown key `exlude`; did you mean `exclude`?"),
        ("rocm_path = 'x'", "did you mean `rocm-path`?"),
        ("[[function]]\nname = ['f']", "did you mean `names`?"),
        ("output-format = 'sariff'", "unknown value `sariff`; did you mean `sarif`?"),
        (
            "select = ['this-captur']",
            "hipcheck.toml: no rule or group matches `this-captur`; did you mean `this-capture`?",
        ),
        ("[per-path-ignores]\na = ['zzz']", "`hipcheck explain` lists the rules"),
        ("output = '/etc/x'", "give `--output` on the command line"),
        ("exclude = ['a[']", "invalid glob `a[`"),
        ("memory-limit = '8'", "give a unit"),
    ] {
        let error = error(&project, toml);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn globs_read_like_gitignore() {
    let project = Project::new();
    project.write("elsewhere/x.h", "");
    project.write("a [1]/hipcheck.toml", "exclude = ['vendor/', '*.pb.h', 'src/*.cu', '../shared', 'lib/linked/**']");
    project.write("a [1]/lib/own.h", "");
    symlink(project.path("elsewhere"), project.path("a [1]/lib/linked")).unwrap();
    let exclude = Settings::discover(&project.path("a [1]")).unwrap().exclude;
    for file in
        ["a [1]/vendor/a/b.h", "a [1]/x/vendor/b.h", "a [1]/x/y.pb.h", "a [1]/src/k.cu", "shared/s.h", "elsewhere/x.h"]
    {
        assert!(exclude.is_match(project.path(file)), "{file}");
    }
    for file in ["a [1]/vendored/b.h", "a [1]/src/deep/k.cu", "a [1]/x/src/k.cu", "vendor/b.h", "a [1]/lib/own.h"] {
        assert!(!exclude.is_match(project.path(file)), "{file}");
    }
}

#[test]
fn a_settings_file_keeps_its_cache_in_its_tree() {
    let (project, outside) = (Project::new(), Project::new());
    assert_eq!(project.settings("cache-dir = 'build/cache'").cache(), Some(&*project.path("build/cache")));
    project.write("planted/deep/entry", "");
    symlink(&outside.root, project.path("link")).unwrap();
    symlink(&outside.root, project.path("planted/deep/link")).unwrap();
    symlink(outside.path("not-yet"), project.path("dangling")).unwrap();
    for directory in [outside.root.to_str().unwrap(), "..", ".", "new/../../x", "link/x", "dangling/x", "planted"] {
        assert!(error(&project, &format!("cache-dir = '{directory}'")).contains("`cache-dir`"), "{directory}");
    }
}

#[test]
fn a_settings_file_cannot_shrink_a_shared_cache() {
    let project = Project::new();
    assert_eq!(project.settings("cache-limit = '1MiB'").cache_limit_bytes, 4 << 30);
    assert_eq!(project.settings("cache-limit = '9GiB'").cache_limit_bytes, 9 << 30);
    assert_eq!(project.settings("cache-limit = '1MiB'\ncache-dir = 'c'").cache_limit_bytes, 1 << 20);
}

#[test]
fn the_default_cache_follows_the_environment() {
    let variables = [("HIPCHECK_CACHE_DIR", "/own"), ("XDG_CACHE_HOME", "/xdg"), ("HOME", "/home")];
    let expected = [Some("/own"), Some("/xdg/hipcheck"), Some("/home/.cache/hipcheck"), None];
    for (unset, expected) in expected.into_iter().enumerate() {
        let lookup =
            |name: &str| variables[unset..].iter().find(|(key, _)| *key == name).map(|(_, value)| value.into());
        assert_eq!(default_cache(lookup), expected.map(PathBuf::from));
    }
}
