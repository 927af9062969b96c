//! Which constants an operand can hold without a literal. See "Scalar operands" in AMD's ISA manuals.

use super::Target;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    I16,
    I32,
    F16,
    F32,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    pub fn bits(self) -> u32 {
        if matches!(self, Self::I16 | Self::F16) { 16 } else { 32 }
    }

    /// The bits of a register that an operand of this type reads.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }
}

/// The inline floats in the order of their codes, from 240: spelling, single and half precision.
const FLOATS: [(&str, u32, u32); 9] = [
    ("0.5", 0x3f00_0000, 0x3800),
    ("-0.5", 0xbf00_0000, 0xb800),
    ("1.0", 0x3f80_0000, 0x3c00),
    ("-1.0", 0xbf80_0000, 0xbc00),
    ("2.0", 0x4000_0000, 0x4000),
    ("-2.0", 0xc000_0000, 0xc000),
    ("4.0", 0x4080_0000, 0x4400),
    ("-4.0", 0xc080_0000, 0xc400),
    ("0.15915494", 0x3e22_f983, 0x3118),
];
const ZERO_CODE: u8 = 128;
const LARGEST_INTEGER_CODE: u8 = 192;
const FIRST_FLOAT_CODE: u8 = 240;

/// A constant that the operand field itself encodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct InlineConstant {
    pub code: u8,
}

impl InlineConstant {
    pub fn new(target: &Target, ty: Type, value: u32) -> Option<Self> {
        let value = value & ty.mask();
        let integer = if ty.bits() == 16 { i32::from(value as i16) } else { value as i32 };
        let floats = &FLOATS[..FLOATS.len() - usize::from(!target.has_inverse_two_pi())];
        let code = match (integer, ty) {
            (0..=64, _) => ZERO_CODE + integer as u8,
            (-16..=-1, _) => LARGEST_INTEGER_CODE + integer.unsigned_abs() as u8,
            // Generations disagree on what a float's code means to a 16-bit integer operand.
            (_, Type::I16) => return None,
            (_, Type::F16) => FIRST_FLOAT_CODE + floats.iter().position(|float| float.2 == value)? as u8,
            _ => FIRST_FLOAT_CODE + floats.iter().position(|float| float.1 == value)? as u8,
        };
        Some(Self { code })
    }
}

impl std::fmt::Display for InlineConstant {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.code {
            ..=LARGEST_INTEGER_CODE => write!(out, "{}", self.code - ZERO_CODE),
            FIRST_FLOAT_CODE.. => out.write_str(FLOATS[usize::from(self.code - FIRST_FLOAT_CODE)].0),
            _ => write!(out, "-{}", self.code - LARGEST_INTEGER_CODE),
        }
    }
}

pub fn is_inline(target: &Target, ty: Type, value: u32) -> bool {
    InlineConstant::new(target, ty, value).is_some()
}

/// MIR holds a 32-bit immediate sign-extended.
pub fn immediate(value: u32) -> i64 {
    i64::from(value as i32)
}
