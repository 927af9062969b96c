//! Estimates how many VGPRs and AGPRs are live at each instruction of a function's assembly.
//!
//! A write counts as ending the old value, although lanes that are switched off keep it.

use std::collections::BTreeSet;

use rllc::output::flow::Flow;

const FILE: usize = 256;
/// Instructions whose first operand is also a source.
const ACCUMULATING: [&str; 6] = ["mac_", "smfmac", "dot2c", "dot4c", "dot8c", "dot2acc"];
/// Marks of a write that keeps a part of its register.
const PARTIAL: [&str; 7] = ["d16_hi", "mixhi", "UNUSED_PRESERVE", "v_writelane", "v_movreld", "v_swap", "_dpp"];

/// One bit a register: the VGPRs, then the AGPRs.
#[derive(Clone, Copy, Default, PartialEq)]
struct Registers([u128; 2 * FILE / 128]);

impl Registers {
    fn named_in(text: &str) -> Self {
        let mut set = Self::default();
        let words = text.split(|character: char| !character.is_ascii_alphanumeric() && !"[:]_".contains(character));
        words.filter_map(range).flatten().for_each(|number| set.0[number / 128] |= 1 << (number % 128));
        set
    }

    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// Reads `v7` or `a[0:15]`.
fn range(word: &str) -> Option<std::ops::RangeInclusive<usize>> {
    let (base, numbers) =
        word.strip_prefix('v').map(|rest| (0, rest)).or(word.strip_prefix('a').map(|rest| (FILE, rest)))?;
    let numbers = numbers.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    Some(base + usize::from(first.parse::<u8>().ok()?)..=base + usize::from(last.parse::<u8>().ok()?))
}

#[derive(Clone, Copy, Default)]
struct Effect {
    reads: Registers,
    ends: Registers,
}

impl Effect {
    fn of(inst: &str) -> Self {
        let mut effect = Self::default();
        for half in inst.split(" :: ") {
            let (name, operands) = half.split_once([' ', '\t']).unwrap_or((half, ""));
            let (first, others) = operands.split_once(',').unwrap_or((operands, ""));
            let has_result = has_result(name, operands) && !ACCUMULATING.iter().any(|part| name.contains(part));
            effect.reads = effect.reads.with(Registers::named_in(if has_result { others } else { operands }));
            if has_result && !first.ends_with(".h") && !PARTIAL.iter().any(|mark| half.contains(mark)) {
                effect.ends = effect.ends.with(Registers::named_in(first));
            }
        }
        effect
    }

    fn before(self, after: Registers) -> Registers {
        after.without(self.ends).with(self.reads)
    }
}

fn has_result(name: &str, operands: &str) -> bool {
    let has_word = |words: &[&str]| operands.split(' ').any(|word| words.contains(&word));
    if name.contains("atomic") {
        return !name.starts_with("buffer_") && has_word(&["glc", "sc0", "th:TH_ATOMIC_RETURN"]);
    }
    let fetches = ["load", "read", "_rtn", "permute", "swizzle", "sample", "gather"].iter().any(|it| name.contains(it));
    name.starts_with("v_") && !name.starts_with("v_cmpx")
        || fetches && !name.contains("load_lds") && !has_word(&["lds"])
}

/// For each block, the number that is live before each of its instructions.
pub fn live_registers(flow: &Flow) -> Vec<Vec<u32>> {
    let effects: Vec<Vec<Effect>> =
        flow.blocks.iter().map(|block| block.iter().map(|it| Effect::of(it)).collect()).collect();
    let mut predecessors = vec![Vec::new(); effects.len()];
    for (block, successors) in flow.successors.iter().enumerate() {
        successors.iter().for_each(|&successor| predecessors[successor].push(block));
    }
    let mut live_out = vec![Registers::default(); effects.len()];
    let mut pending: BTreeSet<usize> = (0..effects.len()).collect();
    while let Some(block) = pending.pop_last() {
        let live_in = effects[block].iter().rfold(live_out[block], |live, effect| effect.before(live));
        for &predecessor in &predecessors[block] {
            let merged = live_out[predecessor].with(live_in);
            if std::mem::replace(&mut live_out[predecessor], merged) != merged {
                pending.insert(predecessor);
            }
        }
    }
    let counts = |(effects, mut live): (&Vec<Effect>, Registers)| {
        let mut counts = vec![0; effects.len()];
        for (count, effect) in counts.iter_mut().zip(effects).rev() {
            live = effect.before(live);
            *count = live.len();
        }
        counts
    };
    effects.iter().zip(live_out).map(counts).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_lives_from_its_write_to_its_last_read_and_around_a_loop() {
        let code = [
            ("\tglobal_load_dwordx2 v[2:3], v0, s[0:1]", 1),
            ("\tv_accvgpr_write_b32 a0, 0", 3),
            ("\tv_mov_b32_e32 v1, 0", 4),
            (".LBB0_1:\n\tv_fmac_f32_e32 v1, v2, v2", 5),
            ("\tv_add_f32_e64 v4, -v3, |v3|", 5),
            ("\tds_write_b32 v4, a0", 6),
            ("\ts_cbranch_scc1 .LBB0_1", 5),
            ("\tglobal_store_dword v0, v1, s[0:1]", 2),
            ("\ts_endpgm", 0),
        ];
        let lines: Vec<String> = code.iter().flat_map(|(text, _)| text.lines()).map(Into::into).collect();
        assert_eq!(live_registers(&Flow::new(&lines)).concat(), code.map(|(_, live)| live));
    }
}
