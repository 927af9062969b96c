//! Restores a copy of several words to physical SGPRs, of which `si-fix-sgpr-copies` reads only the first.
//!
//! Before: `$sgpr20_sgpr21 = V_READFIRSTLANE_B32 %0:vreg_64`
//! After:  `$sgpr20_sgpr21 = COPY %0`, which is left for `sgpr-uniform`

use crate::analysis::Edit;
use crate::mir::{Inst, InstId};
use crate::passes::Context;

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let result = cx[id].reg(0).filter(|result| result.is_def() && result.physical().is_some())?;
    let read = if cx[id].name() == "COPY" { cx.source_of(cx[id].reg(1)?)? } else { id };
    let source = cx[read].reg(1).filter(|_| cx[read].name() == "V_READFIRSTLANE_B32")?;
    let words = cx.shape(source)?.words;
    (words > 1 && cx.shape(result)?.words == words).then(|| {
        let mut edit = Edit::new(cx, format!("restored a copy of {words} words that llc had cut to one"));
        if read != id && cx[read].result().is_some_and(|narrow| cx.use_count(narrow) == 1) {
            edit.remove(read);
        }
        edit.replacing(id, Inst::copy(result.reg, source.reread()))
    })
}
