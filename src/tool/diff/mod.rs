//! `rllc-tool diff`: llc against rllc, on files and folders.

mod align;
mod html;
mod module;
mod pressure;
mod totals;

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use rllc::llc::jobs;
use serde::Serialize;
use walkdir::WalkDir;

use crate::compilers::Compilers;
use module::Module;
use totals::Total;

#[derive(clap::Args)]
pub struct Arguments {
    /// Modules, and folders to search for .ll and .bc files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,
    /// Also write a page with the assembly side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// How many modules to compile at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// For both compilers; rllc alone gets the --rllc- flags. Without -mcpu, NAME.gfx90a.ll is compiled for gfx90a
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<OsString>,
}

#[derive(Serialize)]
struct Comparison {
    llc: String,
    release: u32,
    totals: Vec<Total>,
    modules: Vec<Module>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    jobs::start(arguments.jobs.map(NonZero::get));
    let compilers = Compilers::find()?;
    let call = compilers.call(arguments.flags)?;
    ensure!(call.arguments.inputs.is_empty(), "only flags may follow `--`; files come before it");
    let files = arguments.paths.iter().map(|path| modules_in(path)).collect::<Result<Vec<_>>>()?.concat();
    let modules = jobs::map(&files, |path| Module::compare(&compilers, &call, path, arguments.html.is_some()));
    let (llc, release) = (compilers.llc.path.display().to_string(), compilers.llc.major);
    let comparison = Comparison { llc, release, totals: totals::of(&modules), modules };

    if let Some(path) = &arguments.html {
        fs::write(path, html::page(&comparison)?).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let out = &mut io::stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?)?;
    } else {
        totals::print(out, &comparison)?;
    }
    Ok(ExitCode::from(u8::from(comparison.modules.iter().any(|module| module.rllc_error.is_some()))))
}

/// A file that is named is taken whatever its extension.
fn modules_in(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        let is_module = entry.path().extension().is_some_and(|extension| extension == "ll" || extension == "bc");
        if entry.path().is_file() && (is_module || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    ensure!(!files.is_empty(), "{} is no module and holds no .ll or .bc file", path.display());
    Ok(files)
}
