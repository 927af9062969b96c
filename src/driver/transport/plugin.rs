//! The transport that runs llc once, with the plugin loaded.

use std::collections::BTreeMap;

use super::{Failure, Transport, finish_output};
use crate::cli::{Options, TransportChoice};
use crate::driver::editor::Editor;
use crate::driver::job::{Job, Product};
use crate::llc::Llc;
use crate::plugin::{Greeting, Mismatch, Plugin, Quota, ServeError, Server};
use crate::report::FunctionFacts;

#[derive(Clone, Copy)]
pub struct PluginTransport(Plugin);

impl Transport for PluginTransport {
    fn compile(&self, job: &Job, editor: &mut Editor) -> Result<Option<Product>, Failure> {
        let fresh = editor.pipeline.clone();
        let (mut product, positions) = self.run(job, editor, None)?;
        // The limit counts stage by stage, so which rewrites come first is known only when all have been seen.
        if positions.len() > fresh.limit {
            let mut quota = Quota::new();
            positions[..fresh.limit].iter().for_each(|&position| *quota.entry(position).or_default() += 1);
            editor.pipeline = fresh;
            (product, _) = self.run(job, editor, Some(quota))?;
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
        Ok(plugin.map(Self))
    }

    /// Also gives, for each rewrite, the position of its function.
    fn run(self, job: &Job, editor: &mut Editor, quota: Option<Quota>) -> Result<(Product, Vec<u32>), Failure> {
        let mut arguments = job.arguments.clone();
        let stdin = job.source.attach(&mut arguments);
        let (run, socket) = job.start_prepared("plugin", arguments, stdin, |command| self.0.attach(command))?;

        let mut functions = BTreeMap::new();
        let mut server = Server::new(&socket, &mut editor.pipeline, quota);
        let served = Greeting::receive(&socket).and_then(|_| {
            server.run(|position, function, ir, pipeline| {
                functions.entry(position).or_insert_with(|| FunctionFacts::of(function, ir, pipeline));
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
