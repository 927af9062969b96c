//! How values vary between the lanes of a wave. Both answers hold until the function is edited.

use std::collections::HashSet;

use llvm_sys::{LLVMCallConv, LLVMOpcode};

use crate::value::{Function, Value};

fn is_scalar_parameter(function: Function, position: u32) -> bool {
    const KERNELS: [u32; 2] =
        [LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32, LLVMCallConv::LLVMSPIRKERNELCallConv as u32];
    KERNELS.contains(&function.calling_convention()) || function.has_attribute_at(position + 1, "inreg")
}

fn parameters(function: Function, scalar: bool) -> impl Iterator<Item = Value> {
    let chosen = function.parameters().zip(0..).filter(move |(_, at)| is_scalar_parameter(function, *at) == scalar);
    chosen.map(|(parameter, _)| parameter)
}

/// The values that are certainly the same in every lane: arithmetic on constants and scalar parameters.
pub struct Invariant(HashSet<Value>);

impl Invariant {
    pub fn of(function: Function) -> Self {
        let mut invariant = Self(parameters(function, true).collect());
        for instruction in function.instructions() {
            if instruction.is_arithmetic() && instruction.operands().all(|operand| invariant.contains(operand)) {
                invariant.0.insert(instruction);
            }
        }
        invariant
    }

    pub fn contains(&self, value: Value) -> bool {
        value.is_constant() || self.0.contains(&value)
    }
}

/// The values that data flows into from a source that differs by lane. Divergent branches are ignored, so this is
/// fit for judging profit only.
pub fn likely_divergent(function: Function) -> HashSet<Value> {
    let sources = function.instructions().into_iter().filter(|instruction| differs_by_lane(*instruction));
    let mut pending: Vec<Value> = parameters(function, false).chain(sources).collect();
    let mut divergent = HashSet::new();
    while let Some(value) = pending.pop() {
        if !value.as_call().is_some_and(|call| call.reads_lane()) && divergent.insert(value) {
            pending.extend(value.users());
        }
    }
    divergent
}

fn differs_by_lane(instruction: Value) -> bool {
    const FLAT: u32 = 0;
    const PRIVATE: u32 = 5;
    const SCALAR_INTRINSICS: [&str; 6] =
        ["workgroup.id", "dispatch.", "implicitarg.", "kernarg.", "s.", "wavefrontsize"];
    if let Some([address]) = instruction.operands_of(LLVMOpcode::LLVMLoad) {
        return matches!(address.ty().address_space(), Some(FLAT | PRIVATE));
    }
    let Some(call) = instruction.as_call() else {
        return instruction.is(LLVMOpcode::LLVMAtomicRMW) || instruction.is(LLVMOpcode::LLVMAtomicCmpXchg);
    };
    call.intrinsic().is_none_or(|name| {
        name.strip_prefix("amdgcn.")
            .is_some_and(|name| !SCALAR_INTRINSICS.iter().any(|scalar| name.starts_with(scalar)))
    })
}
