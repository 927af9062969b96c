//! Passes that a program adds to rllc, among them wrong ones, on both transports.

mod common;

use common::{LLC, OPTIMAL, Sandbox};
use rllc::analysis::Edit;
use rllc::driver::{self, Ending};
use rllc::passes::{self, Context, Outcome, Pass};
use rllc::plugin::Plugin;
use rllc::target::opcodes;
use rstest::rstest;
use serde_json::Value;

static OWN: [Pass; 4] = [
    Pass::optimization("right", "", |cx| replace_shift(cx, "V_ADD_U32_e32", false)),
    Pass::optimization("wrong", "", |cx| replace_shift(cx, "V_OR_B32_e32", false)),
    Pass::optimization("illegal", "", |cx| replace_shift(cx, "V_MUL_U32_U24_e32", true)),
    Pass { screen: |_| panic!(), ..Pass::optimization("panics", "", |_| panic!()) },
];

fn replace_shift(cx: &mut Context, opcode: &str, has_constant: bool) -> Outcome {
    cx.rewrite_each(|cx, id| {
        let value = cx[id].arguments().get(1).filter(|_| cx[id].name().starts_with("V_LSHLREV"))?;
        let second = if has_constant { 2.into() } else { value.clone() };
        Some(Edit::new(cx, "doubled").replacing(id, opcodes::vector(cx[id].result()?, opcode, [value.clone(), second])))
    });
    Ok(())
}

/// The output if there is one, and the report.
fn compile(transport: &str, flags: &str) -> Option<(Option<String>, Value)> {
    Plugin::of_release(&LLC).ok().map(drop).or((transport == "mir").then_some(()))?;
    passes::register(&OWN);
    let sandbox = Sandbox::new(&OPTIMAL.replace("add i32 %x, %x", "shl i32 %x, 1"));
    let line = format!("-mcpu=gfx900 --rllc-cache=off --rllc-transport={transport} {flags} --rllc-report");
    let paths = [sandbox.path("../report"), sandbox.path("in.ll")];
    let Ending::Status(status) =
        driver::run(line.split_whitespace().map(Into::into).chain(paths.map(Into::into)).collect())
    else {
        panic!("it ended by a signal");
    };
    assert_eq!(sandbox.files(), &["in.ll", "in.s"][..if status == 0 { 2 } else { 1 }]);
    Some(((status == 0).then(|| sandbox.read("in.s")), serde_json::from_str(&sandbox.read("../report")).unwrap()))
}

#[rstest]
fn a_right_pass_is_proved_and_reported(#[values("mir", "plugin")] transport: &str) {
    let Some((output, report)) = compile(transport, "--rllc-passes=right --rllc-verify --rllc-strict") else { return };
    assert!(output.unwrap().contains("v_add_u32_e32 v0, v0, v0"));
    assert_eq!((&report["rewrites"][0]["pass"], &report["rewrites"][0]["check"]), (&"right".into(), &"proved".into()));
}

#[rstest]
#[case("--rllc-passes=wrong --rllc-verify", "can change")]
#[case("--rllc-passes=illegal", "second source")]
fn a_bad_rewrite_is_left_out_or_an_error(
    #[case] flags: &str,
    #[case] fault: &str,
    #[values("mir", "plugin")] transport: &str,
) {
    let Some((output, report)) = compile(transport, flags) else { return };
    assert!(output.unwrap().contains("v_lshlrev_b32"));
    assert!(report["detours"][0].as_str().unwrap().contains(fault), "{report}");
    let (output, report) = compile(transport, &format!("--rllc-strict {flags}")).unwrap();
    assert!(output.is_none() && report["reason"].as_str().unwrap().contains(fault), "{report}");
}

#[rstest]
fn a_panic_is_an_error_that_names_the_pass_and_the_function(#[values("mir", "plugin")] transport: &str) {
    let Some((output, report)) = compile(transport, "--rllc-passes=panics") else { return };
    let reason = report["reason"].as_str().unwrap();
    assert!(output.is_none() && reason.contains("in function twice") && reason.contains("disable=panics"), "{report}");
}
