//! Pins down what each pass decides on a fixed set of generated functions, so that no condition changes unnoticed.
//!
//! This does not show that a decision is right; the checker and the cases do. After a change that is meant, run it
//! with `RLLC_BLESS=1`, and see that only the lines of the passes concerned differ. `RLLC_ONLY_PASS` picks one.

use std::{env, fs};

use rllc::mir::Module;
use rllc::passes::{self, Pass, Pipeline};

use crate::targets::programs;

const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/decisions.txt");
/// After each of these numbers of functions there is a table, so that most changes show at once.
const PROGRAMS: [u32; 3] = [300, 1500, 6000];

#[derive(Default)]
struct Tally {
    screened: usize,
    rewrites: usize,
    declined: usize,
    refused: usize,
    digest: blake3::Hasher,
}

impl Tally {
    fn add(&mut self, pass: &'static Pass, mut pipeline: Pipeline, mut module: Module) {
        (pipeline.passes, pipeline.declined) = (vec![pass], Some(Vec::new()));
        let is_screened = pipeline.wants(pass.stage, &mut module);
        let result = pipeline.run(pass.stage, &mut module);
        self.screened += usize::from(is_screened);
        self.rewrites += pipeline.rewrites.len();
        self.declined += pipeline.declined.iter().flatten().count();
        self.refused += usize::from(result.is_err());
        let code = if result == Ok(true) { module.to_string() } else { String::new() };
        let record = (&pipeline.rewrites, &pipeline.declined, &pipeline.rejected);
        self.digest.update(format!("{is_screened} {result:?} {record:?} {code}").as_bytes());
    }
}

#[test]
fn each_pass_decides_as_recorded() {
    let (only, is_blessing) = (env::var("RLLC_ONLY_PASS").ok(), env::var_os("RLLC_BLESS").is_some());
    let chosen = passes::all().filter(|pass| only.as_ref().is_none_or(|only| only == pass.name));
    let mut tallies: Vec<_> = chosen.map(|pass| (pass, Tally::default())).collect();
    let recorded = fs::read_to_string(RECORD).unwrap();
    let mut table = String::from("functions pass                 screened rewrites declined  refused digest\n");
    for count in 1..=PROGRAMS[2] {
        let mut choices = [0; 2000];
        blake3::Hasher::new().update(&count.to_le_bytes()).finalize_xof().fill(&mut choices);
        let (pipeline, module) = programs::generate(&choices).pipeline();
        tallies.iter_mut().for_each(|(pass, tally)| tally.add(pass, pipeline.clone(), module.clone()));
        for (pass, tally) in tallies.iter().filter(|_| PROGRAMS.contains(&count)) {
            let (name, Tally { screened, rewrites, declined, refused, digest }) = (pass.name, tally);
            let digest = &digest.finalize().to_hex()[..12];
            let line =
                format!("{count:>9} {name:<20} {screened:>8} {rewrites:>8} {declined:>8} {refused:>8} {digest}\n");
            assert!(is_blessing || recorded.contains(&line), "a pass now decides otherwise:\n{line}");
            table += &line;
        }
    }
    if is_blessing {
        fs::write(RECORD, table).unwrap();
    }
}
