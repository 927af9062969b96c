//! Reads a module as `llc` does, and writes it back.

use std::ffi::OsStr;
use std::io::Write;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use rllc::ir::is_bitcode;

use crate::Result;

pub fn target_machine() -> Result<TargetMachine> {
    Target::initialize_amd_gpu(&InitializationConfig::default());
    let triple = TargetTriple::create("amdgcn--");
    let target = Target::from_triple(&triple).map_err(|error| error.to_string())?;
    let machine =
        target.create_target_machine(&triple, "", "", OptimizationLevel::None, RelocMode::PIC, CodeModel::Default);
    Ok(machine.ok_or("this LLVM cannot generate code for amdgcn")?)
}

pub fn read<'c>(context: &'c Context, input: &[u8], name: &OsStr) -> Result<Module<'c>> {
    let layout = target_machine()?.get_target_data().get_data_layout();
    let mut source = Vec::new();
    if !is_bitcode(input) {
        // The parser fills in omitted alignments from the layout, which llc supplies. No newline: lines keep their numbers.
        write!(source, "target datalayout = \"{}\" ", layout.as_str().to_string_lossy())?;
    }
    source.extend_from_slice(input);
    let buffer = MemoryBuffer::create_from_memory_range_copy(&source, &name.to_string_lossy());
    let module = context.create_module_from_ir(buffer).map_err(|error| error.to_string_lossy().into_owned())?;
    module.set_data_layout(&layout);
    module.verify().map_err(|error| format!("{}: invalid module: {}", name.display(), error.to_string_lossy()))?;
    Ok(module)
}

pub fn write(module: &Module, text: bool, output: &mut impl Write) -> Result<()> {
    if text {
        output.write_all(module.print_to_string().to_bytes())?;
    } else {
        output.write_all(module.write_bitcode_to_memory().as_slice())?;
    }
    Ok(output.flush()?)
}
