//! `rllc-tool bisect`: finds the first rewrite with which the user's own test fails.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use rllc::llc::cleanup::Scratch;
use rllc::llc::process::Running;
use rllc::report::{Report, Rewrite};

use crate::compilers::read_report;
use crate::text::{count, line};

#[derive(clap::Args)]
pub struct Arguments {
    /// Compiles with rllc and tests the result, from scratch each time. It exits with 0 if the program is right
    #[arg(required = true, last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// One run of the command.
struct Trial {
    passed: bool,
    /// One for each call of rllc.
    reports: Vec<Report>,
}

pub fn run(Arguments { command }: Arguments) -> Result<ExitCode> {
    let out = &mut io::stdout().lock();
    let bad = Trial::run(&command, "")?;
    ensure!(!bad.reports.is_empty(), "the command did not run rllc, or did not pass RLLC_FLAGS on to it");
    ensure!(!bad.passed, "the command passes with every rewrite, so there is nothing to find");
    let good = Trial::run(&command, "--rllc-limit=0")?;
    if !good.passed {
        if !Trial::run(&command, "--rllc-passes=none")?.passed {
            bail!("the command fails with plain llc too");
        }
        writeln!(out, "The command fails without any rewrite of Machine IR, and passes with plain llc. What is left:")?;
        print(out, good.rewrites())?;
        return Ok(ExitCode::SUCCESS);
    }

    let (mut low, mut high) = (0, bad.reports.iter().map(|report| report.rewrites.len()).max().unwrap_or(0));
    let at_most = Trial::run(&command, &format!("--rllc-limit={high}"))?;
    ensure!(
        !at_most.passed,
        "the command passes with --rllc-limit={high}, which allows every rewrite: is it reliable?"
    );
    while high - low > 1 {
        let limit = low.midpoint(high);
        if Trial::run(&command, &format!("--rllc-limit={limit}"))?.passed { low = limit } else { high = limit }
    }

    // Only now, since an explanation takes the MIR transport, and the fault may be the plugin's.
    let explained = |limit| Trial::run(&command, &format!("--rllc-limit={limit} --rllc-explain"));
    let (good, bad) = (explained(low)?, explained(high)?);
    let mut added = bad.rewrites();
    for (rewrite, times) in good.rewrites() {
        added.entry(rewrite).and_modify(|left| *left = left.saturating_sub(times));
    }
    added.retain(|_, times| *times > 0);
    writeln!(out, "The command passes with --rllc-limit={low} and fails with --rllc-limit={high}, which adds:")?;
    print(out, added)?;
    if bad.reports.len() > 1 {
        writeln!(out, "The limit holds for each of the command's {}.", count(bad.reports.len(), "compile"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(out: &mut impl Write, rewrites: BTreeMap<&Rewrite, usize>) -> io::Result<()> {
    rewrites.into_keys().try_for_each(|Rewrite { function, source, pass, description, .. }| {
        let at = source.as_ref().map(|source| format!(" at {source}")).unwrap_or_default();
        line(out, format!("  {pass} in {function}{at}: {description}"))
    })
}

impl Trial {
    fn run(words: &[OsString], flag: &str) -> Result<Self> {
        let folder = Scratch::new()?;
        let mut flags = env::var_os("RLLC_FLAGS").unwrap_or_default().into_vec();
        flags.extend(format!(" {flag} --rllc-report=").bytes());
        // RLLC_FLAGS is read as a response file, where a backslash makes any byte plain.
        flags.extend(folder.path().as_os_str().as_bytes().iter().flat_map(|&byte| [b'\\', byte]));
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("RLLC_FLAGS", OsString::from_vec(flags));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let ended = Running::start(command, None).and_then(Running::wait);
        let passed = ended.with_context(|| format!("cannot run {}", words[0].display()))?.status.success();
        let label = if flag.is_empty() { "every rewrite" } else { flag };
        writeln!(io::stderr(), "{label}: {}", if passed { "passes" } else { "fails" })?;
        let reports = fs::read_dir(folder.path())?.map(|entry| read_report(&entry?.path())).collect::<Result<_>>()?;
        Ok(Self { passed, reports })
    }

    fn rewrites(&self) -> BTreeMap<&Rewrite, usize> {
        let mut counts = BTreeMap::new();
        self.reports.iter().flat_map(|report| &report.rewrites).for_each(|it| *counts.entry(it).or_default() += 1);
        counts
    }
}
