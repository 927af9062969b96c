//! A drop-in `llc` for AMD GPUs.
pub mod mir;

pub mod ir;
