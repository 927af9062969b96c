//! Keeps llc's `si-peephole-sdwa` from the folds that it gets wrong, and from no others.
//!
//! Before: `%1 = V_ASHRREV_I16 8, %0; %3 = V_ADD_U32 %1, %2`
//! After:  `%1 = V_ASHRREV_I16 8, %0; %4 = COPY %1; %3 = V_ADD_U32 %4, %2`
//! The peephole does not look through a copy, and the operand folding that follows it takes the copy out again.

use super::{Context, Outcome};
use crate::analysis::{Edit, Extraction, Placement, Word};
use crate::mir::{Inst, InstId, Operand, Place, RegOperand, VReg};
use crate::target::alu::{Alu, Source};
use crate::target::sdwa::Part;
use crate::target::{Defect, SdwaSupport, opcodes};

/// The peephole converts these too. It is right to, but their sources take no sign extension.
const WITH_FLOAT_MODIFIERS: [&str; 10] = [
    "V_CNDMASK_B32",
    "V_MUL_LEGACY_F32",
    "V_CMP_CLASS_F",
    "V_LDEXP_F16",
    "V_MAC_F16",
    "V_MAC_F32",
    "V_CVT_PKRTZ_F16_F32",
    "V_CVT_F32_BF16",
    "V_EXP_LEGACY_F32",
    "V_LOG_LEGACY_F32",
];
/// And these, which are 32-bit integer operations.
const WITH_INTEGER_MODIFIERS: [&str; 8] = [
    "V_ADD_CO_U32",
    "V_SUB_CO_U32",
    "V_SUBREV_CO_U32",
    "V_ADDC_U32_e32",
    "V_SUBB",
    "V_SAT_PK_U8_I16",
    "V_PRNG_B32",
    "V_CMPX",
];
/// LLVM has an SDWA opcode for these, but it has no encoding or its select means something else.
const WITHOUT_SELECTS: [&str; 8] = [
    "V_MOVREL",
    "V_MAC_LEGACY_F32",
    "V_FMAC_LEGACY_F32",
    "V_PK_FMAC_F16",
    "V_CVT_F32_FP8",
    "V_CVT_F32_BF8",
    "V_CVT_PK_F32_FP8",
    "V_CVT_PK_F32_BF8",
];

/// Judges the code after the peephole. Each wrong fold leaves more than an unsigned select of a VGPR's own value.
pub fn screen(cx: &Context) -> bool {
    let is_from_sgpr = |value: &Operand| {
        let origin = value.reg().and_then(|reg| cx.origin(reg, 0));
        matches!(origin, Some(Word::Computed(source)) if !cx.is_vgpr(&source.into()))
    };
    let is_plain = |source: &Source| !source.select.is_signed && !source.is_negated && !is_from_sgpr(&source.value);
    let is_harmless = |alu: Alu| {
        alu.signature.result.is_some()
            && alu.destination == Part::Dword
            && alu.preserved.is_none()
            && alu.sources.iter().all(is_plain)
    };
    let mut converted = cx.insts().map(|id| &cx[id]).filter(|inst| inst.name().ends_with("_sdwa"));
    converted.any(|inst| !Alu::read(inst, &cx.target).is_some_and(is_harmless))
}

pub fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(find);
    Ok(())
}

fn find(cx: &Context, id: InstId) -> Option<Edit> {
    if cx.target.sdwa() == SdwaSupport::None {
        return None;
    }
    if let Some(extraction) = cx.extraction(id) {
        return guard_source(cx, id, extraction);
    }
    cx.placement(id).map_or_else(|| guard_merge(cx, id), |placement| guard_destination(cx, id, placement))
}

fn guard_source(cx: &Context, id: InstId, extraction: Extraction) -> Option<Edit> {
    let users = cx.users(extraction.result);
    let is_too_shared = users.len() > 1 && cx.target.release.has(Defect::SdwaSoleUserOnly);
    if is_too_shared || !users.iter().all(|&user| may_convert(cx, &cx[user])) {
        return None;
    }
    users.into_iter().find_map(|user| fence(cx, extraction.result, user, source_fault(cx, id, extraction, user)?))
}

fn source_fault(cx: &Context, id: InstId, extraction: Extraction, user: InstId) -> Option<&'static str> {
    let inst = &cx[user];
    let alu = Alu::read(inst, &cx.target);
    let reads_float = alu.as_ref().map_or(is_among(inst, &WITH_FLOAT_MODIFIERS), |alu| alu.signature.source.is_float());
    let already_selects = |alu: &Alu| {
        let mut reads =
            alu.sources.iter().filter(|it| it.value.reg().and_then(RegOperand::vreg) == Some(extraction.result));
        reads.any(|source| source.select.part != Part::Dword || source.select.is_signed)
    };
    let is_scalar = cx.shape(extraction.source).is_some_and(|shape| !shape.is_vector());
    if is_among(inst, &WITHOUT_SELECTS) {
        Some("has no such form")
    } else if inst.name().ends_with("_sdwa") && alu.as_ref().is_none_or(already_selects) {
        Some("already has a select")
    } else if extraction.select.is_signed && reads_float {
        Some("cannot extend a sign")
    } else if extraction.select.is_signed
        && extraction.is_16_bit
        && reads_upper_half(cx, alu.as_ref(), extraction.result)
    {
        Some("needs the sign to stop at bit 15")
    } else if is_scalar && cx.cfg().loops_left(cx.block_of(id), cx.block_of(user)).next().is_some() {
        (!cx.can_read_at(extraction.source, id, Place::Before(user))).then_some("would read the SGPR after its loop")
    } else {
        None
    }
}

/// Whether the user may rely on the zeros that a 16-bit instruction leaves in the upper half of `value`.
fn reads_upper_half(cx: &Context, user: Option<&Alu>, value: VReg) -> bool {
    let ignores_it = |user: &Alu| {
        let constants = || user.sources.iter().map(|source| cx.constant(&source.value));
        let is_shift_amount = |sources: &[_]| matches!(sources, [Some(amount), None] if amount % 32 >= 16);
        let only_shifts_by_it = user.sources.last().and_then(|it| it.value.reg()?.vreg()) != Some(value);
        match user.operation {
            _ if user.signature.source.bits() == 16 => true,
            _ if user.is_sdwa => false,
            "V_AND_B32" => constants().flatten().any(|mask| mask <= 0xffff),
            "V_LSHLREV_B32" => only_shifts_by_it || is_shift_amount(&constants().collect::<Vec<_>>()),
            "V_LSHRREV_B32" | "V_ASHRREV_I32" => only_shifts_by_it,
            operation => matches!(operation, "V_CVT_F32_UBYTE0" | "V_CVT_F32_UBYTE1"),
        }
    };
    cx.target.zeroes_upper_halves() && !user.is_some_and(ignores_it)
}

fn guard_destination(cx: &Context, id: InstId, placement: Placement) -> Option<Edit> {
    let value = placement.source.vreg()?;
    let def = cx.def(value).filter(|_| cx.use_count(value) == 1)?;
    let inst = &cx[def];
    // A shift that the peephole can itself convert takes the outer shift as its select, which is right.
    let takes_the_select = cx.block_of(def) == cx.block_of(id)
        && Alu::read(inst, &cx.target).is_some_and(|alu| alu.has_sdwa_form(&cx.target));
    let fault = if is_among(inst, &WITHOUT_SELECTS[..4]) || inst.name().starts_with("V_CMP") {
        "its source has no destination select"
    } else if may_get_destination(cx, def) && !(cx.placement(def).is_some() && takes_the_select) {
        "its source already has a destination select"
    } else {
        return None;
    };
    fence(cx, value, id, fault)
}

/// The peephole turns the `or` of two SDWA results into a write that preserves one of them, and moves the other's
/// instruction down to it.
fn guard_merge(cx: &Context, id: InstId) -> Option<Edit> {
    let inputs = merge_inputs(cx, id)?;
    let is_sdwa = |def| may_get_destination(cx, def) || may_get_source(cx, def);
    if !inputs.iter().all(|&def| is_sdwa(def)) {
        return None;
    }
    let is_merge = inputs.iter().all(|&def| may_get_destination(cx, def));
    inputs.into_iter().find_map(|def| {
        let producer = cx.placement(def).and_then(|placement| cx.source_of(placement.source)).unwrap_or(def);
        let is_movable = Alu::read(&cx[producer], &cx.target).is_some_and(|alu| alu.preserved.is_none())
            && merge_inputs(cx, def).is_none()
            && cx.block_of(producer) == cx.block_of(id);
        let fault = match () {
            _ if cx[def].name().starts_with("V_CMP") => "would merge a comparison",
            _ if is_merge && !is_movable => "would move an instruction that must stay",
            _ => return None,
        };
        fence(cx, cx[def].result()?, id, fault)
    })
}

fn merge_inputs(cx: &Context, id: InstId) -> Option<[InstId; 2]> {
    match (cx[id].name(), cx[id].arguments()) {
        ("V_OR_B32_e32" | "V_OR_B32_e64", [Operand::Reg(left), Operand::Reg(right)]) => {
            Some([cx.def(left.vreg()?)?, cx.def(right.vreg()?)?])
        }
        _ => None,
    }
}

/// Whether the result may come to be written by an instruction with a destination select.
fn may_get_destination(cx: &Context, id: InstId) -> bool {
    let is_placed = |id| {
        let producer = cx.placement(id).and_then(|placement| cx.source_of(placement.source));
        let has_select = || Alu::read(&cx[id], &cx.target).is_none_or(|alu| alu.destination != Part::Dword);
        producer.is_some_and(|def| may_convert(cx, &cx[def])) || cx[id].name().ends_with("_sdwa") && has_select()
    };
    // Only a placed second byte lies beside the other parts that shifts give.
    let is_second_byte = |id| cx.placement(id).is_none_or(|placement| placement.part == Part::Byte1);
    is_placed(id)
        || merge_inputs(cx, id).is_some_and(|it| it.into_iter().all(is_placed) && it.into_iter().any(is_second_byte))
}

fn may_get_source(cx: &Context, id: InstId) -> bool {
    let is_extracted = |operand| cx.source_of(operand).is_some_and(|def| cx.extraction(def).is_some());
    cx[id].name().ends_with("_sdwa") || may_convert(cx, &cx[id]) && cx[id].reads().any(is_extracted)
}

/// Errs towards yes.
fn may_convert(cx: &Context, inst: &Inst) -> bool {
    Alu::read(inst, &cx.target).is_some_and(|alu| alu.has_sdwa_form(&cx.target) || alu.result.vreg().is_none())
        || inst.name().ends_with("_sdwa")
        || inst.name().starts_with("V_CMP") && inst.result_count() == 0
        || [&WITH_FLOAT_MODIFIERS[..], &WITH_INTEGER_MODIFIERS, &WITHOUT_SELECTS]
            .iter()
            .any(|list| is_among(inst, list))
}

fn is_among(inst: &Inst, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| inst.name().starts_with(prefix))
}

fn fence(cx: &Context, value: VReg, user: InstId, fault: &str) -> Option<Edit> {
    let mut edit = Edit::new(cx, format!("kept a select out of {}: {fault}", opcodes::stem(&cx[user])));
    let copy = edit.define(Place::Before(user), cx.class(value)?, |copy| Inst::copy(copy, value));
    Some(edit.replacing(user, cx[user].reading_instead(value, copy)))
}
