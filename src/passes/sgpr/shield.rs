//! Keeps `si-fix-sgpr-copies` away from a copy to physical SGPRs whose source it is going to move into VGPRs.
//!
//! Before: `%1:sgpr = S_AND_B32 %0, 255; $sgpr4 = COPY %1`, where `%0` comes from a VGPR
//! After:  `%2:vgpr = COPY %1; $sgpr4 = COPY %2`, which it leaves for `sgpr-uniform`
//! Else LLVM 16 and 17 replace every mention of s4 in the function with the VGPR.

use std::collections::HashSet;

use crate::analysis::Edit;
use crate::mir::{Inst, InstId, Operand, Place, RegOperand, VReg};
use crate::passes::{Context, Outcome};
use crate::target::registers::{RegFile, Shape};
use crate::target::{inline_asm, opcodes};

/// Looks for the damage: a VGPR that stands where only a physical register can.
pub fn screen(cx: &Context) -> bool {
    let is_vector =
        |reg: RegOperand| !reg.is_def() && reg.vreg().is_some() && cx.shape(reg).is_some_and(Shape::is_vector);
    cx.candidates().map(|id| &cx[id]).any(|inst| match inst.name() {
        "SI_RETURN_TO_EPILOG" => inst.regs().any(is_vector),
        _ if opcodes::is_call(inst) => inst.implicit_operands().iter().filter_map(Operand::reg).any(is_vector),
        _ => inline_asm::fixed_inputs(inst).filter_map(|at| inst.reg(at)).any(is_vector),
    })
}

pub fn run(cx: &mut Context) -> Outcome {
    let exposed = fed_by_vgprs(cx);
    cx.rewrite_each(|cx, id| shield(cx, id, &exposed));
    Ok(())
}

/// The scalar registers that copies and scalar arithmetic derive from a vector register.
fn fed_by_vgprs(cx: &Context) -> HashSet<VReg> {
    let is_vector = |&reg: &VReg| cx.shape(RegOperand::read(reg)).is_some_and(Shape::is_vector);
    let passes_on = |inst: &Inst| !inst.name().starts_with("V_") && inst.memory.is_empty() && !inst.is_inline_asm();
    let mut pending: Vec<VReg> = (0..cx.vreg_count()).map(VReg::from_index).filter(is_vector).collect();
    let mut fed = HashSet::new();
    while let Some(reg) = pending.pop() {
        let users = cx.users(reg).into_iter().map(|user| &cx[user]).filter(|inst| passes_on(inst));
        let results = users.flat_map(Inst::writes).filter_map(RegOperand::vreg);
        pending.extend(results.filter(|result| !is_vector(result) && fed.insert(*result)));
    }
    fed
}

fn shield(cx: &Context, id: InstId, exposed: &HashSet<VReg>) -> Option<Edit> {
    let sgprs = cx[id].reg(0).filter(|_| cx[id].name() == "COPY")?.physical()?;
    let source = cx[id].reg(1).filter(|source| source.vreg().is_some_and(|reg| exposed.contains(&reg)))?;
    let shape = Shape { file: RegFile::Vgpr, words: sgprs.numbers_in("sgpr")?.len() as u32 };
    let mut edit = Edit::new(cx, format!("kept llc from breaking the copy to {sgprs}"));
    let vgprs = edit.define(Place::Before(id), cx.class_for(shape), |it| Inst::copy(it, source.reread()));
    Some(edit.replacing(id, Inst::copy(sgprs, vgprs)))
}
