//! Respells the sign extension of a byte or word so that llc sees the select.
//! Before: `((%x & 0xff) ^ 0x80) - 0x80`, or `sext (ashr i16 %x, 8)`, or `ashr (shl i64 %x, 16), 56`
//! After:  `sext (trunc (lshr %x, OFFSET))`, with the shift on 32 bits
//! Legal because each spelling copies the same field and repeats its top bit. llc makes the new one a single
//! `v_bfe_i32`, or an SDWA operand of its user. It already finds the usual spellings of a zero-extended field.

use llvm_sys::LLVMOpcode::{self, *};

use super::Unit;
use crate::builder::replace;
use crate::value::Value;

/// `width` bits of `source`, from bit `offset` up.
struct Field {
    source: Value,
    offset: u32,
    width: u32,
}

pub fn run(unit: &Unit) -> Vec<String> {
    let respell = |instruction: Value| {
        let field =
            flipped_sign(instruction).or_else(|| narrow_shift(instruction)).or_else(|| wide_shifts(instruction))?;
        replace(instruction, sign_extend(unit, instruction, &field));
        Some(format!("exposed a signed select of {} bits", field.width))
    };
    unit.function.instructions().into_iter().filter_map(respell).collect()
}

/// The two operands of an operation, of which the second must be a constant unless they commute.
fn with_constant(value: Value, opcode: LLVMOpcode) -> Option<(Value, u64)> {
    let [left, right] = value.operands_of(opcode)?;
    let commuted = || Some((right, left.integer().filter(|_| matches!(opcode, LLVMAdd | LLVMAnd | LLVMXor))?));
    right.integer().map(|constant| (left, constant)).or_else(commuted)
}

fn has_bits(value: Value, bits: u32) -> bool {
    value.ty().integer_bits() == Some(bits)
}

/// `(field ^ sign) - sign`, on a zero-extended field.
fn flipped_sign(result: Value) -> Option<Field> {
    let added = || with_constant(result, LLVMAdd).map(|(left, right)| (left, (right as u32).wrapping_neg().into()));
    let (flipped, sign) = with_constant(result, LLVMSub).or_else(added)?;
    let (source, flip) = with_constant(flipped, LLVMXor)?;
    let width = [8, 16].into_iter().find(|width| sign == 1 << (width - 1))?;
    let matches = has_bits(result, 32) && flip == sign && flipped.has_one_use() && fits_in(source, width);
    matches.then_some(Field { source, offset: 0, width })
}

/// Whether an `i32` is plainly zero above its low `width` bits.
fn fits_in(value: Value, width: u32) -> bool {
    with_constant(value, LLVMAnd).is_some_and(|(_, mask)| mask >> width == 0)
        || with_constant(value, LLVMLShr).is_some_and(|(_, shift)| shift == u64::from(32 - width))
        || value.operands_of(LLVMZExt).is_some_and(|[narrow]| has_bits(narrow, width))
}

/// `sext (ashr i16 x, 8) to i32`
fn narrow_shift(result: Value) -> Option<Field> {
    let [shifted] = result.operands_of(LLVMSExt)?;
    let (source, shift) = with_constant(shifted, LLVMAShr)?;
    let matches = has_bits(result, 32) && has_bits(source, 16) && shift == 8 && shifted.has_one_use();
    matches.then_some(Field { source, offset: 8, width: 8 })
}

/// `ashr (shl i64 x, up), down`, for a field in the high half, where llc keeps a 64-bit shift.
fn wide_shifts(result: Value) -> Option<Field> {
    let (raised, down) = with_constant(result, LLVMAShr)?;
    let (source, up) = with_constant(raised, LLVMShl)?;
    let width = [8, 16].into_iter().find(|width| down == u64::from(64 - width))?;
    let offset = down.checked_sub(up)? as u32;
    let matches = has_bits(result, 64) && offset >= 32 && offset.is_multiple_of(width) && raised.has_one_use();
    matches.then_some(Field { source, offset, width })
}

fn sign_extend(unit: &Unit, result: Value, &Field { source, offset, width }: &Field) -> Value {
    let builder = unit.builder_before(result);
    let shift = |value: Value, by: u32| {
        if by == 0 { value } else { builder.binary(LLVMLShr, value, value.ty().constant(by.into())) }
    };
    let dword = builder.resize(shift(source, offset / 32 * 32), 32);
    builder.cast(LLVMSExt, builder.resize(shift(dword, offset % 32), width), result.ty())
}
