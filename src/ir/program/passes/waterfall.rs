//! Repeats a call once for each distinct value of the operands that must be in SGPRs.
//! Before: `call @f(i32 inreg %x)`
//! After:  `loop { %s = readfirstlane(%x); if %s == %x { call @f(i32 inreg %s); break } }`
//! Legal because each lane still makes the call once, with its own values. Only the set of lanes that make it
//! together changes, which a call that is not convergent cannot observe.

use llvm_sys::LLVMOpcode::{LLVMBitCast, LLVMIntToPtr, LLVMOr, LLVMPtrToInt, LLVMXor};
use llvm_sys::LLVMTypeKind::LLVMVoidTypeKind;
use llvm_sys::prelude::LLVMBasicBlockRef;

use super::Unit;
use crate::Result;
use crate::builder::{Builder, set_operand, size_in_bits};
use crate::lanes::Invariant;
use crate::split::split_after;
use crate::value::{Call, InlineAsm, Value};

/// A call, with the positions of the arguments to make uniform.
struct Site {
    call: Call,
    arguments: Vec<usize>,
}

pub fn run(unit: &Unit) -> Result<Vec<String>> {
    let calls: Vec<Call> = unit.function.instructions().into_iter().filter_map(Value::as_call).collect();
    let invariant = Invariant::of(unit.function);
    let sites: Vec<Site> = calls.iter().filter_map(|call| find(*call, &invariant)).collect();
    if sites.is_empty() {
        return Ok(Vec::new());
    }
    if calls.iter().filter_map(|call| call.intrinsic()).any(|name| name.starts_with("experimental.convergence.")) {
        return Err("cannot build a waterfall loop in a function with convergence control tokens".into());
    }
    let values: Vec<Value> = sites.iter().map(|site| site.call.value()).collect();
    let rests = split_after(unit.module, unit.function, &values)?;
    Ok(sites.iter().zip(rests).map(|(site, rest)| build_loop(unit, site, rest)).collect())
}

fn find(call: Call, invariant: &Invariant) -> Option<Site> {
    if call.is_convergent() || call.must_be_tail() || call.intrinsic().is_some() {
        return None;
    }
    let is_scalar: Vec<bool> = match call.inline_asm() {
        Some(asm) => scalar_inputs(&asm)?,
        None => call.arguments().zip(1..).map(|(_, index)| call.has_attribute_at(index, "inreg")).collect(),
    };
    let varying = call.arguments().zip(is_scalar).map(|(argument, scalar)| scalar && !invariant.contains(argument));
    let arguments: Vec<usize> =
        varying.enumerate().filter_map(|(position, varies)| varies.then_some(position)).collect();
    (!arguments.is_empty()).then_some(Site { call, arguments })
}

/// For each argument of an asm, whether it goes in an SGPR. None if the asm cannot be repeated: it has an effect
/// beside its results, or a result that all lanes share and that each turn would overwrite.
fn scalar_inputs(asm: &InlineAsm) -> Option<Vec<bool>> {
    let mut inputs = Vec::new();
    let mut has_result = false;
    for constraint in asm.constraints.split(',') {
        if let Some(output) = constraint.strip_prefix('=') {
            let output = output.trim_start_matches('&');
            has_result = true;
            (names_bank(output, 'v') || names_bank(output, 'a') || output == "^VA").then_some(())?;
        } else if let Some(clobber) = constraint.strip_prefix('~') {
            (clobber != "{memory}" && !clobber.starts_with("{exec")).then_some(())?;
        } else {
            inputs.push(is_scalar_constraint(constraint));
        }
    }
    // An asm without a result is there for its effect, whether or not it says so.
    (has_result && !asm.has_side_effects).then_some(inputs)
}

/// Whether a constraint is the bank's letter, or one of its registers such as `{v3}` or `{v[2:3]}`.
fn names_bank(constraint: &str, letter: char) -> bool {
    let register = constraint.strip_prefix('{').and_then(|name| name.strip_prefix(letter));
    constraint.chars().eq([letter])
        || register.is_some_and(|number| number.starts_with(|first: char| first == '[' || first.is_ascii_digit()))
}

/// On AMDGPU, "r" means an SGPR too.
fn is_scalar_constraint(constraint: &str) -> bool {
    constraint == "r" || constraint == "{m0}" || names_bank(constraint, 's')
}

fn build_loop(unit: &Unit, site: &Site, rest: LLVMBasicBlockRef) -> String {
    let call = site.call.value();
    let builder = unit.builder_before(call);
    let entry = call.block().expect("a call is an instruction");
    let [header, body, latch] =
        [c"waterfall", c"waterfall.call", c"waterfall.latch"].map(|name| builder.block_before(rest, name));
    builder.move_to_end(body);
    builder.adopt(call);
    builder.jump(latch);
    builder.move_to_end(entry);
    builder.jump(header);

    builder.move_to_end(header);
    let mut reader = FirstLane { unit, builder: &builder, difference: None };
    for (position, argument) in site.call.arguments().enumerate().filter(|(at, _)| site.arguments.contains(at)) {
        set_operand(call, position, reader.read(argument));
    }
    // Given a plain comparison, GVN would put the divergent value back in place of its equal.
    let difference = builder.opaque(reader.difference.unwrap_or(builder.i32(0)));
    builder.branch(builder.is_zero(difference), body, latch);

    builder.move_to_end(latch);
    if call.ty().kind() != LLVMVoidTypeKind {
        builder.merge(call, body, header);
    }
    // Seeing the same test twice, a pass could move the call out of the loop, to where all lanes have met again.
    builder.branch(builder.is_zero(builder.opaque(difference)), rest, header);

    let kind = if site.call.inline_asm().is_some() { "an asm" } else { "a call" };
    format!("looped over {} scalar operand(s) of {kind}", site.arguments.len())
}

/// Reads values of any type from the first active lane, 32 bits at a time.
struct FirstLane<'a, 'c> {
    unit: &'a Unit<'a, 'c>,
    builder: &'a Builder,
    /// Zero in the lanes that agree with the first on every bit read so far.
    difference: Option<Value>,
}

impl FirstLane<'_, '_> {
    fn read(&mut self, value: Value) -> Value {
        let (builder, ty) = (self.builder, value.ty());
        if let Some(count) = ty.member_count() {
            return (0..count).fold(ty.poison(), |whole, position| {
                builder.insert_member(whole, self.read(builder.extract_member(value, position)), position)
            });
        }
        let (element, length) = ty.as_vector().unzip();
        if element.unwrap_or(ty).address_space().is_some() {
            let address = builder.int(size_in_bits(self.unit.module, element.unwrap_or(ty)));
            let addresses = builder.cast(LLVMPtrToInt, value, length.map_or(address, |length| address.times(length)));
            return builder.cast(LLVMIntToPtr, self.read(addresses), ty);
        }
        let bits = size_in_bits(self.unit.module, ty);
        // Frozen before the cast, through which one poison element would spoil its neighbours.
        let integer = builder.cast(LLVMBitCast, builder.freeze(value), builder.int(bits));
        let padded = self.read_words(builder.resize(integer, bits.next_multiple_of(32)), bits.div_ceil(32));
        builder.cast(LLVMBitCast, builder.resize(padded, bits), ty)
    }

    fn read_words(&mut self, integer: Value, count: u32) -> Value {
        if count == 1 {
            return self.read_word(integer);
        }
        let builder = self.builder;
        let words = builder.cast(LLVMBitCast, integer, builder.int(32).times(count));
        let uniform = (0..count).map(|index| builder.i32(index)).fold(words.ty().poison(), |uniform, index| {
            builder.insert_element(uniform, self.read_word(builder.extract_element(words, index)), index)
        });
        builder.cast(LLVMBitCast, uniform, integer.ty())
    }

    fn read_word(&mut self, word: Value) -> Value {
        let first = self.builder.intrinsic("llvm.amdgcn.readfirstlane", &[word]);
        let differs = self.builder.binary(LLVMXor, first, word);
        self.difference = Some(self.difference.map_or(differs, |so_far| self.builder.binary(LLVMOr, so_far, differs)));
        first
    }
}
