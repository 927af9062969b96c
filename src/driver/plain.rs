//! llc's own compile of a job, which is the result wherever nothing is rewritten. It runs on a job that would be idle.

use std::time::Duration;

use super::job::{Job, Product, Run, RunError};
use crate::llc::jobs::Slot;

const LOOK_FOR_JOB_EVERY: Duration = Duration::from_millis(4);

#[derive(Default)]
pub enum PlainRun<'a> {
    #[default]
    Unwanted,
    Waiting(Box<Job<'a>>),
    Running(Run<'a>, Slot),
}

impl PlainRun<'_> {
    /// Finishes another run, and starts this one if a job comes free meanwhile.
    pub fn beside(&mut self, other: Run) -> Result<Product, RunError> {
        while let Self::Waiting(job) = self {
            if let Some(slot) = Slot::take() {
                *self = start(job).map_or(Self::Unwanted, |run| Self::Running(run, slot));
            } else if !other.outlasts(LOOK_FOR_JOB_EVERY) {
                break;
            }
        }
        other.finish()
    }

    pub fn finish(self, job: &Job) -> Result<Product, RunError> {
        match self {
            Self::Running(run, _slot) => run.finish(),
            _ => start(job)?.finish(),
        }
    }
}

fn start<'a>(job: &Job<'a>) -> Result<Run<'a>, RunError> {
    job.start("plain", job.arguments.clone())
}
