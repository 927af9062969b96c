//! `rllc-tool doctor`: what rllc finds on this machine, and which known defects it repairs in this llc.

mod probes;

use std::io::{self, Write};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result};
use rllc::ir::LLVM_MAJOR;
use rllc::llc::{Llc, jobs};
use rllc::plugin::Plugin;
use rllc::report::{Report, Verdict};
use rllc::target::Release;

use crate::compilers::Compilers;
use crate::text::{count, line, table};
use probes::{PROBES, Probe};

/// What was found, and what to do about it.
enum Finding {
    Fine(String),
    /// rllc works, but could do more.
    Limited(String, String),
    Broken(String, String),
}

pub fn run() -> Result<ExitCode> {
    jobs::start(None);
    let out = &mut io::stdout().lock();
    let compilers = match Compilers::find() {
        Ok(compilers) => compilers,
        Err(error) => {
            line(out, format!("Problem: {error:#}"))?;
            return Ok(ExitCode::FAILURE);
        }
    };
    let llc = &compilers.llc;
    let reports: Vec<_> = jobs::map(PROBES, |probe| probe.compile(&compilers));
    let sample = reports.iter().find_map(|report| report.as_ref().ok());
    let mut findings = vec![
        ("llc", choice(llc)),
        ("Release", release(llc, sample)),
        ("Transport", transport(llc, sample)),
        ("IR stage", ir_stage(llc)),
        ("Cache", cache()),
    ];
    findings.extend(other_compilers());
    if let Some(flags) = env::var_os("RLLC_FLAGS") {
        findings.push(("RLLC_FLAGS", Finding::Fine(flags.display().to_string())));
    }
    let failed = reports.iter().filter(|report| report.is_err()).count();
    if failed > 0 {
        let remedy = "check that this llc has the AMDGPU target, and that RLLC_FLAGS is valid";
        findings.push(("Probes", Finding::Broken(format!("{} failed", count(failed, "compile")), remedy.into())));
    }
    table(out, &findings.iter().flat_map(|(title, finding)| finding.rows(title)).collect::<Vec<_>>(), usize::MAX)?;

    writeln!(out, "\nKnown defects, by compiling a probe for each:")?;
    let rows = PROBES
        .iter()
        .zip(&reports)
        .map(|(probe, report)| [probe.name.into(), probe.symptom.into(), verdict(probe, report)]);
    table(out, &rows.collect::<Vec<_>>(), usize::MAX)?;
    Ok(ExitCode::from(u8::from(findings.iter().any(|(_, finding)| matches!(finding, Finding::Broken(..))))))
}

impl Finding {
    fn rows(&self, title: &str) -> Vec<[String; 2]> {
        let (text, remedy) = match self {
            Self::Fine(text) => (text.clone(), None),
            Self::Limited(text, remedy) => (text.clone(), Some(remedy)),
            Self::Broken(text, remedy) => (format!("Problem: {text}"), Some(remedy)),
        };
        [[title.into(), text]].into_iter().chain(remedy.map(|it| [String::new(), format!("Remedy: {it}")])).collect()
    }
}

fn verdict(probe: &Probe, report: &Result<Report>) -> String {
    match report {
        Err(error) => format!("{error:#}").lines().next().unwrap_or_default().into(),
        Ok(report) if report.outcome == Verdict::PassedThrough => "not examined".into(),
        Ok(report) if report.rewrites.iter().any(|it| it.repair && it.pass == probe.pass) => {
            format!("repaired by {}", probe.pass)
        }
        Ok(_) => "no repair made".into(),
    }
}

fn choice(llc: &Llc) -> Finding {
    let why = if env::var_os("RLLC_LLC").is_some_and(|name| !name.is_empty()) {
        "named by RLLC_LLC"
    } else if llc.major == LLVM_MAJOR {
        "of the preferred release"
    } else {
        "the first that was found, since the preferred release is missing"
    };
    Finding::Fine(format!("{} ({why})", llc.path.display()))
}

fn release(llc: &Llc, sample: Option<&Report>) -> Finding {
    let (name, Release(oldest), Release(newest)) = (format!("LLVM {}", llc.major), Release::OLDEST, Release::NEWEST);
    if (oldest..=newest).contains(&llc.major) {
        Finding::Fine(name)
    } else if llc.major > newest && sample.is_some() {
        Finding::Fine(format!("{name}, which is treated as {newest}"))
    } else {
        Finding::Broken(
            format!("{name} is run unchanged"),
            format!("set RLLC_LLC to an llc of LLVM {oldest} to {newest}"),
        )
    }
}

fn transport(llc: &Llc, sample: Option<&Report>) -> Finding {
    if sample.is_some_and(|report| report.transport.as_deref() == Some("plugin")) {
        return Finding::Fine("plugin: one run of llc does the whole compile".into());
    }
    let why = match Plugin::of_release(llc) {
        Err(mismatch) => mismatch.to_string(),
        Ok(plugin) if !plugin.is_sure_to_fit(&llc.path) => "this llc does not link the plugin's libLLVM".into(),
        Ok(_) => return Finding::Fine("mir, although the plugin fits this llc".into()),
    };
    let remedy =
        format!("for faster compiles, build rllc with llvm-{LLVM_MAJOR}-dev installed and use that release's llc");
    Finding::Limited(format!("mir: {why}"), remedy)
}

fn ir_stage(llc: &Llc) -> Finding {
    let off = |why: String, remedy: String| Finding::Limited(format!("off: {why}"), remedy);
    if llc.major != LLVM_MAJOR {
        return off(
            format!("rllc-ir is for LLVM {LLVM_MAJOR}"),
            format!("for its optimizations, use llc {LLVM_MAJOR}"),
        );
    }
    let program = env::current_exe().ok().map(|own| own.with_file_name("rllc-ir"));
    let Some(program) = program.filter(|it| rllc::ir::IS_BUILT && it.is_file()) else {
        let remedy = format!("install llvm-{LLVM_MAJOR}, then build and install all of rllc again");
        return off("rllc-ir is not built, or not beside rllc".into(), remedy);
    };
    if Command::new(&program).arg("--help").output().is_ok_and(|output| output.status.success()) {
        return Finding::Fine(program.display().to_string());
    }
    Finding::Broken(format!("{} does not start", program.display()), format!("install libllvm{LLVM_MAJOR}"))
}

/// The flags have to name a file, so the plugin is put in the cache's folder.
fn other_compilers() -> Vec<(&'static str, Finding)> {
    let limited = |problem: String, remedy: String| vec![("clang, lld", Finding::Limited(problem, remedy))];
    if let Err(mismatch) = Plugin::built() {
        return limited(mismatch.to_string(), format!("build rllc with llvm-{LLVM_MAJOR}-dev installed"));
    }
    let folder = rllc::cache::folder().context("no cache folder is set");
    match folder.and_then(|folder| crate::plugin::install(&folder.join("plugin"))) {
        Ok(flags) => flags.into_iter().map(|(program, flag)| (program, Finding::Fine(flag))).collect(),
        Err(error) => limited(format!("{error:#}"), "run `rllc-tool plugin FOLDER`".into()),
    }
}

fn cache() -> Finding {
    let remedy = || "set RLLC_CACHE_DIR to a folder that can be written".into();
    let Some(folder) = rllc::cache::folder() else { return Finding::Limited("no folder is set".into(), remedy()) };
    match fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        Ok(_) => Finding::Fine(folder.display().to_string()),
        Err(error) => Finding::Limited(format!("{} cannot be written: {error}", folder.display()), remedy()),
    }
}
