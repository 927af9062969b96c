//! Writes the model back as llc would.

use std::fmt::{Display, Formatter, Result, Write, from_fn};

use super::function::VRegName;
use super::operand::FLAG_WORDS;
use super::{Block, Bundling, Function, Inst, Module, Operand, Reg, RegFlags, RegOperand};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let block_end = if self.blocks_end_blank { "\n" } else { "" };
        if let Some(ir) = &self.ir {
            out.write_str("--- |\n")?;
            ir.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
            writeln!(out, "{block_end}...")?;
        }
        self.functions.iter().try_for_each(|function| function.write_document(out, block_end))
    }
}

impl Function {
    /// An instruction as it would stand in this function.
    pub fn display<'a>(&'a self, inst: &'a Inst) -> impl Display + 'a {
        from_fn(move |out| self.write_inst(out, inst))
    }

    fn write_document(&self, out: &mut Formatter<'_>, block_end: &str) -> Result {
        out.write_str("---\n")?;
        for field in &self.header.fields {
            write!(out, "{}:{}", field.key, field.text)?;
            if field.key == "registers" {
                self.write_registers(out)?;
            } else if field.key == "body" {
                self.blocks().iter().try_for_each(|block| self.write_block(out, block))?;
                out.write_str(block_end)?;
            }
        }
        out.write_str("...\n")
    }

    fn write_registers(&self, out: &mut Formatter<'_>) -> Result {
        for info in &self.vregs {
            if let (Some(class), Some(listing)) = (info.class, info.listing) {
                writeln!(out, "  - {{ id: {}, class: {class}{listing}", info.name)?;
            }
        }
        Ok(())
    }

    fn write_block(&self, out: &mut Formatter<'_>, block: &Block) -> Result {
        writeln!(out, "  bb.{}{}:", block.id.0, block.label)?;
        if let Some(successors) = &block.successors {
            out.write_str(if block.spacing.after_empty_successors { "    successors: " } else { "    successors:" })?;
            for (index, successor) in successors.iter().enumerate() {
                write!(out, "{}%bb.{}", if index == 0 { " " } else { ", " }, successor.block.0)?;
                successor.probability.iter().try_for_each(|probability| write!(out, "({probability:#010x})"))?;
            }
            out.write_char('\n')?;
        }
        if !block.live_ins.is_empty() {
            writeln!(out, "    liveins: {}", block.live_ins.join(", "))?;
        }
        (0..block.spacing.lines_before_code).try_for_each(|_| out.write_str("  \n"))?;
        for id in self.insts_in(block.id) {
            let inst = &self[id];
            out.write_str(if inst.bundling == Bundling::Inside { "      " } else { "    " })?;
            self.write_inst(out, inst)?;
            out.write_str(if inst.bundling == Bundling::Head { " {\n" } else { "\n" })?;
            let bundle_goes_on = || self.next(id).is_some_and(|next| self[next].bundling == Bundling::Inside);
            if inst.bundling != Bundling::Alone && !bundle_goes_on() {
                out.write_str("    }\n")?;
            }
        }
        (0..block.spacing.lines_after_code).try_for_each(|_| out.write_str("  \n"))
    }

    fn write_inst(&self, out: &mut Formatter<'_>, inst: &Inst) -> Result {
        let (results, rest) = inst.operands.split_at(inst.result_count());
        for (index, result) in results.iter().filter_map(Operand::reg).enumerate() {
            self.write_reg(out, result)?;
            out.write_str(if index + 1 == results.len() { " = " } else { ", " })?;
        }
        inst.flags.iter().try_for_each(|flags| write!(out, "{flags} "))?;
        out.write_str(inst.name())?;
        let mut separator = " ";
        for operand in rest {
            out.write_str(std::mem::replace(&mut separator, ", "))?;
            self.write_operand(out, operand)?;
        }
        for attachment in &inst.attachments {
            out.write_str(std::mem::replace(&mut separator, ", "))?;
            write!(out, "{}{} {}", if attachment.is_padded { " " } else { "" }, attachment.keyword, attachment.value)?;
        }
        for (index, access) in inst.memory.iter().enumerate() {
            write!(out, "{}{}", if index == 0 { " :: " } else { ", " }, access.0)?;
        }
        Ok(())
    }

    fn write_operand(&self, out: &mut Formatter<'_>, operand: &Operand) -> Result {
        match operand {
            Operand::Reg(reg) => {
                out.write_str(match (reg.is_implicit(), reg.is_def()) {
                    (true, true) => "implicit-def ",
                    (true, false) => "implicit ",
                    (false, true) => "def ",
                    (false, false) => "",
                })?;
                self.write_reg(out, *reg)
            }
            Operand::Imm(value) => value.fmt(out),
            Operand::Explained(value, explanation) => write!(out, "{value} /* {explanation} */"),
            Operand::Block(block) => write!(out, "%bb.{}", block.0),
            Operand::SubRegIndex(index) => write!(out, "%subreg.{index}"),
            Operand::Other(text) => out.write_str(text),
        }
    }

    fn write_reg(&self, out: &mut Formatter<'_>, operand: RegOperand) -> Result {
        for (word, _) in FLAG_WORDS.iter().filter(|(_, flag)| operand.flags.contains(*flag)) {
            write!(out, "{word} ")?;
        }
        match operand.reg {
            Reg::Physical(reg) => write!(out, "${reg}")?,
            Reg::Virtual(reg) => write!(out, "%{}", self.vregs[reg.index()].name)?,
        }
        operand.sub.iter().try_for_each(|sub| write!(out, ".{sub}"))?;
        if let Some(class) = operand.vreg().and_then(|reg| self.class(reg))
            && operand.flags.contains(RegFlags::SHOWS_CLASS)
        {
            write!(out, ":{class}")?;
        }
        operand.tied_to.iter().try_for_each(|index| write!(out, "(tied-def {index})"))?;
        operand.ty.iter().try_for_each(|ty| write!(out, "({ty})"))
    }
}

impl Display for VRegName {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Numbered(number) => number.fmt(out),
            Self::Named(name) => name.fmt(out),
        }
    }
}
