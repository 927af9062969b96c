//! A drop-in `llc` for AMD GPUs.

pub mod analysis;
pub mod ir;
pub mod mir;
pub mod passes;
pub mod target;
