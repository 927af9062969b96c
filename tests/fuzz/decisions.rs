//! Pins down what each pass decides on a fixed set of generated functions, so that no condition changes unnoticed.
//!
//! This does not show that a decision is right; the checker and the cases do. After a change that is meant, run it
//! with `RLLC_BLESS=1`, and see that only the lines of the passes concerned differ. `RLLC_ONLY_PASS` picks one.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::{env, fs};

use rllc::passes;

use crate::targets::programs;

const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/decisions.txt");
const PROGRAMS: u32 = 4000;

#[derive(Default)]
struct Tally {
    screened: usize,
    rewrites: usize,
    declined: usize,
    refused: usize,
    digest: blake3::Hasher,
}

#[test]
fn each_pass_decides_as_recorded() {
    let only = env::var("RLLC_ONLY_PASS").ok();
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for seed in 0..PROGRAMS {
        let mut choices = [0; 900];
        blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut choices);
        let (fresh, module) = programs::generate(&choices).pipeline();
        for pass in passes::all().filter(|pass| only.as_ref().is_none_or(|only| only == pass.name)) {
            let (mut pipeline, mut module) = (fresh.clone(), module.clone());
            (pipeline.passes, pipeline.declined) = (vec![pass], Some(Vec::new()));
            let is_screened = pipeline.wants(pass.stage, &mut module);
            let result = pipeline.run(pass.stage, &mut module);
            let tally = tallies.entry(pass.name).or_default();
            tally.screened += usize::from(is_screened);
            tally.rewrites += pipeline.rewrites.len();
            tally.declined += pipeline.declined.iter().flatten().count();
            tally.refused += usize::from(result.is_err());
            let code = if result == Ok(true) { module.to_string() } else { String::new() };
            let record = (&pipeline.rewrites, &pipeline.declined, &pipeline.rejected);
            tally.digest.update(format!("{is_screened} {result:?} {record:?} {code}").as_bytes());
        }
    }
    let mut table = String::from("pass                 screened rewrites declined  refused digest\n");
    for (pass, Tally { screened, rewrites, declined, refused, digest }) in tallies {
        let digest = &digest.finalize().to_hex()[..12];
        _ = writeln!(table, "{pass:<20} {screened:>8} {rewrites:>8} {declined:>8} {refused:>8} {digest}");
    }
    if env::var_os("RLLC_BLESS").is_some() {
        fs::write(RECORD, &table).unwrap();
    }
    let recorded = fs::read_to_string(RECORD).unwrap();
    assert!(table.lines().all(|line| recorded.contains(line)), "the passes now decide thus:\n{table}");
}
