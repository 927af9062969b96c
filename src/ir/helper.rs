//! Starts `rllc-ir` when a module may need it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output};
use std::{env, io};

use super::outline::is_bitcode;
use super::{IS_BUILT, LLVM_MAJOR, PASSES, Pass, WATERFALL};
use crate::llc::process::Running;

pub const HELPER: &str = "rllc-ir";

/// One run of the stage on an `amdgcn` module.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub llc_major: u32,
    /// The value of `-mcpu`, if any.
    pub mcpu: Option<&'a str>,
    /// The input's name as `llc` would record it: its path, or `<stdin>`.
    pub name: &'a OsStr,
    /// The enabled passes that their screen has not ruled out.
    pub passes: &'a [&'a Pass],
    /// The functions that need waterfall loops, whatever `passes` holds.
    pub waterfall_in: &'a [String],
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Compile the original bytes.
    Unchanged,
    /// A pass may apply, but `rllc-ir` is not installed or is for another release than `llc`.
    Unavailable,
    Rewritten(Rewritten),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rewritten {
    /// Text if the input was text, else bitcode.
    pub module: Vec<u8>,
    pub rewrites: Vec<Rewrite>,
    /// What LLVM said while reading the input. `llc` would have said it too, and now will not.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    pub pass: &'static str,
    pub function: String,
    pub description: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find {HELPER}: {0}")]
    Locate(io::Error),
    #[error("cannot run {}: {source}", program.display())]
    Run { program: PathBuf, source: io::Error },
    /// Usually the module is invalid, and `llc` should be left to say so.
    #[error("{HELPER} failed ({status}): {message}")]
    Failed { status: ExitStatus, message: String },
}

/// Runs the `rllc-ir` that stands beside the running program, unless there is no pass to run.
pub fn run(module: &[u8], request: &Request) -> Result<Outcome, Error> {
    run_program(&env::current_exe().map_err(Error::Locate)?.with_file_name(HELPER), module, request)
}

/// As [`run`], with the helper at `program`.
pub fn run_program(program: &Path, module: &[u8], request: &Request) -> Result<Outcome, Error> {
    let mut passes: Vec<&str> = request.passes.iter().map(|pass| pass.name).collect();
    if !request.waterfall_in.is_empty() {
        passes.push(WATERFALL);
    }
    if passes.is_empty() {
        return Ok(Outcome::Unchanged);
    }
    if !IS_BUILT || request.llc_major != LLVM_MAJOR || !program.is_file() {
        return Ok(Outcome::Unavailable);
    }
    let command = command(program, &passes, request, is_bitcode(module));
    outcome(exchange(command, module).map_err(|source| Error::Run { program: program.to_owned(), source })?)
}

fn command(program: &Path, passes: &[&str], request: &Request, bitcode: bool) -> Command {
    let mut name = OsString::from("--name=");
    name.push(request.name);
    let mut command = Command::new(program);
    command
        .arg(format!("--require-llvm={}", request.llc_major))
        .arg(format!("--passes={}", passes.join(",")))
        .arg(name)
        .args(request.mcpu.map(|mcpu| format!("--mcpu={mcpu}")))
        .args(request.waterfall_in.iter().map(|function| format!("--waterfall-in={function}")))
        // A change of format reorders use lists, and with them the code of untouched functions.
        .args((!bitcode).then_some("-S"));
    command
}

fn exchange(command: Command, input: &[u8]) -> io::Result<Output> {
    Running::captured(command, Some(input.into()))?.wait()
}

fn outcome(output: Output) -> Result<Outcome, Error> {
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(Error::Failed { status: output.status, message: messages.trim_end().to_owned() });
    }
    if output.stdout.is_empty() {
        return Ok(Outcome::Unchanged);
    }
    let mut rewritten = Rewritten { module: output.stdout, rewrites: Vec::new(), warnings: Vec::new() };
    for line in messages.lines() {
        match parse_rewrite(line) {
            Some(rewrite) => rewritten.rewrites.push(rewrite),
            None => rewritten.warnings.push(line.to_owned()),
        }
    }
    Ok(Outcome::Rewritten(rewritten))
}

fn parse_rewrite(line: &str) -> Option<Rewrite> {
    let (name, rest) = line.split_once('\t')?;
    let (function, description) = rest.split_once('\t')?;
    let pass = PASSES.iter().find(|pass| pass.name == name)?.name;
    Some(Rewrite { pass, function: function.to_owned(), description: description.to_owned() })
}
