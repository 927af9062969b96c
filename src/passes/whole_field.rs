//! Makes GlobalISel's extraction of a 32-bit field a copy. The hardware reads five bits of the width, and so gives 0.
//!
//! Before: `%1 = V_BFE_U32 %0, 0, 32`
//! After:  `%1 = COPY %0`

use super::Context;
use crate::analysis::Edit;
use crate::mir::{Inst, InstId};

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let is_field = matches!(cx[id].name(), "V_BFE_U32_e64" | "V_BFE_I32_e64") && cx.is_from_global_isel();
    let [source, offset, width] = is_field.then(|| cx[id].arguments())? else { return None };
    // The intrinsics mean what the hardware does.
    let has_intrinsic =
        || cx.ir_function().is_some_and(|function| function.lines().any(|line| line.contains("bfe.i32(")));
    if (cx.constant(offset)?, cx.constant(width)?) != (0, 32) || has_intrinsic() {
        return None;
    }
    let mut edit = Edit::new(cx, "made the extraction of a whole register a copy");
    edit.premise = Some("llc's code gives 0");
    Some(edit.replacing(id, Inst::copy(cx[id].result()?, source.reg()?.reread())))
}
