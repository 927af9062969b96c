//! A function together with its analyses. Edits go through it, so that they stay true.
//!
//! Only an edit that splits a block may write EXEC.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::iter::successors;
use std::ops::Deref;

use super::def_use::DefUse;
use super::{Cfg, Edit, Step};
use crate::mir::{
    BlockId, Bundling, Function, Inst, InstId, Operand, PhysReg, Place, RegFlags, RegOperand, Slot, VReg,
};
use crate::target::opcodes;
use crate::target::registers::Shape;

pub struct Code<'a> {
    function: &'a mut Function,
    def_use: DefUse,
    cfg: OnceCell<Cfg>,
    exec_writes: OnceCell<Vec<Slot>>,
    mode_writes: OnceCell<Vec<Slot>>,
    /// Registers none of whose uses is marked as the last any more.
    unkilled: HashSet<VReg>,
}

impl Deref for Code<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

impl<'a> Code<'a> {
    /// `None` unless the function has code and is in SSA form.
    pub fn new(function: &'a mut Function) -> Option<Self> {
        let def_use = DefUse::new(function);
        let is_ssa = def_use.is_ssa() && function.header.text("isSSA").is_none_or(|value| value.trim() != "false");
        (is_ssa && !function.blocks().is_empty()).then(|| Self {
            function,
            def_use,
            cfg: OnceCell::new(),
            exec_writes: OnceCell::new(),
            mode_writes: OnceCell::new(),
            unkilled: HashSet::new(),
        })
    }

    pub fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(self.function))
    }

    /// The instruction that defines the register, unless it is part of a bundle.
    pub fn def(&self, reg: VReg) -> Option<InstId> {
        self.def_use.def(reg).filter(|&id| self[id].bundling == Bundling::Alone)
    }

    /// The instruction whose whole result the operand reads.
    pub fn source_of(&self, operand: RegOperand) -> Option<InstId> {
        self.def(operand.whole_vreg().filter(|_| !operand.is_undef())?)
    }

    /// How many operands read the register, debug instructions aside.
    pub fn use_count(&self, reg: VReg) -> u32 {
        self.def_use.use_count(reg)
    }

    /// The instructions that read the register, debug instructions aside, in layout order.
    pub fn users(&self, reg: VReg) -> Vec<InstId> {
        let mut users = self.def_use.readers(self, reg);
        users.retain(|&id| !self[id].is_debug());
        users
    }

    pub fn shape(&self, operand: RegOperand) -> Option<Shape> {
        Shape::of(self, operand)
    }

    /// Whether the operand is one VGPR.
    pub fn is_vgpr(&self, operand: &Operand) -> bool {
        operand.reg().and_then(|reg| self.shape(reg)) == Some(Shape::VGPR)
    }

    /// The instructions after this one in its block, debug instructions aside.
    pub fn following(&self, id: InstId) -> impl Iterator<Item = InstId> + '_ {
        successors(self.next(id), |&id| self.next(id)).filter(|&id| !self[id].is_debug())
    }

    /// The instructions before this one in its block, nearest first, debug instructions aside.
    pub fn preceding(&self, id: InstId) -> impl Iterator<Item = InstId> + '_ {
        successors(self.previous(id), |&id| self.previous(id)).filter(|&id| !self[id].is_debug())
    }

    /// The branches and the like that end the block, last first.
    pub fn terminators(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        let backwards = successors(self.last_in(block), |&id| self.previous(id)).filter(|&id| !self[id].is_debug());
        backwards.take_while(|&id| opcodes::is_terminator(&self[id]))
    }

    pub fn before_terminators(&self, block: BlockId) -> Place {
        self.terminators(block).last().map_or(Place::End(block), Place::Before)
    }

    /// Whether every lane that is active at `later` was active at `earlier`, which dominates it.
    ///
    /// Structured control flow keeps this true. After any other write of EXEC nothing is known.
    pub fn keeps_lanes(&self, earlier: Place, later: Place) -> bool {
        self.has_none_between(&self.exec_writes, opcodes::sets_exec, earlier, later)
    }

    /// Whether rounding and denormals are the same at both places. Division, for one, toggles denormals.
    pub fn keeps_float_mode(&self, earlier: Place, later: Place) -> bool {
        self.has_none_between(&self.mode_writes, opcodes::may_set_mode, earlier, later)
    }

    /// Between blocks, this is known only of a function that has no such instruction at all.
    fn has_none_between(
        &self,
        found: &OnceCell<Vec<Slot>>,
        is_one: fn(&Inst) -> bool,
        earlier: Place,
        later: Place,
    ) -> bool {
        let slots =
            found.get_or_init(|| self.insts().filter(|&id| is_one(&self[id])).map(|id| self.slot_of(id)).collect());
        let ((earlier_block, earlier_slot), (later_block, later_slot)) = (self.locate(earlier), self.locate(later));
        let count_before = |place| slots.partition_point(|&slot| slot < place);
        slots.is_empty() || earlier_block == later_block && count_before(earlier_slot) == count_before(later_slot)
    }

    /// Whether `operand`, as `reader` saw it, is what a read at `place` would see too, in every lane that is active there.
    ///
    /// Lanes leave a loop at different times. Each keeps its own VGPRs, but an SGPR goes on changing for the others.
    pub fn can_read_at(&self, operand: RegOperand, reader: InstId, place: Place) -> bool {
        let (Some(reg), Some(shape)) = (operand.vreg(), self.shape(operand)) else { return false };
        let stays_in_loops = |def| self.cfg().loops_left(self.block_of(def), self.locate(place).0).next().is_none();
        self.keeps_lanes(Place::Before(reader), place)
            && (shape.is_vector() || self.def(reg).is_some_and(stays_in_loops))
    }

    /// Whether `scc` or `vcc`, or a half of it, holds something at this place that is yet to be read.
    pub fn is_live_at(&self, register: &str, place: Place) -> bool {
        let is_part = |operand: RegOperand| operand.physical().is_some_and(|reg| reg.name().starts_with(register));
        let is_overwritten =
            |inst: &Inst| inst.writes().any(|it| it.physical().is_some_and(|reg| reg.name() == register));
        let first = if let Place::Before(id) = place { Some(id) } else { None };
        let mut ahead = successors(first, |&id| self.next(id)).map(|id| &self[id]);
        let is_live_in =
            |block: BlockId| self[block].live_ins.iter().any(|reg| reg.trim_start_matches('$').starts_with(register));
        match ahead.find(|inst| inst.reads().any(is_part) || is_overwritten(inst)) {
            Some(inst) => inst.reads().any(is_part),
            None => self.cfg().successors(self.locate(place).0).any(is_live_in),
        }
    }

    /// Makes the edit, then removes what it has left unused.
    pub fn apply(&mut self, edit: Edit) {
        for class in edit.new_classes {
            self.function.new_vreg(class);
        }
        self.def_use.grow(self.function);
        let mut orphans = Vec::new();
        for step in edit.steps {
            match step {
                Step::Insert(place, inst) => {
                    let inst = self.prepared(inst, if let Place::Before(next) = place { Some(next) } else { None });
                    let id = self.function.insert(place, inst);
                    self.def_use.add(id, &self.function[id]);
                }
                Step::Replace(id, inst) => {
                    let inst = self.prepared(inst, Some(id));
                    self.retire(id, &mut orphans);
                    self.def_use.add(id, &inst);
                    self.function[id] = inst;
                }
                Step::Remove(id) => {
                    self.retire(id, &mut orphans);
                    self.function.remove(id);
                }
                Step::Split(place, block) => {
                    self.function.split_block(place, block);
                    (self.cfg, self.exec_writes) = Default::default();
                }
                Step::Loop(block) => self.function.loop_block(block),
                Step::RenameLiveIns(renames) => self.function.rename_live_ins(&renames),
            }
        }
        self.sweep(orphans);
    }

    /// Gives a new instruction its neighbour's source line, and takes back any claim that its operands die earlier.
    fn prepared(&mut self, mut inst: Inst, neighbour: Option<InstId>) -> Inst {
        if inst.debug_location().is_none() && !inst.is_phi() {
            inst.attachments.extend(neighbour.and_then(|id| self[id].debug_location()).cloned());
        }
        for operand in inst.regs_mut() {
            let Some(reg) = operand.vreg().filter(|_| !operand.is_def()) else { continue };
            operand.flags.remove(RegFlags::KILLED);
            if self.unkilled.insert(reg) {
                self.change_reads(reg, |read| read.flags.remove(RegFlags::KILLED));
            }
        }
        inst
    }

    fn change_reads(&mut self, reg: VReg, change: impl Fn(&mut RegOperand)) {
        for id in self.def_use.readers(self.function, reg) {
            self.function[id].regs_mut().filter(|read| !read.is_def() && read.vreg() == Some(reg)).for_each(&change);
        }
    }

    fn retire(&mut self, id: InstId, orphans: &mut Vec<VReg>) {
        self.def_use.forget(&self.function[id]);
        orphans.extend(self[id].regs().filter_map(RegOperand::vreg));
    }

    fn sweep(&mut self, mut orphans: Vec<VReg>) {
        while let Some(reg) = orphans.pop() {
            if self.use_count(reg) > 0 {
                continue;
            }
            let is_unused = |result: RegOperand| result.vreg().is_some_and(|result| self.use_count(result) == 0);
            match self.def_use.def(reg) {
                Some(def) if self.def(reg).is_some() && opcodes::is_removable(&self[def]) => {
                    if self[def].writes().all(is_unused) {
                        self.retire(def, &mut orphans);
                        self.function.remove(def);
                    }
                }
                Some(_) => {}
                // Only debug instructions are left, and their variable is gone.
                None => self.change_reads(reg, |read| *read = RegOperand::read(PhysReg::new("noreg"))),
            }
        }
    }
}
