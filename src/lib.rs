//! A drop-in `llc` for AMD GPUs.
