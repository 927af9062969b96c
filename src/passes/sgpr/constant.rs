//! Sets an SGPR by a scalar move where llc copies it from a VGPR that holds a constant.
//!
//! Before: `%0:vgpr = V_MOV_B32 1234; $sgpr4 = COPY %0`
//! After:  `%1:sgpr = S_MOV_B32 1234; $sgpr4 = COPY %1`

use crate::analysis::{Edit, Word};
use crate::mir::InstId;
use crate::passes::Context;

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    super::meet(cx, id, "set an SGPR by a scalar move instead of a copy from a VGPR", |demand| {
        cx.origins(demand.value).is_some_and(|words| !words.iter().any(|word| matches!(word, Word::Computed(_))))
    })
}
