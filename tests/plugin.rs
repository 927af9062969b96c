//! The plugin gives llc's bytes where nothing is rewritten, and the MIR transport's rewrites elsewhere.

mod common;

use std::path::PathBuf;

use common::{LLC, NEEDS_REPAIR, Sandbox, text};
use rllc::plugin::Plugin;
use rstest::rstest;
use serde_json::Value;

const PLUGIN: &str = "--rllc-strict --rllc-transport=plugin";
const EVERY_CUT: &str = "--rllc-strict --rllc-transport=mir --rllc-always-resume";
const PLAINEST: &str = "-mcpu=gfx900 in.ll -o -";

/// `None` where the plugin is not built, or not for the llc under test.
fn sandbox(module: &str) -> Option<Sandbox> {
    Plugin::of_release(&LLC).ok().filter(|plugin| plugin.is_sure_to_fit(&LLC.path)).map(|_| Sandbox::new(module))
}

fn argument_lines(module: &str) -> impl Iterator<Item = &str> {
    module.lines().filter_map(|line| line.strip_prefix("; ARGS: "))
}

/// Gives the report of the plugin's run.
fn assert_same_rewrites(sandbox: &Sandbox, line: &str) -> Value {
    let [plugin, mir] = [PLUGIN, EVERY_CUT].map(|transport| sandbox.report(&format!("{transport} {line}")));
    assert_eq!(plugin["transport"], "plugin");
    assert_eq!(plugin["rewrites"], mir["rewrites"], "{line}");
    assert_eq!(plugin["outcome"], mir["outcome"], "{line}");
    plugin
}

#[rstest]
fn without_a_rewrite_the_bytes_are_llcs(#[files("tests/probes/*.ll")] probe: PathBuf) {
    let module = std::fs::read_to_string(probe).unwrap();
    let Some(sandbox) = sandbox(&module) else { return };
    for (arguments, kind) in argument_lines(&module).flat_map(|line| [(line, "asm"), (line, "obj")]) {
        let line = format!("{arguments} -filetype={kind} in.ll -o -");
        let ours = sandbox.compile(&format!("{PLUGIN} --rllc-always-resume --rllc-passes=none {line}"));
        assert!(ours == sandbox.stock(&line).stdout, "{line}");
    }
}

#[rstest]
fn both_transports_make_the_same_rewrites(#[files("tests/cases/*.ll")] case: PathBuf) {
    let module = std::fs::read_to_string(case).unwrap();
    let Some(sandbox) = sandbox(&module) else { return };
    for arguments in argument_lines(&module) {
        assert_same_rewrites(&sandbox, &format!("{arguments} in.ll -o -"));
    }
}

/// The waterfall loop splits a block inside a loop, whose analyses llc goes on to use.
#[rstest]
fn new_blocks_are_valid_in_every_pipeline(
    #[values("-O0", "-O1", "-O2", "-O1 -amdgpu-sdwa-peephole", "-amdgpu-sdwa-peephole=0")] flags: &str,
) {
    let Some(sandbox) = sandbox(
        r#"target triple = "amdgcn-amd-amdhsa"
declare i32 @step(i32 inreg)
define i32 @walk(i32 %start, i32 inreg %end) {
entry:
  br label %loop
loop:
  %at = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = call i32 @step(i32 inreg %at)
  %more = icmp ult i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}"#,
    ) else {
        return;
    };
    let line = format!("{flags} {PLAINEST}");
    assert!(assert_same_rewrites(&sandbox, &line)["rewrites"].to_string().contains("waterfall"));
    let checks = "-verify-machineinstrs -verify-machine-dom-info";
    assert!(text(&sandbox.compile(&format!("{PLUGIN} {checks} {line}"))).contains("s_and_saveexec_b64"));
}

#[test]
fn a_pass_sees_the_attributes_of_a_call() {
    let Some(sandbox) = sandbox(
        r#"target triple = "amdgcn-amd-amdhsa"
define void @caller(ptr inreg %callee, i32 %x) {
  call void %callee(i32 inreg %x) convergent
  ret void
}"#,
    ) else {
        return;
    };
    let report = sandbox.report(&format!("{PLUGIN} {PLAINEST}"));
    assert!(report["reason"].as_str().unwrap().contains("in function caller: an inreg argument"), "{report}");
    assert!(report["reason"].as_str().unwrap().contains("the call is convergent"), "{report}");
}

#[test]
fn new_instructions_keep_their_source_lines() {
    let Some(sandbox) = sandbox(
        r#"target triple = "amdgcn-amd-amdhsa"
define i32 @f(i32 %x) !dbg !3 {
  %top = lshr i32 %x, 24, !dbg !4
    #dbg_value(i32 %top, !6, !DIExpression(), !4)
  %product = mul i32 %top, 5, !dbg !5
  ret i32 %product
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0)
!4 = !DILocation(line: 7, scope: !3)
!5 = !DILocation(line: 9, scope: !3)
!6 = !DILocalVariable(name: "top", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
"#,
    ) else {
        return;
    };
    let [plugin, mir] = [PLUGIN, EVERY_CUT].map(|transport| text(&sandbox.compile(&format!("{transport} {PLAINEST}"))));
    assert!(plugin.contains("; a.c:9\n\tv_mul_u32_u24_sdwa"), "{plugin}");
    assert_eq!(plugin, mir);
}

/// `late` is compiled first, but its rewrite is of a later stage than those of the other functions.
#[test]
fn the_limit_counts_stage_by_stage() {
    let Some(sandbox) = sandbox(&format!(
        r#"target triple = "amdgcn-amd-amdhsa"
define i32 @late(i32 %x, i32 %y) {{
  %top = lshr i32 %x, 24
  %product = mul i32 %top, 5
  ret i32 %product
}}
define void @early(i32 %x) {{
  call void @callee(i32 inreg 7)
  ret void
}}
declare void @callee(i32 inreg)
{}"#,
        NEEDS_REPAIR.split_once('\n').unwrap().1
    )) else {
        return;
    };
    let all = assert_same_rewrites(&sandbox, PLAINEST)["rewrites"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(all.iter().map(|rewrite| &rewrite["function"])), ["early", "high_byte", "late"]);
    for limit in 0..all.len() {
        let report = assert_same_rewrites(&sandbox, &format!("--rllc-limit={limit} {PLAINEST}"));
        assert_eq!(report["rewrites"].as_array().unwrap(), &all[..limit]);
    }
}

#[rstest]
#[case("@0")]
#[case(r#"@"a \22b\22\FF""#)]
fn a_function_with_an_odd_name_is_repaired(#[case] name: &str) {
    let Some(sandbox) = sandbox(&NEEDS_REPAIR.replace("@high_byte", name)) else { return };
    assert_eq!(sandbox.report(&format!("{PLUGIN} {PLAINEST}"))["rewrites"][0]["pass"], "sdwa-guard");
}

#[test]
fn by_default_llc_runs_once_and_needs_no_folder() {
    let Some(sandbox) = sandbox(NEEDS_REPAIR) else { return };
    let mut command = sandbox.rllc(&format!("--rllc-save-temps=temps --rllc-report=report {PLAINEST}"));
    command.env("RLLC_CACHE_DIR", "in.ll/none").env("TMPDIR", "in.ll/none").assert().success().stderr("");
    assert!(sandbox.read("report").contains(r#""transport": "plugin""#));
    assert_eq!(sandbox.read("temps/commands.sh").lines().count(), 1);
}

#[test]
fn a_script_gets_the_plugin_only_on_request() {
    let Some(mut sandbox) = sandbox(NEEDS_REPAIR) else { return };
    sandbox.intercept("");
    assert_eq!(sandbox.report(PLAINEST)["transport"], "mir");
    assert_eq!(sandbox.report(&format!("{PLUGIN} {PLAINEST}"))["transport"], "plugin");
}

#[rstest]
#[case::it_fails("exit 1")]
#[case::it_is_not_loaded("exit 0")]
fn the_mir_transport_repairs_what_the_plugin_could_not(#[case] action: &str) {
    let Some(mut sandbox) = sandbox(NEEDS_REPAIR) else { return };
    sandbox.intercept(&format!("*-rllc-socket*) {action};;"));
    let report = sandbox.report(&format!("--rllc-transport=plugin {PLAINEST}"));
    assert_eq!((&report["transport"], &report["outcome"]), (&"mir".into(), &"rewritten".into()));
    sandbox.rllc(&format!("{PLUGIN} {PLAINEST}")).assert().code(1).stdout("");
}

#[test]
fn asking_for_the_plugin_of_another_release_is_an_error() {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.intercept("--version) echo LLVM version 19.1.7; exit;;");
    let refusal = sandbox.rllc(&format!("--rllc-transport=plugin {PLAINEST}")).assert().code(1);
    assert!(text(&refusal.get_output().stderr).contains("--rllc-transport=plugin cannot be used: "));
}
