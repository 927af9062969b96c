//! What the stack frame loses: its objects' links to unnamed `alloca`s, and its alignments.

use std::collections::HashSet;

use yaml_rust2::Yaml;

use super::Carrier;
use crate::mir::Operand;
use crate::mir::ir::list_items;
use crate::target::Defect;

/// Every offset into a smaller frame fits the instruction that uses it.
const SMALLEST_OFFSET_LIMIT: i64 = 2048;

pub(super) fn restore(carrier: &mut Carrier) {
    keep_frame_alignment(carrier);
    let objects = carrier.function.header.value("stack").into_vec().unwrap_or_default();
    if objects.len() > 1 {
        align_local_block(carrier, &objects);
        name_allocas(carrier);
    }
}

/// The loader makes the frame as aligned as the arguments on the stack, which would pad it.
fn keep_frame_alignment(carrier: &mut Carrier) -> Option<()> {
    let header = &carrier.function.header;
    let limit = header.value("frameInfo")["maxAlignment"].as_i64()?;
    let exceeding = header.value("fixedStack").into_iter().filter(|object| object["alignment"].as_i64() > Some(limit));
    let ids: HashSet<i64> = exceeding.filter_map(|object| object["id"].as_i64()).collect();
    replace_fields(carrier, "fixedStack", "alignment", |id| ids.contains(&id).then(|| limit.to_string()));
    Some(())
}

/// A base register may reach from one object of the local block into the next. The loader forgets that there is a
/// block, and lays its objects out one by one: at the same distances only if the first is as aligned as the block.
fn align_local_block(carrier: &mut Carrier, objects: &[Yaml]) -> Option<()> {
    let size = carrier.function.header.value("frameInfo")["localFrameSize"].as_i64()?;
    if size < SMALLEST_OFFSET_LIMIT && !carrier.job.release.has(Defect::BaseRegistersInSmallFrames) {
        return None;
    }
    let block = || objects.iter().filter(|object| !object["local-offset"].is_badvalue());
    let (first, alignment) = (block().next()?, block().filter_map(|object| object["alignment"].as_i64()).max()?);
    replace_fields(carrier, "stack", "alignment", |id| {
        (first["id"].as_i64() == Some(id)).then(|| alignment.to_string())
    });
    Some(())
}

/// Stack colouring needs the `alloca` of each object that has lifetime markers, and MIR finds it only by name.
/// An unnamed one gets a name, and a cast takes over its number.
fn name_allocas(carrier: &mut Carrier) {
    let function = &*carrier.function;
    let markers = function.insts().map(|id| &function[id]).filter(|inst| inst.name().starts_with("LIFETIME_"));
    let marked: HashSet<i64> = markers.filter_map(|marker| unnamed_object(marker.operands.first()?)).collect();
    if marked.is_empty() {
        return;
    }
    let has_typed_pointers = carrier.body.contains("@llvm.lifetime.start.p5i8(") || carrier.body.contains(".p0i8(");
    let name_of = |id| format!("rllc.object.{id}");
    let mut body = String::new();
    // Objects are numbered in the order of their `alloca`s.
    let mut ids = 0..;
    for line in std::mem::take(&mut carrier.body).split_inclusive('\n') {
        let alloca = line.split_once(" = alloca ").and_then(|parts| Some((ids.next()?, parts)));
        let Some((id, (value, operands))) = alloca.filter(|(id, _)| marked.contains(id)) else {
            body.push_str(line);
            continue;
        };
        let name = name_of(id);
        let items = list_items(operands.trim_end());
        let space = items.iter().find(|item| item.starts_with("addrspace(")).unwrap_or(&"");
        let pointer = if has_typed_pointers { format!("{} {space}*", items[0]) } else { format!("ptr {space}") };
        body += &format!("  %{name} = alloca {operands}{value} = bitcast {pointer} %{name} to {pointer}\n");
    }
    carrier.body = body;
    replace_fields(carrier, "stack", "name", |id| marked.contains(&id).then(|| name_of(id)));
}

/// Reads `%stack.3`, which has no name after it.
fn unnamed_object(operand: &Operand) -> Option<i64> {
    let Operand::Other(text) = operand else { return None };
    text.strip_prefix("%stack.")?.parse().ok()
}

/// Gives the fields of a list's objects the values that `new` has for their ids.
fn replace_fields(carrier: &mut Carrier, list: &str, field: &str, new: impl Fn(i64) -> Option<String>) {
    const ENTRY: &str = "- { id: ";
    let Some(text) = carrier.function.header.text_mut(list) else { return };
    let key = format!(" {field}: ");
    let replaced = |entry: &str| {
        let value = new(entry.split_once(',')?.0.parse().ok()?)?;
        let (before, rest) = entry.split_once(&key)?;
        Some([before, &key, &value, &rest[rest.find(',')?..]].concat())
    };
    let entries: Vec<String> = text.split(ENTRY).map(|entry| replaced(entry).unwrap_or_else(|| entry.into())).collect();
    *text = entries.join(ENTRY);
}
