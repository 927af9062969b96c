//! Zeros whose sign instruction selection overlooks.

use super::{Instruction, Operand, Writer};

/// llc takes `0 - x` for the modifier `-x`, though `0 - 0` is +0.
pub(super) fn hide_zero_minuend(instruction: &mut Instruction, writer: &mut Writer) -> Option<&'static str> {
    let ignores_sign = instruction.flags.split(' ').any(|flag| matches!(flag, "nsz" | "fast"));
    let minuend = instruction.operand(0).filter(|_| instruction.opcode == "fsub" && !ignores_sign)?;
    let hidden = hide(&minuend, &["zeroinitializer", "0.000000e+00", "0xH0000", "0xR0000"], writer)?;
    instruction.set(0, &hidden);
    Some("kept a subtraction from +0 apart from a negation")
}

/// llc builds a pair whose high half is -0 by zero-extending the low half.
pub(super) fn hide_negative_zero(instruction: &mut Instruction, writer: &mut Writer) -> Option<&'static str> {
    let mut description = None;
    for at in (0..2).filter(|_| matches!(instruction.opcode, "insertelement" | "shufflevector")).collect::<Vec<_>>() {
        if let Some(hidden) = instruction.operand(at).and_then(|operand| hide(&operand, &["0xH8000"], writer)) {
            instruction.set(at, &hidden);
            description = Some("kept the sign of a -0 that is packed into a vector");
        }
    }
    description
}

/// `None` unless the operand is a constant with one of these spellings among its elements.
fn hide(constant: &Operand, spellings: &[&str], writer: &mut Writer) -> Option<Operand> {
    let has_it = constant.value.split([' ', ',', '<', '>', '(', ')']).any(|word| spellings.contains(&word));
    let integer = match constant.elements().filter(|_| has_it && constant.is_constant())?.1 {
        "half" | "bfloat" => "i16",
        "float" => "i32",
        "double" => "i64",
        _ => return None,
    };
    let zero = writer.opaque_zeros(constant, integer)?;
    // Element by element, so that one that is undefined does not spoil the others.
    let integers = writer.cast("bitcast", constant, &zero.ty);
    let hidden = writer.value(&zero.ty, &format!("or {zero}, {}", integers.value));
    Some(writer.cast("bitcast", &hidden, &constant.ty))
}
