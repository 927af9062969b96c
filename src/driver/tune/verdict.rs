//! Picks the best of a kernel's tries.

use crate::report::tuning::{Measure, Trial};

/// The model is no finer than this. A try must gain as much, unless it gains a wave: then it may lose as much.
const RESOLUTION: f64 = 0.01;
/// Scratch memory must be set up for each wave, and its traffic takes cache from the kernel's data.
const SPILL_PENALTY: f64 = 0.03;

/// The first trial is the usual compile. `plain` is the one without rllc's register passes, if they changed anything.
pub fn best(trials: &[Trial], plain: Option<usize>) -> usize {
    let measure = |index: usize| trials.get(index)?.measure.as_ref();
    let is_better_off_plain =
        |&plain: &usize| measure(0).zip(measure(plain)).is_some_and(|(usual, plain)| is_worse(usual, plain));
    let reference = plain.filter(is_better_off_plain).unwrap_or(0);
    let Some(floor) = measure(reference) else { return 0 };
    let score = |tried: &Measure| {
        let spilling = if tried.statistics.vgpr_spills > 0 { SPILL_PENALTY } else { 0.0 };
        let waves = if tried.statistics.occupancy > floor.statistics.occupancy { 2.0 * RESOLUTION } else { 0.0 };
        tried.cost as f64 * (1.0 + spilling - waves)
    };
    let mut best = (reference, score(floor) * (1.0 - RESOLUTION));
    for (index, tried) in (0..trials.len()).filter_map(|index| Some((index, measure(index)?))) {
        if !is_worse(tried, floor) && !slows_loops(tried, floor) && score(tried) < best.1 {
            best = (index, score(tried));
        }
    }
    best.0
}

/// Only another wave can make up for that.
fn slows_loops(tried: &Measure, other: &Measure) -> bool {
    let is_longer = |tried: u64, other: u64| tried as f64 > other as f64 * (1.0 + RESOLUTION);
    tried.statistics.occupancy == other.statistics.occupancy
        && (is_longer(tried.loop_latency, other.loop_latency)
            || is_longer(tried.loop_latency_at_best, other.loop_latency_at_best))
}

fn is_worse(tried: &Measure, other: &Measure) -> bool {
    let (tried, other) = (&tried.statistics, &other.statistics);
    tried.occupancy < other.occupancy
        || tried.vgpr_spills > other.vgpr_spills
        || tried.scratch_bytes > other.scratch_bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::statistics::Statistics;

    fn trial(cost: u64, occupancy: u32, vgpr_spills: u32) -> Trial {
        let statistics = Statistics { occupancy, vgpr_spills, ..Statistics::default() };
        Trial {
            measure: Some(Measure { cost, loop_latency: cost, loop_latency_at_best: cost, statistics }),
            ..Trial::default()
        }
    }

    #[test]
    fn the_cheapest_wins_unless_it_loses_a_wave_or_gains_a_spill() {
        assert_eq!(
            best(&[trial(100, 2, 1), trial(10, 1, 0), trial(20, 2, 2), trial(90, 2, 0), trial(80, 2, 1)], None),
            4
        );
    }

    #[test]
    fn a_tie_or_a_failure_keeps_the_first() {
        assert_eq!(best(&[trial(1000, 2, 0), trial(995, 2, 0), Trial::default()], None), 0);
    }

    #[test]
    fn register_passes_that_hurt_are_taken_back() {
        assert_eq!(best(&[trial(100, 1, 4), trial(120, 1, 0), trial(90, 1, 2)], Some(1)), 1);
    }
}
