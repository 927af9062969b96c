//! Reads the function that `shim/export.h` writes.
//!
//! What no pass looks into stays in llc. Its text here is `!N`, where N is its position among its kind.

use super::wire::{ABSENT, Malformed, NEW_NAME, Reader, inst, operand};
use crate::mir::{
    Attachment, BlockId, Bundling, Function, FunctionBuilder, Inst, MemOperand, Name, Operand, Reg, RegFlags,
    RegOperand, Successor, VReg,
};

pub const LOCATION: &str = "debug-location";
/// All of an instruction's other attachments.
pub const EXTRAS: &str = "extras";

/// Reads the N of `!N` and of `(load (s32) from !N, addrspace 1)`.
pub fn handle(text: &str) -> Option<u32> {
    text.split_once('!')?.1.split(',').next()?.parse().ok()
}

/// `names` holds those that the shim has spelled so far. Reading a message again adds none.
pub fn function(name: &str, input: Reader, names: &mut Vec<Name>) -> Result<Function, Malformed> {
    let (location, extras) = (LOCATION.into(), EXTRAS.into());
    Decoder { input, names, location, extras, vregs: 0, insts: 0, others: 0, accesses: 0 }.function(name)
}

struct Decoder<'a> {
    input: Reader<'a>,
    names: &'a mut Vec<Name>,
    location: Name,
    extras: Name,
    // How many of each have been read.
    vregs: u32,
    insts: u32,
    others: u32,
    accesses: u32,
}

impl Decoder<'_> {
    fn function(mut self, name: &str) -> Result<Function, Malformed> {
        let mut builder = FunctionBuilder::new(name);
        builder.field("selected", self.input.word()? != 0);
        builder.field("isSSA", self.input.word()? != 0);
        let arguments = self.list(|it| Ok(format!("{{ reg: '${}' }}", it.name()?)))?;
        builder.field("liveins", format_args!("[ {} ]", arguments.join(", ")));
        self.vregs = self.input.word()?;
        for _ in 0..self.vregs {
            builder.vreg(self.optional_name()?.map(Into::into));
        }
        for _ in 0..self.input.word()? {
            let id = BlockId(self.input.word()?);
            let successors = self
                .list(|it| Ok(Successor { block: BlockId(it.input.word()?), probability: Some(it.input.word()?) }))?;
            builder.block(id, successors, self.list(|it| Ok(format!("${}", it.name()?)))?);
            while let Some(opcode) = self.optional_name()? {
                builder.inst(self.inst(opcode)?);
            }
        }
        Ok(builder.finish())
    }

    fn inst(&mut self, opcode: Name) -> Result<Inst, Malformed> {
        let flags = Some(self.name()?).filter(|flags| !flags.is_empty()).map(Into::into);
        let bits = self.input.word()?;
        let has = |bit| bits & bit != 0;
        let mut attachments = Vec::new();
        for (bit, keyword) in [(inst::HAS_EXTRAS, self.extras), (inst::HAS_LOCATION, self.location)] {
            attachments.extend(has(bit).then(|| Attachment {
                keyword,
                value: format!("!{}", self.insts).into(),
                is_padded: false,
            }));
        }
        self.insts += 1;
        let bundling = match () {
            () if has(inst::IN_BUNDLE) => Bundling::Inside,
            () if has(inst::BUNDLE_HEAD) => Bundling::Head,
            () => Bundling::Alone,
        };
        let (operands, memory) = (self.list(Self::operand)?, self.list(Self::access)?);
        Ok(Inst { opcode: opcode.into(), flags, operands, attachments, memory, bundling })
    }

    fn access(&mut self) -> Result<MemOperand, Malformed> {
        self.accesses += 1;
        Ok(MemOperand(format!("({} !{}, addrspace {})", self.name()?, self.accesses - 1, self.input.word()?).into()))
    }

    fn operand(&mut self) -> Result<Operand, Malformed> {
        let bits = self.input.word()?;
        let reg = match bits >> operand::KIND_SHIFT {
            operand::VIRTUAL => {
                let index = Some(self.input.word()?).filter(|&index| index < self.vregs).ok_or(Malformed)?;
                Reg::Virtual(VReg::from_index(index as usize))
            }
            operand::PHYSICAL => Reg::Physical(self.name()?.into()),
            operand::IMM => return Ok(Operand::Imm(self.input.wide()?)),
            operand::EXPLAINED => return Ok(Operand::Explained(self.input.wide()?, Name::from(&*self.input.text()?))),
            operand::BLOCK => return Ok(Operand::Block(BlockId(self.input.word()?))),
            operand::SUB_REG_INDEX => return Ok(Operand::SubRegIndex(self.name()?.into())),
            kind @ (operand::SPELLED | operand::OPAQUE) => {
                let text =
                    if kind == operand::SPELLED { self.input.text()? } else { format!("!{}", self.others).into() };
                self.others += 1;
                return Ok(Operand::Other(text.into()));
            }
            _ => return Err(Malformed),
        };
        let mut flags = RegFlags::from_bits_truncate(bits as u16);
        if matches!(reg, Reg::Virtual(_)) && flags & (RegFlags::DEF | RegFlags::IMPLICIT) == RegFlags::DEF {
            flags |= RegFlags::SHOWS_CLASS;
        }
        let sub = if bits & operand::HAS_SUB_REG != 0 { Some(self.name()?.into()) } else { None };
        let tied_to = if bits & operand::HAS_TIE != 0 { Some(self.input.word()? as u16) } else { None };
        Ok(Operand::Reg(RegOperand { reg, sub, flags, tied_to, ty: None }))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Malformed>) -> Result<Vec<T>, Malformed> {
        let count = self.input.word()? as usize;
        let mut items = Vec::with_capacity(count.min(self.input.0.len()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Result<Name, Malformed> {
        self.optional_name()?.ok_or(Malformed)
    }

    fn optional_name(&mut self) -> Result<Option<Name>, Malformed> {
        let word = self.input.word()?;
        if word == ABSENT {
            return Ok(None);
        }
        let number = (word & !NEW_NAME) as usize;
        if word & NEW_NAME != 0 {
            let text = self.input.text()?;
            if number == self.names.len() {
                self.names.push(Name::from(&*text));
            }
        }
        self.names.get(number).copied().map(Some).ok_or(Malformed)
    }
}
