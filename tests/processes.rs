//! Signals, failures of llc and of the output, and the choice of an llc.

mod common;

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, io, thread};

use common::{LLC, NEEDS_REPAIR, OPTIMAL, RLLC, Sandbox, text};
use libc::{SIGINT, SIGKILL, SIGSEGV, SIGTERM};
use rllc::plugin::Plugin;
use rstest::rstest;

const LINE: &str = "-mcpu=gfx900 -pass-remarks-output=remarks.yaml in.ll";

fn wait_for<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    let mut attempts = (0..6000).map(|_| ready().ok_or_else(|| thread::sleep(Duration::from_millis(10))));
    attempts.find_map(Result::ok).expect("it never happened")
}

/// Starts rllc with an llc that hangs at one step, and returns once it does, with that llc's id.
fn hang_at(sandbox: &mut Sandbox, step: &str) -> (Child, i32) {
    sandbox.intercept(&format!("*{step}*) echo $$ >../hanging; exec sleep 100;;"));
    let transport = if step == "-load" { "--rllc-transport=plugin" } else { "--rllc-always-resume" };
    // A shell starts a background job with SIGINT ignored, which rllc would respect.
    let mut command = sandbox.command("env", "--default-signal=INT");
    let rllc = command.arg(RLLC).arg(transport).args(LINE.split(' ')).spawn().unwrap();
    (rllc, wait_for(|| fs::read_to_string(sandbox.path("../hanging")).ok()?.trim().parse().ok()))
}

fn send(signal: i32, process: i32) -> bool {
    // SAFETY: the process is one that this test started.
    unsafe { libc::kill(process, signal) == 0 }
}

#[rstest]
fn a_signal_leaves_no_file_or_process(
    #[values(SIGINT, SIGTERM)] signal: i32,
    #[values("--version", "stop-before=si-peephole", "stop-before=si-shrink", "start-before=si-shrink", "-load")] step: &str,
) {
    if step == "-load" && Plugin::of_release(&LLC).is_err() {
        return;
    }
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    let (mut rllc, llc) = hang_at(&mut sandbox, step);
    send(signal, rllc.id() as i32);
    assert_eq!(rllc.wait().unwrap().signal(), Some(signal));
    assert!(!send(0, llc), "llc is still there");
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn a_signal_during_delivery_removes_what_was_begun() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    assert!(sandbox.command("mkfifo", "unread").status().unwrap().success());
    let mut rllc = sandbox.command(RLLC, &format!("{LINE} -o unread")).spawn().unwrap();
    wait_for(|| sandbox.path("remarks.yaml").exists().then_some(()));
    send(SIGTERM, rllc.id() as i32);
    assert_eq!(rllc.wait().unwrap().signal(), Some(SIGTERM));
    assert_eq!(sandbox.files(), ["in.ll", "unread"]);
}

#[cfg(target_os = "linux")]
#[test]
fn llc_does_not_outlive_a_killed_rllc() {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    let (mut rllc, llc) = hang_at(&mut sandbox, "stop-before=si-peephole");
    rllc.kill().unwrap();
    assert_eq!(rllc.wait().unwrap().signal(), Some(SIGKILL));
    // Nobody need reap an orphan, so a zombie counts as gone.
    wait_for(|| {
        fs::read_to_string(format!("/proc/{llc}/stat")).map_or(true, |state| state.contains(") Z ")).then_some(())
    });
}

#[rstest]
fn rllc_dies_as_llc_does(#[values(SIGSEGV, SIGKILL)] signal: i32, #[values("in.ll", "- -o in.s")] input: &str) {
    let mut sandbox = Sandbox::new(OPTIMAL);
    sandbox.intercept(&format!("*gfx900*) ulimit -c 0; echo dying >&2; kill -{signal} $$;;"));
    let output = sandbox.rllc(&format!("-mcpu=gfx900 {input}")).write_stdin(OPTIMAL).output().unwrap();
    assert_eq!((output.status.signal(), text(&output.stderr).as_str()), (Some(signal), "dying\n"));
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn a_failed_transport_falls_back_unless_strict() {
    let mut sandbox = Sandbox::new(OPTIMAL);
    sandbox.intercept("*stop-before*) kill -KILL $$;;");
    let line = "-mcpu=gfx900 in.ll -o -";
    assert_eq!(sandbox.compile(line), sandbox.stock(line).stdout);
    let report = sandbox.report(line);
    assert_eq!(report["outcome"], "fell-back");
    assert!(report["reason"].as_str().unwrap().contains("SIGKILL"), "{report}");
    sandbox.rllc(&format!("--rllc-strict {line}")).assert().code(1).stdout("");
}

#[rstest]
#[case::only_the_resume("*start-before*")]
#[case::the_plain_run_too("*start-before*) kill -KILL $$;; *stop-before*) ;; *-o=-*")]
fn a_lost_repair_is_an_error_and_never_wrong_code(#[case] killed: &str) {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.write("in.s", "old");
    sandbox.intercept(&format!("{killed}) kill -KILL $$;;"));
    let output = sandbox.rllc(LINE).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("in.ll: in function high_byte"), "{output:?}");
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn an_llc_that_is_replaced_meanwhile_is_an_error() {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.intercept("*stop-before*) cp \"$0\" ../new; mv ../new \"$0\";;");
    let output = sandbox.rllc(LINE).output().unwrap();
    assert!(text(&output.stderr).contains("llc was replaced during the compile"), "{output:?}");
    assert_eq!((output.status.code(), sandbox.files()), (Some(1), vec!["in.ll".to_owned()]));
}

#[rstest]
fn a_temporary_folder_that_cannot_be_written_stops_only_what_needs_it(#[values("/proc", "absent")] folder: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let output = sandbox.rllc(LINE).env("TMPDIR", folder).output().unwrap();
    assert!(text(&output.stderr).contains("no temporary folder can be made"), "{output:?}");
    assert_eq!((output.status.code(), sandbox.files()), (Some(1), vec!["in.ll".to_owned()]));
    let plain = "-mcpu=gfx900 in.ll -o -";
    sandbox.rllc(plain).env("TMPDIR", folder).assert().success().stdout(sandbox.compile(plain));
}

/// No file can grow past one block, as on a full disk.
#[rstest]
fn a_full_disk_leaves_no_part_of_a_file(#[values(LINE, "-mcpu=gfx900 in.ll")] line: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let mut shell = sandbox.command("sh", "-c");
    let output =
        shell.args(["trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", RLLC]).args(line.split(' ')).output().unwrap();
    assert!(text(&output.stderr).contains("File too large"), "{output:?}");
    assert_eq!((output.status.success(), sandbox.files()), (false, vec!["in.ll".to_owned()]));
}

#[test]
fn a_failed_detour_is_an_error_and_never_wrong_code() {
    let mut sandbox = Sandbox::new(include_str!("cases/movrel-gisel-i64-read-offset.ll"));
    sandbox.intercept("*global-isel=0*) exit 1;;");
    let output = sandbox.rllc("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel in.ll").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("in.ll: in function k: GlobalISel"), "{output:?}");
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn a_crash_of_the_sdwa_peephole_is_avoided_and_reported() {
    let mut sandbox = Sandbox::new(OPTIMAL);
    sandbox.intercept("*peephole=0*) ;; *gfx900*) echo \"Running pass 'SI Peephole SDWA'\" >&2; exit 1;;");
    let report = sandbox.report("-mcpu=gfx900 in.ll");
    assert!(report["detours"][0].as_str().unwrap().ends_with("-amdgpu-sdwa-peephole=0"), "{report}");
    assert_eq!(sandbox.files(), ["in.ll", "in.s"]);
}

#[test]
fn a_closed_pipe_ends_rllc_as_it_ends_llc() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let status = |program: &std::path::Path| {
        // Another test's child may hold the reading end for a moment, so that a write succeeds.
        wait_for(|| {
            let (_, unread) = io::pipe().unwrap();
            _ = fs::remove_file(sandbox.path("remarks.yaml"));
            let mut command = sandbox.command(program, &format!("{LINE} -o -"));
            Some(command.stdout(unread).stderr(Stdio::null()).status().unwrap()).filter(|status| !status.success())
        })
    };
    assert_eq!(status(&LLC.path), status(RLLC.as_ref()));
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[rstest]
#[case("-mcpu=gfx900 in.ll -o absent/out.s", "No such file or directory")]
#[cfg_attr(target_os = "linux", case(&format!("{LINE} -o /dev/full"), "No space left on device"))]
fn an_unwritable_output_leaves_no_file(#[case] line: &str, #[case] message: &str) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    let output = sandbox.rllc(line).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains(message), "{output:?}");
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[rstest]
#[case::too_old(13, "")]
#[case::fails_the_self_test(99, "*start-before*) exit 1;;")]
fn an_unsupported_llc_is_run_unchanged_with_one_warning(#[case] major: u32, #[case] fault: &str) {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.intercept(&format!("--version) echo 'LLVM version {major}.0.0git'; exit;; {fault}"));
    let line = "-mcpu=gfx900 in.ll -o -";
    let output = sandbox.rllc(line).output().unwrap();
    assert_eq!(output.stdout, sandbox.stock(line).stdout);
    assert_eq!(text(&output.stderr).matches(&format!("is LLVM {major}")).count(), 1, "{output:?}");
    sandbox.rllc(&format!("--rllc-strict {line}")).assert().code(1);
}

#[test]
fn a_newer_llc_is_used_if_it_behaves_as_the_newest_known() {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.intercept("--version) echo 'LLVM version 99.0.0git'; exit;;");
    let expected = if LLC.major >= 22 { "rewritten" } else { "passed-through" };
    assert_eq!(sandbox.report(LINE)["outcome"], expected);
}

#[test]
fn rllc_never_takes_itself_for_llc() {
    let mut sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.intercept(&format!("*) exec '{RLLC}' \"$@\";;"));
    for llc in [RLLC.as_ref(), sandbox.llc.as_path()] {
        let output = sandbox.rllc(LINE).env("RLLC_LLC", llc).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).contains("LLVM's llc"), "{output:?}");
    }
}

#[test]
fn installed_as_llc_it_finds_the_real_one() {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    for name in ["llc", "llc-22"] {
        std::os::unix::fs::symlink(RLLC, sandbox.path(name)).unwrap();
    }
    let real = LLC.path.canonicalize().unwrap();
    let folders = std::env::join_paths([sandbox.path("").as_path(), real.parent().unwrap()]).unwrap();
    let mut command = sandbox.command(sandbox.path("llc"), "-mcpu=gfx900 in.ll");
    assert!(command.env_remove("RLLC_LLC").env("PATH", folders).status().unwrap().success());
    assert!(sandbox.read("in.s").contains("high_byte:"));
}
