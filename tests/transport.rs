//! A trip through every cut keeps what llc would have written.

mod common;

use std::path::PathBuf;

use common::{LLC, NEEDS_REPAIR, Sandbox, text};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use rstest::rstest;

const ROUND_TRIP: &str = "--rllc-strict --rllc-always-resume --rllc-passes=none";
/// A resumed function with a call may use other registers. That shows in the lines with these words.
const REGISTER_USE: [&str; 10] = [
    "_vcc",
    "gprs:",
    "GPRsForWaves",
    "GPRBlocks",
    "  .sgpr_count",
    "  .vgpr_count",
    "next_free_",
    ".num",
    "Occupancy",
    "exactly",
];

/// Each section that a loader reads and each symbol that it can see, exactly; then each descriptor's launch settings.
fn contents(object: &[u8]) -> Vec<String> {
    let file = ElfFile64::<LittleEndian>::parse(object).unwrap();
    let sections = file.sections().map(|section| (section.name().unwrap(), section.data().unwrap()));
    let sections = sections.filter(|(name, _)| !name.ends_with("tab"));
    let mut lines: Vec<String> = sections.map(|(name, data)| format!("{name} is exactly {data:x?}")).collect();
    for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
        let name = symbol.name().unwrap();
        lines.extend([name.into(), format!("{name} is exactly at {}, {} long", symbol.address(), symbol.size())]);
        if name.ends_with(".kd") {
            let section = file.section_by_index(symbol.section_index().unwrap()).unwrap();
            let descriptor = section.data_range(symbol.address(), symbol.size()).unwrap().unwrap();
            lines.push(format!("{name} has sizes {:x?} and inputs {:x?}", &descriptor[..12], &descriptor[52..]));
        }
    }
    lines
}

/// The lines outside the code, which may spell a preload header as data.
fn without_code(assembly: &[u8]) -> Vec<String> {
    let mut in_code = false;
    let keep = |line: &&str| {
        in_code =
            line.contains("; @") || in_code && !line.starts_with("\t.section") && !line.contains("amd_kernel_code_t");
        !in_code && !line.contains("codeLenInByte")
    };
    text(assembly).lines().filter(keep).map(str::to_owned).collect()
}

fn assert_same(mut ours: Vec<String>, mut stock: Vec<String>, may_differ: &[&str]) {
    for lines in [&mut ours, &mut stock] {
        lines.retain(|line| !may_differ.iter().any(|word| line.contains(word)));
    }
    ours.iter().zip(&stock).for_each(|(ours, stock)| assert_eq!(ours, stock));
    assert_eq!(ours.len(), stock.len());
}

/// A probe's `; ARGS:` lines hold its arguments, `; SINCE:` the first release that can compile it, and `; HAS-CALLS`
/// lets its register counts differ.
#[rstest]
fn the_abi_and_the_code_are_llcs(#[files("tests/probes/*.ll")] probe: PathBuf) {
    let module = std::fs::read_to_string(probe).unwrap();
    let header = |key: &'static str| module.lines().filter_map(move |line| line.strip_prefix(key));
    if header("; SINCE: ").any(|major| LLC.major < major.parse().unwrap()) {
        return;
    }
    let may_differ: &[&str] = if module.contains("\n; HAS-CALLS") { &REGISTER_USE } else { &[] };
    let sandbox = Sandbox::new(&module);
    for arguments in header("; ARGS: ") {
        let both = |kind: &str| {
            let line = format!("{arguments} -filetype={kind} in.ll -o -");
            (sandbox.compile(&format!("{ROUND_TRIP} {line}")), sandbox.stock(&line).stdout)
        };
        let (ours, stock) = both("asm");
        assert_same(without_code(&ours), without_code(&stock), may_differ);
        let (ours, stock) = both("obj");
        assert_same(contents(&ours), contents(&stock), may_differ);
    }
}

#[test]
fn what_mir_cannot_carry_falls_back_with_the_reason() {
    let sandbox = Sandbox::new("define void @0() {\n  ret void\n}\n");
    let line = "-mtriple=amdgcn-- -mcpu=gfx900 in.ll -o -";
    let forced = format!("--rllc-always-resume {line}");
    assert_eq!(sandbox.compile(&forced), sandbox.stock(line).stdout);
    assert!(sandbox.report(&forced)["reason"].as_str().unwrap().contains("no name"));
}

#[rstest]
#[case("finalize-isel", "rewritten")]
#[case("si-peephole-sdwa", "rewritten")]
#[case("phi-node-elimination", "unchanged")]
fn with_start_before_the_stages_still_ahead_run(
    #[case] pass: &str,
    #[case] outcome: &str,
    #[values("mir", "auto")] transport: &str,
) {
    let sandbox = Sandbox::new(NEEDS_REPAIR);
    sandbox.stock(&format!("-mcpu=gfx900 -stop-before={pass} in.ll -o in.mir"));
    let line = format!("--rllc-strict --rllc-transport={transport} -mcpu=gfx900 -start-before={pass} in.mir");
    assert_eq!(sandbox.report(&line)["outcome"], outcome);
}

#[rstest]
#[case("gfx900", "%t = fmul float %x, %y\n  %r = fadd float %t, 10.0")]
#[case("gfx1010", "%r = call float asm \"v_fmaak_f32 $0, $1, $2, 0x41200000\", \"=v,v,v\"(float %x, float %y)")]
fn the_reported_size_is_the_assembled_size(#[case] processor: &str, #[case] code: &str) {
    let attributes = format!(r#""target-cpu"="{processor}" "denormal-fp-math-f32"="preserve-sign,preserve-sign""#);
    let sandbox = Sandbox::new(&format!(
        "define amdgpu_ps float @k(float %x, float %y) {attributes} {{\n  {code}\n  ret float %r\n}}"
    ));
    let assembly = text(&sandbox.compile("-mtriple=amdgcn-- in.ll -o -"));
    assert!(assembly.contains("; codeLenInByte = 8\n"), "{assembly}");
}

#[test]
fn the_prefetch_size_covers_inline_asm() {
    if LLC.major < 21 {
        return;
    }
    let sandbox = Sandbox::new(
        "define amdgpu_kernel void @k() {\n  call void asm sideeffect \".fill 100, 4, 0xbf800000\", \"\"()\n  ret void\n}",
    );
    let line = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 in.ll -o -";
    assert!(text(&sandbox.compile(line)).contains(".amdhsa_inst_pref_size 4\n"));
    let object = sandbox.compile(&format!("-filetype=obj {line}"));
    let file = ElfFile64::<LittleEndian>::parse(&*object).unwrap();
    assert_eq!(file.section_by_name(".rodata").unwrap().data().unwrap()[44] >> 4, 4);
}

#[test]
fn a_repair_at_the_earliest_cut_keeps_stack_slots_shared() {
    let sandbox = Sandbox::new(
        r#"declare void @llvm.lifetime.start.p5i8(i64, i8 addrspace(5)*)
declare void @llvm.lifetime.end.p5i8(i64, i8 addrspace(5)*)
define half @mix(float %x, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %product = fmul float %x, %y
  %narrow = fptrunc float %product to half
  ret half %narrow
}
define amdgpu_kernel void @k(i32 %i) {
  %1 = alloca i8, i32 400, align 4, addrspace(5)
  %2 = alloca i8, i32 400, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5i8(i64 400, i8 addrspace(5)* %1)
  %from = getelementptr i8, i8 addrspace(5)* %1, i32 %i
  %byte = load volatile i8, i8 addrspace(5)* %from
  call void @llvm.lifetime.end.p5i8(i64 400, i8 addrspace(5)* %1)
  call void @llvm.lifetime.start.p5i8(i64 400, i8 addrspace(5)* %2)
  %to = getelementptr i8, i8 addrspace(5)* %2, i32 %i
  store volatile i8 %byte, i8 addrspace(5)* %to
  call void @llvm.lifetime.end.p5i8(i64 400, i8 addrspace(5)* %2)
  ret void
}"#,
    );
    let line = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx906 in.ll -o -";
    let scratch =
        |assembly: &[u8]| text(assembly).lines().rfind(|line| line.contains("ScratchSize")).unwrap().to_owned();
    let ours = sandbox.compile(&format!("--rllc-strict --rllc-transport=mir --rllc-save-temps=temps {line}"));
    let stock = sandbox.stock(line).stdout;
    let needs_repair = text(&stock).contains("v_fma_mixlo_f16");
    assert_eq!(sandbox.read("temps/commands.sh").contains("-start-before=finalize-isel"), needs_repair);
    assert_eq!(scratch(&ours), scratch(&stock));
}
