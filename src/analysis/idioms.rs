//! Recognizes shifts and masks that do what an SDWA select does.

use super::Code;
use crate::mir::{InstId, Operand, RegOperand, VReg};
use crate::target::opcodes;
use crate::target::sdwa::{Part, Select};

/// `result` is a part of `source`, extended.
#[derive(Debug, Clone, Copy)]
pub struct Extraction {
    pub result: VReg,
    pub source: RegOperand,
    pub select: Select,
    /// The extension stops at bit 15.
    pub is_16_bit: bool,
}

/// `result` holds the low bits of `source` in one part, and zeros elsewhere.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub result: VReg,
    pub source: RegOperand,
    pub part: Part,
}

impl Code<'_> {
    pub fn extraction(&self, id: InstId) -> Option<Extraction> {
        let (operation, arguments) = self.plain_operation(id)?;
        let field = |offset, width| Part::from_bits(offset, width).filter(|&part| part != Part::Dword);
        let (source, part) = match (operation, arguments.as_slice()) {
            ("V_LSHRREV_B32" | "V_ASHRREV_I32", [amount, source]) => {
                let amount = self.constant(amount)?;
                (source, field(amount, 32u32.checked_sub(amount)?)?)
            }
            ("V_LSHRREV_B16" | "V_ASHRREV_I16", [amount, source]) if self.constant(amount)? == 8 => {
                (source, Part::Byte1)
            }
            ("V_BFE_U32" | "V_BFE_I32", [source, offset, width]) => {
                (source, field(self.constant(offset)?, self.constant(width)?)?)
            }
            ("V_AND_B32", [left, right]) => {
                [(left, right), (right, left)].into_iter().find_map(|(mask, source)| match self.constant(mask)? {
                    0xff => Some((source, Part::Byte0)),
                    0xffff => Some((source, Part::Word0)),
                    _ => None,
                })?
            }
            _ => return None,
        };
        Some(Extraction {
            result: self[id].result()?,
            source: source.reg().filter(|source| source.vreg().is_some())?,
            select: Select { part, is_signed: operation.contains("_I") },
            is_16_bit: operation.ends_with("16"),
        })
    }

    pub fn placement(&self, id: InstId) -> Option<Placement> {
        let (operation, arguments) = self.plain_operation(id)?;
        let [amount, source] = arguments.as_slice() else { return None };
        let part = match (operation, operation.starts_with("V_LSHLREV").then(|| self.constant(amount))??) {
            ("V_LSHLREV_B32", 16) => Part::Word1,
            ("V_LSHLREV_B32", 24) => Part::Byte3,
            ("V_LSHLREV_B16", 8) => Part::Byte1,
            _ => return None,
        };
        Some(Placement { result: self[id].result()?, source: source.reg()?, part })
    }

    /// The operation and the sources of a shift or a mask that has no modifier.
    fn plain_operation(&self, id: InstId) -> Option<(&'static str, Vec<&Operand>)> {
        let inst = &self[id];
        let operation = opcodes::stem(inst);
        let is_candidate = ["V_LSH", "V_ASHR", "V_BFE", "V_AND"].iter().any(|prefix| operation.starts_with(prefix));
        if !is_candidate || inst.name().ends_with("_sdwa") || !opcodes::has_only_usual_implicits(inst) {
            return None;
        }
        let Some(operation) = operation.strip_suffix("_opsel") else {
            return Some((operation, inst.arguments().iter().collect()));
        };
        match inst.arguments() {
            [Operand::Imm(0), amount, Operand::Imm(0), source, rest @ ..]
                if rest.iter().all(|it| it.imm() == Some(0)) =>
            {
                Some((operation, vec![amount, source]))
            }
            _ => None,
        }
    }
}
