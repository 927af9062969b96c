//! Keeps the sign of a zero product that is rounded to half precision.
//!
//! Before: `V_FMA_MIXLO_F16 %0, %1, 0`, and -0 + 0 is +0
//! After:  `V_FMA_MIXLO_F16 %0, %1, -0`
//! Right after selection only this pattern has an immediate addend: a zero that the program adds is still in a register.

use super::Context;
use crate::analysis::Edit;
use crate::mir::{InstId, Operand};
use crate::target::{Defect, opcodes};

const ADDEND_MODIFIERS: usize = 5;
const NEGATE: i64 = 1;

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let inst = &cx[id];
    let adds_zero =
        inst.operands.get(ADDEND_MODIFIERS..=ADDEND_MODIFIERS + 1) == Some(&[Operand::Imm(0), Operand::Imm(0)]);
    let rounds_to_half = opcodes::is_mix(inst) && !inst.name().contains("MIX_F32");
    if !(cx.target.release.has(Defect::MixAddsPositiveZero) && rounds_to_half && adds_zero) {
        return None;
    }
    let mut repaired = inst.clone();
    repaired.operands[ADDEND_MODIFIERS] = NEGATE.into();
    Some(Edit::new(cx, format!("made {} add -0 to a product", inst.opcode)).replacing(id, repaired))
}
