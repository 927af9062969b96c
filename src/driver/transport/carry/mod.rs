//! Makes up for what a function loses on its way through MIR text. docs/transport.md lists the losses.

mod frame;
mod loadable;
mod pixel_inputs;
mod preload;
mod user_sgprs;

pub use loadable::loadable_text;

use std::collections::HashSet;

use yaml_rust2::Yaml;

use crate::driver::job::Job;
use crate::driver::spelling;
use crate::mir::ir::{IrFunction, IrIndex};
use crate::mir::{Function, InstId, Module, RegFlags, RegOperand};
use crate::output::{Patch, Setting};
use crate::target::Defect;

#[derive(Debug, thiserror::Error)]
#[error("MIR cannot carry function '{function}': {reason}")]
pub struct Loss {
    function: String,
    reason: Reason,
}

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("it has no name that MIR can spell")]
    Unnamed,
    #[error("its module has named barriers")]
    NamedBarriers,
    #[error("the number of its preloaded arguments is unknown")]
    Preload,
    #[error("a pixel input is neither a number nor a vector")]
    PixelInputType,
    #[error("it never returns, so that its input registers cannot be kept in the count")]
    NoReturn,
}

/// One function, and the changes that its IR and the output need.
struct Carrier<'a> {
    job: &'a Job<'a>,
    definition: IrFunction<'a>,
    function: &'a mut Function,
    /// Its `machineFunctionInfo`.
    info: Yaml,
    /// The rest of its definition's first line, after the parameters.
    tail: String,
    body: String,
    settings: Vec<(Setting, u32)>,
}

/// Edits the MIR of the first cut so that later runs rebuild its state, and returns what only the output can hold.
pub fn restore_state(module: &mut Module, job: &Job) -> Result<Vec<Patch>, Loss> {
    let Some(text) = &module.ir else { return Ok(Vec::new()) };
    let ir = IrIndex::new(text);
    let has_named_barriers = text.contains("target(\"amdgcn.named.barrier\"");
    let dynamic_lds = dynamic_lds_variables(text);
    let (mut patches, mut declarations, mut definitions) = (Vec::new(), String::new(), Vec::new());
    let mut slots = Vec::new();
    for (position, function) in module.functions.iter_mut().enumerate() {
        let name = function.name.clone();
        let loss = |reason| Loss { function: name.clone(), reason };
        let definition = ir.function(&name).ok_or_else(|| loss(Reason::Unnamed))?;
        if has_named_barriers {
            return Err(loss(Reason::NamedBarriers));
        }
        let info = function.header.value("machineFunctionInfo");
        let (tail, body) = (definition.suffix.into(), definition.body.into());
        let mut carrier = Carrier { job, definition, function, info, tail, body, settings: Vec::new() };
        user_sgprs::restore(&mut carrier).and_then(|()| pixel_inputs::restore(&mut carrier)).map_err(loss)?;
        frame::restore(&mut carrier);
        let marker = spelling::spell(&format!("llvm.amdgcn.{name}.dynlds"));
        if carrier.loses_dynamic_lds(&dynamic_lds) && !dynamic_lds.contains(marker.as_str()) {
            declarations += &format!("@{marker} = external global i8\n");
        }
        let patch = |(setting, value)| Patch { function: name.clone(), position, setting, value };
        patches.extend(carrier.settings.into_iter().map(patch));
        let (start, tail_start) = (ir.offset_of(definition.prefix), ir.offset_of(definition.suffix));
        definitions.push([&text[start..tail_start], &carrier.tail, "\n", &carrier.body].concat());
        slots.push(start..ir.offset_of(definition.body) + definition.body.len());
    }

    // llc compiles callees first, but a resumed one goes by the order of the IR.
    slots.sort_by_key(|slot| slot.start);
    let (mut reordered, mut copied) = (String::with_capacity(text.len()), 0);
    for (slot, definition) in slots.into_iter().zip(definitions) {
        reordered.extend([&pixel_inputs::without_initial_mask(&text[copied..slot.start], job), definition.as_str()]);
        copied = slot.end;
    }
    module.ir = Some(reordered + &pixel_inputs::without_initial_mask(&text[copied..], job) + &declarations);
    Ok(patches)
}

/// The external LDS variables that are arrays of no elements.
fn dynamic_lds_variables(ir: &str) -> HashSet<&str> {
    let is_dynamic = |line: &&str| line.contains(" = external ") && line.contains("addrspace(3) global [0 x ");
    ir.lines()
        .filter(|line| line.starts_with('@'))
        .filter(is_dynamic)
        .flat_map(|line| spelling::names(line, b'@'))
        .collect()
}

fn is_inreg(parameter: &str) -> bool {
    parameter.split(' ').any(|word| word == "inreg")
}

impl Carrier<'_> {
    fn is_kernel(&self) -> bool {
        self.definition.has_keyword("amdgpu_kernel") || self.definition.has_keyword("spir_kernel")
    }

    /// SelectionDAG notes that a kernel uses dynamic LDS. After that, only a variable of a reserved name can say so.
    fn loses_dynamic_lds(&self, variables: &HashSet<&str>) -> bool {
        let is_aligned_for_it = self.info["dynLDSAlign"].as_i64().is_some_and(|alignment| alignment > 1);
        let names_it =
            || !variables.is_empty() && spelling::names(&self.body, b'@').any(|name| variables.contains(name));
        self.job.release.has(Defect::DynamicLdsLost)
            && self.is_kernel()
            && self.function.header.value("selected").as_bool() != Some(true)
            && (is_aligned_for_it || names_it())
    }

    /// Keeps a register that the hardware fills in the function's register count, though no instruction reads it.
    fn count_register(&mut self, name: &str) -> Result<(), Reason> {
        let is_return = |&id: &InstId| matches!(self.function[id].name(), "S_ENDPGM" | "SI_RETURN_TO_EPILOG");
        let returns: Vec<InstId> = self.function.insts().filter(is_return).collect();
        for &id in &returns {
            self.function[id].operands.push(RegOperand::implicit(name).with(RegFlags::UNDEF).into());
        }
        if returns.is_empty() { Err(Reason::NoReturn) } else { Ok(()) }
    }
}
