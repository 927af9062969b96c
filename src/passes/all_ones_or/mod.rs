//! Computes `x | -1` before `si-fold-operands` does, which keeps the wrong operand and makes it `x`.
//!
//! Before: `%1 = V_MOV_B32 -1; %2 = V_OR_B32 %0, %1`
//! After:  `%2 = V_MOV_B32 -1`
//! Instruction selection leaves such an `or` where the -1 comes from another block.

mod samples;

use super::{Context, Outcome};
use crate::analysis::Edit;
use crate::mir::InstId;
use crate::target::{Defect, opcodes};

/// The wrong fold leaves no sure trace, so the IR is asked whether an `or` reads a value from an earlier block that
/// selection might work out to be -1.
pub fn screen(cx: &Context) -> bool {
    cx.target.release.has(Defect::AllOnesOrMisfolded)
        && cx.ir_function().is_some_and(|function| samples::may_or_with_ones(function.lines()))
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(find);
    Ok(())
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let inst = &cx[id];
    let ones = match inst.name() {
        "V_OR_B32_e32" | "V_OR_B32_e64" => opcodes::vector_move(inst.result()?, -1),
        "S_OR_B32" if !cx.is_live_at("scc", cx.after(id)) => opcodes::scalar_move(inst.result()?, -1),
        _ => return None,
    };
    let has_ones = inst.arguments().iter().any(|source| cx.constant(source) == Some(u32::MAX));
    has_ones.then(|| Edit::new(cx, format!("computed {} with -1", opcodes::stem(inst))).replacing(id, ones))
}
