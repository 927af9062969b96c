//! Undoes what `si-fix-sgpr-copies` makes of a copy to physical SGPRs when it moves the source into VGPRs, so that
//! `sgpr-uniform` finds a plain copy.
//!
//! Newer releases read one word of a tuple: `$sgpr20_sgpr21 = V_READFIRSTLANE_B32 %0:vreg_64`.
//! Older ones empty the copy, and give its user the VGPR: `$sgpr20 = IMPLICIT_DEF; INLINEASM %0:vgpr_32`.

use super::uniform::consumer;
use crate::analysis::Edit;
use crate::mir::{Inst, InstId, Operand, Place, RegOperand};
use crate::passes::{Context, Outcome};
use crate::target::{inline_asm, opcodes};

pub fn screen(cx: &Context) -> bool {
    cx.candidates().any(|id| widen_read(cx, id).is_some() || !unbound_operands(cx, id).is_empty())
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(|cx, id| widen_read(cx, id).or_else(|| bind_again(cx, id)));
    Ok(())
}

fn widen_read(cx: &Context, id: InstId) -> Option<Edit> {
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

/// The positions of the vector registers that stand where only a physical register can.
fn unbound_operands(cx: &Context, id: InstId) -> Vec<usize> {
    let inst = &cx[id];
    let positions: Vec<usize> = match inst.name() {
        "SI_RETURN_TO_EPILOG" => (0..inst.operands.len()).collect(),
        _ if opcodes::is_call(inst) => {
            (inst.operands.len() - inst.implicit_operands().len()..inst.operands.len()).collect()
        }
        _ => inline_asm::fixed_inputs(inst).collect(),
    };
    let is_unbound =
        |reg: RegOperand| !reg.is_def() && reg.vreg().is_some() && cx.shape(reg).is_some_and(|it| it.is_vector());
    positions.into_iter().filter(|&at| inst.reg(at).is_some_and(is_unbound)).collect()
}

/// The emptied copies stand before their user in the order of its operands.
fn bind_again(cx: &Context, user: InstId) -> Option<Edit> {
    let positions = unbound_operands(cx, user);
    let is_emptied =
        |&id: &InstId| cx[id].name() == "IMPLICIT_DEF" && cx[id].result().is_none() && consumer(cx, id) != Some(user);
    let mut emptied: Vec<_> = cx.preceding(user).filter(is_emptied).take(positions.len()).collect();
    emptied.reverse();
    if positions.is_empty() || emptied.len() < positions.len() {
        return None;
    }
    let (mut edit, mut inst) =
        (Edit::new(cx, format!("gave {} its physical SGPRs back", cx[user].opcode)), cx[user].clone());
    for (at, id) in positions.into_iter().zip(emptied) {
        let (sgpr, value) = (cx[id].reg(0)?.reg, inst.reg(at)?);
        edit.remove(id);
        edit.insert(Place::Before(user), Inst::copy(sgpr, value.reread()));
        inst.operands[at] = Operand::Reg(RegOperand { reg: sgpr, sub: None, ty: None, ..value });
    }
    Some(edit.replacing(user, inst))
}
