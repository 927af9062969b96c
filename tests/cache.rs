//! The compile cache, as a user meets it.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use common::{LLC, NEEDS_REPAIR, OPTIMAL, RLLC, Sandbox, text};
use rstest::rstest;
use serde_json::Value;

const LINE: &str = "-mcpu=gfx900 in.ll -o -";

fn cached(sandbox: &Sandbox, program: &str, line: &str) -> Command {
    let mut command = sandbox.command(program, line);
    command.env_remove("RLLC_FLAGS").env("RLLC_CACHE_DIR", sandbox.path("../cache"));
    command
}

fn run(sandbox: &Sandbox, line: &str) -> (Output, Value) {
    let output = cached(sandbox, RLLC, &format!("--rllc-report=../report.json {line}")).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    (output, serde_json::from_str(&sandbox.read("../report.json")).unwrap())
}

fn cache_use(sandbox: &Sandbox, line: &str) -> Value {
    run(sandbox, line).1["cache"].take()
}

fn entries(sandbox: &Sandbox) -> Vec<PathBuf> {
    let buckets = fs::read_dir(sandbox.path("../cache/v1")).into_iter().flatten();
    buckets.flat_map(|bucket| fs::read_dir(bucket.unwrap().path()).unwrap()).map(|it| it.unwrap().path()).collect()
}

#[rstest]
fn off_cold_and_warm_give_the_same(#[values("asm", "obj")] format: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let line = format!("{LINE} -filetype={format} -mattr=+unknown -pass-remarks-output=remarks.yaml");
    let results = [("off", "unused"), ("on", "miss"), ("on", "hit")].map(|(switch, expected)| {
        let (output, mut report) = run(&sandbox, &format!("{line} --rllc-cache={switch}"));
        assert_eq!(report["cache"].take(), expected);
        let remarks = sandbox.read("remarks.yaml");
        fs::remove_file(sandbox.path("remarks.yaml")).unwrap();
        (output, report, remarks)
    });
    let (output, report, remarks) = &results[0];
    assert!(text(&output.stderr).contains("unknown") && report["outcome"] == "rewritten" && !remarks.is_empty());
    assert_eq!([&results[1], &results[2]], [&results[0]; 2]);
}

#[test]
fn whatever_can_change_the_output_is_in_the_key() {
    let sandbox = Sandbox::new(OPTIMAL);
    sandbox.write("other.ll", OPTIMAL);
    sandbox.write("flags", "-O1");
    assert_eq!(cache_use(&sandbox, LINE), "miss");
    assert_eq!(cache_use(&sandbox, "-mcpu=gfx900 in.ll -o out.s --rllc-jobs=3"), "hit");
    for line in ["-mcpu=gfx906 in.ll", "-mcpu=gfx900 other.ll", "in.ll @flags", "in.ll --rllc-disable=sdwa-guard"] {
        assert_eq!([cache_use(&sandbox, line), cache_use(&sandbox, line)], ["miss", "hit"], "{line}");
    }
    sandbox.write("flags", "-O3");
    assert_eq!(cache_use(&sandbox, "in.ll @flags"), "miss");
    sandbox.write("in.ll", NEEDS_REPAIR);
    assert_eq!(cache_use(&sandbox, LINE), "miss");
}

#[rstest]
#[case::timings("-time-passes")]
#[case::a_file_that_llc_may_read("-fs-profile-file=")]
#[case::intermediate_files("--rllc-save-temps=../temps")]
fn a_flag_with_other_effects_bypasses_it(#[case] flag: &str) {
    assert_eq!(cache_use(&Sandbox::new(OPTIMAL), &format!("{LINE} {flag}")), "unused");
}

#[test]
fn an_llc_that_is_a_script_bypasses_it() {
    let mut sandbox = Sandbox::new(OPTIMAL);
    sandbox.intercept("");
    assert_eq!(cache_use(&sandbox, LINE), "unused");
}

#[rstest]
fn a_file_that_inline_asm_includes_is_read_again(#[values("in.ll", "in.bc")] input: &str) {
    let sandbox =
        Sandbox::new(&OPTIMAL.replace("  ret", "  call void asm sideeffect \".include \\22x.s\\22\", \"\"()\n  ret"));
    let assembler = fs::canonicalize(&LLC.path).unwrap().with_file_name("llvm-as");
    assert!(sandbox.command(assembler, "in.ll").status().unwrap().success());
    let objects = ["s_nop 1", "s_nop 2"].map(|included| {
        sandbox.write("x.s", included);
        run(&sandbox, &format!("-mcpu=gfx900 -filetype=obj {input} -o -")).0.stdout
    });
    assert_ne!(objects[0], objects[1]);
}

#[test]
fn a_damaged_or_unusable_cache_only_costs_time() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let (expected, _) = run(&sandbox, LINE);
    let [entry] = entries(&sandbox).try_into().unwrap();
    fs::write(&entry, &fs::read(&entry).unwrap()[..100]).unwrap();
    assert_eq!(run(&sandbox, LINE).0, expected);
    assert_eq!(cache_use(&sandbox, LINE), "hit");

    fs::remove_file(&entry).unwrap();
    fs::set_permissions(entry.parent().unwrap(), fs::Permissions::from_mode(0o500)).unwrap();
    assert_eq!(run(&sandbox, LINE).0, expected);
    fs::remove_dir_all(sandbox.path("../cache")).unwrap();
    sandbox.write("../cache", "not a folder");
    assert_eq!(run(&sandbox, LINE).0, expected);
}

#[test]
fn compiles_that_run_at_once_or_are_killed_leave_it_sound() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let expected = sandbox.compile(LINE);
    let start = |_| cached(&sandbox, RLLC, LINE).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for (number, mut child) in Vec::from_iter((0..32).map(start)).into_iter().enumerate() {
        let is_killed = number % 4 == 1 && child.kill().is_ok();
        let output = child.wait_with_output().unwrap();
        assert!(is_killed || output.stdout == expected && output.stderr.is_empty());
    }
    let (output, report) = run(&sandbox, LINE);
    assert_eq!((output.stdout, report["cache"].as_str()), (expected, Some("hit")));
}

#[test]
fn the_tool_shows_and_clears_it() {
    let sandbox = Sandbox::new(OPTIMAL);
    let tool = |line| text(&cached(&sandbox, env!("CARGO_BIN_EXE_rllc-tool"), line).output().unwrap().stdout);
    assert!(tool("cache").contains("entries  0\n"));
    run(&sandbox, LINE);
    assert!(tool("cache show").contains("entries  1\n"));
    assert!(tool("cache clear").contains("entries  0\n"));
    assert_eq!(cache_use(&sandbox, LINE), "miss");
}
