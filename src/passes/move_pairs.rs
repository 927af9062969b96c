//! Fills two registers of a tuple with one instruction.
//!
//! Before: `%0 = V_MOV_B32 0; %1 = REG_SEQUENCE %0, sub0, %0, sub1`, which becomes two moves
//! After:  `%2 = V_MOV_B64_PSEUDO 0; %1 = REG_SEQUENCE %2, sub0_sub1`, which becomes `v_mov_b64` or `v_pk_mov_b32`

use super::Context;
use crate::analysis::{Edit, Word};
use crate::mir::{Inst, InstId, Operand, Place, RegOperand, SubReg};
use crate::target::constants;
use crate::target::opcodes;
use crate::target::registers::{RegFile, Shape};

/// In a shorter tuple, one of the moves is often shared with other code.
const SHORTEST: u32 = 4;

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let result = cx[id].result().filter(|_| cx.target.has_unified_accumulators() && cx[id].name() == "REG_SEQUENCE")?;
    let shape = cx
        .shape(RegOperand::read(result))
        .filter(|it| it.file == RegFile::Vgpr && it.words >= SHORTEST && it.words % 2 == 0)?;
    let is_by_word = cx[id].arguments().len() as u32 == 2 * shape.words;
    let words = cx.origins(RegOperand::read(result)).filter(|_| is_by_word)?;

    let mut edit = Edit::new(cx, "filled a tuple by pairs");
    let mut tuple = Inst::defining(result, "REG_SEQUENCE");
    for (first, pair) in (0..).step_by(2).zip(words.chunks(2)) {
        // gfx940's move takes a 64-bit constant, of which only 0 and -1 are inline and have equal halves.
        let value =
            pair[0].constant().filter(|&value| matches!(value, 0 | u32::MAX) && pair[1] == Word::Constant(value))?;
        let fill = |it| opcodes::vector(it, "V_MOV_B64_PSEUDO", [Operand::Imm(constants::immediate(value))]);
        let filled = edit.define(Place::Before(id), cx.class_for(Shape { words: 2, ..shape }), fill);
        tuple = tuple.with(filled).with(SubReg::of_words(first..first + 2));
    }
    Some(edit.replacing(id, tuple))
}
