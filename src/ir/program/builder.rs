//! Creates and replaces instructions.
//!
//! Safety, for every call in this file: as in `value`. The verifier checks the types of what is built.

use std::ffi::CStr;

use inkwell::module::Module;
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMBuilderRef, LLVMContextRef, LLVMModuleRef, LLVMValueRef};
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMSizeOfTypeInBits};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMInlineAsmDialect, LLVMIntPredicate, LLVMOpcode};

use crate::value::{Type, Value, attribute_kind};

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

/// Everything that it builds carries the debug location of the instruction where it started.
pub struct Builder {
    pub raw: LLVMBuilderRef,
    module: LLVMModuleRef,
    context: LLVMContextRef,
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

/// Redirects every use of `old`, debug records included, and erases it.
pub fn replace(old: Value, new: Value) {
    unsafe { LLVMReplaceAllUsesWith(old.0, new.0) };
    erase(old);
}

pub fn erase(instruction: Value) {
    unsafe { LLVMInstructionEraseFromParent(instruction.0) }
}

pub fn set_operand(instruction: Value, position: usize, operand: Value) {
    unsafe { LLVMSetOperand(instruction.0, position as u32, operand.0) }
}

pub fn size_in_bits(module: &Module, ty: Type) -> u32 {
    unsafe { LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module.as_mut_ptr()), ty.0) as u32 }
}

fn raw_values(values: &[Value]) -> Vec<LLVMValueRef> {
    values.iter().map(|value| value.0).collect()
}

impl Builder {
    pub fn before(module: &Module, instruction: Value) -> Self {
        let module = module.as_mut_ptr();
        unsafe {
            let context = LLVMGetModuleContext(module);
            let raw = LLVMCreateBuilderInContext(context);
            LLVMPositionBuilderBefore(raw, instruction.0);
            LLVMSetCurrentDebugLocation2(raw, LLVMInstructionGetDebugLoc(instruction.0));
            Self { raw, module, context }
        }
    }

    pub fn move_to_end(&self, block: LLVMBasicBlockRef) {
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block) }
    }

    pub fn block_before(&self, next: LLVMBasicBlockRef, name: &CStr) -> LLVMBasicBlockRef {
        unsafe { LLVMInsertBasicBlockInContext(self.context, next, name.as_ptr()) }
    }

    /// Moves an instruction here, with its name, flags and metadata.
    pub fn adopt(&self, instruction: Value) {
        let mut name = instruction.name();
        name.push(0);
        unsafe {
            LLVMInstructionRemoveFromParent(instruction.0);
            LLVMInsertIntoBuilderWithName(self.raw, instruction.0, name.as_ptr().cast());
        }
    }

    pub fn int(&self, bits: u32) -> Type {
        Type(unsafe { LLVMIntTypeInContext(self.context, bits) })
    }

    pub fn i32(&self, value: u32) -> Value {
        self.int(32).constant(value.into())
    }

    pub fn binary(&self, opcode: LLVMOpcode, left: Value, right: Value) -> Value {
        Value(unsafe { LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED) })
    }

    /// Builds nothing if `value` has that type already.
    pub fn cast(&self, opcode: LLVMOpcode, value: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildCast(self.raw, opcode, value.0, ty.0, UNNAMED) })
    }

    /// Zero-extends or truncates an integer.
    pub fn resize(&self, value: Value, bits: u32) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.raw, value.0, self.int(bits).0, 0, UNNAMED) })
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.raw, value.0, UNNAMED) })
    }

    pub fn is_zero(&self, value: Value) -> Value {
        Value(unsafe {
            LLVMBuildICmp(self.raw, LLVMIntPredicate::LLVMIntEQ, value.0, value.ty().constant(0).0, UNNAMED)
        })
    }

    pub fn extract_element(&self, vector: Value, index: Value) -> Value {
        Value(unsafe { LLVMBuildExtractElement(self.raw, vector.0, index.0, UNNAMED) })
    }

    pub fn insert_element(&self, vector: Value, element: Value, index: Value) -> Value {
        Value(unsafe { LLVMBuildInsertElement(self.raw, vector.0, element.0, index.0, UNNAMED) })
    }

    /// Cuts a vector to `length`, or pads it with poison.
    pub fn with_length(&self, vector: Value, length: u32) -> Value {
        let (_, old_length) = vector.ty().as_vector().expect("only vectors have a length");
        let lanes = (0..length).map(|at| if at < old_length { self.i32(at) } else { self.int(32).poison() });
        let mut lanes: Vec<_> = lanes.map(|lane| lane.0).collect();
        unsafe {
            let mask = LLVMConstVector(lanes.as_mut_ptr(), length);
            Value(LLVMBuildShuffleVector(self.raw, vector.0, vector.ty().poison().0, mask, UNNAMED))
        }
    }

    /// Loads a part of what `whole` loads, at a byte offset that is a multiple of the part's size.
    pub fn load_part(&self, whole: Value, ty: Type, offset: Value) -> Value {
        // What holds for a load holds for each part of it. Ranges and type tags do not carry over.
        const KEPT: [&str; 6] = ["invariant.load", "nontemporal", "alias.scope", "noalias", "amdgpu.noclobber", "mmra"];
        unsafe {
            let base = LLVMGetOperand(whole.0, 0);
            let address = LLVMBuildInBoundsGEP2(self.raw, self.int(8).0, base, &mut { offset.0 }, 1, UNNAMED);
            let part = LLVMBuildLoad2(self.raw, ty.0, address, UNNAMED);
            LLVMSetAlignment(part, LLVMGetAlignment(whole.0).min(LLVMGetAlignment(part)));
            for name in KEPT {
                let kind = LLVMGetMDKindIDInContext(self.context, name.as_ptr().cast(), name.len() as u32);
                LLVMSetMetadata(part, kind, LLVMGetMetadata(whole.0, kind));
            }
            Value(part)
        }
    }

    pub fn extract_member(&self, aggregate: Value, position: u32) -> Value {
        Value(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, position, UNNAMED) })
    }

    pub fn insert_member(&self, aggregate: Value, member: Value, position: u32) -> Value {
        Value(unsafe { LLVMBuildInsertValue(self.raw, aggregate.0, member.0, position, UNNAMED) })
    }

    /// The type and declaration of an intrinsic.
    pub fn declare(&self, name: &str, overloads: &[Type]) -> (Type, Value) {
        let mut overloads: Vec<_> = overloads.iter().map(|ty| ty.0).collect();
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let function = LLVMGetIntrinsicDeclaration(self.module, id, overloads.as_mut_ptr(), overloads.len());
            (Type(LLVMGlobalGetValueType(function)), Value(function))
        }
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    pub fn intrinsic(&self, name: &str, arguments: &[Value]) -> Value {
        let (ty, function) = self.declare(name, &[arguments[0].ty()]);
        self.call(ty, function, arguments)
    }

    fn call(&self, ty: Type, callee: Value, arguments: &[Value]) -> Value {
        let mut arguments = raw_values(arguments);
        Value(unsafe {
            LLVMBuildCall2(self.raw, ty.0, callee.0, arguments.as_mut_ptr(), arguments.len() as u32, UNNAMED)
        })
    }

    /// A copy of a VGPR value that no pass can see through, merge or move. It costs no instruction.
    pub fn opaque(&self, value: Value) -> Value {
        const TIED: &str = "=v,0";
        unsafe {
            let ty = LLVMFunctionType(value.ty().0, &mut value.ty().0, 1, 0);
            let dialect = LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
            let asm = LLVMGetInlineAsm(ty, UNNAMED, 0, TIED.as_ptr().cast(), TIED.len(), 1, 0, dialect, 0);
            let call = self.call(Type(ty), Value(asm), &[value]);
            // A `memory` of 0 is memory(none), which lets later uniform loads stay scalar.
            for name in ["convergent", "nounwind", "memory"] {
                let attribute = LLVMCreateEnumAttribute(self.context, attribute_kind(name), 0);
                LLVMAddCallSiteAttribute(call.0, LLVMAttributeFunctionIndex, attribute);
            }
            call
        }
    }

    pub fn jump(&self, target: LLVMBasicBlockRef) {
        unsafe { LLVMBuildBr(self.raw, target) };
    }

    pub fn branch(&self, condition: Value, taken: LLVMBasicBlockRef, otherwise: LLVMBasicBlockRef) {
        unsafe { LLVMBuildCondBr(self.raw, condition.0, taken, otherwise) };
    }

    /// A phi that takes over the uses of `value`, and is poison when control comes from `bypass`.
    pub fn merge(&self, value: Value, from: LLVMBasicBlockRef, bypass: LLVMBasicBlockRef) {
        unsafe {
            let phi = LLVMBuildPhi(self.raw, value.ty().0, UNNAMED);
            LLVMReplaceAllUsesWith(value.0, phi);
            LLVMAddIncoming(
                phi,
                raw_values(&[value, value.ty().poison()]).as_mut_ptr(),
                [from, bypass].as_mut_ptr(),
                2,
            );
        }
    }
}
