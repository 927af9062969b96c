//! The passes, one a file, and the table that orders them.

mod accumulators;
mod agpr_operands;
mod agpr_remat;
mod all_ones_or;
mod choice;
mod context;
mod decline;
mod dot_product;
mod fuse_operations;
mod indexed_access;
mod indexed_load;
mod indexed_offset;
mod kimm_operands;
mod mix_operands;
mod mix_zero_sign;
mod move_pairs;
mod movreld_tied;
mod packed_constants;
mod pipeline;
mod recompute;
mod repeated_mask;
mod saturating_add;
mod schedule;
mod sdwa_guard;
mod sdwa_scalars;
mod sgpr;
mod uniform_index;
mod whole_field;

use std::sync::OnceLock;

pub use choice::Choice;
pub use context::Context;
pub use decline::{Decline, Declined};
pub use pipeline::{Limit, Pipeline, Rewrite, Unrepairable};

/// A point in llc's pipeline. The code is in SSA form at each of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Before `si-fix-sgpr-copies`. Only the MIR transport stops here, and only once llc has gone wrong without.
    Raw,
    /// Before `finalize-isel`, which expands the pseudo-instructions for indexed access.
    Selected,
    /// Before `si-peephole-sdwa`.
    BeforeSdwa,
    /// Before the first `si-shrink-instructions`, when no folding or CSE is left to undo a rewrite.
    LateSsa,
}

pub type Outcome = Result<(), Unrepairable>;

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub stage: Stage,
    /// Whether it mends wrong code or a crash. Such a pass runs at `-O0` too.
    pub is_repair: bool,
    /// Whether it has a purpose only if `si-peephole-sdwa` is yet to run. Else the driver leaves it out.
    pub guards_stock_sdwa: bool,
    /// Whether it runs only in a second try or when the user names it, since it may do harm.
    pub is_trial: bool,
    /// Whether it may have work in this function, judging by the MIR of the last stage, or of the one before.
    pub screen: fn(&Context) -> bool,
    pub run: fn(&mut Context) -> Outcome,
}

impl Pass {
    pub fn named(name: &str) -> Option<&'static Self> {
        all().find(|pass| pass.name == name)
    }

    /// A pass that improves code, at the last stage.
    pub const fn optimization(name: &'static str, summary: &'static str, run: fn(&mut Context) -> Outcome) -> Self {
        let (is_repair, guards_stock_sdwa, is_trial) = (false, false, false);
        Self { name, summary, stage: Stage::LateSsa, is_repair, guards_stock_sdwa, is_trial, screen: |_| true, run }
    }

    fn suits(&self, cx: &Context) -> bool {
        self.is_repair || !cx.ir_function().is_some_and(|function| function.is("optnone"))
    }
}

static ALL: OnceLock<Vec<&'static Pass>> = OnceLock::new();

/// Adds a program's own passes, each after the usual ones of its stage. Only a first call before any compile counts.
pub fn register(own: &'static [Pass]) {
    ALL.get_or_init(|| {
        let mut all: Vec<_> = PASSES.iter().chain(own).collect();
        all.sort_by_key(|pass| (pass.stage, pass.guards_stock_sdwa || pass.is_trial));
        all
    });
}

/// The built-in and the registered passes, in running order.
pub fn all() -> impl Iterator<Item = &'static Pass> {
    ALL.get_or_init(|| PASSES.iter().collect()).iter().copied()
}

/// A pass is `each` and a function that finds the rewrite of one instruction, or a module with `screen` and `run`.
macro_rules! pass {
    ($name:literal, each $find:path, $($rest:tt)*) => {
        pass!($name, (|cx| cx.finds_any($find), |cx| { cx.rewrite_each($find); Ok(()) }), $($rest)*)
    };
    ($name:literal, $($module:ident)::+, $($rest:tt)*) => {
        pass!($name, ($($module)::+::screen, $($module)::+::run), $($rest)*)
    };
    ($name:literal, ($screen:expr, $run:expr), $stage:ident, $kind:ident, $summary:literal) => {
        Pass {
            name: $name,
            summary: $summary,
            stage: Stage::$stage,
            is_repair: !matches!(Kind::$kind, Kind::Optimization | Kind::Trial),
            is_trial: matches!(Kind::$kind, Kind::Trial),
            guards_stock_sdwa: matches!(Kind::$kind, Kind::Guard),
            screen: $screen,
            run: $run,
        }
    };
}

enum Kind {
    Repair,
    Guard,
    Optimization,
    Trial,
}

/// In running order.
#[rustfmt::skip]
static PASSES: &[Pass] = &[
    pass!("sgpr-shield", sgpr::shield, Raw, Repair, "Keeps llc from breaking a copy to physical SGPRs"),
    // What these mend can no longer be seen after `finalize-isel` and the first folding.
    pass!("indexed-offset", indexed_offset, Selected, Repair, "Keeps the constant offset of an indexed write"),
    pass!("all-ones-or", all_ones_or, Selected, Repair, "Keeps an or with -1 from becoming its other operand"),
    pass!("saturating-add", saturating_add, Selected, Repair, "Keeps the clamp of an add that has a literal"),
    pass!("mix-zero-sign", each mix_zero_sign::find, Selected, Repair, "Keeps the sign of a zero product in v_fma_mix"),
    pass!("mix-operands", mix_operands, Selected, Repair, "Mends the operands that GlobalISel gives v_fma_mix"),
    pass!("sgpr-restore", each sgpr::restore::find, Selected, Repair, "Restores a copy to physical SGPRs that llc has broken"),
    pass!("indexed-load", indexed_load, BeforeSdwa, Repair, "Finds a scalar load at a divergent vector index"),
    pass!("dot-product", dot_product, BeforeSdwa, Repair, "Finds a v_dot4 that may not stand for a sum"),
    // Before the other two on SGPRs, because it decides which arguments are in SGPRs.
    pass!("inreg-arguments", sgpr::inreg, BeforeSdwa, Repair, "Makes caller and callee agree on inreg registers"),
    pass!("sgpr-constant", each sgpr::constant::find, BeforeSdwa, Repair, "Sets an SGPR to a constant by a scalar move"),
    pass!("sgpr-uniform", sgpr::uniform, BeforeSdwa, Repair, "Reads a VGPR into an SGPR, in a loop if lanes differ"),
    // Before `indexed-access`, which knows only tied writes.
    pass!("movreld-tied", movreld_tied, BeforeSdwa, Repair, "Makes an indexed write update its result's registers"),
    pass!("indexed-access", indexed_access, BeforeSdwa, Repair, "Mends constant, unscaled and negative indices"),
    pass!("whole-field", each whole_field::find, BeforeSdwa, Repair, "Makes a 32-bit field extraction a copy"),
    // Last of its stage, so that it sees the code that llc's peephole will.
    pass!("sdwa-guard", sdwa_guard, BeforeSdwa, Guard, "Keeps llc's SDWA peephole from its wrong folds"),
    pass!("kimm-operands", kimm_operands, LateSsa, Repair, "Mends and makes madak, madmk, fmaak and fmamk"),
    pass!("packed-constants", packed_constants, LateSsa, Repair, "Mends a packed constant that would be misread"),
    pass!("repeated-mask", each repeated_mask::find, LateSsa, Repair, "Keeps x & x from vanishing in a chain"),
    pass!("sdwa-scalars", sdwa_scalars, LateSsa, Optimization, "Uses SDWA with immediates and SGPRs"),
    // After SDWA, which takes a shift or a mask at no cost in registers.
    pass!("fuse-operations", each fuse_operations::find, LateSsa, Optimization, "Does two integer operations in one instruction"),
    pass!("uniform-index", each uniform_index::find, LateSsa, Optimization, "Indexes a uniform vector in its SGPRs"),
    pass!("move-pairs", each move_pairs::find, LateSsa, Optimization, "Fills a tuple two registers at a time"),
    pass!("agpr-remat", agpr_remat, LateSsa, Optimization, "Makes an AGPR's value again instead of saving it"),
    pass!("accumulators", accumulators, LateSsa, Optimization, "Keeps MFMA accumulators in one place across a loop"),
    // Each of these counts on the registers that the ones before it have freed. Nothing may follow the schedule.
    pass!("agpr-operands", agpr_operands, LateSsa, Trial, "Loads MFMA factors into AGPRs, when tuning"),
    pass!("recompute", recompute, LateSsa, Trial, "Computes cheap values again after a loop, when tuning"),
    pass!("recompute-in-loops", recompute::in_loops, LateSsa, Trial, "Computes them again in loops too, when tuning"),
    pass!("schedule", schedule, LateSsa, Trial, "Orders instructions to fit the registers, when tuning"),
];
