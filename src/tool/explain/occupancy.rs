//! Which resource sets the occupancy that llc states.

use rllc::output::statistics::Statistics;
use rllc::report::FunctionFacts;
use rllc::target::{Release, Target};

use crate::text::count;

pub fn explain(statistics: &Statistics, facts: &FunctionFacts, release: Release) -> String {
    let target = Target::new(release, &facts.processor, &facts.features);
    let registers = match target.has_unified_accumulators() && statistics.agprs > 0 {
        // The AGPRs start at a multiple of four.
        true => statistics.vgprs.next_multiple_of(4) + statistics.agprs,
        false => statistics.vgprs.max(statistics.agprs),
    };
    // llc counts registers by -mcpu, even in a function that names another processor.
    let (waves, most) = (statistics.occupancy.min(target.waves_with(registers)), target.waves_with(1));
    let headline = format!("Occupancy: {} of {most} a SIMD", count(waves as usize, "wave"));
    if waves >= most {
        return format!("{headline}, the most that the processor runs");
    }
    let mut limits = Vec::new();
    if target.waves_with(registers) <= waves {
        let enough = target.registers_for(waves + 1);
        limits.push(format!("{registers} vector registers (another wave needs {enough} or fewer)"));
    }
    if target.waves_with_sgprs(statistics.sgprs) <= waves {
        let enough = (0..statistics.sgprs).rfind(|&sgprs| target.waves_with_sgprs(sgprs) > waves).unwrap_or(0);
        limits.push(format!("{} SGPRs (another wave needs {enough} or fewer)", statistics.sgprs));
    }
    if facts.most_waves.is_some_and(|most| (1..=waves).contains(&most)) {
        limits.push("the attribute amdgpu-waves-per-eu".into());
    }
    // How llc weighs these two differs by release, so they are named only when nothing else accounts for its figure.
    if limits.is_empty() {
        limits.push(match statistics.lds_bytes {
            0 => "the size of the work-group".into(),
            bytes => format!("{bytes} bytes of LDS, at this size of work-group"),
        });
    }
    let aside =
        if waves < statistics.occupancy { format!("; llc states {}", statistics.occupancy) } else { String::new() };
    format!("{headline}, limited by {}{aside}", limits.join(" and "))
}
