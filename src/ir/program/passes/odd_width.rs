//! Pads a short vector so that a write at a uniform index becomes one indexed move.
//! Before: `insertelement <5 x i32> %v, %x, %i`
//! After:  the same on `%v` padded to 8 elements, cut back to 5
//! Legal because the padding is dropped again: an index that lands in it made the old result poison.
//! Below 8 elements llc compares the index with every position, which costs up to three instructions an element.

use std::collections::HashSet;

use llvm_sys::LLVMOpcode::{LLVMExtractElement, LLVMInsertElement};
use rllc::ir::PADDED_LENGTHS;
use rllc::target::Generation;

use super::{Unit, bounded_index};
use crate::builder::{replace, size_in_bits};
use crate::lanes::likely_divergent;
use crate::value::Value;

/// The shortest vector of dwords that llc writes with `v_movreld_b32`.
const INDEXED_LENGTH: u32 = 8;

struct Write {
    instruction: Value,
    length: u32,
}

pub fn run(unit: &Unit) -> Vec<String> {
    // GFX9 indexes through a mode instead, which llc prefers to comparisons only from 9 elements on.
    if unit.target.as_ref().is_none_or(|target| target.generation == Generation::Gfx9) {
        return Vec::new();
    }
    let divergent = likely_divergent(unit.function);
    let instructions = unit.function.instructions();
    let kept = kept_whole(&instructions);
    let find = |instruction: Value| {
        let [vector, _, index] = instruction.operands_of(LLVMInsertElement)?;
        let (element, length) = vector.ty().as_vector()?;
        // A uniform vector is better off in SGPRs, and a divergent index is compared at any length.
        let pays = divergent.contains(&vector) && !divergent.contains(&index) && !index.is_constant();
        let fits = PADDED_LENGTHS.contains(&length.into()) && size_in_bits(unit.module, element) == 32;
        (pays && fits && kept.contains(&instruction)).then_some(Write { instruction, length })
    };
    let writes: Vec<Write> = instructions.into_iter().filter_map(find).collect();
    writes.iter().map(|write| pad(unit, write)).collect()
}

/// The writes whose whole result is needed. Where only single elements are read back, llc computes just those.
fn kept_whole(instructions: &[Value]) -> HashSet<Value> {
    let mut kept = HashSet::new();
    for write in instructions.iter().rev().filter(|instruction| instruction.is(LLVMInsertElement)) {
        if write
            .users()
            .any(|user| kept.contains(&user) || !(user.is(LLVMExtractElement) || user.is(LLVMInsertElement)))
        {
            kept.insert(*write);
        }
    }
    kept
}

fn pad(unit: &Unit, &Write { instruction, length }: &Write) -> String {
    let [vector, element, index] = instruction.operands_of(LLVMInsertElement).expect("`run` saw a write");
    let builder = unit.builder_before(instruction);
    let index = bounded_index(&builder, index, INDEXED_LENGTH);
    let written = builder.insert_element(builder.with_length(vector, INDEXED_LENGTH), element, index);
    replace(instruction, builder.with_length(written, length));
    format!("padded a vector of {length} to {INDEXED_LENGTH} for an indexed write")
}
