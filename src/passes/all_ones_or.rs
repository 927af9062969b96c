//! Computes `x | -1` before `si-fold-operands` does, which keeps the wrong operand and makes it `x`.
//!
//! Before: `%1 = V_MOV_B32 -1; %2 = V_OR_B32 %0, %1`
//! After:  `%2 = V_MOV_B32 -1`
//! Instruction selection leaves such an `or` where the -1 comes from another block.

use std::collections::HashSet;

use super::{Context, Outcome};
use crate::analysis::Edit;
use crate::mir::InstId;
use crate::target::{Defect, opcodes};

/// The wrong fold leaves no sure trace, so the IR is asked whether an `or` reads a value from an earlier block that
/// selection might work out to be -1.
pub fn screen(cx: &Context) -> bool {
    const NEVER_ALL_ONES: [&str; 11] =
        ["phi", "load", "call", "tail", "add", "mul", "and", "shl", "lshr", "zext", "icmp"];
    let Some(function) = cx.ir_function().filter(|_| cx.target.release.has(Defect::AllOnesOrMisfolded)) else {
        return false;
    };
    let (mut earlier, mut current) = (HashSet::new(), Vec::new());
    function.lines().any(|line| {
        let Some((result, instruction)) =
            line.split_once(" = ").filter(|(result, _)| result.starts_with('%') && !result.contains(':'))
        else {
            if line.starts_with("br ") || line.starts_with("switch ") {
                earlier.extend(current.drain(..));
            }
            return false;
        };
        let opcode = instruction.split(' ').next().unwrap_or_default();
        current.extend((!NEVER_ALL_ONES.contains(&opcode)).then_some(result));
        opcode == "or"
            && !instruction.contains("i1 ")
            && instruction.split([' ', ',']).any(|word| earlier.contains(word))
    })
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(find);
    Ok(())
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let inst = &cx[id];
    let ones = match inst.name() {
        "V_OR_B32_e32" | "V_OR_B32_e64" => opcodes::vector_move(inst.result()?, -1),
        "S_OR_B32" if !cx.next(id).is_some_and(|next| cx.is_live_at("scc", next)) => {
            opcodes::scalar_move(inst.result()?, -1)
        }
        _ => return None,
    };
    let has_ones = inst.arguments().iter().any(|source| cx.constant(source) == Some(u32::MAX));
    has_ones.then(|| Edit::new(cx, format!("computed {} with -1", opcodes::stem(inst))).replacing(id, ones))
}
