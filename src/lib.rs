//! A drop-in `llc` for AMD GPUs.

pub mod analysis;
pub mod cache;
pub mod check;
pub mod cli;
pub mod driver;
pub mod ir;
pub mod llc;
pub mod mir;
pub mod output;
pub mod passes;
pub mod plugin;
pub mod report;
pub mod split;
pub mod target;
