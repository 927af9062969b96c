//! The passes of one attempt at a compile, as a transport sees them.

use super::plain::PlainRun;
use super::transport::{Checkpoint, PluginTransport};
use super::tune;
use crate::cli::{Arguments, Options};
use crate::mir::ir::IrIndex;
use crate::mir::{Function, Module};
use crate::passes::{self, Limit, Pass, Pipeline, Stage, Unrepairable};
use crate::report::FunctionFacts;
use crate::target::Release;

const SDWA_PASS: &str = "sdwa-scalars";

pub struct Editor<'a> {
    pub pipeline: Pipeline,
    /// In the order of the output.
    pub functions: Vec<FunctionFacts>,
    /// A plain compile that runs meanwhile. The first rewrite makes it useless, and ends it.
    pub plain_run: PlainRun<'a>,
    /// The latest cut, for a second try.
    pub checkpoint: Option<Checkpoint>,
    /// The transport of the attempt, if it was this one.
    pub plugin: Option<PluginTransport>,
}

impl Editor<'_> {
    pub fn new(passes: Vec<&'static Pass>, release: Release, arguments: &Arguments, options: &Options) -> Self {
        let features: Vec<_> = arguments.values("mattr").map(|list| list.to_string_lossy()).collect();
        let mut pipeline =
            Pipeline::new(passes, release, arguments.text("mcpu").unwrap_or_default(), &features.join(","));
        pipeline.limit = Limit { count: options.limit, spares_repairs: options.keeps_repairs };
        (pipeline.verifies, pipeline.is_strict) = (options.verify, options.strict);
        pipeline.declined = options.explain.then(Vec::new);
        Self::resuming(pipeline)
    }

    pub fn resuming(pipeline: Pipeline) -> Self {
        Self { pipeline, functions: Vec::new(), plain_run: PlainRun::Unwanted, checkpoint: None, plugin: None }
    }

    pub fn wants(&mut self, stage: Stage, module: &mut Module) -> bool {
        self.pipeline.wants(stage, module)
    }

    pub fn run(&mut self, stage: Stage, module: &mut Module) -> Result<(), Unrepairable> {
        if self.functions.is_empty() {
            self.note_functions(module);
        }
        if self.pipeline.run(stage, module)? {
            self.plain_run = PlainRun::Unwanted;
        }
        Ok(())
    }

    pub fn has_rewritten(&self) -> bool {
        !self.pipeline.rewrites.is_empty()
    }

    fn note_functions(&mut self, module: &Module) {
        let ir = IrIndex::new(module.ir.as_deref().unwrap_or_default());
        self.functions.extend(module.functions.iter().map(|function| FunctionFacts::of(function, &ir, &self.pipeline)));
    }
}

impl FunctionFacts {
    pub fn of(function: &Function, ir: &IrIndex, pipeline: &Pipeline) -> Self {
        let attribute = |key| ir.function(&function.name)?.attribute(key);
        Self {
            name: function.name.clone(),
            processor: attribute("target-cpu").unwrap_or(&pipeline.processor).into(),
            features: attribute("target-features").unwrap_or(&pipeline.features).into(),
            has_inline_asm: function.insts().any(|id| function[id].is_inline_asm()),
            most_waves: attribute("amdgpu-waves-per-eu").and_then(|range| range.split_once(',')?.1.trim().parse().ok()),
        }
    }
}

/// The MIR passes that the user's flags, rllc's and llc's, leave on.
pub fn chosen_passes(arguments: &Arguments, options: &Options) -> Vec<&'static Pass> {
    let is_off = |pass: &Pass| {
        let sdwa_is_off = arguments.switch("amdgpu-sdwa-peephole") == Some(false);
        // The comments would show the stand-ins for inline constants.
        let shows_encodings =
            ["show-mc-encoding", "asm-show-inst"].iter().any(|flag| arguments.switch(flag) == Some(true));
        !pass.is_repair && arguments.text("O") == Some("0")
            || pass.is_trial && !options.names(pass.name)
            || pass.name == tune::ACCUMULATORS && tune::fixes_mfma_form(arguments)
            || pass.name == SDWA_PASS && (sdwa_is_off && !options.asks_for(pass.name) || shows_encodings)
    };
    passes::all().filter(|pass| options.selects(pass.name) && !is_off(pass)).collect()
}
