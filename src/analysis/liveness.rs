//! Which words of vector registers are live. Any edit makes it stale.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::{Add, Sub};

use super::{Code, Word};
use crate::mir::{BlockId, InstId, Operand, RegOperand, VReg};
use crate::target::opcodes;
use crate::target::registers::RegFile;

/// 32 bits that take up a register. Copies within a file share it, since llc will coalesce them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Held {
    pub reg: VReg,
    pub word: u32,
    pub is_agpr: bool,
}

/// A number of registers, or a change in it. What may be in either file counts as VGPRs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Demand {
    pub vgprs: i32,
    pub agprs: i32,
}

impl Demand {
    pub fn of<'a>(words: impl IntoIterator<Item = &'a Held>) -> Self {
        let one = |word: &Held| Self { vgprs: i32::from(!word.is_agpr), agprs: i32::from(word.is_agpr) };
        words.into_iter().map(one).fold(Self::default(), Add::add)
    }

    /// The greater of each file.
    pub fn max(self, other: Self) -> Self {
        Self { vgprs: self.vgprs.max(other.vgprs), agprs: self.agprs.max(other.agprs) }
    }

    /// How many registers are missing if only `room` is there.
    pub fn excess_over(self, room: Self) -> i32 {
        (self - room).max(Self::default()).total()
    }

    pub fn total(self) -> i32 {
        self.vgprs + self.agprs
    }
}

impl Add for Demand {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { vgprs: self.vgprs + other.vgprs, agprs: self.agprs + other.agprs }
    }
}

impl Sub for Demand {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { vgprs: self.vgprs - other.vgprs, agprs: self.agprs - other.agprs }
    }
}

impl Code<'_> {
    /// Whether the instruction only gives other names to words, and so should come to no code.
    pub fn is_renaming(&self, id: InstId) -> bool {
        let inst = &self[id];
        let file = |operand: RegOperand| {
            let file = self.shape(operand).filter(|_| operand.vreg().is_some())?.file;
            Some(if file == RegFile::VgprOrAgpr { RegFile::Vgpr } else { file })
        };
        matches!(inst.name(), "COPY" | "REG_SEQUENCE" | "IMPLICIT_DEF")
            && inst.reg(0).and_then(file).is_some_and(|result| {
                inst.reads().all(|read| file(read) == Some(result) || opcodes::is_usual_implicit(read))
            })
    }

    /// The words of vector registers that an operand stands for.
    pub fn held(&self, operand: RegOperand) -> Vec<Held> {
        let Some(shape) = self.shape(operand).filter(|shape| shape.is_vector()) else { return Vec::new() };
        let held = |word| {
            let mut holder = self.word_of(operand, word)?;
            while self.def(holder.vreg()?).is_some_and(|def| self.is_renaming(def)) {
                let (Word::Computed(earlier), _) = self.step_back(holder)? else { return None };
                holder = earlier;
            }
            let word = holder.sub.map_or(Some(0), |sub| Some(sub.words()?.start))?;
            Some(Held { reg: holder.vreg()?, word, is_agpr: shape.file == RegFile::Agpr })
        };
        (0..shape.words).filter_map(held).collect()
    }

    /// The words that an instruction reads, each once, and those that it writes.
    pub fn traffic(&self, id: InstId) -> (Vec<Held>, Vec<Held>) {
        if self[id].is_debug() || self.is_renaming(id) {
            return Default::default();
        }
        let mut reads: Vec<_> = self[id].reads().flat_map(|read| self.held(read)).collect();
        reads.sort_unstable();
        reads.dedup();
        (reads, self[id].writes().flat_map(|write| self.held(write)).collect())
    }
}

pub struct Liveness {
    live_out: HashMap<BlockId, HashSet<Held>>,
}

impl Liveness {
    pub fn new(code: &Code) -> Self {
        let words = |id, read| if code.is_renaming(id) { Vec::new() } else { code.held(read) };
        Self { live_out: live_out(code, words, |word| word.reg) }
    }

    pub fn after(&self, block: BlockId) -> HashSet<Held> {
        self.live_out.get(&block).cloned().unwrap_or_default()
    }

    /// What is live after the block's PHIs, and the most registers that the block needs in its present order.
    pub fn through(&self, code: &Code, block: BlockId) -> (HashSet<Held>, Demand) {
        let mut live = self.after(block);
        let mut current = Demand::of(&live);
        let mut peak = current;
        let insts: Vec<_> = code.insts_in(block).filter(|&id| !code[id].is_phi()).collect();
        for (reads, writes) in insts.into_iter().rev().map(|id| code.traffic(id)) {
            current = current - Demand::of(writes.iter().filter(|word| live.remove(word)));
            current = current + Demand::of(reads.iter().filter(|&&word| live.insert(word)));
            peak = peak.max(current);
        }
        (live, peak)
    }
}

/// Walks from each use up to the definition. `items` names what an operand keeps alive.
pub(super) fn live_out<Item: Copy + Eq + Hash, Items: IntoIterator<Item = Item>>(
    code: &Code,
    items: impl Fn(InstId, RegOperand) -> Items,
    reg_of: impl Fn(&Item) -> VReg,
) -> HashMap<BlockId, HashSet<Item>> {
    let mut live_out: HashMap<BlockId, HashSet<Item>> = HashMap::new();
    for id in code.insts().filter(|&id| !code[id].is_debug()) {
        let operands = &code[id].operands;
        for (at, operand) in operands.iter().enumerate() {
            let read = operand.reg().filter(|operand| !operand.is_def());
            for item in read.into_iter().flat_map(|read| items(id, read)) {
                let Some(home) = code.def(reg_of(&item)).map(|def| code.block_of(def)) else { continue };
                let mut pending: Vec<_> = match operands.get(at + 1) {
                    Some(Operand::Block(predecessor)) if code[id].is_phi() => vec![*predecessor],
                    _ if code.block_of(id) == home => continue,
                    _ => code.cfg().predecessors(code.block_of(id)).collect(),
                };
                while let Some(block) = pending.pop() {
                    if live_out.entry(block).or_default().insert(item) && block != home {
                        pending.extend(code.cfg().predecessors(block));
                    }
                }
            }
        }
    }
    live_out
}
