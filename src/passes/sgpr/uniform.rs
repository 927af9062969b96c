//! Reads a value from its VGPR where an SGPR is required.
//!
//! Before: `$sgpr20 = COPY %0:vgpr`
//! After:  `%1:sgpr = V_READFIRSTLANE_B32 %0; $sgpr20 = COPY %1`
//! Legal if all active lanes hold the same value. A shader's result is defined to be the first lane's. Any other value
//! needs a waterfall loop, or is an error.

use std::collections::HashSet;

use super::{Demand, demands, meet, waterfall};
use crate::analysis::Uniformity;
use crate::mir::{InstId, PhysReg};
use crate::passes::{Context, Outcome};
use crate::target::calls::{self, ArgumentSgprs};

pub fn screen(cx: &Context) -> bool {
    cx.candidates().any(|id| !demands(cx, id).is_empty())
}

pub fn run(cx: &mut Context) -> Outcome {
    if !screen(cx) {
        return Ok(());
    }
    let mut uniformity = Uniformity::new(cx, uniform_arguments(cx).unwrap_or_default());
    cx.rewrite_each(|cx, id| {
        let is_result = consumer(cx, id).is_some_and(|consumer| cx[consumer].name().starts_with("SI_RETURN"));
        let is_readable = |demand: Demand| is_result || uniformity.is_uniform(cx, demand.value, id);
        meet(cx, id, "read a uniform value from its VGPR", is_readable)
    });
    for id in cx.candidates().collect::<Vec<_>>() {
        if !cx.is_removed(id) && !demands(cx, id).is_empty() && !cx.is_at_limit() {
            let edit = waterfall::around(cx, consumer(cx, id).unwrap_or(id))?;
            cx.apply(edit);
        }
    }
    Ok(())
}

/// What reads the physical register that a copy sets.
pub(super) fn consumer(cx: &Context, copy: InstId) -> Option<InstId> {
    let set = cx[copy].reg(0)?.physical()?;
    let numbers =
        |reg: PhysReg| reg.numbers_in("sgpr").or(reg.numbers_in("vgpr").map(|it| it.start + 512..it.end + 512));
    let overlaps =
        |reg| reg == set || numbers(reg).zip(numbers(set)).is_some_and(|(a, b)| a.start < b.end && b.start < a.end);
    cx.following(copy).find(|&id| cx[id].reads().filter_map(|read| read.physical()).any(overlaps))
}

/// `inreg` arguments are uniform even when there are too many for the SGPRs.
fn uniform_arguments(cx: &Context) -> Option<HashSet<PhysReg>> {
    let function = cx.ir_function()?;
    let sgprs = match function.gpu_calling_convention() {
        Some("amdgpu_gfx") => ArgumentSgprs::of_graphics(),
        Some(_) => return None,
        None => super::inreg::sgprs_read_by(cx, function),
    };
    let words = calls::parameter_words(function, &cx.target, cx.ir)?;
    let registers = sgprs.assign(words.iter().copied()).into_iter().zip(words);
    // From 21 on, clang leaves a callable copy of each OpenCL kernel behind, once it has inlined it into every caller.
    let is_kernel_body = cx.name.starts_with("__clang_ocl_kern_imp_") && function.is("alwaysinline");
    Some(registers.filter_map(|(reg, is_inreg)| reg.filter(|_| is_inreg || is_kernel_body)).collect())
}
