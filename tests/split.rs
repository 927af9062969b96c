//! Modules of several kernels, which rllc compiles in parts.

mod common;

use std::fmt::Write as _;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::Command;

use common::{LLC, RLLC, Sandbox, text};
use rstest::rstest;
use serde_json::Value;

/// It changes nothing unless a MIR pass asks for it.
const NO_REWRITES: &str = "--rllc-passes=ir-waterfall";
const VARIABLES: &str = r#"target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global [64 x i32] undef, align 4
@unused = protected addrspace(1) global i32 7
@even = internal addrspace(4) constant [4 x i32] [i32 2, i32 4, i32 6, i32 8]
@odd = hidden addrspace(4) constant [3 x i32] [i32 1, i32 3, i32 5]
@late = internal addrspace(4) constant [2 x i32] [i32 9, i32 11]
declare i32 @llvm.amdgcn.workitem.id.x()
"#;
const CALLEE: &str = "define internal i32 @callee(i32 %x) noinline {\n  %y = mul i32 %x, %x\n  ret i32 %y\n}\n";

/// A loop of `length` steps from the value `%start`, which `prelude` defines from `%id`.
fn kernel(name: &str, prelude: &str, length: usize) -> String {
    let mut text = format!(
        "define amdgpu_kernel void @{name}(i32 addrspace(1)* %out, i32 %n) {{\nentry:\n  \
         %id = call i32 @llvm.amdgcn.workitem.id.x()\n  {prelude}\n  br label %loop\nloop:\n  \
         %v0 = phi i32 [ %start, %entry ], [ %next, %latch ]\n"
    );
    for step in 0..length {
        let operation = ["mul", "xor", "add", "sub", "xor"][step % 5];
        _ = writeln!(text, "  %v{} = {operation} i32 %v{step}, {}", step + 1, ["%id", "%n", "%v0"][step % 3]);
    }
    text + &format!(
        "  %top = lshr i32 %v{length}, 24\n  %next = xor i32 %top, 1234\n  %is_odd = trunc i32 %next to i1\n  \
         br i1 %is_odd, label %odd, label %latch\nodd:\n  store volatile i32 %next, i32 addrspace(1)* %out\n  \
         br label %latch\nlatch:\n  %again = icmp ult i32 %next, %n\n  br i1 %again, label %loop, label %end\n\
         end:\n  ret void\n}}\n"
    )
}

fn load(variable: &str, length: u32, space: u32) -> String {
    let array = format!("[{length} x i32]");
    format!(
        "%at = getelementptr {array}, {array} addrspace({space})* @{variable}, i32 0, i32 %id\n  \
         %start = load volatile i32, i32 addrspace({space})* %at"
    )
}

/// Twelve kernels, so that the labels of the last ones are longer in the whole than in a part.
fn module(special: &str) -> String {
    let plain = "%start = add i32 %id, 1";
    let preludes =
        [plain.into(), load("late", 2, 4), special.into(), load("lds", 64, 3), load("odd", 3, 4), load("even", 4, 4)];
    let kernels = (0..12).map(|number| kernel(&format!("k{number}"), &preludes[number % 6], 110 + 3 * number));
    VARIABLES.to_owned() + &kernels.collect::<String>()
}

fn kernels_only() -> String {
    module("%start = xor i32 %id, 77")
}

fn with_callee() -> String {
    module("%start = call i32 @callee(i32 %id)") + CALLEE
}

fn compile(sandbox: &Sandbox, line: &str) -> (Vec<u8>, Value) {
    let mut command = sandbox.rllc(&format!("--rllc-report=../report.json {line}"));
    let output = command.env("RLLC_CACHE_DIR", sandbox.path("../cache")).assert().success().get_output().clone();
    assert_eq!(text(&output.stderr), "");
    (output.stdout, serde_json::from_str(&sandbox.read("../report.json")).unwrap())
}

fn assert_split_gives_llcs_output(sandbox: &Sandbox, flags: &str) {
    let expected = sandbox.stock(flags).stdout;
    for transport in ["auto", "mir"] {
        let (output, report) =
            compile(sandbox, &format!("{flags} {NO_REWRITES} --rllc-jobs=3 --rllc-transport={transport}"));
        assert!(report["parts"].as_u64() > Some(1) || transport == "auto" && flags.contains(".bc"), "{report}");
        assert!(output == expected, "{transport}: {}", text(&output));
    }
}

#[rstest]
fn the_joined_output_is_llcs(
    #[values("gfx803", "gfx90a", "gfx1030")] processor: &str,
    #[values("asm", "obj")] format: &str,
) {
    let flags = format!("-mcpu={processor} -filetype={format} in.ll -o -");
    assert_split_gives_llcs_output(&Sandbox::new(&kernels_only()), &flags);
}

#[rstest]
fn callees_keep_their_place(#[values("-O0", "-O3")] level: &str) {
    let exported = CALLEE.replace("internal ", "").replace("@callee", "@exported");
    let module = with_callee().replace("define amdgpu_kernel void @k4", &(exported + "define amdgpu_kernel void @k4"));
    assert_split_gives_llcs_output(&Sandbox::new(&module), &format!("-mcpu=gfx900 {level} in.ll -o -"));
}

#[test]
fn the_labels_of_long_branches_count_through_the_module() {
    // llc takes each line of asm to be as long as the longest instruction.
    let long = format!("call void asm sideeffect \"{}\", \"\"()\n  %again", "s_nop 0\\0A".repeat(20_000));
    let sandbox = Sandbox::new(&kernels_only().replacen("%again =", &format!("{long} ="), 3));
    assert!(text(&sandbox.stock("-mcpu=gfx900 in.ll -o -").stdout).contains(".Lpost_getpc2"));
    assert_split_gives_llcs_output(&sandbox, "-mcpu=gfx900 in.ll -o -");
}

#[rstest]
#[case(kernels_only(), "obj")]
#[case(with_callee(), "asm")]
fn bitcode_is_split_too(#[case] module: String, #[case] format: &str) {
    let sandbox = Sandbox::new(&module.replace("define amdgpu_kernel", "define protected amdgpu_kernel"));
    let assembler = fs::canonicalize(&LLC.path).unwrap().with_file_name("llvm-as");
    assert!(sandbox.command(assembler, "in.ll").status().unwrap().success());
    assert_split_gives_llcs_output(&sandbox, &format!("-mcpu=gfx900 -filetype={format} in.bc -o -"));
}

#[rstest]
fn jobs_cache_and_line_ends_change_nothing(
    #[values("auto", "mir")] transport: &str,
    #[values("asm", "obj")] format: &str,
) {
    let sandbox = Sandbox::new(&kernels_only());
    sandbox.write("crlf.ll", kernels_only().replace('\n', "\r\n"));
    let settings = ["in.ll --rllc-jobs=1", "in.ll --rllc-jobs=2", "crlf.ll --rllc-jobs=8"];
    let results = settings.into_iter().chain(["in.ll --rllc-cache=on"; 2]).map(|setting| {
        let line = format!("-mcpu=gfx803 -filetype={format} --rllc-transport={transport} {setting} -o -");
        let (output, mut report) = compile(&sandbox, &line);
        (report["cache"].take(), (output, report))
    });
    let (uses, results): (Vec<_>, Vec<_>) = results.unzip();
    assert_eq!(uses, ["unused", "unused", "unused", "miss", "hit"]);
    assert!(results[0].1["outcome"] == "rewritten" && results[0].1["parts"].as_u64() > Some(1));
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_second_try_is_the_same_whichever_kernels_share_its_run() {
    let pointer = "<16 x i32> addrspace(1)* %at";
    let loads = (0..5).map(|number| format!("  %v{number} = load volatile <16 x i32>, {pointer}\n"));
    let stores = (0..5).map(|number| format!("  store volatile <16 x i32> %v{number}, {pointer}\n"));
    let body: String = loads.chain(stores).collect();
    let spilling = format!("define amdgpu_kernel void @spilling({pointer}) {{\n{body}  ret void\n}}\n");
    let sandbox = Sandbox::new(&(kernels_only() + &spilling));
    let [one, many] = [1, 8].map(|jobs| compile(&sandbox, &format!("-mcpu=gfx900 in.ll -o - --rllc-jobs={jobs}")));
    assert_eq!(one.1["tuning"][0]["function"], "spilling");
    assert!(one == many);
}

#[rstest]
fn after_an_edit_the_other_kernels_come_from_the_cache(#[values("asm", "obj")] format: &str) {
    let sandbox = Sandbox::new(&kernels_only());
    let line = format!("-mcpu=gfx900 -filetype={format} in.ll -o -");
    let (before, _) = compile(&sandbox, &format!("{line} --rllc-cache=on"));
    sandbox.write("in.ll", kernels_only().replacen("%id, 77", "%id, 78", 1));
    let (after, report) = compile(&sandbox, &format!("{line} --rllc-cache=on"));
    assert_eq!(report["cache"], "partial");
    assert!(after != before && after == compile(&sandbox, &line).0);
}

#[rstest]
#[case::a_warning("-mattr=+unknown", "")]
#[case::an_error_in_the_last_kernel("", "define amdgpu_kernel void @last() {\n  ret i32 0\n}\n")]
fn messages_are_those_of_the_whole_module(#[case] flag: &str, #[case] more: &str) {
    let sandbox = Sandbox::new(&(kernels_only() + more));
    let line = format!("-mcpu=gfx900 {flag} in.ll -o -");
    let expected = sandbox.stock(&line);
    assert!(!expected.stderr.is_empty());
    assert_eq!(sandbox.rllc(&format!("{line} {NO_REWRITES} --rllc-jobs=2")).output().unwrap(), expected);
}

/// The script fails if it finds more runs at work than there are jobs.
#[rstest]
#[case::no_token(0)]
#[case::one_token(1)]
fn a_jobserver_bounds_the_runs_and_gets_its_tokens_back(#[case] tokens: usize) {
    let mut sandbox = Sandbox::new(&kernels_only());
    let llc = LLC.path.display();
    let places = ["../a", "../b"][..=tokens].join(" ");
    sandbox.intercept(&format!(
        "*gfx900*) for place in {places}; do if mkdir $place 2>/dev/null; then \
         '{llc}' \"$@\"; rmdir $place; exit; fi; done; touch ../crowded;;"
    ));
    let fifo = sandbox.path("../fifo");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let mut server = fs::OpenOptions::new().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(&fifo).unwrap();
    server.write_all(&b"+"[..tokens]).unwrap();
    let mut command = sandbox.command(RLLC, &format!("-mcpu=gfx900 in.ll -o out.s {NO_REWRITES} --rllc-jobs=8"));
    command.env_remove("CARGO_MAKEFLAGS").env("MAKEFLAGS", format!("-j2 --jobserver-auth=fifo:{}", fifo.display()));
    assert!(command.status().unwrap().success());
    assert!(!sandbox.path("../crowded").exists());
    assert_eq!(server.read(&mut [0; 8]).unwrap_or(0), tokens);
}
