//! Gets rid of the moves that feed scalars to SDWA: by an inline constant, by sharing, or by leaving the loop.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::analysis::{Edit, Pressure};
use crate::mir::{BlockId, InstId, Operand, PhysReg, Place, RegOperand, VReg};
use crate::passes::Context;
use crate::target::alu::Alu;
use crate::target::constants::{self, InlineConstant};
use crate::target::registers::Shape;
use crate::target::sdwa::{Placeholders, Select};
use crate::target::{SdwaSupport, inline_asm, opcodes};

/// The scheduler takes more registers than the code needs as it stands. This many are left for it.
const SLACK: u32 = 12;

/// How many more values can stay in VGPRs through a loop without costing a wave.
#[derive(Default)]
pub(super) struct Room {
    pressure: OnceCell<u32>,
    taken: u32,
}

impl Room {
    /// As [`before_loops`], if there is room to keep the value.
    pub fn way_out(&self, cx: &Context, block: BlockId, value: &Operand) -> Option<BlockId> {
        let before = before_loops(cx, block, value)?;
        let pressure = *self.pressure.get_or_init(|| Pressure::new(cx).peak());
        (pressure + self.taken + SLACK < cx.target.vgpr_ceiling(pressure)).then_some(before)
    }
}

/// The block before the loops around `block` in which `value` does not change.
pub(super) fn before_loops(cx: &Context, block: BlockId, value: &Operand) -> Option<BlockId> {
    let home = match value {
        Operand::Reg(reg) => Some(cx.block_of(cx.def(reg.vreg()?)?)),
        _ => None,
    };
    let is_invariant = |&header: &BlockId| home.is_none_or(|home| !cx.cfg().is_in_loop(home, header));
    let outermost = cx.cfg().loops_around(block).take_while(is_invariant).last()?;
    let before = cx.cfg().immediate_dominator(outermost)?;
    let is_outside = cx.cfg().loops_left(before, block).next().is_none() && cx.cfg().successors(before).count() == 1;
    (is_outside && cx.keeps_lanes(Place::End(before), Place::End(block))).then_some(before)
}

pub(super) fn run(cx: &mut Context, room: &mut Room) {
    if cx.target.sdwa() == SdwaSupport::Scalars && can_have_stand_ins(cx) {
        for id in cx.candidates().collect::<Vec<_>>() {
            if let Some((edit, placeholders)) = inline(cx, id) {
                cx.placeholders = placeholders;
                cx.apply(edit);
            }
        }
    }
    let mut made: HashMap<(BlockId, Operand), VReg> = HashMap::new();
    cx.rewrite_each(|cx, id| {
        let (result, value) = feeding_move(cx, id)?;
        let (block, way_out) = (cx.block_of(id), room.way_out(cx, cx.block_of(id), &value));
        let earlier = [way_out, Some(block)].into_iter().find_map(|block| made.get(&(block?, value.clone())));
        if let Some(&earlier) = earlier
            && cx.def(earlier).is_some_and(|def| cx.keeps_lanes(Place::Before(def), Place::Before(id)))
        {
            let mut edit = Edit::new(cx, "shared the move of an SDWA operand");
            cx.users(result).into_iter().for_each(|user| edit.replace(user, cx[user].reading_instead(result, earlier)));
            return Some(edit);
        }
        made.insert((way_out.unwrap_or(block), value.clone()), result);
        let mut edit = Edit::new(cx, "hoisted the move of an SDWA operand out of its loop");
        edit.remove(id);
        edit.insert(cx.before_terminators(way_out?), opcodes::vector_move(result, value));
        room.taken += 1;
        Some(edit)
    });
}

/// A scalar in a form that compares equal wherever it is read.
pub(super) fn value_of(cx: &Context, value: &Operand) -> Operand {
    let register = || value.reg().map_or_else(|| value.clone(), |reg| reg.reread().into());
    cx.constant(value).map_or_else(register, |value| constants::immediate(value).into())
}

/// Whether source `at` can be a scalar. A stand-in for a constant counts as an SGPR until it is swapped.
pub(super) fn has_scalar_slot(cx: &Context, alu: &Alu, at: usize) -> bool {
    let others = alu.sources.iter().enumerate().filter(|&(other, it)| other != at && !cx.is_vgpr(&it.value));
    cx.target.sdwa() == SdwaSupport::Scalars && others.count() < cx.target.constant_bus_limit()
}

/// The result and the value of a move of a scalar that only SDWA instructions read.
fn feeding_move(cx: &Context, id: InstId) -> Option<(VReg, Operand)> {
    let (result, value) = (cx[id].result()?, opcodes::moved_value(&cx[id])?);
    let is_scalar =
        value.reg().map_or(value.imm().is_some(), |reg| reg.vreg().is_some() && cx.shape(reg) == Some(Shape::SGPR));
    let is_feeding = is_scalar
        && cx.is_vgpr(&result.into())
        && cx.use_count(result) > 0
        && cx.users(result).into_iter().all(|user| cx[user].name().ends_with("_sdwa"));
    is_feeding.then(|| (result, value_of(cx, value)))
}

/// The edit, and the stand-ins with those that it needs.
fn inline(cx: &Context, id: InstId) -> Option<(Edit, Placeholders)> {
    let (result, value) = feeding_move(cx, id)?;
    let value = value.imm()? as u32;
    let mut edit = Edit::new(cx, format!("made {value:#x} an inline constant of SDWA"));
    let mut extended = cx.placeholders.clone();
    for user in cx.users(result) {
        let mut alu =
            Alu::read(&cx[user], &cx.target).filter(|alu| alu.preserved.and_then(RegOperand::vreg) != Some(result))?;
        for at in 0..alu.sources.len() {
            if alu.sources[at].value.reg().and_then(RegOperand::vreg) != Some(result) {
                continue;
            }
            let constant = InlineConstant::new(&cx.target, alu.signature.source, alu.sources[at].select.apply(value))?;
            // The assembler would read `-7` as another constant rather than as a modifier.
            let is_plain = !alu.sources[at].is_negated && !alu.sources[at].is_absolute && has_scalar_slot(cx, &alu, at);
            let stand_in = extended.stand_in_for(constant).filter(|_| is_plain)?;
            alu.sources[at].value = RegOperand::read(PhysReg::new(stand_in.register)).into();
            alu.sources[at].select = Select { part: stand_in.part, is_signed: false };
        }
        edit.replace(user, alu.to_sdwa(&cx[user], &cx.target));
    }
    Some((edit, extended))
}

/// The output has to show where the function is, and hold nothing else that looks like a stand-in.
fn can_have_stand_ins(cx: &Context) -> bool {
    let is_opaque = cx.ir_function().is_some_and(|function| {
        function.has_keyword("private")
            || function.attribute("target-features").is_some_and(|it| it.to_lowercase().contains("+dumpcode"))
            || function.suffix.contains(" prologue ")
    });
    cx.can_patch_output
        && !is_opaque
        && !cx.insts().map(|id| &cx[id]).any(|inst| {
            // Where there is a call, llc would count a stand-in as an SGPR.
            opcodes::is_call(inst)
                || inst.regs().filter_map(RegOperand::physical).any(Placeholders::is_stand_in)
                || inline_asm::text(inst).is_some_and(Placeholders::may_clash_with)
        })
}
