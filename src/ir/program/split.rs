//! Splits basic blocks.
//!
//! The C API has no call for it, and moving instructions one by one leaves their debug records behind. Lowering a
//! guard splits its block properly, so a guard is planted at each place and its failure path is then removed.

use std::ptr::null_mut;

use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::values::FunctionValue;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBasicBlockRef;

use crate::Result;
use crate::builder::{Builder, erase};
use crate::module_io::target_machine;
use crate::value::{Function, Value};

const GUARD: &str = "llvm.experimental.guard";

/// Makes each of `instructions`, given in program order, the last of its block, and leaves that block without a
/// terminator. Returns, for each, the new block that holds what followed it.
pub fn split_after(module: &Module, function: Function, instructions: &[Value]) -> Result<Vec<LLVMBasicBlockRef>> {
    for instruction in instructions {
        plant_guard(module, *instruction);
    }
    // Safety: `function` is a function of the live module.
    let typed = unsafe { FunctionValue::new(function.0) }.ok_or("not a function")?;
    typed
        .run_passes("lower-guard-intrinsic", &target_machine()?, PassBuilderOptions::create())
        .map_err(|error| error.to_string())?;
    let rests = instructions.iter().map(|instruction| remove_failure_path(*instruction)).collect();
    for helper in module.get_functions().collect::<Vec<_>>() {
        let name = helper.get_name().to_bytes();
        let is_planted = name == GUARD.as_bytes() || name.starts_with(b"llvm.experimental.deoptimize");
        if is_planted && Value(inkwell::values::AsValueRef::as_value_ref(&helper)).users().next().is_none() {
            // Safety: the declaration has no uses, and its handle is dropped.
            unsafe { helper.delete() };
        }
    }
    Ok(rests)
}

fn plant_guard(module: &Module, after: Value) {
    const DEOPT: &str = "deopt";
    let builder = Builder::before(module, after);
    let (ty, guard) = builder.declare(GUARD, &[]);
    let mut condition = builder.int(1).constant(1).0;
    // Safety: `after` is not a terminator, so an instruction follows it.
    unsafe {
        LLVMPositionBuilderBeforeInstrAndDbgRecords(builder.raw, LLVMGetNextInstruction(after.0));
        let mut bundle = LLVMCreateOperandBundle(DEOPT.as_ptr().cast(), DEOPT.len(), null_mut(), 0);
        LLVMBuildCallWithOperandBundles(builder.raw, ty.0, guard.0, &mut condition, 1, &mut bundle, 1, c"".as_ptr());
        LLVMDisposeOperandBundle(bundle);
    }
}

fn remove_failure_path(last: Value) -> LLVMBasicBlockRef {
    // Safety: the lowered guard is a two-way branch right after `last`, and the only way into its failure block.
    unsafe {
        let branch = LLVMGetNextInstruction(last.0);
        let (rest, failure) = (LLVMGetSuccessor(branch, 0), LLVMGetSuccessor(branch, 1));
        erase(Value(branch));
        LLVMDeleteBasicBlock(failure);
        rest
    }
}
