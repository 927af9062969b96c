//! Mends the operands that GlobalISel gives to `v_fma_mix` and `v_mad_mix`: more SGPRs than the constant bus carries,
//! or a copy that it puts after the instruction that reads it.

use super::{Context, Outcome};
use crate::analysis::Edit;
use crate::mir::{InstId, Place, RegOperand};
use crate::target::opcodes;

pub fn screen(cx: &Context) -> bool {
    cx.finds_any(move_copy_up) || cx.finds_any(move_scalars_out)
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(move_copy_up);
    cx.rewrite_each(move_scalars_out);
    Ok(())
}

fn move_copy_up(cx: &Context, id: InstId) -> Option<Edit> {
    let is_later = |def: &InstId| cx.block_of(*def) == cx.block_of(id) && cx.slot_of(*def) > cx.slot_of(id);
    let reads = cx[id].reads().filter(|_| opcodes::is_mix(&cx[id]));
    let mut late: Vec<_> = reads.filter_map(|read| cx.source_of(read)).filter(is_later).collect();
    late.sort();
    late.dedup();
    late.first()?;
    let mut edit = Edit::new(cx, format!("moved a copy above the {} that reads it", cx[id].opcode));
    for copy in late {
        let source = cx.def(opcodes::moved_value(&cx[copy])?.reg()?.vreg()?)?;
        (!is_later(&source)).then_some(())?;
        edit.remove(copy);
        edit.insert(Place::Before(id), cx[copy].clone());
    }
    Some(edit)
}

fn move_scalars_out(cx: &Context, id: InstId) -> Option<Edit> {
    let mut inst = opcodes::is_mix(&cx[id]).then(|| cx[id].clone())?;
    let mut edit = Edit::new(cx, format!("moved a scalar out of {}, which had too many", inst.opcode));
    let mut kept: Vec<RegOperand> = Vec::new();
    for operand in &mut inst.operands {
        let is_sgpr = |reg: &RegOperand| reg.vreg().is_some() && cx.shape(*reg).is_some_and(|shape| !shape.is_vector());
        let Some(sgpr) = operand.reg().filter(is_sgpr).map(RegOperand::reread).filter(|it| !kept.contains(it)) else {
            continue;
        };
        if kept.len() < cx.target.constant_bus_limit() {
            kept.push(sgpr);
        } else {
            *operand = cx.in_vgpr(&mut edit, Place::Before(id), sgpr.into());
        }
    }
    (!edit.steps.is_empty()).then(|| edit.replacing(id, inst))
}
