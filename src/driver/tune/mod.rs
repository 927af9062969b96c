//! Compiles kernels again in other ways, from the last cut, and keeps the best of each.

mod cost;
mod distress;
mod rounds;
mod variants;
mod verdict;

use std::collections::BTreeMap;

pub use distress::is_likely;
pub use variants::{ACCUMULATORS, fixes_mfma_form};

use self::distress::{is_distressed, may_hold_distress};
use self::rounds::Rounds;
use self::variants::{Kernel, variants};
use super::editor::Editor;
use super::job::{Job, Product};
use super::transport::{Checkpoint, Failure};
use crate::cli::{Options, Tuning};
use crate::mir::Function;
use crate::mir::ir::IrIndex;
use crate::output::statistics::Statistics;
use crate::output::{Assembly, Format};
use crate::passes::{Choice, Limit};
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
    let rewrites = &editor.pipeline.rewrites;
    // llc's own code for these would be in distress, and only a second compile shows that rllc's is no worse.
    let rehomed: Vec<_> = rewrites.iter().filter(|it| it.pass == ACCUMULATORS).map(|it| it.function.as_str()).collect();
    let limit = Limit { count: options.limit, ..editor.pipeline.limit };
    if limit.forbids(false, rewrites) || !may_improve(job, options.tuning(), &product.output, !rehomed.is_empty()) {
        return Ok(());
    }
    let is_readable = is_readable(job);
    let needs_try = |name: &str, statistics: &Statistics| {
        calls_for_try(options.tuning(), statistics) || statistics.is_kernel && rehomed.contains(&name)
    };
    let usual = is_readable.then(|| Assembly::parse(&product.output));
    let Some(checkpoint) = Checkpoint::last(job, options, editor)? else { return Ok(()) };
    let rounds = Rounds::new(job, &checkpoint, options.tuning() == Tuning::All);
    let usual = usual.map_or_else(|| rounds.usual(), Ok)?;

    let ir = IrIndex::new(checkpoint.module().ir.as_deref().unwrap_or_default());
    let plan = |code: &Function| {
        let name = code.name.as_str();
        let first = rounds.measure(&usual, name, &ir).ok().filter(|first| needs_try(name, &first.statistics))?;
        let function = ir.function(name).filter(|function| !function.is("optnone"))?;
        let target = checkpoint.pipeline().target_of(name, &ir);
        let kernel = Kernel { target, ir: function, code, statistics: &first.statistics };
        // The plain one is the slowest to compile, so it starts first.
        let choices = rehomed.contains(&name).then(plain).into_iter().chain(variants(&kernel, &job.arguments, options));
        let mut trials = vec![Trial { measure: Some(first), ..Trial::default() }];
        trials.extend(choices.map(|choice| Trial { choice, ..Trial::default() }));
        Some(TunedKernel { function: name.into(), chosen: Choice::default(), trials })
    };
    let mut kernels: Vec<_> = checkpoint.module().functions.iter().filter_map(plan).collect();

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

/// False if [`improve`] would leave this output alone. `is_rehomed` tells whether [`ACCUMULATORS`] has changed it.
pub fn may_improve(job: &Job, tuning: Tuning, output: &[u8], is_rehomed: bool) -> bool {
    let is_wanted = || tuning == Tuning::All || is_rehomed || may_hold_distress(output, job.format);
    let has_candidate = || Statistics::of_all(&Assembly::parse(output)).iter().any(|(_, it)| calls_for_try(tuning, it));
    is_on(job, tuning) && is_wanted() && (is_rehomed || !is_readable(job) || has_candidate())
}

pub fn is_on(job: &Job, tuning: Tuning) -> bool {
    let has_statistics = tuning == Tuning::All || job.triple.contains("amdhsa");
    tuning != Tuning::Off && has_statistics && job.arguments.text("O") != Some("0")
}

fn calls_for_try(tuning: Tuning, statistics: &Statistics) -> bool {
    statistics.is_kernel && (tuning == Tuning::All || is_distressed(statistics))
}

fn is_readable(job: &Job) -> bool {
    job.format == Format::Assembly && job.arguments.switch("asm-verbose") != Some(false)
}

/// Registers as llc would have had them.
fn plain() -> Choice {
    Choice { without: vec![ACCUMULATORS.into()], ..Choice::default() }
}
