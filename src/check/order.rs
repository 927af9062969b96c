//! Proves that an edit which only reorders a block leaves every instruction with the same inputs.
//!
//! Each register that is not in SSA form, and each kind of memory, is a resource. The order is equivalent if every
//! access to a resource follows the same write as before.

use std::collections::{HashMap, HashSet, VecDeque};

use super::equivalence::Equivalence;
use super::terms::is_copy;
use super::view::View;
use crate::mir::{Inst, InstId, Place, RegOperand};

const REGISTERS: [&str; 6] = ["exec", "vcc", "scc", "m0", "mode", "another register"];
const MEMORIES: [&str; 2] = ["LDS", "memory"];
const ORDERINGS: [&str; 7] = ["volatile", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// Nothing if the edit does more than reorder.
pub fn compare(view: &View) -> Option<Equivalence> {
    let code = view.code;
    let block = code.block_of(*view.retired.first()?);
    let is_local = |place| code.locate(place).0 == block;
    if !view.added.iter().all(|it| it.replaces.is_none() && is_local(it.place)) {
        return None;
    }
    let mut moved: HashMap<String, VecDeque<InstId>> = HashMap::new();
    view.retired.iter().for_each(|&id| moved.entry(code.display(&code[id]).to_string()).or_default().push_back(id));
    let mut arriving: HashMap<Option<InstId>, Vec<InstId>> = HashMap::new();
    for added in view.added.iter().filter(|it| it.inst.name() != "SCHED_BARRIER") {
        let id = moved.get_mut(&code.display(added.inst).to_string())?.pop_front()?;
        arriving.entry(if let Place::Before(next) = added.place { Some(next) } else { None }).or_default().push(id);
    }
    let before: Vec<InstId> = code.insts_in(block).collect();
    let places = before.iter().copied().map(Some).chain([None]);
    let after: Vec<InstId> = places
        .flat_map(|at| arriving.remove(&at).into_iter().flatten().chain(at.filter(|&id| !view.is_retired(id))))
        .collect();
    if after.len() != before.len() || moved.values().any(|left| !left.is_empty()) {
        return None;
    }

    let mut ahead: HashSet<InstId> = after.iter().copied().collect();
    let is_early = |&&id: &&InstId| {
        let mut defs = code[id].reads().filter(|it| !it.is_undef()).filter_map(|it| code.def(it.vreg()?));
        ahead.remove(&id) && !code[id].is_phi() && !code[id].is_debug() && defs.any(|def| ahead.contains(&def))
    };
    let early = after.iter().find(is_early).map(|&id| (id, "the definition of its operand"));
    let (seen_before, seen_after) = (latest_writes(view, &before), latest_writes(view, &after));
    let crossed = || {
        let differs = |&(id, resource): &(InstId, &str)| seen_before[&(id, resource)] != seen_after[&(id, resource)];
        before.iter().flat_map(|&id| accesses(&code[id]).into_iter().map(move |it| (id, it.0))).find(differs)
    };
    Some(early.or_else(crossed).map_or(Equivalence::Proved, |(id, what)| {
        Equivalence::Refuted(format!(
            "{} changes its order with {}{what}",
            code[id].opcode,
            if early.is_some() { "" } else { "a write of " }
        ))
    }))
}

fn latest_writes(view: &View, order: &[InstId]) -> HashMap<(InstId, &'static str), Option<InstId>> {
    let (mut seen, mut latest) = (HashMap::new(), HashMap::new());
    for &id in order {
        let accesses = accesses(&view.code[id]);
        seen.extend(accesses.iter().map(|&(resource, _)| ((id, resource), latest.get(resource).copied())));
        latest.extend(accesses.iter().filter(|(_, writes)| *writes).map(|&(resource, _)| (resource, id)));
    }
    seen
}

/// Each with whether it is written.
fn accesses(inst: &Inst) -> Vec<(&'static str, bool)> {
    let name = inst.name();
    let register = |operand: RegOperand| {
        let name = operand.physical()?.name();
        Some((*REGISTERS.iter().find(|it| name.starts_with(*it)).unwrap_or(&REGISTERS[5]), operand.is_def()))
    };
    let mut found: Vec<_> = inst.regs().filter_map(register).chain([("exec", false)]).collect();
    let says = |word: &str| inst.memory.iter().any(|access| access.0.split([' ', '(']).any(|it| it == word));
    let is_scalar_alu = name.starts_with("S_")
        && inst.writes().next().is_some()
        && !["GET", "MEM", "MSG", "LOAD"].iter().any(|it| name.contains(it));
    if inst.is_debug() {
        found.clear();
    } else if !inst.memory.is_empty() && !ORDERINGS.into_iter().any(says) {
        let is_reached =
            [name.starts_with("DS_") || name.starts_with("FLAT_") || name.contains("LDS"), !name.starts_with("DS_")];
        found.extend(MEMORIES.into_iter().zip(is_reached).filter(|it| it.1).map(|(memory, _)| (memory, says("store"))));
    } else if !(is_copy(inst) || name.starts_with("V_") || is_scalar_alu) {
        let clobbered = if name.contains("CALL") || inst.is_inline_asm() { &REGISTERS[..] } else { &[] };
        found.extend(MEMORIES.iter().chain(clobbered).map(|&resource| (resource, true)));
    }
    found
}
