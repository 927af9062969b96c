//! Facts about processors, opcodes and LLVM releases. Passes ask here instead of testing names and versions.

pub mod alu;
pub mod budget;
pub mod calls;
pub mod constants;
pub mod effects;
pub mod encoding;
pub mod fusion;
pub mod indexing;
pub mod inline_asm;
pub mod matrix;
pub mod multiply_add;
pub mod opcodes;
mod processor;
pub mod registers;
mod release;
pub mod sdwa;
pub mod timing;

pub use processor::{Generation, SdwaSupport, Target};
pub use release::{Defect, PreloadHeader, Release};
