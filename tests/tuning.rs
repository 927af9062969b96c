//! Which kernels get a second try, and that the choice depends on the kernel alone.

mod common;

use common::{OPTIMAL, Sandbox, text};
use serde_json::Value;

const SPILLS: &str = include_str!("../lit-tests/tuning/invariants.ll");
const WAVES: &str = r#""amdgpu-waves-per-eu"="8""#;
const CALM: &str = "define amdgpu_kernel void @calm(i32 addrspace(1)* %out) #0 {\n  store i32 1, i32 addrspace(1)* %out\n  ret void\n}\n";

fn tuning(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let report = sandbox.report(&format!("-mcpu=gfx900 in.ll -o out {flags}"));
    assert_eq!(report["detours"], Value::Array(Vec::new()));
    report["tuning"].as_array().unwrap().clone()
}

fn choices(kernel: &Value) -> String {
    kernel["trials"].as_array().unwrap().iter().map(|trial| trial["choice"].to_string()).collect()
}

#[test]
fn only_a_kernel_in_distress_is_tried_again_by_default() {
    let sandbox = Sandbox::new(&format!("{SPILLS}{CALM}"));
    let names = |flags| tuning(&sandbox, flags).iter().map(|kernel| kernel["function"].clone()).collect::<Vec<_>>();
    assert_eq!(names(""), ["k"]);
    assert_eq!(names("--rllc-tune"), ["k", "calm"]);
    for flags in
        ["--rllc-tune=off", "--rllc-passes=none --rllc-tune", "--rllc-passes=sdwa-guard", "--rllc-limit=0", "-O0"]
    {
        assert!(names(flags).is_empty(), "{flags}");
    }
}

#[test]
fn the_choice_is_the_same_for_any_format_job_count_and_neighbour() {
    let alone = tuning(&Sandbox::new(SPILLS), "");
    assert_ne!(alone[0]["chosen"], alone[0]["trials"][0]["choice"]);
    let sandbox = Sandbox::new(&format!("{SPILLS}{CALM}"));
    for flags in ["--rllc-jobs=1", "--rllc-jobs=3", "-filetype=obj", "-asm-verbose=false", "--rllc-transport=mir"] {
        assert_eq!(tuning(&sandbox, flags), alone, "{flags}");
    }
}

#[test]
fn a_calm_object_takes_no_further_run_of_llc() {
    let sandbox = Sandbox::new(&SPILLS.replace(WAVES, ""));
    sandbox.compile("-mcpu=gfx900 in.ll -filetype=obj -o out --rllc-save-temps=temps");
    assert!(sandbox.read("temps/commands.sh").lines().all(|run| run.contains("-filetype=obj")));
}

#[test]
fn the_users_attributes_and_flags_stand() {
    let sandbox = Sandbox::new(SPILLS);
    let tried = |flags| choices(&tuning(&sandbox, flags)[0]);
    assert!(tried("--rllc-tune").contains("schedule"));
    assert!(!tried("--rllc-tune").contains("amdgpu-waves-per-eu"));
    assert!(!tried("--rllc-tune -enable-misched=true").contains("sched"));
    assert!(!tried("--rllc-disable=recompute-in-loops").contains("recompute-in-loops"));
    sandbox.write("in.ll", SPILLS.replace(WAVES, r#""amdgpu-sched-strategy"="max-ilp""#));
    assert!(tried("--rllc-tune").contains("amdgpu-waves-per-eu"));
    assert!(!tried("--rllc-tune").contains("sched"));
}

#[test]
fn tries_that_fail_leave_the_first() {
    let mut sandbox = Sandbox::new(SPILLS);
    let first = sandbox.compile("-mcpu=gfx900 in.ll -o - --rllc-tune=off");
    sandbox.intercept("*-start-before=si-shrink*) exit 1;;");
    assert_eq!(text(&sandbox.compile("-mcpu=gfx900 in.ll -o -")), text(&first));
    assert!(tuning(&sandbox, "")[0]["trials"][1]["failure"].is_string());
}

#[test]
fn an_unknown_mode_is_named() {
    let output = Sandbox::new(OPTIMAL).rllc("in.ll --rllc-tune=some").output().unwrap();
    assert!(!output.status.success());
    assert!(text(&output.stderr).contains("off, distressed or all, not 'some'"));
}
