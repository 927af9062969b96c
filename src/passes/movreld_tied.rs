//! Indexed writes: each updates the registers of its result, from a value that it can encode, and fills nothing
//! that is undefined.
//!
//! Before: `V_MOVRELD_B32 %0.sub0, %1, implicit-def %2, implicit %0`, which writes into the old vector
//! After:  `%2 = V_INDIRECT_REG_WRITE_MOVREL_B32_V4 %0, %1, sub0`, whose result is tied to a copy of it

use super::{Context, Outcome};
use crate::analysis::{Edit, Word};
use crate::mir::{Inst, InstId, Operand, Place, RegFlags, RegOperand, SubReg};
use crate::target::constants::{self, Type};
use crate::target::indexing::{self, Access};
use crate::target::registers::Shape;
use crate::target::{Defect, opcodes};

pub fn screen(cx: &Context) -> bool {
    cx.finds_any(tie) || cx.finds_any(move_scalar_value) || !zeroed_for_nothing(cx).is_empty()
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(tie);
    cx.rewrite_each(move_scalar_value);
    let zeroed = zeroed_for_nothing(cx);
    cx.rewrite_each(|cx, id| zeroed.binary_search(&id).ok().and_then(|_| leave_undefined(cx, id)));
    Ok(())
}

/// The bare instruction names the old vector as its destination, and the new one only implicitly.
fn tie(cx: &Context, id: InstId) -> Option<Edit> {
    let inst = &cx[id];
    let ("V_MOVRELD_B32_e32" | "S_MOVRELD_B32", [Operand::Reg(base), value]) = (inst.name(), inst.arguments()) else {
        return None;
    };
    let vector = RegOperand { sub: None, ..base.reread() };
    let result = inst.writes().find(|result| result.whole_vreg().is_some())?;
    let shape = cx.shape(vector).filter(|&shape| cx.shape(result) == Some(shape))?;
    let is_read = inst.reads().any(|read| read.is_implicit() && read.reg == vector.reg && !read.is_undef());
    let vector = if is_read { RegOperand::read(vector.reg) } else { vector };
    let first_word = base.sub.map_or(Some(0..1), SubReg::words)?.start;

    let mut edit = Edit::new(cx, "tied the result of an indexed write to the vector that it changes");
    let words = indexing::TIED_WIDTHS.into_iter().find(|&width| width >= shape.words)?;
    if words == shape.words {
        let write = indexing::tied_write(RegOperand::write(result.reg), vector, shape, first_word, value.clone())?;
        return Some(edit.replacing(id, write));
    }
    // Other widths are padded to the next that has an opcode.
    let (padded, place) = (Shape { words, ..shape }, Place::Before(id));
    let parts = (0..shape.words).map(|word| cx.word_of(vector, word)).collect::<Option<Vec<_>>>()?;
    let old = edit.define(place, cx.class_for(padded), |it| opcodes::tuple(it, &parts));
    let new = edit.new_reg(cx.class_for(padded));
    edit.insert(
        place,
        indexing::tied_write(RegOperand::write(new), RegOperand::read(old), padded, first_word, value.clone())?,
    );
    let part = |word| RegOperand { sub: Some(SubReg::of_words(word..word + 1)), ..RegOperand::read(new) };
    Some(edit.replacing(id, opcodes::tuple(result.reg, &(0..shape.words).map(part).collect::<Vec<_>>())))
}

/// M0 takes the only scalar operand that `v_movreld` has before gfx10.
fn move_scalar_value(cx: &Context, id: InstId) -> Option<Edit> {
    let mut access = Access::read(cx, &cx[id]).filter(|access| access.shape.is_vector() && access.index.is_none())?;
    let value = access.value.take().filter(|value| !cx.is_vgpr(value) && cx.target.constant_bus_limit() == 1)?;
    let is_inline = |value: i64| constants::is_inline(&cx.target, Type::I32, value as u32);
    if value.reg().is_none() && value.imm().is_none_or(is_inline) {
        return None;
    }
    let mut edit = Edit::new(cx, "moved the scalar value of an indexed write into a VGPR");
    access.value = Some(cx.kept_in_vgpr(&mut edit, Place::Before(id), value));
    Some(edit.replacing(id, access.write(&cx[id])))
}

fn leave_undefined(cx: &Context, id: InstId) -> Option<Edit> {
    let (holder, reader) = initial_vector(cx, id)?;
    let mut edit = Edit::new(cx, "left an undefined vector unfilled before an indexed write").optional();
    edit.premise = Some("only the IR shows that the vector is undefined");
    let place = if cx[reader].is_phi() { Place::Before(cx.def(holder.vreg()?)?) } else { Place::Before(id) };
    let undefined = edit.define(place, cx.class(holder.vreg()?)?, |it| Inst::defining(it, "IMPLICIT_DEF"));
    Some(edit.replacing(reader, cx[reader].reading_instead(holder.vreg()?, undefined)))
}

/// The vector that a write starts from, and what reads it: the write, or the PHI of the waterfall loop around it.
fn initial_vector(cx: &Context, write: InstId) -> Option<(RegOperand, InstId)> {
    let vector = Access::read(cx, &cx[write]).filter(|access| access.value.is_some())?.vector;
    let Some(phi) = cx.source_of(vector).filter(|&def| cx[def].is_phi()) else { return Some((vector, write)) };
    let (carried, entering): (Vec<_>, Vec<_>) = cx[phi].reads().partition(|read| read.vreg() == cx[write].result());
    let is_waterfall = cx.terminators(cx.block_of(write)).any(|id| opcodes::sets_exec(&cx[id]));
    Some(if let ([_], [entering], true) = (&carried[..], &entering[..], is_waterfall) {
        (*entering, phi)
    } else {
        (vector, write)
    })
}

/// The writes whose vector of zeros is an undefined one in the IR, in order.
///
/// The MIR does not tell the two apart. They can be told by counting, if each dynamic `insertelement` became one write.
fn zeroed_for_nothing(cx: &Context) -> Vec<InstId> {
    let is_write = |id: &InstId| Access::read(cx, &cx[*id]).is_some_and(|access| access.value.is_some());
    let applies = cx.target.release.has(Defect::UndefinedVectorZeroed) && !cx.is_from_global_isel();
    let writes: Vec<_> = if applies { cx.candidates().filter(is_write).collect() } else { Vec::new() };
    let Some(function) = cx.ir_function().filter(|_| !writes.is_empty()) else { return Vec::new() };

    let bases: Vec<_> = function.indexed_accesses().filter(|it| it.is_write).map(|it| it.vector).collect();
    let is_plain =
        |base: &&str| (base.contains(" x i32> ") || base.contains(" x float> ")) && !base.ends_with("zeroinitializer");
    let undefined = bases.iter().filter(|base| base.ends_with("> undef") || base.ends_with("> poison")).count();
    let is_zero = |(vector, _): (RegOperand, InstId)| {
        !vector.flags.contains(RegFlags::UNDEF)
            && cx.origins(vector).is_some_and(|it| it.iter().all(|word| *word == Word::Constant(0)))
    };
    let mut zeroed: Vec<_> = writes.iter().copied().filter(|&id| initial_vector(cx, id).is_some_and(is_zero)).collect();
    zeroed.sort();
    let is_certain = bases.len() == writes.len() && bases.iter().all(is_plain) && zeroed.len() == undefined;
    if is_certain { zeroed } else { Vec::new() }
}
