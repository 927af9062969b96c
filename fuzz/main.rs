//! libFuzzer's entry. `RLLC_FUZZ_TARGET` picks the target, so that all share one build.
#![no_main]

#[path = "../tests/fuzz/targets.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<targets::Target> = LazyLock::new(|| {
    let name = std::env::var("RLLC_FUZZ_TARGET").unwrap_or_default();
    targets::TARGETS.iter().find(|target| target.0 == name).expect("RLLC_FUZZ_TARGET names no target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
