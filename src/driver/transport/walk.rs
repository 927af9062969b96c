//! The transport that stops llc at a cut, reads the MIR that it prints, and starts it again from there.

use std::sync::Arc;

use super::cuts::Cut;
use super::{Checkpoint, Failure, Transport, carry, finish_output};
use crate::cli::Arguments;
use crate::driver::editor::Editor;
use crate::driver::job::{Job, Product, RunError};
use crate::driver::side_file::{SideFile, group_remarks_by_function};
use crate::mir::ir::IrIndex;
use crate::mir::{Function, Module};
use crate::output::Patch;
use crate::passes::Stage;
use crate::target::{Defect, SdwaSupport};

pub struct MirTransport {
    /// Take every cut after the survey, and finish from the last one, even with nothing to rewrite.
    pub always_resume: bool,
}

impl Transport for MirTransport {
    fn compile(&self, job: &Job, editor: &mut Editor) -> Result<Option<Product>, Failure> {
        if editor.pipeline.passes.is_empty() && editor.pipeline.declined.is_none() && !self.always_resume {
            return Ok(None);
        }
        let stop = self.walk(job, editor)?.filter(|_| self.always_resume || editor.has_rewritten());
        stop.map(|stop| stop.finish(job, editor)).transpose()
    }
}

impl MirTransport {
    /// Edits at each cut that is worth making, and rests at the last of them.
    pub(super) fn walk(&self, job: &Job, editor: &mut Editor) -> Result<Option<Stop>, Failure> {
        let mut cuts = Cut::later(&job.arguments);
        let mut last = self.last_cut_first(job, editor, &cuts);
        let serving = last.take_if(|stop| serves_both_stages(stop, editor));
        let serving = serving.map(|stop| Ok(Stop { cut: Cut::merged(&cuts), ..stop }));
        let Some(mut survey) = serving.or_else(|| survey(job, editor, &mut cuts)) else { return Ok(None) };
        let mut stop = repair_selection(job, editor, &mut survey)?.map_or(survey, |it| it.advance(job, &cuts[0]))?;
        cuts.retain(|cut| cut.stages.iter().all(|stage| !stop.cut.stages.contains(stage)));
        if !stop.cut.precedes_stock_sdwa() {
            editor.pipeline.passes.retain(|pass| !pass.guards_stock_sdwa);
        }
        stop.edit(editor)?;
        for cut in &cuts {
            stop = match last.take().filter(|_| !editor.has_rewritten()) {
                Some(last) => last,
                None if !self.always_resume && !cut.stages.iter().any(|&it| editor.wants(it, &mut stop.module)) => {
                    break;
                }
                None => match stop.advance(job, cut) {
                    // What cannot be carried may still need a repair, and that must not go unnoticed.
                    Err(_) if !self.always_resume && !editor.has_rewritten() => Stop::first(job, editor, cut)?,
                    next => next?,
                },
            };
            stop.edit(editor)?;
        }
        Ok(Some(stop))
    }

    /// Most modules need no other cut. If llc dies on the way there, an earlier one may still mend that.
    fn last_cut_first(&self, job: &Job, editor: &mut Editor, cuts: &[Cut]) -> Option<Stop> {
        let [_, last] = cuts else { return None };
        let starts_at_the_top = job.arguments.value("start-before").is_none();
        (starts_at_the_top && !self.always_resume).then(|| Stop::first(job, editor, last).ok())?
    }
}

/// Whether the cut before llc's SDWA peephole can be left out: there is no SDWA, or no pass has work there.
fn serves_both_stages(stop: &mut Stop, editor: &Editor) -> bool {
    let ir = IrIndex::new(stop.module.ir.as_deref().unwrap_or_default());
    let lacks_sdwa = |function: &Function| editor.pipeline.target_of(&function.name, &ir).sdwa() == SdwaSupport::None;
    stop.module.functions.iter().all(lacks_sdwa) || !editor.pipeline.clone().wants(Stage::BeforeSdwa, &mut stop.module)
}

/// Goes to the first cut that the user's `-start-before` has not left behind, and drops the cuts before it.
fn survey(job: &Job, editor: &mut Editor, cuts: &mut Vec<Cut>) -> Option<Result<Stop, Failure>> {
    loop {
        match Stop::first(job, editor, &cuts[0]) {
            Err(Failure::Run(RunError::Failed { stderr, .. })) if stderr.contains("Cannot stop compilation") => {
                let missed = cuts.remove(0);
                cuts.first_mut()?.stages.splice(..0, missed.stages);
            }
            result => return Some(result),
        }
    }
}

/// Starts again from an earlier cut if the survey calls for it, or died. Gives nothing if that has changed nothing.
fn repair_selection(
    job: &Job,
    editor: &mut Editor,
    survey: &mut Result<Stop, Failure>,
) -> Result<Option<Stop>, Failure> {
    let mut repaired: Option<Stop> = None;
    for early in Cut::early() {
        // What an earlier repair has changed, the survey cannot speak for.
        let is_needless = |stop: &mut Stop| !editor.wants(early.stages[0], &mut stop.module);
        let mut stop = match repaired.take() {
            Some(stop) => stop.advance(job, &early)?,
            None if survey.as_mut().is_ok_and(is_needless) => continue,
            None if early.stages == [Stage::Raw] && job.arguments.switch("global-isel") == Some(true) => continue,
            None => match Stop::first(job, editor, &early) {
                Err(_) if job.arguments.value("start-before").is_some() => continue,
                stop => stop?,
            },
        };
        stop.edit(editor)?;
        repaired = editor.has_rewritten().then_some(stop);
    }
    Ok(repaired)
}

/// A compile that rests at a cut.
pub(super) struct Stop {
    pub cut: Cut,
    pub module: Module,
    /// The module as llc printed it.
    pub printed: Arc<String>,
    /// The messages and side files so far.
    product: Product,
    /// What the final output must be told. Only the first cut's MIR knows, and it is asked when llc first resumes.
    patches: Option<Vec<Patch>>,
}

impl Stop {
    fn first(job: &Job, editor: &mut Editor, cut: &Cut) -> Result<Self, Failure> {
        let product = editor.plain_run.beside(job.start(&cut.name(), stopping_at(cut, job))?)?;
        Self::reached(job, cut, product)
    }

    /// From the product of a run that began where the job does.
    pub fn reached(job: &Job, cut: &Cut, product: Product) -> Result<Self, Failure> {
        // A compile that starts from MIR has no more state than MIR can hold.
        Self::new(cut, product, job.source.is_mir.then(Vec::new))
    }

    fn new(cut: &Cut, mut product: Product, patches: Option<Vec<Patch>>) -> Result<Self, Failure> {
        let printed = Arc::new(String::from_utf8_lossy(&std::mem::take(&mut product.output)).into_owned());
        Ok(Self { cut: cut.clone(), module: Module::parse(&printed)?, printed, product, patches })
    }

    pub fn with_module(&self, module: Module) -> Self {
        let (product, patches) = (self.product.clone(), self.patches.clone());
        Self { cut: self.cut.clone(), module, printed: self.printed.clone(), product, patches }
    }

    pub fn edit(&mut self, editor: &mut Editor) -> Result<(), Failure> {
        if !self.cut.is_early() {
            editor.checkpoint = Some(Checkpoint::new(self, editor));
        }
        Ok(self.cut.stages.iter().try_for_each(|&stage| editor.run(stage, &mut self.module))?)
    }

    pub fn advance(self, job: &Job, cut: &Cut) -> Result<Self, Failure> {
        let (product, patches) = self.resume(job, &cut.name(), stopping_at(cut, job))?;
        Self::new(cut, product, Some(patches))
    }

    pub fn finish(self, job: &Job, editor: &Editor) -> Result<Product, Failure> {
        let (product, patches) = self.resume(job, "resume", job.arguments.clone())?;
        finish_output(product, job, &patches, editor)
    }

    fn resume(mut self, job: &Job, step: &str, mut arguments: Arguments) -> Result<(Product, Vec<Patch>), Failure> {
        let patches = self.patches.map_or_else(|| carry::restore_state(&mut self.module, job), Ok)?;
        let text = carry::loadable_text(self.module, !self.cut.is_early());
        self.cut.start(&mut arguments);
        arguments.inputs.clear();
        arguments.set("x", "mir");
        // The IR has been verified once, and MIR refers to its values by name.
        arguments.set("disable-verify", "true");
        arguments.remove("discard-value-names");
        let mut product = job.start_with(step, arguments, Some(text.into_bytes().into()))?.finish()?;
        if job.release.has(Defect::ResumedRemarksReordered) {
            let remarks = product.side_files.iter_mut().filter(|(kind, _)| *kind == SideFile::Remarks);
            remarks.for_each(|(_, contents)| group_remarks_by_function(contents));
        }
        Ok((self.product.followed_by(product), patches))
    }
}

pub(super) fn stopping_at(cut: &Cut, job: &Job) -> Arguments {
    let mut arguments = job.arguments.clone();
    cut.stop(&mut arguments);
    SideFile::keep_joinable(&mut arguments);
    // It leaves out fields that the repairs read.
    arguments.remove("simplify-mir");
    arguments
}
