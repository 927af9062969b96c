//! Multiply-adds with a literal K: mends those that cannot be encoded, and makes them where that saves a move.
//!
//! Before: `%1 = V_MOV_B32 11.0; %2 = V_MAC_F32 %0, 10.0, %1; $vgpr0 = COPY %2`
//! After:  `%1 = V_MOV_B32 11.0; %2 = V_MADMK_F32 %0, 10.0, %1; $vgpr0 = COPY %2`
//! Legal because the forms of one family differ in their operands alone, and the product commutes.

use super::{Context, Decline, Outcome};
use crate::analysis::Edit;
use crate::mir::{InstId, Operand, Place, RegOperand};
use crate::target::constants::{self, Type};
use crate::target::multiply_add::{Form, MultiplyAdd};
use crate::target::registers::Shape;
use crate::target::{Defect, opcodes};

pub fn screen(cx: &Context) -> bool {
    // The second literal may be folded in only after the MIR that is at hand.
    let may_get_literal = |id: InstId| {
        MultiplyAdd::read(&cx[id]).is_some_and(|mad| {
            mad.constant_position().is_some() && mad.terms.iter().filter_map(|term| cx.constant(term)).count() > 1
        })
    };
    cx.finds_any(find) || cx.target.release.has(Defect::SecondLiteralFolded) && cx.candidates().any(may_get_literal)
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(find);
    Ok(())
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let mad = MultiplyAdd::read(&cx[id])?;
    if mad.family.ty == Type::F16 && cx.target.has_true16_encodings() {
        return widen(cx, id, mad);
    }
    move_out_second_scalar(cx, id, &mad).or_else(|| take_literal(cx, id, &mad))
}

/// Uses the long form, which reaches every VGPR. llc would turn a tied form with a constant into a short one later.
fn widen(cx: &Context, id: InstId, mut mad: MultiplyAdd) -> Option<Edit> {
    let has_constant = mad.terms.iter().any(|term| cx.constant(term).is_some());
    if !cx.target.release.has(Defect::HalfConstantFormOutOfReach) || mad.form == Form::Free || !has_constant {
        return None;
    }
    mad.form = Form::Free;
    let edit = Edit::new(cx, format!("gave {} the encoding that reaches every VGPR", cx[id].opcode));
    Some(edit.replacing(id, mad.write(&cx[id], &cx.target)))
}

fn move_out_second_scalar(cx: &Context, id: InstId, mad: &MultiplyAdd) -> Option<Edit> {
    let k = mad.terms[mad.constant_position()?].imm()? as u32;
    if mad.family.is_scalar || fits_beside(cx, mad, &mad.terms[0], k) {
        return None;
    }
    let mut edit = Edit::new(cx, format!("moved a second scalar out of {}", cx[id].opcode));
    let mut mad = mad.clone();
    mad.terms[0] = cx.in_vgpr(&mut edit, Place::Before(id), mad.terms[0].clone());
    Some(edit.replacing(id, mad.write(&cx[id], &cx.target)))
}

/// Whether the first source can be `term` when the instruction's one literal is `k`.
fn fits_beside(cx: &Context, mad: &MultiplyAdd, term: &Operand, k: u32) -> bool {
    let ty = mad.family.ty;
    match term {
        Operand::Reg(_) => mad.family.is_scalar || cx.is_vgpr(term) || cx.target.constant_bus_limit() > 1,
        _ => term
            .imm()
            .is_some_and(|it| constants::is_inline(&cx.target, ty, it as u32) || (it as u32 ^ k) & ty.mask() == 0),
    }
}

fn take_literal(cx: &Context, id: InstId, mad: &MultiplyAdd) -> Option<Edit> {
    let ty = mad.family.ty;
    let is_literal =
        |term: &Operand| cx.constant(term).is_some_and(|value| !constants::is_inline(&cx.target, ty, value));
    let has_literal_k = mad.constant_position().is_some_and(|at| is_literal(&mad.terms[at]));
    if has_literal_k {
        return None;
    }
    if !mad.family.has_constant_forms(&cx.target) {
        let has_literal = cx.is_explaining() && mad.terms.iter().any(is_literal);
        return has_literal.then(|| cx.decline(id, Decline::NoLiteralForm))?;
    }
    let [a, b, c] = &mad.terms;
    let orders = [(Form::ConstantFactor, [a, b, c], 1), (Form::ConstantFactor, [b, a, c], 1)];
    let orders = orders.into_iter().chain([[a, b, c], [b, a, c]].map(|terms| (Form::ConstantAddend, terms, 2)));
    orders.filter(|&(_, terms, at)| is_literal(terms[at])).find_map(|(form, terms, at)| {
        cx.require(saves_move(cx, mad, form, terms[at]), id, Decline::SavesNoMove)?;
        let k = cx.constant(terms[at])? & ty.mask();
        let is_encodable = fits_beside(cx, mad, terms[0], k)
            && if mad.family.is_scalar { fits_beside(cx, mad, terms[3 - at], k) } else { cx.is_vgpr(terms[3 - at]) };
        cx.require(is_encodable, id, Decline::OperandsDoNotFit)?;
        let mut new = MultiplyAdd { form, terms: terms.map(Operand::clone), ..mad.clone() };
        new.terms[at] = constants::immediate(k).into();
        let inst = new.write(&cx[id], &cx.target);
        let edit = Edit::new(cx, format!("made {} a {}, which saves a move", cx[id].opcode, inst.opcode));
        Some(edit.replacing(id, inst).optional())
    })
}

fn saves_move(cx: &Context, mad: &MultiplyAdd, form: Form, literal: &Operand) -> bool {
    let feeds_only_this = |reg: RegOperand| {
        let def = cx.source_of(reg).filter(|&def| opcodes::moved_value(&cx[def]).is_some());
        def.and(reg.vreg()).is_some_and(|reg| cx.use_count(reg) == 1)
    };
    // A result that is tied to the addend has to be moved if a particular register is wanted for it.
    let has_fixed_home = |result| {
        let is_fixed = |home: RegOperand| home.physical().is_some() && Shape::of(cx, home) == cx.shape(mad.result);
        cx.users(result).into_iter().any(|user| cx[user].name() == "COPY" && cx[user].writes().any(is_fixed))
    };
    match (mad.form, form) {
        // Shrinking folds a factor into the tied form without any help.
        (Form::Tied, Form::ConstantFactor) => mad.result.vreg().is_some_and(has_fixed_home),
        _ => literal.reg().is_some_and(feeds_only_this),
    }
}
