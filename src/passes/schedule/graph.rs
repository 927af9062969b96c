//! The instructions between two that nothing may cross, and what each must wait for.

use std::collections::{HashMap, HashSet};

use crate::analysis::{Demand, Held};
use crate::mir::{InstId, RegOperand};
use crate::passes::Context;
use crate::target::effects::{self, Effect, FLAGS};
use crate::target::timing::{Timing, Unit};
use crate::target::{matrix, opcodes};

/// MFMA must wait this long for what a vector instruction writes.
const VECTOR_TO_MATRIX: u32 = 3;

pub struct Node {
    pub inst: InstId,
    pub effect: Effect,
    pub timing: Timing,
    pub multiplies: bool,
    /// Earlier nodes, each with how long after its start this one can start.
    pub needs: Vec<(usize, u32)>,
    pub followers: Vec<usize>,
    /// Indices of the words that it reads and that are not live after the region.
    pub reads: Vec<usize>,
    /// Those of its results that are ever read.
    pub writes: Demand,
}

pub struct Graph {
    /// In the present order. Passengers are left out.
    pub nodes: Vec<Node>,
    /// Each word that dies in the region, with the nodes that read it.
    pub words: Vec<(Held, Vec<usize>)>,
    pub at_start: Demand,
}

/// Whether the instruction takes no time and no vector register, and simply goes before its first reader.
pub fn is_passenger(cx: &Context, id: InstId) -> bool {
    let is_scalar_constant = cx[id].name().starts_with("S_")
        && cx[id].result().is_some()
        && opcodes::moved_value(&cx[id]).is_some_and(|value| value.imm().is_some());
    is_scalar_constant || cx.is_renaming(id)
}

impl Graph {
    /// Takes what is live after the region, and leaves what is live before it.
    pub fn new(cx: &Context, region: &[InstId], live: &mut HashSet<Held>) -> Self {
        let insts: Vec<_> = region.iter().copied().filter(|&id| !cx[id].is_debug() && !is_passenger(cx, id)).collect();
        let mut graph = Self { nodes: Vec::new(), words: Vec::new(), at_start: Demand::default() };
        let mut dying: HashMap<Held, usize> = HashMap::new();
        for (index, &inst) in insts.iter().enumerate().rev() {
            let (mut reads, writes) = cx.traffic(inst);
            let writes = Demand::of(writes.iter().filter(|word| live.remove(word)));
            for &word in reads.iter().filter(|&&word| live.insert(word)) {
                dying.insert(word, graph.words.len());
                graph.words.push((word, Vec::new()));
            }
            reads.retain(|word| dying.contains_key(word));
            let reads: Vec<_> = reads.iter().map(|word| dying[word]).collect();
            reads.iter().for_each(|&word| graph.words[word].1.push(index));
            let (effect, timing) = (effects::of(&cx[inst]), Timing::of(&cx.target, &cx[inst].name().to_lowercase()));
            graph.nodes.push(Node {
                inst,
                effect,
                timing,
                multiplies: matrix::multiplies(&cx[inst]),
                needs: Vec::new(),
                followers: Vec::new(),
                reads,
                writes,
            });
        }
        graph.nodes.reverse();
        graph.at_start = Demand::of(live.iter());
        graph.order_by_values(cx, region);
        graph.order_by_effects(cx);
        graph.order_updates(cx, &dying);
        for index in 0..graph.nodes.len() {
            let mut needs = std::mem::take(&mut graph.nodes[index].needs);
            needs.sort_unstable_by_key(|&(need, delay)| (need, std::cmp::Reverse(delay)));
            needs.dedup_by_key(|need| need.0);
            needs.iter().for_each(|&(need, _)| graph.nodes[need].followers.push(index));
            graph.nodes[index].needs = needs;
        }
        graph
    }

    fn order_by_values(&mut self, cx: &Context, region: &[InstId]) {
        // The nodes that a reader of an instruction's result waits for.
        let mut makers: HashMap<InstId, Vec<usize>> = HashMap::new();
        let mut index = 0;
        for &id in region.iter().filter(|&&id| !cx[id].is_debug()) {
            let defs = cx[id].reads().filter_map(|read| cx.def(read.vreg()?));
            let mut needs: Vec<usize> = defs.filter_map(|def| makers.get(&def)).flatten().copied().collect();
            needs.sort_unstable();
            needs.dedup();
            if is_passenger(cx, id) {
                makers.insert(id, needs);
                continue;
            }
            let delay = |need: usize| match (self.nodes[need].timing, self.nodes[index].timing.unit) {
                (Timing { unit: Unit::Matrix, busy, .. }, Unit::Matrix) => busy,
                (Timing { unit: Unit::Vector, latency, .. }, Unit::Matrix) => latency.max(VECTOR_TO_MATRIX),
                (timing, _) => timing.latency,
            };
            self.nodes[index].needs = needs.into_iter().map(|need| (need, delay(need))).collect();
            makers.insert(id, vec![index]);
            index += 1;
        }
    }

    fn order_by_effects(&mut self, cx: &Context) {
        let mut last_with_flag = [None; FLAGS.len()];
        // For each kind of memory: the last store or synchronization, and the loads since.
        let mut accesses: [(Option<usize>, Vec<usize>); 2] = Default::default();
        for index in 0..self.nodes.len() {
            let mut needs = Vec::new();
            for flag in cx[self.nodes[index].inst].regs().filter_map(effects::flag_of) {
                needs.extend(last_with_flag[flag].replace(index).filter(|&last| last != index));
            }
            let effect = self.nodes[index].effect;
            for (memory, (store, loads)) in accesses.iter_mut().enumerate() {
                match effect {
                    Effect::Load(it) if it as usize == memory => {
                        needs.extend(*store);
                        loads.push(index);
                    }
                    Effect::Store(it) if it as usize != memory => {}
                    Effect::Store(_) | Effect::Synchronizes => {
                        needs.extend(store.replace(index).into_iter().chain(loads.drain(..)))
                    }
                    _ => {}
                }
            }
            let delay = |need: usize| match self.nodes[need].timing {
                Timing { unit: Unit::Lds, latency, .. } if effect == Effect::Synchronizes => latency,
                _ => 1,
            };
            let needs: Vec<_> = needs.into_iter().map(|need| (need, delay(need))).collect();
            self.nodes[index].needs.extend(needs);
        }
    }

    /// What is meant to overwrite a register stays after that register's readers, or llc would have to copy it.
    fn order_updates(&mut self, cx: &Context, dying: &HashMap<Held, usize>) {
        for index in 0..self.nodes.len() {
            let id = self.nodes[index].inst;
            let addend = cx[id].reg(matrix::ADDEND).filter(|_| matrix::is_mfma(&cx[id]));
            let users = cx[id].result().map(|result| cx.users(result)).unwrap_or_default();
            let phis = users.into_iter().filter(|&user| cx[user].is_phi()).filter_map(|phi| cx[phi].result());
            let overwritten = phis.map(RegOperand::read).chain(addend).flat_map(|operand| cx.held(operand));
            let readers = overwritten.filter_map(|word| dying.get(&word)).flat_map(|&word| &self.words[word].1);
            let needs: Vec<_> = readers.filter(|&&reader| reader < index).map(|&reader| (reader, 1)).collect();
            self.nodes[index].needs.extend(needs);
        }
    }
}

/// An order in the making.
pub struct Progress<'a> {
    pub graph: &'a Graph,
    pub order: Vec<usize>,
    pub demand: Demand,
    is_placed: Vec<bool>,
    unmet_needs: Vec<usize>,
    readers_left: Vec<usize>,
}

impl<'a> Progress<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            order: Vec::new(),
            demand: graph.at_start,
            is_placed: vec![false; graph.nodes.len()],
            unmet_needs: graph.nodes.iter().map(|node| node.needs.len()).collect(),
            readers_left: graph.words.iter().map(|(_, readers)| readers.len()).collect(),
        }
    }

    pub fn is_placed(&self, node: usize) -> bool {
        self.is_placed[node]
    }

    pub fn is_ready(&self, node: usize) -> bool {
        !self.is_placed[node] && self.unmet_needs[node] == 0
    }

    /// How the demand would change if the node came next.
    pub fn growth(&self, node: usize) -> Demand {
        let node = &self.graph.nodes[node];
        let freed = node.reads.iter().filter(|&&word| self.readers_left[word] == 1);
        node.writes - Demand::of(freed.map(|&word| &self.graph.words[word].0))
    }

    /// The nodes that have just become the only reader left of one of this node's operands.
    pub fn last_readers(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let words = self.graph.nodes[node].reads.iter().filter(|&&word| self.readers_left[word] == 1);
        words.filter_map(|&word| self.graph.words[word].1.iter().copied().find(|&reader| !self.is_placed[reader]))
    }

    pub fn place(&mut self, node: usize) {
        self.demand = self.demand + self.growth(node);
        self.is_placed[node] = true;
        self.order.push(node);
        self.graph.nodes[node].reads.iter().for_each(|&word| self.readers_left[word] -= 1);
        self.graph.nodes[node].followers.iter().for_each(|&follower| self.unmet_needs[follower] -= 1);
    }
}
