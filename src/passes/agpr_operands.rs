//! Loads straight into AGPRs what only MFMA multiplies or a store writes, which leaves the VGPRs to the arithmetic.
//!
//! Before: `%1:vreg_64 = DS_READ_B64 %0; MFMA %1, ...`
//! After:  `%2:areg_64 = DS_READ_B64 %0; MFMA %2, ...`
//! Legal because from gfx90a on these loads, stores and factors take either file.

use super::{Context, Outcome};
use crate::analysis::{Edit, Liveness};
use crate::mir::{Inst, InstId, RegOperand};
use crate::target::matrix;
use crate::target::registers::{RegFile, Shape};

/// Those whose data can be in AGPRs without a change of opcode, and that have no operand tied to it.
const LOADS: [&str; 5] = ["DS_READ_B", "DS_READ2_B", "DS_READ2ST64_B", "BUFFER_LOAD_DWORD", "GLOBAL_LOAD_DWORD"];
const STORE: &str = "DS_WRITE_B";

pub fn screen(cx: &Context) -> bool {
    cx.target.has_unified_accumulators() && cx.budget().is_some_and(|budget| budget.agprs > 0) && cx.finds_any(park)
}

pub fn run(cx: &mut Context) -> Outcome {
    let Some(budget) = cx.budget().filter(|_| screen(cx)) else { return Ok(()) };
    let liveness = Liveness::new(cx);
    let taken = cx.blocks().iter().map(|block| liveness.through(cx, block.id).1.agprs).max().unwrap_or(0);
    // Where the accumulators are in AGPRs, there is room in the VGPRs instead.
    if taken as u32 <= budget.agprs / 4 {
        cx.rewrite_each(park);
    }
    Ok(())
}

fn park(cx: &Context, load: InstId) -> Option<Edit> {
    let old = cx[load].result().filter(|_| LOADS.iter().any(|prefix| cx[load].name().starts_with(prefix)))?;
    let shape = cx.shape(RegOperand::read(old)).filter(|shape| shape.file != RegFile::Agpr)?;
    let users = cx.users(old);
    let takes_agprs = |inst: &Inst| {
        let allowed: &[usize] = match inst.name() {
            _ if matrix::is_mfma(inst) => &matrix::FACTORS,
            name if name.starts_with(STORE) => &[1],
            _ => &[],
        };
        (0..inst.operands.len()).all(|at| allowed.contains(&at) || inst.reg(at).and_then(RegOperand::vreg) != Some(old))
    };
    if users.is_empty() || !users.iter().all(|&id| takes_agprs(&cx[id])) {
        return None;
    }
    let mut edit = Edit::new(cx, format!("loaded into AGPRs with {}", cx[load].opcode));
    let new = edit.new_reg(cx.class_for(Shape { file: RegFile::Agpr, ..shape }));
    users.into_iter().for_each(|id| edit.replace(id, cx[id].reading_instead(old, new)));
    let mut inst = cx[load].clone();
    inst.operands[0] = RegOperand { reg: new.into(), ty: None, ..inst.reg(0)? }.into();
    Some(edit.replacing(load, inst))
}
