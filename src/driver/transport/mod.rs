//! How the passes get their MIR from llc, and give it back.

mod carry;
mod checkpoint;
mod cuts;
mod plugin;
mod walk;

pub use checkpoint::Checkpoint;
pub use plugin::PluginTransport;
pub use walk::MirTransport;

use super::editor::Editor;
use super::job::{Job, Product, RunError};
use crate::mir::ParseError;
use crate::output::{Output, OutputError, Patch};
use crate::passes::Unrepairable;
use crate::plugin::ServeError;

pub trait Transport {
    /// Compiles with the editor's changes. Gives nothing if there were none, so that plain llc's output serves.
    fn compile(&self, job: &Job, editor: &mut Editor) -> Result<Option<Product>, Failure>;
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("llc's MIR cannot be read: {0}")]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Loss(#[from] carry::Loss),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Plugin(#[from] ServeError),
    #[error(transparent)]
    Unrepairable(#[from] Unrepairable),
}

/// Writes into llc's output what llc could not be told.
fn finish_output(mut product: Product, job: &Job, patches: &[Patch], editor: &Editor) -> Result<Product, Failure> {
    if !patches.is_empty() || !editor.pipeline.placeholders.is_empty() {
        let mut output = Output::parse(product.output, job.format)?;
        output.apply(patches)?;
        for (function, placeholders) in &editor.pipeline.placeholders {
            output.code_mut(function)?.swap_stand_ins(placeholders);
        }
        product.output = output.into_bytes();
    }
    Ok(product)
}
