//! Makes a scalar `x & x` or `x | x` a copy, where it feeds the same operation.
//!
//! Before: `%1 = S_AND_B32 %0, %0; %2 = S_AND_B32 %1, 255`
//! After:  `%1 = COPY %0; %2 = S_AND_B32 %1, 255`
//! `si-lower-control-flow` would merge the two by dropping the repeated operand altogether: `S_AND_B32 255, 255`.

use super::Context;
use crate::analysis::Edit;
use crate::mir::{Inst, InstId, Operand};

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let inst = &cx[id];
    let is_mask_logic = matches!(inst.name(), "S_AND_B32" | "S_AND_B64" | "S_OR_B32" | "S_OR_B64");
    let [Operand::Reg(left), Operand::Reg(right)] = is_mask_logic.then(|| inst.arguments())? else { return None };
    let result = inst.result().filter(|_| left.vreg().is_some() && left.reread() == right.reread())?;
    let is_merged = cx.users(result).into_iter().any(|user| cx[user].opcode == inst.opcode);
    (is_merged && !cx.is_live_at("scc", cx.after(id))).then(|| {
        Edit::new(cx, format!("made {} of one value a copy", inst.opcode))
            .replacing(id, Inst::copy(result, left.reread()))
    })
}
