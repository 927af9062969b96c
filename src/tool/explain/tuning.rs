//! The ways in which a kernel was compiled, and which one was kept.

use std::io::{self, Write};

use rllc::passes::Choice;
use rllc::report::tuning::{Trial, TunedKernel};

use crate::text::{count, line, table};

pub fn print(out: &mut impl Write, kernel: &TunedKernel) -> io::Result<()> {
    let row = |trial: &Trial| {
        let verdict = if trial.choice == kernel.chosen { "kept" } else { "" };
        ["  ".into(), verdict.into(), result(trial), describe(&trial.choice)]
    };
    line(out, "  Tried:")?;
    table(out, &kernel.trials.iter().map(row).collect::<Vec<_>>(), usize::MAX)
}

fn result(trial: &Trial) -> String {
    let Some(measure) = &trial.measure else { return "failed".into() };
    let figures = &measure.statistics;
    let (waves, spills) = (count(figures.occupancy as usize, "wave"), count(figures.vgpr_spills as usize, "spill"));
    format!("cost {}, {waves}, {spills}, {} AGPR copies", measure.cost, figures.mfma_loop_agpr_copies)
}

pub fn describe(choice: &Choice) -> String {
    let attributes = choice.attributes.iter().map(|(key, value)| format!("{key}={value}"));
    let with = choice.with.iter().map(|pass| format!("with {pass}"));
    let without = choice.without.iter().map(|pass| format!("without {pass}"));
    let parts: Vec<_> = attributes.chain(with).chain(without).collect();
    if parts.is_empty() { "as usual".into() } else { parts.join(", ") }
}
