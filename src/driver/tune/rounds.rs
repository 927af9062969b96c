//! Runs the tries. One run of llc, a round, gives every kernel of the module its next one.

use std::collections::BTreeMap;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::cost::Cost;
use crate::driver::job::{Job, Product};
use crate::driver::transport::{Checkpoint, Failure};
use crate::llc::jobs;
use crate::mir::ir::IrIndex;
use crate::output::statistics::Statistics;
use crate::output::{Assembly, Format, OutputError};
use crate::passes::Pipeline;
use crate::report::tuning::{Measure, TunedKernel};
use crate::target::budget;
use crate::target::timing::Timing;

/// A trial's number, and the kernels that get theirs.
type Round = (usize, Vec<usize>);

pub struct Rounds<'a> {
    /// The user's job, but with assembly that can be judged as its output.
    job: Job<'a>,
    checkpoint: &'a Checkpoint,
    shows_progress: bool,
}

impl<'a> Rounds<'a> {
    pub fn new(job: &Job<'a>, checkpoint: &'a Checkpoint, shows_progress: bool) -> Self {
        let mut job = Job { format: Format::Assembly, ..job.clone() };
        ["filetype", "asm-verbose"].iter().for_each(|flag| job.arguments.remove(flag));
        Self { job, checkpoint, shows_progress }
    }

    pub fn usual(&self) -> Result<Assembly, Failure> {
        Ok(Assembly::parse(&self.checkpoint.finish(&self.job, BTreeMap::new())?.0.output))
    }

    pub fn measure(&self, assembly: &Assembly, function: &str, ir: &IrIndex) -> Result<Measure, OutputError> {
        let statistics = Statistics::of(assembly, function)?;
        let (target, code) = (self.checkpoint.pipeline().target_of(function, ir), assembly.code(function)?);
        let [usual, at_best] = [Timing::of, Timing::at_best].map(|timing| Cost::of(&target, code, timing));
        Ok(Measure {
            cost: usual.per_wave(statistics.occupancy) as u64,
            loop_latency: usual.loop_latency as u64,
            loop_latency_at_best: at_best.loop_latency as u64,
            statistics,
        })
    }

    /// Fills in the trials after the first, and returns what llc made.
    pub fn run(&self, kernels: &mut [TunedKernel], ir: &IrIndex) -> Result<Vec<(Product, Pipeline)>, Failure> {
        let most = kernels.iter().map(|kernel| kernel.trials.len()).max().unwrap_or(0);
        let taking_part =
            |trial: usize| (0..kernels.len()).filter(|&kernel| trial < kernels[kernel].trials.len()).collect();
        let mut rounds: Vec<Round> = (1..most).map(|trial| (trial, taking_part(trial))).collect();
        let mut finished = Vec::new();
        while !rounds.is_empty() {
            let results = self.run_together(&rounds, kernels);
            for ((trial, members), result) in std::mem::take(&mut rounds).into_iter().zip(results) {
                match result {
                    Ok(made) => {
                        let assembly = Assembly::parse(&made.0.output);
                        members.iter().for_each(|&member| self.record(&mut kernels[member], trial, &assembly, ir));
                        finished.push(made);
                    }
                    // The choice must not depend on what happens to the machine.
                    Err(Failure::Run(error)) if !error.will_recur() => return Err(error.into()),
                    // One kernel's failure must not cost the others their try.
                    Err(_) if members.len() > 1 => {
                        rounds.extend(members.chunks(members.len().div_ceil(2)).map(|half| (trial, half.to_vec())));
                    }
                    Err(failure) => kernels[members[0]].trials[trial].failure = Some(failure.to_string()),
                }
            }
        }
        Ok(finished)
    }

    fn record(&self, kernel: &mut TunedKernel, trial: usize, assembly: &Assembly, ir: &IrIndex) {
        let trial = &mut kernel.trials[trial];
        let asked = trial.choice.attributes.get(budget::WAVES).and_then(|waves| waves.parse().ok());
        match self.measure(assembly, &kernel.function, ir) {
            // llc would warn of that.
            Ok(measure) if Some(measure.statistics.occupancy) < asked => {
                trial.failure = Some("the occupancy was not reached".into())
            }
            Ok(measure) => trial.measure = Some(measure),
            Err(error) => trial.failure = Some(error.to_string()),
        }
    }

    fn run_together(&self, rounds: &[Round], kernels: &[TunedKernel]) -> Vec<Result<(Product, Pipeline), Failure>> {
        let progress = self.progress_bar(rounds.len());
        jobs::map(rounds, |(trial, members)| {
            let choice =
                |&member: &usize| (kernels[member].function.clone(), kernels[member].trials[*trial].choice.clone());
            let result = self.checkpoint.finish(&self.job, members.iter().map(choice).collect());
            progress.inc(1);
            result
        })
    }

    /// It draws nothing unless standard error is a terminal.
    fn progress_bar(&self, rounds: usize) -> ProgressBar {
        let bar = if self.shows_progress { ProgressBar::new(rounds as u64) } else { ProgressBar::hidden() };
        let style =
            ProgressStyle::with_template("rllc: tuning {wide_bar} {pos}/{len}").expect("the template is well formed");
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        bar.tick();
        bar
    }
}
