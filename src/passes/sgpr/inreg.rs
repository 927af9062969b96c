//! Makes caller and callee agree on the registers of `inreg` arguments in the C calling convention.
//!
//! llc's caller starts at s0, over the scratch descriptor that its callee skips. And both fill the registers of
//! special inputs that the callee does without, which a caller cannot know of a function that it only has a pointer to.
//! So a function that others can reach keeps clear of all special inputs; one that is private keeps llc's choice.

use crate::analysis::{Edit, Step};
use crate::mir::ir::{IrFunction, global_name};
use crate::mir::{Inst, InstId, Operand, PhysReg, Place, RegOperand};
use crate::passes::{Context, Outcome, Unrepairable};
use crate::target::calls::{self, ArgumentSgprs};
use crate::target::registers::Shape;
use crate::target::{Defect, opcodes};

type Renames = Vec<(PhysReg, PhysReg)>;

pub fn screen(cx: &Context) -> bool {
    cx.target.release.has(Defect::InregMismatch)
        && (receive(cx).is_some() || cx.candidates().any(|id| !matches!(pass(cx, id), Ok(None))))
}

pub fn run(cx: &mut Context) -> Outcome {
    if !cx.target.release.has(Defect::InregMismatch) {
        return Ok(());
    }
    if let Some(edit) = receive(cx) {
        cx.apply(edit);
    }
    for id in cx.candidates().collect::<Vec<_>>() {
        if let Some(edit) = pass(cx, id)? {
            cx.apply(edit);
        }
    }
    Ok(())
}

pub(super) fn callee_name(call: &Inst) -> Option<String> {
    call.arguments().iter().find_map(|argument| match argument {
        Operand::Other(text) => global_name(text).map(|(name, _)| name),
        _ => None,
    })
}

/// The SGPRs that this function reads, as the passes before the caller of this have left it.
pub(super) fn sgprs_read_by(cx: &Context, function: IrFunction) -> ArgumentSgprs {
    if cx.has_rewrite_by("inreg-arguments") {
        agreed(cx, &cx.name, function)
    } else {
        ArgumentSgprs::of_stock_callee(&cx.target, function, cx.ir)
    }
}

fn agreed(cx: &Context, name: &str, callee: IrFunction) -> ArgumentSgprs {
    let is_private = (callee.has_keyword("internal") || callee.has_keyword("private")) && !cx.ir.is_address_taken(name);
    let wanted = ArgumentSgprs::free(&cx.target, is_private.then_some(callee));
    if callee_renames(cx, callee, &wanted).is_some() {
        wanted
    } else {
        ArgumentSgprs::of_stock_callee(&cx.target, callee, cx.ir)
    }
}

/// `None` if the change would reach the arguments on the stack.
fn renames(words: &[bool], from: &ArgumentSgprs, to: &ArgumentSgprs) -> Option<Renames> {
    let pairs = from.assign(words.iter().copied()).into_iter().zip(to.assign(words.iter().copied()));
    pairs.filter(|(old, new)| old != new).map(|(old, new)| old.zip(new)).collect()
}

fn callee_renames(cx: &Context, callee: IrFunction, to: &ArgumentSgprs) -> Option<Renames> {
    let words = calls::parameter_words(callee, &cx.target, cx.ir)?;
    renames(&words, &ArgumentSgprs::of_stock_callee(&cx.target, callee, cx.ir), to)
}

fn renamed(renames: &Renames, operand: RegOperand) -> Option<PhysReg> {
    renames.iter().find(|(old, _)| operand.physical() == Some(*old)).map(|&(_, new)| new)
}

/// The callee's side: the copies at the entry read other registers.
fn receive(cx: &Context) -> Option<Edit> {
    let function = cx.ir_function().filter(|function| function.gpu_calling_convention().is_none())?;
    let renames = callee_renames(cx, function, &agreed(cx, &cx.name, function))?;
    let mut edit = Edit::new(cx, "read inreg arguments from the registers that callers use");
    let entry = cx.insts_in(cx.blocks()[0].id).take_while(|&id| !opcodes::is_call(&cx[id]) && !cx[id].is_inline_asm());
    for id in entry.filter(|&id| cx[id].name() == "COPY" || cx[id].is_debug()) {
        let mut inst = cx[id].clone();
        for operand in inst.regs_mut().filter(|operand| !operand.is_def()) {
            operand.reg = renamed(&renames, *operand).map_or(operand.reg, Into::into);
        }
        let is_vector = |at| inst.reg(at).and_then(|operand| cx.shape(operand)).is_some_and(Shape::is_vector);
        if let Some(result) = inst.result().filter(|_| inst != cx[id] && is_vector(1) && !is_vector(0)) {
            let vgpr = edit
                .define(Place::Before(id), cx.class_for(Shape::VGPR), |it| Inst::copy(it, inst.operands[1].clone()));
            edit.replace(id, opcodes::read_first_lane(result, vgpr));
        } else if inst != cx[id] {
            edit.replace(id, inst);
        }
    }
    let is_used = !edit.steps.is_empty();
    edit.steps.push(Step::RenameLiveIns(renames));
    is_used.then_some(edit)
}

/// The caller's side: the moves before the call set other registers.
fn pass(cx: &Context, id: InstId) -> Result<Option<Edit>, Unrepairable> {
    let call = &cx[id];
    // Only this convention starts at s0, and calls to graphics functions carry their own register mask.
    let is_other_convention = |operand: &Operand| matches!(operand, Operand::Other(text) if text.starts_with("csr_") && text.contains("_si_"));
    let passed = || {
        call.implicit_operands()
            .iter()
            .filter_map(Operand::reg)
            .filter(|it| !it.is_def())
            .filter_map(RegOperand::physical)
    };
    let is_c_call = matches!(call.name(), "SI_CALL" | "SI_TCRETURN") && !call.operands.iter().any(is_other_convention);
    if !is_c_call || !passed().any(|reg| reg.name() == "sgpr0") {
        return Ok(None);
    }
    let name = callee_name(call).unwrap_or_default();
    let callee = cx.ir.function(&name);
    let filled = ArgumentSgprs::of_stock_caller(&cx.target, callee);
    let wanted = callee.map_or_else(|| ArgumentSgprs::free(&cx.target, None), |callee| agreed(cx, &name, callee));
    // The call lists its arguments in order, which is all that is known of an indirect one.
    let listed = || {
        passed()
            .filter(|&reg| filled.contains(reg) || calls::is_argument_vgpr(reg))
            .map(|reg| filled.contains(reg))
            .collect()
    };
    let words: Vec<bool> =
        callee.and_then(|callee| calls::parameter_words(callee, &cx.target, cx.ir)).unwrap_or_else(listed);
    let renames = renames(&words, &filled, &wanted).ok_or_else(|| {
        Unrepairable::new(
            "a call has more inreg arguments than fit in registers, and llc would put them in the wrong place",
        )
    })?;
    Ok((!renames.is_empty()).then(|| rename_arguments(cx, id, &renames)))
}

fn rename_arguments(cx: &Context, call: InstId, renames: &Renames) -> Edit {
    let mut edit = Edit::new(cx, "passed inreg arguments in the registers that the callee reads");
    let sequence = cx.preceding(call).take_while(|&id| cx[id].name() != "ADJCALLSTACKUP" && !opcodes::is_call(&cx[id]));
    for id in sequence {
        let Some(new) = cx[id].reg(0).filter(|it| it.is_def()).and_then(|old| renamed(renames, old)) else { continue };
        // Set last, so that no special input is written over it and no other instruction clobbers it.
        let mut definition = cx[id].clone();
        let shape = cx[id].reg(0).and_then(|old| cx.shape(old)).unwrap_or(Shape::SGPR);
        let value = match definition.reg(1).filter(|source| definition.name() == "COPY" && source.vreg().is_some()) {
            Some(source) => source.reread(),
            None => RegOperand::read(edit.define(Place::Before(id), cx.class_for(shape), |it| {
                definition.operands[0] = RegOperand::write(it).into();
                definition
            })),
        };
        edit.remove(id);
        edit.insert(Place::Before(call), Inst::copy(new, value));
    }
    let mut inst = cx[call].clone();
    for operand in inst.regs_mut().filter(|operand| operand.is_implicit() && !operand.is_def()) {
        operand.reg = renamed(renames, *operand).map_or(operand.reg, Into::into);
    }
    edit.replacing(call, inst)
}
