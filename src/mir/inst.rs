//! One machine instruction.

use super::operand::interned_name;
use super::{Name, Operand, Reg, RegOperand, VReg};

interned_name! {
    /// The name of an instruction in LLVM's tables: `V_ADD_U32_e64`, `COPY`.
    Opcode
}

interned_name! {
    /// The words before the opcode, such as `nnan nofpexcept`.
    InstFlags
}

impl InstFlags {
    pub fn has(self, flag: &str) -> bool {
        self.name().split(' ').any(|word| word == flag)
    }
}

/// What follows the operands under a keyword: `debug-location !12`, `pcsections !3`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub keyword: Name,
    pub value: Box<str>,
    /// LLVM 21 writes a second space before the keyword.
    pub is_padded: bool,
}

/// A description of a memory access, with its parentheses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MemOperand(pub Box<str>);

impl MemOperand {
    /// The address space that is accessed. The text leaves out 0.
    pub fn address_space(&self) -> u32 {
        let number = self.0.rsplit_once(", addrspace ").map(|(_, rest)| rest.trim_end_matches(')'));
        number.and_then(|number| number.parse().ok()).unwrap_or(0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bundling {
    Alone,
    Head,
    Inside,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: Option<InstFlags>,
    /// In LLVM's order: results, explicit operands, implicit operands.
    pub operands: Vec<Operand>,
    pub attachments: Vec<Attachment>,
    pub memory: Vec<MemOperand>,
    pub bundling: Bundling,
}

impl Inst {
    pub fn new(opcode: &str) -> Self {
        Self {
            opcode: Opcode::new(opcode),
            flags: None,
            operands: Vec::new(),
            attachments: Vec::new(),
            memory: Vec::new(),
            bundling: Bundling::Alone,
        }
    }

    /// Starts an instruction with one result.
    pub fn defining(result: impl Into<Reg>, opcode: &str) -> Self {
        Self::new(opcode).with(RegOperand::write(result))
    }

    pub fn copy(result: impl Into<Reg>, source: impl Into<Operand>) -> Self {
        Self::defining(result, "COPY").with(source)
    }

    /// Appends an operand.
    pub fn with(mut self, operand: impl Into<Operand>) -> Self {
        self.operands.push(operand.into());
        self
    }

    pub fn with_all(mut self, operands: impl IntoIterator<Item = impl Into<Operand>>) -> Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    pub fn name(&self) -> &'static str {
        self.opcode.name()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.is_some_and(|flags| flags.has(flag))
    }

    /// Whether the instruction only describes variables to a debugger, and so must not influence the code.
    pub fn is_debug(&self) -> bool {
        self.name().starts_with("DBG_")
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.name(), "PHI" | "G_PHI")
    }

    pub fn is_inline_asm(&self) -> bool {
        self.name().starts_with("INLINEASM")
    }

    /// How many operands stand before the `=`.
    pub fn result_count(&self) -> usize {
        let is_result = |operand: &&Operand| operand.reg().is_some_and(|reg| reg.is_def() && !reg.is_implicit());
        self.operands.iter().take_while(is_result).count()
    }

    /// The one result, if it is a whole virtual register.
    pub fn result(&self) -> Option<VReg> {
        self.reg(0).filter(|_| self.result_count() == 1)?.whole_vreg()
    }

    /// The operands between the results and the implicit ones.
    pub fn arguments(&self) -> &[Operand] {
        &self.operands[self.result_count()..self.operands.len() - self.implicit_operands().len()]
    }

    /// The implicit operands at the end of the list.
    pub fn implicit_operands(&self) -> &[Operand] {
        let is_implicit = |operand: &&Operand| operand.reg().is_some_and(RegOperand::is_implicit);
        &self.operands[self.operands.len() - self.operands.iter().rev().take_while(is_implicit).count()..]
    }

    pub fn reg(&self, index: usize) -> Option<RegOperand> {
        self.operands.get(index)?.reg()
    }

    pub fn imm(&self, index: usize) -> Option<i64> {
        self.operands.get(index)?.imm()
    }

    pub fn regs(&self) -> impl Iterator<Item = RegOperand> + '_ {
        self.operands.iter().filter_map(Operand::reg)
    }

    pub fn regs_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        self.operands.iter_mut().filter_map(|operand| match operand {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        })
    }

    pub fn reads(&self) -> impl Iterator<Item = RegOperand> + '_ {
        self.regs().filter(|reg| !reg.is_def())
    }

    pub fn writes(&self) -> impl Iterator<Item = RegOperand> + '_ {
        self.regs().filter(|reg| reg.is_def())
    }

    pub fn debug_location(&self) -> Option<&Attachment> {
        self.attachments.iter().find(|attachment| attachment.keyword == "debug-location")
    }

    /// The same instruction, reading `new` wherever it read `old`.
    pub fn reading_instead(&self, old: VReg, new: VReg) -> Self {
        let mut inst = self.clone();
        for operand in inst.regs_mut().filter(|operand| !operand.is_def() && operand.vreg() == Some(old)) {
            (operand.reg, operand.ty) = (new.into(), None);
        }
        inst
    }
}
