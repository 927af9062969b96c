//! The ways in which a kernel is tried, within what the user's flags and attributes leave open.

use crate::cli::{Arguments, Options, Tuning};
use crate::mir::Function;
use crate::mir::ir::IrFunction;
use crate::output::statistics::Statistics;
use crate::passes::Choice;
use crate::target::{Target, budget, matrix, opcodes};

pub const ACCUMULATORS: &str = "accumulators";
const AGPR_OPERANDS: &str = "agpr-operands";
const RECOMPUTE: &str = "recompute";
const IN_LOOPS: &str = "recompute-in-loops";
const SCHEDULE: &str = "schedule";
const STRATEGY: &str = "amdgpu-sched-strategy";

/// With any of these the user has chosen how to schedule.
const SCHEDULING_FLAGS: [&str; 6] = [
    "misched",
    "enable-misched",
    STRATEGY,
    "amdgpu-schedule-relaxed-occupancy",
    "amdgpu-schedule-metric-bias",
    "amdgpu-use-amdgpu-trackers",
];

pub struct Kernel<'a> {
    pub target: Target,
    pub ir: IrFunction<'a>,
    pub code: &'a Function,
    /// Of the first try.
    pub statistics: &'a Statistics,
}

/// Whether the user has chosen where MFMA accumulates.
pub fn fixes_mfma_form(arguments: &Arguments) -> bool {
    arguments.switch("amdgpu-mfma-vgpr-form").is_some()
}

/// In order of preference among equals.
pub fn variants(kernel: &Kernel, arguments: &Arguments, options: &Options) -> Vec<Choice> {
    let is_wide = options.tuning() == Tuning::All;
    let Kernel { target, statistics, .. } = kernel;
    let has = |is_wanted: fn(&crate::mir::Inst) -> bool| kernel.code.insts().any(|id| is_wanted(&kernel.code[id]));
    let may_schedule = kernel.ir.attribute(STRATEGY).is_none()
        && !kernel.ir.attribute("target-features").is_some_and(|features| features.contains("+si-scheduler"))
        && !arguments.names().any(|name| SCHEDULING_FLAGS.contains(&name));
    let may_set_waves = budget::requested_waves(kernel.ir).is_none()
        && kernel.ir.attribute(budget::VGPRS).is_none()
        && !has(opcodes::is_call);
    let may_park = has(matrix::is_mfma) && target.has_unified_accumulators() && !fixes_mfma_form(arguments);

    let aiming_at = |waves: u32| {
        let mut choice = Choice::default();
        if may_set_waves {
            choice.attributes.insert(budget::WAVES.into(), waves.to_string());
            let is_open = target.release.has_agpr_attribute() && kernel.ir.attribute(budget::AGPRS).is_none();
            if is_open && target.has_unified_accumulators() && !has(|inst| inst.is_inline_asm()) {
                choice.attributes.insert(budget::AGPRS.into(), "0".into());
            }
        }
        choice
    };
    let by_passes = |waves: u32, passes: &[&str]| {
        let is_allowed = |&&pass: &&&str| {
            options.selects(pass) && (pass != SCHEDULE || may_schedule) && (pass != AGPR_OPERANDS || may_park)
        };
        Choice { with: passes.iter().filter(is_allowed).map(|&pass| pass.into()).collect(), ..aiming_at(waves) }
    };
    let by_strategy = |mut choice: Choice, strategy: &str| {
        choice.attributes.insert(STRATEGY.into(), strategy.into());
        Some(choice).filter(|_| may_schedule && target.release.has_strategy_attribute())
    };

    let waves = statistics.occupancy.max(1);
    let registers = match target.has_unified_accumulators() {
        true => statistics.vgprs.next_multiple_of(4) + statistics.agprs,
        false => statistics.vgprs.max(statistics.agprs),
    };
    let can_gain = may_set_waves && target.waves_with(registers) == waves && target.waves_with(1) > waves;
    let only_copies = statistics.vgpr_spills == 0 && statistics.mfma_loop_agpr_copies > 0;
    let all_passes = [AGPR_OPERANDS, IN_LOOPS, SCHEDULE];
    let mut variants = vec![Some(by_passes(waves, &all_passes))];
    variants.push((can_gain && (is_wide || only_copies)).then(|| by_passes(waves + 1, &all_passes)));
    variants.push((is_wide || statistics.vgpr_spills > 0).then(|| by_passes(waves, &[RECOMPUTE])));
    if is_wide {
        variants.extend([Some(by_passes(waves, &[SCHEDULE])), Some(by_passes(waves, &[AGPR_OPERANDS, RECOMPUTE]))]);
        variants.extend(
            ["iterative-minreg", "max-ilp", "iterative-ilp", "max-memory-clause"]
                .map(|strategy| by_strategy(Choice::default(), strategy)),
        );
        if can_gain {
            variants.extend([
                Some(by_passes(waves + 1, &[IN_LOOPS])),
                by_strategy(aiming_at(waves + 1), "iterative-maxocc"),
            ]);
        }
    }
    let mut distinct = Vec::new();
    for choice in variants.into_iter().flatten() {
        if choice != Choice::default() && !distinct.contains(&choice) {
            distinct.push(choice);
        }
    }
    distinct
}
