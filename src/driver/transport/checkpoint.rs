//! A compile as it stood at a cut, from which it can be finished in several ways.

use std::collections::BTreeMap;

use super::Failure;
use super::cuts::Cut;
use super::walk::{MirTransport, Stop};
use crate::cli::Options;
use crate::driver::editor::Editor;
use crate::driver::job::{Job, Product};
use crate::mir::Module;
use crate::passes::{Choice, Pipeline, Stage};

/// Nothing of the cut's own stages is done yet.
pub struct Checkpoint {
    stop: Stop,
    pipeline: Pipeline,
}

impl Checkpoint {
    /// Keeps llc's text and not the module, which costs nothing.
    pub(super) fn new(stop: &Stop, editor: &Editor) -> Self {
        Self { stop: stop.with_module(Module::default()), pipeline: editor.pipeline.clone() }
    }

    /// The last cut of the editor's compile, or nothing if it has none. Goes on from where the editor last stopped, if it did.
    pub fn last(job: &Job, options: &Options, editor: &Editor) -> Result<Option<Self>, Failure> {
        let mut again = Editor::new(editor.pipeline.passes.clone(), job.release, &job.arguments, options);
        let Some(saved) = &editor.checkpoint else {
            if let Some(plugin) = editor.plugin {
                return plugin.checkpoint(job, again.pipeline, &Default::default())?.parsed().map(Some);
            }
            MirTransport { always_resume: true }.walk(job, &mut again)?;
            return again.checkpoint.as_ref().map(Self::parsed).transpose();
        };
        let Self { mut stop, pipeline } = saved.parsed()?;
        again.pipeline = pipeline;
        if let Some(last) = Cut::later(&job.arguments).pop().filter(|_| !stop.cut.stages.contains(&Stage::LateSsa)) {
            stop.edit(&mut again)?;
            stop = stop.advance(job, &last)?;
        }
        Ok(Some(Self { stop, pipeline: again.pipeline }))
    }

    fn parsed(&self) -> Result<Self, Failure> {
        let module = Module::parse(&self.stop.printed)?;
        Ok(Self { stop: self.stop.with_module(module), pipeline: self.pipeline.clone() })
    }

    pub fn module(&self) -> &Module {
        &self.stop.module
    }

    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Compiles the rest with these choices, by function.
    pub fn finish(&self, job: &Job, choices: BTreeMap<String, Choice>) -> Result<(Product, Pipeline), Failure> {
        let mut editor = Editor::resuming(Pipeline { choices, ..self.pipeline.clone() });
        let mut stop = self.stop.with_module(self.stop.module.clone());
        stop.edit(&mut editor)?;
        Ok((stop.finish(job, &editor)?, editor.pipeline))
    }
}
