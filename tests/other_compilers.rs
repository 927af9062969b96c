//! The installed plugin makes its repairs inside lld's LTO, and inside clang where that is installed.

mod common;

use std::path::PathBuf;
use std::process::Output;

use common::{LLC, NEEDS_REPAIR, Sandbox, text};
use rllc::plugin::Plugin;

const TOOL: &str = env!("CARGO_BIN_EXE_rllc-tool");
const LIBRARY: &str = "lib/rllc-plugin.so";
const CLANG_FLAGS: &str = "-target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -Wno-override-module -S in.ll -o -";
/// How llc gets `NEEDS_REPAIR` wrong.
const WRONG_FOLD: &str = "sext(v0)";

/// A sandbox with the plugin, and the named program of llc's installation. `None` if either is missing.
fn with_program(name: &str, module: &str) -> Option<(Sandbox, PathBuf)> {
    let program = LLC.path.canonicalize().unwrap().with_file_name(name);
    Plugin::of_release(&LLC).ok().filter(|plugin| plugin.is_sure_to_fit(&program))?;
    let sandbox = Sandbox::new(module);
    // The second time replaces the first.
    for _ in 0..2 {
        let flags = sandbox.command(TOOL, "plugin lib").output().unwrap();
        assert!(text(&flags.stdout).contains(&format!("-fplugin={}", sandbox.path(LIBRARY).display())));
    }
    Some((sandbox, program))
}

fn assembly(output: Output) -> String {
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    text(&output.stdout)
}

#[test]
fn lld_repairs_what_it_compiles() {
    let Some((sandbox, lld)) = with_program("ld.lld", NEEDS_REPAIR) else { return };
    assembly(sandbox.command(lld.with_file_name("opt"), "in.ll -o in.bc").output().unwrap());
    let link = |flags: &str| {
        let line = format!("-shared in.bc -plugin-opt=mcpu=gfx900 --lto-O0 --lto-CGO2 --lto-emit-asm -o out {flags}");
        assembly(sandbox.command(&lld, &line).output().unwrap());
        sandbox.read("out.lto.s")
    };
    assert!(link("").contains(WRONG_FOLD));
    assert!(!link(&format!("-mllvm -load={LIBRARY}")).contains(WRONG_FOLD));
}

#[test]
fn clang_repairs_what_it_compiles() {
    let Some((sandbox, clang)) = with_program("clang", NEEDS_REPAIR) else { return };
    let line = format!("-O2 -Xclang -disable-llvm-passes {CLANG_FLAGS}");
    let compile = |flags: &str| assembly(sandbox.command(&clang, &format!("{flags} {line}")).output().unwrap());
    assert!(compile("").contains(WRONG_FOLD));
    assert!(!compile(&format!("-fplugin={LIBRARY}")).contains(WRONG_FOLD));
}

#[test]
fn no_stand_in_is_left_in_an_output_that_rllc_does_not_see() {
    let module = "define i32 @f(i32 %x) {\n  %top = lshr i32 %x, 24\n  %five = mul i32 %top, 5\n  ret i32 %five\n}";
    let Some((sandbox, llc)) = with_program("llc", module) else { return };
    let line = "-mtriple=amdgcn-- -mcpu=gfx900 in.ll -o -";
    assert!(text(&sandbox.compile(line)).contains("v_mul_u32_u24_sdwa v0, v0, 5 "));
    let loaded = assembly(sandbox.command(llc, &format!("-load={LIBRARY} {line}")).output().unwrap());
    assert!(loaded.contains("v_mul_u32_u24") && !loaded.contains("src_vccz"), "{loaded}");
}

#[test]
fn what_cannot_be_repaired_is_the_compilers_error() {
    let module = "define void @f(ptr inreg %to, i32 %x) {\n  call void %to(i32 inreg %x) convergent\n  ret void\n}";
    let Some((sandbox, llc)) = with_program("llc", module) else { return };
    let output = sandbox.command(llc, &format!("-load={LIBRARY} -mtriple=amdgcn-- in.ll")).output().unwrap();
    assert!(text(&output.stderr).contains("rllc: in function f: an inreg argument"), "{output:?}");
    assert_eq!((output.status.code(), sandbox.path("in.s").exists()), (Some(1), false));
}
