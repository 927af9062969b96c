//! How many vector registers are in use, as the code stands before scheduling.

use std::collections::{HashMap, HashSet};

use super::Code;
use crate::mir::{BlockId, Operand, RegOperand, VReg};

/// The peak of each block, in 32-bit registers. A tuple counts whole while any part of it is live.
pub struct Pressure {
    peaks: HashMap<BlockId, u32>,
}

impl Pressure {
    pub fn new(code: &Code) -> Self {
        let words = |reg: VReg| code.shape(RegOperand::read(reg)).filter(|it| it.is_vector()).map_or(0, |it| it.words);
        let mut live_out = live_out(code, |reg| words(reg) > 0);
        let mut peaks = HashMap::new();
        for block in code.blocks() {
            let mut live = live_out.remove(&block.id).unwrap_or_default();
            let mut current: u32 = live.iter().copied().map(words).sum();
            let mut peak = current;
            let insts: Vec<_> = code.insts_in(block.id).map(|id| &code[id]).collect();
            for inst in insts.into_iter().rev().filter(|inst| !inst.is_debug() && !inst.is_phi()) {
                current -=
                    inst.writes().filter_map(RegOperand::vreg).filter(|reg| live.remove(reg)).map(words).sum::<u32>();
                current +=
                    inst.reads().filter_map(RegOperand::vreg).filter(|&reg| live.insert(reg)).map(words).sum::<u32>();
                peak = peak.max(current);
            }
            peaks.insert(block.id, peak);
        }
        Self { peaks }
    }

    pub fn peak_in(&self, block: BlockId) -> u32 {
        self.peaks.get(&block).copied().unwrap_or(0)
    }

    pub fn peak(&self) -> u32 {
        self.peaks.values().copied().max().unwrap_or(0)
    }
}

/// Walks from each use up to the definition.
fn live_out(code: &Code, counts: impl Fn(VReg) -> bool) -> HashMap<BlockId, HashSet<VReg>> {
    let mut live_out: HashMap<BlockId, HashSet<VReg>> = HashMap::new();
    for id in code.insts().filter(|&id| !code[id].is_debug()) {
        let operands = &code[id].operands;
        for (at, operand) in operands.iter().enumerate() {
            let read = operand.reg().filter(|operand| !operand.is_def()).and_then(RegOperand::vreg);
            let Some((reg, def)) = read.filter(|&reg| counts(reg)).and_then(|reg| Some((reg, code.def(reg)?))) else {
                continue;
            };
            let home = code.block_of(def);
            let mut pending: Vec<_> = match operands.get(at + 1) {
                Some(Operand::Block(predecessor)) if code[id].is_phi() => vec![*predecessor],
                _ if code.block_of(id) == home => continue,
                _ => code.cfg().predecessors(code.block_of(id)).collect(),
            };
            while let Some(block) = pending.pop() {
                if live_out.entry(block).or_default().insert(reg) && block != home {
                    pending.extend(code.cfg().predecessors(block));
                }
            }
        }
    }
    live_out
}
