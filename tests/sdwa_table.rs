//! Every operation that rllc turns into SDWA is one that llc can print and encode.

mod common;

use std::fmt::Write;

use common::{LLC, Sandbox, text};
use rllc::target::alu::Alu;
use rllc::target::{Generation, Release, Target};
use rstest::rstest;

/// A function in which each operation reads the high word of a register, and a constant if it has two sources.
fn module(target: &Target) -> (String, usize) {
    let (mut body, mut count) = (String::from("    %0:vgpr_32 = COPY $vgpr0\n"), 0);
    let mask = if target.is_wave32() { "sreg_32" } else { "sreg_64" };
    let is_gfx8 = target.generation == Generation::Gfx8;
    for (operation, signature) in Alu::operations() {
        let is_absent = match operation {
            "V_XNOR_B32" => target.generation < Generation::Gfx10,
            "V_CVT_NORM_I16_F16" | "V_CVT_NORM_U16_F16" | "V_ADD_U32" | "V_SUB_U32" | "V_SUBREV_U32" => is_gfx8,
            _ => operation == "V_CNDMASK_B32" || is_gfx8 && signature.result.is_none(),
        };
        if is_absent || target.generation > signature.last_generation {
            continue;
        }
        count += 1;
        let (high, result) = (format!("%high{count}"), format!("%result{count}"));
        let instruction = match (signature.result, signature.source_count) {
            (None, _) if signature.source.is_float() => format!("{mask} = {operation}_e64 0, 3, 0, {high}, 0"),
            (None, _) => format!("{mask} = {operation}_e64 3, {high}"),
            (_, 1) => format!("vgpr_32 = {operation}_e32 {high}"),
            _ => format!("vgpr_32 = {operation}_e32 {}, {high}", count % 4),
        };
        writeln!(body, "    {high}:vgpr_32 = V_LSHRREV_B32_e64 16, %0, implicit $exec").unwrap();
        writeln!(
            body,
            "    {result}:{instruction}, implicit $mode, implicit $exec\n    INLINEASM &\"\", 1, implicit {result}"
        )
        .unwrap();
    }
    (
        format!(
            "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0\n{body}    S_ENDPGM 0\n...\n"
        ),
        count,
    )
}

#[rstest]
fn assembly_and_object_agree(#[values("gfx803", "gfx900", "gfx90a", "gfx1010")] processor: &str) {
    let (mir, count) = module(&Target::new(Release(LLC.major), processor, ""));
    let sandbox = Sandbox::new("");
    sandbox.write("in.mir", mir);
    let flags = format!("-mtriple=amdgcn -mcpu={processor} -start-before=si-shrink-instructions -verify-machineinstrs");
    let compile = |format: &str| sandbox.compile(&format!("--rllc-strict {flags} -filetype={format} in.mir -o -"));
    let assembly = text(&compile("asm"));
    assert_eq!(assembly.matches("_sdwa ").count(), count, "{assembly}");
    assert!(!assembly.contains("src_"));

    let instructions = assembly.lines().filter(|line| line.starts_with("\tv_") || line.starts_with("\ts_"));
    let source: String = instructions.map(|line| format!("module asm \"{}\"\n", line.trim())).collect();
    sandbox.write("in.ll", format!("module asm \".text\"\n{source}"));
    let assembled = sandbox.stock(&format!("-mtriple=amdgcn -mcpu={processor} -filetype=obj in.ll -o -"));
    assert!(assembled.status.success(), "{}", text(&assembled.stderr));
    let code = |bytes: &[u8]| {
        use object::{Object, ObjectSection};
        object::File::parse(bytes).unwrap().section_by_name(".text").unwrap().data().unwrap().to_vec()
    };
    assert!(code(&compile("obj")).starts_with(&code(&assembled.stdout)));
}
