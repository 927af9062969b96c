//! `rllc-tool doctor`, against what the cases say of each release.

mod common;

use std::fs;

use common::{LLC, Sandbox, text};

const TOOL: &str = env!("CARGO_BIN_EXE_rllc-tool");

fn is_seen_on(case: &str, release: u32) -> bool {
    let module = fs::read_to_string(format!("{}/tests/cases/{case}.ll", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let spans = module.lines().find_map(|line| line.strip_prefix("; SEEN-ON: ")).unwrap();
    spans.split([',', ' ']).filter(|span| !span.is_empty()).any(|span| {
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        (first.parse().unwrap()..=last.parse().unwrap()).contains(&release)
    })
}

#[test]
fn a_repair_is_reported_for_just_the_defects_of_this_release() {
    let sandbox = Sandbox::new("");
    let output = sandbox.command(TOOL, "doctor").output().unwrap();
    let printed = text(&output.stdout);
    assert!(output.status.success() && printed.contains("(named by RLLC_LLC)"), "{printed}");
    let (_, probes) = printed.split_once("a probe for each:\n").unwrap();
    assert!(probes.contains("repaired by"));
    for row in probes.lines() {
        let case = row.split_whitespace().next().unwrap();
        assert_eq!(row.contains("repaired by"), is_seen_on(case, LLC.major), "{row}");
    }
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn an_llc_that_cannot_compile_is_a_problem_with_a_remedy() {
    let mut sandbox = Sandbox::new("");
    sandbox.intercept("*-mcpu*) echo 'no such target' >&2; exit 1;;");
    let output = sandbox.command(TOOL, "doctor").output().unwrap();
    let printed = text(&output.stdout);
    assert_eq!(output.status.code(), Some(1));
    assert!(printed.contains("no such target") && printed.contains("Remedy: check that this llc has"), "{printed}");
}
