//! Sub-dword addressing: which part of a register an operand means, and the instructions that do the same by hand.

use super::Generation;
use super::constants::InlineConstant;
use crate::mir::PhysReg;

/// A byte or a word of a register, or all of it. In the order of their codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    Dword,
}

impl Part {
    pub const ALL: [Self; 7] =
        [Self::Byte0, Self::Byte1, Self::Byte2, Self::Byte3, Self::Word0, Self::Word1, Self::Dword];

    pub fn from_code(code: i64) -> Option<Self> {
        Self::ALL.get(usize::try_from(code).ok()?).copied()
    }

    pub fn from_bits(offset: u32, width: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|part| (part.offset(), part.width()) == (offset, width))
    }

    pub fn offset(self) -> u32 {
        [0, 8, 16, 24, 0, 16, 0][self as usize]
    }

    pub fn width(self) -> u32 {
        [8, 8, 8, 8, 16, 16, 32][self as usize]
    }

    /// As in assembly.
    pub fn name(self) -> &'static str {
        ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"][self as usize]
    }
}

/// A part of a register, extended to 32 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Select {
    pub part: Part,
    pub is_signed: bool,
}

impl Select {
    pub const WHOLE: Self = Self { part: Part::Dword, is_signed: false };

    pub fn apply(self, value: u32) -> u32 {
        let (above, unused) = (32 - self.part.offset() - self.part.width(), 32 - self.part.width());
        if self.is_signed { ((value << above) as i32 >> unused) as u32 } else { value << above >> unused }
    }
}

/// Read-only registers that compiled code has no use for: name in MIR and assembly, and operand code.
const STAND_IN_REGISTERS: [(&str, u8); 3] = [("src_vccz", 251), ("src_execz", 252), ("src_scc", 253)];

/// An operand that stands for an inline constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StandIn {
    pub register: &'static str,
    pub code: u8,
    pub part: Part,
}

/// From gfx9 on an SDWA source may be an inline constant, but llc's verifier refuses one even as it prints the code.
/// So the MIR names a stand-in, and the constant is written into the output in its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placeholders {
    /// Of the function that they are in.
    pub generation: Generation,
    constants: Vec<InlineConstant>,
}

impl Placeholders {
    pub fn new(generation: Generation) -> Self {
        Self { generation, constants: Vec::new() }
    }

    fn stand_ins() -> impl Iterator<Item = StandIn> {
        STAND_IN_REGISTERS
            .into_iter()
            .flat_map(|(register, code)| Part::ALL.map(|part| StandIn { register, code, part }))
    }

    pub fn is_stand_in(reg: PhysReg) -> bool {
        STAND_IN_REGISTERS.iter().any(|(name, _)| *name == reg.name())
    }

    /// Whether a piece of inline assembly may name a stand-in register, or hold data that could be taken for one.
    pub fn may_clash_with(text: &str) -> bool {
        let has_directive =
            text.split('.').skip(1).any(|rest| rest.starts_with(char::is_alphabetic) || rest.contains("byte"));
        has_directive || text.contains("_sdwa") && STAND_IN_REGISTERS.iter().any(|(name, _)| text.contains(&name[4..]))
    }

    pub fn is_empty(&self) -> bool {
        self.constants.is_empty()
    }

    /// The constant's stand-in, which is taken now if need be. `None` when all are taken.
    pub fn stand_in_for(&mut self, constant: InlineConstant) -> Option<StandIn> {
        let index = self.constants.iter().position(|&known| known == constant).unwrap_or(self.constants.len());
        let stand_in = Self::stand_ins().nth(index)?;
        if index == self.constants.len() {
            self.constants.push(constant);
        }
        Some(stand_in)
    }

    pub fn iter(&self) -> impl Iterator<Item = (StandIn, InlineConstant)> + '_ {
        Self::stand_ins().zip(self.constants.iter().copied())
    }
}
