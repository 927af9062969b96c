//! What an instruction does besides computing its results, which decides what it may be moved across.

use super::{matrix, opcodes};
use crate::mir::{Bundling, Inst, MemOperand, RegFlags, RegOperand};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    Load(Memory),
    Store(Memory),
    /// Keeps its place among all accesses of memory.
    Synchronizes,
    /// Nothing may cross it.
    Unknown,
}

/// No address is in both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Lds,
    Other,
}

/// The physical registers that a movable instruction may write.
pub const FLAGS: [&str; 3] = ["scc", "vcc", "m0"];

const SCALAR_FAMILIES: [&str; 27] = [
    "ABS", "ADD", "ADDC", "AND", "ANDN2", "ASHR", "BFE", "BFM", "BITCMP0", "BITCMP1", "BREV", "CMP", "CSELECT", "LSHL",
    "LSHR", "MAX", "MIN", "MOV", "MUL", "NOT", "OR", "ORN2", "PACK", "SEXT", "SUB", "SUBB", "XOR",
];
const LOADS: [&str; 5] = ["DS_READ", "GLOBAL_LOAD_", "BUFFER_LOAD_", "S_LOAD_", "S_BUFFER_LOAD_"];
const STORES: [&str; 3] = ["DS_WRITE", "GLOBAL_STORE_", "BUFFER_STORE_"];
const SYNCHRONIZING: [&str; 9] = [
    "S_BARRIER",
    "S_WAITCNT",
    "S_WAIT_DSCNT",
    "ATOMIC_FENCE",
    "WAVE_BARRIER",
    "DS_BPERMUTE",
    "DS_PERMUTE",
    "DS_SWIZZLE",
    "V_PERMLANE",
];
const ORDERINGS: [&str; 7] = ["volatile", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// For a function that is not `strictfp`: arithmetic raises no exception that matters.
pub fn of(inst: &Inst) -> Effect {
    let name = inst.name();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    // Whatever writes another physical register, or ends its life, is a boundary. So its readers stay in range.
    let is_tracked = |operand: RegOperand| {
        operand.vreg().is_some()
            || flag_of(operand).is_some()
            || !operand.flags.intersects(RegFlags::DEF | RegFlags::KILLED)
    };
    match memory_of(inst) {
        _ if inst.bundling != Bundling::Alone || opcodes::is_terminator(inst) || !inst.regs().all(is_tracked) => {
            Effect::Unknown
        }
        Some(memory) if starts(&LOADS) && inst.result_count() == 1 => Effect::Load(memory),
        Some(memory) if starts(&STORES) => Effect::Store(memory),
        _ if starts(&SYNCHRONIZING) || starts(&LOADS) || starts(&STORES) => Effect::Synchronizes,
        _ if inst.memory.is_empty() && only_computes(inst) => Effect::None,
        _ => Effect::Unknown,
    }
}

/// The operand's place in [`FLAGS`].
pub fn flag_of(operand: RegOperand) -> Option<usize> {
    let name = operand.physical()?.name();
    FLAGS.iter().position(|flag| name.starts_with(flag))
}

/// Whether the author of the kernel has scheduled it with this instruction.
pub fn is_scheduling_hint(inst: &Inst) -> bool {
    ["SCHED_", "IGLP_OPT", "S_SETPRIO"].iter().any(|prefix| inst.name().starts_with(prefix))
}

/// What keeps llc's schedulers from moving anything across.
pub fn scheduling_fence() -> Inst {
    Inst::new("SCHED_BARRIER").with(0)
}

fn only_computes(inst: &Inst) -> bool {
    let name = inst.name();
    let scalar_family = name.strip_prefix("S_").and_then(|rest| rest.split('_').next());
    opcodes::is_lanewise(inst)
        || opcodes::moved_value(inst).is_some()
        || matrix::multiplies(inst)
        || matches!(name, "REG_SEQUENCE" | "IMPLICIT_DEF" | "INSERT_SUBREG")
        || scalar_family.is_some_and(|family| SCALAR_FAMILIES.contains(&family)) && !name.contains("PC_")
}

/// The one kind of memory that plain accesses reach.
fn memory_of(inst: &Inst) -> Option<Memory> {
    const LDS: u32 = 3;
    let memory = if inst.name().starts_with("DS_") { Memory::Lds } else { Memory::Other };
    let is_plain = |access: &MemOperand| {
        let is_ordered = access.0.split([' ', '(']).any(|word| ORDERINGS.contains(&word));
        !is_ordered && (access.address_space() == LDS) == (memory == Memory::Lds)
    };
    (!inst.memory.is_empty() && inst.memory.iter().all(is_plain) && !inst.name().contains("LDS")).then_some(memory)
}
