//! Finding, probing and running the real llc.

pub mod cleanup;
mod discover;
mod probe;
pub mod process;

pub use discover::{FindError, command, find, is_nested};
pub use probe::{Llc, ProbeError};
