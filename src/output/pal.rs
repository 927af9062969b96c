//! PAL metadata, in its four forms: YAML or a list of numbers in assembly, MessagePack or pairs of words in a note.

use rmpv::Value;

use super::{OutputError, Patch};

const MALFORMED: OutputError = OutputError::Malformed("PAL metadata");

/// PAL has one value a register, in which llc merges the bits of all functions.
fn patched(register: u32, word: u32, patches: &[Patch]) -> u32 {
    let relevant = patches.iter().filter(|patch| patch.setting.register() == Some(register));
    let (mask, bits) = relevant.fold((0, 0), |(mask, bits), patch| (mask | patch.setting.mask(), bits | patch.bits()));
    word & !mask | bits
}

pub(super) fn patch_lines(lines: &mut [String], patches: &[Patch]) -> Result<(), OutputError> {
    let mut in_yaml = false;
    for line in lines {
        if let Some(list) = line.strip_prefix("\t.amd_amdgpu_pal_metadata ") {
            let mut words: Vec<u32> = list.split(',').map(number).collect::<Option<_>>().ok_or(MALFORMED)?;
            words.chunks_exact_mut(2).for_each(|pair| pair[1] = patched(pair[0], pair[1], patches));
            let list: Vec<String> = words.iter().map(|word| format!("{word:#x}")).collect();
            *line = format!("\t.amd_amdgpu_pal_metadata {}", list.join(","));
        } else if line.ends_with("amdgpu_pal_metadata") {
            in_yaml = line == "\t.amdgpu_pal_metadata";
        } else if in_yaml && let Some(new) = patch_entry(line, patches) {
            *line = new;
        }
    }
    Ok(())
}

/// Reads `0x2e13 (COMPUTE_PGM_RSRC2): 0x139a`, whose key some releases quote.
fn patch_entry(line: &str, patches: &[Patch]) -> Option<String> {
    let register = number(line.trim_start_matches([' ', '\'', '-']).split_once(" (")?.0)?;
    let (key, value) = line.rsplit_once(' ')?;
    let old = number(value)?;
    let new = patched(register, old, patches);
    (new != old).then(|| format!("{key} {new:#x}"))
}

fn number(text: &str) -> Option<u32> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

pub(super) fn patch_pairs(note: &[u8], patches: &[Patch]) -> Vec<u8> {
    let words: Vec<u32> = note.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let pairs = words.chunks_exact(2).flat_map(|pair| [pair[0], patched(pair[0], pair[1], patches)]);
    pairs.flat_map(u32::to_le_bytes).collect()
}

pub(super) fn patch_message_pack(mut note: &[u8], patches: &[Patch]) -> Result<Vec<u8>, OutputError> {
    let mut document = rmpv::decode::read_value(&mut note).map_err(|_| MALFORMED)?;
    for (register, value) in registers(&mut document).into_iter().flatten() {
        if let Some((register, word)) = register.as_u64().zip(value.as_u64()) {
            *value = patched(register as u32, word as u32, patches).into();
        }
    }
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, &document).map_err(|_| MALFORMED)?;
    Ok(bytes)
}

/// Version 3 of the metadata has none.
fn registers(document: &mut Value) -> Option<&mut Vec<(Value, Value)>> {
    let Value::Array(pipelines) = entry(document, "amdpal.pipelines")? else { return None };
    let Value::Map(registers) = entry(pipelines.first_mut()?, ".registers")? else { return None };
    Some(registers)
}

fn entry<'a>(map: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let Value::Map(entries) = map else { return None };
    entries.iter_mut().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
}
