//! SDWA for instructions that have an immediate or an SGPR among their sources, and for those that llc passes over.
//!
//! Before: `%1 = V_LSHRREV_B32 16, %0; %2 = V_ADD_U32 %1, 7`
//! After:  `%2 = V_ADD_U32_sdwa %0, 7, src0_sel:WORD_1`
//! A scalar that SDWA cannot encode goes through a move, which is shared and leaves the loop where there is room.

mod fold;
mod moves;

use super::{Context, Outcome};
use crate::mir::{InstId, Operand};
use crate::target::alu::Alu;
use crate::target::{Defect, SdwaSupport};

/// llc's own peephole does as well unless a scalar, a pair of halves or, if it is old, a shared select is involved.
pub fn screen(cx: &Context) -> bool {
    let has_scalar = |id: InstId| {
        let is_scalar = |value: &Operand| cx.constant(value).is_some() || !cx.is_vgpr(value);
        Alu::read(&cx[id], &cx.target)
            .is_some_and(|alu| alu.has_sdwa_form(&cx.target) && alu.sources.iter().any(|it| is_scalar(&it.value)))
    };
    let is_skipped =
        |id: InstId| cx[id].name() == "V_CNDMASK_B32_e64" && cx.target.release.has(Defect::SdwaSkipsConditionalMoves);
    let is_candidate = |id: InstId| {
        let Some(extraction) = cx.extraction(id) else {
            return fold::into_pack(cx, id).is_some()
                || cx.placement(id).and_then(|placement| cx.source_of(placement.source)).is_some_and(has_scalar);
        };
        let users = cx.users(extraction.result);
        users.len() > 1 && cx.target.release.has(Defect::SdwaSoleUserOnly)
            || users.into_iter().any(|user| has_scalar(user) || is_skipped(user))
    };
    cx.target.sdwa() != SdwaSupport::None && cx.candidates().any(is_candidate)
}

pub fn run(cx: &mut Context) -> Outcome {
    if cx.target.sdwa() != SdwaSupport::None {
        let mut room = moves::Room::default();
        fold::run(cx, &room);
        moves::run(cx, &mut room);
    }
    Ok(())
}
