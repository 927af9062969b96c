//! Finding, probing and running the real llc.

mod discover;
pub mod jobs;
mod libraries;
mod probe;
pub mod process;

pub use discover::{FindError, command, find, is_nested};
pub use probe::{Llc, ProbeError};
