//! A machine function: its blocks, instructions and virtual registers, and the primitive edits.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::{Index, IndexMut};

use super::{Block, BlockId, Header, Inst, Name, Operand, PhysReg, RegClass, Successor, VReg};

/// An instruction of one function. It can still be looked at after it has been removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);

impl InstId {
    /// Dense, from 0 to [`Function::inst_capacity`], in order of creation.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in layout order. An inserted instruction shares the slot of what it was put before, so tables
/// that are indexed by slot outlive edits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

/// Where an instruction can be inserted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Before(InstId),
    End(BlockId),
}

#[derive(Debug, Clone)]
struct Node {
    inst: Inst,
    block: BlockId,
    slot: Slot,
    previous: Option<InstId>,
    next: Option<InstId>,
    is_removed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum VRegName {
    Numbered(u32),
    Named(Name),
}

#[derive(Debug, Clone)]
pub(super) struct VRegInfo {
    pub name: VRegName,
    pub class: Option<RegClass>,
    /// What follows the class in the register's entry under `registers:`, if it has one.
    pub listing: Option<Name>,
}

#[derive(Debug, Clone, Default)]
pub struct Function {
    pub name: String,
    pub header: Header,
    blocks: Vec<Block>,
    block_indices: HashMap<BlockId, usize>,
    nodes: Vec<Node>,
    pub(super) vregs: Vec<VRegInfo>,
    next_vreg_number: u32,
    slot_count: u32,
}

impl Function {
    /// In layout order; the first is the entry.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        &mut self.blocks
    }

    /// The block's place in [`Self::blocks`].
    pub fn block_index(&self, block: BlockId) -> Option<usize> {
        self.block_indices.get(&block).copied()
    }

    /// All instructions, in layout order.
    pub fn insts(&self) -> impl Iterator<Item = InstId> + '_ {
        self.blocks.iter().flat_map(|block| successors(block.first, |&id| self.next(id)))
    }

    pub fn insts_in(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        successors(self[block].first, |&id| self.next(id))
    }

    pub fn last_in(&self, block: BlockId) -> Option<InstId> {
        self[block].last
    }

    /// The instruction after this one in its block.
    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.nodes[id.index()].next
    }

    pub fn previous(&self, id: InstId) -> Option<InstId> {
        self.nodes[id.index()].previous
    }

    pub fn block_of(&self, id: InstId) -> BlockId {
        self.nodes[id.index()].block
    }

    pub fn slot_of(&self, id: InstId) -> Slot {
        self.nodes[id.index()].slot
    }

    pub fn is_removed(&self, id: InstId) -> bool {
        self.nodes[id.index()].is_removed
    }

    pub fn after(&self, id: InstId) -> Place {
        self.next(id).map_or(Place::End(self.block_of(id)), Place::Before)
    }

    pub fn locate(&self, place: Place) -> (BlockId, Slot) {
        match place {
            Place::Before(id) => (self.block_of(id), self.slot_of(id)),
            Place::End(block) => (block, self[block].end),
        }
    }

    /// How many instructions the function has ever held.
    pub fn inst_capacity(&self) -> usize {
        self.nodes.len()
    }

    pub fn vreg_count(&self) -> usize {
        self.vregs.len()
    }

    pub fn class(&self, reg: VReg) -> Option<RegClass> {
        self.vregs.get(reg.index())?.class
    }

    pub fn set_class(&mut self, reg: VReg, class: RegClass) {
        self.vregs[reg.index()].class = Some(class);
    }

    pub fn new_vreg(&mut self, class: RegClass) -> VReg {
        let reg = self.declare_vreg(VRegName::Numbered(self.next_vreg_number));
        self.set_class(reg, class);
        reg
    }

    pub fn insert(&mut self, place: Place, inst: Inst) -> InstId {
        let (block, slot) = self.locate(place);
        let (previous, next) = match place {
            Place::Before(next) => (self.previous(next), Some(next)),
            Place::End(block) => (self[block].last, None),
        };
        let id = InstId(self.nodes.len() as u32);
        self.nodes.push(Node { inst, block, slot, previous, next, is_removed: false });
        self.link(block, previous, Some(id));
        self.link(block, Some(id), next);
        id
    }

    pub fn remove(&mut self, id: InstId) {
        let node = &mut self.nodes[id.index()];
        if !std::mem::replace(&mut node.is_removed, true) {
            let (block, previous, next) = (node.block, node.previous, node.next);
            self.link(block, previous, next);
        }
    }

    /// A number that no block has yet. So are all that follow it.
    pub fn unused_block_id(&self) -> BlockId {
        BlockId(self.blocks.iter().map(|block| block.id.0 + 1).max().unwrap_or(0))
    }

    /// Moves what follows `place`, and the block's successors, into a new block that the old one falls into.
    pub fn split_block(&mut self, place: Place, new: BlockId) {
        let (old, slot) = self.locate(place);
        let index = self.block_indices[&old];
        let edge = Successor { block: new, probability: Some(Successor::CERTAIN) };
        let successors = self.blocks[index].successors.replace(vec![edge]);
        let end = std::mem::replace(&mut self.blocks[index].end, slot);
        let last = self.blocks[index].last;
        self.blocks.insert(index + 1, Block { successors, end, ..Block::new(new, "") });
        self.block_indices = self.blocks.iter().enumerate().map(|(index, block)| (block.id, index)).collect();
        if let Place::Before(first) = place {
            self.link(old, self.previous(first), None);
            self.link(new, None, Some(first));
            self.blocks[index + 1].last = last;
        }
        for id in self.insts_in(new).collect::<Vec<_>>() {
            self.nodes[id.index()].block = new;
        }
        for phi in self.nodes.iter_mut().filter(|node| node.inst.is_phi()) {
            let from_old = phi.inst.operands.iter_mut().filter(|operand| **operand == Operand::Block(old));
            from_old.for_each(|operand| *operand = Operand::Block(new));
        }
    }

    /// Adds the edge from a block to itself, as likely as its other one.
    pub fn loop_block(&mut self, block: BlockId) {
        let successors = self.blocks[self.block_indices[&block]].successors.get_or_insert_default();
        successors.insert(0, Successor { block, probability: None });
        successors.iter_mut().for_each(|edge| edge.probability = Some(Successor::CERTAIN / 2));
    }

    /// Renames registers, from and to, in the lists of what is live into the function.
    pub fn rename_live_ins(&mut self, renames: &[(PhysReg, PhysReg)]) {
        let renamed = |name: &str| renames.iter().find(|(old, _)| name.strip_prefix('$') == Some(old.name()));
        let rename = |name: &str| renamed(name).map_or_else(|| name.to_owned(), |(_, new)| format!("${new}"));
        for live_in in self.blocks.iter_mut().take(1).flat_map(|entry| &mut entry.live_ins) {
            *live_in = rename(live_in);
        }
        if let Some(list) = self.header.text_mut("liveins") {
            *list = list.split('\'').map(rename).collect::<Vec<_>>().join("'");
        }
    }

    fn link(&mut self, block: BlockId, before: Option<InstId>, after: Option<InstId>) {
        match before {
            Some(before) => self.nodes[before.index()].next = after,
            None => self.blocks[self.block_indices[&block]].first = after,
        }
        match after {
            Some(after) => self.nodes[after.index()].previous = before,
            None => self.blocks[self.block_indices[&block]].last = before,
        }
    }

    pub(super) fn declare_vreg(&mut self, name: VRegName) -> VReg {
        if let VRegName::Numbered(number) = name {
            self.next_vreg_number = self.next_vreg_number.max(number.saturating_add(1));
        }
        self.vregs.push(VRegInfo { name, class: None, listing: None });
        VReg::from_index(self.vregs.len() - 1)
    }

    /// Adds an empty block at the end.
    pub(super) fn push_block(&mut self, block: Block) {
        self.block_indices.insert(block.id, self.blocks.len());
        self.slot_count += 1;
        self.blocks.push(Block { end: Slot(self.slot_count), ..block });
    }

    /// Adds an instruction to the last block, in a slot of its own.
    pub(super) fn push_inst(&mut self, inst: Inst) {
        let id = InstId(self.nodes.len() as u32);
        let Some(block) = self.blocks.last_mut() else { return };
        let previous = block.last.replace(id);
        self.nodes.push(Node { inst, block: block.id, slot: block.end, previous, next: None, is_removed: false });
        self.slot_count += 1;
        block.end = Slot(self.slot_count);
        match previous {
            Some(previous) => self.nodes[previous.index()].next = Some(id),
            None => block.first = Some(id),
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.vregs.shrink_to_fit();
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, id: InstId) -> &Inst {
        &self.nodes[id.index()].inst
    }
}

impl IndexMut<InstId> for Function {
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.nodes[id.index()].inst
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[self.block_indices[&id]]
    }
}
