//! The library side of the IR stage: its screens, and how it runs the helper.
#![cfg(has_llvm)]

use std::path::Path;

use assert_cmd::Command;
use rllc::ir::{Error, LLVM_MAJOR, Outcome, Outline, PASSES, Request, is_bitcode, run_program};

const HELPER: &str = env!("CARGO_BIN_EXE_rllc-ir");

/// For each pass that has a screen, a module that it rewrites.
const KERNELS: [(&str, &str); 4] = [
    ("ir-constant-index", include_str!("../lit-tests/ir-constant-index/kernel.ll")),
    ("ir-indexed-load", include_str!("../lit-tests/ir-indexed-load/kernel.ll")),
    ("ir-odd-width", include_str!("../lit-tests/ir-odd-width/kernel.ll")),
    ("ir-hidden-select", include_str!("../lit-tests/ir-hidden-select/kernel.ll")),
];

/// Has what each screen looks for, all but one detail.
const NEAR_MISS: &str = r#"
@table = global i32 3
declare void @sink(i32)
define i32 @f(<5 x i32> %short, <16 x i32> %long, i32 %x, i16 %y) {
  call void @sink(i32 %x)
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %x)
  %root = call fast float @llvm.sqrt.f32(float 2.0)
  %a = insertelement <5 x i32> %short, i32 %x, i32 3
  %b = extractelement <16 x i32> %long, i64 1
  %flipped = xor i32 %x, 128
  %c = sub i32 %flipped, 127
  %d = ashr i16 %y, 7
  ret i32 %c
}"#;

fn bitcode(text: &str) -> Vec<u8> {
    let llc = rllc::llc::find().unwrap().canonicalize().unwrap();
    let mut assembler = Command::new(llc.with_file_name("llvm-as"));
    assembler.args(["-o", "-"]).write_stdin(text).assert().success().get_output().stdout.clone()
}

fn spellings(text: &str) -> [Vec<u8>; 4] {
    let split_lines = text.lines().filter(|line| !line.starts_with(';')).collect::<Vec<_>>().join("\n");
    let split_lines = split_lines.replace(", ", " ; a, \"comment\n\t,");
    [text.into(), text.replace('\n', "\r\n").into(), split_lines.into(), bitcode(text)]
}

fn run(helper: &str, module: &[u8], llc_major: u32, waterfall_in: &[String]) -> Result<Outcome, Error> {
    let passes: Vec<_> = PASSES.iter().filter(|pass| pass.screen(Outline::of(module).as_ref())).collect();
    let request = Request { llc_major, mcpu: Some("gfx1030"), name: "k.ll".as_ref(), passes: &passes, waterfall_in };
    run_program(Path::new(helper), module, &request)
}

#[test]
fn every_spelling_passes_its_screen_and_is_rewritten_in_its_own_format() {
    for (name, text) in KERNELS {
        for module in spellings(text) {
            let Outcome::Rewritten(result) = run(HELPER, &module, LLVM_MAJOR, &[]).unwrap() else {
                panic!("{name} was not applied");
            };
            assert_eq!((result.rewrites[0].pass, result.rewrites[0].function.as_str()), (name, "k"));
            assert_eq!(is_bitcode(&result.module), is_bitcode(&module));
            assert_eq!(result.warnings, [""; 0]);
        }
    }
}

#[test]
fn near_misses_do_not_start_the_helper() {
    for module in spellings(NEAR_MISS) {
        assert_eq!(run("/nonexistent", &module, LLVM_MAJOR, &[]).unwrap(), Outcome::Unchanged);
    }
}

#[test]
fn named_types_and_hexadecimal_constants_pass_the_screens() {
    let screen = |name: &str, text: &str| {
        PASSES.iter().any(|pass| pass.name == name && pass.screen(Outline::of(text.as_bytes()).as_ref()))
    };
    assert!(screen("ir-odd-width", "%new = insertelement %Row %old, i32 1, i32 %i"));
    assert!(screen("ir-hidden-select", "%a = xor i32 %x, u0x80\n%b = add i32 %a, 4294967168"));
}

#[test]
fn a_waterfall_request_needs_no_screen() {
    let module = include_bytes!("../lit-tests/ir-waterfall/kernel.ll");
    assert_eq!(run(HELPER, module, LLVM_MAJOR, &[]).unwrap(), Outcome::Unchanged);
    assert!(matches!(run(HELPER, module, LLVM_MAJOR, &["word".into()]).unwrap(), Outcome::Rewritten(_)));
}

#[test]
fn a_missing_helper_or_another_release_is_unavailable() {
    let module = KERNELS[0].1.as_bytes();
    assert_eq!(run("/nonexistent", module, LLVM_MAJOR, &[]).unwrap(), Outcome::Unavailable);
    assert_eq!(run(HELPER, module, LLVM_MAJOR - 1, &[]).unwrap(), Outcome::Unavailable);
}

#[test]
fn an_invalid_module_is_an_error_with_its_name() {
    let error = run(HELPER, format!("{} nonsense", KERNELS[0].1).as_bytes(), LLVM_MAJOR, &[]).unwrap_err();
    assert!(error.to_string().contains("k.ll:"), "{error}");
}

#[test]
fn damaged_bitcode_is_screened_without_a_panic() {
    let intact = bitcode(NEAR_MISS);
    let screen = |module: &[u8]| PASSES[0].screen(Outline::of(module).as_ref());
    assert!(screen(&intact[..intact.len() / 2]), "what cannot be read is not ruled out");
    for start in 4..intact.len() - 8 {
        for damage in [&[0x00][..], &[0xa5], &[0xff; 8]] {
            let mut damaged = intact.clone();
            damaged[start..start + damage.len()].copy_from_slice(damage);
            screen(&damaged);
        }
        screen(&intact[..start]);
    }
}
