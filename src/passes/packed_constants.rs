//! Keeps a packed operand such as `0x0000ffff` from being encoded as the inline constant -1, whose high half is -1 too.
//!
//! Before: `V_PK_SUB_I16 %0, 0x0000ffff`
//! After:  `%1 = V_MOV_B32 0x0000ffff; V_PK_SUB_I16 %0, %1`

use super::{Context, Outcome};
use crate::analysis::Edit;
use crate::mir::{InstId, Place};
use crate::target::Defect;

/// The modifiers by which either half of the result reads the high half of a source.
const READS_HIGH_HALF: i64 = 4 | 8;

pub fn screen(cx: &Context) -> bool {
    // The constant may be folded in only after the MIR that is at hand.
    cx.candidates().any(|id| misread_sources(cx, id).next().is_some())
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(|cx, id| {
        let misread: Vec<_> = misread_sources(cx, id).filter(|&at| cx[id].imm(at).is_some()).collect();
        let mut inst = misread.first().map(|_| cx[id].clone())?;
        let mut edit = Edit::new(cx, format!("moved a constant out of {}, which would misread it", inst.opcode));
        for at in misread {
            inst.operands[at] = cx.in_vgpr(&mut edit, Place::Before(id), inst.operands[at].clone());
        }
        Some(edit.replacing(id, inst))
    });
    Ok(())
}

fn misread_sources<'a>(cx: &'a Context, id: InstId) -> impl Iterator<Item = usize> + 'a {
    let inst = &cx[id];
    let applies = cx.target.release.has(Defect::PackedLiteralTakenAsInline)
        && inst.name().starts_with("V_PK_")
        && inst.name().ends_with("16");
    // Each source follows its modifiers. What follows the sources is too small to match.
    [2, 4, 6].into_iter().filter(move |&at| {
        applies
            && inst.imm(at - 1).is_some_and(|modifiers| modifiers & READS_HIGH_HALF != 0)
            && inst
                .operands
                .get(at)
                .and_then(|it| cx.constant(it))
                .is_some_and(|value| (0xfff0..=0xffff).contains(&value))
    })
}
