//! Hides latency by moving instructions ahead of their place in a lean order, as far as the registers allow.
//!
//! A move is taken only if the rest of the lean order still fits after it, so no choice can lead to a dead end.

use std::collections::VecDeque;

use super::graph::{Graph, Node, Progress};
use super::lean::Lean;
use crate::analysis::Demand;
use crate::target::effects::{Effect, Memory};
use crate::target::timing::Unit;

/// How many instructions of the lean order are candidates at a time.
const WINDOW: usize = 512;
/// What is due within this time is urgent.
const SOON: i64 = 128;
/// The registers that only what is urgent may take.
const RESERVE: Demand = Demand { vgprs: 16, agprs: 0 };
/// Results from LDS are taken to arrive in batches this far apart, so that their readers share an `s_waitcnt`.
const LDS_BATCH: u32 = 16;

pub struct Timed {
    pub order: Vec<usize>,
    pub length: u32,
}

pub fn schedule(graph: &Graph, lean: &Lean, room: Demand) -> Timed {
    let due = due_times(graph, &lean.order);
    // Memory can take far longer than the model says, so a kernel's own prefetch distance is kept.
    let awaits_memory = |node: &Node| {
        node.effect != Effect::Synchronizes
            && node.needs.iter().any(|need| graph.nodes[need.0].effect == Effect::Load(Memory::Other))
    };
    let must_be_urgent: Vec<_> = graph.nodes.iter().map(awaits_memory).collect();
    let mut progress = Progress::new(graph);
    let mut waiting: VecDeque<(usize, Demand)> = lean.order.iter().copied().zip(lean.demands.iter().copied()).collect();
    let mut operands_at = vec![0; graph.nodes.len()];
    // As counts of placed nodes: the last LDS load that each node reads, and the last that has been waited for.
    let (mut newest_load, mut awaited) = (vec![0; graph.nodes.len()], 0);
    let (mut now, mut matrix_free_at) = (0, 0);
    while let Some(&(oldest, _)) = waiting.front() {
        let start = |node: usize| {
            let unit_free_at = if graph.nodes[node].timing.unit == Unit::Matrix { matrix_free_at } else { 0 };
            operands_at[node].max(unit_free_at).max(now)
        };
        let rank = |node: usize| (start(node), graph.nodes[node].timing.unit != Unit::Matrix, due[node]);
        let may_pass = |node: usize, highest: Demand| {
            let (is_urgent, growth) = (due[node] <= due[oldest].max(0) + SOON, progress.growth(node));
            let takes_none = growth.excess_over(Demand::default()) == 0 && graph.nodes[node].writes.total() > 0;
            let fits = (highest + growth).excess_over(if is_urgent { room } else { room - RESERVE }) == 0;
            (is_urgent || !must_be_urgent[node]) && (takes_none || fits)
        };
        let (mut candidates, mut highest) = (vec![(0, oldest)], progress.demand);
        for (position, &(node, demand)) in waiting.iter().enumerate().take(WINDOW) {
            if position > 0 && progress.is_ready(node) && start(node) <= start(oldest) && may_pass(node, highest) {
                candidates.push((position, node));
            }
            highest = highest.max(demand);
        }
        let (mut best, first) = candidates.iter().copied().min_by_key(|&(_, node)| rank(node)).unwrap_or((0, oldest));
        // LDS answers in order, so one wait for the newest of the loads that have arrived serves for all of them.
        let unit = |node: usize| graph.nodes[node].timing.unit;
        if newest_load[first] > awaited && unit(first) == Unit::Vector {
            candidates.retain(|&(_, node)| start(node) == start(first) && unit(node) == Unit::Vector);
            best = candidates.iter().max_by_key(|&&(_, node)| newest_load[node]).map_or(best, |it| it.0);
        }
        let (node, _) = waiting[best];
        let (started, timing, growth) = (start(node), graph.nodes[node].timing, progress.growth(node));
        waiting.remove(best);
        waiting.iter_mut().take(best).for_each(|(_, demand)| *demand = *demand + growth);
        progress.place(node);
        awaited = awaited.max(newest_load[node]);
        now = started + timing.issue;
        if timing.unit == Unit::Matrix {
            matrix_free_at = started + timing.busy;
        }
        for &follower in &graph.nodes[node].followers {
            let needs = &graph.nodes[follower].needs;
            let mut ready_at = started + needs.binary_search_by_key(&node, |need| need.0).map_or(0, |at| needs[at].1);
            if graph.nodes[node].effect == Effect::Load(Memory::Lds)
                && graph.nodes[follower].timing.unit == Unit::Vector
            {
                newest_load[follower] = progress.order.len();
                ready_at = ready_at.next_multiple_of(LDS_BATCH);
            }
            operands_at[follower] = operands_at[follower].max(ready_at);
        }
    }
    Timed { order: progress.order, length: now.max(matrix_free_at) }
}

/// When each node must start for the lean order to run without a stall.
fn due_times(graph: &Graph, order: &[usize]) -> Vec<i64> {
    let mut due = vec![0; graph.nodes.len()];
    let mut clock = 0;
    for &node in order {
        let timing = graph.nodes[node].timing;
        due[node] = clock;
        clock += i64::from(if timing.unit == Unit::Matrix { timing.busy } else { timing.issue });
    }
    for &node in order.iter().rev() {
        for &(need, delay) in &graph.nodes[node].needs {
            due[need] = due[need].min(due[node] - i64::from(delay));
        }
    }
    due
}
