//! The driver's side of the IR stage.

use super::job::Job;
use super::source::Source;
use super::transport::Failure;
use crate::cli::Options;
use crate::ir;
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
        self.rewrites.extend(rewrites.into_iter().map(|rewrite| Rewrite {
            repair: ir::PASSES.iter().all(|pass| pass.name != rewrite.pass || pass.is_repair),
            check: None,
            source: None,
            pass: rewrite.pass,
            function: rewrite.function,
            description: rewrite.description,
        }));
    }
}

/// `given_up` names the functions that the MIR passes could not repair.
pub fn run(job: &Job, options: &Options, given_up: &[String], report: &mut Report) -> Prepared {
    if job.source.is_mir {
        return Prepared::unchanged(job);
    }
    let mut prepared = run_helper(job, options, given_up, report);
    if let Err(error) = respell(job, options, given_up, &mut prepared) {
        report.detours.push(format!("{error}; compiled the IR as it is spelled"));
    }
    prepared
}

fn respell(job: &Job, options: &Options, given_up: &[String], prepared: &mut Prepared) -> Result<(), Failure> {
    let mut respellings = ir::respell::screened(&prepared.source.bytes, job.release, given_up);
    respellings.retain(|respelling| options.selects(respelling.name));
    if respellings.is_empty() || job.arguments.value("start-before").is_some() {
        return Ok(());
    }
    let (text, warnings) = print(&Job { source: prepared.source.clone(), ..job.clone() })?;
    let (text, rewrites) = ir::respell::respell(&text, &respellings, given_up);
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

fn run_helper(job: &Job, options: &Options, given_up: &[String], report: &mut Report) -> Prepared {
    let mut prepared = Prepared::unchanged(job);
    let optimizes = job.arguments.text("O") != Some("0") && job.arguments.switch("global-isel") != Some(true);
    let is_chosen = |pass: &&ir::Pass| options.selects(pass.name) && (pass.is_repair || optimizes);
    let request = ir::Request {
        llc_major: job.llc.major,
        mcpu: job.arguments.text("mcpu"),
        name: job.source.display_name(),
        passes: &ir::PASSES.iter().filter(is_chosen).collect::<Vec<_>>(),
        waterfall_in: if options.selects(ir::WATERFALL) { given_up } else { &[] },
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
