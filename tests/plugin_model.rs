//! A function from the plugin is the one that llc prints, in all that a pass may look at.

mod common;

use std::path::PathBuf;

use common::{LLC, Sandbox, text};
use rllc::mir::{Function, Inst, MemOperand, Module, Operand, RegFlags};
use rllc::passes::Pipeline;
use rllc::plugin::{Greeting, Plugin, Server};
use rllc::target::Release;
use rstest::rstest;

const ACCESS_WORDS: [&str; 10] =
    ["volatile", "invariant", "load", "store", "monotonic", "acquire", "seq_cst", "from", "into", "on"];

const ACCESSES: &str = r#"; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %vectors, ptr addrspace(3) %shared, ptr %flat, i32 %index) {
  %vector = load <4 x i32>, ptr addrspace(1) %vectors
  %picked = extractelement <4 x i32> %vector, i32 %index
  store volatile i32 %picked, ptr addrspace(3) %shared
  %flag = load atomic i32, ptr %flat acquire, align 4
  %old = atomicrmw add ptr addrspace(3) %shared, i32 %flag seq_cst
  %copy = call i32 asm "v_mov_b32 $0, $1", "=v,0,~{vcc}"(i32 %old)
  ret i32 %copy
}"#;

fn describe(function: &Function, inst: &Inst) -> String {
    let mut inst = Inst { attachments: Vec::new(), ..inst.clone() };
    for reg in inst.regs_mut() {
        reg.flags.set(RegFlags::SHOWS_CLASS, reg.is_def());
        reg.ty = None;
    }
    for operand in &mut inst.operands {
        if matches!(operand, Operand::Other(text) if !text.starts_with("csr_")) && !operand.is_symbol() {
            *operand = Operand::Other("other".into());
        }
    }
    // llc prints a stack object's name without quotes, so one with a comma reads as two operands.
    inst.operands.dedup_by(|next, last| next == last && *next == Operand::Other("other".into()));
    for access in &mut inst.memory {
        let words: Vec<_> = access.0.split([' ', '(']).filter(|word| ACCESS_WORDS.contains(word)).collect();
        *access = MemOperand(format!("{words:?} in {}", access.address_space()).into());
    }
    function.display(&inst).to_string()
}

fn lines(function: &Function) -> Vec<String> {
    let mut lines = vec![function.name.clone()];
    for block in function.blocks() {
        let successors = block.successors.as_deref().unwrap_or_default();
        lines.push(format!("{:?} to {successors:?} with {:?}", block.id, block.live_ins));
        lines.extend(function.insts_in(block.id).map(|id| describe(function, &function[id])));
    }
    lines
}

fn assert_same_model(module: &str) {
    let Some(plugin) = Plugin::of_release(&LLC).ok().filter(|plugin| plugin.is_sure_to_fit(&LLC.path)) else { return };
    let sandbox = Sandbox::new(module);
    for arguments in module.lines().filter_map(|line| line.strip_prefix("; ARGS: ")) {
        let printed = sandbox.stock(&format!("{arguments} -stop-before=finalize-isel in.ll -o -")).stdout;
        let printed: Vec<_> = Module::parse(&text(&printed)).unwrap().functions.iter().flat_map(lines).collect();

        let mut command = sandbox.command(&LLC.path, &format!("{arguments} in.ll"));
        let socket = plugin.attach(&mut command).unwrap();
        let mut llc = command.spawn().unwrap();
        drop(command);
        Greeting::receive(&socket).unwrap();
        let (mut pipeline, mut sent) = (Pipeline::new(Vec::new(), Release::NEWEST, "", ""), Vec::new());
        Server::new(&socket, &mut pipeline, None).run(|_, function, _, _| sent.extend(lines(function))).unwrap();
        assert!(llc.wait().unwrap().success());

        sent.iter().zip(&printed).for_each(|(sent, printed)| assert_eq!(sent, printed));
        assert!(sent.len() == printed.len() && !sent.is_empty());
    }
}

#[rstest]
fn of_a_probe(#[files("tests/probes/*.ll")] probe: PathBuf) {
    assert_same_model(&std::fs::read_to_string(probe).unwrap());
}

#[test]
fn of_memory_accesses_and_inline_asm() {
    assert_same_model(ACCESSES);
}
