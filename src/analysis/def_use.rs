//! Where each virtual register is defined and read.

use crate::mir::{Function, Inst, InstId, VReg};

#[derive(Debug, Clone, Default)]
struct Entry {
    def: Option<InstId>,
    def_count: u32,
    /// Every instruction that has read the register; some may since have changed.
    readers: Vec<InstId>,
    /// Operands that read it now, outside debug instructions.
    use_count: u32,
}

#[derive(Debug, Default)]
pub(super) struct DefUse {
    entries: Vec<Entry>,
}

impl DefUse {
    pub fn new(function: &Function) -> Self {
        let mut def_use = Self::default();
        def_use.grow(function);
        function.insts().for_each(|id| def_use.add(id, &function[id]));
        def_use
    }

    /// Makes room for the function's new registers.
    pub fn grow(&mut self, function: &Function) {
        self.entries.resize_with(function.vreg_count(), Entry::default);
    }

    pub fn add(&mut self, id: InstId, inst: &Inst) {
        for operand in inst.regs() {
            let Some(reg) = operand.vreg() else { continue };
            let entry = &mut self.entries[reg.index()];
            if operand.is_def() {
                entry.def = Some(id);
                entry.def_count += 1;
            } else {
                entry.use_count += u32::from(!inst.is_debug());
                if entry.readers.last() != Some(&id) {
                    entry.readers.push(id);
                }
            }
        }
    }

    pub fn forget(&mut self, inst: &Inst) {
        for operand in inst.regs() {
            let Some(reg) = operand.vreg() else { continue };
            let entry = &mut self.entries[reg.index()];
            if operand.is_def() {
                entry.def_count -= 1;
            } else {
                entry.use_count -= u32::from(!inst.is_debug());
            }
        }
    }

    pub fn is_ssa(&self) -> bool {
        self.entries.iter().all(|entry| entry.def_count <= 1)
    }

    pub fn def(&self, reg: VReg) -> Option<InstId> {
        self.entries.get(reg.index()).filter(|entry| entry.def_count == 1)?.def
    }

    pub fn use_count(&self, reg: VReg) -> u32 {
        self.entries[reg.index()].use_count
    }

    /// The instructions that read the register, debug ones too, in layout order.
    pub fn readers(&self, function: &Function, reg: VReg) -> Vec<InstId> {
        let mut readers = self.entries[reg.index()].readers.clone();
        readers.retain(|&id| !function.is_removed(id) && function[id].reads().any(|read| read.vreg() == Some(reg)));
        readers.sort_by_key(|&id| (function.slot_of(id), std::cmp::Reverse(id)));
        readers.dedup();
        readers
    }
}
