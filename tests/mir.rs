//! The MIR parser and printer, on what the llc under test writes and on text that is broken.

mod common;

use common::{Sandbox, text};
use rllc::mir::{BlockId, Bundling, Module, Operand, RegFlags};
use rstest::rstest;

const VARIED: &str = r#"target triple = "amdgcn-amd-amdhsa"
@"odd, (name" = addrspace(1) global [4 x i32] undef
declare hidden i32 @callee(i32)
declare void @llvm.dbg.value(metadata, metadata, metadata)

define i32 @"it's a \22test\22"(i32 %n, <8 x i32> %row, i32 addrspace(1)* %out) !dbg !3 {
entry:
  %slot = alloca [40 x i32], addrspace(5)
  %cell = getelementptr [40 x i32], [40 x i32] addrspace(5)* %slot, i32 0, i32 %n
  store volatile i32 %n, i32 addrspace(5)* %cell
  %shared = load i32, i32 addrspace(1)* getelementptr ([4 x i32], [4 x i32] addrspace(1)* @"odd, (name", i32 0, i32 1)
  %tied = call i32 asm "; a = b, {c} :: $0", "=v,0,~{v9}"(i32 %shared), !dbg !5
  call void @llvm.dbg.value(metadata i32 %tied, metadata !4, metadata !DIExpression()), !dbg !5
  %small = icmp ult i32 %tied, 8
  br i1 %small, label %"then block", label %never
"then block":
  %picked = extractelement <8 x i32> %row, i32 %n
  %first = load volatile i32, i32 addrspace(1)* %out
  %sum = add nsw i32 %picked, %first
  %result = call i32 @callee(i32 %sum), !dbg !5
  ret i32 %result
never:
  unreachable
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition, type: !DISubroutineType(types: !{}))
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "int", size: 32))
!5 = !DILocation(line: 7, scope: !3)
"#;

const WRITTEN: &str = include_str!("fuzz/seeds/written.mir");

#[rstest]
#[case("-stop-after=finalize-isel")]
#[case("-stop-before=si-shrink-instructions")]
#[case("-stop-after=twoaddressinstruction")]
#[case("-stop-after=prologepilog")]
#[case("-stop-after=branch-relaxation")]
#[case("-O0 -stop-after=postrapseudos")]
#[case("-global-isel -stop-after=irtranslator")]
#[case("-global-isel -stop-after=legalizer")]
#[case("-simplify-mir -stop-after=finalize-isel")]
fn what_llc_writes_is_printed_back(#[case] cut: &str, #[values("gfx900", "gfx1030")] processor: &str) {
    let output = Sandbox::new(VARIED).stock(&format!("-mcpu={processor} {cut} in.ll -o -"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    let module = Module::parse(&text(&output.stdout)).unwrap();
    assert_eq!(module.functions[0].name, "it's a \"test\"");
    assert_eq!(module.to_string(), text(&output.stdout));
}

#[test]
fn operands_are_typed() {
    let module = Module::parse(WRITTEN).unwrap();
    assert_eq!(module.to_string(), WRITTEN);
    let function = &module.functions[0];
    let insts: Vec<_> = function.insts().map(|id| &function[id]).collect();
    assert_eq!(insts[2].reg(2).unwrap().sub.unwrap().words(), Some(0..1));
    assert_eq!(insts[2].reg(2).unwrap().vreg(), insts[1].result());
    assert_eq!((insts[3].result_count(), insts[3].arguments().len(), insts[3].has_flag("nuw")), (2, 3, true));
    assert!(insts[3].reg(2).unwrap().flags.contains(RegFlags::KILLED));
    assert_eq!(insts[4].reg(5).unwrap().tied_to, Some(3));
    assert_eq!((insts[7].bundling, insts[7].memory[0].address_space()), (Bundling::Inside, 3));
    assert_eq!(insts[8].operands[0], Operand::Block(BlockId(1)));
}

#[test]
fn line_endings_do_not_matter() {
    assert_eq!(Module::parse(&WRITTEN.replace('\n', "\r\n")).unwrap().to_string(), WRITTEN);
}

#[rstest]
#[case("COPY $vgpr0", "COPY ($vgpr0", "line 8: a bracket is not closed")]
#[case("&\"a, b\"", "&\"a, b", "line 12: missing `\"`")]
#[case("  bb.1:", "# The body ends here.\n  bb.1:", "line 16: expected a `key: value` field")]
#[case("  bb.1:", "body: |\n  bb.1:", "line 15: `body` is given twice")]
#[case("  bb.1:", "  bb.0:", "line 15: bb.0 is defined twice")]
#[case("EXECNZ %bb.1", "EXECNZ %bb.7", "line 2: function f refers to bb.7, which it lacks")]
#[case("%2:vgpr_32 =", "%99999999999 =", "line 10: `%99999999999` is not a register")]
fn errors_name_the_line_and_the_cause(#[case] good: &str, #[case] bad: &str, #[case] message: &str) {
    assert_eq!(Module::parse(&WRITTEN.replace(good, bad)).unwrap_err().to_string(), message);
}
