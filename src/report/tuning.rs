//! How a kernel was tried, and which try was kept.

use serde::{Deserialize, Serialize};

use crate::output::statistics::Statistics;
use crate::passes::Choice;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TunedKernel {
    pub function: String,
    pub chosen: Choice,
    /// The first is the usual compile.
    pub trials: Vec<Trial>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Trial {
    pub choice: Choice,
    pub measure: Option<Measure>,
    /// Why there is no measure.
    pub failure: Option<String>,
}

/// Times are estimates, in units of one plain vector instruction.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measure {
    /// What a SIMD spends on each wave.
    pub cost: u64,
    /// What one wave alone spends in loops.
    pub loop_latency: u64,
    /// The same with LLVM's own, shorter latencies.
    pub loop_latency_at_best: u64,
    pub statistics: Statistics,
}
