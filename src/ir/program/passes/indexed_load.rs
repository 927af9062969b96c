//! Loads only the elements that are picked from a loaded vector at dynamic indices.
//! Before: `%v = load <16 x i32>, %p; extractelement %v, %i; extractelement %v, %j`
//! After:  `load i32, %p + 4 * (%i & 15); load i32, %p + 4 * (%j & 15)`
//! Legal because each new load lies inside the old one, and nothing can write to memory between the two.
//! llc does this for a single pick. For more, it moves the whole vector to VGPRs, or compares the index with every
//! position.

use std::collections::{HashMap, HashSet};

use llvm_sys::LLVMOpcode::{LLVMExtractElement, LLVMMul};
use rllc::ir::ELEMENTS_PER_PICK;

use super::{Unit, bounded_index, dynamic_index};
use crate::builder::{erase, replace, size_in_bits};
use crate::lanes::{Invariant, likely_divergent};
use crate::value::Value;

const LDS: u32 = 3;
/// Global, LDS and the two constant address spaces. A dynamic index into private memory would keep it out of registers.
const ADDRESS_SPACES: [u32; 4] = [1, LDS, 4, 6];

#[derive(Clone, Copy)]
struct Place {
    position: usize,
    /// Equal for two instructions of one block with nothing between them that could write to memory.
    stretch: usize,
}

struct Surroundings {
    places: HashMap<Value, Place>,
    invariant: Invariant,
    divergent: HashSet<Value>,
}

pub fn run(unit: &Unit) -> Vec<String> {
    let instructions = unit.function.instructions();
    let around = Surroundings {
        places: places(&instructions),
        invariant: Invariant::of(unit.function),
        divergent: likely_divergent(unit.function),
    };
    let found: Vec<_> = instructions.into_iter().filter_map(|load| Some((load, picks(unit, load, &around)?))).collect();
    found.into_iter().map(|(load, picks)| narrow(unit, load, &picks)).collect()
}

fn places(instructions: &[Value]) -> HashMap<Value, Place> {
    let mut stretch = 0;
    let place = |(position, instruction): (usize, &Value)| {
        stretch += usize::from(!instruction.is_arithmetic() && !instruction.is_plain_load());
        (*instruction, Place { position, stretch })
    };
    instructions.iter().enumerate().map(place).collect()
}

/// The users of `load`, if all can become loads and that pays.
fn picks(unit: &Unit, load: Value, around: &Surroundings) -> Option<Vec<Value>> {
    let (element, length) = load.ty().as_vector().filter(|_| load.is_plain_load())?;
    let address_space = load.operands().next()?.ty().address_space()?;
    let loaded_at = around.places[&load];
    // A vector that is in VGPRs anyway takes a uniform index at one move a pick.
    let is_scalar_load = address_space != LDS && !around.divergent.contains(&load);
    let is_costly = |index: &Value| is_scalar_load || around.divergent.contains(index);
    let can_load = |pick: &Value| {
        // An index that is computed later may wait for this load, or another: the loads would then run one by one.
        let is_ready = |index: Value| {
            around.invariant.contains(index)
                || around.places.get(&index).is_none_or(|place| place.position < loaded_at.position)
        };
        pick.is(LLVMExtractElement)
            && dynamic_index(*pick).filter(is_costly).is_some_and(is_ready)
            && around.places[pick].stretch == loaded_at.stretch
    };
    let mut picks: Vec<Value> = load.users().collect();
    let applies = ADDRESS_SPACES.contains(&address_space)
        && matches!(size_in_bits(unit.module, element), 32 | 64)
        && (2..=u64::from(length) / ELEMENTS_PER_PICK).contains(&(picks.len() as u64))
        && picks.iter().all(can_load);
    picks.sort_by_key(|pick| around.places[pick].position);
    applies.then_some(picks)
}

fn narrow(unit: &Unit, load: Value, picks: &[Value]) -> String {
    let (element, length) = load.ty().as_vector().expect("`picks` saw a vector");
    for pick in picks {
        let builder = unit.builder_before(*pick);
        let index = bounded_index(&builder, pick.operands().last().expect("a pick has an index"), length);
        let offset = builder.binary(LLVMMul, index, builder.i32(size_in_bits(unit.module, element) / 8));
        replace(*pick, builder.load_part(load, element, offset));
    }
    erase(load);
    format!("loaded {} elements instead of a vector of {length}", picks.len())
}
