//! How many vector registers are in use, as the code stands before scheduling.

use std::collections::HashMap;

use super::Code;
use super::liveness::live_out;
use crate::mir::{BlockId, RegOperand, VReg};

/// The peak of each block, in 32-bit registers. A tuple counts whole while any part of it is live.
pub struct Pressure {
    peaks: HashMap<BlockId, u32>,
}

impl Pressure {
    pub fn new(code: &Code) -> Self {
        let words = |reg: VReg| code.shape(RegOperand::read(reg)).filter(|it| it.is_vector()).map_or(0, |it| it.words);
        let mut live_out = live_out(code, |_, read| read.vreg().filter(|&reg| words(reg) > 0), |&reg| reg);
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
