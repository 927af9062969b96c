//! Each figure summed over all functions, with how many it helps and hurts.

use std::io::{self, Write};

use rllc::output::statistics::Statistics;
use serde::Serialize;

use super::Comparison;
use super::module::Module;
use crate::text::{count, line, table};

#[derive(Serialize)]
pub struct Metric {
    /// Its name among a function's figures.
    key: &'static str,
    title: &'static str,
    more_is_better: bool,
    /// Whether one function that loses by it deserves a line of its own.
    #[serde(skip)]
    is_grave: bool,
    #[serde(skip)]
    read: fn(&Statistics) -> u32,
}

macro_rules! metric {
    ($field:ident, $title:literal) => {
        Metric { key: stringify!($field), title: $title, more_is_better: false, is_grave: false, read: |it| it.$field }
    };
}

static METRICS: [Metric; 12] = [
    metric!(instructions, "instructions"),
    metric!(loop_instructions, "loop instructions"),
    metric!(code_bytes, "code bytes"),
    metric!(vgprs, "VGPRs"),
    metric!(agprs, "AGPRs"),
    metric!(sgprs, "SGPRs"),
    Metric { is_grave: true, ..metric!(vgpr_spills, "VGPR spills") },
    metric!(sgpr_spills, "SGPR spills"),
    Metric { is_grave: true, ..metric!(scratch_bytes, "scratch bytes") },
    Metric { is_grave: true, more_is_better: true, ..metric!(occupancy, "occupancy") },
    metric!(mfma_loop_instructions, "MFMA loop instructions"),
    metric!(mfma_loop_agpr_copies, "MFMA loop AGPR copies"),
];

impl Metric {
    fn is_worse(&self, before: u32, after: u32) -> bool {
        if self.more_is_better { after < before } else { after > before }
    }
}

#[derive(Serialize)]
pub struct Total {
    #[serde(flatten)]
    metric: &'static Metric,
    llc: u64,
    rllc: u64,
    helped: usize,
    hurt: usize,
}

pub fn of(modules: &[Module]) -> Vec<Total> {
    let total = |metric: &'static Metric| {
        let mut total = Total { metric, llc: 0, rllc: 0, helped: 0, hurt: 0 };
        for function in modules.iter().flat_map(|module| &module.functions) {
            let (before, after) = ((metric.read)(&function.llc), (metric.read)(&function.rllc));
            total.llc += u64::from(before);
            total.rllc += u64::from(after);
            total.helped += usize::from(metric.is_worse(after, before));
            total.hurt += usize::from(metric.is_worse(before, after));
        }
        total
    };
    METRICS.iter().map(total).collect()
}

pub fn print(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let modules = &comparison.modules;
    let functions = || modules.iter().flat_map(|module| &module.functions);
    let (identical, changed) = (modules.iter().filter(|it| it.identical), functions().filter(|it| it.changed));
    let modules_text = format!("{}, {} identical", count(modules.len(), "module"), identical.count());
    let functions_text = format!("{}, {} changed", count(functions().count(), "function"), changed.count());
    writeln!(out, "LLVM {}: {modules_text}; {functions_text}\n", comparison.release)?;

    let mut rows = vec![["", "llc", "rllc", "change", "helped", "hurt"].map(String::from)];
    rows.extend(comparison.totals.iter().map(|&Total { metric, llc, rllc, helped, hurt }| {
        let is_ratio = llc > 0 && llc != rllc;
        let change = if is_ratio { format!("{:+.2}%", 100.0 * (rllc as f64 / llc as f64 - 1.0)) } else { "-".into() };
        [metric.title.into(), llc.to_string(), rllc.to_string(), change, helped.to_string(), hurt.to_string()]
    }));
    table(out, &rows, 1)?;

    let notes: Vec<String> = modules.iter().flat_map(notes).collect();
    if !notes.is_empty() {
        writeln!(out)?;
    }
    notes.iter().try_for_each(|note| line(out, note))
}

fn notes(module: &Module) -> Vec<String> {
    let errors = [&module.llc_error, &module.rllc_error].into_iter().flatten();
    let mut notes: Vec<_> = errors.filter_map(|error| error.lines().next().map(String::from)).collect();
    for function in &module.functions {
        for metric in METRICS.iter().filter(|metric| metric.is_grave) {
            let (before, after) = ((metric.read)(&function.llc), (metric.read)(&function.rllc));
            if metric.is_worse(before, after) {
                notes.push(format!("{} is hurt in {}: {before} to {after}", function.name, metric.title));
            }
        }
    }
    notes.into_iter().map(|note| format!("{}: {note}", module.path)).collect()
}
