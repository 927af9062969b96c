//! The respellings that only hide an operand behind an opaque zero, for a compiler that has loaded the plugin.
//! It cannot be given new text, nor be run again once the MIR has shown the need.

use super::{Instruction, RESPELLINGS, Rewrite, Writer};
use crate::analysis::adds_what_a_product_feeds;
use crate::target::{Defect, Release};

/// `code` has one instruction a line. Gives the line and the position of each operand to hide.
pub fn hidden_operands(
    function: &str,
    code: &str,
    release: Release,
    is_chosen: impl Fn(&str) -> bool,
) -> (Vec<(usize, usize)>, Vec<Rewrite>) {
    let applies = |defect| match defect {
        Defect::SubtractionFromZeroNegates | Defect::PackedNegativeZeroDropped => true,
        Defect::AnyOperationJoinsDotProduct => adds_what_a_product_feeds(code.lines(), true),
        _ => false,
    };
    let chosen: Vec<_> =
        RESPELLINGS.iter().filter(|it| release.has(it.defect) && is_chosen(it.name) && applies(it.defect)).collect();
    let mut writer = Writer::for_text(code);
    let (mut operands, mut rewrites) = (Vec::new(), Vec::new());
    for (line, mut instruction) in
        code.lines().enumerate().filter_map(|(at, line)| Some((at, Instruction::read(line)?)))
    {
        let before = instruction.items.clone();
        rewrites.extend(chosen.iter().filter_map(|it| it.apply_in(function, &mut instruction, &mut writer)));
        operands.extend((0..before.len()).filter(|&at| before[at] != instruction.items[at]).map(|at| (line, at)));
    }
    (operands, rewrites)
}
