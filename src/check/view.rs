//! A function as it would be after an edit, without making the edit.

use std::collections::{HashMap, HashSet};

use crate::analysis::{Code, Edit, Step};
use crate::mir::{Inst, InstId, Place, RegClass, RegOperand, SubReg, VReg};
use crate::target::registers::Shape;

/// A register and the position of a word in it.
pub type Word = (VReg, u32);

/// An MFMA computes the same in either register file.
pub fn is_same_operation(old: &Inst, new: &Inst) -> bool {
    old.opcode == new.opcode || old.name().replace("_vgprcd", "") == new.name().replace("_vgprcd", "")
}

/// An instruction and where it stands.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub inst: &'a Inst,
    pub place: Place,
    pub is_new: bool,
    /// What a new instruction takes the place of.
    pub replaces: Option<InstId>,
}

pub struct View<'a> {
    pub code: &'a Code<'a>,
    edit: &'a Edit,
    /// In the order of the edit's steps.
    pub added: Vec<Placed<'a>>,
    /// What is removed or replaced.
    pub retired: Vec<InstId>,
    is_retired: HashSet<InstId>,
    new_defs: HashMap<VReg, usize>,
    /// How the number of reads of each register changes.
    use_changes: HashMap<VReg, i64>,
}

impl<'a> View<'a> {
    pub fn new(code: &'a Code<'a>, edit: &'a Edit) -> Self {
        let (mut added, mut retired) = (Vec::new(), Vec::new());
        for step in &edit.steps {
            match step {
                Step::Insert(place, inst) => added.push(Placed { inst, place: *place, is_new: true, replaces: None }),
                Step::Replace(id, inst) => {
                    added.push(Placed { inst, place: Place::Before(*id), is_new: true, replaces: Some(*id) });
                    retired.push(*id);
                }
                Step::Remove(id) => retired.push(*id),
                _ => {}
            }
        }
        let written = added.iter().enumerate().flat_map(|(at, it)| it.inst.writes().map(move |def| (def, at)));
        let new_defs = written.filter_map(|(def, at)| Some((def.vreg()?, at))).collect();
        let mut use_changes: HashMap<VReg, i64> = HashMap::new();
        let changes = added.iter().map(|it| (it.inst, 1)).chain(retired.iter().map(|&id| (&code[id], -1)));
        for (inst, change) in changes.filter(|(inst, _)| !inst.is_debug()) {
            inst.reads().filter_map(RegOperand::vreg).for_each(|reg| *use_changes.entry(reg).or_default() += change);
        }
        Self { code, edit, added, is_retired: retired.iter().copied().collect(), retired, new_defs, use_changes }
    }

    /// Whether the edit changes the control flow or the function's live-ins too.
    pub fn is_structural(&self) -> bool {
        self.edit.steps.iter().any(|step| !matches!(step, Step::Insert(..) | Step::Replace(..) | Step::Remove(_)))
    }

    pub fn is_retired(&self, id: InstId) -> bool {
        self.is_retired.contains(&id)
    }

    /// Whether the edit defines the register at the place of one of its instructions, but only after it.
    pub fn defines_later(&self, reg: VReg, reader: usize) -> bool {
        let def = self.new_defs.get(&reg).map(|&at| (at, self.added[at]));
        let rank = |at: usize| (self.added[at].replaces.is_some(), at);
        def.is_some_and(|(at, def)| def.place == self.added[reader].place && rank(at) >= rank(reader))
    }

    /// For each word of a new register, the old one that it is meant to stand for: the result of the same operation,
    /// or of a PHI that has become a copy of it. Whoever relies on that has to compare their operands.
    pub fn namesakes(&self) -> HashMap<Word, Word> {
        let mut pairs = Vec::new();
        for added in &self.added {
            let results = added.replaces.map(|old| &self.code[old]).filter(|old| is_same_operation(old, added.inst));
            pairs.extend(results.into_iter().flat_map(|old| added.inst.writes().zip(old.writes())));
        }
        for old in self.retired.iter().filter(|&&id| self.code[id].is_phi()).filter_map(|&id| self.code[id].reg(0)) {
            pairs.extend(self.heir(old).map(|(heir, _)| (heir, old)));
        }
        let words = |(new, old): (RegOperand, RegOperand)| {
            let (start, regs) = (new.sub.map_or(Some(0..1), SubReg::words)?.start, (new.vreg()?, old.vreg()?));
            Some((0..self.shape(old)?.words).map(move |word| ((regs.0, start + word), (regs.1, word))))
        };
        pairs.into_iter().filter_map(words).flatten().collect()
    }

    /// The part of a new PHI's result that an old register is now a copy of, and that PHI.
    pub fn heir(&self, old: RegOperand) -> Option<(RegOperand, &'a Inst)> {
        let source = self.def_after(old.vreg()?).filter(|def| def.is_new && def.inst.name() == "COPY")?.inst.reg(1)?;
        Some((source, self.def_after(source.vreg()?).filter(|def| def.is_new && def.inst.is_phi())?.inst))
    }

    pub fn is_old(&self, reg: VReg) -> bool {
        reg.index() < self.code.vreg_count()
    }

    pub fn def_before(&self, reg: VReg) -> Option<Placed<'a>> {
        let id = self.code.def(reg)?;
        Some(Placed { inst: &self.code[id], place: Place::Before(id), is_new: false, replaces: None })
    }

    pub fn def_after(&self, reg: VReg) -> Option<Placed<'a>> {
        let survives = || self.code.def(reg).is_some_and(|id| !self.is_retired.contains(&id));
        self.new_defs.get(&reg).map(|&at| self.added[at]).or_else(|| self.def_before(reg).filter(|_| survives()))
    }

    pub fn is_read_after(&self, reg: VReg) -> bool {
        let before = if self.is_old(reg) { self.code.use_count(reg) } else { 0 };
        i64::from(before) + self.use_changes.get(&reg).copied().unwrap_or(0) > 0
    }

    pub fn shape(&self, operand: RegOperand) -> Option<Shape> {
        match operand.vreg().and_then(|reg| self.edit.new_class(reg)) {
            Some(class) => Shape::of_class(class)?.part(operand.sub),
            None => self.code.shape(operand),
        }
    }

    pub fn new_classes(&self) -> impl Iterator<Item = RegClass> {
        (self.code.vreg_count()..).map_while(|index| self.edit.new_class(VReg::from_index(index)))
    }
}
