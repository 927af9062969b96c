//! Orders that need few registers, whatever they cost in time.

use std::collections::BTreeSet;

use super::graph::{Graph, Node, Progress};
use crate::analysis::Demand;
use crate::target::effects::{Effect, Memory};

pub struct Lean {
    pub order: Vec<usize>,
    /// After each node of the order.
    pub demands: Vec<Demand>,
    pub peak: Demand,
}

impl Lean {
    /// The orders that fit, else those that miss by least. Loads from memory stay early if they can.
    pub fn candidates(graph: &Graph, room: Demand) -> Vec<Self> {
        let mut needs: Vec<Vec<_>> =
            graph.nodes.iter().map(|node| node.needs.iter().map(|need| need.0).collect()).collect();
        let orders = [
            on_demand(graph, &needs, by_step(graph, drivers(graph, true))),
            on_demand(graph, &needs, drivers(graph, true)),
            (0..graph.nodes.len()).collect(),
        ];
        let mut found: Vec<_> = orders.into_iter().map(|order| Self::measure(graph, order)).collect();
        let least = |found: &[Self]| found.iter().map(|it| it.peak.excess_over(room)).min();
        if least(&found) > Some(0) {
            let late_loads = by_step(graph, drivers(graph, false));
            found.push(Self::measure(graph, on_demand(graph, &needs, late_loads.clone())));
            put_deepest_first(&mut needs);
            found.push(Self::measure(graph, on_demand(graph, &needs, late_loads)));
        }
        let least = least(&found);
        found.retain(|it| Some(it.peak.excess_over(room)) == least);
        found.dedup_by(|first, second| first.order == second.order);
        found
    }

    fn measure(graph: &Graph, order: Vec<usize>) -> Self {
        let mut progress = Progress::new(graph);
        let place = |&node: &usize| {
            progress.place(node);
            progress.demand
        };
        let demands: Vec<_> = order.iter().map(place).collect();
        Self { order, peak: demands.iter().copied().fold(graph.at_start, Demand::max), demands }
    }
}

/// The nodes that are placed for their own sake.
fn drivers(graph: &Graph, loads_early: bool) -> Vec<usize> {
    let drives = |node: &Node| match node.effect {
        Effect::None => node.multiplies || node.followers.is_empty(),
        Effect::Load(memory) => loads_early && memory == Memory::Other,
        _ => true,
    };
    (0..graph.nodes.len()).filter(|&node| drives(&graph.nodes[node])).collect()
}

/// Lets all accumulators take one step before any takes the next, so that each slice of the factors is soon done with.
fn by_step(graph: &Graph, mut drivers: Vec<usize>) -> Vec<usize> {
    let mut steps = vec![0; graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        steps[index] = node.needs.iter().map(|&(need, _)| steps[need]).max().unwrap_or(0) + u32::from(node.multiplies);
    }
    let runs = drivers.chunk_by_mut(|&first, &second| graph.nodes[first].multiplies && graph.nodes[second].multiplies);
    runs.for_each(|run| run.sort_by_key(|&node| steps[node]));
    drivers
}

/// An operand that is made first waits in a register for the others, so the one that takes longest goes first.
fn put_deepest_first(needs: &mut [Vec<usize>]) {
    let mut depths: Vec<u32> = Vec::new();
    for needs in needs {
        needs.sort_by_key(|&need| std::cmp::Reverse(depths[need]));
        depths.push(needs.first().map_or(0, |&need| depths[need] + 1));
    }
}

/// Computes a value only when a driver needs it, unless that frees as many registers as it takes.
fn on_demand(graph: &Graph, needs: &[Vec<usize>], drivers: Vec<usize>) -> Vec<usize> {
    let mut progress = Progress::new(graph);
    for root in drivers.into_iter().chain(0..graph.nodes.len()) {
        let mut path = vec![(root, 0)];
        while let Some((node, next)) = path.pop() {
            match needs[node].get(next) {
                _ if progress.is_placed(node) => {}
                Some(&need) => path.extend([(node, next + 1), (need, 0)]),
                None => place_and_consume(&mut progress, node),
            }
        }
    }
    progress.order
}

fn place_and_consume(progress: &mut Progress, first: usize) {
    let nodes = &progress.graph.nodes;
    let mut pending = BTreeSet::from([first]);
    while let Some(node) = pending.pop_first() {
        let is_free = || {
            let makes_scalar = nodes[node].writes == Demand::default();
            let growth = progress.growth(node);
            nodes[node].effect == Effect::None
                && growth.excess_over(Demand::default()) == 0
                && (!makes_scalar || growth.total() < 0)
        };
        if progress.is_ready(node) && (node == first || is_free()) {
            progress.place(node);
            pending.extend(nodes[node].followers.iter().copied().chain(progress.last_readers(node)));
        }
    }
}
