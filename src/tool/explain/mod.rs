//! `rllc-tool explain`: what one compile rewrites, what it declines, and what limits each kernel's occupancy.

mod occupancy;
pub mod tuning;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use rllc::mir::SourceLine;
use rllc::output::statistics::Statistics;
use rllc::output::{Assembly, symbol_of};
use rllc::report::tuning::TunedKernel;
use rllc::report::{FunctionFacts, Report, Verdict};
use rllc::target::Release;

use crate::compilers::Compilers;
use crate::text::{count, line, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// rllc's command line. No output file is written
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGUMENT")]
    words: Vec<OsString>,
}

/// How often each thing happened at each line, in the order of the source.
type Events<'a> = BTreeMap<(Option<&'a SourceLine>, &'a str, String), usize>;

#[derive(Default)]
struct Function<'a> {
    facts: Option<&'a FunctionFacts>,
    tuning: Option<&'a TunedKernel>,
    repaired: Events<'a>,
    rewritten: Events<'a>,
    declined: Events<'a>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let compilers = Compilers::find()?;
    let (compiled, report) = compilers.rllc(&compilers.call(arguments.words)?, &["--rllc-explain"])?;
    io::stderr().write_all(compiled.messages.as_bytes())?;

    let out = &mut io::stdout().lock();
    let reason = report.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    line(out, format!("LLVM {}, {}{reason}", compilers.llc.major, outcome(report.outcome)))?;
    report.detours.iter().try_for_each(|detour| line(out, format!("Detour: {detour}")))?;

    let release = Release(compilers.llc.major).min(Release::NEWEST);
    let mut functions = by_function(&report);
    for (symbol, statistics) in Statistics::of_all(&Assembly::parse(&compiled.assembly)) {
        let function = functions.remove(symbol.as_str()).or_else(|| functions.remove(symbol.strip_prefix(".L")?));
        let function = function.unwrap_or_default();
        writeln!(out)?;
        line(out, format!("{} {symbol}", if statistics.occupancy > 0 { "Kernel" } else { "Function" }))?;
        line(out, format!("  {}", resources(&statistics)))?;
        if let Some(facts) = function.facts.filter(|_| statistics.occupancy > 0) {
            line(out, format!("  {}", occupancy::explain(&statistics, facts, release)))?;
        }
        function.print(out)?;
    }
    // What was rewritten in the IR may have been inlined since.
    for (name, function) in functions.into_iter().collect::<BTreeMap<_, _>>() {
        writeln!(out)?;
        line(out, format!("Function {name}"))?;
        function.print(out)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn outcome(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::PassedThrough => "left to llc",
        Verdict::Unchanged => "nothing rewritten",
        Verdict::Rewritten => "rewritten",
        Verdict::FellBack => "fell back to llc's output",
        Verdict::Failed => "failed",
    }
}

fn by_function(report: &Report) -> HashMap<&str, Function<'_>> {
    let mut functions: HashMap<&str, Function> = HashMap::new();
    for facts in report.explanation.iter().flat_map(|it| &it.functions) {
        functions.entry(symbol_of(&facts.name)).or_default().facts = Some(facts);
    }
    for kernel in &report.tuning {
        functions.entry(symbol_of(&kernel.function)).or_default().tuning = Some(kernel);
    }
    for rewrite in &report.rewrites {
        let function = functions.entry(symbol_of(&rewrite.function)).or_default();
        let events = if rewrite.repair { &mut function.repaired } else { &mut function.rewritten };
        *events.entry((rewrite.source.as_ref(), rewrite.pass, rewrite.description.clone())).or_default() += 1;
    }
    for declined in report.explanation.iter().flat_map(|it| &it.declined) {
        let event = (declined.source.as_ref(), &*declined.pass, format!("{}: {}", declined.opcode, declined.reason));
        *functions.entry(symbol_of(&declined.function)).or_default().declined.entry(event).or_default() += 1;
    }
    functions
}

fn resources(statistics: &Statistics) -> String {
    let Statistics { instructions, vgprs, agprs, sgprs, vgpr_spills, scratch_bytes, lds_bytes, .. } = *statistics;
    let always = [(instructions, "instruction"), (vgprs, "VGPR"), (sgprs, "SGPR")];
    let if_any =
        [(agprs, "AGPR"), (vgpr_spills, "VGPR spill"), (scratch_bytes, "scratch byte"), (lds_bytes, "LDS byte")];
    let shown = always.into_iter().chain(if_any.into_iter().filter(|&(number, _)| number > 0));
    shown.map(|(number, noun)| count(number as usize, noun)).collect::<Vec<_>>().join(", ")
}

impl Function<'_> {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        for (title, events) in
            [("Repaired", &self.repaired), ("Rewritten", &self.rewritten), ("Declined", &self.declined)]
        {
            let rows = events.iter().map(|((source, pass, what), &times)| {
                let times = if times > 1 { format!(" ({times} times)") } else { String::new() };
                [
                    "  ".into(),
                    source.map(ToString::to_string).unwrap_or_default(),
                    (*pass).into(),
                    format!("{what}{times}"),
                ]
            });
            if !events.is_empty() {
                line(out, format!("  {title}:"))?;
                table(out, &rows.collect::<Vec<_>>(), usize::MAX)?;
            }
        }
        self.tuning.map_or(Ok(()), |kernel| tuning::print(out, kernel))
    }
}
