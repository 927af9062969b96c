//! The control flow graph, with its dominators and natural loops.

use std::collections::HashMap;
use std::iter::successors;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::dominators::{self, Dominators};
use petgraph::graphmap::DiGraphMap;

use crate::mir::{BlockId, Function, Operand};
use crate::target::opcodes;

pub struct Cfg {
    graph: DiGraphMap<BlockId, ()>,
    dominators: Dominators<BlockId>,
    /// When a walk of the dominator tree enters and leaves each reachable block.
    visits: HashMap<BlockId, (u32, u32)>,
    /// The header of the innermost loop around each block. A header is its own.
    innermost: HashMap<BlockId, BlockId>,
    /// The header of the loop around each nested loop.
    outer: HashMap<BlockId, BlockId>,
}

impl Cfg {
    /// The function must have a block.
    pub(super) fn new(function: &Function) -> Self {
        let mut graph = DiGraphMap::new();
        for (index, block) in function.blocks().iter().enumerate() {
            graph.add_node(block.id);
            graph.extend(block_successors(function, index).into_iter().map(|successor| (block.id, successor)));
        }
        let entry = function.blocks()[0].id;
        let dominators = dominators::simple_fast(&graph, entry);
        let mut cfg =
            Self { graph, dominators, visits: HashMap::new(), innermost: HashMap::new(), outer: HashMap::new() };
        for header in cfg.walk_dominator_tree(entry) {
            cfg.collect_loop(header);
        }
        cfg
    }

    /// Fills `visits`, and returns the blocks with each one before those that dominate it.
    fn walk_dominator_tree(&mut self, entry: BlockId) -> Vec<BlockId> {
        let mut children: HashMap<BlockId, Vec<BlockId>> = HashMap::new();
        for block in self.graph.nodes() {
            if let Some(parent) = self.immediate_dominator(block) {
                children.entry(parent).or_default().push(block);
            }
        }
        let (mut stack, mut finished, mut clock) = (vec![entry], Vec::new(), 0);
        while let Some(&block) = stack.last() {
            clock += 1;
            self.visits.entry(block).or_insert((clock, clock)).1 = clock;
            match children.get_mut(&block).and_then(Vec::pop) {
                Some(child) => stack.push(child),
                None => finished.extend(stack.pop()),
            }
        }
        finished
    }

    /// Walks back from the header's latches. The loops inside it are already known, and are stepped over.
    fn collect_loop(&mut self, header: BlockId) {
        let mut pending: Vec<_> = self.predecessors(header).filter(|&block| self.dominates(header, block)).collect();
        if !pending.is_empty() {
            self.innermost.insert(header, header);
        }
        while let Some(block) = pending.pop() {
            let reached = match self.loops_around(block).last() {
                Some(outermost) if outermost == header => continue,
                Some(outermost) => {
                    self.outer.insert(outermost, header);
                    outermost
                }
                None => {
                    self.innermost.insert(block, header);
                    block
                }
            };
            pending.extend(self.predecessors(reached).filter(|&block| self.dominates(header, block)));
        }
    }

    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.graph.neighbors_directed(block, Incoming)
    }

    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.graph.neighbors_directed(block, Outgoing)
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.dominators.immediate_dominator(block)
    }

    /// Whether every path to `block` goes through `dominator`. False if either is unreachable.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let visits = self.visits.get(&dominator).zip(self.visits.get(&block));
        visits.is_some_and(|(outer, inner)| outer.0 <= inner.0 && inner.1 <= outer.1)
    }

    /// The headers of the loops that hold the block, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        successors(self.innermost.get(&block).copied(), |header| self.outer.get(header).copied())
    }

    pub fn is_in_loop(&self, block: BlockId, header: BlockId) -> bool {
        self.loops_around(block).any(|around| around == header)
    }

    /// The loops that are left on the way from one block to another.
    pub fn loops_left(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.loops_around(from).take_while(move |&header| !self.is_in_loop(to, header))
    }
}

fn block_successors(function: &Function, index: usize) -> Vec<BlockId> {
    let block = &function.blocks()[index];
    if let Some(listed) = &block.successors {
        return listed.iter().map(|successor| successor.block).collect();
    }
    let branches = function.insts_in(block.id).map(|id| &function[id]).filter(|inst| !inst.is_phi());
    let named = branches.flat_map(|inst| &inst.operands).filter_map(|operand| match operand {
        Operand::Block(target) => Some(*target),
        _ => None,
    });
    let falls_through = function.last_in(block.id).is_none_or(|last| !opcodes::is_barrier(&function[last]));
    named.chain(function.blocks().get(index + 1).filter(|_| falls_through).map(|next| next.id)).collect()
}
