//! `a * b + c` in its several encodings: free, tied to the addend, or with a literal K for a factor or the addend.

use super::constants::Type;
use super::{Target, opcodes};
use crate::mir::{Inst, Operand, RegOperand};

/// Operations that round alike, and so can stand for each other.
#[derive(Debug, PartialEq, Eq)]
pub struct Family {
    pub ty: Type,
    pub is_scalar: bool,
    free: &'static str,
    tied: &'static str,
    /// Followed by `AK` or `MK`, and the type.
    constant_prefix: &'static str,
}

const fn family(ty: Type, free: &'static str, tied: &'static str, constant_prefix: &'static str) -> Family {
    Family { ty, is_scalar: constant_prefix.as_bytes()[0] == b'S', free, tied, constant_prefix }
}

static FAMILIES: [Family; 5] = [
    family(Type::F32, "V_MAD_F32", "V_MAC_F32", "V_MAD"),
    family(Type::F16, "V_MAD_F16", "V_MAC_F16", "V_MAD"),
    family(Type::F32, "V_FMA_F32", "V_FMAC_F32", "V_FMA"),
    family(Type::F16, "V_FMA_F16_gfx9", "V_FMAC_F16", "V_FMA"),
    family(Type::F32, "", "S_FMAC_F32", "S_FMA"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Free,
    /// The result takes the register of the addend.
    Tied,
    /// `madmk` and `fmamk`: the second factor is K.
    ConstantFactor,
    /// `madak` and `fmaak`: the addend is K.
    ConstantAddend,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MultiplyAdd {
    pub family: &'static Family,
    pub form: Form,
    pub result: RegOperand,
    /// The two factors and the addend, which is their order in every form.
    pub terms: [Operand; 3],
}

impl Family {
    fn constant_opcode(&self, form: Form) -> String {
        let letters = if form == Form::ConstantAddend { "AK" } else { "MK" };
        format!("{}{letters}_F{}", self.constant_prefix, self.ty.bits())
    }

    fn form_of(&self, stem: &str) -> Option<Form> {
        let ending = if self.ty == Type::F16 { "_F16" } else { "_F32" };
        match stem.strip_prefix(self.constant_prefix).and_then(|rest| rest.strip_suffix(ending)) {
            Some("AK") => Some(Form::ConstantAddend),
            Some("MK") => Some(Form::ConstantFactor),
            _ => [(self.free, Form::Free), (self.tied, Form::Tied)].into_iter().find(|it| it.0 == stem).map(|it| it.1),
        }
    }

    pub fn has_constant_forms(&self, target: &Target) -> bool {
        match (self.constant_prefix, self.ty) {
            ("V_MAD", Type::F16) => target.has_mad_f16_constants(),
            ("V_MAD", _) => target.has_mad_f32_constants(),
            ("V_FMA", Type::F16) => target.has_fma_f16_constants(),
            ("V_FMA", _) => target.has_fma_f32_constants(),
            // The scalar forms came together with the tied one.
            _ => self.is_scalar,
        }
    }
}

impl MultiplyAdd {
    /// `None` for other instructions, and for those with a modifier.
    pub fn read(inst: &Inst) -> Option<Self> {
        if !inst.name().get(1..).is_some_and(|name| name.starts_with("_MA") || name.starts_with("_FMA")) {
            return None;
        }
        let stem = opcodes::stem(inst).trim_end_matches("_t16");
        let (family, form) = FAMILIES.iter().find_map(|family| Some((family, family.form_of(stem)?)))?;
        let terms = match inst.arguments() {
            [a, b, c] => [a, b, c],
            [Operand::Imm(0), a, Operand::Imm(0), b, Operand::Imm(0), c, rest @ ..]
                if inst.name().ends_with("_e64") && rest.iter().all(|it| it.imm() == Some(0)) =>
            {
                [a, b, c]
            }
            _ => return None,
        };
        let result = inst.reg(0).filter(|_| inst.result_count() == 1 && opcodes::has_only_usual_implicits(inst))?;
        let untied = |term: &Operand| term.reg().map_or_else(|| term.clone(), |reg| reg.reread().into());
        Some(Self { family, form, result, terms: terms.map(untied) })
    }

    /// The position of K among the terms.
    pub fn constant_position(&self) -> Option<usize> {
        match self.form {
            Form::ConstantFactor => Some(1),
            Form::ConstantAddend => Some(2),
            Form::Free | Form::Tied => None,
        }
    }

    /// The instruction in a free or a constant form, with the flags of the one that this was read from.
    pub fn write(&self, original: &Inst, target: &Target) -> Inst {
        let inst = if self.constant_position().is_some() {
            Inst::new(&self.family.constant_opcode(self.form)).with(self.result).with_all(self.terms.clone())
        } else {
            let settings = if self.family.ty == Type::F16 { target.release.half_fma_settings() } else { 2 };
            let sources = self.terms.iter().flat_map(|term| [Operand::Imm(0), term.clone()]);
            Inst::new(&format!("{}_e64", self.family.free))
                .with(self.result)
                .with_all(sources)
                .with_all(vec![0; settings])
        };
        let inst = inst.with_all(original.implicit_operands().iter().cloned());
        Inst { flags: original.flags, attachments: original.attachments.clone(), ..inst }
    }
}
