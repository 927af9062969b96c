//! Makes a function from parts, for a source of MIR that is not text.

use super::function::VRegName;
use super::header::Field;
use super::{Block, BlockId, Function, Inst, RegClass, Successor, VReg};

/// Registers are numbered, and blocks and instructions laid out, in the order in which they are given.
pub struct FunctionBuilder(Function);

impl FunctionBuilder {
    pub fn new(name: &str) -> Self {
        let mut function = Function::default();
        function.name = name.to_owned();
        Self(function)
    }

    /// Adds a top-level YAML field whose value takes one line.
    pub fn field(&mut self, key: &str, value: impl std::fmt::Display) {
        self.0.header.fields.push(Field { key: key.to_owned(), text: format!(" {value}\n") });
    }

    pub fn vreg(&mut self, class: Option<RegClass>) -> VReg {
        let reg = self.0.declare_vreg(VRegName::Numbered(self.0.vreg_count() as u32));
        self.0.vregs[reg.index()].class = class;
        reg
    }

    pub fn block(&mut self, id: BlockId, successors: Vec<Successor>, live_ins: Vec<String>) {
        self.0.push_block(Block { successors: Some(successors), live_ins, ..Block::new(id, "") });
    }

    /// Adds an instruction to the last block.
    pub fn inst(&mut self, inst: Inst) {
        self.0.push_inst(inst);
    }

    pub fn finish(self) -> Function {
        self.0
    }
}
