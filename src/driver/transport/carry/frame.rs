//! What the stack frame loses: its objects' links to unnamed `alloca`s, and the alignment of the local block.

use std::collections::HashSet;

use yaml_rust2::Yaml;

use super::Carrier;
use crate::mir::Operand;
use crate::mir::ir::list_items;
use crate::target::Defect;

/// Every offset into a smaller frame fits the instruction that uses it.
const SMALLEST_OFFSET_LIMIT: i64 = 2048;

pub(super) fn restore(carrier: &mut Carrier) {
    let objects = carrier.function.header.value("stack").into_vec().unwrap_or_default();
    if objects.len() > 1 {
        align_local_block(carrier, &objects);
        name_allocas(carrier);
    }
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
    replace_field(carrier, first["id"].as_i64()?, "alignment", &alignment.to_string())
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
    let mut body = String::new();
    // Objects are numbered in the order of their `alloca`s.
    let mut ids = 0..;
    for line in std::mem::take(&mut carrier.body).split_inclusive('\n') {
        let alloca = line.split_once(" = alloca ").and_then(|parts| Some((ids.next()?, parts)));
        let Some((id, (value, operands))) = alloca.filter(|(id, _)| marked.contains(id)) else {
            body.push_str(line);
            continue;
        };
        let name = format!("rllc.object.{id}");
        let items = list_items(operands.trim_end());
        let space = items.iter().find(|item| item.starts_with("addrspace(")).unwrap_or(&"");
        let pointer = if has_typed_pointers { format!("{} {space}*", items[0]) } else { format!("ptr {space}") };
        body += &format!("  %{name} = alloca {operands}{value} = bitcast {pointer} %{name} to {pointer}\n");
        replace_field(carrier, id, "name", &name);
    }
    carrier.body = body;
}

/// Reads `%stack.3`, which has no name after it.
fn unnamed_object(operand: &Operand) -> Option<i64> {
    let Operand::Other(text) = operand else { return None };
    text.strip_prefix("%stack.")?.parse().ok()
}

fn replace_field(carrier: &mut Carrier, object: i64, field: &str, value: &str) -> Option<()> {
    let text = carrier.function.header.text_mut("stack")?;
    let entry = text.find(&format!("- {{ id: {object},"))?;
    let key = format!(" {field}: ");
    let start = entry + text[entry..].find(&key)? + key.len();
    let end = start + text[start..].find(',')?;
    text.replace_range(start..end, value);
    Some(())
}
