//! Vector accesses that the oldest releases select wrongly.

use super::{Instruction, Writer};

/// A longer vector of bytes does not fit the 64 bits on which llc does the write with a mask.
pub(super) const LONGEST_PACKED_BYTES: u64 = 8;

/// An index is unsigned, but llc extends its sign: `i1 true` becomes -1.
pub(super) fn widen_index(instruction: &mut Instruction, writer: &mut Writer) -> Option<&'static str> {
    let at = match instruction.opcode {
        "extractelement" => 1,
        "insertelement" => 2,
        _ => return None,
    };
    let (vector, index) = (instruction.operand(0)?, instruction.operand(at)?);
    let bits: u32 = index.ty.strip_prefix('i')?.parse().ok().filter(|bits| (1..32).contains(bits))?;
    let sign_bit = 1 << (bits - 1);
    let wide = match index.value.parse::<i64>().ok().or((index.value == "true").then_some(-1)) {
        _ if vector.elements()?.0 <= sign_bit => return None,
        Some(negative @ ..0) => format!("i32 {}", negative + 2 * sign_bit as i64),
        _ if index.is_constant() => return None,
        _ => writer.cast("zext", &index, "i32").to_string(),
    };
    instruction.items[at] = wide;
    Some("zero-extended a narrow index")
}

/// llc masks the new byte with 16 bits. With an element a word wide there is nothing to mask.
pub(super) fn widen_bytes(instruction: &mut Instruction, writer: &mut Writer) -> Option<&'static str> {
    let (vector, byte, index) = (instruction.operand(0)?, instruction.operand(1)?, instruction.operand(2)?);
    let (length, element) = vector.elements()?;
    if instruction.opcode != "insertelement" || element != "i8" || length > LONGEST_PACKED_BYTES || index.is_constant()
    {
        return None;
    }
    let wide = format!("<{length} x i32>");
    let (words, word) = (writer.cast("zext", &vector, &wide), writer.cast("zext", &byte, "i32"));
    let changed = writer.value(&wide, &format!("insertelement {words}, {word}, {index}"));
    instruction.opcode = "trunc";
    instruction.items.splice(..3, [format!("{changed} to {}", vector.ty)]);
    Some("widened a vector of bytes for a write at a dynamic index")
}

/// Keeps llc from loading just the element, by a choice between the vector and zeros that it cannot see through.
pub(super) fn hide_vector(instruction: &mut Instruction, writer: &mut Writer) -> Option<&'static str> {
    let (vector, index) = (instruction.operand(0)?, instruction.operand(1)?);
    if instruction.opcode != "extractelement" || index.is_constant() {
        return None;
    }
    let zero = writer.opaque_zero()?;
    let is_zero = writer.value("i1", &format!("icmp eq {zero}, 0"));
    instruction
        .set(0, &writer.value(&vector.ty, &format!("select {is_zero}, {vector}, {} zeroinitializer", vector.ty)));
    Some("kept a read at a dynamic index from becoming a scalar load")
}
