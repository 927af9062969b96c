//! Finds a `v_dot4` that llc may have made of something that is not a sum.
//!
//! It follows `a*b + (c*d + e)` without checking that the inner operation is an addition. The MIR no longer shows what
//! it was; the error has the driver respell the function's IR.

use super::{Context, Outcome, Unrepairable};
use crate::analysis::adds_what_a_product_feeds;
use crate::target::Defect;

pub fn screen(cx: &Context) -> bool {
    cx.target.release.has(Defect::AnyOperationJoinsDotProduct)
        && !cx.is_from_global_isel()
        && cx.candidates().any(|id| cx[id].name().starts_with("V_DOT4"))
        && cx.ir_function().is_some_and(|function| adds_what_a_product_feeds(function.lines(), false))
}

pub fn run(cx: &mut Context) -> Outcome {
    let reason = "an operation on a product may have been taken for a sum";
    if screen(cx) { Err(Unrepairable::new(reason).mended_by("ir-opaque-term")) } else { Ok(()) }
}
