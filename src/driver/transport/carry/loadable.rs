//! Respells what llc prints but refuses to read, or misreads.

use std::collections::HashSet;

use std::collections::HashMap;

use crate::driver::spelling::is_plain;
use crate::mir::{Function, Inst, Module, PhysReg, RegFlags, RegOperand};

const STACK_OBJECT: &str = "%stack.";
const BLOCK_ATTRIBUTES: [&str; 7] = [
    "address-taken",
    "machine-block-address-taken",
    "ir-block-address-taken",
    "landing-pad",
    "inlineasm-br-indirect-target",
    "align ",
    "call-frame-size ",
];

/// Before `finalize-isel`, the stack registers are stand-ins that the loader's verifier refuses.
pub fn loadable_text(mut module: Module, is_finalized: bool) -> String {
    let mut odd_objects = HashMap::new();
    for function in &mut module.functions {
        for id in function.insts().collect::<Vec<_>>() {
            respell(&mut function[id]);
        }
        function.blocks_mut().iter_mut().for_each(|block| drop_odd_block_name(&mut block.label));
        // At this point of the pipeline, the field does nothing but turn the verifier off.
        if let Some(skips_verifier) = function.header.text_mut("failedISel") {
            *skips_verifier = format!(" {}\n", !is_finalized);
        }
        omit_callers_scratch_descriptor(function);
        drop_stale_kills(function);
        quote_object_names(function);
        note_odd_objects(function, &mut odd_objects);
    }
    let text = module.to_string();
    if odd_objects.is_empty() { text } else { without_object_names(&text, &odd_objects) }
}

/// With 32 lanes llc narrows VCC, but the loader wants the register that the opcode's description names.
fn widen_vcc(inst: &mut Inst) {
    let is_implicit =
        |operand: RegOperand, name| operand.is_implicit() && operand.physical().is_some_and(|reg| reg.name() == name);
    if !["V_", "S_CBRANCH_VCC", "SI_"].iter().any(|family| inst.name().starts_with(family))
        || inst.regs().any(|operand| is_implicit(operand, "vcc"))
    {
        return;
    }
    let narrow_read = inst.reads().find(|&operand| is_implicit(operand, "vcc_lo"));
    for operand in inst.regs_mut().filter(|operand| is_implicit(**operand, "vcc_lo")) {
        operand.reg = PhysReg::new("vcc").into();
    }
    // Without it, old releases take a write of the low half for dead, and delete it.
    inst.operands.extend(narrow_read.map(Into::into));
}

/// llc's own passes leave marks of a last use that is not the last, which the loader's verifier refuses.
fn drop_stale_kills(function: &mut Function) {
    for block in function.blocks().iter().map(|block| block.id).collect::<Vec<_>>() {
        let mut read_later = HashSet::new();
        for id in function.insts_in(block).collect::<Vec<_>>().into_iter().rev() {
            for operand in function[id].regs_mut().filter(|it| it.vreg().is_some_and(|reg| read_later.contains(&reg))) {
                operand.flags.remove(RegFlags::KILLED);
            }
            if !function[id].is_debug() {
                read_later.extend(function[id].reads().filter_map(RegOperand::vreg));
            }
        }
    }
}

fn respell(inst: &mut Inst) {
    widen_vcc(inst);
    // Without its relaxation, an access is ordered more strictly, which is always right.
    inst.attachments.retain(|attachment| attachment.keyword != "mmra");
    for access in &mut inst.memory {
        // A node that code generation made is printed as its address. It is only a hint.
        while let Some((before, rest)) = access.0.split_once(" <0x")
            && let Some(((before, _kind), (_, after))) = before.rsplit_once(", !").zip(rest.split_once('>'))
        {
            access.0 = [before, after].concat().into();
        }
        // An access with no named source may alias anything. Its size and ordering stay.
        if let Some((before, rest)) = access.0.split_once(" custom \"")
            && let Some((before, _preposition)) = before.rsplit_once(' ')
        {
            access.0 = [before, &rest[rest.find([',', ')']).unwrap_or(rest.len())..]].concat().into();
        }
    }
}

/// The loader would count it as user SGPRs, which PAL then reports. Unlisted, it takes its place in the calling
/// convention all the same.
fn omit_callers_scratch_descriptor(function: &mut Function) {
    if let Some(info) = function.header.text_mut("machineFunctionInfo")
        && info.contains("isEntryFunction: false")
    {
        *info = info.split_inclusive('\n').filter(|line| !line.contains("privateSegmentBuffer:")).collect();
    }
}

/// Turns `bb.1.a name (align 4)` into `bb.1 (align 4)`. Older releases cannot read the name even in quotes.
fn drop_odd_block_name(label: &mut String) {
    let Some(text) = label.strip_prefix('.') else { return };
    let starts_attributes = |&at: &usize| BLOCK_ATTRIBUTES.iter().any(|word| text[at + 2..].starts_with(word));
    let (name, attributes) = text.split_at(text.rfind(" (").filter(starts_attributes).unwrap_or(text.len()));
    if !is_plain(name) {
        *label = attributes.into();
    }
}

/// llc does not quote a name for a comma in it, though the name stands in a YAML list.
fn quote_object_names(function: &mut Function) {
    const KEY: &str = ", name: ";
    let Some(objects) = function.header.text_mut("stack") else { return };
    let quoted = |entry: &str| {
        let name = entry[..entry.find(" type: ")?].trim_end().strip_suffix(',')?;
        (name.contains(',') && !name.starts_with(['\'', '"'])).then(|| format!("'{name}'{}", &entry[name.len()..]))
    };
    let entries: Vec<String> = objects.split(KEY).map(|entry| quoted(entry).unwrap_or_else(|| entry.into())).collect();
    *objects = entries.join(KEY);
}

/// Collects `.name` under the number of each stack object whose name would need quotes.
fn note_odd_objects(function: &Function, names: &mut HashMap<i64, Vec<String>>) {
    for object in function.header.value("stack") {
        if let Some((id, name)) = object["id"].as_i64().zip(object["name"].as_str()).filter(|(_, name)| !is_plain(name))
        {
            names.entry(id).or_default().push(format!(".{name}"));
        }
    }
}

/// Works on text, because such a name can hold anything that separates operands.
fn without_object_names(text: &str, names: &HashMap<i64, Vec<String>>) -> String {
    let mut parts = text.split(STACK_OBJECT);
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (number, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
        let candidates = number.parse().ok().and_then(|id| names.get(&id)).into_iter().flatten();
        let length = candidates.filter(|name| rest.starts_with(*name)).map(String::len).max().unwrap_or(0);
        result.extend([STACK_OBJECT, number, &rest[length..]]);
    }
    result
}
