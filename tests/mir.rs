//! The MIR parser and printer, on what the llc under test writes and on text that is broken.

mod common;

use common::{Sandbox, text};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rllc::mir::{BlockId, Bundling, Module, Operand, RegFlags};
use rllc::passes::{PASSES, Pipeline, Stage};
use rllc::target::Release;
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

const WRITTEN: &str = r#"---
name: f
body: |
  bb.0.entry:
    successors: %bb.1(0x80000000)
    liveins: $vgpr0
  
    %x:vgpr_32 = COPY $vgpr0
    %1:vreg_64 = REG_SEQUENCE %x, %subreg.sub0, undef %x, %subreg.sub1
    %2:vgpr_32 = V_ASHRREV_I16_e64 8, %1.sub0, implicit $exec
    %3:vgpr_32, dead %4:sreg_64 = nuw V_ADD_CO_U32_e64 killed %2, 7, 0, implicit $exec, debug-location !5
    INLINEASM &"a, b", 1 /* sideeffect attdialect */, 10 /* regdef:SReg_32 */, def %5:sreg_32, 9 /* reguse */, %3(tied-def 3)
    $sgpr0 = COPY %3
  
  bb.1:
    BUNDLE implicit %3 {
      DS_WRITE_B32 %3, internal %3, 0, 0 :: (store (s32) into %ir.p, addrspace 3)
    }
    S_CBRANCH_EXECNZ %bb.1, implicit $exec
...
"#;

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
#[case("  bb.1:", "  bb.0:", "line 15: bb.0 is defined twice")]
#[case("EXECNZ %bb.1", "EXECNZ %bb.7", "line 2: function f refers to bb.7, which it lacks")]
#[case("%2:vgpr_32 =", "%99999999999 =", "line 10: `%99999999999` is not a register")]
fn errors_name_the_line_and_the_cause(#[case] good: &str, #[case] bad: &str, #[case] message: &str) {
    assert_eq!(Module::parse(&WRITTEN.replace(good, bad)).unwrap_err().to_string(), message);
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Neither the parser nor a pass panics, and printing loses no instruction.
    #[test]
    fn damaged_text_is_refused_or_stable(edits in prop::collection::vec((0..WRITTEN.len(), 0..6usize, "[-%$.,:(){}<>=\" \n0-9a-zé]{0,3}"), 1..4)) {
        let mut damaged = WRITTEN.as_bytes().to_vec();
        for (at, length, replacement) in edits {
            damaged.splice(at.min(damaged.len())..(at + length).min(damaged.len()), replacement.bytes());
        }
        if let Ok(mut module) = Module::parse(&text(&damaged)) {
            let count = |module: &Module| module.functions.iter().map(|function| function.insts().count()).sum::<usize>();
            if let Ok(again) = Module::parse(&module.to_string()) {
                prop_assert_eq!(count(&again), count(&module));
            }
            let mut pipeline = Pipeline::new(PASSES.iter().collect(), Release::NEWEST, "gfx900", "");
            for stage in [Stage::Selected, Stage::BeforeSdwa, Stage::LateSsa] {
                _ = pipeline.run(stage, &mut module);
            }
        }
    }
}
