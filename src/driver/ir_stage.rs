//! The driver's side of the IR stage.

use super::job::Job;
use super::source::Source;
use super::transport::Failure;
use crate::cli::Options;
use crate::ir::respell::Remedy;
use crate::ir::{self, Outline};
use crate::mir::Module;
use crate::report::{Report, Rewrite};

/// The module that llc is to compile.
pub struct Prepared {
    pub source: Source,
    pub rewrites: Vec<Rewrite>,
    pub warnings: Vec<u8>,
}

impl Prepared {
    pub fn unchanged(job: &Job) -> Self {
        Self { source: job.source.clone(), rewrites: Vec::new(), warnings: Vec::new() }
    }

    /// Whether the module was changed, but only to improve its code.
    pub fn is_optional(&self) -> bool {
        !self.rewrites.is_empty() && !self.rewrites.iter().any(|rewrite| rewrite.repair)
    }

    fn change(&mut self, module: Vec<u8>, rewrites: Vec<ir::Rewrite>) {
        (self.source.bytes, self.source.is_on_disk) = (module.into(), false);
        self.rewrites.extend(rewrites.into_iter().map(Into::into));
    }
}

pub fn run(job: &Job, options: &Options, remedies: &[Remedy], report: &mut Report) -> Prepared {
    if job.source.is_mir {
        return Prepared::unchanged(job);
    }
    let mut outline = Outline::of(&job.source.bytes);
    let mut prepared = run_helper(job, options, outline.as_ref(), remedies, report);
    if !prepared.rewrites.is_empty() {
        outline = Outline::of(&prepared.source.bytes);
    }
    if let Err(error) = respell(job, options, outline.as_ref(), remedies, &mut prepared) {
        report.detours.push(format!("{error}; compiled the IR as it is spelled"));
    }
    prepared
}

fn respell(
    job: &Job,
    options: &Options,
    outline: Option<&Outline>,
    remedies: &[Remedy],
    prepared: &mut Prepared,
) -> Result<(), Failure> {
    let mut respellings = ir::respell::screened(outline, job.release, remedies);
    respellings.retain(|respelling| options.selects(respelling.name));
    if respellings.is_empty() || job.arguments.value("start-before").is_some() {
        return Ok(());
    }
    let (text, warnings) = print(&Job { source: prepared.source.clone(), ..job.clone() })?;
    let (text, rewrites) = ir::respell::respell(&text, &respellings, remedies);
    if !rewrites.is_empty() {
        prepared.warnings.extend(prepared.source.rename_in(&warnings));
        prepared.change(text.into_bytes(), rewrites);
    }
    Ok(())
}

/// The IR as llc has read it, and what llc said meanwhile.
pub fn print(job: &Job) -> Result<(String, Vec<u8>), Failure> {
    let mut arguments = job.arguments.clone();
    arguments.set("stop-before", "pre-isel-intrinsic-lowering");
    let printed = job.start("print-ir", arguments)?.finish()?;
    Ok((Module::parse(&String::from_utf8_lossy(&printed.output))?.ir.unwrap_or_default(), printed.stderr))
}

fn run_helper(
    job: &Job,
    options: &Options,
    outline: Option<&Outline>,
    remedies: &[Remedy],
    report: &mut Report,
) -> Prepared {
    let mut prepared = Prepared::unchanged(job);
    let optimizes = job.arguments.text("O") != Some("0") && job.arguments.switch("global-isel") != Some(true);
    let is_chosen =
        |pass: &&ir::Pass| options.selects(pass.name) && (pass.is_repair || optimizes) && pass.screen(outline);
    let waterfalls = remedies.iter().filter(|(pass, _)| *pass == ir::WATERFALL && options.selects(pass));
    let request = ir::Request {
        llc_major: job.llc.major,
        mcpu: job.arguments.text("mcpu"),
        name: job.source.display_name(),
        passes: &ir::PASSES.iter().filter(is_chosen).collect::<Vec<_>>(),
        waterfall_in: &waterfalls.map(|(_, function)| function.clone()).collect::<Vec<_>>(),
    };
    match ir::run(&job.source.bytes, &request) {
        Ok(ir::Outcome::Unchanged | ir::Outcome::Unavailable) => {}
        Ok(ir::Outcome::Rewritten(rewritten)) => {
            prepared.warnings = rewritten.warnings.iter().flat_map(|line| [line, "\n"]).collect::<String>().into();
            prepared.change(rewritten.module, rewritten.rewrites);
        }
        // If the module is at fault, llc is the one to say so.
        Err(error) => report.detours.push(format!("{error}; compiled without the IR stage")),
    }
    prepared
}
