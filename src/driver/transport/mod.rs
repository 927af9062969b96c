//! How the passes get their MIR from llc, and give it back.

mod carry;
mod cuts;
mod walk;

pub use walk::MirTransport;

use super::editor::Editor;
use super::job::{Job, Product, RunError};
use crate::mir::ParseError;
use crate::output::OutputError;
use crate::passes::Unrepairable;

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
    Unrepairable(#[from] Unrepairable),
}
