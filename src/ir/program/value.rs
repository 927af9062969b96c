//! Untyped views of LLVM's values, for matching. inkwell's typed ones panic on types that they do not know.
//!
//! Safety, for every call in this file: handles come only from a live module, and none is used after its value has
//! been erased. Each method checks the kind of value that the C function requires.

use std::iter::successors;
use std::slice;

use inkwell::module::Module;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMOpcode, LLVMTypeKind};

/// Walks one of LLVM's linked lists.
fn chain<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    successors(present(first), move |item| present(unsafe { next(*item) }))
}

/// Copies a string that `get` returns with its length.
fn bytes(get: impl FnOnce(&mut usize) -> *const std::ffi::c_char) -> Vec<u8> {
    let mut length = 0;
    let start = get(&mut length);
    if length == 0 { Vec::new() } else { unsafe { slice::from_raw_parts(start.cast(), length) }.to_vec() }
}

pub fn attribute_kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Function(pub LLVMValueRef);

impl Function {
    pub fn defined_in(module: &Module) -> Vec<Self> {
        let functions = chain(unsafe { LLVMGetFirstFunction(module.as_mut_ptr()) }, LLVMGetNextFunction);
        functions.filter(|function| unsafe { LLVMIsDeclaration(*function) } == 0).map(Self).collect()
    }

    pub fn name(self) -> Vec<u8> {
        Value(self.0).name()
    }

    pub fn calling_convention(self) -> u32 {
        unsafe { LLVMGetFunctionCallConv(self.0) }
    }

    pub fn parameters(self) -> impl Iterator<Item = Value> {
        chain(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam).map(Value)
    }

    pub fn instructions(self) -> Vec<Value> {
        let blocks = chain(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock);
        blocks
            .flat_map(|block| chain(unsafe { LLVMGetFirstInstruction(block) }, LLVMGetNextInstruction))
            .map(Value)
            .collect()
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.has_attribute_at(LLVMAttributeFunctionIndex, name)
    }

    /// Parameters count from 1.
    pub fn has_attribute_at(self, index: u32, name: &str) -> bool {
        !unsafe { LLVMGetEnumAttributeAtIndex(self.0, index, attribute_kind(name)) }.is_null()
    }

    pub fn string_attribute(self, key: &str) -> Option<String> {
        let attribute = unsafe {
            LLVMGetStringAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, key.as_ptr().cast(), key.len() as u32)
        };
        let value = |length: &mut usize| {
            let mut short_length = 0;
            let start = unsafe { LLVMGetStringAttributeValue(attribute, &mut short_length) };
            *length = short_length as usize;
            start
        };
        (!attribute.is_null()).then(|| String::from_utf8_lossy(&bytes(value)).into_owned())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub LLVMValueRef);

impl Value {
    pub fn name(self) -> Vec<u8> {
        bytes(|length| unsafe { LLVMGetValueName2(self.0, length) })
    }

    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    /// None for anything but an instruction.
    pub fn opcode(self) -> Option<LLVMOpcode> {
        unsafe { (!LLVMIsAInstruction(self.0).is_null()).then(|| LLVMGetInstructionOpcode(self.0)) }
    }

    pub fn is(self, opcode: LLVMOpcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// Empty for anything but an instruction.
    pub fn operands(self) -> impl Iterator<Item = Value> {
        let count = self.opcode().map_or(0, |_| unsafe { LLVMGetNumOperands(self.0) } as u32);
        (0..count).map(move |position| Value(unsafe { LLVMGetOperand(self.0, position) }))
    }

    /// The first `N` operands, if this is an instruction with that opcode.
    pub fn operands_of<const N: usize>(self, opcode: LLVMOpcode) -> Option<[Value; N]> {
        self.is(opcode).then(|| self.operands().take(N).collect::<Vec<_>>().try_into().ok())?
    }

    /// One entry for each use.
    pub fn users(self) -> impl Iterator<Item = Value> {
        chain(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse).map(|usage| Value(unsafe { LLVMGetUser(usage) }))
    }

    pub fn block(self) -> Option<LLVMBasicBlockRef> {
        self.opcode().map(|_| unsafe { LLVMGetInstructionParent(self.0) })
    }

    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    /// The zero-extended value of an integer constant of at most 64 bits.
    pub fn integer(self) -> Option<u64> {
        let fits = self.ty().integer_bits()? <= 64;
        unsafe { (fits && !LLVMIsAConstantInt(self.0).is_null()).then(|| LLVMConstIntGetZExtValue(self.0)) }
    }

    /// Whether this is an instruction whose result follows from its operands alone.
    pub fn is_arithmetic(self) -> bool {
        use LLVMOpcode::*;
        let is_operator = unsafe { !LLVMIsABinaryOperator(self.0).is_null() || !LLVMIsACastInst(self.0).is_null() };
        is_operator
            || matches!(
                self.opcode(),
                Some(LLVMICmp | LLVMFCmp | LLVMFNeg | LLVMSelect | LLVMGetElementPtr | LLVMFreeze)
                    | Some(
                        LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector | LLVMExtractValue | LLVMInsertValue
                    )
            )
    }

    /// Whether this is a load that is neither volatile nor atomic.
    pub fn is_plain_load(self) -> bool {
        self.is(LLVMOpcode::LLVMLoad) && unsafe { LLVMGetVolatile(self.0) == 0 && LLVMIsAtomic(self.0) == 0 }
    }

    pub fn has_one_use(self) -> bool {
        self.users().take(2).count() == 1
    }

    pub fn as_call(self) -> Option<Call> {
        self.is(LLVMOpcode::LLVMCall).then_some(Call(self))
    }
}

#[derive(Clone, Copy)]
pub struct Call(Value);

pub struct InlineAsm {
    pub constraints: String,
    pub has_side_effects: bool,
}

impl Call {
    pub fn value(self) -> Value {
        self.0
    }

    pub fn arguments(self) -> impl Iterator<Item = Value> {
        self.0.operands().take(unsafe { LLVMGetNumArgOperands(self.0.0) } as usize)
    }

    fn callee(self) -> Option<Function> {
        let callee = unsafe { LLVMIsAFunction(LLVMGetCalledValue(self.0.0)) };
        (!callee.is_null()).then_some(Function(callee))
    }

    /// The callee's name without `llvm.`, type suffixes included.
    pub fn intrinsic(self) -> Option<String> {
        let name = self.callee()?.name();
        Some(String::from_utf8_lossy(name.strip_prefix(b"llvm.")?).into_owned())
    }

    /// Whether it copies one lane's value of its first argument to all lanes.
    pub fn reads_lane(self) -> bool {
        self.intrinsic()
            .is_some_and(|name| name.starts_with("amdgcn.readfirstlane") || name.starts_with("amdgcn.readlane"))
    }

    pub fn inline_asm(self) -> Option<InlineAsm> {
        let asm = unsafe { LLVMIsAInlineAsm(LLVMGetCalledValue(self.0.0)) };
        (!asm.is_null()).then(|| {
            let constraints = bytes(|length| unsafe { LLVMGetInlineAsmConstraintString(asm, length) });
            InlineAsm {
                constraints: String::from_utf8_lossy(&constraints).into_owned(),
                has_side_effects: unsafe { LLVMGetInlineAsmHasSideEffects(asm) } != 0,
            }
        })
    }

    /// Whether the call or its callee has the attribute. Arguments count from 1.
    pub fn has_attribute_at(self, index: u32, name: &str) -> bool {
        !unsafe { LLVMGetCallSiteEnumAttribute(self.0.0, index, attribute_kind(name)) }.is_null()
            || self.callee().is_some_and(|callee| callee.has_attribute_at(index, name))
    }

    pub fn is_convergent(self) -> bool {
        self.has_attribute_at(LLVMAttributeFunctionIndex, "convergent")
    }

    pub fn must_be_tail(self) -> bool {
        unsafe { LLVMGetTailCallKind(self.0.0) == llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type(pub LLVMTypeRef);

impl Type {
    pub fn kind(self) -> LLVMTypeKind {
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn integer_bits(self) -> Option<u32> {
        (self.kind() == LLVMTypeKind::LLVMIntegerTypeKind).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    pub fn address_space(self) -> Option<u32> {
        (self.kind() == LLVMTypeKind::LLVMPointerTypeKind).then(|| unsafe { LLVMGetPointerAddressSpace(self.0) })
    }

    /// The element type and length of a vector of fixed length.
    pub fn as_vector(self) -> Option<(Type, u32)> {
        (self.kind() == LLVMTypeKind::LLVMVectorTypeKind)
            .then(|| unsafe { (Type(LLVMGetElementType(self.0)), LLVMGetVectorSize(self.0)) })
    }

    /// The number of members of a struct or array.
    pub fn member_count(self) -> Option<u32> {
        match self.kind() {
            LLVMTypeKind::LLVMStructTypeKind => Some(unsafe { LLVMCountStructElementTypes(self.0) }),
            LLVMTypeKind::LLVMArrayTypeKind => Some(unsafe { LLVMGetArrayLength2(self.0) } as u32),
            _ => None,
        }
    }

    pub fn times(self, length: u32) -> Type {
        Type(unsafe { LLVMVectorType(self.0, length) })
    }

    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    /// For an integer type.
    pub fn constant(self, value: u64) -> Value {
        Value(unsafe { LLVMConstInt(self.0, value, 0) })
    }
}
