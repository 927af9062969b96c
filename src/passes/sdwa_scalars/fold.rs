//! Turns shifts and masks into the selects of the instructions beside them.
//!
//! Legal because a select yields the same bits as the idiom, and its register is never redefined.

use std::collections::HashMap;

use super::moves::{self, Room};
use crate::analysis::{Edit, Extraction};
use crate::mir::{BlockId, Inst, InstId, Operand, PhysReg, Place, RegOperand};
use crate::passes::{Context, Decline};
use crate::target::alu::Alu;
use crate::target::constants::{self, Type};
use crate::target::registers::Shape;
use crate::target::sdwa::{Part, Select};
use crate::target::{SdwaSupport, opcodes};

/// The instructions that take over the work of one idiom, as they are to be.
type Fold = Vec<(InstId, Alu)>;

pub(super) fn run(cx: &mut Context, room: &Room) {
    // A move costs what a fold saves, unless several folds in a block share it.
    let mut demand: HashMap<(BlockId, Operand), u32> = HashMap::new();
    for (id, alu) in cx.candidates().filter_map(|id| find(cx, id)).flat_map(|fold| fold.into_iter().take(1)) {
        for at in unencodable(cx, &alu) {
            *demand.entry((cx.block_of(id), moves::value_of(cx, &alu.sources[at].value))).or_default() += 1;
        }
    }
    cx.rewrite_each(|cx, idiom| {
        let mut edit = Edit::new(cx, format!("folded {} into an SDWA select", opcodes::stem(&cx[idiom])));
        for (id, mut alu) in find(cx, idiom)? {
            for at in unencodable(cx, &alu) {
                let value = moves::value_of(cx, &alu.sources[at].value);
                let block = cx.block_of(id);
                let is_shared = demand.get(&(block, value.clone())).is_some_and(|&count| count > 1);
                if !(is_shared || becomes_inline(cx, &alu, at) || room.way_out(cx, block, &value).is_some()) {
                    let lacks_room = cx.is_explaining() && moves::before_loops(cx, block, &value).is_some();
                    let reason = if lacks_room { Decline::NoRoomInLoop } else { Decline::MoveCostsAsMuch };
                    return cx.decline(idiom, reason);
                }
                alu.sources[at].value = cx.in_vgpr(&mut edit, Place::Before(id), value);
            }
            if let Some(condition) = alu.condition {
                edit.insert(Place::Before(id), Inst::copy(PhysReg::new(cx.target.vcc()), condition.reread()));
            }
            edit.replace(id, alu.to_sdwa(&cx[id], &cx.target));
        }
        if cx.placement(idiom).is_some() {
            edit.remove(idiom);
        }
        Some(edit)
    });
}

fn find(cx: &Context, idiom: InstId) -> Option<Fold> {
    let Some(extraction) = cx.extraction(idiom) else {
        return into_producer(cx, idiom).or_else(|| into_pack(cx, idiom));
    };
    let users = cx.users(extraction.result);
    let fold = users.into_iter().map(|user| Some((user, into_user(cx, idiom, extraction, user)?)));
    fold.collect::<Option<Fold>>().filter(|fold| !fold.is_empty())
}

fn into_user(cx: &Context, idiom: InstId, extraction: Extraction, user: InstId) -> Option<Alu> {
    let mut alu = convertible(cx, user).or_else(|| cx.decline(idiom, Decline::ReaderHasNoSdwaForm))?;
    let ty = alu.signature.source;
    // An operand as narrow as the part sees no extension at all.
    let is_signed = extraction.select.is_signed && ty.bits() > extraction.select.part.width();
    let is_legal = !(is_signed && (ty.is_float() || extraction.is_16_bit && ty.bits() > 16))
        && alu.preserved.and_then(RegOperand::vreg) != Some(extraction.result)
        && matches!(cx.shape(extraction.source)?, Shape::VGPR | Shape::SGPR)
        && cx.can_read_at(extraction.source, idiom, Place::Before(user));
    for source in
        alu.sources.iter_mut().filter(|it| it.value.reg().and_then(RegOperand::vreg) == Some(extraction.result))
    {
        cx.require(source.select == Select::WHOLE, idiom, Decline::AlreadySelected)?;
        source.value = extraction.source.reread().into();
        source.select = Select { is_signed, ..extraction.select };
    }
    cx.require(is_legal, idiom, Decline::SelectWouldDiffer).and(Some(alu))
}

fn into_producer(cx: &Context, idiom: InstId) -> Option<Fold> {
    let placement = cx.placement(idiom)?;
    let producer = cx.source_of(placement.source)?;
    let mut alu = convertible(cx, producer)?;
    // An integer clamp would saturate to the width of the part.
    let is_legal = alu.signature.result.is_some_and(|ty| ty.is_float() || alu.clamp == 0)
        && alu.destination == Part::Dword
        && alu.preserved.is_none()
        && cx.use_count(placement.source.vreg()?) == 1
        && cx.keeps_lanes(Place::Before(producer), Place::Before(idiom));
    alu.result = RegOperand::write(placement.result);
    alu.destination = placement.part;
    is_legal.then(|| vec![(producer, alu)])
}

/// The instruction that makes the high half of a pair can write it beside the low one.
///
/// llc selects `V_PACK_B32_F16` only for halves that are canonical, which it leaves as they are.
pub(super) fn into_pack(cx: &Context, pack: InstId) -> Option<Fold> {
    let ("V_PACK_B32_F16_e64", [Operand::Imm(0), Operand::Reg(low), Operand::Imm(0), Operand::Reg(high), rest @ ..]) =
        (cx[pack].name(), cx[pack].arguments())
    else {
        return None;
    };
    let producer = cx.source_of(*high).filter(|&producer| cx.block_of(producer) == cx.block_of(pack))?;
    let mut alu = convertible(cx, producer)?;
    let is_last_use = |half: &RegOperand| half.whole_vreg().is_some_and(|half| cx.use_count(half) == 1);
    let is_legal = rest.iter().all(|setting| setting.imm() == Some(0))
        && alu.signature.result == Some(Type::F16)
        && alu.destination == Part::Dword
        && alu.preserved.is_none()
        && cx.is_vgpr(&(*low).into())
        && is_last_use(low)
        && is_last_use(high)
        && opcodes::is_removable(&cx[producer])
        && cx.keeps_lanes(Place::Before(producer), Place::Before(pack))
        && cx.keeps_float_mode(Place::Before(producer), Place::Before(pack));
    (alu.result, alu.destination, alu.preserved) = (cx[pack].reg(0)?, Part::Word1, Some(low.reread()));
    is_legal.then(|| vec![(pack, alu)])
}

/// A condition is taken only from a comparison that can as well write VCC.
fn can_use_vcc(cx: &Context, id: InstId, condition: RegOperand) -> bool {
    let compare = cx
        .source_of(condition)
        .filter(|&def| cx[def].name().starts_with("V_CMP") && cx.block_of(def) == cx.block_of(id));
    compare.and(condition.vreg()).is_some_and(|mask| cx.use_count(mask) == 1)
        && !cx.is_live_at("vcc", Place::Before(id))
}

fn convertible(cx: &Context, id: InstId) -> Option<Alu> {
    let is_understood = |value: &Operand| match value {
        Operand::Reg(reg) => reg.vreg().is_some() && matches!(cx.shape(*reg), Some(Shape::VGPR | Shape::SGPR)),
        _ => value.imm().is_some(),
    };
    Alu::read(&cx[id], &cx.target).filter(|alu| {
        alu.has_sdwa_form(&cx.target)
            && alu.result.whole_vreg().is_some()
            && alu.condition.is_none_or(|condition| can_use_vcc(cx, id, condition))
            && alu.sources.iter().all(|source| is_understood(&source.value))
    })
}

/// The sources that have to be moved into a VGPR first. Inline constants are among them, for now.
fn unencodable(cx: &Context, alu: &Alu) -> Vec<usize> {
    let mut free_scalars = usize::from(cx.target.sdwa() == SdwaSupport::Scalars && alu.condition.is_none());
    let mut is_encodable = |value: &Operand| {
        cx.is_vgpr(value)
            || value.reg().is_some() && cx.constant(value).is_none() && std::mem::take(&mut free_scalars) > 0
    };
    (0..alu.sources.len()).filter(|&at| !is_encodable(&alu.sources[at].value)).collect()
}

fn becomes_inline(cx: &Context, alu: &Alu, at: usize) -> bool {
    let ty: Type = alu.signature.source;
    let is_inline =
        cx.constant(&alu.sources[at].value).is_some_and(|value| constants::is_inline(&cx.target, ty, value));
    is_inline && alu.condition.is_none() && moves::has_scalar_slot(cx, alu, at)
}
