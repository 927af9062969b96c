//! The IR stage as the driver sees it. Nothing here links LLVM: the passes live in the `rllc-ir` program.

pub mod bitstream;
mod helper;
mod outline;
pub mod respell;

use std::ops::RangeInclusive;

pub use helper::{Error, HELPER, Outcome, Request, Rewrite, Rewritten, run, run_program};
use outline::Operator;
pub use outline::{Outline, asm_may_read_files, is_bitcode};

/// The release that `rllc-ir` is built against. An older `llc` cannot read what it writes.
pub const LLVM_MAJOR: u32 = 22;

/// Whether the build found that release's library. If not, `rllc-ir` only says so.
pub const IS_BUILT: bool = cfg!(has_llvm);

/// A pass of `rllc-ir`.
#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether `llc` fails on some inputs without it. The other passes only improve code.
    pub is_repair: bool,
    may_apply: fn(&Outline) -> bool,
}

impl Pass {
    /// False means that the pass would leave the module alone. Without an outline, nothing can be ruled out.
    pub fn screen(&self, outline: Option<&Outline>) -> bool {
        outline.is_none_or(self.may_apply)
    }
}

/// The pass that runs only in the functions of [`Request::waterfall_in`].
pub const WATERFALL: &str = "ir-waterfall";

/// `ir-indexed-load` wants a vector to have this many elements for each one picked, so that it adds no loads.
pub const ELEMENTS_PER_PICK: u64 = 4;

/// The vector lengths that `ir-odd-width` pads.
pub const PADDED_LENGTHS: RangeInclusive<u64> = 5..=7;

/// Every pass, in running order.
pub static PASSES: &[Pass] = &[
    // First, so that the next passes see only indices that are really dynamic.
    Pass {
        name: "ir-constant-index",
        summary: "Uncovers a constant vector index behind a lane read",
        is_repair: true,
        may_apply: |outline| {
            outline.reads_lanes && !(outline.indexed_reads.is_empty() && outline.indexed_writes.is_empty())
        },
    },
    Pass {
        name: "ir-indexed-load",
        summary: "Loads only the elements that are picked from a loaded vector at dynamic indices",
        is_repair: false,
        may_apply: |outline| outline.indexed_reads.last().is_some_and(|length| *length >= 2 * ELEMENTS_PER_PICK),
    },
    Pass {
        name: "ir-odd-width",
        summary: "Pads a short vector so that a write at a uniform index becomes one indexed move",
        is_repair: false,
        may_apply: |outline| outline.indexed_writes.range(PADDED_LENGTHS).next().is_some(),
    },
    Pass {
        name: "ir-hidden-select",
        summary: "Respells the sign extension of a byte or word so that llc sees the select",
        is_repair: false,
        may_apply: may_hide_select,
    },
    // Last, because its loops hide what the other passes look for. No screen can see divergence.
    Pass {
        name: WATERFALL,
        summary: "Repeats a call or asm for each distinct value of a divergent scalar operand (on request)",
        is_repair: true,
        may_apply: |_| false,
    },
];

fn may_hide_select(outline: &Outline) -> bool {
    let has = |operator, bits, constant| outline.with_constant.contains(&(operator, bits, constant));
    let flips =
        |sign: i64| has(Operator::Xor, 32, sign) && (has(Operator::Sub, 32, sign) || has(Operator::Add, 32, -sign));
    flips(0x80)
        || flips(0x8000)
        || has(Operator::Ashr, 16, 8)
        || has(Operator::Ashr, 64, 48)
        || has(Operator::Ashr, 64, 56)
}
