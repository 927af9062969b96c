//! Where, in a function's IR, instruction selection may take another operation for a part of a sum of products.

use std::collections::HashSet;

/// Whether an `add` reads the result of something else that reads a product. Casts and vector picks do not count.
/// With `of_bytes`, only a product of values that are plainly bytes does.
pub fn adds_what_a_product_feeds<'a>(lines: impl Iterator<Item = &'a str>, of_bytes: bool) -> bool {
    let [mut products, mut fed, mut bytes, mut opaque_zeros] = std::array::from_fn(|_| HashSet::new());
    for (result, instruction) in lines.filter_map(|line| line.trim_start().split_once(" = ")) {
        let words = || instruction.split([' ', ',', '(', ')']);
        let reads = |values: &HashSet<&str>| words().any(|word| values.contains(word));
        let opcode = instruction.split(' ').next().unwrap_or_default();
        let marks_byte =
            |word| matches!((opcode, word), ("zext" | "sext", "i8" | "i8>") | ("and", "255") | ("lshr" | "ashr", "24"));
        bytes.extend(words().any(marks_byte).then_some(result));
        match opcode {
            "add" if reads(&fed) => return true,
            "add" | "phi" | "load" | "getelementptr" => {}
            // This is how a term is hidden.
            "or" if reads(&opaque_zeros) => {}
            "zext" | "sext" | "trunc" | "extractelement" | "freeze" => {
                for values in [&mut products, &mut fed, &mut bytes, &mut opaque_zeros] {
                    values.extend(reads(values).then_some(result));
                }
            }
            "insertelement" | "shufflevector" if reads(&opaque_zeros) => opaque_zeros.extend([result]),
            _ if instruction.contains("@llvm.amdgcn.readfirstlane") && instruction.contains("(i32 0)") => {
                opaque_zeros.extend([result])
            }
            _ if opcode == "mul" || instruction.contains("@llvm.amdgcn.mul.") => {
                products.extend((!of_bytes || reads(&bytes)).then_some(result));
            }
            _ => fed.extend(reads(&products).then_some(result)),
        }
    }
    false
}
