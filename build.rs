//! Compiles the plugin's shim, which `rllc` embeds, and finds the libLLVM for `rllc-ir`. Either may be left out.

use std::collections::BTreeSet;
use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: &str = "src/plugin/shim";
const RELEASE: &str = include_str!("llvm-version.txt");
/// The one that inkwell is built for.
const LIBRARY: &str = "libLLVM.so.22.1";
/// The first release that has `RegisterTargetPassConfigCallback`.
const OLDEST_RELEASE: u32 = 21;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    println!("cargo::rerun-if-changed=llvm-version.txt");
    println!("cargo::rerun-if-env-changed=RLLC_LLVM_CONFIG");
    let library = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets no OUT_DIR")?).join("shim.so");
    let digest = digest()?;
    println!("cargo::rustc-env=RLLC_SHIM_DIGEST={digest}");
    let mut version = String::new();
    if env::var_os("CARGO_FEATURE_PLUGIN").is_some() {
        match build(&library, &digest) {
            Ok(built_for) => version = built_for,
            Err(error) => {
                println!("cargo::warning=the plugin is left out, so rllc is slower and cannot serve clang: {error}")
            }
        }
    }
    if version.is_empty() {
        fs::write(&library, "")?;
    }
    println!("cargo::rustc-env=RLLC_PLUGIN_LLVM={version}");
    println!("cargo::rustc-check-cfg=cfg(has_llvm)");
    if env::var_os("CARGO_FEATURE_IR_STAGE").is_some() && link_llvm().is_none() {
        println!("cargo::warning=the IR stage is left out: there is no {LIBRARY}; install llvm-{}", RELEASE.trim());
    }
    Ok(())
}

/// The C API needs no header, so the library that llc itself runs with will do.
fn link_llvm() -> Option<()> {
    let in_folder = |config| Some(Path::new(&ask(config, "--libdir").ok()?).join(LIBRARY));
    let configured = llvm_config().ok().as_deref().and_then(in_folder);
    let from_system = || {
        let mut compiler = cc::Build::new().try_get_compiler().ok()?.to_command();
        output_of(compiler.arg(format!("-print-file-name={LIBRARY}"))).ok().map(PathBuf::from)
    };
    let library = configured.filter(|it| it.is_file()).or_else(from_system)?.canonicalize().ok()?;
    println!("cargo::rustc-link-arg-bin=rllc-ir={}", library.display());
    println!("cargo::rustc-link-arg-bin=rllc-ir=-Wl,-rpath,{}", library.parent()?.display());
    println!("cargo::rustc-cfg=has_llvm");
    Some(())
}

/// Tells an installed shim that is out of date from the one whose messages this build understands.
fn digest() -> io::Result<String> {
    let sources = fs::read_dir(SOURCES)?.map(|entry| fs::read(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
    Ok(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(sources)))
}

/// Gives the major and minor version of the LLVM that it was built for.
fn build(library: &Path, digest: &str) -> Result<String, Box<dyn Error>> {
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Err("it needs Linux".into());
    }
    let config = llvm_config()?;
    let version = ask(&config, "--version")?;
    let numbers: Vec<&str> = version.split('.').take(2).collect();
    if numbers[0].parse::<u32>()? < OLDEST_RELEASE {
        return Err(format!("LLVM {version} cannot load machine passes").into());
    }
    let headers = PathBuf::from(ask(&config, "--includedir")?);
    // Installing the headers later builds the plugin.
    let hook = headers.join("llvm/Target/RegisterTargetPassConfigCallback.h");
    println!("cargo::rerun-if-changed={}", hook.display());
    if !hook.is_file() {
        return Err(format!("LLVM's headers are not in {}; install llvm-{}-dev", headers.display(), numbers[0]).into());
    }

    let mut compiler = cc::Build::new();
    compiler.cpp(true).std("c++17").opt_level(2).debug(false).warnings(false).include(headers);
    compiler.define("RLLC_SHIM_DIGEST", format!("{digest:?}").as_str());
    if ask(&config, "--assertion-mode")? != "ON" {
        compiler.define("NDEBUG", None);
    }
    let mut command = compiler.try_get_compiler()?.to_command();
    command.args(ask(&config, "--cxxflags")?.split_whitespace().filter(|flag| flag.starts_with("-D")));
    command.args(["-fno-exceptions", "-fno-rtti", "-fvisibility=hidden", "-shared", "-s"]);
    // LLVM's symbols come from the program that loads it. One that is missing must fail the load, not a later call.
    command.arg("-Wl,-z,now").arg(Path::new(SOURCES).join("shim.cpp")).arg("-o").arg(library);
    output_of(&mut command)?;
    Ok(numbers.join("."))
}

fn llvm_config() -> Result<PathBuf, Box<dyn Error>> {
    if let Some(chosen) = env::var_os("RLLC_LLVM_CONFIG") {
        return Ok(chosen.into());
    }
    let release = RELEASE.trim();
    let mut candidates = [format!("llvm-config-{release}"), "llvm-config".into()].map(PathBuf::from).into_iter();
    let missing = || format!("there is no llvm-config; install llvm-{release}-dev or set RLLC_LLVM_CONFIG").into();
    candidates.find(|config| ask(config, "--version").is_ok()).ok_or_else(missing)
}

fn ask(config: &Path, flag: &str) -> Result<String, Box<dyn Error>> {
    output_of(Command::new(config).arg(flag))
}

fn output_of(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&output.stderr);
        let first_error = messages.lines().find(|line| line.contains("error")).unwrap_or_default();
        return Err(format!("{program} failed ({}): {first_error}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
