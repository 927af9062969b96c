//! Orders a block's instructions so that they fit the register budget and hide latency, and fences that order in.
//!
//! Before: 128 × `DS_READ`, then 64 × `V_PERM`, then 128 × `MFMA`, with all that was read live at once.
//! After:  each `MFMA`, with the reads and permutes for later ones in its shadow; a `SCHED_BARRIER` now and then.
//! Legal because every instruction stays after its operands, accesses that may overlap or that synchronize keep their order,
//! so do all that touch SCC, VCC or M0, and nothing crosses an instruction whose effects are unknown.

mod graph;
mod lean;
mod timed;

use std::collections::{HashMap, HashSet};

use self::graph::Graph;
use self::lean::Lean;
use super::{Context, Outcome};
use crate::analysis::{Demand, Edit, Liveness};
use crate::mir::{BlockId, InstId, Place};
use crate::target::effects::{self, Effect};
use crate::target::matrix;
use crate::target::timing::Unit;

/// A shorter run is left to llc.
const SHORTEST: usize = 8;
/// llc may still reorder this many instructions among themselves, which lets it fill hazards that the model lacks.
const FENCE_DISTANCE: usize = 16;
/// One register in this many is left over, since tuples must be aligned and in one piece.
const SLACK: u32 = 12;

pub fn screen(cx: &Context) -> bool {
    room(cx).is_some()
}

pub fn run(cx: &mut Context) -> Outcome {
    let Some(room) = room(cx) else { return Ok(()) };
    let liveness = Liveness::new(cx);
    for block in cx.blocks().iter().map(|block| block.id).collect::<Vec<_>>() {
        if let Some(edit) = reorder(cx, &liveness, block, room) {
            cx.apply(edit);
        }
    }
    Ok(())
}

/// The registers that an order may use.
pub fn room(cx: &Context) -> Option<Demand> {
    let budget = cx.budget().filter(|_| cx.is_kernel() && !cx.ir_function().is_some_and(|it| it.is("strictfp")))?;
    let usable = |registers: u32| (registers - registers.div_ceil(SLACK)) as i32;
    // Accumulators have one size, and so pack without gaps.
    Some(Demand { vgprs: usable(budget.vgprs), agprs: budget.agprs as i32 })
}

/// The registers that the block needs once it has been ordered to fit `room`.
pub fn least_demand(cx: &Context, liveness: &Liveness, block: BlockId, room: Demand) -> Demand {
    let present = liveness.through(cx, block).1;
    if present.excess_over(room) == 0 || is_scheduled_by_hand(cx, block) {
        return present;
    }
    regions(cx, liveness, block)
        .iter()
        .map(|(_, graph)| Lean::candidates(graph, room)[0].peak)
        .fold(Demand::default(), Demand::max)
}

fn is_scheduled_by_hand(cx: &Context, block: BlockId) -> bool {
    cx.insts_in(block).any(|id| effects::is_scheduling_hint(&cx[id]))
}

/// The runs of movable instructions, last first.
fn regions(cx: &Context, liveness: &Liveness, block: BlockId) -> Vec<(Vec<InstId>, Graph)> {
    let insts: Vec<_> = cx.insts_in(block).filter(|&id| !cx[id].is_phi()).collect();
    let is_movable = |id: InstId| cx[id].is_debug() || effects::of(&cx[id]) != Effect::Unknown;
    let mut live = liveness.after(block);
    let runs = insts.chunk_by(|&first, &second| is_movable(first) && is_movable(second)).rev();
    runs.map(|run| (run.to_vec(), Graph::new(cx, run, &mut live))).collect()
}

fn reorder(cx: &Context, liveness: &Liveness, block: BlockId, room: Demand) -> Option<Edit> {
    let multiplies = cx.insts_in(block).any(|id| matrix::multiplies(&cx[id]));
    let is_hot = multiplies || cx.cfg().loops_around(block).next().is_some();
    if is_scheduled_by_hand(cx, block) || !is_hot && liveness.through(cx, block).1.excess_over(room) == 0 {
        return None;
    }
    let mut edit = Edit::new(cx, format!("scheduled bb.{} for {} VGPRs", block.0, room.vgprs));
    for (region, graph) in regions(cx, liveness, block).iter().filter(|(_, graph)| graph.nodes.len() >= SHORTEST) {
        let schedules = Lean::candidates(graph, room).into_iter().map(|lean| timed::schedule(graph, &lean, room));
        write(cx, &mut edit, region, graph, &schedules.min_by_key(|timed| timed.length)?.order)?;
    }
    (!edit.steps.is_empty()).then_some(edit)
}

fn write(cx: &Context, edit: &mut Edit, region: &[InstId], graph: &Graph, order: &[usize]) -> Option<()> {
    let place = Place::Before(*region.first()?);
    let mut unwritten: HashSet<InstId> = region.iter().copied().filter(|&id| !cx[id].is_debug()).collect();
    // A debug instruction follows the value that it describes, or else stays at the start.
    let mut notes: HashMap<Option<InstId>, Vec<InstId>> = HashMap::new();
    for &id in region.iter().filter(|&&id| cx[id].is_debug()) {
        let def = cx[id].reads().filter_map(|read| cx.def(read.vreg()?)).find(|def| unwritten.contains(def));
        notes.entry(def).or_default().push(id);
    }
    let mut write_notes = |edit: &mut Edit, after| {
        notes.remove(&after).into_iter().flatten().for_each(|id| edit.insert(place, cx[id].clone()))
    };
    write_notes(edit, None);
    let mut write_with_passengers = |edit: &mut Edit, id: InstId| {
        let mut pending = Vec::from_iter(unwritten.take(&id));
        while let Some(&id) = pending.last() {
            if let Some(def) = cx[id].reads().find_map(|read| unwritten.take(&cx.def(read.vreg()?)?)) {
                pending.push(def);
            } else {
                pending.pop();
                edit.insert(place, cx[id].clone());
                write_notes(edit, Some(id));
            }
        }
    };
    let mut unfenced = 0;
    for node in order.iter().map(|&node| &graph.nodes[node]) {
        write_with_passengers(edit, node.inst);
        unfenced += 1;
        if cx.target.release.has_scheduling_fences() && (unfenced == FENCE_DISTANCE || node.timing.unit == Unit::Matrix)
        {
            edit.insert(place, effects::scheduling_fence());
            unfenced = 0;
        }
    }
    region.iter().for_each(|&id| write_with_passengers(edit, id));
    region.iter().for_each(|&id| edit.remove(id));
    Some(())
}
