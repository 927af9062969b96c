//! The checks can fail: each wrong rewrite is caught, and the right one beside it is not.

use rllc::analysis::{Code, Edit};
use rllc::check::{Equivalence, Verifier, violation};
use rllc::mir::{BlockId, Inst, Module, Place, RegClass};
use rllc::target::sdwa::Placeholders;
use rllc::target::{Release, Target};
use rstest::rstest;

/// Judges an edit that puts `new` in the place of the last line of `old`. Lines are separated by `|`.
/// `%0` and `%1` are VGPRs and `%2` is an SGPR. A line that starts with `^` goes to the top of the function instead.
fn judge<T>(old: &str, new: &str, processor: &str, check: impl Fn(&Code, &Edit, &Target) -> T) -> T {
    let lines = |text: &str| -> String {
        let lines = text.split('|').map(|line| line.trim().trim_start_matches('^').replace("%9 =", "%9:vgpr_32 ="));
        lines.map(|line| format!("    {line}\n")).collect()
    };
    let inputs = lines("%0:vgpr_32 = COPY $vgpr0 | %1:vgpr_32 = COPY $vgpr1 | %2:sgpr_32 = COPY $sgpr0 | S_NOP 0");
    let text = format!(
        "name: f\nbody: |\n  bb.0:\n{inputs}{}    S_ENDPGM 0, implicit %9\n  bb.99:\n{}",
        lines(old),
        lines(new)
    );
    let function = &mut Module::parse(&text).unwrap().functions.remove(0);
    let spare: Vec<_> = function.insts_in(BlockId(99)).collect();
    spare.iter().for_each(|&id| function.remove(id));
    let all: Vec<_> = function.insts().collect();
    let (top, target) = (all[3], all[all.len() - 2]);

    let code = Code::new(function).unwrap();
    let mut edit = Edit::new(&code, "");
    for (&id, line) in spare.iter().zip(new.split('|')).take(spare.len() - 1) {
        edit.insert(Place::Before(if line.trim().starts_with('^') { top } else { target }), code[id].clone());
    }
    edit.replace(target, code[spare[spare.len() - 1]].clone());
    check(&code, &edit, &Target::new(Release::NEWEST, processor, ""))
}

fn verify(old: &str, new: &str) -> Equivalence {
    judge(old, new, "gfx900", |code, edit, target| {
        Verifier::default().verify(code, edit, &Placeholders::new(target.generation)).unwrap()
    })
}

const HIGH_XOR: &str = "%3:vgpr_32 = V_LSHRREV_B32_e64 16, %0 | %9 = V_XOR_B32_e64 %3, %1";
const SIGNED_SUB: &str = "%3:vgpr_32 = V_ASHRREV_I32_e64 24, %0 | %9 = V_SUB_U32_e64 %3, %1, 0";
const FLOAT: &str = "%3:vgpr_32 = V_LSHRREV_B32_e64 16, %0 | %9 = V_MUL_F16_e64 1, %3, 2, %1, 1, 0, implicit $mode";
const FLOAT_SDWA: &str = "%9 = V_MUL_F16_sdwa 1, %0, 2, %1, 1, 0, 6, 0, 5, 6, implicit $mode";
const PACK: &str =
    "%3:vgpr_32 = V_CVT_F16_F32_e64 0, %1, 0, 0, implicit $mode | %9 = V_PACK_B32_F16_e64 0, %0, 0, %3, 0, 0";
const PACK_SDWA: &str = "%9 = V_CVT_F16_F32_sdwa 0, %1, 0, 0, 5, 2, 6, implicit $mode, implicit %0(tied-def 0)";
const MAC: &str = "%3:sgpr_32 = S_MOV_B32 1000 | %9 = V_MAC_F32_e64 0, %3, 0, %0, 0, %1, 0, 0";
const SHIFT_ADD: &str = "%3:vgpr_32 = V_LSHLREV_B32_e64 %0, %1 | %9 = V_ADD_U32_e64 %3, %2, 0";
const FIELD: &str = "%3:vgpr_32 = V_LSHRREV_B32_e64 3, %0 | %9 = V_AND_B32_e32 1023, %3";

#[rstest]
#[case::select(HIGH_XOR, "%9 = V_XOR_B32_sdwa 0, %0, 0, %1, 0, 6, 0, 5, 6", ("5, 6", "4, 6"))]
#[case::selected_source(HIGH_XOR, "%9 = V_XOR_B32_sdwa 0, %0, 0, %1, 0, 6, 0, 5, 6", ("5, 6", "6, 5"))]
#[case::destination(HIGH_XOR, "%9 = V_XOR_B32_sdwa 0, %0, 0, %1, 0, 6, 0, 5, 6", ("0, 6, 0", "0, 4, 0"))]
#[case::operation(HIGH_XOR, "%9 = V_XOR_B32_sdwa 0, %0, 0, %1, 0, 6, 0, 5, 6", ("XOR", "OR"))]
#[case::sign_lost(SIGNED_SUB, "%9 = V_SUB_U32_sdwa 16, %0, 0, %1, 0, 6, 0, 3, 6", ("16,", "0,"))]
#[case::reversed(SIGNED_SUB, "%9 = V_SUB_U32_sdwa 16, %0, 0, %1, 0, 6, 0, 3, 6", ("SUB", "SUBREV"))]
#[case::sign_too_wide(
    "%3:vgpr_32 = V_ASHRREV_I16_e64 8, %0 | %9 = V_OR_B32_e64 %3, %1",
    "%4:vgpr_32 = COPY %3 | %9 = V_OR_B32_sdwa 0, %4, 0, %1, 0, 6, 0, 6, 6",
    ("0, %4, 0, %1, 0, 6, 0, 6", "16, %0, 0, %1, 0, 6, 0, 1")
)]
#[case::negation_lost(FLOAT, FLOAT_SDWA, ("1, %0", "0, %0"))]
#[case::absolute_lost(FLOAT, FLOAT_SDWA, ("2, %1", "0, %1"))]
#[case::clamp_lost(FLOAT, FLOAT_SDWA, ("%1, 1", "%1, 0"))]
#[case::half_not_preserved(PACK, PACK_SDWA, ("5, 2", "5, 0"))]
#[case::other_half_preserved(PACK, PACK_SDWA, ("implicit %0", "implicit %1"))]
#[case::literal(MAC, "%9 = V_MADMK_F32 %0, 1000, %1", ("1000", "1001"))]
#[case::addend_for_factor(MAC, "%9 = V_MADMK_F32 %0, 1000, %1", ("MADMK_F32 %0, 1000, %1", "MADAK_F32 %0, %1, 1000"))]
#[case::fused(MAC, "%9 = V_MADMK_F32 %0, 1000, %1", ("MADMK", "FMAMK"))]
#[case::shift_order(SHIFT_ADD, "%9 = V_LSHL_ADD_U32_e64 %1, %0, %2", ("%1, %0", "%0, %1"))]
#[case::field_width(FIELD, "%9 = V_BFE_U32_e64 %0, 3, 10", ("10", "11"))]
#[case::stale_rematerialization(
    "%3:agpr_32 = V_ACCVGPR_WRITE_B32_e64 9 | S_NOP 1, implicit-def %4:agpr_32, implicit %3 | %9 = COPY %4",
    "%5:agpr_32 = COPY %4 | %9 = COPY %5",
    ("COPY %4", "V_ACCVGPR_WRITE_B32_e64 9")
)]
#[case::moved_across_exec(
    "$exec = S_MOV_B64 -1 | %9 = V_XOR_B32_e32 1000, %0",
    "%3:vgpr_32 = V_MOV_B32_e32 1000 | %9 = V_XOR_B32_e32 %3, %0",
    ("%3:vgpr_32", "^%3:vgpr_32")
)]
#[case::moved_across_mode(
    "S_DENORM_MODE 0, implicit-def $mode | %9 = V_ADD_F32_e32 %0, %1, implicit $mode",
    "%3:vgpr_32 = V_ADD_F32_e32 %0, %1, implicit $mode | %9 = COPY %3",
    ("%3:vgpr_32", "^%3:vgpr_32")
)]
#[case::carry_overwritten(
    "%9 = V_CNDMASK_B32_e32 %0, %1, implicit $vcc",
    "%3:sreg_64 = S_MOV_B64 0 | %9 = V_CNDMASK_B32_e64 0, %0, 0, %1, $vcc",
    ("%3:sreg_64", "$vcc")
)]
#[case::operand_of_unknown(
    "%3:vgpr_32 = V_MOV_B32_e32 7 | %9 = DS_READ_B32 %3, 0, 0",
    "%4:vgpr_32 = V_MOV_B32_e32 7 | %9 = DS_READ_B32 %4, 0, 0",
    ("e32 7", "e32 8")
)]
#[case::accumulator_moved(
    "%9 = V_MFMA_F32_4X4X1F32_e64 %0, %1, %0, 0, 0, 0",
    "%3:agpr_32 = COPY %0 | %9 = V_MFMA_F32_4X4X1F32_vgprcd_e64 %0, %1, %3, 0, 0, 0",
    ("COPY %0", "COPY %1")
)]
fn a_wrong_rewrite_is_refuted(#[case] old: &str, #[case] right: &str, #[case] mistake: (&str, &str)) {
    assert_eq!(verify(old, right), Equivalence::Proved);
    let verdict = verify(old, &right.replacen(mistake.0, mistake.1, 1));
    assert!(matches!(verdict, Equivalence::Refuted(_)), "{verdict}");
}

const LOAD: &str = "%9 = DS_READ_B32 %0, 0, 0 :: (load (s32), addrspace 3)";

#[rstest]
#[case(
    LOAD,
    "GLOBAL_STORE_DWORD %0, %1 :: (store (s32), addrspace 1)",
    "DS_WRITE_B32 %0, %1 :: (store (s32), addrspace 3)"
)]
#[case(LOAD, "S_CMP_EQ_U32 %2, 0, implicit-def $scc", "S_BARRIER")]
#[case(LOAD, "DS_READ_B32 %1 :: (load (s32), addrspace 3)", "DS_READ_B32 %1 :: (volatile load (s32), addrspace 3)")]
#[case(LOAD, "GLOBAL_STORE_DWORD %0, %1 :: (store (s32))", "FLAT_STORE_DWORD %0, %1 :: (store (s32))")]
#[case("%9 = COPY %0", "$vcc = S_MOV_B64 0", "$exec = S_MOV_B64 0")]
#[case("%9 = COPY $scc", "S_BARRIER", "S_CMP_EQ_U32 %2, 0, implicit-def $scc")]
#[case("%9 = COPY $vcc_lo", "$m0 = COPY %2", "INLINEASM &\"\", 1")]
#[case("%9 = COPY %3", "%4:vgpr_32 = COPY %0", "%3:vgpr_32 = COPY %0")]
fn an_instruction_may_not_pass_what_it_depends_on(#[case] moved: &str, #[case] free: &str, #[case] bound: &str) {
    let swapped = |first: &str| {
        judge(&format!("{first} | {moved}"), moved, "gfx900", |code, edit, target| {
            let id = edit.sites().next().unwrap();
            let mut edit = Edit::new(code, "");
            edit.remove(id);
            edit.insert(Place::Before(code.previous(id).unwrap()), code[id].clone());
            Verifier::default().verify(code, &edit, &Placeholders::new(target.generation)).unwrap()
        })
    };
    assert_eq!(swapped(free), Equivalence::Proved);
    assert!(matches!(swapped(bound), Equivalence::Refuted(_)), "{}", swapped(bound));
}

#[test]
fn a_lane_read_is_proved_only_of_a_value_that_scalars_decide() {
    let read = |source: &str| {
        let old =
            format!("%3:vgpr_32 = V_ADD_F32_e64 0, {source}, 0, 1, 0, 0 | %4:sgpr_32 = COPY %3 | $sgpr4 = COPY %3");
        verify(&old, "%5:sgpr_32 = V_READFIRSTLANE_B32 %3 | $sgpr4 = COPY %5").to_string()
    };
    assert_eq!(read("%2"), "proved");
    assert!(read("%0").starts_with("not checked: it rests on a value being uniform"));
}

#[test]
fn what_has_no_model_is_not_called_proved() {
    let verdict = verify("%9 = DS_READ_B32 %0, 0, 0", "%9 = DS_READ_B32 %0, 4, 0");
    assert_eq!(verdict.to_string(), "not checked: DS_READ_B32 has no model");
}

#[rstest]
#[case("gfx900", "%9 = V_ADD3_U32_e64 %2, %2, %0", ("%0", "$sgpr1"), "constant bus")]
#[case("gfx900", "%9 = V_ADD3_U32_e64 64, %0, %1", ("64,", "65,"), "literal")]
#[case("gfx1030", "%9 = V_ADD3_U32_e64 99, 99, %1", ("99, %1", "98, %1"), "literal")]
#[case("gfx900", "%9 = V_XOR_B32_e32 %2, %0", ("%2, %0", "%0, %2"), "second source")]
#[case("gfx803", "%9 = V_XOR_B32_sdwa 0, %0, 0, %1, 0, 6, 0, 5, 6", ("%1", "%2"), "SDWA")]
#[case("gfx900", "%3:sgpr_32 = S_MOV_B32 %2 | %9 = COPY %3", ("%2", "%0"), "register file")]
#[case("gfx900", "%3:vreg_64 = IMPLICIT_DEF | %9 = COPY %3.sub1", (".sub1", ""), "widths")]
#[case("gfx900", "%3:vgpr_32 = COPY %0 | %9 = COPY %3", ("%3:vgpr_32 = COPY %0", "%1:vgpr_32 = COPY %0"), "has a definition")]
#[case("gfx900", "^%3:vgpr_32 = COPY %0 | %9 = COPY %3", ("COPY %0", "COPY %8"), "before its definition")]
#[case("gfx900", "%3:vgpr_32 = COPY %0 | %4:vgpr_32 = COPY %3 | %9 = COPY %4", ("COPY %0", "COPY %4"), "before its definition")]
#[case("gfx900", "%9 = COPY %0", ("%9 =", "%7:vgpr_32 ="), "loses its definition")]
#[case("gfx90a", "%3:agpr_32 = V_ACCVGPR_WRITE_B32_e64 %0 | %9 = COPY %3", ("agpr_32", "vgpr_32"), "register file")]
#[case("gfx90a", "%3:agpr_32 = V_ACCVGPR_WRITE_B32_e64 %0 | %9 = COPY %0", ("agpr_32", "sgpr_32"), "register file")]
#[case("gfx900", "%3:sgpr_32 = V_READFIRSTLANE_B32 %0 | %9 = COPY %3", ("B32 %0", "B32 %2"), "register file")]
#[case("gfx900", "%3:vreg_64 = REG_SEQUENCE %0, %subreg.sub1 | %9 = COPY %0", ("sub1", "sub2"), "widths")]
#[case("gfx900", "%3:vreg_64 = REG_SEQUENCE %0, %subreg.sub1 | %9 = COPY %0", ("sub1", "sub0_sub1"), "widths")]
#[case("gfx900", "%9 = V_MAC_F32_e32 %0, %1, %0(tied-def 0)", ("%0(", "%2("), "ties")]
#[case("gfx900", "%9 = V_CNDMASK_B32_e32 %0, %1, implicit $vcc", ("%0", "%2"), "constant bus")]
#[case("gfx900", "%9 = V_MOVRELS_B32_e32 %0, implicit $m0", ("%0", "%2"), "constant bus")]
#[case("gfx900", "%9 = V_ADD3_U32_e64 $vgpr5, %2, %0", ("$vgpr5", "$src_scc"), "constant bus")]
#[case("gfx1030", "%9 = V_FMAMK_F32 %0, 1000, %1", ("%1", "%2"), "second source")]
fn an_illegal_rewrite_is_named(
    #[case] processor: &str,
    #[case] legal: &str,
    #[case] mistake: (&str, &str),
    #[case] rule: &str,
) {
    let old = "%8:vgpr_32 = COPY %0 | %9 = COPY %8";
    assert_eq!(judge(old, legal, processor, violation), None);
    let found = judge(old, &legal.replacen(mistake.0, mistake.1, 1), processor, violation);
    assert!(found.as_ref().is_some_and(|found| found.contains(rule)), "{found:?}");
}

#[rstest]
#[case::from_a_dominator("%1", "vreg_64_align2", None)]
#[case::from_a_side_branch("%2", "vreg_64_align2", Some("COPY reads a register before its definition"))]
#[case::unaligned("%1", "vreg_64", Some("a tuple is not aligned"))]
fn a_new_tuple_is_aligned_and_reads_what_reaches_it(
    #[case] source: &str,
    #[case] class: &str,
    #[case] fault: Option<&str>,
) {
    let text = format!(
        "name: f\nbody: |\n  bb.0:\n    successors: %bb.1, %bb.2\n    %1:vreg_64 = IMPLICIT_DEF\n  bb.1:\n    successors: %bb.2\n    \
         %2:vreg_64 = IMPLICIT_DEF\n  bb.2:\n    S_NOP 0, implicit %1\n    S_NOP 0, implicit {source}\n"
    );
    let function = &mut Module::parse(&text).unwrap().functions.remove(0);
    let code = Code::new(function).unwrap();
    let last = code.insts().last().unwrap();
    let mut edit = Edit::new(&code, "");
    edit.define(Place::Before(last), RegClass::new(class), |it| Inst::copy(it, code[last].reg(1).unwrap().reread()));
    assert_eq!(violation(&code, &edit, &Target::new(Release::NEWEST, "gfx90a", "")).as_deref(), fault);
}
