//! The driver's side of the IR stage.

use super::job::Job;
use super::source::Source;
use crate::cli::Options;
use crate::ir;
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
}

pub fn run(job: &Job, options: &Options, waterfall_in: &[String], report: &mut Report) -> Prepared {
    let mut prepared = Prepared::unchanged(job);
    if job.source.is_mir {
        return prepared;
    }
    let optimizes = job.arguments.text("O") != Some("0") && job.arguments.switch("global-isel") != Some(true);
    let is_chosen = |pass: &&ir::Pass| options.selects(pass.name) && (pass.is_repair || optimizes);
    let request = ir::Request {
        llc_major: job.llc.major,
        mcpu: job.arguments.text("mcpu"),
        name: job.source.display_name(),
        passes: &ir::PASSES.iter().filter(is_chosen).collect::<Vec<_>>(),
        waterfall_in: if options.selects(ir::WATERFALL) { waterfall_in } else { &[] },
    };
    match ir::run(&job.source.bytes, &request) {
        Ok(ir::Outcome::Unchanged | ir::Outcome::Unavailable) => {}
        Ok(ir::Outcome::Rewritten(rewritten)) => {
            (prepared.source.bytes, prepared.source.is_on_disk) = (rewritten.module.into(), false);
            prepared.warnings = rewritten.warnings.iter().flat_map(|line| [line, "\n"]).collect::<String>().into();
            prepared.rewrites.extend(rewritten.rewrites.into_iter().map(|rewrite| Rewrite {
                repair: ir::PASSES.iter().any(|pass| pass.name == rewrite.pass && pass.is_repair),
                pass: rewrite.pass,
                function: rewrite.function,
                description: rewrite.description,
            }));
        }
        // If the module is at fault, llc is the one to say so.
        Err(error) => report.detours.push(format!("{error}; compiled without the IR stage")),
    }
    prepared
}
