//! Adds the constant offset of an indexed write to its index, if that is in a VGPR: llc's waterfall loop would drop it.
//!
//! Before: `%3 = SI_INDIRECT_DST_V16 %0, %1:vgpr, 3, %2`
//! After:  `%4 = V_ADD_U32 3, %1; %3 = SI_INDIRECT_DST_V16 %0, %4, 0, %2`

use super::{Context, Outcome};
use crate::analysis::Edit;
use crate::mir::{Inst, InstId, Operand, Place, RegFlags, RegOperand};
use crate::target::indexing::Access;
use crate::target::registers::{RegFile, Shape};
use crate::target::{Defect, opcodes};

/// Once the loop is made, nothing shows whether it had an offset.
pub fn screen(cx: &Context) -> bool {
    let is_write_in_waterfall = |id: InstId| {
        Access::read(cx, &cx[id]).is_some_and(|access| access.value.is_some())
            && cx.terminators(cx.block_of(id)).any(|id| opcodes::sets_exec(&cx[id]))
    };
    cx.target.release.has(Defect::IndexOffsetDropped) && cx.candidates().any(is_write_in_waterfall)
}

pub fn run(cx: &mut Context) -> Outcome {
    if cx.target.release.has(Defect::IndexOffsetDropped) {
        cx.rewrite_each(find);
    }
    Ok(())
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let [Operand::Reg(vector), index, Operand::Imm(offset), _] = cx[id].arguments() else { return None };
    // An offset outside the vector stays in the index.
    let is_dropped =
        cx[id].name().starts_with("SI_INDIRECT_DST_") && (1..cx.shape(*vector)?.words.into()).contains(offset);
    if !is_dropped || !cx.is_vgpr(index) {
        return None;
    }
    let mut edit = Edit::new(cx, format!("added the offset {offset} to the index of an indexed write"));
    let sum = edit.new_reg(cx.class_for(Shape::VGPR));
    let terms = [(*offset).into(), index.clone()];
    let add = if cx.target.has_carryless_add() {
        Inst::defining(sum, "V_ADD_U32_e32").with_all(terms)
    } else if cx.is_live_at("vcc", Place::Before(id)) {
        let carry = edit.new_reg(cx.class_for(Shape { file: RegFile::Sgpr, words: 2 }));
        Inst::defining(sum, "V_ADD_CO_U32_e64")
            .with(RegOperand::write(carry).with(RegFlags::DEAD))
            .with_all(terms)
            .with(0)
    } else {
        Inst::defining(sum, "V_ADD_CO_U32_e32").with_all(terms).with(opcodes::clobber("vcc"))
    };
    edit.insert(Place::Before(id), add.with(RegOperand::implicit("exec")));
    let mut write = cx[id].clone();
    write.operands[2..4].clone_from_slice(&[sum.into(), Operand::Imm(0)]);
    Some(edit.replacing(id, write))
}
