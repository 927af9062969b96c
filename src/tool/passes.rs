//! `rllc-tool passes`: the names that `--rllc-passes` and `--rllc-disable` take.

use std::io::{self, Write};
use std::process::ExitCode;

pub fn run() -> anyhow::Result<ExitCode> {
    let on_ir = rllc::ir::PASSES.iter().map(|pass| (pass.name, "IR", pass.summary));
    let on_ir = on_ir.chain(rllc::ir::respell::RESPELLINGS.iter().map(|pass| (pass.name, "IR", pass.summary)));
    let on_mir = rllc::passes::all().map(|pass| (pass.name, "MIR", pass.summary));
    for (name, stage, summary) in on_ir.chain(on_mir) {
        writeln!(io::stdout(), "{name:<20} {stage:<4} {summary}")?;
    }
    Ok(ExitCode::SUCCESS)
}
