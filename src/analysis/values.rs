//! Follows values through copies and tuples, 32 bits at a time.

use super::Code;
use crate::mir::{InstId, Operand, RegFlags, RegOperand, SubReg};
use crate::target::opcodes;
use crate::target::registers::Shape;

/// Chains of copies are short in llc's code; the bound keeps a hostile one from taking quadratic time.
const LONGEST_CHAIN: usize = 32;

/// Where 32 bits come from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Word {
    Undefined,
    Constant(u32),
    /// An address, or half of one, that the linker fills in.
    Symbol(Operand),
    /// One word of a register that is more than a copy.
    Computed(RegOperand),
}

impl Word {
    pub fn constant(&self) -> Option<u32> {
        match self {
            Self::Constant(value) => Some(*value),
            _ => None,
        }
    }
}

impl Code<'_> {
    /// The operand that reads one word of what `operand` reads.
    pub fn word_of(&self, operand: RegOperand, word: u32) -> Option<RegOperand> {
        let whole = Shape::of_class(self.class(operand.vreg()?)?)?;
        let word = operand.sub.map_or(Some(0..whole.words), SubReg::words)?.nth(word as usize)?;
        Some(RegOperand { sub: (whole.words > 1).then(|| SubReg::of_words(word..word + 1)), ..operand.reread() })
    }

    /// The origin of each word of a virtual register operand.
    pub fn origins(&self, operand: RegOperand) -> Option<Vec<Word>> {
        (0..self.shape(operand)?.words).map(|word| self.origin(operand, word)).collect()
    }

    /// The value of an immediate, or of a 32-bit register that holds one.
    pub fn constant(&self, operand: &Operand) -> Option<u32> {
        match operand {
            Operand::Reg(reg) if self.shape(*reg)?.words == 1 => self.origin(*reg, 0)?.constant(),
            _ => operand.imm().map(|value| value as u32),
        }
    }

    pub fn origin(&self, operand: RegOperand, word: u32) -> Option<Word> {
        let mut origin = Word::Computed(self.word_of(operand, word)?);
        for _ in 0..LONGEST_CHAIN {
            let Word::Computed(holder) = origin else { break };
            match self.step_back(holder) {
                Some((earlier, _)) => origin = earlier,
                None => break,
            }
        }
        Some(origin)
    }

    /// What a word was copied from, and the instruction that copied it.
    pub fn step_back(&self, holder: RegOperand) -> Option<(Word, InstId)> {
        let def = self.def(holder.vreg()?)?;
        let inst = &self[def];
        if holder.flags.contains(RegFlags::UNDEF) || inst.name() == "IMPLICIT_DEF" {
            return Some((Word::Undefined, def));
        }
        let word = holder.sub.map_or(Some(0), |sub| Some(sub.words()?.start))?;
        let words = self.shape(RegOperand::read(inst.result()?))?.words;
        let part_of = |value: &Operand, index: &Operand| {
            let words = match index {
                Operand::SubRegIndex(index) => index.words()?,
                _ => return None,
            };
            Some(words.contains(&word).then(|| self.word_of(value.reg()?, word - words.start)))
        };
        let earlier = match (inst.name(), inst.arguments()) {
            ("REG_SEQUENCE", parts) => {
                let mut found = None;
                for part in parts.chunks_exact(2) {
                    found = found.or(part_of(&part[0], &part[1])?);
                }
                found.map_or(Some(Word::Undefined), |read| read.map(Word::Computed))?
            }
            ("INSERT_SUBREG", [base, value, index]) => {
                Word::Computed(part_of(value, index)?.unwrap_or_else(|| self.word_of(base.reg()?, word))?)
            }
            _ => match opcodes::moved_value(inst)? {
                Operand::Reg(source) if self.shape(*source)?.words == words => {
                    Word::Computed(self.word_of(*source, word)?)
                }
                Operand::Imm(value) if words <= 2 => Word::Constant((value >> (32 * word)) as u32),
                symbol if words == 1 && symbol.is_symbol() => Word::Symbol(symbol.clone()),
                _ => return None,
            },
        };
        Some((earlier, def))
    }
}
