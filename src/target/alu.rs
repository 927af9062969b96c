//! The vector instructions that have an SDWA form, in a shape that is the same for all their encodings.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::constants::Type;
use super::sdwa::{Part, Select};
use super::{Defect, Generation, SdwaSupport, Target, opcodes};
use crate::mir::{Inst, Operand, RegFlags, RegOperand};

const UNARY: &str = "BFREV_B32 FFBH_I32 FFBH_U32 FFBL_B32 MOV_B32 NOT_B32 RCP_IFLAG_F32";
/// Each in half and in single precision.
const UNARY_FLOAT: &str = "CEIL COS EXP FLOOR FRACT FREXP_MANT LOG RCP RNDNE RSQ SIN SQRT TRUNC";
const BINARY_FLOAT: &str = "ADD MAX MIN MUL SUB SUBREV";
const BINARY: &str = "ADD_U32 AND_B32 ASHRREV_I32 LSHLREV_B32 LSHRREV_B32 MAX_I32 MAX_U32 MIN_I32 MIN_U32 MUL_HI_I32_I24 \
    MUL_HI_U32_U24 MUL_I32_I24 MUL_U32_U24 OR_B32 SUBREV_U32 SUB_U32 XNOR_B32 XOR_B32";
/// From gfx10 on these have only the long encoding.
const BINARY_16_BIT: &str =
    "ADD_U16 ASHRREV_I16 LSHLREV_B16 LSHRREV_B16 MAX_I16 MAX_U16 MIN_I16 MIN_U16 MUL_LO_U16 SUBREV_U16 SUB_U16";
/// The name ends with the type of the result and that of the source.
const CONVERSIONS: &str = "CVT_F16_F32 CVT_F16_I16 CVT_F16_U16 CVT_F32_F16 CVT_F32_I32 CVT_F32_U32 CVT_F32_UBYTE0 \
    CVT_F32_UBYTE1 CVT_F32_UBYTE2 CVT_F32_UBYTE3 CVT_FLR_I32_F32 CVT_I16_F16 CVT_I32_F32 CVT_NORM_I16_F16 \
    CVT_NORM_U16_F16 CVT_OFF_F32_I4 CVT_RPI_I32_F32 CVT_U16_F16 CVT_U32_F32 FREXP_EXP_I16_F16 FREXP_EXP_I32_F32";
const INTEGER_COMPARISONS: &str = "EQ NE LT LE GT GE";
const FLOAT_COMPARISONS: &str = "EQ LG LT LE GT GE NEQ NLG NLT NLE NGT NGE O U";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signature {
    pub source_count: usize,
    pub source: Type,
    /// `None` for a comparison, whose result is a lane mask.
    pub result: Option<Type>,
    /// The last that has the SDWA form.
    pub last_generation: Generation,
}

static SIGNATURES: LazyLock<HashMap<String, Signature>> = LazyLock::new(|| {
    let type_of = |suffix: &str| match suffix {
        "F16" => Type::F16,
        "F32" => Type::F32,
        "B16" | "I16" | "U16" => Type::I16,
        _ => Type::I32,
    };
    let typed = |names: &str, prefix: &str, types: &[&str]| -> Vec<String> {
        names.split_whitespace().flat_map(|name| types.iter().map(move |ty| format!("{prefix}{name}_{ty}"))).collect()
    };
    let plain = |names: &str| names.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let floats = ["F16", "F32"];
    // The last column says which suffix, from the end, is the result's type.
    let groups = [
        (plain(UNARY), 1, Generation::Gfx10, Some(0)),
        (typed(UNARY_FLOAT, "", &floats), 1, Generation::Gfx10, Some(0)),
        (plain(CONVERSIONS), 1, Generation::Gfx10, Some(1)),
        (plain(BINARY), 2, Generation::Gfx10, Some(0)),
        (typed(BINARY_FLOAT, "", &floats), 2, Generation::Gfx10, Some(0)),
        (plain(BINARY_16_BIT), 2, Generation::Gfx9, Some(0)),
        (typed(INTEGER_COMPARISONS, "CMP_", &["I16", "U16", "I32", "U32"]), 2, Generation::Gfx10, None),
        (typed(FLOAT_COMPARISONS, "CMP_", &floats), 2, Generation::Gfx10, None),
    ];
    let mut signatures = HashMap::new();
    for (names, source_count, last_generation, result_suffix) in groups {
        for name in names {
            let suffix = |from_end| type_of(name.rsplit('_').nth(from_end).unwrap_or_default());
            let signature =
                Signature { source_count, source: suffix(0), result: result_suffix.map(suffix), last_generation };
            signatures.insert(format!("V_{name}"), signature);
        }
    }
    // Its sources take the modifiers of floats.
    let choice =
        Signature { source_count: 2, source: Type::F32, result: Some(Type::I32), last_generation: Generation::Gfx10 };
    signatures.insert("V_CNDMASK_B32".to_owned(), choice);
    signatures
});

const NEGATE: i64 = 1;
const ABSOLUTE: i64 = 2;
const UNUSED_PAD: i64 = 0;
const UNUSED_PRESERVE: i64 = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub value: Operand,
    pub select: Select,
    pub is_absolute: bool,
    pub is_negated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alu {
    /// The opcode without its encoding: `V_ADD_U32`.
    pub operation: &'static str,
    pub signature: Signature,
    pub result: RegOperand,
    pub sources: Vec<Source>,
    pub clamp: i64,
    pub output_modifier: i64,
    /// Where the low bits of the result go.
    pub destination: Part,
    /// What the rest of the register is taken from; else it is zero.
    pub preserved: Option<RegOperand>,
    /// The lane mask of `V_CNDMASK_B32`. Its SDWA form reads VCC, which has to be set to this.
    pub condition: Option<RegOperand>,
    pub is_sdwa: bool,
}

fn sign_extension_bit(target: &Target) -> i64 {
    if target.release.has(Defect::SignExtensionIsNegation) { NEGATE } else { 1 << 4 }
}

impl Alu {
    /// All that [`Self::read`] knows, in no order.
    pub fn operations() -> impl Iterator<Item = (&'static str, Signature)> {
        SIGNATURES.iter().map(|(operation, signature)| (operation.as_str(), *signature))
    }

    /// `None` for other opcodes, and for operands that are not understood.
    pub fn read(inst: &Inst, target: &Target) -> Option<Self> {
        let operation = opcodes::stem(inst);
        let signature = *SIGNATURES.get(operation)?;
        let encoding = &inst.name()[operation.len()..];
        let is_sdwa = encoding == "_sdwa";
        let has_modifiers = is_sdwa || encoding == "_e64" && signature.source.is_float();
        let width = 1 + usize::from(has_modifiers);
        let (sources, rest) = inst.arguments().split_at_checked(signature.source_count * width)?;
        let condition = rest.first().and_then(Operand::reg).filter(|_| inst.name() == "V_CNDMASK_B32_e64");
        let mut settings =
            rest[usize::from(condition.is_some())..].iter().map(Operand::imm).collect::<Option<Vec<_>>>()?;

        let mut parts = vec![Part::Dword; signature.source_count];
        let (mut destination, mut unused) = (Part::Dword, UNUSED_PAD);
        if is_sdwa {
            for part in parts.iter_mut().rev() {
                *part = Part::from_code(settings.pop()?)?;
            }
            if signature.result.is_some() {
                (unused, destination) = (settings.pop()?, Part::from_code(settings.pop()?)?);
            }
        }
        let sources = sources.chunks(width).zip(parts).map(|(source, part)| {
            let modifiers = if has_modifiers { source[0].imm()? } else { 0 };
            let allowed = if signature.source.is_float() { NEGATE | ABSOLUTE } else { sign_extension_bit(target) };
            let (float, is_signed) = if signature.source.is_float() { (modifiers, false) } else { (0, modifiers != 0) };
            (modifiers & !allowed == 0).then(|| Source {
                value: source[width - 1].clone(),
                select: Select { part, is_signed },
                is_absolute: float & ABSOLUTE != 0,
                is_negated: float & NEGATE != 0,
            })
        });

        let mut implicit = inst.implicit_operands().iter().filter_map(Operand::reg);
        let preserved =
            implicit.clone().next_back().filter(|_| unused == UNUSED_PRESERVE).filter(|it| it.vreg().is_some());
        let is_understood = inst.result_count() == 1
            && settings.len() <= 2
            && (unused == UNUSED_PAD || preserved.is_some())
            && implicit.all(|operand| opcodes::is_usual_implicit(operand) || Some(operand) == preserved);
        is_understood.then_some(Self {
            operation,
            signature,
            result: inst.reg(0)?,
            sources: sources.collect::<Option<_>>()?,
            clamp: settings.first().copied().unwrap_or(0),
            output_modifier: settings.get(1).copied().unwrap_or(0),
            destination,
            preserved,
            condition,
            is_sdwa,
        })
    }

    /// Whether the processor has this operation, with its modifiers, as SDWA. The sources are not judged.
    pub fn has_sdwa_form(&self, target: &Target) -> bool {
        let is_float = self.signature.result.is_some_and(Type::is_float);
        let is_allowed = match (target.sdwa(), self.signature.result) {
            (SdwaSupport::None, _) | (SdwaSupport::VgprsOnly, None) => false,
            (SdwaSupport::VgprsOnly, Some(_)) => self.output_modifier == 0,
            (SdwaSupport::Scalars, None) => self.clamp == 0 && self.output_modifier == 0,
            (SdwaSupport::Scalars, Some(_)) => is_float || self.output_modifier == 0,
        };
        is_allowed && target.generation <= self.signature.last_generation
    }

    /// The SDWA instruction, with the flags and the attachments of the one that this was read from.
    pub fn to_sdwa(&self, original: &Inst, target: &Target) -> Inst {
        let mut inst = Inst::new(&format!("{}_sdwa", self.operation)).with(self.result);
        for source in &self.sources {
            let bit = |is_set: bool, bit: i64| if is_set { bit } else { 0 };
            let modifiers = bit(source.is_negated, NEGATE)
                | bit(source.is_absolute, ABSOLUTE)
                | bit(source.select.is_signed, sign_extension_bit(target));
            inst = inst.with(modifiers).with(source.value.clone());
        }
        inst = inst.with(self.clamp);
        if let Some(result) = self.signature.result {
            let unused = if self.preserved.is_some() { UNUSED_PRESERVE } else { UNUSED_PAD };
            inst = inst.with_all(result.is_float().then_some(self.output_modifier));
            inst = inst.with(self.destination as i64).with(unused);
        }
        let vcc = self.condition.map(|_| RegOperand::implicit(target.vcc()));
        let implicit = original.implicit_operands().iter().filter_map(Operand::reg);
        let tied = self.preserved.map(|value| RegOperand { tied_to: Some(0), ..value.with(RegFlags::IMPLICIT) });
        inst = inst.with_all(self.sources.iter().map(|source| source.select.part as i64));
        inst =
            inst.with_all(vcc).with_all(implicit.filter(|&operand| opcodes::is_usual_implicit(operand))).with_all(tied);
        Inst { flags: original.flags, attachments: original.attachments.clone(), ..inst }
    }
}
