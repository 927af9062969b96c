//! Compiles kernels again in other ways, from the last cut, and keeps the best of each.

mod cost;
mod distress;
mod rounds;
mod variants;
mod verdict;

use std::collections::BTreeMap;

pub use variants::{ACCUMULATORS, fixes_mfma_form};

use self::rounds::Rounds;
use self::variants::{Kernel, variants};
use super::editor::Editor;
use super::job::{Job, Product};
use super::transport::{Checkpoint, Failure};
use crate::cli::{Options, Tuning};
use crate::mir::ir::IrIndex;
use crate::output::statistics::Statistics;
use crate::output::{Assembly, Format};
use crate::passes::Choice;
use crate::report::Report;
use crate::report::tuning::{Trial, TunedKernel};

/// Replaces the product, and the editor's record of rewrites, if another way is better for some kernel.
pub fn improve(
    job: &Job,
    options: &Options,
    editor: &mut Editor,
    product: &mut Product,
    report: &mut Report,
) -> Result<(), Failure> {
    let is_wanted = match options.tuning() {
        Tuning::Off => false,
        Tuning::Distressed => job.triple.contains("amdhsa") && distress::may_hold_distress(&product.output, job.format),
        Tuning::All => true,
    };
    if !is_wanted || job.arguments.text("O") == Some("0") || editor.pipeline.rewrites.len() >= editor.pipeline.limit {
        return Ok(());
    }
    let is_readable = job.format == Format::Assembly && job.arguments.switch("asm-verbose") != Some(false);
    let needs_try = |statistics: &Statistics| {
        statistics.is_kernel && (options.tuning() == Tuning::All || distress::is_distressed(statistics))
    };
    let usual = is_readable.then(|| Assembly::parse(&product.output));
    if usual.as_ref().is_some_and(|usual| !Statistics::of_all(usual).iter().any(|(_, it)| needs_try(it))) {
        return Ok(());
    }
    let Some(checkpoint) = Checkpoint::last(job, editor)? else { return Ok(()) };
    let rounds = Rounds::new(job, &checkpoint, options.tuning() == Tuning::All);
    let usual = usual.map_or_else(|| rounds.usual(), Ok)?;

    let ir = IrIndex::new(checkpoint.module().ir.as_deref().unwrap_or_default());
    let mut kernels = Vec::new();
    for code in &checkpoint.module().functions {
        let Some(first) = rounds.measure(&usual, &code.name, &ir).ok().filter(|first| needs_try(&first.statistics))
        else {
            continue;
        };
        let Some(function) = ir.function(&code.name).filter(|function| !function.is("optnone")) else { continue };
        let target = checkpoint.pipeline().target_of(&code.name, &ir);
        let mut choices =
            variants(&Kernel { target, ir: function, code, statistics: &first.statistics }, &job.arguments, options);
        let is_rehomed = editor.pipeline.rewrites.iter().any(|it| it.pass == ACCUMULATORS && it.function == code.name);
        choices.extend(is_rehomed.then(plain));
        let first = Trial { measure: Some(first), ..Trial::default() };
        let trials =
            [first].into_iter().chain(choices.into_iter().map(|choice| Trial { choice, ..Trial::default() })).collect();
        kernels.push(TunedKernel { function: code.name.clone(), chosen: Choice::default(), trials });
    }

    let finished = rounds.run(&mut kernels, &ir)?;
    for kernel in &mut kernels {
        let best = verdict::best(&kernel.trials, kernel.trials.iter().position(|trial| trial.choice == plain()));
        kernel.chosen = kernel.trials[best].choice.clone();
    }
    let changed = kernels.iter().filter(|kernel| kernel.chosen != Choice::default());
    let choices: BTreeMap<_, _> = changed.map(|kernel| (kernel.function.clone(), kernel.chosen.clone())).collect();
    if !choices.is_empty() {
        let ready = finished.into_iter().find(|(_, pipeline)| is_readable && pipeline.choices == choices);
        (*product, editor.pipeline) = ready.map_or_else(|| checkpoint.finish(job, choices), Ok)?;
    }
    report.tuning = kernels;
    Ok(())
}

/// Registers as llc would have had them.
fn plain() -> Choice {
    Choice { without: vec![ACCUMULATORS.into()], ..Choice::default() }
}
