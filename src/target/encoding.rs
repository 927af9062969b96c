//! As much of the machine code of gfx9 and gfx10 as it takes to find SDWA operands. See "Microcode Formats" in the ISA
//! manuals. An instruction is given as its first 64 bits, which may run into the next one.

use super::Generation;
use super::sdwa::Part;

const LITERAL: u64 = 255;
const SDWA: u64 = 249;
/// Values of the first source that announce a second word: DPP8 (two), SDWA, DPP and a literal.
const EXTENDED: [u64; 5] = [233, 234, SDWA, 250, LITERAL];

fn field(bits: u64, low: u32, width: u32) -> u64 {
    bits >> low & ((1 << width) - 1)
}

/// In bytes.
pub fn length(bits: u64, generation: Generation) -> usize {
    let is_gfx10 = generation >= Generation::Gfx10;
    let has_literal = |lows: &[u32], width| usize::from(lows.iter().any(|&low| field(bits, low, width) == LITERAL));
    let words = match field(bits, 23, 9) {
        // VOP1, VOP2 and VOPC.
        ..0x100 => {
            let with_k: &[u64] =
                if is_gfx10 { &[0x20, 0x21, 0x2c, 0x2d, 0x37, 0x38] } else { &[0x17, 0x18, 0x24, 0x25] };
            1 + usize::from(EXTENDED.contains(&field(bits, 0, 9)) || with_k.contains(&field(bits, 25, 6)))
        }
        // SOP2 and SOPC.
        0x100..0x160 | 0x17e => 1 + has_literal(&[0, 8], 8),
        // SOPK, of which only s_setreg_imm32_b32 has a literal.
        0x160..0x17d => 1 + usize::from(field(bits, 23, 5) == if is_gfx10 { 21 } else { 20 }),
        // SOP1.
        0x17d => 1 + has_literal(&[0], 8),
        // SOPP.
        0x17f => 1,
        _ => match (field(bits, 26, 6), is_gfx10) {
            // VINTRP.
            (0x35, false) | (0x32, true) => 1,
            // VOP3 and VOP3P.
            (0x35 | 0x33, true) => 2 + has_literal(&[32, 41, 50], 9),
            // MIMG, with its extra address words.
            (0x3c, true) => 2 + field(bits, 1, 2) as usize,
            _ => 2,
        },
    };
    4 * words
}

/// Where the fields of one source of an SDWA instruction start.
#[derive(Debug, Clone, Copy)]
pub struct SdwaSource {
    operand: u32,
    select: u32,
    is_scalar: u32,
}

impl SdwaSource {
    pub const BOTH: [Self; 2] =
        [Self { operand: 32, select: 48, is_scalar: 55 }, Self { operand: 9, select: 56, is_scalar: 63 }];

    /// The operand's code and select, if the instruction is SDWA and this source is a scalar.
    pub fn scalar_in(self, bits: u64) -> Option<(u8, Part)> {
        let is_there = field(bits, 31, 1) == 0 && field(bits, 0, 9) == SDWA && field(bits, self.is_scalar, 1) == 1;
        let part = Part::from_code(field(bits, self.select, 3) as i64).filter(|_| is_there)?;
        Some((field(bits, self.operand, 8) as u8, part))
    }

    pub fn with_scalar(self, bits: u64, code: u8, part: Part) -> u64 {
        bits & !(0xff << self.operand | 7 << self.select)
            | u64::from(code) << self.operand
            | (part as u64) << self.select
    }
}
