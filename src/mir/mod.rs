//! A typed model of Machine IR, with a parser and a printer that give back llc's text byte for byte.
//!
//! What the model does not understand is kept as text and printed back untouched. The comments and the spacing of
//! hand-written files are not kept.

mod block;
mod builder;
mod debug_info;
mod function;
mod header;
mod inst;
pub mod ir;
mod name;
mod operand;
mod parse;
mod print;

pub use block::{Block, BlockId, Successor};
pub use builder::FunctionBuilder;
pub use debug_info::SourceLine;
pub use function::{Function, InstId, Place, Slot};
pub use header::Header;
pub use inst::{Attachment, Bundling, Inst, InstFlags, MemOperand, Opcode};
pub use name::Name;
pub use operand::{Operand, PhysReg, Reg, RegClass, RegFlags, RegOperand, SubReg, VReg};
pub use parse::ParseError;

/// A MIR file: the LLVM IR that it embeds, and a machine function for each definition.
#[derive(Debug, Clone, Default)]
pub struct Module {
    /// The embedded IR, as it would stand in a `.ll` file.
    pub ir: Option<String>,
    pub functions: Vec<Function>,
    /// Older releases close each YAML block with an empty line.
    blocks_end_blank: bool,
}

impl Module {
    /// Reads the text of a MIR file.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        parse::module(text)
    }
}
