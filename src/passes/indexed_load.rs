//! Finds the scalar load that llc makes of a loaded vector's element, when the index differs from lane to lane.
//!
//! Every lane would get the first one's element. By now its users are scalar too, so the MIR cannot be mended; the
//! error has the driver respell the function's IR.

use std::collections::HashSet;

use super::{Context, Outcome, Unrepairable};
use crate::analysis::{Uniformity, Word};
use crate::mir::{InstId, RegOperand};
use crate::target::Defect;

pub fn screen(cx: &Context) -> bool {
    if !cx.target.release.has(Defect::DivergentElementLoadIsScalar) {
        return false;
    }
    let mut suspects = cx.candidates().flat_map(|id| lane_reads_in_address(cx, id)).peekable();
    suspects.peek().is_some() && picks_from_loaded_vector(cx) && {
        let mut uniformity = Uniformity::new(cx, HashSet::new());
        suspects.any(|read| cx[read].reads().any(|vgpr| !uniformity.is_uniform(cx, vgpr, read)))
    }
}

pub fn run(cx: &mut Context) -> Outcome {
    let reason = "a vector is read by a scalar load at a divergent index";
    if screen(cx) { Err(Unrepairable::new(reason).mended_by("ir-opaque-vector")) } else { Ok(()) }
}

/// A load that llc has narrowed no longer says which IR value it is from.
fn lane_reads_in_address(cx: &Context, id: InstId) -> Vec<InstId> {
    let is_anonymous = cx[id].name().starts_with("S_LOAD_") && cx[id].memory.iter().all(|it| !it.0.contains(" from "));
    let lane_read = |word: Word| match word {
        Word::Computed(sgpr) => cx.source_of(sgpr).filter(|&def| cx[def].name() == "V_READFIRSTLANE_B32"),
        _ => None,
    };
    let address = cx[id].reads().filter(|_| is_anonymous).filter_map(|read: RegOperand| cx.origins(read));
    address.flatten().filter_map(lane_read).collect()
}

fn picks_from_loaded_vector(cx: &Context) -> bool {
    cx.ir_function().is_some_and(|function| {
        function.lines().any(|line| line.contains(" = load <"))
            && function.indexed_accesses().any(|access| !access.is_write && !access.vector.contains("%rllc"))
    })
}
