//! A pixel shader's masks of addressed and enabled inputs, worked out again from its arguments as llc does.

use std::collections::HashSet;

use super::{Carrier, Reason, is_inreg};
use crate::driver::job::Job;
use crate::driver::spelling;
use crate::output::Setting;
use crate::target::Defect;

const ATTRIBUTE: &str = "InitialPSInputAddr";
const INPUT_COUNT: usize = 16;
const PERSPECTIVE: u32 = 0xf;
const LINEAR: u32 = 0x70;
const POSITION_W: u32 = 1 << 11;

pub(super) fn restore(carrier: &mut Carrier) -> Result<(), Reason> {
    if !carrier.job.release.has(Defect::PixelInputsLost) || !carrier.definition.has_keyword("amdgpu_ps") {
        return Ok(());
    }
    let code = carrier.definition.body.lines().filter(|line| !line.contains("@llvm.dbg."));
    let used: HashSet<&str> = code.flat_map(|line| spelling::names(line, b'%')).collect();
    let inputs = carrier.definition.parameters().into_iter().filter(|parameter| !is_inreg(parameter)).take(INPUT_COUNT);
    let (mut enabled, mut widths) = (0u32, Vec::new());
    for (index, input) in inputs.enumerate() {
        enabled |= u32::from(spelling::names(input, b'%').last().is_some_and(|name| used.contains(name))) << index;
        widths.push(register_count(input).ok_or(Reason::PixelInputType)?);
    }

    let initial = carrier.definition.attribute(ATTRIBUTE).and_then(number).unwrap_or(0);
    let mut addressed = initial | enabled;
    if would_hang(addressed) {
        (addressed, enabled) = (addressed | 1, enabled | 1);
    }
    if carrier.job.triple.contains("amdpal") && would_hang(enabled) {
        enabled |= 1 << addressed.trailing_zeros();
    }
    carrier.settings.push((Setting::PixelInputsEnabled, enabled));
    let is_before_attributes =
        |word: &&str| word.is_empty() || word.ends_with("unnamed_addr") || word.starts_with("addrspace(");
    let place: usize = carrier.tail.split(' ').take_while(is_before_attributes).map(|word| word.len() + 1).sum();
    carrier.tail.insert_str(place, &format!("\"{ATTRIBUTE}\"=\"{addressed}\" "));

    // The hardware fills the registers of all addressed inputs up to the last enabled one.
    let filled = widths.iter().enumerate().filter(|&(index, _)| addressed >> index & 1 == 1 && enabled >> index != 0);
    match filled.map(|(_, width)| width).sum::<u32>() {
        0 => Ok(()),
        count => carrier.count_register(&format!("vgpr{}", count - 1)),
    }
}

/// Disarms the attribute in attribute groups, where it would override the one that `restore` adds.
pub(super) fn without_initial_mask(ir: &str, job: &Job) -> String {
    if job.release.has(Defect::PixelInputsLost) {
        ir.replace(&format!("\"{ATTRIBUTE}\"="), "\"replaced\"=")
    } else {
        ir.into()
    }
}

/// The GPU needs one interpolation mode, and a perspective one for W.
fn would_hang(inputs: u32) -> bool {
    inputs & (PERSPECTIVE | LINEAR) == 0 || inputs & PERSPECTIVE == 0 && inputs & POSITION_W != 0
}

fn number(text: &str) -> Option<u32> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

/// For a parameter such as `<2 x float> %center`.
fn register_count(parameter: &str) -> Option<u32> {
    let points_to_vector = parameter.rfind('*') > parameter.rfind('>');
    let (length, element) = match parameter.strip_prefix('<').filter(|_| !points_to_vector) {
        Some(vector) => vector.split_once(" x ").and_then(|(length, rest)| Some((length.parse().ok()?, rest)))?,
        None => (1, parameter),
    };
    let is_pointer = element.starts_with("ptr ") || element.contains('*');
    let bits: u32 = match element.split([' ', '>']).next()? {
        _ if is_pointer && ["(2)", "(3)", "(5)", "(6)"].iter().any(|space| element.contains(space)) => 32,
        _ if is_pointer => 64,
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        other => other.strip_prefix('i')?.parse().ok()?,
    };
    Some((length * bits).div_ceil(32))
}
