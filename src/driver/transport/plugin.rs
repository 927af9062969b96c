//! The transport that runs llc once, with the plugin loaded.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::thread;

use super::cuts::Cut;
use super::walk::{Stop, stopping_at};
use super::{Checkpoint, Failure, Transport, finish_output};
use crate::cleanup;
use crate::cli::{Options, TransportChoice, Tuning};
use crate::driver::editor::Editor;
use crate::driver::job::{Job, Product};
use crate::driver::tune;
use crate::llc::Llc;
use crate::llc::jobs::Slot;
use crate::passes::{Context, Pipeline};
use crate::plugin::{Greeting, Mismatch, Plugin, Quota, ServeError, Server};
use crate::report::FunctionFacts;
use crate::target::matrix;

#[derive(Clone, Copy)]
pub struct PluginTransport {
    plugin: Plugin,
    tuning: Tuning,
}

impl Transport for PluginTransport {
    fn compile(&self, job: &Job, editor: &mut Editor) -> Result<Option<Product>, Failure> {
        let fresh = editor.pipeline.clone();
        editor.plugin = Some(*self).filter(|_| job.arguments.value("start-before").is_none());
        let mut may_prepare = editor.plugin.is_some() && tune::is_on(job, self.tuning);
        // A second try needs the MIR of the last cut. An idle job fetches it meanwhile, if the try is likely.
        let fetching = OnceLock::new();
        let (mut product, positions) = thread::scope(|scope| {
            let mut prepared = None;
            let result = self.run(job, editor, None, &OnceLock::new(), |cx| {
                if may_prepare && tune::is_likely(cx, self.tuning) {
                    may_prepare = false;
                    let fetch = |_slot| self.checkpoint(job, fresh.clone(), &fetching).ok();
                    prepared = Slot::take()
                        .and_then(|slot| thread::Builder::new().spawn_scoped(scope, move || fetch(slot)).ok());
                }
            });
            let is_rehomed = editor.pipeline.rewrites.iter().any(|rewrite| rewrite.pass == tune::ACCUMULATORS);
            let is_needed =
                |(product, _): &(Product, _)| tune::may_improve(job, self.tuning, &product.output, is_rehomed);
            if let Some(&llc) = fetching.get().filter(|_| !result.as_ref().is_ok_and(is_needed)) {
                cleanup::kill_child(llc);
            }
            editor.checkpoint = prepared.and_then(|thread| thread.join().ok()?);
            result
        })?;
        // The limit counts stage by stage, so which rewrites come first is known only when all have been seen.
        let counted =
            positions.iter().zip(&editor.pipeline.rewrites).filter(|(_, it)| fresh.limit.counts(it.is_repair));
        if let Some(count) = fresh.limit.count.filter(|&count| counted.clone().count() > count) {
            let mut quota = Quota::new();
            counted.take(count).for_each(|(&position, _)| *quota.entry(position).or_default() += 1);
            editor.pipeline = fresh;
            (product, _) = self.run(job, editor, Some(quota), &OnceLock::new(), |_| {})?;
        }
        finish_output(product, job, &[], editor).map(Some)
    }
}

impl PluginTransport {
    /// `None` leaves the work to the MIR transport.
    pub fn choose(options: &Options, llc: &Llc) -> Result<Option<Self>, Mismatch> {
        let plugin = match options.transport {
            // The plugin passes source locations as handles, which cannot be looked up.
            _ if options.explain => None,
            // Only the MIR transport resumes.
            TransportChoice::Auto if options.always_resume => None,
            TransportChoice::Auto => Plugin::of_release(llc).ok().filter(|plugin| plugin.is_sure_to_fit(&llc.path)),
            TransportChoice::Mir => None,
            TransportChoice::Plugin => Some(Plugin::of_release(llc)?),
        };
        Ok(plugin.map(|plugin| Self { plugin, tuning: options.tuning() }))
    }

    /// Runs llc up to the last cut, with the passes of the stages before it.
    pub(super) fn checkpoint(
        self,
        job: &Job,
        pipeline: Pipeline,
        process: &OnceLock<u32>,
    ) -> Result<Checkpoint, Failure> {
        let cuts = Cut::later(&job.arguments);
        let (last, mut editor) = (&cuts[cuts.len() - 1], Editor::resuming(pipeline));
        editor.pipeline.passes.retain(|pass| cuts[0].precedes_stock_sdwa() || !pass.guards_stock_sdwa);
        let (product, _) =
            self.run(&Job { arguments: stopping_at(last, job), ..job.clone() }, &mut editor, None, process, |_| {})?;
        Ok(Checkpoint::new(&Stop::reached(job, last, product)?, &editor))
    }

    /// Also gives, for each rewrite, the position of its function. `look` is shown those that may get a second try,
    /// and `process` gets the id of llc.
    fn run(
        self,
        job: &Job,
        editor: &mut Editor,
        quota: Option<Quota>,
        process: &OnceLock<u32>,
        mut look: impl FnMut(&Context),
    ) -> Result<(Product, Vec<u32>), Failure> {
        let mut arguments = job.arguments.clone();
        let stdin = job.source.attach(&mut arguments);
        let (run, socket) = job.start_prepared("plugin", arguments, stdin, |command| self.plugin.attach(command))?;

        _ = process.set(run.id());
        let mut functions = BTreeMap::new();
        let mut server = Server::new(&socket, &mut editor.pipeline, quota);
        let served = Greeting::receive(&socket).and_then(|_| {
            server.run(|position, function, ir, pipeline| {
                functions.entry(position).or_insert_with(|| FunctionFacts::of(function, ir, pipeline));
                if function.insts().any(|id| matrix::is_mfma(&function[id])) || self.tuning == Tuning::All {
                    pipeline.context(function, ir).inspect(&mut look);
                }
            })
        });
        let positions = server.finish();
        editor.functions = functions.into_values().collect();
        drop(socket);
        match served {
            Ok(()) => Ok((run.finish()?, positions)),
            Err(ServeError::Unrepairable(error)) => Err((*error).into()),
            // If llc has ended by itself, its own words say more.
            Err(error @ (ServeError::Silent | ServeError::Io(_))) => {
                Err(run.finish().map_or_else(Into::into, |_| error.into()))
            }
            Err(error) => Err(error.into()),
        }
    }
}
