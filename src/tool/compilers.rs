//! Runs llc, and the rllc that stands beside this program, for their assembly.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use rllc::cleanup::Scratch;
use rllc::cli::{self, Arguments};
use rllc::llc::process::Running;
use rllc::llc::{self, Llc};
use rllc::report::Report;

pub struct Compilers {
    pub llc: Llc,
    rllc: PathBuf,
}

/// A command line that writes commented assembly to standard output.
#[derive(Clone)]
pub struct Call {
    pub arguments: Arguments,
    rllc_flags: Vec<OsString>,
}

pub struct Compiled {
    pub assembly: Vec<u8>,
    pub messages: String,
}

impl Compilers {
    pub fn find() -> Result<Self> {
        let path = llc::find()?;
        let llc = Llc::probe(&path).with_context(|| path.display().to_string())?;
        let rllc = env::current_exe()?.with_file_name("rllc");
        ensure!(rllc.is_file(), "{} is missing; rllc and rllc-tool must be in one folder", rllc.display());
        Ok(Self { llc, rllc })
    }

    /// Reads rllc's command line, and drops what it says about the output.
    pub fn call(&self, words: Vec<OsString>) -> Result<Call> {
        let words = cli::expand(words)?;
        let (_, llc_words) = cli::split(words.clone(), None)?;
        let mut unmatched = llc_words.iter().peekable();
        let rllc_flags = words.into_iter().filter(|word| unmatched.next_if_eq(&word).is_none()).collect();
        let mut arguments =
            Arguments::parse(&llc_words, |flag| self.llc.takes_value(flag)).context("the last flag lacks its value")?;
        for (flag, value) in [("filetype", "asm"), ("o", "-"), ("asm-verbose", "true")] {
            arguments.set(flag, value);
        }
        Ok(Call { arguments, rllc_flags })
    }

    pub fn stock(&self, call: &Call) -> Result<Compiled> {
        let mut command = llc::command(&self.llc.path);
        command.args(call.arguments.to_words());
        finish("llc", command)
    }

    /// `flags` are rllc's own, and override the call's.
    pub fn rllc(&self, call: &Call, flags: &[&str]) -> Result<(Compiled, Report)> {
        let scratch = Scratch::new()?;
        let report = scratch.path().join("report.json");
        let mut command = Command::new(&self.rllc);
        command.env("RLLC_LLC", &self.llc.path).env("TMPDIR", scratch.path());
        command.args(&call.rllc_flags).args(flags).arg("--rllc-report").arg(&report).args(call.arguments.to_words());
        Ok((finish("rllc", command)?, read_report(&report)?))
    }
}

pub fn read_report(path: &Path) -> Result<Report> {
    let json = fs::read(path).context("rllc wrote no report")?;
    serde_json::from_slice(&json).context("rllc's report cannot be read; is rllc of the same version as rllc-tool?")
}

fn finish(name: &str, command: Command) -> Result<Compiled> {
    let output =
        Running::captured(command, None).and_then(Running::wait).with_context(|| format!("cannot run {name}"))?;
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        bail!("{name} failed ({}): {}", output.status, messages.trim_end());
    }
    Ok(Compiled { assembly: output.stdout, messages })
}
