//! The passes, one a file, and the table that orders them.

mod context;
mod pipeline;
mod sdwa_guard;

pub use context::Context;
pub use pipeline::{Pipeline, Rewrite, Unrepairable};

/// A point in llc's pipeline. The code is in SSA form at each of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Before `finalize-isel`, which expands the pseudo-instructions for indexed access.
    Selected,
    /// Before `si-peephole-sdwa`.
    BeforeSdwa,
    /// Before the first `si-shrink-instructions`, when no folding or CSE is left to undo a rewrite.
    LateSsa,
}

/// The error says why the function cannot be compiled correctly.
pub type Outcome = Result<(), String>;

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub stage: Stage,
    /// Whether it mends wrong code or a crash. Such a pass runs at `-O0` too.
    pub is_repair: bool,
    /// Whether it has a purpose only if `si-peephole-sdwa` is yet to run. Else the driver leaves it out.
    pub guards_stock_sdwa: bool,
    /// Whether it may have work in this function, judging by the MIR before `si-peephole-sdwa`.
    pub screen: fn(&Context) -> bool,
    pub run: fn(&mut Context) -> Outcome,
}

impl Pass {
    pub fn named(name: &str) -> Option<&'static Self> {
        PASSES.iter().find(|pass| pass.name == name)
    }

    fn suits(&self, cx: &Context) -> bool {
        self.is_repair || !cx.ir_function().is_some_and(|function| function.is("optnone"))
    }
}

pub static PASSES: &[Pass] = &[Pass {
    name: "sdwa-guard",
    summary: "keeps llc's SDWA peephole from the folds that it gets wrong",
    stage: Stage::BeforeSdwa,
    is_repair: true,
    guards_stock_sdwa: true,
    screen: sdwa_guard::screen,
    run: sdwa_guard::run,
}];
