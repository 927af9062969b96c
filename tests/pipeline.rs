//! The pipeline's limit, choices and errors, on functions that each give one pass something to do.

use rllc::mir::Module;
use rllc::passes::{self, Choice, Limit, Pass, Pipeline, Stage, Unrepairable};
use rllc::target::Release;
use rstest::rstest;

const IR: &str = "--- |\n  define void @f() {\n    ret void\n  }\n  define void @g() {\n    ret void\n  }\n...\n";
const INPUTS: &str = "%0:vgpr_32 = COPY $vgpr0 | %1:sgpr_32 = COPY $sgpr0";
const FUSABLE: &str = "%2:vgpr_32 = V_OR_B32_e64 %0, %0 | %3:vgpr_32 = V_OR_B32_e64 %2, %0 | S_NOP 0, implicit %3";
const REPEATED: &str = "%4:sgpr_32 = S_AND_B32 %1, %1 | %5:sgpr_32 = S_AND_B32 %4, 3 | S_NOP 0, implicit %5";
const DIVERGENT: &str = "$sgpr20 = COPY %0 | INLINEASM &\"\", 0, 9 /* reguse */, $sgpr20";

/// The functions `f` and `g`, with the same lines.
fn module(code: &str) -> Module {
    let body: String = format!("{INPUTS} | {code}").split(" | ").map(|line| format!("    {line}\n")).collect();
    let functions = ["f", "g"].map(|name| format!("---\nname: {name}\nbody: |\n  bb.0:\n{body}...\n"));
    Module::parse(&(IR.to_owned() + &functions.concat())).unwrap()
}

fn pipeline(names: &[&str]) -> Pipeline {
    Pipeline::new(names.iter().map(|name| Pass::named(name).unwrap()).collect(), Release::NEWEST, "gfx900", "")
}

fn made(pipeline: &Pipeline) -> String {
    pipeline.rewrites.iter().map(|it| format!("{} in {}", it.pass, it.function)).collect::<Vec<_>>().join(", ")
}

#[rstest]
#[case(0, false, "")]
#[case(3, false, "repeated-mask in f, fuse-operations in f, repeated-mask in g")]
#[case(0, true, "repeated-mask in f, repeated-mask in g")]
#[case(1, true, "repeated-mask in f, fuse-operations in f, repeated-mask in g")]
fn the_limit_cuts_off_the_last_rewrites(#[case] count: usize, #[case] spares_repairs: bool, #[case] expected: &str) {
    let mut pipeline = pipeline(&["repeated-mask", "fuse-operations"]);
    pipeline.limit = Limit { count: Some(count), spares_repairs };
    pipeline.run(Stage::LateSsa, &mut module(&format!("{FUSABLE} | {REPEATED}"))).unwrap();
    assert_eq!(made(&pipeline), expected);
}

#[test]
fn an_error_names_its_function_unless_the_limit_comes_first() {
    let code = DIVERGENT.replace("\", 0", "\", 1");
    let mut pipeline = pipeline(&["sgpr-uniform"]);
    assert_eq!(pipeline.run(Stage::BeforeSdwa, &mut module(&code)).unwrap_err().function, "f");
    pipeline.limit.count = Some(0);
    assert_eq!(pipeline.run(Stage::BeforeSdwa, &mut module(&code)), Ok::<_, Unrepairable>(false));
}

#[rstest]
#[case(&["repeated-mask"], ["fuse-operations", ""], "repeated-mask in f, repeated-mask in g, fuse-operations in g")]
#[case(&["repeated-mask"], ["", "repeated-mask"], "repeated-mask in f")]
#[case(&["repeated-mask"], ["", "fuse-operations"], "repeated-mask in f, repeated-mask in g")]
#[case(&[], ["sgpr-uniform", ""], "")]
fn a_choice_changes_the_passes_of_its_function(
    #[case] usual: &[&str],
    #[case] change: [&str; 2],
    #[case] expected: &str,
) {
    let [with, without] = change;
    let mut pipeline = pipeline(usual);
    let choice = Choice { with: vec![with.into()], without: vec![without.into()], ..Choice::default() };
    pipeline.choices.insert("g".into(), choice);
    pipeline.run(Stage::LateSsa, &mut module(&format!("{FUSABLE} | {REPEATED} | {DIVERGENT}"))).unwrap();
    assert_eq!(made(&pipeline), expected);
}

#[test]
fn attributes_are_set_at_the_last_stage() {
    let (mut pipeline, mut module) = (pipeline(&[]), module(FUSABLE));
    pipeline
        .choices
        .insert("g".into(), Choice { attributes: [("key".into(), "1".into())].into(), ..Choice::default() });
    for stage in [Stage::BeforeSdwa, Stage::LateSsa] {
        pipeline.run(stage, &mut module).unwrap();
        assert_eq!(module.to_string().contains("\"key\"=\"1\""), stage == Stage::LateSsa);
    }
}

#[test]
fn code_that_is_not_in_ssa_form_calls_for_the_earliest_cut_only() {
    let mut pipeline = Pipeline { passes: passes::all().collect(), ..pipeline(&[]) };
    let mut broken = module("%0:vgpr_32 = COPY $vgpr1");
    assert!(pipeline.wants(Stage::Raw, &mut broken) && !pipeline.wants(Stage::LateSsa, &mut broken));
}

#[test]
fn stand_ins_are_noted_for_the_output() {
    let mut pipeline = pipeline(&["sdwa-scalars"]);
    let code = "%2:vgpr_32 = V_LSHRREV_B32_e64 16, %0 | %3:vgpr_32 = V_XOR_B32_e64 %2, 7 | S_NOP 0, implicit %3";
    pipeline.run(Stage::LateSsa, &mut module(code)).unwrap();
    assert_eq!(Vec::from_iter(pipeline.placeholders.keys()), ["f", "g"]);
}

#[test]
fn a_pass_knows_what_others_have_done_to_its_function() {
    static ASKING: Pass = Pass::optimization("asking", "", |cx| {
        assert_eq!(cx.has_rewrite_by("fuse-operations"), cx.name == "f");
        assert!(!cx.has_rewrite_by("repeated-mask"));
        Ok(())
    });
    let mut pipeline = pipeline(&["fuse-operations"]);
    pipeline.passes.push(&ASKING);
    pipeline.limit.count = Some(1);
    assert_eq!(pipeline.run(Stage::LateSsa, &mut module(FUSABLE)), Ok(true));
}
