//! How many vector registers llc will let a function have, as its attributes decide.

use super::Target;
use crate::mir::ir::IrFunction;

pub const WAVES: &str = "amdgpu-waves-per-eu";
pub const AGPRS: &str = "amdgpu-agpr-alloc";
pub const VGPRS: &str = "amdgpu-num-vgpr";

const ADDRESSABLE: u32 = 256;
const LARGEST_GROUP: u32 = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub vgprs: u32,
    pub agprs: u32,
}

impl Budget {
    /// `names_agprs` says whether the code, as llc selected it, has any.
    pub fn of(target: &Target, function: IrFunction, names_agprs: bool) -> Self {
        let group = number(function, "amdgpu-flat-work-group-size", 1).unwrap_or(LARGEST_GROUP);
        let waves = target.waves_of_group(group).max(requested_waves(function).unwrap_or(1));
        let is_shared = target.has_unified_accumulators();
        let requested = number(function, VGPRS, 0).filter(|&count| count > 0);
        let total = target
            .registers_for(waves)
            .min(requested.map_or(u32::MAX, |it| it.saturating_mul(1 + u32::from(is_shared))));
        if !is_shared {
            return Self { vgprs: total, agprs: if target.has_agprs() { total } else { 0 } };
        }
        let reserved = match target.release.has_agpr_attribute() {
            true => number(function, AGPRS, 0).unwrap_or(total / 2),
            false => total / 2 * u32::from(names_agprs),
        };
        let vgprs = total.saturating_sub(reserved).min(ADDRESSABLE);
        Self { vgprs, agprs: (total - vgprs).min(number(function, AGPRS, 1).unwrap_or(ADDRESSABLE)) }
    }
}

/// The fewest waves that the function asks for. Triton writes 0 for no wish.
pub fn requested_waves(function: IrFunction) -> Option<u32> {
    number(function, WAVES, 0).filter(|&waves| waves > 0)
}

fn number(function: IrFunction, attribute: &str, index: usize) -> Option<u32> {
    function.attribute(attribute)?.split(',').nth(index)?.trim().parse().ok()
}
