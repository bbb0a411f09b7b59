//! Finds LLVM 22, builds the wrapper against it, and binds the wrapper's header.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const LLVM_MAJOR: &str = "22";
const REMEDY: &str = "On Debian, run `scripts/setup`, which installs clang-22, libclang-22-dev and llvm-22-dev. \
Without root, install clangdev=22 and llvmdev=22 from conda-forge and set LLVM_CONFIG_PATH to their llvm-config.";

struct Llvm {
    bin: PathBuf,
    include: PathBuf,
    lib: PathBuf,
    version: String,
}

fn ask(llvm_config: &str, flag: &str) -> Option<String> {
    let output = Command::new(llvm_config).arg(flag).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn find_llvm() -> Result<Llvm, String> {
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG_PATH");
    let candidates = match env::var("LLVM_CONFIG_PATH") {
        Ok(path) => vec![path],
        Err(_) => vec![format!("llvm-config-{LLVM_MAJOR}"), "llvm-config".to_owned()],
    };
    let (config, version) = candidates
        .iter()
        .find_map(|config| Some((config, ask(config, "--version")?)))
        .ok_or_else(|| format!("hipcheck needs LLVM {LLVM_MAJOR}, and {} did not run.", candidates.join(" or ")))?;
    if version.split('.').next() != Some(LLVM_MAJOR) {
        return Err(format!("hipcheck needs LLVM {LLVM_MAJOR}, but {config} is version {version}."));
    }
    let folder = |flag| ask(config, flag).map(PathBuf::from).ok_or_else(|| format!("`{config} {flag}` failed."));
    let llvm = Llvm { bin: folder("--bindir")?, include: folder("--includedir")?, lib: folder("--libdir")?, version };
    let needed = [
        llvm.bin.join("llvm-objcopy"),
        llvm.include.join("llvm/IR/Module.h"),
        llvm.include.join("clang/Sema/Sema.h"),
        llvm.lib.join("libclangSema.a"),
        llvm.lib.join("libLLVMCore.a"),
        llvm.lib.join("clang").join(LLVM_MAJOR).join("include/stddef.h"),
    ];
    match needed.iter().find(|file| !file.exists()) {
        Some(missing) => {
            Err(format!("hipcheck needs Clang's development files, and {} is missing.", missing.display()))
        }
        None => Ok(llvm),
    }
}

fn files_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let mut files: Vec<PathBuf> = entries
        .flatten()
        .filter(|entry| wanted(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    files
}

/// Returns the objects of each of the wrapper's folders.
fn compile_wrapper<const N: usize>(llvm: &Llvm, folders: [&str; N]) -> [Vec<PathBuf>; N] {
    let sources = folders.map(|folder| files_in(&Path::new("wrapper").join(folder), |name| name.ends_with(".cpp")));
    let objects = cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(2)
        .debug(false)
        .force_frame_pointer(false)
        .define("NDEBUG", None)
        .flags(["-fno-exceptions", "-fno-rtti", "-fvisibility-inlines-hidden", "-Wno-missing-field-initializers"])
        // GCC reports null pointers in Clang's own headers once it has inlined them.
        .flags(["-Wno-nonnull", "-Wno-deprecated-declarations", "-isystem"])
        .flag(&llvm.include)
        .files(sources.iter().flatten())
        .compile_intermediates();
    let mut objects = objects.into_iter();
    sources.map(|files| objects.by_ref().take(files.len()).collect())
}

/// Each hooked function's mangled name stands in the sources as one string literal.
fn hooked_symbols() -> Vec<String> {
    let mut symbols = Vec::new();
    for source in files_in(Path::new("wrapper/driver"), |name| name.ends_with(".cpp")) {
        let text = fs::read_to_string(source).expect("the wrapper is part of the sources");
        symbols.extend(text.split('"').filter(|part| part.starts_with("_ZN")).map(str::to_owned));
    }
    symbols
}

/// An object that refers to every hooked function, so that the link fails if Clang lacks one. The linker would
/// silently discard that hook, and keeping the hook is not enough, since some never call their original.
fn compile_list_of_originals(hooked: &[String], out: &Path) -> PathBuf {
    let originals: Vec<_> = hooked.iter().map(|symbol| format!("__real_{symbol}")).collect();
    let declarations: String = originals.iter().map(|name| format!("void {name}();\n")).collect();
    let list = format!("void (*hipcheck_originals[])() = {{{}}};", originals.join(", "));
    let source = out.join("originals.cpp");
    fs::write(&source, format!("extern \"C\" {{\n{declarations}{list}\n}}\n")).expect("the build folder is writable");
    cc::Build::new().cpp(true).file(source).compile_intermediates().remove(0)
}

/// The program carries its own Clang: only a static link lets the hooks stand between Sema and its checks,
/// and a worker then starts without relocating two large shared libraries.
fn link_program(llvm: &Llvm, objects: &[PathBuf], out: &Path) {
    let pass = |argument: &str| println!("cargo:rustc-link-arg-bins={argument}");
    objects.iter().for_each(|object| pass(&object.to_string_lossy()));
    let hooked = hooked_symbols();
    hooked.iter().for_each(|symbol| pass(&format!("-Wl,--wrap={symbol}")));
    pass(&compile_list_of_originals(&hooked, out).to_string_lossy());
    pass("-Wl,--undefined=hipcheck_originals");
    // The cache tells builds apart by it.
    pass("-Wl,--build-id");
    pass("-Wl,--start-group");
    let is_archive = |name: &str| (name.starts_with("libclang") || name.starts_with("libLLVM")) && name.ends_with(".a");
    files_in(&llvm.lib, is_archive).iter().for_each(|archive| pass(&archive.to_string_lossy()));
    pass("-Wl,--end-group");
    // Conda keeps its own C++ library and compression libraries beside LLVM's.
    if llvm.lib.join("libz.so.1").exists() {
        pass(&format!("-L{}", llvm.lib.display()));
        pass(&format!("-Wl,-rpath,{}", llvm.lib.display()));
    }
    ["-l:libz.so.1", "-l:libzstd.so.1", "-l:libstdc++.so.6", "-lm", "-lc"].into_iter().for_each(pass);
}

/// The plugin takes Clang from the compiler that loads it. Its references are weak, so that it also loads into
/// another version, which it can then refuse: lazy binding would do that for functions, but not for data.
fn link_plugin(llvm: &Llvm, objects: &[PathBuf]) {
    let pass = |argument: &str| println!("cargo:rustc-cdylib-link-arg={argument}");
    for object in objects {
        let weakened = object.with_extension("weak.o");
        let mut objcopy = Command::new(llvm.bin.join("llvm-objcopy"));
        objcopy.args(["--wildcard", "--weaken-symbol=*4llvm*", "--weaken-symbol=*5clang*"]).args([object, &weakened]);
        assert!(objcopy.status().is_ok_and(|status| status.success()), "{objcopy:?} failed");
        pass(&weakened.to_string_lossy());
    }
    ["-l:libstdc++.so.6", "-lc"].into_iter().for_each(pass);
}

fn bind(llvm: &Llvm, out: &Path) {
    if env::var_os("LIBCLANG_PATH").is_none() {
        // SAFETY: no other thread is running. This is how clang-sys is told where libclang is.
        #[allow(unsafe_code)]
        unsafe {
            env::set_var("LIBCLANG_PATH", &llvm.lib);
        }
    }
    bindgen::builder()
        .header("wrapper/hipcheck.h")
        .clang_arg(format!("-resource-dir={}", llvm.lib.join("clang").join(LLVM_MAJOR).display()))
        .allowlist_item("hc_.*")
        .rustified_enum("hc_.*")
        .formatter(bindgen::Formatter::None)
        .generate()
        .expect("the wrapper's header is valid C")
        .write_to_file(out.join("wrapper.rs"))
        .expect("the build folder is writable");
}

fn main() {
    println!("cargo:rerun-if-changed=wrapper");
    let llvm = match find_llvm() {
        Ok(llvm) => llvm,
        Err(problem) => return println!("cargo::error={problem} {REMEDY}"),
    };
    println!("cargo:rustc-env=HIPCHECK_CLANG_VERSION={}", llvm.version);
    println!("cargo:rustc-env=HIPCHECK_LLVM_LIBDIR={}", llvm.lib.display());
    println!("cargo:rustc-env=HIPCHECK_CLANG_RESOURCE_DIR={}", llvm.lib.join("clang").join(LLVM_MAJOR).display());
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    bind(&llvm, &out);
    let [facts, lower, driver, plugin] = compile_wrapper(&llvm, ["facts", "lower", "driver", "plugin"]);
    link_program(&llvm, &[facts.as_slice(), &lower, &driver].concat(), &out);
    link_plugin(&llvm, &[facts, lower, plugin].concat());
}
