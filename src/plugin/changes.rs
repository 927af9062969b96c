//! The steps that turn a function as llc sent it into the one that the passes left. `shim/import.h` takes them.
//!
//! They come from comparing the two, so they hold for any edit. An instruction's handle is its first position.

use std::collections::HashMap;

use super::decode::{self, EXTRAS, LOCATION};
use super::wire::{ABSENT, Step, Writer, operand};
use crate::mir::{Block, BlockId, Bundling, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VReg};

/// The flags that LLVM can change on an operand in place, and one that only the text has.
const SETTABLE: RegFlags = RegFlags::KILLED.union(RegFlags::DEAD).union(RegFlags::UNDEF).union(RegFlags::SHOWS_CLASS);

#[derive(Debug, thiserror::Error)]
#[error("the plugin cannot make {0}")]
pub struct Inexpressible(String);

pub fn between(old: &Function, new: &Function) -> Result<Writer, Inexpressible> {
    let others = old.insts().flat_map(|id| &old[id].operands).filter_map(|operand| match operand {
        Operand::Other(text) => Some(&**text),
        _ => None,
    });
    let mut steps = Steps { old, new, others: others.zip(0..).collect(), out: Writer::new() };
    steps.set_classes();
    steps.add_blocks();
    // Every old instruction is in its block before it serves as an anchor, and stays until nothing refers to it.
    steps.move_insts();
    let mut replaced = Vec::new();
    for block in new.blocks() {
        steps.set_edges(block);
        steps.fill(block.id, &mut replaced)?;
    }
    steps.set_arguments();
    for id in old.insts().filter(|&id| new.is_removed(id)).chain(replaced) {
        steps.out.step(Step::Erase).count(id.index());
    }
    Ok(steps.out)
}

struct Steps<'a> {
    old: &'a Function,
    new: &'a Function,
    /// The handle of an operand that has this text.
    others: HashMap<&'a str, u32>,
    out: Writer,
}

impl Steps<'_> {
    fn is_old(&self, id: InstId) -> bool {
        id.index() < self.old.inst_capacity()
    }

    fn set_classes(&mut self) {
        for reg in (0..self.new.vreg_count()).map(VReg::from_index) {
            if let Some(class) = self.new.class(reg).filter(|&class| Some(class) != self.old.class(reg)) {
                self.out.step(Step::SetClass).count(reg.index()).text(class.name());
            }
        }
    }

    fn add_blocks(&mut self) {
        for pair in self.new.blocks().windows(2).filter(|pair| self.old.block_index(pair[1].id).is_none()) {
            self.out.step(Step::AddBlock).word(pair[0].id.0).word(pair[1].id.0);
        }
    }

    fn move_insts(&mut self) {
        for id in self.new.insts() {
            let (block, moves_with_head) = (self.new.block_of(id), self.new[id].bundling == Bundling::Inside);
            if self.is_old(id) && self.old.block_of(id) != block && !moves_with_head {
                self.out.step(Step::Move).word(block.0).count(id.index());
            }
        }
    }

    fn set_edges(&mut self, block: &Block) {
        let before = self.old.block_index(block.id).map(|index| &self.old.blocks()[index]);
        if before.is_none_or(|before| before.successors != block.successors) {
            let successors = block.successors.as_deref().unwrap_or_default();
            self.out.step(Step::SetSuccessors).word(block.id.0).count(successors.len());
            for edge in successors {
                self.out.word(edge.block.0).word(edge.probability.unwrap_or(ABSENT));
            }
        }
        if before.map_or(&[][..], |before| &before.live_ins) != block.live_ins {
            self.out.step(Step::SetLiveIns).word(block.id.0).count(block.live_ins.len());
            block.live_ins.iter().for_each(|reg| _ = self.out.text(reg.trim_start_matches('$')));
        }
    }

    fn set_arguments(&mut self) {
        if self.old.header.text("liveins") != self.new.header.text("liveins") {
            self.out.step(Step::SetArguments);
            for entry in self.new.header.value("liveins") {
                self.out.text(entry["reg"].as_str().unwrap_or_default().trim_start_matches('$'));
            }
        }
    }

    fn fill(&mut self, block: BlockId, replaced: &mut Vec<InstId>) -> Result<(), Inexpressible> {
        let mut waiting = Vec::new();
        for id in self.new.insts_in(block) {
            if !self.is_old(id) {
                waiting.push(id);
                continue;
            }
            if self.old[id] != self.new[id] && !self.set_registers(id) {
                waiting.push(id);
                replaced.push(id);
            }
            waiting.drain(..).try_for_each(|new| self.insert(block, Some(id), new))?;
        }
        waiting.into_iter().try_for_each(|new| self.insert(block, None, new))
    }

    /// Changes an instruction in place, if it differs only in which registers it names. This works in a bundle too.
    fn set_registers(&mut self, id: InstId) -> bool {
        let (old, new) = (&self.old[id], &self.new[id]);
        let role = |reg: RegOperand| (reg.flags - SETTABLE, reg.tied_to);
        let changed = || old.operands.iter().zip(&new.operands).enumerate().filter(|(_, (old, new))| old != new);
        let is_alike = (old.opcode, old.flags, old.operands.len()) == (new.opcode, new.flags, new.operands.len())
            && (&old.attachments, &old.memory) == (&new.attachments, &new.memory)
            && changed().all(|(_, (old, new))| old.reg().is_some() && old.reg().map(role) == new.reg().map(role));
        for (index, reg) in changed().filter(|_| is_alike).filter_map(|(index, (_, new))| Some((index, new.reg()?))) {
            self.out.step(Step::SetRegister).count(id.index()).count(index);
            self.reg(reg);
        }
        is_alike
    }

    fn insert(&mut self, block: BlockId, before: Option<InstId>, id: InstId) -> Result<(), Inexpressible> {
        let (function, inst) = (self.new, &self.new[id]);
        let is_in_bundle = before.is_some_and(|next| function[next].bundling == Bundling::Inside);
        self.out.step(Step::Insert).word(block.0).word(before.map_or(ABSENT, |id| id.index() as u32));
        let written = (inst.bundling == Bundling::Alone && !is_in_bundle).then(|| self.inst(inst)).flatten();
        written.ok_or_else(|| Inexpressible(format!("`{}` in {}", function.display(inst), function.name)))
    }

    fn inst(&mut self, inst: &Inst) -> Option<()> {
        if inst.attachments.iter().any(|it| it.keyword != LOCATION && it.keyword != EXTRAS) {
            return None;
        }
        for keyword in [LOCATION, EXTRAS] {
            let attachment = inst.attachments.iter().find(|it| it.keyword == keyword);
            self.out.word(attachment.map_or(Some(ABSENT), |it| decode::handle(&it.value))?);
        }
        self.out.text(inst.name()).text(inst.flags.map_or("", |flags| flags.name())).count(inst.operands.len());
        inst.operands.iter().try_for_each(|operand| self.operand(operand))?;
        self.out.count(inst.memory.len());
        inst.memory.iter().try_for_each(|access| decode::handle(&access.0).map(|handle| _ = self.out.word(handle)))
    }

    fn operand(&mut self, operand: &Operand) -> Option<()> {
        let kind = |kind: u32| kind << operand::KIND_SHIFT;
        match operand {
            Operand::Reg(reg) => self.reg(*reg),
            Operand::Imm(value) | Operand::Explained(value, _) => _ = self.out.word(kind(operand::IMM)).wide(*value),
            Operand::Block(block) => _ = self.out.word(kind(operand::BLOCK)).word(block.0),
            Operand::SubRegIndex(index) => _ = self.out.word(kind(operand::SUB_REG_INDEX)).text(index.name()),
            Operand::Other(text) => _ = self.out.word(kind(operand::OPAQUE)).word(*self.others.get(&**text)?),
        }
        Some(())
    }

    fn reg(&mut self, reg: RegOperand) {
        let bits = u32::from(reg.flags.bits())
            | reg.sub.map_or(0, |_| operand::HAS_SUB_REG)
            | reg.tied_to.map_or(0, |_| operand::HAS_TIE);
        match reg.reg {
            Reg::Virtual(reg) => self.out.word(operand::VIRTUAL << operand::KIND_SHIFT | bits).count(reg.index()),
            Reg::Physical(reg) => self.out.word(operand::PHYSICAL << operand::KIND_SHIFT | bits).text(reg.name()),
        };
        reg.sub.iter().for_each(|sub| _ = self.out.text(sub.name()));
        reg.tied_to.iter().for_each(|&index| _ = self.out.word(index.into()));
    }
}
