//! Estimates from a kernel's assembly how long a SIMD spends on each of its waves.

use std::collections::VecDeque;

use crate::output::flow::Flow;
use crate::target::timing::{Timing, Unit};
use crate::target::{Generation, Target};

/// How often a loop is taken to run.
const TRIPS: f64 = 32.0;
const UNITS: usize = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    /// For one wave alone, with its stalls.
    pub latency: f64,
    /// The time for which one wave keeps its busiest unit from the others.
    pub work: f64,
    /// The part of `latency` that is spent in loops.
    pub loop_latency: f64,
}

impl Cost {
    pub fn of(target: &Target, code: &[String], timing: fn(&Target, &str) -> Timing) -> Self {
        let flow = Flow::new(code);
        let mut depths = vec![0; flow.blocks.len()];
        for cycle in &flow.loops {
            cycle.blocks.iter().for_each(|&block| depths[block] = cycle.depth);
        }
        let (mut cost, mut work) = (Self::default(), [0.0; UNITS]);
        let mut wave = Wave::default();
        let blocks: Vec<_> = flow.blocks.iter().zip(depths).collect();
        for run in blocks.chunk_by(|first, second| first.1 == second.1) {
            let depth = run[0].1;
            let insts = || run.iter().flat_map(|(block, _)| block.iter());
            // The second trip shows what the first has left in flight.
            if depth > 0 {
                insts().for_each(|inst| wave.run(target, timing, inst));
            }
            let (start, busy) = (wave.now, wave.busy);
            insts().for_each(|inst| wave.run(target, timing, inst));
            let weight = TRIPS.powi(depth as i32);
            let time = weight * (wave.now - start) as f64;
            cost.latency += time;
            cost.loop_latency += if depth > 0 { time } else { 0.0 };
            (0..UNITS).for_each(|unit| work[unit] += weight * (wave.busy[unit] - busy[unit]) as f64);
        }
        Self { work: work.into_iter().fold(0.0, f64::max), ..cost }
    }

    /// Dynamic LDS or a small grid often leaves fewer waves than the registers allow, so half as many count too.
    pub fn per_wave(&self, occupancy: u32) -> f64 {
        let waves = f64::from(occupancy);
        (self.among(waves) + self.among(waves / 2.0)) / 2.0
    }

    /// The busiest unit is idle only while all waves are stalled.
    fn among(&self, waves: f64) -> f64 {
        let stalled = (1.0 - self.work / self.latency.max(1.0)).max(0.0);
        self.work / (1.0 - stalled.powf(waves.max(1.0))).max(f64::EPSILON)
    }
}

/// One wave that issues in order. llc has made every other wait explicit, as `s_nop` or a wait for a counter.
#[derive(Default)]
struct Wave {
    now: u64,
    busy: [u64; UNITS],
    free_at: [u64; UNITS],
    /// When each access that is in flight completes.
    memory: VecDeque<u64>,
    lds: VecDeque<u64>,
}

impl Wave {
    fn run(&mut self, target: &Target, timing: fn(&Target, &str) -> Timing, inst: &str) {
        let (name, operands) = inst.split_once([' ', '\t']).unwrap_or((inst, ""));
        let timing = timing(target, name);
        let unit = timing.unit as usize;
        let start = self.now.max(self.free_at[unit]);
        self.now = start + u64::from(timing.issue);
        self.free_at[unit] = start + u64::from(timing.busy);
        self.busy[unit] += u64::from(timing.busy);
        let is_counted_apart = target.generation >= Generation::Gfx10 && name.contains("_store");
        match timing.unit {
            Unit::Memory if !is_counted_apart => self.memory.push_back(start + u64::from(timing.latency)),
            Unit::Lds | Unit::ScalarMemory => self.lds.push_back(start + u64::from(timing.latency)),
            Unit::Scalar => self.wait(name, operands),
            _ => {}
        }
    }

    fn wait(&mut self, name: &str, operands: &str) {
        let number = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => usize::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let counter = |name: &str| number(operands.split_once(name)?.1.split(')').next()?);
        let (memory, lds) = match name {
            "s_nop" => return self.now += number(operands).map_or(0, |states| states as u16 as u64),
            "s_waitcnt" => (counter("vmcnt("), counter("lgkmcnt(")),
            "s_wait_loadcnt" | "s_wait_samplecnt" => (number(operands), None),
            "s_wait_dscnt" | "s_wait_kmcnt" => (None, number(operands)),
            "s_wait_loadcnt_dscnt" => number(operands).map(|both| (both >> 8, both & 0xff)).unzip(),
            _ => return,
        };
        for (queue, allowed) in [(&mut self.memory, memory), (&mut self.lds, lds)] {
            let done = queue.len().saturating_sub(allowed.unwrap_or(usize::MAX));
            self.now = queue.drain(..done).fold(self.now, u64::max);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Release;

    fn cost(body: &[&str]) -> Cost {
        let body = body.iter().map(|inst| format!("\t{inst}"));
        let code: Vec<_> =
            [".LBB0_1:".into()].into_iter().chain(body).chain(["\ts_cbranch_scc1 .LBB0_1".into()]).collect();
        Cost::of(&Target::new(Release::NEWEST, "gfx90a", ""), &code, Timing::of)
    }

    const LOAD: &str = "global_load_dword v0, v1, s[0:1]";
    const MFMA: &str = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]";

    #[test]
    fn exposed_latency_costs_more_than_one_more_wave_gains() {
        let together = cost(&[LOAD, LOAD, LOAD, LOAD, "s_waitcnt vmcnt(0)"]);
        let apart = cost(&[LOAD, "s_waitcnt vmcnt(0)"].repeat(4));
        assert!(together.per_wave(4) < apart.per_wave(5));
        assert!(apart.per_wave(5) < apart.per_wave(4));
    }

    #[test]
    fn work_in_the_shadow_of_an_mfma_is_free() {
        let add = "v_add_u32 v0, v0, v1";
        assert_eq!(cost(&[MFMA, add, add, MFMA]).latency, cost(&[MFMA, MFMA]).latency);
        assert!(cost(&[MFMA, "s_nop 15", add, MFMA]).latency > cost(&[MFMA, MFMA]).latency);
    }
}
