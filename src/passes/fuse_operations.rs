//! Does two integer operations in one instruction, where they met too late for instruction selection to see them.
//!
//! Before: `%3 = V_XOR_B32 %0, %1; %4 = V_XOR_B32 %3, %2`
//! After:  `%4 = V_XOR3_B32 %0, %1, %2`
//! Legal because the result is the same modulo 2^32, and nothing else reads the first result.

use super::Context;
use crate::analysis::Edit;
use crate::mir::{InstId, Operand, Place};
use crate::target::alu::Alu;
use crate::target::constants::{self, Type};
use crate::target::fusion::{self, Fusion};
use crate::target::opcodes;
use crate::target::registers::Shape;

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let (outer, [left, right]) = plain_operation(cx, id)?;
    let orders = [(&left, &right), (&right, &left)];
    orders[..if is_shift(outer) { 1 } else { 2 }].iter().find_map(|&(first_result, third)| {
        let def = cx.source_of(first_result.reg()?).filter(|&def| cx.block_of(def) == cx.block_of(id))?;
        let (inner, [first, second]) =
            plain_operation(cx, def).filter(|_| cx[def].result().is_some_and(|it| cx.use_count(it) == 1))?;
        let (opcode, sources) = match Fusion::find(inner, outer, &cx.target) {
            Some(fusion) => (fusion.fused, [first, second, third.clone()]),
            None if (inner, outer) == ("V_LSHRREV_B32", "V_AND_B32") => {
                ("V_BFE_U32_e64", [first, second, mask_width(third)?])
            }
            None => return None,
        };
        let is_legal = fusion::fits_long_encoding(sources.iter().filter(|source| !cx.is_vgpr(source)), &cx.target)
            && cx.keeps_lanes(Place::Before(def), Place::Before(id));
        let fused = opcodes::vector(cx[id].result().filter(|_| is_legal)?, opcode, sources);
        Some(Edit::new(cx, format!("fused {inner} and {outer}")).replacing(id, fused))
    })
}

fn is_shift(operation: &str) -> bool {
    operation.contains("REV")
}

/// The operation and its sources, a shift's value first, with constants as immediates.
fn plain_operation(cx: &Context, id: InstId) -> Option<(&'static str, [Operand; 2])> {
    let is_candidate =
        ["V_XOR", "V_OR", "V_AND", "V_ADD_U32", "V_LSH"].iter().any(|prefix| cx[id].name().starts_with(prefix));
    let alu = is_candidate.then(|| Alu::read(&cx[id], &cx.target))??;
    let source = |at: usize| {
        let value = &alu.sources.get(at)?.value;
        let register =
            value.reg().filter(|reg| reg.vreg().is_some() && matches!(cx.shape(*reg), Some(Shape::VGPR | Shape::SGPR)));
        // A constant in an SGPR would become a literal of the short encoding, and so counts as one.
        let constant =
            cx.constant(value).filter(|&it| !cx.is_vgpr(value) || constants::is_inline(&cx.target, Type::I32, it));
        constant.map(|it| constants::immediate(it).into()).or(register.map(|reg| reg.reread().into()))
    };
    let order = if is_shift(alu.operation) { [1, 0] } else { [0, 1] };
    (!alu.is_sdwa && alu.clamp == 0).then_some((alu.operation, [source(order[0])?, source(order[1])?]))
}

/// The number of bits that a mask such as 0x3ff keeps.
fn mask_width(mask: &Operand) -> Option<Operand> {
    let mask = mask.imm()? as u32;
    mask.checked_add(1)?.is_power_of_two().then(|| i64::from(mask.count_ones()).into())
}
