//! Roughly how long instructions take, in units of one plain vector instruction: four cycles up to gfx9, then one.
//!
//! Names are in lower case. An opcode of MIR starts like its mnemonic, so both can be asked about.

use super::{Generation, Target};

/// What carries an instruction out. Waves on one SIMD share each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Scalar,
    Vector,
    Matrix,
    Lds,
    Memory,
    ScalarMemory,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timing {
    pub unit: Unit,
    /// Until the wave can issue its next instruction.
    pub issue: u32,
    /// Until the unit can start another.
    pub busy: u32,
    /// Until the result can be read.
    pub latency: u32,
}

const MEMORY: [&str; 6] = ["buffer_", "tbuffer_", "global_", "flat_", "scratch_", "image_"];
const QUARTER_RATE: [&str; 9] =
    ["v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_", "v_mul_lo_u32", "v_mul_hi_"];

impl Timing {
    pub fn of(target: &Target, name: &str) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let (near, far) = if target.generation >= Generation::Gfx10 { (32, 320) } else { (16, 120) };
        let (unit, issue, busy, latency) = match name {
            // A vector instruction that reads the result needs three more wait states than there are passes.
            _ if starts(&["v_mfma", "v_smfmac"]) => (Unit::Matrix, 1, passes(target, name), passes(target, name) + 3),
            _ if starts(&["v_wmma", "v_swmmac"]) => (Unit::Vector, 16, 16, 16),
            _ if starts(&QUARTER_RATE) => (Unit::Vector, 4, 4, 4),
            _ if starts(&["ds_"]) => (Unit::Lds, 1, 1, near),
            _ if starts(&MEMORY) => (Unit::Memory, 1, 4, far),
            _ if starts(&["s_load", "s_buffer_load"]) => (Unit::ScalarMemory, 1, 1, near),
            _ if starts(&["s_"]) => (Unit::Scalar, 1, 1, 1),
            _ if target.generation >= Generation::Gfx10 => (Unit::Vector, 1, 1, 5),
            _ if starts(&["v_cvt_"]) => (Unit::Vector, 1, 1, 4),
            _ => (Unit::Vector, 1, 1, 1),
        };
        Self { unit, issue, busy, latency }
    }

    /// As LLVM's own model has it: memory answers at its fastest, and only MFMA keeps its unit busy.
    pub fn at_best(target: &Target, name: &str) -> Self {
        let usual = Self::of(target, name);
        let is_gcn = target.generation < Generation::Gfx10;
        match usual.unit {
            Unit::Matrix => usual,
            Unit::Lds | Unit::ScalarMemory => Self { latency: if is_gcn { 5 } else { 20 }, ..usual },
            Unit::Memory => Self { busy: 1, latency: if is_gcn { 80 } else { 320 }, ..usual },
            Unit::Vector | Unit::Scalar => Self { issue: 1, busy: 1, ..usual },
        }
    }
}

/// Follows from the shape in a name such as `v_mfma_f32_32x32x8f16`. From gfx940 on, the deep shapes take half as long.
fn passes(target: &Target, name: &str) -> u32 {
    let shape = name.split('_').find(|part| part.starts_with(|first: char| first.is_ascii_digit())).unwrap_or("");
    let mut sizes = shape.split(|letter: char| !letter.is_ascii_digit()).map(|size| size.parse::<u32>().unwrap_or(0));
    let (rows, depth) = (sizes.next().unwrap_or(0), sizes.nth(1).unwrap_or(0));
    (rows / if target.is_cdna3_or_later() && depth >= 8 { 4 } else { 2 }).max(2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Release;

    #[test]
    fn a_matrix_instruction_takes_as_many_passes_as_its_shape_needs() {
        let busy = |processor, name| Timing::of(&Target::new(Release::NEWEST, processor, ""), name).busy;
        assert_eq!(busy("gfx90a", "v_mfma_f32_32x32x8f16_mac_vgprcd_e64"), 16);
        assert_eq!(busy("gfx942", "v_mfma_f32_32x32x8_f16"), 8);
        assert_eq!(busy("gfx942", "v_mfma_f32_16x16x4_f32"), 8);
        assert_eq!(busy("gfx908", "v_mfma_f32_4x4x1f32"), 2);
    }
}
