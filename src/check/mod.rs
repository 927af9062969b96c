//! Judges a rewrite before it is made: always whether it is legal, and on request whether it is equivalent.
//!
//! Nothing here uses the passes' matchers or their opcode tables, so that one mistake cannot be made twice.

mod equivalence;
mod legality;
mod order;
mod semantics;
mod solver;
mod terms;
mod view;

pub use equivalence::{Equivalence, Verifier};
pub use legality::violation;
