//! Runs a call or an asm statement once for each value that the lanes have for its scalar operands.
//!
//! Each trip reads the first active lane's values, enables the lanes that have the same, runs the instruction and
//! retires those lanes. This is the shape that llc gives to a call through a divergent pointer.

use super::uniform::consumer;
use super::{Demand, demands};
use crate::analysis::{Edit, Step};
use crate::mir::ir::global_name;
use crate::mir::{BlockId, Inst, InstId, Operand, PhysReg, Place, RegClass, RegFlags, RegOperand};
use crate::passes::{Context, Unrepairable};
use crate::target::registers::is_exec;
use crate::target::{inline_asm, opcodes};

pub(super) fn around(cx: &Context, user: InstId) -> Result<Edit, Unrepairable> {
    let what =
        if opcodes::is_call(&cx[user]) { "an inreg argument of a call" } else { "a scalar operand of inline asm" };
    let refuse = |why: &str| {
        Unrepairable::new(format!("{what} is divergent (it may differ from lane to lane), and {why}"))
            .mended_by("ir-waterfall")
    };
    if cx[user].name().starts_with("SI_TCRETURN") {
        return Err(refuse("a tail call cannot be repeated").avoided_by("disable-tail-calls", "true"));
    }
    if let Some(why) = obstacle(cx, user) {
        return Err(refuse(why));
    }
    build(cx, user).ok_or_else(|| refuse("its operands are not understood"))
}

fn obstacle(cx: &Context, user: InstId) -> Option<&'static str> {
    let inst = &cx[user];
    let is_scalar = |operand: RegOperand| cx.shape(operand).is_none_or(|shape| !shape.is_vector());
    if inst.is_inline_asm() {
        let has_effects = inline_asm::has_effects(inst) || inst.writes().filter_map(RegOperand::physical).any(is_exec);
        let keeps_scc = cx.is_live_at("scc", Place::Before(user)) || cx.is_live_at("scc", cx.after(user));
        [
            (inst.name() == "INLINEASM_BR", "the statement can jump, so it cannot be repeated"),
            (has_effects, "the statement has side effects, so it cannot be repeated"),
            (inline_asm::outputs(inst).any(is_scalar), "the statement has a scalar result"),
            (keeps_scc, "SCC is in use around the statement"),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    } else if !inst.name().starts_with("SI_CALL") {
        Some("its user cannot be repeated")
    } else if is_convergent(cx, inst) {
        Some("the call is convergent, so it cannot be repeated")
    } else {
        let is_result = |operand: &RegOperand| operand.is_implicit() && operand.physical().is_some();
        inst.writes().filter(is_result).any(is_scalar).then_some("the call has a scalar result")
    }
}

/// Whether the IR marks the callee, or any call in this function that could be this one.
fn is_convergent(cx: &Context, call: &Inst) -> bool {
    let callee = super::inreg::callee_name(call);
    let calls_it = |line: &&str| {
        let mut named =
            line.match_indices('@').filter_map(|(at, _)| global_name(&line[at..])).filter(|it| it.1.starts_with('('));
        line.contains("call ") && named.next().map(|(name, _)| name) == callee
    };
    let mut calls = cx.ir_function().into_iter().flat_map(|function| function.lines()).filter(calls_it);
    callee.as_ref().and_then(|name| cx.ir.function(name)).is_some_and(|callee| callee.is("convergent"))
        || calls.any(|line| cx.ir.call_attributes(line).split(' ').any(|word| word == "convergent"))
}

fn build(cx: &Context, user: InstId) -> Option<Edit> {
    let mut edit = Edit::new(cx, format!("put a waterfall loop around {}", cx[user].opcode));
    let (body, after) = (cx.unused_block_id(), BlockId(cx.unused_block_id().0 + 1));
    let (suffix, exec, mask_class) =
        if cx.target.is_wave32() { ("B32", "exec_lo", "sreg_32_xm0_xexec") } else { ("B64", "exec", "sreg_64_xexec") };
    let (exec, mask_class) = (PhysReg::new(exec), RegClass::new(mask_class));
    let masked = |result: RegOperand, operation: &str| Inst::new(&operation.replace('#', suffix)).with(result);
    let top = Place::Before(user);

    let saved =
        edit.define(top, mask_class, |it| masked(RegOperand::write(it), "S_MOV_#").with(RegOperand::read(exec)));
    edit.steps.push(Step::Split(top, body));
    // The physical registers are set again on each trip, since the instruction may change them.
    let setup = setup(cx, user);
    let mut moved: Vec<(InstId, Inst)> = setup.iter().chain([&user]).map(|&id| (id, cx[id].clone())).collect();
    let mut matching = None;
    for (id, inst) in &mut moved {
        for demand in demands(cx, *id) {
            let (scalar, lanes_read) = Demand::materialize(demand, cx, &mut edit, top)?;
            demand.satisfy(inst, scalar);
            for (vgpr, sgpr) in lanes_read {
                let equal = edit
                    .define(top, mask_class, |it| opcodes::vector(it, "V_CMP_EQ_U32_e64", [sgpr.into(), vgpr.into()]));
                let and = |it, earlier| {
                    masked(RegOperand::write(it), "S_AND_#").with_all([earlier, equal]).with(opcodes::clobber("scc"))
                };
                matching = Some(matching.map_or(equal, |earlier| edit.define(top, mask_class, |it| and(it, earlier))));
            }
        }
    }
    let matching = matching?;
    let remaining = edit.define(top, mask_class, |it| {
        let writes = [RegOperand::implicit("exec").with(RegFlags::DEF), opcodes::clobber("scc")];
        masked(RegOperand::write(it), "S_AND_SAVEEXEC_#")
            .with(matching)
            .with_all(writes)
            .with(RegOperand::implicit("exec"))
    });
    for (id, inst) in moved {
        if id == user {
            edit.replace(id, inst);
        } else {
            edit.remove(id);
            edit.insert(top, inst);
        }
    }

    let bottom = cx.following(user).find(|&id| !is_teardown(cx, user, id)).map_or(Place::End(body), Place::Before);
    let retire = masked(RegOperand::write(exec), "S_XOR_#_term").with(RegOperand::read(exec)).with(remaining);
    edit.insert(bottom, retire.with(opcodes::clobber("scc")));
    edit.insert(bottom, Inst::new("SI_WATERFALL_LOOP").with(Operand::Block(body)).with(RegOperand::implicit("exec")));
    edit.steps.extend([Step::Split(bottom, after), Step::Loop(body)]);
    let bottom = if bottom == Place::End(body) { Place::End(after) } else { bottom };
    edit.insert(bottom, masked(RegOperand::write(exec), "S_MOV_#").with(saved));
    Some(edit)
}

/// The start of the call sequence, and the moves into the physical registers that the user reads.
fn setup(cx: &Context, user: InstId) -> Vec<InstId> {
    let is_boundary = |id: &InstId| opcodes::is_call(&cx[*id]) || cx[*id].is_inline_asm();
    let is_setup = |id: &InstId| {
        let is_move = opcodes::moved_value(&cx[*id]).is_some() || cx[*id].name() == "IMPLICIT_DEF";
        cx[*id].name() == "ADJCALLSTACKUP" || is_move && consumer(cx, *id) == Some(user)
    };
    let mut setup: Vec<_> = cx.preceding(user).take_while(|id| !is_boundary(id)).filter(is_setup).collect();
    setup.reverse();
    setup
}

/// The end of the call sequence, or a copy of one of the user's physical results.
fn is_teardown(cx: &Context, user: InstId, id: InstId) -> bool {
    let is_result =
        |source: RegOperand| source.physical().is_some() && cx[user].writes().any(|it| it.reg == source.reg);
    cx[id].name() == "ADJCALLSTACKDOWN" || cx[id].name() == "COPY" && cx[id].reads().any(is_result)
}
