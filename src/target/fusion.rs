//! Pairs of 32-bit integer operations that one three-source instruction does, and what such an instruction may read.

use super::constants::{self, Type};
use super::{Generation, Target};
use crate::mir::Operand;

#[derive(Debug)]
pub struct Fusion {
    pub inner: &'static str,
    pub outer: &'static str,
    /// Takes the inner operation's sources, the shifted value first, and then the outer one's other source.
    pub fused: &'static str,
    since: Generation,
}

const fn fusion(inner: &'static str, outer: &'static str, fused: &'static str, since: Generation) -> Fusion {
    Fusion { inner, outer, fused, since }
}

static FUSIONS: [Fusion; 8] = [
    fusion("V_XOR_B32", "V_XOR_B32", "V_XOR3_B32_e64", Generation::Gfx10),
    fusion("V_OR_B32", "V_OR_B32", "V_OR3_B32_e64", Generation::Gfx9),
    fusion("V_AND_B32", "V_OR_B32", "V_AND_OR_B32_e64", Generation::Gfx9),
    fusion("V_LSHLREV_B32", "V_OR_B32", "V_LSHL_OR_B32_e64", Generation::Gfx9),
    fusion("V_ADD_U32", "V_ADD_U32", "V_ADD3_U32_e64", Generation::Gfx9),
    fusion("V_XOR_B32", "V_ADD_U32", "V_XAD_U32_e64", Generation::Gfx9),
    fusion("V_LSHLREV_B32", "V_ADD_U32", "V_LSHL_ADD_U32_e64", Generation::Gfx9),
    fusion("V_ADD_U32", "V_LSHLREV_B32", "V_ADD_LSHL_U32_e64", Generation::Gfx9),
];

impl Fusion {
    pub fn find(inner: &str, outer: &str, target: &Target) -> Option<&'static Self> {
        FUSIONS.iter().find(|it| (it.inner, it.outer) == (inner, outer) && target.generation >= it.since)
    }
}

/// Whether the long encoding can carry these 32-bit scalars, which are SGPRs and immediates, at once.
pub fn fits_long_encoding<'a>(scalars: impl IntoIterator<Item = &'a Operand>, target: &Target) -> bool {
    let mut on_bus: Vec<&Operand> = Vec::new();
    for scalar in scalars {
        let is_inline = scalar.imm().is_some_and(|value| constants::is_inline(target, Type::I32, value as u32));
        if !is_inline && !on_bus.contains(&scalar) {
            on_bus.push(scalar);
        }
    }
    let literals = on_bus.iter().filter(|scalar| scalar.reg().is_none()).count();
    on_bus.len() <= target.constant_bus_limit() && literals <= usize::from(target.has_vop3_literals())
}
