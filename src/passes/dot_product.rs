//! Finds a `v_dot4` that llc may have made of something that is not a sum.
//!
//! It follows `a*b + (c*d + e)` without checking that the inner operation is an addition. The MIR no longer shows what
//! it was; the error has the driver respell the function's IR.

use std::collections::HashSet;

use super::{Context, Outcome, Unrepairable};
use crate::target::Defect;

pub fn screen(cx: &Context) -> bool {
    cx.target.release.has(Defect::AnyOperationJoinsDotProduct)
        && !cx.is_from_global_isel()
        && cx.candidates().any(|id| cx[id].name().starts_with("V_DOT4"))
        && cx.ir_function().is_some_and(|function| adds_what_a_product_feeds(function.lines()))
}

pub fn run(cx: &mut Context) -> Outcome {
    let reason = "an operation on a product may have been taken for a sum";
    if screen(cx) { Err(Unrepairable::new(reason).mended_by("ir-opaque-term")) } else { Ok(()) }
}

/// Whether an `add` reads the result of something else that reads a product. Casts and vector picks do not count.
fn adds_what_a_product_feeds<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let (mut products, mut fed) = (HashSet::new(), HashSet::new());
    for (result, instruction) in lines.filter_map(|line| line.split_once(" = ")) {
        let reads = |values: &HashSet<&str>| instruction.split([' ', ',', ')']).any(|word| values.contains(word));
        match instruction.split(' ').next().unwrap_or_default() {
            // This is what the respelling leaves.
            _ if result.starts_with("%rllc") => return false,
            "add" if reads(&fed) => return true,
            "add" | "phi" | "load" | "getelementptr" => {}
            "zext" | "sext" | "trunc" | "extractelement" | "freeze" => {
                for values in [&mut products, &mut fed] {
                    values.extend(reads(values).then_some(result));
                }
            }
            opcode if opcode == "mul" || instruction.contains("@llvm.amdgcn.mul.") => products.extend([result]),
            _ => fed.extend(reads(&products).then_some(result)),
        }
    }
    false
}
