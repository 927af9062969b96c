//! The basic blocks and loops of a function's assembly.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

/// Loops that are nested more deeply count as part of the one around them, which keeps the time linear.
const DEEPEST: u32 = 4;
const JUMPS: [&str; 4] = ["s_branch", "s_setpc", "s_set_pc", "s_endpgm"];

#[derive(Debug, Default)]
pub struct Flow<'a> {
    /// In layout order: each block's instructions, without indentation and comments.
    pub blocks: Vec<Vec<&'a str>>,
    /// For each block, the indices of those that may follow it.
    pub successors: Vec<Vec<usize>>,
    /// Each loop comes before those inside it.
    pub loops: Vec<Loop>,
}

/// A cycle of the branch graph.
#[derive(Debug)]
pub struct Loop {
    /// Indices of blocks in layout order, with those of inner loops.
    pub blocks: Vec<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

impl<'a> Flow<'a> {
    pub fn new(code: &'a [String]) -> Self {
        let mut blocks = vec![Vec::new()];
        let mut block_at = HashMap::new();
        for line in code {
            if let Some(label) = block_label(line) {
                block_at.insert(label, blocks.len());
                blocks.push(Vec::new());
            } else if let Some((inst, block)) = instruction(line).zip(blocks.last_mut()) {
                block.push(inst);
                if is_jump(inst) || inst.starts_with("s_cbranch") {
                    blocks.push(Vec::new());
                }
            }
        }
        let successors = |(index, block): (usize, &Vec<&str>)| {
            // A long branch names its target in the arithmetic before it.
            let operands =
                block.iter().filter(|inst| inst.contains(".LBB")).flat_map(|inst| inst.split([' ', '(', '-']));
            let falls_through = index + 1 < blocks.len() && !block.last().is_some_and(|inst| is_jump(inst));
            operands.filter_map(|word| block_at.get(word).copied()).chain(falls_through.then_some(index + 1)).collect()
        };
        let successors: Vec<Vec<usize>> = blocks.iter().enumerate().map(successors).collect();
        let mut loops = Vec::new();
        collect_loops(&successors, &(0..blocks.len()).collect::<Vec<_>>(), 1, &mut loops);
        Self { blocks, successors, loops }
    }

    pub fn instructions_in(&self, cycle: &Loop) -> impl Iterator<Item = &'a str> + Clone {
        cycle.blocks.iter().flat_map(|&block| self.blocks[block].iter().copied())
    }
}

/// Finds the cycles among `blocks`, and then those that are left in each without its first block.
fn collect_loops(successors: &[Vec<usize>], blocks: &[usize], depth: u32, loops: &mut Vec<Loop>) {
    let edges = blocks.iter().flat_map(|&from| successors[from].iter().map(move |&to| (from, to)));
    let graph: DiGraphMap<usize, ()> = edges.filter(|(_, to)| blocks.binary_search(to).is_ok()).collect();
    let mut cycles = kosaraju_scc(&graph);
    cycles.retain(|cycle| cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]));
    cycles.iter_mut().for_each(|cycle| cycle.sort_unstable());
    cycles.sort_unstable();
    for cycle in cycles {
        let is_entry = |&block: &usize| {
            graph.neighbors_directed(block, petgraph::Incoming).any(|it| cycle.binary_search(&it).is_err())
        };
        let header = cycle.iter().copied().find(is_entry).unwrap_or(cycle[0]);
        let inside: Vec<_> = cycle.iter().copied().filter(|&block| block != header).collect();
        loops.push(Loop { blocks: cycle, depth });
        if depth < DEEPEST {
            collect_loops(successors, &inside, depth + 1, loops);
        }
    }
}

pub fn block_label(line: &str) -> Option<&str> {
    line.split_once(':').map(|(label, _)| label).filter(|label| label.starts_with(".LBB"))
}

/// The instruction on a line of assembly, if it holds one.
pub fn instruction(line: &str) -> Option<&str> {
    let text = line.strip_prefix([' ', '\t'])?.split(';').next()?.trim();
    text.starts_with(|first: char| first.is_ascii_alphabetic()).then_some(text)
}

fn is_jump(inst: &str) -> bool {
    JUMPS.iter().any(|jump| inst.starts_with(jump))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_loops_are_found_and_a_backward_jump_alone_is_none() {
        let code = "\ts_branch .LBB0_2\n.LBB0_1:\n\ts_endpgm\n.LBB0_2: ; outer\n\ts_nop 0\n.LBB0_3:\n\ts_nop 1\n\
                    \ts_cbranch_scc0 .LBB0_3\n\ts_cbranch_scc1 .LBB0_2\n\ts_branch .LBB0_1";
        let lines: Vec<String> = code.lines().map(Into::into).collect();
        let flow = Flow::new(&lines);
        let loops: Vec<_> = flow.loops.iter().map(|it| (it.depth, flow.instructions_in(it).count())).collect();
        assert_eq!(loops, [(1, 4), (2, 2)]);
    }
}
