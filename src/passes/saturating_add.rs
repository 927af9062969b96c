//! Keeps the clamp of a saturating add or subtraction that has a literal operand.
//!
//! Before: `%1 = S_MOV_B32 65280; %2 = V_ADD_CO_U32_e64 %0, %1, clamp`
//! After:  `%3 = V_BFREV_B32 0xff0000; %2 = V_ADD_CO_U32_e64 %0, %3, clamp`
//! To fold the literal in, `si-fold-operands` would switch to the short encoding, which has no clamp.

use super::{Context, Outcome};
use crate::analysis::Edit;
use crate::mir::{Inst, InstId, Place};
use crate::target::constants::{self, Type};
use crate::target::opcodes;

/// After the folding, such an add looks like any other. So the IR is asked what saturation can be made of.
pub fn screen(cx: &Context) -> bool {
    let may_saturate =
        |line: &str| [".sat.", "@llvm.umax.", "@llvm.umin.", " = select "].iter().any(|it| line.contains(it));
    let is_literal = |value| !constants::is_inline(&cx.target, Type::I32, value);
    let has_literal = |inst: &Inst| inst.arguments().iter().filter_map(|it| cx.constant(it)).any(is_literal);
    // Later processors saturate with an add that has no carry, and that llc treats rightly.
    !cx.target.has_carryless_add()
        && cx.candidates().any(|id| has_carry(&cx[id]) && cx[id].name().ends_with("_e32") && has_literal(&cx[id]))
        && cx.ir_function().is_some_and(|function| function.lines().any(may_saturate))
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(find);
    Ok(())
}

fn has_carry(inst: &Inst) -> bool {
    inst.name().contains("_CO_") && matches!(opcodes::stem(inst), "V_ADD_CO_U32" | "V_SUB_CO_U32" | "V_SUBREV_CO_U32")
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    const SOURCES: [usize; 2] = [2, 3];
    const CLAMP: usize = 4;
    let mut inst =
        (has_carry(&cx[id]) && cx[id].imm(CLAMP)? != 0 && !cx.target.has_vop3_literals()).then(|| cx[id].clone())?;
    let mut edit = Edit::new(cx, format!("kept a literal out of a saturating {}", opcodes::stem(&inst)));
    for at in SOURCES {
        if let Some(value) =
            cx.constant(&inst.operands[at]).filter(|&it| !constants::is_inline(&cx.target, Type::I32, it))
        {
            inst.operands[at] = cx.kept_in_vgpr(&mut edit, Place::Before(id), constants::immediate(value).into());
        }
    }
    (!edit.steps.is_empty()).then(|| edit.replacing(id, inst))
}
