//! The passes that `rllc::ir::PASSES` lists. Each returns a description of every rewrite that it made.

mod constant_index;
mod hidden_select;
mod indexed_load;
mod odd_width;
mod waterfall;

use inkwell::module::Module;
use llvm_sys::LLVMOpcode::{LLVMAnd, LLVMExtractElement, LLVMInsertElement};
use rllc::ir::{LLVM_MAJOR, WATERFALL};
use rllc::target::{Release, Target};

use crate::Result;
use crate::builder::Builder;
use crate::value::{Function, Value};

/// The function that a pass works on.
pub struct Unit<'a, 'c> {
    module: &'a Module<'c>,
    function: Function,
    /// None if no processor is named.
    target: Option<Target>,
}

impl<'a, 'c> Unit<'a, 'c> {
    pub fn new(module: &'a Module<'c>, function: Function, mcpu: Option<&str>) -> Self {
        let processor = function.string_attribute("target-cpu").or(mcpu.map(str::to_owned));
        let target = processor.map(|processor| Target::new(Release(LLVM_MAJOR), &processor, ""));
        Self { module, function, target }
    }

    fn builder_before(&self, instruction: Value) -> Builder {
        Builder::before(self.module, instruction)
    }
}

pub fn run(name: &str, unit: &Unit) -> Result<Vec<String>> {
    match name {
        "ir-constant-index" => Ok(constant_index::run(unit)),
        "ir-indexed-load" => Ok(indexed_load::run(unit)),
        "ir-odd-width" => Ok(odd_width::run(unit)),
        "ir-hidden-select" => Ok(hidden_select::run(unit)),
        WATERFALL => waterfall::run(unit),
        _ => Err(format!("the pass {name} is listed but not built in").into()),
    }
}

/// The index of an `extractelement` or `insertelement`, unless it is a constant.
fn dynamic_index(access: Value) -> Option<Value> {
    let is_access = access.is(LLVMExtractElement) || access.is(LLVMInsertElement);
    is_access.then(|| access.operands().last())?.filter(|index| !index.is_constant())
}

/// `index` as an `i32` that is below `length` whatever it was. An index out of range makes the IR's result poison and
/// no more, so it must not reach an address or a register number.
fn bounded_index(builder: &Builder, index: Value, length: u32) -> Value {
    let (index, last) = (builder.freeze(builder.resize(index, 32)), builder.i32(length - 1));
    if length.is_power_of_two() {
        builder.binary(LLVMAnd, index, last)
    } else {
        builder.intrinsic("llvm.umin", &[index, last])
    }
}
