//! The operands of `INLINEASM`: the text, a word of flags, then groups of a descriptor and its registers.

use crate::mir::{Inst, Operand, RegOperand};

const HAS_SIDE_EFFECTS: i64 = 1;
const MAY_STORE: i64 = 16;
const IS_CONVERGENT: i64 = 32;

pub fn text(inst: &Inst) -> Option<&str> {
    match inst.operands.first() {
        Some(Operand::Other(text)) if inst.is_inline_asm() => Some(text),
        _ => None,
    }
}

/// Whether running the statement again, for other lanes, could be noticed other than in its results.
pub fn has_effects(inst: &Inst) -> bool {
    inst.imm(1).is_none_or(|flags| flags & (HAS_SIDE_EFFECTS | MAY_STORE | IS_CONVERGENT) != 0)
}

/// Each register that a constraint binds, with its position and llc's explanation of the constraint.
fn bound(inst: &Inst) -> impl Iterator<Item = (usize, RegOperand, &str)> {
    let mut explanation = "";
    inst.operands.iter().enumerate().filter(|_| inst.is_inline_asm()).filter_map(move |(at, operand)| {
        if let Operand::Explained(_, text) = operand {
            explanation = text.as_str();
        }
        Some((at, operand.reg()?, explanation))
    })
}

/// The positions of the inputs that have to be in an SGPR of the allocator's choice.
pub fn scalar_inputs(inst: &Inst) -> impl Iterator<Item = usize> {
    let is_scalar = |explanation: &str| explanation.contains(":SReg_") || explanation.contains(":SGPR_");
    let is_scalar_output = move |def: u16| bound(inst).any(|(at, _, text)| at == usize::from(def) && is_scalar(text));
    bound(inst)
        .filter(move |&(_, reg, text)| !reg.is_def() && reg.tied_to.map_or(is_scalar(text), is_scalar_output))
        .map(|(at, ..)| at)
}

/// The positions of the inputs whose constraint names a register.
pub fn fixed_inputs(inst: &Inst) -> impl Iterator<Item = usize> {
    bound(inst).filter(|&(_, _, text)| text == "reguse").map(|(at, ..)| at)
}

/// The outputs, without the clobbers.
pub fn outputs(inst: &Inst) -> impl Iterator<Item = RegOperand> {
    bound(inst).filter(|(_, reg, text)| reg.is_def() && !text.starts_with("clobber")).map(|(_, reg, _)| reg)
}
