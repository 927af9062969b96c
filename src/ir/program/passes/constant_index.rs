//! Uncovers a constant vector index behind a lane read.
//! Before: `%i = readfirstlane(5); extractelement %v, %i`
//! After:  `extractelement %v, 5`
//! Legal because a constant is the same in every lane. Left alone, llc selects an indexed move, finds the constant
//! only afterwards, and crashes on an indexed move without an index register.

use std::collections::HashSet;

use llvm_sys::LLVMOpcode::LLVMPHI;

use super::{Unit, dynamic_index};
use crate::builder::replace;
use crate::value::Value;

pub fn run(unit: &Unit) -> Vec<String> {
    let instructions = unit.function.instructions();
    let feeds_index = index_sources(&instructions);
    let mut constants = HashSet::new();
    let mut rewrites = Vec::new();
    for instruction in instructions.into_iter().filter(|instruction| feeds_index.contains(instruction)) {
        let is_constant = |value: Value| value.is_constant() || constants.contains(&value);
        if let Some(source) = lane_read_source(instruction).filter(|source| is_constant(*source)) {
            replace(instruction, source);
            rewrites.push("removed a lane read of a constant from a vector index".to_owned());
        } else if instruction.is_arithmetic() && instruction.operands().all(is_constant) {
            constants.insert(instruction);
        }
    }
    rewrites
}

fn lane_read_source(instruction: Value) -> Option<Value> {
    instruction.as_call().filter(|call| call.reads_lane())?.arguments().next()
}

/// Everything that a dynamic index is computed from.
fn index_sources(instructions: &[Value]) -> HashSet<Value> {
    let mut pending: Vec<Value> = instructions.iter().copied().filter_map(dynamic_index).collect();
    let mut sources = HashSet::new();
    while let Some(value) = pending.pop() {
        if sources.insert(value) && (value.is_arithmetic() || value.is(LLVMPHI) || lane_read_source(value).is_some()) {
            pending.extend(value.operands());
        }
    }
    sources
}
