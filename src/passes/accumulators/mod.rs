//! Keeps each MFMA accumulator in one tuple of one register file for the whole of a loop.
//!
//! Before: `%1:av_32 = PHI ...` for each word; `%5:areg = MFMA a, b, REG_SEQUENCE %1...`; `%6:vgpr = COPY %5.sub0`...
//! After:  `%7:areg = PHI %init, %8`; `%8:areg = MFMA a, b, %7`, and whatever else reads a word copies it just before.
//! Legal because only copies change. MFMA writes inactive lanes too, so all its lanes must be known to be active.

mod rehome;
mod webs;

use std::collections::{BTreeMap, HashSet};
use std::iter::successors;

use self::webs::Webs;
use super::{Context, Outcome};
use crate::analysis::{Edit, Liveness, Word};
use crate::mir::{BlockId, InstId, Operand, Place};
use crate::target::budget::{self, Budget};
use crate::target::registers::RegFile;
use crate::target::{matrix, opcodes};

/// With less room than this beside its accumulators, a loop cannot hold its operands and addresses in VGPRs too.
const LEAST_ROOM: u32 = 24;
/// Where the occupancy is settled, using AGPRs cannot cost a wave, so they are used sooner.
const AMPLE_ROOM: u32 = 96;

/// An operand that reads words of accumulators, other than to pass them on.
struct Reader {
    inst: InstId,
    operand: usize,
    /// Where its value is needed.
    place: Place,
    /// Whether later readers in the block can use a copy that is made for it.
    is_shared: bool,
    states: Vec<usize>,
}

pub fn screen(cx: &Context) -> bool {
    find(cx).is_some()
}

pub fn run(cx: &mut Context) -> Outcome {
    if let Some(edit) = find(cx) {
        cx.apply(edit);
    }
    Ok(())
}

fn find(cx: &Context) -> Option<Edit> {
    let mfmas: Vec<_> = cx.insts().filter(|&id| matrix::is_mfma(&cx[id])).collect();
    let blocks: HashSet<_> = mfmas.iter().map(|&id| cx.block_of(id)).collect();
    let is_plain = || cx.insts().all(|id| !opcodes::is_call(&cx[id]) && !opcodes::sets_exec(&cx[id]));
    if !blocks.iter().any(|&block| is_in_loop(cx, block)) || !cx.is_kernel() || !is_plain() {
        return None;
    }
    let webs = Webs::find(cx).filter(|_| blocks.iter().all(|&block| has_all_lanes(cx, block)))?;
    let readers = readers(cx, &webs);
    let homes = homes(cx, &webs, &readers, cx.budget()?);
    let in_vgprs = homes.values().filter(|&&file| file == RegFile::Vgpr).count();
    let place = match in_vgprs {
        _ if homes.is_empty() => return None,
        0 => "AGPRs",
        _ if in_vgprs == homes.len() => "VGPRs",
        _ => "VGPRs and AGPRs",
    };
    rehome::edit(cx, &webs, &homes, &readers, Edit::new(cx, format!("kept accumulators in place, in {place}")))
}

fn is_in_loop(cx: &Context, block: BlockId) -> bool {
    cx.cfg().loops_around(block).next().is_some()
}

/// Whether every branch that lanes may differ on has been rejoined by the time the block runs.
fn has_all_lanes(cx: &Context, block: BlockId) -> bool {
    let branches = |block| cx.terminators(block).map(|id| &cx[id]).filter(|inst| opcodes::is_divergent_branch(inst));
    let targets = |block| {
        branches(block).flat_map(|inst| &inst.operands).filter_map(|operand| match operand {
            Operand::Block(target) => Some(*target),
            _ => None,
        })
    };
    let mut above = successors(cx.cfg().immediate_dominator(block), |&block| cx.cfg().immediate_dominator(block));
    let is_divergent_loop = |header| cx.cfg().predecessors(header).any(|latch| targets(latch).any(|it| it == header));
    above.all(|earlier| targets(earlier).all(|join| cx.cfg().dominates(join, block)))
        && !cx.cfg().loops_around(block).any(is_divergent_loop)
}

fn readers(cx: &Context, webs: &Webs) -> Vec<Reader> {
    let passing_on: HashSet<InstId> = webs.states.iter().flat_map(|state| state.defs.iter().copied()).collect();
    let mut readers = Vec::new();
    for id in cx.candidates() {
        let inst = &cx[id];
        let only_moves =
            opcodes::moved_value(inst).is_some() || matches!(inst.name(), "REG_SEQUENCE" | "INSERT_SUBREG");
        if only_moves && inst.result().is_some() {
            continue;
        }
        for (operand, value) in inst.operands.iter().enumerate() {
            let is_passed_on = passing_on.contains(&id) && (inst.is_phi() || operand == matrix::ADDEND);
            let read = value.reg().filter(|read| !read.is_def() && !read.is_implicit() && !is_passed_on);
            let words = read.and_then(|read| cx.origins(read)).unwrap_or_default();
            let states: Vec<_> = words.iter().filter_map(|word| Some(webs.places.get(word)?.0)).collect();
            let place = match inst.operands.get(operand + 1) {
                Some(Operand::Block(from)) if inst.is_phi() => cx.before_terminators(*from),
                _ => Place::Before(id),
            };
            if !states.is_empty() {
                readers.push(Reader { inst: id, operand, place, is_shared: !inst.is_phi(), states });
            }
        }
    }
    readers
}

/// The file of each state that is better off in another, or in one piece.
fn homes(cx: &Context, webs: &Webs, readers: &[Reader], budget: Budget) -> BTreeMap<usize, RegFile> {
    let def = |state: usize| webs.states[state].defs[0];
    let loops = |state: usize| is_in_loop(cx, cx.block_of(def(state)));
    let (mut wants_vgprs, mut wants_agprs) = (HashSet::new(), HashSet::new());
    for reader in readers.iter().filter(|reader| is_in_loop(cx, cx.locate(reader.place).0)) {
        let file = cx[reader.inst].reg(reader.operand).and_then(|read| cx.shape(read)).map(|shape| shape.file);
        let is_bound = cx[reader.inst].is_inline_asm() && file == Some(RegFile::Agpr);
        // A reader after an inner loop does not count against what that loop carries.
        let is_near =
            |&&state: &&usize| cx.cfg().loops_left(cx.block_of(def(state)), cx.locate(reader.place).0).next().is_none();
        if is_bound { &mut wants_agprs } else { &mut wants_vgprs }
            .extend(reader.states.iter().filter(is_near).copied());
    }
    let is_computed = |state: usize| {
        let mut fresh = webs.states[state].inputs.iter().filter(|input| input.state.is_none());
        fresh.any(|input| {
            let block = input.predecessor.unwrap_or(cx.block_of(def(state)));
            let is_entry = cx.cfg().loops_left(cx.block_of(def(state)), block).next().is_some();
            loops(state) && !is_entry && input.words.iter().any(|word| matches!(word, Word::Computed(_)))
        })
    };
    let is_touched = |web: &[usize]| web.iter().any(|state| wants_vgprs.contains(state) || is_computed(*state));
    let is_carried = |state: &&usize| cx[def(**state)].is_phi() && loops(**state);
    let carried = |web: &[usize]| web.iter().find(is_carried).map_or(0, |&state| webs.states[state].words.len() as u32);
    let asks_for_waves = cx.ir_function().and_then(budget::requested_waves).is_some();
    let room = if asks_for_waves { AMPLE_ROOM } else { LEAST_ROOM };
    let is_crowded = webs.webs.iter().map(|web| carried(web)).sum::<u32>() + room > budget.vgprs;
    let untouched: u32 = webs.webs.iter().filter(|web| !is_touched(web)).map(|web| carried(web)).sum();
    let fits_vgprs = std::cell::LazyCell::new(|| {
        let liveness = Liveness::new(cx);
        let fits = |block| liveness.through(cx, block).1.total() as u32 <= budget.vgprs;
        asks_for_waves && !is_crowded || cx.blocks().iter().all(|block| fits(block.id))
    });
    let mut homes = BTreeMap::new();
    for web in &webs.webs {
        let mfmas = || web.iter().map(|&state| &cx[def(state)]).filter(|inst| !inst.is_phi());
        let Some(present) = mfmas().map(matrix::accumulator_file).next() else { continue };
        let home = match () {
            _ if !cx.target.has_unified_accumulators() || web.iter().any(|state| wants_agprs.contains(state)) => {
                present
            }
            _ if budget.agprs == 0 => RegFile::Vgpr,
            _ if is_touched(web) => {
                if present == RegFile::Agpr && *fits_vgprs {
                    RegFile::Vgpr
                } else {
                    present
                }
            }
            _ if is_crowded && carried(web) > 0 && untouched <= budget.agprs => RegFile::Agpr,
            _ => present,
        };
        let phis = web.iter().filter(is_carried).flat_map(|&state| &webs.states[state].defs);
        let mut phi_files = phis.filter_map(|&id| Some(cx.shape(cx[id].reg(0)?)?.file));
        let is_split = home == RegFile::Agpr && !is_touched(web) && phi_files.any(|file| file != home);
        if is_split || mfmas().any(|inst| matrix::accumulator_file(inst) != home) {
            homes.extend(web.iter().map(|&state| (state, home)));
        }
    }
    homes
}
