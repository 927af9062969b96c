//! Compiles one module in memory, and decides what to do when a step fails. Touches none of the user's files.

use super::editor::{Editor, chosen_passes};
use super::job::{Job, Product, RunError};
use super::plain::PlainRun;
use super::transport::{Failure, MirTransport, PluginTransport, Transport};
use super::{code_size, ir_stage, tune, workaround};
use crate::cli::{Options, TransportChoice};
use crate::passes::{Pass, Unrepairable};
use crate::plugin::Mismatch;
use crate::report::{Explanation, Report, Verdict};

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// Plain llc fails too.
    #[error(transparent)]
    Llc(#[from] RunError),
    #[error(transparent)]
    Unrepairable(#[from] Unrepairable),
    #[error("in function {function}: llc's code would be wrong, and the repair by {pass} cannot be applied: {cause}")]
    RepairLost { function: String, pass: &'static str, cause: Box<Failure> },
    #[error("--rllc-strict forbids falling back to llc's output: {0}")]
    Strict(String),
    #[error("--rllc-transport=plugin cannot be used: {0}")]
    NoPlugin(#[from] Mismatch),
    #[error(transparent)]
    Exceeded(#[from] crate::limits::Exceeded),
    #[error("{} was replaced during the compile; compile again", .0.display())]
    LlcReplaced(std::path::PathBuf),
}

pub fn compile(original: &Job, options: &Options, report: &mut Report) -> Result<Product, CompileError> {
    let mut remedies = Vec::new();
    let mut changed_flags: Vec<(&str, &str)> = Vec::new();
    let mut stage = ir_stage::run(original, options, &remedies, report);
    // Why llc's own code for the original cannot be used, once that is known.
    let mut fault = stage.rewrites.iter().find(|rewrite| rewrite.repair).map(|repair| Unrepairable {
        function: repair.function.clone(),
        ..Unrepairable::new(format!("llc's code would be wrong without {}", repair.pass))
    });
    loop {
        let mut job = Job { source: stage.source.clone(), ..original.clone() };
        changed_flags.iter().for_each(|(flag, value)| job.arguments.set(flag, value));
        if !stage.rewrites.is_empty() {
            // The module may have become text, which cannot be read without its names.
            job.arguments.remove("discard-value-names");
        }
        report.rewrites.clone_from(&stage.rewrites);
        let error = match compile_machine_code(&job, options, report) {
            Ok(mut product) => {
                product.stderr = job.source.rename_in(&product.stderr);
                let product = Product { stderr: stage.warnings, ..Product::default() }.followed_by(product);
                if report.outcome != Verdict::FellBack {
                    let is_plain = report.rewrites.is_empty() && changed_flags.is_empty() && !report.has_tuned();
                    report.outcome = if is_plain { Verdict::Unchanged } else { Verdict::Rewritten };
                }
                return Ok(product);
            }
            Err(error) => error,
        };
        if let CompileError::Unrepairable(found) = &error {
            fault = Some(found.clone());
        }
        if let CompileError::Unrepairable(Unrepairable { function, ir_remedy: Some(pass), .. }) = &error
            && !remedies.contains(&(*pass, function.clone()))
        {
            remedies.push((*pass, function.clone()));
            let remedied = ir_stage::run(original, options, &remedies, report);
            if remedied.rewrites.len() > stage.rewrites.len() {
                stage = remedied;
                continue;
            }
        }
        let change = match &error {
            CompileError::Unrepairable(error) => error.avoided_by,
            CompileError::Llc(error) => workaround::find(error, &job.arguments, options),
            _ => None,
        };
        if let Some((flag, value)) = change.filter(|change| !changed_flags.contains(change)) {
            report.detours.push(format!("{error}; compiled again with -{flag}={value}"));
            changed_flags.push((flag, value));
        } else if matches!(error, CompileError::Llc(_)) && stage.is_optional() {
            report.detours.push(format!("{error}; compiled again without the IR stage"));
            stage = ir_stage::Prepared::unchanged(original);
        } else {
            return Err(final_error(error, fault, original));
        }
    }
}

/// A failure of llc is left for llc to report, by a run on the original. That run must not succeed with wrong code.
fn final_error(error: CompileError, fault: Option<Unrepairable>, original: &Job) -> CompileError {
    let compiles_as_it_is = || PlainRun::Unwanted.finish(original).is_ok();
    match (error, fault) {
        (CompileError::Llc(cause), Some(fault)) if compiles_as_it_is() => {
            Unrepairable { reason: format!("{}, and avoiding that fails: {cause}", fault.reason), ..fault }.into()
        }
        (error, _) => error,
    }
}

fn compile_machine_code(job: &Job, options: &Options, report: &mut Report) -> Result<Product, CompileError> {
    let mut passes = chosen_passes(&job.arguments, options);
    let (mut editor, mut result) = attempt_with_plugin(job, options, passes.clone(), report)?
        .unwrap_or_else(|| attempt(job, options, passes.clone()));
    if let Err(failure) = &result
        && !options.strict
        && editor.pipeline.rewrites.iter().any(|rewrite| !rewrite.is_repair)
    {
        report.detours.push(format!("{failure}; compiled again with repairs only"));
        passes.retain(|pass| pass.is_repair);
        (editor, result) = attempt(job, options, passes);
    }
    let mut product = match result {
        Ok(Some(product)) => product,
        Ok(None) => std::mem::take(&mut editor.plain_run).finish(job)?,
        Err(Failure::Unrepairable(error)) => return Err(error.into()),
        Err(cause) => {
            let product = std::mem::take(&mut editor.plain_run).finish(job);
            if let Some(repair) = editor.pipeline.rewrites.drain(..).find(|rewrite| rewrite.is_repair)
                && !product.as_ref().is_err_and(RunError::will_recur)
            {
                return Err(CompileError::RepairLost {
                    function: repair.function,
                    pass: repair.pass,
                    cause: cause.into(),
                });
            }
            let product = product?;
            if options.strict {
                return Err(CompileError::Strict(cause.to_string()));
            }
            report.conclude(Verdict::FellBack, cause);
            product
        }
    };
    if report.outcome != Verdict::FellBack
        && let Err(failure) = tune::improve(job, options, &mut editor, &mut product, report)
    {
        report.detours.push(format!("{failure}; kept the first try"));
    }
    report.detours.append(&mut editor.pipeline.rejected);
    report.rewrites.extend(editor.pipeline.rewrites.into_iter().map(Into::into));
    if options.selects(code_size::PASS) {
        code_size::correct(job, &editor.functions, &mut product.output, report);
    }
    report.explanation = editor.pipeline.declined.map(|declined| Explanation { declined, functions: editor.functions });
    Ok(product)
}

type Attempt<'a> = (Editor<'a>, Result<Option<Product>, Failure>);

/// Gives nothing if the MIR transport is to do the work.
/// That includes most failures, since a run that has ended early has not shown which functions need a repair.
fn attempt_with_plugin<'a>(
    job: &Job<'a>,
    options: &Options,
    passes: Vec<&'static Pass>,
    report: &mut Report,
) -> Result<Option<Attempt<'a>>, Mismatch> {
    report.transport = Some("mir".into());
    let Some(plugin) = PluginTransport::choose(options, job.llc)? else { return Ok(None) };
    let mut editor = Editor::new(passes, job.release, &job.arguments, options);
    let is_final = options.strict && options.transport == TransportChoice::Plugin;
    match plugin.compile(job, &mut editor) {
        Err(failure) if !is_final && !matches!(failure, Failure::Unrepairable(_)) => {
            report.detours.push(format!("{failure}; compiled again with the MIR transport"));
            Ok(None)
        }
        result => {
            report.transport = Some("plugin".into());
            Ok(Some((editor, result)))
        }
    }
}

fn attempt<'a>(job: &Job<'a>, options: &Options, passes: Vec<&'static Pass>) -> Attempt<'a> {
    let mut editor = Editor::new(passes, job.release, &job.arguments, options);
    if !options.always_resume {
        editor.plain_run = PlainRun::Waiting(job.clone().into());
    }
    let result = MirTransport { always_resume: options.always_resume }.compile(job, &mut editor);
    (editor, result)
}
