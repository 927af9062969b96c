//! Changes of flags or input for modules on which llc dies before a pass can help.

use super::job::{Job, RunError};
use crate::cli::Options;
use crate::mir::Module;
use crate::mir::ir::list_items;

const INDEXING_PASS: &str = "movreld-tied";
const SDWA_PASS: &str = "sdwa-guard";

/// Changes the job to avoid the failure, if it is a known defect whose pass is on, and says how.
/// No change is made twice.
pub fn apply(error: &RunError, job: &mut Job, options: &Options) -> Option<&'static str> {
    let RunError::Failed { stderr, .. } = error else { return None };
    let unselected = stderr.lines().find(|line| line.contains("Cannot select:")).unwrap_or_default();
    let cannot_index = ["= insert_vector_elt", "= extract_vector_elt"].iter().any(|node| unselected.contains(node));
    let died_in = |pass: &str| stderr.contains(&format!("Running pass '{pass}'"));

    if cannot_index && job.arguments.text("O") == Some("0") && options.selects(INDEXING_PASS) {
        // A vector of an odd width is indexed only after the combines that -O0 leaves out.
        job.arguments.set("O", "1");
        Some("-O1")
    } else if died_in("Legalizer") && options.selects(INDEXING_PASS) {
        // GlobalISel takes a narrow index as signed, and reads outside the vector.
        job.source.bytes = with_wide_indices(&printed_ir(job)?)?.into_bytes().into();
        job.source.is_on_disk = false;
        job.arguments.remove("discard-value-names");
        Some("vector indices widened to 32 bits")
    } else if died_in("SI Peephole SDWA")
        && job.arguments.switch("amdgpu-sdwa-peephole") != Some(false)
        && options.selects(SDWA_PASS)
    {
        job.arguments.set("amdgpu-sdwa-peephole", "0");
        Some("-amdgpu-sdwa-peephole=0")
    } else {
        None
    }
}

/// The module before llc's first pass, in llc's own spelling, whether it came as text or as bitcode.
fn printed_ir(job: &Job) -> Option<String> {
    let mut arguments = job.arguments.clone();
    arguments.set("stop-before", "pre-isel-intrinsic-lowering");
    let product = job.start("print-ir", arguments).ok()?.finish().ok()?;
    Module::parse(&String::from_utf8_lossy(&product.output)).ok()?.ir.filter(|_| !job.source.is_mir)
}

/// Gives nothing if no index is narrow.
fn with_wide_indices(ir: &str) -> Option<String> {
    let widen = |(number, line): (usize, &str)| widen_index(line, number).unwrap_or_else(|| line.into()) + "\n";
    Some(ir.lines().enumerate().map(widen).collect::<String>()).filter(|widened| widened != ir)
}

fn widen_index(line: &str, number: usize) -> Option<String> {
    let (result, instruction) = line.strip_prefix("  %")?.split_once(" = ")?;
    let position = ["extractelement ", "insertelement "].iter().position(|name| instruction.starts_with(name))? + 1;
    let mut items = list_items(instruction);
    let narrow = *items.get(position)?;
    narrow.strip_prefix('i')?.split_once(' ')?.0.parse::<u32>().ok().filter(|&bits| bits < 32)?;
    let wide = format!("i32 %rllc.index.{number}");
    items[position] = &wide;
    Some(format!("  %rllc.index.{number} = zext {narrow} to i32\n  %{result} = {}", items.join(", ")))
}
