//! The passes inside one run of llc.
//!
//! llc loads a small library, the shim, that sends each machine function over a socket and makes the changes that
//! come back. The passes run in this process, which therefore needs no libLLVM.

mod changes;
mod decode;
mod library;
mod server;
mod wire;

pub use library::{Mismatch, Plugin};
pub use server::{Greeting, Quota, ServeError, Server};
