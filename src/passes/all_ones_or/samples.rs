//! Runs a function's integer arithmetic on sample inputs. Selection cannot prove a value -1 that a sample shows is not.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::mir::ir::list_items;

/// Sign-extended. What may be any constant counts as -1.
type Samples = [i64; 2];
const SUSPECT: Samples = [-1; 2];

/// Whether an `or` reads a value of an earlier block that has a word of ones in every sample.
pub fn may_or_with_ones<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    let (mut values, mut block) = (HashMap::<&str, (u32, Samples)>::new(), 0);
    lines.any(|line| {
        block += u32::from(line.starts_with("br ") || line.starts_with("switch "));
        let Some((result, instruction)) = line.split_once(" = ") else { return false };
        let (opcode, rest) = instruction.split_once(' ').unwrap_or_default();
        let is_suspect = |name| values.get(name).is_some_and(|&(home, samples)| home < block && has_ones(samples));
        let is_found = opcode == "or" && !rest.contains("i1 ") && words(rest).any(is_suspect);
        let samples = evaluate(opcode, rest, |name| values.get(name).map(|&(_, samples)| samples));
        values.insert(result, (block, samples));
        is_found
    })
}

fn has_ones(samples: Samples) -> bool {
    let is_ones = |shift: u32| samples.iter().all(|sample| (sample >> shift) as i32 == -1);
    is_ones(0) || is_ones(32) && samples.iter().any(|&sample| i32::try_from(sample).is_err())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '(', ')', '<', '>'])
}

/// Equal texts get equal samples, as selection would take them for one value.
fn arbitrary(text: &str) -> Samples {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text) as i64;
    [hash, !hash.rotate_left(17) & i64::MAX]
}

fn evaluate(opcode: &str, operands: &str, known: impl Fn(&str) -> Option<Samples>) -> Samples {
    let value = |word: &str| match word.parse() {
        Ok(constant) => Some([constant; 2]),
        Err(_) if word.starts_with('%') => Some(known(word).unwrap_or_else(|| arbitrary(word))),
        Err(_) => None,
    };
    let inputs = || words(operands).filter(|word| word.starts_with(['%', '-'])).filter_map(value);
    let varies = |samples: Samples| samples[0] != samples[1];
    match opcode {
        // Selection knows the bits that all inputs of a phi share, so only one of them is a sure sample.
        "phi" => {
            let inputs = operands.split("[ ").skip(1).filter_map(|input| input.split(',').next());
            let mut inputs = inputs.map(|input| known(input).or_else(|| Some([input.parse().ok()?; 2])));
            let first = inputs.next().flatten();
            first.zip(inputs.next().flatten()).map_or_else(|| arbitrary(operands), |(a, b)| [a[0], b[1]])
        }
        // What has a range, as the ids of work-items have, has its upper bits known.
        _ if operands.contains("!range") || operands.contains("()") => arbitrary(operands).map(|it| it & 1),
        "load" => arbitrary(operands),
        _ => arithmetic(opcode, operands, value).unwrap_or_else(|| {
            if inputs().any(varies) && !inputs().any(has_ones) { arbitrary(operands) } else { SUSPECT }
        }),
    }
}

fn arithmetic(opcode: &str, operands: &str, value: impl Fn(&str) -> Option<Samples>) -> Option<Samples> {
    let bits = |ty: &str| ty.strip_prefix('i')?.parse::<u32>().ok().filter(|bits| (1..=64).contains(bits));
    let extended = |sample: i64, bits: u32| sample << (64 - bits) >> (64 - bits);
    let unsigned = |sample: i64, bits: u32| (sample as u64 & u64::MAX >> (64 - bits)) as i64;
    let items = list_items(operands);
    let mut first = items.first()?.split(' ').skip_while(|word| matches!(*word, "nuw" | "nsw" | "exact"));
    let (width, left) = (bits(first.next()?)?, value(first.next()?)?);
    if let Some(to) = first.nth(1) {
        let to = bits(to)?;
        return Some(left.map(|it| extended(if opcode == "zext" { unsigned(it, width) } else { it }, to)));
    }
    let right = value(items.get(1)?)?;
    let apply = |a: i64, b: i64| {
        let amount = b as u32 % width;
        Some(match opcode {
            "add" => a.wrapping_add(b),
            "sub" => a.wrapping_sub(b),
            "mul" => a.wrapping_mul(b),
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "shl" => a << amount,
            "lshr" => (unsigned(a, width) as u64 >> amount) as i64,
            "ashr" => extended(a, width) >> amount,
            _ => return None,
        })
    };
    Some([apply(left[0], right[0])?, apply(left[1], right[1])?].map(|it| extended(it, width)))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("%v = add i32 %zero, -1", true)]
    #[case("%n = xor i32 %x, -1\n%v = add nsw i32 %x, %n", true)]
    #[case("%b = trunc i32 %high to i8\n%n = sub i8 %b, 1\n%v = sext i8 %n to i32", true)]
    #[case("%v = call i32 @llvm.umax.i32(i32 %x, i32 -1)", true)]
    #[case("%i = call i32 @llvm.amdgcn.workitem.id.x()\n%u = lshr i32 %i, 16\n%v = xor i32 %u, -1", true)]
    #[case("%v = sub i32 7, %x", false)]
    #[case("%n = sub i8 0, 1\n%v = zext i8 %n to i32", false)]
    #[case("%v = extractelement <2 x i32> %pair, i64 1", false)]
    fn only_what_may_be_all_ones_counts(#[case] earlier: &str, #[case] expected: bool) {
        let text =
            format!("%high = shl i32 %x, 16\n%zero = and i32 %high, 255\n{earlier}\nbr label %b\n%r = or i32 %y, %v");
        assert_eq!(may_or_with_ones(text.lines()), expected);
        assert!(!may_or_with_ones(text.replace("br label %b", "").lines()));
    }
}
