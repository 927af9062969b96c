//! Runs the chosen passes over a module, stage by stage, and keeps the record of one compile.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use super::{Choice, Context, Declined, Pass, Stage, choice};
use crate::analysis::Code;
use crate::check::Equivalence;
use crate::mir::ir::IrIndex;
use crate::mir::{Function, Module, SourceLine};
use crate::target::sdwa::Placeholders;
use crate::target::{Release, Target};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    pub pass: &'static str,
    pub function: String,
    pub description: String,
    /// Whether llc's own output would be wrong, or llc would fail, without it.
    pub is_repair: bool,
    /// Under `--rllc-verify`.
    pub check: Option<Equivalence>,
    /// Looked up only for an explanation.
    pub source: Option<SourceLine>,
}

/// How many rewrites are made, over all stages.
#[derive(Debug, Default, Clone, Copy)]
pub struct Limit {
    pub count: Option<usize>,
    /// Whether repairs are made regardless, and not counted.
    pub spares_repairs: bool,
}

impl Limit {
    pub fn counts(self, is_repair: bool) -> bool {
        !(is_repair && self.spares_repairs)
    }

    /// Whether another rewrite would be one too many.
    pub fn forbids(self, is_repair: bool, made: &[Rewrite]) -> bool {
        let used = || made.iter().filter(|rewrite| self.counts(rewrite.is_repair)).count();
        self.counts(is_repair) && self.count.is_some_and(|count| used() >= count)
    }
}

/// Code that would be compiled wrongly, and that no rewrite of the MIR can mend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("in function {function}: {reason}")]
pub struct Unrepairable {
    pub function: String,
    pub reason: String,
    /// A flag of llc and a value for it, with which the code does not arise.
    pub avoided_by: Option<(&'static str, &'static str)>,
    /// A pass on IR that does the same, and is tried first.
    pub ir_remedy: Option<&'static str>,
}

impl Unrepairable {
    /// The pipeline fills in the function.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { function: String::new(), reason: reason.into(), avoided_by: None, ir_remedy: None }
    }

    pub fn mended_by(self, ir_pass: &'static str) -> Self {
        Self { ir_remedy: Some(ir_pass), ..self }
    }

    pub fn avoided_by(self, flag: &'static str, value: &'static str) -> Self {
        Self { avoided_by: Some((flag, value)), ..self }
    }
}

#[derive(Debug, Clone)]
pub struct Pipeline {
    /// In the order of [`super::all`].
    pub passes: Vec<&'static Pass>,
    pub release: Release,
    /// From `-mcpu` and `-mattr`, for functions whose IR attributes name none.
    pub processor: String,
    pub features: String,
    pub limit: Limit,
    /// Whether each rewrite is proved equivalent, where that can be done.
    pub verifies: bool,
    /// Whether any rewrite that fails a check is an error. A repair that does always is.
    pub is_strict: bool,
    /// The rewrites that were dropped for failing a check.
    pub rejected: Vec<String>,
    /// All that have been made so far.
    pub rewrites: Vec<Rewrite>,
    /// `None` unless an explanation is wanted.
    pub declined: Option<Vec<Declined>>,
    /// By function: the stand-ins that are to be swapped for SDWA inline constants in the output.
    pub placeholders: BTreeMap<String, Placeholders>,
    /// By function: what a second try does differently.
    pub choices: BTreeMap<String, Choice>,
    /// False where rllc never sees the output, so that there can be no stand-ins.
    pub can_patch_output: bool,
}

impl Pipeline {
    pub fn new(passes: Vec<&'static Pass>, release: Release, processor: &str, features: &str) -> Self {
        Self {
            passes,
            release,
            processor: processor.to_owned(),
            features: features.to_owned(),
            limit: Limit::default(),
            verifies: false,
            is_strict: false,
            rejected: Vec::new(),
            rewrites: Vec::new(),
            declined: None,
            placeholders: BTreeMap::new(),
            choices: BTreeMap::new(),
            can_patch_output: true,
        }
    }

    /// Whether a cut at `stage` may be worth making, judging by MIR from another cut. The module is left as it is.
    pub fn wants(&mut self, stage: Stage, module: &mut Module) -> bool {
        let ir = IrIndex::new(module.ir.as_deref().unwrap_or_default());
        let passes = self.passes_at(stage);
        let mut declined = Vec::new();
        let mut screen = |pass: &Pass, cx: &Context| {
            // If the screen panics, the run is the one to say so.
            let has_work =
                pass.suits(cx) && panic::catch_unwind(AssertUnwindSafe(|| (pass.screen)(cx))).unwrap_or(true);
            declined.extend(cx.take_declined(pass.name));
            has_work
        };
        // Code that is not in SSA form may be what `si-fix-sgpr-copies` has wrecked.
        let mut has_work = |function| {
            self.context(function, &ir).map_or(stage == Stage::Raw, |cx| passes.iter().any(|pass| screen(pass, &cx)))
        };
        let is_wanted = !passes.is_empty() && module.functions.iter_mut().any(&mut has_work);
        // Passes that do run say for themselves what they decline.
        self.note_declined(if is_wanted { Vec::new() } else { declined });
        is_wanted
    }

    fn note_declined(&mut self, declined: Vec<Declined>) {
        if let Some(all) = &mut self.declined {
            all.extend(declined);
        }
    }

    /// Runs the passes of one stage, and says whether they changed anything.
    pub fn run(&mut self, stage: Stage, module: &mut Module) -> Result<bool, Unrepairable> {
        if stage == Stage::LateSsa && !self.choices.is_empty() {
            module.ir = module.ir.as_deref().map(|ir| choice::with_attributes(ir, &self.choices));
        }
        let ir = IrIndex::new(module.ir.as_deref().unwrap_or_default());
        let made_before = self.rewrites.len();
        for function in &mut module.functions {
            self.run_on(stage, function, &ir)?;
        }
        Ok(self.rewrites.len() > made_before)
    }

    /// Runs the passes of one stage on one function.
    pub fn run_on(&mut self, stage: Stage, function: &mut Function, ir: &IrIndex) -> Result<(), Unrepairable> {
        let mut passes = self.passes_at(stage);
        if let Some(choice) = self.choices.get(&function.name) {
            let is_usual = |pass: &Pass| passes.iter().any(|usual| usual.name == pass.name);
            passes = super::all().filter(|pass| pass.stage == stage && choice.runs(pass, is_usual(pass))).collect();
        }
        let is_strict = self.is_strict;
        let Some(mut cx) = self.context(function, ir) else { return Ok(()) };
        let mut declined = Vec::new();
        for pass in passes {
            if pass.suits(&cx) {
                cx.pass = Some(pass);
                run_guarded(pass, &mut cx).map_err(|error| Unrepairable { function: cx.name.clone(), ..error })?;
                declined.extend(cx.take_declined(pass.name));
            }
        }
        if let Some(error) = &cx.solver_error {
            let reason = format!("--rllc-verify needs the program z3, which cannot be run: {error}");
            return Err(Unrepairable { function: cx.name.clone(), ..Unrepairable::new(reason) });
        }
        let (name, placeholders, rejected) = (cx.name.clone(), cx.placeholders, cx.rejected);
        for (fault, is_repair) in rejected {
            if is_repair || is_strict {
                return Err(Unrepairable { function: name, ..Unrepairable::new(fault) });
            }
            self.rejected.push(format!("in function {name}: {fault}; left that out"));
        }
        self.note_declined(declined);
        if !placeholders.is_empty() {
            self.placeholders.insert(name, placeholders);
        }
        Ok(())
    }

    fn passes_at(&self, stage: Stage) -> Vec<&'static Pass> {
        self.passes.iter().copied().filter(|pass| pass.stage == stage).collect()
    }

    /// The processor that a function is compiled for.
    pub fn target_of(&self, function: &str, ir: &IrIndex) -> Target {
        let attribute = |key| ir.function(function).and_then(|function| function.attribute(key));
        let processor = attribute("target-cpu").unwrap_or(&self.processor);
        Target::new(self.release, processor, attribute("target-features").unwrap_or(&self.features))
    }

    /// Nothing unless the function is in SSA form.
    pub fn context<'a>(&'a mut self, function: &'a mut Function, ir: &'a IrIndex<'a>) -> Option<Context<'a>> {
        let target = self.target_of(&function.name, ir);
        Some(Context {
            placeholders: Placeholders::new(target.generation),
            can_patch_output: self.can_patch_output,
            target,
            code: Code::new(function)?,
            ir,
            pass: None,
            limit: self.limit,
            solver_error: None,
            verifier: self.verifies.then(Default::default),
            rejected: Vec::new(),
            pending: self.declined.is_some().then(Default::default),
            rewrites: &mut self.rewrites,
        })
    }
}

/// A pass that panics may have been about to repair something, so the compile cannot go on without it.
fn run_guarded(pass: &Pass, cx: &mut Context) -> Result<(), Unrepairable> {
    panic::catch_unwind(AssertUnwindSafe(|| (pass.run)(cx))).unwrap_or_else(|_| {
        Err(Unrepairable::new(format!("rllc has a fault in its pass {0}; --rllc-disable={0} avoids it", pass.name)))
    })
}
