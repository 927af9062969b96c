//! Mends the index of an indexed read or write.
//!
//! - An index that has folded to a constant becomes a plain access; llc would take it for a register.
//! - GlobalISel counts 64-bit scalar elements where the hardware counts registers, so the index is doubled.
//! - GlobalISel moves a constant from the index into the base register, though what is left may be negative and the
//!   hardware's index is unsigned. The constant is added back.

use super::{Context, Outcome, Unrepairable};
use crate::analysis::{Edit, Word};
use crate::mir::{Inst, InstId, Operand, PhysReg, Place, RegFlags, RegOperand, SubReg, VReg};
use crate::target::indexing::Access;
use crate::target::registers::Shape;
use crate::target::{Defect, opcodes};

pub fn screen(cx: &Context) -> bool {
    cx.finds_any(find) || may_have_lost_offset(cx)
}

pub fn run(cx: &mut Context) -> Outcome {
    if may_have_lost_offset(cx) {
        let reason = "GlobalISel may have dropped a constant from the index of a 64-bit element";
        return Err(Unrepairable::new(reason).avoided_by("global-isel", "0"));
    }
    cx.rewrite_each(find);
    Ok(())
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let access = Access::read(cx, &cx[id])?;
    match access.index.as_ref().and_then(|index| cx.constant(index)) {
        Some(index) => access_directly(cx, id, &access, index),
        None if cx.is_from_global_isel() => correct_index(cx, id, access),
        None => None,
    }
}

fn access_directly(cx: &Context, id: InstId, access: &Access, index: u32) -> Option<Edit> {
    let mut edit = Edit::new(cx, "replaced an indexed access by a direct one, as its index is a constant");
    // Past the end the result is poison, so any element will do.
    let word = access.first_word.wrapping_add(index).min(access.shape.words - 1);
    let result = cx[id].result()?;
    let inst = match access.value.clone() {
        None => Inst::copy(result, cx.word_of(access.vector, word)?),
        Some(value) if access.shape.words == 1 => opcodes::vector_move(result, value),
        Some(value) => {
            let value = cx.in_vgpr(&mut edit, Place::Before(id), value);
            Inst::defining(result, "INSERT_SUBREG")
                .with(access.vector.reread())
                .with(value)
                .with(SubReg::of_words(word..word + 1))
        }
    };
    Some(edit.replacing(id, inst))
}

fn correct_index(cx: &Context, id: InstId, mut access: Access) -> Option<Edit> {
    let m0 = PhysReg::new("m0");
    let sets_m0 = |id: &InstId| opcodes::is_call(&cx[*id]) || cx[*id].writes().any(|it| it.physical() == Some(m0));
    let in_m0 = || opcodes::moved_value(&cx[cx.preceding(id).find(sets_m0)?])?.reg().filter(|it| it.vreg().is_some());
    let index = access.index.as_ref().map_or_else(in_m0, Operand::reg).map(RegOperand::reread);
    let scales = access.element_words > 1 && cx.target.release.has(Defect::WideIndexUnscaled);
    let rebases = access.first_word > 0 && !index.is_some_and(|index| is_never_negative(cx, index, 4));
    if !scales && !rebases {
        return None;
    }

    let mut edit =
        Edit::new(cx, if scales { "scaled an index to registers" } else { "kept an index from being negative" });
    edit.premise = Some("it changes which element llc's code picks");
    let (place, class) = (Place::Before(id), cx.class_for(Shape::SGPR));
    let original =
        index.unwrap_or_else(|| RegOperand::read(edit.define(place, class, |it| Inst::copy(it, RegOperand::read(m0)))));
    let mut index: Operand = original.into();
    if scales {
        index = edit.define(place, class, |it| Inst::defining(it, "S_MUL_I32").with(index).with(2)).into();
    }
    if rebases {
        index = add(cx, &mut edit, id, index, std::mem::take(&mut access.first_word)).into();
    }
    match &mut access.index {
        Some(operand) => *operand = index,
        None => {
            edit.insert(place, Inst::copy(m0, index));
            // The next access may count on the same M0.
            edit.insert(cx.after(id), Inst::copy(m0, original));
        }
    }
    Some(edit.replacing(id, access.write(&cx[id])))
}

/// A scalar add before `id` that leaves SCC as it was, if that is needed.
fn add(cx: &Context, edit: &mut Edit, id: InstId, index: Operand, offset: u32) -> VReg {
    let (place, class, scc) = (Place::Before(id), cx.class_for(Shape::SGPR), RegOperand::implicit("scc"));
    let save = |it| Inst::defining(it, "S_CSELECT_B32").with_all([1, 0]).with(scc);
    let saved = cx.is_live_at("scc", Place::Before(id)).then(|| edit.define(place, class, save));
    let add = |it| Inst::defining(it, "S_ADD_I32").with(index).with(i64::from(offset)).with(opcodes::clobber("scc"));
    let sum = edit.define(place, class, add);
    if let Some(saved) = saved {
        edit.insert(place, Inst::new("S_CMP_LG_U32").with(saved).with(0).with(scc.with(RegFlags::DEF)));
    }
    sum
}

fn is_never_negative(cx: &Context, value: RegOperand, depth: u32) -> bool {
    let holds = |operand: &Operand| match (cx.constant(operand), operand.reg()) {
        (Some(value), _) => value as i32 >= 0,
        (None, reg) => reg.is_some_and(|reg| depth > 0 && is_never_negative(cx, reg, depth - 1)),
    };
    let Some(Word::Computed(source)) = cx.origin(value, 0) else { return false };
    let Some(def) = cx.source_of(source) else { return false };
    match (opcodes::stem(&cx[def]), cx[def].arguments()) {
        ("S_AND_B32" | "V_AND_B32" | "S_MIN_U32" | "V_MIN_U32", [a, b]) => holds(a) || holds(b),
        ("S_LSHR_B32", [_, amount]) | ("V_LSHRREV_B32", [amount, _]) => {
            cx.constant(amount).is_some_and(|it| it % 32 > 0)
        }
        ("V_READFIRSTLANE_B32", [source]) => holds(source),
        _ => false,
    }
}

/// The add is gone from the MIR by now, so the IR is asked whether a vector of 64-bit elements has a computed index.
fn may_have_lost_offset(cx: &Context) -> bool {
    let applies = cx.is_from_global_isel() && cx.target.release.has(Defect::WideIndexOffsetDropped);
    let in_vgprs = cx.candidates().filter_map(|id| Access::read(cx, &cx[id])).filter(|access| access.shape.is_vector());
    let widest = applies.then(|| in_vgprs.map(|access| access.shape.words).max()).flatten();
    let Some((function, widest)) = cx.ir_function().zip(widest) else { return false };
    let is_harmless = |vector: &str| {
        let length = vector.strip_prefix('<').and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
        let is_narrow = [" x i32>", " x float>", " x i16>", " x half>", " x i8>"].iter().any(|it| vector.contains(it));
        is_narrow || length.is_some_and(|length| 2 * length.min(16) > widest)
    };
    let is_given =
        |index: &str| function.parameters().iter().any(|it| it.rsplit(' ').next() == index.rsplit(' ').next());
    function.indexed_accesses().any(|access| !is_harmless(access.vector) && !is_given(access.index))
}
