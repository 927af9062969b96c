//! Register files, and the classes and physical registers that belong to each.

use super::Target;
use crate::mir::{Function, PhysReg, Reg, RegClass, RegOperand, SubReg};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RegFile {
    Sgpr,
    Vgpr,
    Agpr,
    /// Left for the allocator to decide.
    VgprOrAgpr,
}

/// Where a value lives and how wide it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub file: RegFile,
    /// In 32-bit registers.
    pub words: u32,
}

impl Shape {
    pub const SGPR: Self = Self { file: RegFile::Sgpr, words: 1 };
    pub const VGPR: Self = Self { file: RegFile::Vgpr, words: 1 };
    pub const AGPR: Self = Self { file: RegFile::Agpr, words: 1 };

    /// `None` for lane masks of undecided width, halves of registers and classes that are not known.
    pub fn of_class(class: RegClass) -> Option<Self> {
        let mut parts = class.name().split('_');
        let file = match parts.next()? {
            "sgpr" | "sreg" => RegFile::Sgpr,
            "vgpr" | "vreg" => RegFile::Vgpr,
            "agpr" | "areg" => RegFile::Agpr,
            "av" => RegFile::VgprOrAgpr,
            _ => return None,
        };
        let bits: u32 = parts.next()?.parse().ok()?;
        (bits > 0 && bits.is_multiple_of(32)).then_some(Self { file, words: bits / 32 })
    }

    pub fn of_physical(reg: PhysReg) -> Option<Self> {
        let numbered = |prefix, file| Some(Self { file, words: reg.numbers_in(prefix)?.len() as u32 });
        match reg.name() {
            "m0" | "vcc_lo" | "vcc_hi" | "exec_lo" | "exec_hi" => Some(Self::SGPR),
            "vcc" | "exec" => Some(Self { file: RegFile::Sgpr, words: 2 }),
            _ => numbered("sgpr", RegFile::Sgpr)
                .or_else(|| numbered("vgpr", RegFile::Vgpr))
                .or_else(|| numbered("agpr", RegFile::Agpr)),
        }
    }

    /// The shape of what the operand reads or writes, which may be part of a tuple.
    pub fn of(function: &Function, operand: RegOperand) -> Option<Self> {
        let whole = match operand.reg {
            Reg::Virtual(reg) => Self::of_class(function.class(reg)?)?,
            Reg::Physical(reg) => Self::of_physical(reg)?,
        };
        whole.part(operand.sub)
    }

    pub fn part(self, sub: Option<SubReg>) -> Option<Self> {
        sub.map_or(Some(self), |sub| Some(Self { words: sub.words()?.len() as u32, ..self }))
    }

    /// A class of this shape that every instruction accepts.
    pub fn class(self, target: &Target) -> RegClass {
        let bits = self.words * 32;
        let alignment = if target.has_unified_accumulators() { "_align2" } else { "" };
        RegClass::new(&match (self.file, self.words) {
            (RegFile::Sgpr, _) => format!("sgpr_{bits}"),
            (RegFile::Vgpr, 1) => "vgpr_32".to_owned(),
            (RegFile::Agpr, 1) => "agpr_32".to_owned(),
            (RegFile::VgprOrAgpr, 1) => "av_32".to_owned(),
            (RegFile::Vgpr, _) => format!("vreg_{bits}{alignment}"),
            (RegFile::Agpr, _) => format!("areg_{bits}{alignment}"),
            (RegFile::VgprOrAgpr, _) => format!("av_{bits}{alignment}"),
        })
    }

    /// Whether each lane has a value of its own.
    pub fn is_vector(self) -> bool {
        self.file != RegFile::Sgpr
    }
}

pub fn is_exec(reg: PhysReg) -> bool {
    matches!(reg.name(), "exec" | "exec_lo" | "exec_hi")
}
