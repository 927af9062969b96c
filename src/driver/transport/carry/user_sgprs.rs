//! The number of user SGPRs. The loader adds up the pointers that it is told of, and misses padding, single
//! registers and preloaded arguments.

use std::ops::Range;

use yaml_rust2::Yaml;

use super::{Carrier, Reason, is_inreg, preload};
use crate::mir::PhysReg;
use crate::output::Setting;
use crate::target::PreloadHeader;

const POINTERS: [&str; 7] = [
    "implicitBufferPtr",
    "privateSegmentBuffer",
    "dispatchPtr",
    "queuePtr",
    "kernargSegmentPtr",
    "dispatchID",
    "flatScratchInit",
];

pub(super) fn restore(carrier: &mut Carrier) -> Result<(), Reason> {
    if !carrier.is_kernel() {
        return Ok(());
    }
    let input = |name: &str| sgprs(&carrier.info["argumentInfo"][name]["reg"]);
    let width = |name: &str| input(name).map_or(0, |registers| registers.end - registers.start);
    let pointers: u32 = POINTERS.into_iter().map(width).sum();
    let before_arguments = pointers + width("privateSegmentSize");
    let fixed = before_arguments + width("LDSKernelId");
    let carried_arguments = carrier.info["numKernargPreloadSGPRs"].as_i64().unwrap_or(0) as u32;
    // The system SGPRs follow the user SGPRs, except where the workgroup ids have registers of their own.
    let first_system = input("workGroupIDX").map(|registers| registers.start);
    let count = first_system.unwrap_or(fixed + carried_arguments);
    let kernarg_pointer = input("kernargSegmentPtr");

    if count != pointers + carried_arguments {
        carrier.settings.push((Setting::UserSgprCount, count));
    }
    let processor = carrier.definition.attribute("target-cpu").unwrap_or_default();
    if let Some(header) = carrier.job.release.lost_preload_header()
        && carrier.definition.parameters().first().is_some_and(|first| is_inreg(first))
        && preload::is_possible_on(processor)
    {
        let length = first_system.ok_or(Reason::Preload)?.saturating_sub(fixed);
        if length > 0 {
            let arguments = before_arguments..before_arguments + length;
            preload::restore(carrier, header, kernarg_pointer.ok_or(Reason::Preload)?.start, arguments)?;
            // Only the releases whose header loads the arguments count the unused ones.
            if header == PreloadHeader::Loads {
                carrier.count_register(&format!("sgpr{}", count - 1))?;
            }
        }
    }
    Ok(())
}

fn sgprs(name: &Yaml) -> Option<Range<u32>> {
    PhysReg::new(name.as_str()?.strip_prefix('$')?).numbers_in("sgpr")
}
