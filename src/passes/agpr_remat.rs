//! Makes an AGPR's value again where it is needed, instead of saving it across what clobbers AGPRs.
//!
//! Before: `%0:agpr = V_ACCVGPR_WRITE 12; INLINEASM clobbers; use %0`
//! After:  `INLINEASM clobbers; %1:agpr = V_ACCVGPR_WRITE 12; use %1`
//! Legal because in SSA form a register that is a copy of a constant, or of another register, is so everywhere.

use std::collections::HashMap;

use super::{Context, Outcome};
use crate::analysis::{Edit, Word};
use crate::mir::{Inst, InstId, Operand, Place, RegOperand, Slot, VReg};
use crate::target::constants::{self, Type};
use crate::target::opcodes;
use crate::target::registers::{RegFile, Shape};

pub fn screen(cx: &Context) -> bool {
    let clobbers = clobbers(cx);
    cx.finds_any(write_directly) || cx.finds_any(|cx, id| remake(cx, id, &clobbers))
}

pub fn run(cx: &mut Context) -> Outcome {
    let clobbers = clobbers(cx);
    cx.rewrite_each(|cx, id| remake(cx, id, &clobbers));
    cx.rewrite_each(write_directly);
    Ok(())
}

/// Where calls and inline asm take AGPRs, in order.
fn clobbers(cx: &Context) -> Vec<Slot> {
    let is_agpr = |operand: RegOperand| operand.physical().is_some() && is_in_agprs(cx, operand);
    let takes_agprs = |inst: &Inst| opcodes::is_call(inst) || inst.is_inline_asm() && inst.writes().any(is_agpr);
    cx.insts().filter(|&id| takes_agprs(&cx[id])).map(|id| cx.slot_of(id)).collect()
}

fn is_in_agprs(cx: &Context, operand: RegOperand) -> bool {
    cx.shape(operand).is_some_and(|shape| shape.file == RegFile::Agpr)
}

/// Gives the user a fresh copy of each of its AGPR operands that had to outlive a clobber. Later users share it.
fn remake(cx: &Context, user: InstId, clobbers: &[Slot]) -> Option<Edit> {
    if clobbers.is_empty() || cx[user].is_phi() || opcodes::is_terminator(&cx[user]) {
        return None;
    }
    let clobbers_before = |id: InstId| clobbers.partition_point(|&clobber| clobber < cx.slot_of(id));
    let mut edit = Edit::new(cx, format!("made an AGPR value again for {}", cx[user].opcode));
    let mut changed: HashMap<InstId, Inst> = HashMap::new();
    let mut seen = Vec::new();
    for reg in cx[user].reads().filter_map(RegOperand::vreg) {
        let whole = RegOperand::read(reg);
        let Some(def) = cx.def(reg).filter(|_| is_in_agprs(cx, whole) && !seen.contains(&reg)) else { continue };
        seen.push(reg);
        // A value that enters a loop lives through all of it.
        let last_clobber = clobbers.last().copied().unwrap_or_default();
        let loops_over_clobber = || {
            let entered = cx.cfg().loops_left(cx.block_of(user), cx.block_of(def)).last();
            let is_clobber =
                |id: &InstId| cx.slot_of(*id) <= last_clobber && clobbers.binary_search(&cx.slot_of(*id)).is_ok();
            let blocks = cx.blocks().iter().filter(|block| entered.is_some_and(|it| cx.cfg().is_in_loop(block.id, it)));
            blocks.flat_map(|block| cx.insts_in(block.id)).any(|id| is_clobber(&id) && id != user)
        };
        let Some(words) = remakeable(cx, whole, def, user) else { continue };
        if clobbers_before(def) == clobbers_before(user) && !loops_over_clobber() {
            continue;
        }
        let fresh = edit.new_reg(cx.class(reg)?);
        let definition = build(cx, &mut edit, Place::Before(user), fresh, &words);
        edit.insert(Place::Before(user), definition);
        let is_next = |&other: &InstId| {
            other == user
                || cx.block_of(other) == cx.block_of(user)
                    && cx.slot_of(other) > cx.slot_of(user)
                    && clobbers_before(other) == clobbers_before(user)
                    && cx.keeps_lanes(Place::Before(user), Place::Before(other))
        };
        for other in cx.users(reg).into_iter().filter(is_next) {
            let inst = changed.entry(other).or_insert_with(|| cx[other].clone());
            *inst = inst.reading_instead(reg, fresh);
        }
    }
    let mut changed: Vec<_> = changed.into_iter().collect();
    changed.sort_by_key(|&(id, _)| id);
    changed.into_iter().for_each(|(id, inst)| edit.replace(id, inst));
    (!edit.steps.is_empty()).then_some(edit)
}

/// The value's words, if each is a constant or is still in a VGPR at the user.
fn remakeable(cx: &Context, value: RegOperand, def: InstId, user: InstId) -> Option<Vec<Word>> {
    let is_read_later = |source: VReg| {
        cx.users(source).into_iter().any(|other| match cx.block_of(other) == cx.block_of(user) {
            true => cx.slot_of(other) >= cx.slot_of(user),
            false => !cx[other].is_phi() && cx.cfg().dominates(cx.block_of(user), cx.block_of(other)),
        })
    };
    let is_at_hand = |word: &Word| match word {
        Word::Computed(source) => cx.is_vgpr(&(*source).into()) && source.vreg().is_some_and(is_read_later),
        _ => true,
    };
    let words = cx.origins(value).filter(|words| words.iter().any(|word| *word != Word::Undefined))?;
    (words.iter().all(is_at_hand) && cx.keeps_lanes(Place::Before(def), Place::Before(user))).then_some(words)
}

/// Skips the VGPRs on the way of inline constants into AGPRs.
fn write_directly(cx: &Context, id: InstId) -> Option<Edit> {
    let (result, source) = (cx[id].result()?, opcodes::moved_value(&cx[id])?.reg()?);
    let is_from_vgprs = cx.shape(source)?.file == RegFile::Vgpr && cx.use_count(source.vreg()?) == 1;
    if !is_from_vgprs || !is_in_agprs(cx, RegOperand::read(result)) {
        return None;
    }
    let is_inline =
        |word: &Word| word.constant().is_some_and(|value| constants::is_inline(&cx.target, Type::I32, value));
    let words = cx.origins(source).filter(|words| words.iter().all(is_inline))?;
    let mut edit = Edit::new(cx, "wrote inline constants straight into AGPRs");
    let definition = build(cx, &mut edit, Place::Before(id), result, &words);
    Some(edit.replacing(id, definition))
}

/// Inserts what leads up to the definition of `result`, and returns that.
fn build(cx: &Context, edit: &mut Edit, place: Place, result: VReg, words: &[Word]) -> Inst {
    // One VGPR serves all the words that have the same literal.
    let mut staged: HashMap<Operand, Operand> = HashMap::new();
    let mut write = |edit: &mut Edit, agpr: VReg, word: &Word| {
        let mut stage =
            |value: Operand| staged.entry(value.clone()).or_insert_with(|| cx.in_vgpr(edit, place, value)).clone();
        let source = match word {
            Word::Undefined => return Inst::defining(agpr, "IMPLICIT_DEF"),
            Word::Computed(source) => (*source).into(),
            Word::Constant(value) if constants::is_inline(&cx.target, Type::I32, *value) => {
                constants::immediate(*value).into()
            }
            Word::Constant(value) => stage(constants::immediate(*value).into()),
            Word::Symbol(symbol) => stage(symbol.clone()),
        };
        opcodes::vector(agpr, "V_ACCVGPR_WRITE_B32_e64", [source])
    };
    if let [word] = words {
        return write(edit, result, word);
    }
    let parts = words.iter().map(|word| {
        let agpr = edit.new_reg(cx.class_for(Shape::AGPR));
        let definition = write(edit, agpr, word);
        edit.insert(place, definition);
        RegOperand::read(agpr)
    });
    opcodes::tuple(result, &parts.collect::<Vec<_>>())
}
