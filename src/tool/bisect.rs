//! `rllc-tool bisect`: finds the first rewrite with which the user's own test fails.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rllc::cleanup::Scratch;
use rllc::llc::process::Running;
use rllc::passes::Choice;
use rllc::report::{Report, Rewrite};

use crate::compilers::read_report;
use crate::explain::tuning::describe;
use crate::text::line;

const UNTUNED: &str = "--rllc-tune=off";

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
    let usual = Trial::run(&command, "")?;
    ensure!(!usual.reports.is_empty(), "the command did not run rllc, or did not pass RLLC_FLAGS on to it");
    ensure!(!usual.passed, "the command passes with every rewrite, so there is nothing to find");

    let tuned = usual.reports.iter().flat_map(|report| &report.tuning).filter(|it| it.chosen != Choice::default());
    let tuned: BTreeSet<_> = tuned.map(|it| format!("  {}: {}", it.function, describe(&it.chosen))).collect();
    let untuned = if tuned.is_empty() { usual } else { Trial::run(&command, UNTUNED)? };
    if untuned.passed {
        writeln!(out, "The command passes with {UNTUNED}. These kernels were compiled another way:")?;
        tuned.iter().try_for_each(|kernel| line(out, kernel))?;
    } else {
        let most = untuned.reports.iter().map(|report| report.rewrites.len()).max().unwrap_or(0);
        find_rewrite(out, &command, most)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The command fails with `most` rewrites in each compile.
fn find_rewrite(out: &mut impl Write, command: &[OsString], most: usize) -> Result<()> {
    let trial = |limit: usize, flags: &str| Trial::run(command, &format!("{UNTUNED} --rllc-limit={limit}{flags}"));
    let least = trial(0, "")?;
    // A program that needs a repair passes only from there on.
    let mode = if least.passed { "" } else { " --rllc-keep-repairs" };
    let limited = |limit: usize, flag: &str| trial(limit, &format!("{mode}{flag}"));
    if !least.passed && !limited(0, "")?.passed {
        ensure!(Trial::run(command, "--rllc-passes=none")?.passed, "the command fails with plain llc too");
        writeln!(out, "The command fails without any rewrite of Machine IR, and passes with plain llc. What is left:")?;
        return Ok(print(out, least.rewrites())?);
    }
    ensure!(!limited(most, "")?.passed, "the command now passes with every rewrite, so its result cannot be relied on");
    let (mut low, mut high) = (0, most);
    while high - low > 1 {
        let limit = low.midpoint(high);
        if limited(limit, "")?.passed { low = limit } else { high = limit }
    }

    // Only now, since an explanation takes the MIR transport, and the fault may be the plugin's.
    let (good, bad) = (limited(low, " --rllc-explain")?, limited(high, " --rllc-explain")?);
    let mut added = bad.rewrites();
    for (rewrite, times) in good.rewrites() {
        added.entry(rewrite).and_modify(|left| *left = left.saturating_sub(times));
    }
    added.retain(|_, times| *times > 0);
    writeln!(out, "The command passes with --rllc-limit={low} and fails with --rllc-limit={high}{mode}, which adds:")?;
    print(out, added)?;
    if bad.reports.len() > 1 {
        writeln!(out, "The limit holds for each of the command's {} compiles.", bad.reports.len())?;
    }
    Ok(())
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
