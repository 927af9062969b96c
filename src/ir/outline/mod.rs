//! The few facts about a module that the screens need, gathered without LLVM.

mod asm;
mod bitcode;
mod text;

use std::collections::BTreeSet;

use memchr::memmem;

use super::bitstream::{MAGIC, WRAPPER_MAGIC};
pub use asm::asm_may_read_files;

/// May hold more than the module does, but never less.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Whether it names `llvm.amdgcn.readfirstlane` or `llvm.amdgcn.readlane`.
    pub reads_lanes: bool,
    /// The lengths of the vectors that `extractelement` reads at an index that is not a constant.
    pub indexed_reads: BTreeSet<u64>,
    /// The same for `insertelement`.
    pub indexed_writes: BTreeSet<u64>,
    /// Whether a vector index has fewer than 32 bits.
    pub has_narrow_index: bool,
    /// Whether an `fsub` starts from a constant that has a +0 in it.
    pub subtracts_from_zero: bool,
    /// Whether a half-precision constant is -0.
    pub has_negative_half_zero: bool,
    /// The scalar operations that have a constant operand, with their width and the constant.
    pub with_constant: BTreeSet<(Operator, u64, i64)>,
}

/// The operators that some screen asks about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Add,
    Sub,
    Ashr,
    Xor,
}

impl Outline {
    /// None if the module cannot be read.
    pub fn of(module: &[u8]) -> Option<Self> {
        let outline = if is_bitcode(module) { bitcode::outline(module) } else { text::outline(module) }?;
        // Bitcode keeps symbol names as plain bytes too.
        let mut suffixes = memmem::find_iter(module, "llvm.amdgcn.read").map(|start| &module[start..]);
        let reads_lanes = suffixes
            .any(|name| name.starts_with(b"llvm.amdgcn.readfirstlane") || name.starts_with(b"llvm.amdgcn.readlane"));
        Some(Self { reads_lanes, ..outline })
    }
}

/// Bare bitcode, or bitcode in its wrapper.
pub fn is_bitcode(module: &[u8]) -> bool {
    module.starts_with(MAGIC) || module.starts_with(WRAPPER_MAGIC)
}
