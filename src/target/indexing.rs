//! Instructions that read or write the element of a register tuple that a scalar index picks.

use super::registers::{RegFile, Shape};
use crate::mir::{Function, Inst, Operand, RegOperand, SubReg};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    /// The whole tuple.
    pub vector: RegOperand,
    pub shape: Shape,
    /// The register that an index of 0 picks.
    pub first_word: u32,
    pub element_words: u32,
    /// What is written; `None` for a read.
    pub value: Option<Operand>,
    /// `None` if the index is in M0.
    pub index: Option<Operand>,
}

impl Access {
    pub fn read(function: &Function, inst: &Inst) -> Option<Self> {
        let name = inst.name();
        let is_pseudo = name.get(1..).is_some_and(|name| name.starts_with("_INDIRECT_REG_"));
        if !is_pseudo && !matches!(name, "V_MOVRELS_B32_e32" | "S_MOVRELS_B32" | "S_MOVRELS_B64") {
            return None;
        }
        let (vector, first_word, value, index) = match inst.arguments() {
            [Operand::Reg(base)] if !is_pseudo => {
                (RegOperand { sub: None, ..*base }, base.sub.map_or(Some(0..1), SubReg::words)?.start, None, None)
            }
            [Operand::Reg(vector), rest @ .., Operand::Imm(base)] => {
                let (value, index) = match rest {
                    [index] if name.contains("_READ_GPR_IDX_") => (None, Some(index)),
                    [value, index] if name.contains("_WRITE_GPR_IDX_") => (Some(value), Some(index)),
                    [value] if name.contains("_WRITE_MOVREL_") => (Some(value), None),
                    _ => return None,
                };
                (*vector, word_numbered(*base)?, value.cloned(), index.cloned())
            }
            _ => return None,
        };
        let element_words = if name.contains("_B64") { 2 } else { 1 };
        Some(Self { vector, shape: Shape::of(function, vector)?, first_word, element_words, value, index })
    }

    /// The instruction that this was read from, with this base, value and index.
    pub fn write(&self, original: &Inst) -> Inst {
        let mut inst = original.clone();
        let arguments = original.result_count()..original.result_count() + original.arguments().len();
        let new_arguments = if original.name().contains("_MOVRELS_") {
            let base = SubReg::of_words(self.first_word..self.first_word + self.element_words);
            vec![RegOperand { sub: Some(base), ..self.vector }.into()]
        } else {
            let base =
                subregister_number(self.first_word) + i64::from(self.element_words - 1) * pair_offset(self.first_word);
            [Some(self.vector.into()), self.value.clone(), self.index.clone(), Some(base.into())]
                .into_iter()
                .flatten()
                .collect()
        };
        inst.operands.splice(arguments, new_arguments);
        inst
    }
}

/// The pseudo-instructions hold their base as the number of a subregister index. TableGen counts those in the order of
/// their names: for each word, the word itself, its halves (but for the first), and the runs that start at it.
fn subregister_number(word: u32) -> i64 {
    let runs_from = |word: u32| [2, 3, 4, 5, 6, 8, 16].iter().filter(|&&length| word + length <= 32).count() as i64;
    3 + (0..word).map(|word| pair_offset(word) + runs_from(word)).sum::<i64>()
}

/// How far after a word's number comes that of the pair that starts at it.
fn pair_offset(word: u32) -> i64 {
    if word == 0 { 1 } else { 3 }
}

fn word_numbered(number: i64) -> Option<u32> {
    (0..32).find(|&word| [0, pair_offset(word)].contains(&(number - subregister_number(word))))
}

/// The instruction that writes `value` into a copy of `vector`, at `first_word` plus M0.
/// `None` for a width that not every release has an opcode for.
pub fn tied_write(
    result: RegOperand,
    vector: RegOperand,
    shape: Shape,
    first_word: u32,
    value: Operand,
) -> Option<Inst> {
    let unit = match shape.file {
        RegFile::Vgpr => 'V',
        RegFile::Sgpr => 'S',
        _ => return None,
    };
    let inst = Inst::new(&format!("{unit}_INDIRECT_REG_WRITE_MOVREL_B32_V{}", shape.words));
    let inst = inst.with(result).with(vector).with(value).with(subregister_number(first_word));
    let inst = inst.with(RegOperand::implicit("m0")).with_all(shape.is_vector().then(|| RegOperand::implicit("exec")));
    TIED_WIDTHS.contains(&shape.words).then_some(inst)
}

/// The widths in words that have a tied write on every release.
pub const TIED_WIDTHS: [u32; 8] = [1, 2, 3, 4, 5, 8, 16, 32];
