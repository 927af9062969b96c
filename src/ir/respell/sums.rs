//! Sums whose terms instruction selection takes for further sums of products.

use super::{Instruction, Operand, Writer};

/// Hides each term of an `add` that is not itself a product or a sum. Real dot products are left to be found.
pub(super) fn hide_terms(instruction: &mut Instruction, writer: &mut Writer) -> Option<&'static str> {
    let first = instruction.operand(0)?;
    let is_known_term = |value: &str| writer.sums_and_products.contains(value);
    let is_term = match instruction.opcode {
        "add" | "mul" => true,
        "zext" | "sext" | "trunc" => first.value.split(" to ").next().is_some_and(is_known_term),
        _ => false,
    };
    writer.sums_and_products.extend(is_term.then(|| instruction.result.trim_start().to_owned()));
    if instruction.opcode != "add" {
        return None;
    }

    let mut terms = [first.clone(), Operand { value: instruction.items.get(1)?.clone(), ..first }];
    let mut description = None;
    for term in &mut terms {
        if !term.is_constant() && !writer.sums_and_products.contains(&term.value) {
            let zero = writer.opaque_zeros(term, term.elements()?.1)?;
            *term = writer.value(&zero.ty, &format!("or {term}, {}", zero.value));
            description = Some("kept a term of a sum out of a dot product");
        }
    }
    instruction.items.splice(..2, [terms[0].to_string(), terms[1].value.clone()]);
    description
}
