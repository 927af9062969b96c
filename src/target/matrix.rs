//! MFMA, whose result and addend are together in AGPRs or together in VGPRs.

use super::registers::RegFile;
use crate::mir::{Inst, Opcode};

/// Positions among the operands. The factors may each be in either file.
pub const FACTORS: [usize; 2] = [1, 2];
pub const ADDEND: usize = 3;

const IN_VGPRS: &str = "_vgprcd_e64";

pub fn is_mfma(inst: &Inst) -> bool {
    inst.name().starts_with("V_MFMA_") && inst.name().ends_with("_e64")
}

/// Whether this is an MFMA, or the WMMA of gfx11 and later.
pub fn multiplies(inst: &Inst) -> bool {
    is_mfma(inst) || inst.name().starts_with("V_WMMA_")
}

pub fn accumulator_file(inst: &Inst) -> RegFile {
    if inst.name().ends_with(IN_VGPRS) { RegFile::Vgpr } else { RegFile::Agpr }
}

/// The opcode of the same MFMA with its accumulator in `file`.
pub fn accumulating_in(inst: &Inst, file: RegFile) -> Opcode {
    let stem = inst.name().trim_end_matches(IN_VGPRS).trim_end_matches("_e64");
    Opcode::new(&format!("{stem}{}", if file == RegFile::Vgpr { IN_VGPRS } else { "_e64" }))
}
