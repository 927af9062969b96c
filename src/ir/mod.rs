//! The IR stage as the driver sees it. Nothing here links LLVM: the passes live in the `rllc-ir` program.

mod helper;
mod outline;

pub use helper::{Error, Outcome, Request, Rewrite, Rewritten, run};
use outline::Outline;
pub use outline::is_bitcode;

/// The release that `rllc-ir` is built against. An older `llc` cannot read what it writes.
pub const LLVM_MAJOR: u32 = 22;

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
    /// A cheap look at a module, text or bitcode. False means that the pass would leave it alone.
    pub fn screen(&self, module: &[u8]) -> bool {
        self.survives(Outline::of(module).as_ref())
    }

    /// A module without an outline is unreadable here, so nothing can be ruled out.
    fn survives(&self, outline: Option<&Outline>) -> bool {
        outline.is_none_or(self.may_apply)
    }
}

/// The pass that runs only in the functions of [`Request::waterfall_in`].
pub const WATERFALL: &str = "ir-waterfall";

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
    // Last, because its loops hide what the other passes look for. No screen can see divergence.
    Pass {
        name: WATERFALL,
        summary: "Repeats a call or asm for each distinct value of a divergent scalar operand (on request)",
        is_repair: true,
        may_apply: |_| false,
    },
];
