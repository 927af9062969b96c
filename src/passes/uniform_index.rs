//! Reads a uniform vector where it is, instead of copying all of it into VGPRs to pick one element.
//!
//! Before: `%1:vreg_512 = COPY %0:sgpr_512; %2 = V_MOVRELS_B32 %1.sub0`
//! After:  `%3 = S_MOVRELS_B32 %0.sub0; %2 = V_MOV_B32 %3`
//! Legal because every lane's copy is the same, and the index is a scalar already.

use super::Context;
use crate::analysis::{Edit, Word};
use crate::mir::{Inst, InstId, PhysReg, Place, RegFlags, RegOperand, SubReg};
use crate::target::indexing::Access;
use crate::target::opcodes;
use crate::target::registers::{RegFile, Shape};

/// A longer vector would take a third of the SGPRs for as long as it is read.
const LONGEST: u32 = 16;

pub fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let vector = Access::read(cx, &cx[id]).filter(|it| it.shape.is_vector() && it.shape.words <= LONGEST)?.vector;
    let def = cx.source_of(vector)?;
    let in_sgpr = |word: Word| match word {
        Word::Computed(sgpr)
            if cx.shape(sgpr) == Some(Shape::SGPR) && cx.can_read_at(sgpr, def, Place::Before(def)) =>
        {
            Some(sgpr)
        }
        _ => None,
    };
    let words = cx.origins(vector)?.into_iter().map(in_sgpr).collect::<Option<Vec<_>>>()?;

    let mut edit = Edit::new(cx, "indexed a uniform vector in its SGPRs");
    let class = cx.class_for(Shape { file: RegFile::Sgpr, words: words.len() as u32 });
    let scalars = RegOperand::read(edit.define(Place::Before(def), class, |it| opcodes::tuple(it, &words)));
    // The copy goes only if nothing else needs it.
    for user in cx.users(vector.vreg()?) {
        let is_near = cx.block_of(user) == cx.block_of(def) && cx.keeps_lanes(Place::Before(def), Place::Before(user));
        let access = Access::read(cx, &cx[user]).filter(|access| access.value.is_none() && is_near)?;
        if let Some(index) = access.index {
            edit.insert(Place::Before(user), Inst::copy(PhysReg::new("m0"), index.reg()?.reread()));
        }
        let base = RegOperand { sub: Some(SubReg::of_words(access.first_word..access.first_word + 1)), ..scalars };
        let operands = [base, RegOperand::implicit("m0"), scalars.with(RegFlags::IMPLICIT)];
        let read = |it| Inst::defining(it, "S_MOVRELS_B32").with_all(operands);
        let element = edit.define(Place::Before(user), cx.class_for(Shape::SGPR), read);
        edit.replace(user, opcodes::vector_move(cx[user].result()?, element));
    }
    (words.len() > 1).then_some(edit)
}
