//! rllc takes llc's command line, and its own flags.

mod common;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use common::{LLC, NEEDS_REPAIR, OPTIMAL, Sandbox, text};
use rstest::rstest;

const PLAINEST: &str = "-mcpu=gfx900 in.ll -o -";

#[test]
fn a_module_with_nothing_to_rewrite_gets_llcs_bytes() {
    let sandbox = Sandbox::new(OPTIMAL);
    for line in [PLAINEST, "-mcpu=gfx1100 -filetype=obj in.ll -o -"] {
        assert_eq!(sandbox.compile(line), sandbox.stock(line).stdout);
        assert_eq!(sandbox.report(line)["outcome"], "unchanged");
    }
}

#[rstest]
#[case("--mcpu gfx900 -O 2 --o=- in.ll")]
#[case("-mcpu=gfx900 -mattr= -O2 -o - -- in.ll")]
#[case("@outer.rsp")]
#[case("-mcpu=gfx900")]
#[case("-mcpu=gfx900 /dev/stdin -o -")]
#[case("-mcpu=gfx900 crlf.ll -o -")]
#[case("-mcpu=gfx900 -mtriple amdgcn-amd-amdhsa bare.ll -o -")]
#[case("-mcpu=gfx900 -simplify-mir in.ll -o -")]
fn every_spelling_is_rewritten_alike(#[case] line: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.write("outer.rsp", "'-mcpu=gfx900' @inner.rsp\r\n");
    sandbox.write("inner.rsp", "in.ll -o -");
    sandbox.write("crlf.ll", NEEDS_REPAIR.replace('\n', "\r\n"));
    sandbox.write("bare.ll", NEEDS_REPAIR.split_once('\n').unwrap().1);
    let expected = sandbox.compile(PLAINEST);
    assert_ne!(expected, sandbox.stock(PLAINEST).stdout);
    sandbox.rllc(line).write_stdin(NEEDS_REPAIR).assert().success().stdout(text(&expected));
}

#[test]
fn bitcode_gives_the_code_of_text() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let assembler = LLC.path.canonicalize().unwrap().with_file_name("llvm-as");
    assert!(sandbox.command(assembler, "in.ll").status().unwrap().success());
    assert_eq!(sandbox.compile("-mcpu=gfx900 in.bc -o -"), sandbox.compile(PLAINEST));
}

#[test]
fn the_output_is_named_after_the_input() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.write("in.txt", NEEDS_REPAIR);
    std::fs::write(sandbox.path(OsStr::from_bytes(b"k\xff.ll")), NEEDS_REPAIR).unwrap();
    sandbox.compile("-mcpu=gfx900 -filetype=obj in.ll");
    sandbox.compile("-mcpu=gfx900 in.txt");
    sandbox.rllc("-mcpu=gfx900").arg(OsStr::from_bytes(b"k\xff.ll")).assert().success();
    assert_eq!(sandbox.files(), ["in.ll", "in.o", "in.txt", "in.txt.s", "k\u{fffd}.ll", "k\u{fffd}.s"]);
}

#[rstest]
#[case("-version")]
#[case("-mcpu=gfx900 -stop-after=finalize-isel in.ll -o -")]
#[case("-mcpu=gfx900 -print-after=finalize-isel in.ll -o -")]
#[case("-mtriple=r600 -mcpu=cypress -filetype=null in.ll")]
#[case("-mcpu=gfx900 in.ll in.ll")]
#[case("-mcpu=gfx900 absent.ll")]
#[case("-mcpu=gfx900 in.ll -o - --rllc-passes=none")]
fn some_calls_go_straight_to_llc(#[case] line: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let (ours, stock) = (sandbox.rllc(line).output().unwrap(), sandbox.stock(&line.replace("--rllc-passes=none", "")));
    assert_eq!((ours.status, ours.stdout), (stock.status, stock.stdout));
    assert_eq!(sandbox.report(line)["outcome"], "passed-through");
}

#[test]
fn a_parse_error_is_llcs_and_keeps_the_old_output() {
    let sandbox = Sandbox::new(&NEEDS_REPAIR.replace("add i32", "add i33"));
    sandbox.write("in.s", "old");
    let line = "-mcpu=gfx900 in.ll";
    sandbox.rllc(line).assert().code(1).stderr(text(&sandbox.stock(line).stderr));
    assert_eq!(sandbox.read("in.s"), "old");
}

#[rstest]
#[case("-", "<stdin>:5:")]
#[case("/dev/stdin", "/dev/stdin:5:")]
fn an_error_in_a_pipe_names_the_users_input(#[case] input: &str, #[case] place: &str) {
    let sandbox = Sandbox::new("");
    let mut command = sandbox.rllc(&format!("-mcpu=gfx900 {input} -o out.s"));
    let output = command.write_stdin(NEEDS_REPAIR.replace("add i32", "add i33")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains(place), "{output:?}");
}

#[test]
fn warnings_and_side_files_appear_as_from_one_run() {
    let sandbox = Sandbox::new(&format!("{NEEDS_REPAIR}define void @second() {{ ret void }}"));
    let remarked = || {
        Vec::from_iter(
            sandbox.read("remarks.yaml").lines().filter(|line| line.starts_with("Function:")).map(str::to_owned),
        )
    };
    let line = "-mcpu=gfx900 -mattr=+no-such-feature -pass-remarks-output=remarks.yaml -time-trace in.ll";
    let stock = sandbox.stock(line);
    let (files, remarks) = (sandbox.files(), remarked());
    files.iter().filter(|name| *name != "in.ll").for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    sandbox.rllc(line).assert().success().stderr(text(&stock.stderr));
    assert_eq!(sandbox.files(), files);
    assert_eq!(remarked(), remarks);
}

#[rstest]
#[case("--rllc-disable=all")]
#[case("--rllc-limit=0")]
#[case("--rllc-passes=sdwa-guard --rllc-disable sdwa-guard")]
fn rewrites_can_be_turned_off(#[case] flags: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let stock = sandbox.stock(PLAINEST).stdout;
    assert_eq!(sandbox.compile(&format!("{flags} {PLAINEST}")), stock);
    sandbox.rllc(PLAINEST).env("RLLC_FLAGS", flags).assert().success().stdout(text(&stock));
}

#[rstest]
#[case("--rllc-fast", "unknown flag --rllc-fast")]
#[case("--rllc-passes=sdwa", "unknown pass 'sdwa'")]
#[case("--rllc-limit=-1", "not '-1'")]
#[case("--rllc-strict=0", "takes no value")]
#[case("--rllc-report", "needs a value")]
#[case("--rllc-report=absent/report.json", "absent/report.json")]
fn a_bad_flag_is_named_and_nothing_is_written(#[case] flag: &str, #[case] message: &str) {
    let sandbox = Sandbox::new(OPTIMAL);
    let output = sandbox.rllc(&format!("-mcpu=gfx900 in.ll {flag}")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains(message), "{output:?}");
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn help_lists_every_pass() {
    let help = text(&Sandbox::new("").compile("--rllc-help"));
    assert!(rllc::passes::all().all(|pass| help.contains(pass.name)), "{help}");
}

#[test]
fn the_report_names_each_rewrite() {
    let report = Sandbox::new(NEEDS_REPAIR).report(&format!("--rllc-passes=sdwa-guard {PLAINEST}"));
    assert_eq!(report["outcome"], "rewritten");
    assert_eq!(report["rewrites"][0]["function"], "high_byte");
    assert_eq!(report["rewrites"][0]["repair"], true);
}

#[test]
fn saved_commands_can_be_run_again() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let output =
        sandbox.compile(&format!("--rllc-save-temps=it's --rllc-always-resume --rllc-passes=sdwa-guard {PLAINEST}"));
    std::fs::remove_file(sandbox.path("it's/3-resume.out")).unwrap();
    assert!(sandbox.command("sh", "-e it's/commands.sh").status().unwrap().success());
    assert_eq!(sandbox.read("it's/3-resume.out"), text(&output));
}

#[test]
fn the_saved_folder_replays_the_compile_after_a_move() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let line = "--rllc-save-temps saved --rllc-passes sdwa-guard -mcpu=gfx900 -filetype=obj -o -";
    let output = sandbox.rllc(line).write_stdin(NEEDS_REPAIR).output().unwrap().stdout;
    std::fs::rename(sandbox.path("saved"), sandbox.path("moved")).unwrap();
    assert!(sandbox.command("sh", "moved/replay.sh").env("RLLC", common::RLLC).status().unwrap().success());
    assert_eq!(std::fs::read(sandbox.path("moved/replayed")).unwrap(), output);
    assert!(sandbox.read("moved/report.json").contains("sdwa-guard"));
    assert!(sandbox.read("moved/replay.sh").contains("--rllc-passes=sdwa-guard"));
}

#[rstest]
#[case("huge.ll", "larger than the limit of 1024 MiB")]
#[case("deep.ll", "deep.ll: line 2: brackets are nested more deeply than the limit of 1000")]
#[case("@/dev/zero", "response files are larger than the limit")]
#[case("@0", "more response files are named than the limit")]
fn input_past_a_limit_is_refused(#[case] input: &str, #[case] message: &str) {
    let sandbox = Sandbox::new(OPTIMAL);
    std::fs::File::create(sandbox.path("huge.ll")).unwrap().set_len(rllc::limits::INPUT_BYTES + 1).unwrap();
    sandbox.write("deep.ll", format!("\n@a = external global {}i8{}", "[1 x ".repeat(1001), "]".repeat(1001)));
    (0..60).for_each(|number| sandbox.write(&number.to_string(), format!("@{0} @{0}", number + 1)));
    let output = sandbox.rllc(&format!("-mtriple=amdgcn-- {input} -o out.s")).output().unwrap();
    assert!(text(&output.stderr).contains(message), "{output:?}");
    assert_eq!((output.status.code(), sandbox.path("out.s").exists()), (Some(1), false));
}

#[test]
fn nesting_at_the_limit_compiles_and_text_does_not_count() {
    let (open, close) = ("[1 x ".repeat(1000), "]".repeat(1000));
    let sandbox =
        Sandbox::new(&format!("{OPTIMAL}; {open}\n@\"{open}\" = external addrspace(1) global {open}i8{close}"));
    assert!(text(&sandbox.compile("in.ll -o -")).contains("twice:"));
}

#[test]
fn one_pass_runs_from_mir_to_mir() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.stock("-mcpu=gfx900 -stop-before=si-peephole-sdwa in.ll -o in.mir");
    let before = sandbox.read("in.mir");
    assert_ne!(text(&sandbox.compile("--rllc-run-pass=sdwa-guard in.mir")), before);
    assert_eq!(text(&sandbox.compile("--rllc-run-pass=sdwa-guard --rllc-limit=0 in.mir")), before);
}
