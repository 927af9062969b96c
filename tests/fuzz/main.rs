//! Seeded runs of the fuzz targets.

#[path = "../common/mod.rs"]
mod common;
mod decisions;
mod targets;

use common::Sandbox;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rstest::rstest;
use targets::{KERNELS, TARGETS};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })
}

fn target(name: &str) -> targets::Target {
    TARGETS.iter().find(|target| target.0 == name).unwrap().1
}

fn made_by(program: &str, flags: &str) -> Vec<u8> {
    let program = common::LLC.path.canonicalize().unwrap().with_file_name(program);
    let output = Sandbox::new(KERNELS).command(program, &format!("{flags} in.ll -o -")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[rstest]
#[case("mir", include_bytes!("seeds/written.mir").into())]
#[case("arguments", b"-O2 -o 'a b' --rllc-passes=all,none --rllc-jobs 2 -mcpu=\"x\" --rllc-tune -- -in.ll".into())]
#[case("join", made_by("llc", "-mcpu=gfx900"))]
#[case("join", made_by("llc", "-mcpu=gfx900 -filetype=obj"))]
#[case("module", KERNELS.into())]
#[case("module", made_by("llvm-as", ""))]
#[case("cache", b"\x02\0\0\0\0\0\0\0{}\x01\0\0\0\0\0\0\0a\xffb".into())]
fn damaged_input_does_no_harm(#[case] name: &str, #[case] seed: Vec<u8>) {
    let text = "[-%$@.,:(){}<>=\" \n0-9a-zé]{0,3}".prop_map(String::into_bytes);
    let replacement = prop_oneof![text, prop::collection::vec(any::<u8>(), 1..4)];
    let damage = prop::collection::vec((any::<Index>(), prop::option::of(0..6usize), replacement), 0..4);
    let result = runner(1000).run(&damage, |edits| {
        let mut damaged = seed.clone();
        for (at, length, replacement) in edits {
            let at = at.index(damaged.len());
            damaged.splice(at..(at + length.unwrap_or(replacement.len())).min(damaged.len()), replacement);
        }
        target(name)(&damaged);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn the_checker_accepts_what_the_passes_do() {
    let result = runner(1000).run(&prop::collection::vec(any::<u8>(), 600), |bytes| {
        target("passes")(&bytes);
        Ok(())
    });
    result.unwrap();
}
