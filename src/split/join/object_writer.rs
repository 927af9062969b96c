//! Lays kernels out as LLVM's ELF writer does.

use std::collections::{HashMap, HashSet};

use object::elf::{self, FileHeader64, SectionHeader64, Sym64};
use object::read::elf::{SectionHeader, Sym};
use object::{LittleEndian as LE, bytes_of};
use rmpv::Value;

use super::object_reader::{
    DESCRIPTOR_SIZE, KERNELS_KEY, Kernel, NOTE_HEADER_SIZE, Object, Relocation, Section, Symbol,
};

/// The sections whose contents depend on the kernels.
pub const REBUILT: [&str; 7] = [".text", ".rodata", ".note", ".symtab", ".rela.text", ".rela.rodata", ".strtab"];
const KERNEL_ALIGNMENT: usize = 256;
const S_NOP: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();
const REL32_LOW: u64 = 10;

/// In the order of first mention, as the assembler has them.
#[derive(Default)]
struct Symbols<'a> {
    list: Vec<Symbol<'a>>,
    names: HashSet<&'a str>,
    /// Where the descriptors end.
    constants: usize,
}

impl<'a> Symbols<'a> {
    fn add(&mut self, symbol: Symbol<'a>) {
        if self.names.insert(symbol.name) {
            self.list.push(symbol);
        }
    }

    fn add_variable(&mut self, symbol: &Symbol<'a>) {
        self.add(symbol.at(symbol.value() + if symbol.section == Some(".rodata") { self.constants } else { 0 }));
    }
}

pub fn write<'a>(picks: &[(&Object<'a>, usize)], variables: &[&str]) -> Option<Vec<u8>> {
    let (first, _) = *picks.first()?;
    if picks.iter().any(|(object, _)| object.frame != first.frame) {
        return None;
    }
    let kernels = || picks.iter().map(|&(object, position)| (object, &object.kernels[position]));
    let uses_constants = |kernel: &Kernel| kernel.code_relocations.iter().any(|it| it.symbol.is_empty());
    let constants_symbol = kernels().find(|(_, it)| uses_constants(it)).and_then(|(it, _)| it.constants_symbol);

    let mut symbols = Symbols { constants: picks.len() * DESCRIPTOR_SIZE, ..Symbols::default() };
    let (mut text, mut rodata, mut in_text, mut in_rodata) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (object, kernel) in kernels() {
        pad(&mut text, KERNEL_ALIGNMENT, 0, &S_NOP);
        symbols.add(kernel.symbol.at(text.len()));
        kernel
            .code_relocations
            .iter()
            .filter_map(|it| target(object, kernel, it))
            .for_each(|it| symbols.add_variable(it));
        constants_symbol.into_iter().for_each(|symbol| symbols.add(symbol));
        symbols.add(kernel.descriptor_symbol.at(rodata.len()));
        kernel.figures.iter().for_each(|figure| symbols.add(*figure));
        in_text.extend(kernel.code_relocations.iter().map(|relocation| (text.len(), relocation)));
        in_rodata.extend(kernel.descriptor_relocations.iter().map(|relocation| (rodata.len(), relocation)));
        text.extend(kernel.code);
        rodata.extend(kernel.descriptor);
    }
    let (alignment, length) = first.frame.end_padding;
    pad(&mut text, alignment, length, first.frame.end_word);
    rodata.extend(first.frame.constants);
    first.maxima.iter().for_each(|symbol| symbols.add(*symbol));
    variables.iter().filter_map(|name| first.variables.get(name)).for_each(|symbol| symbols.add_variable(symbol));
    symbols.list.sort_by_key(|symbol| !symbol.entry.is_local());

    // Only an object with relocations in its code has a section for them.
    let model = kernels().find(|(_, kernel)| !kernel.code_relocations.is_empty()).map_or(first, |(object, _)| object);
    let mut sections = model.sections.clone();
    sections.retain(|section| section.name != ".rela.text" || !in_text.is_empty());
    let names = sections.iter().map(|section| section.name).chain(symbols.list.iter().map(|symbol| symbol.name));
    let strings = Strings::of(names);
    let numbers: HashMap<&str, usize> = symbols.list.iter().map(|symbol| symbol.name).zip(1..).collect();
    let contents = [
        text,
        rodata,
        note(first, kernels().map(|(_, kernel)| kernel.metadata.clone()).collect())?,
        symbol_table(&symbols.list, &sections, &strings)?,
        relocation_table(&in_text, &numbers, symbols.constants)?,
        relocation_table(&in_rodata, &numbers, symbols.constants)?,
        strings.bytes.clone(),
    ];
    let locals = 1 + symbols.list.iter().filter(|symbol| symbol.entry.is_local()).count();
    let sections = sections.iter().map(|section| match REBUILT.iter().position(|name| *name == section.name) {
        Some(index) => Section { data: &contents[index], ..*section },
        None => *section,
    });
    file(first.header, sections.collect(), &strings, locals)
}

fn pad(bytes: &mut Vec<u8>, alignment: usize, length: usize, word: &[u8]) {
    let missing = bytes.len().next_multiple_of(alignment) + length - bytes.len();
    bytes.extend(word.iter().cycle().take(missing));
}

/// The variable that an instruction names. The relocation of a local one tells only its address.
fn target<'o, 'a>(object: &'o Object<'a>, kernel: &Kernel, relocation: &Relocation) -> Option<&'o Symbol<'a>> {
    if !relocation.symbol.is_empty() {
        return object.variables.get(relocation.symbol);
    }
    if relocation.entry.r_info.get(LE) & 0xffff_ffff != REL32_LOW {
        return None;
    }
    // The addend makes up for the distance from `s_getpc_b64`, which gfx12 follows with an `s_sext_i32_i16`.
    let earlier = u32::from_le_bytes(*kernel.code.get(relocation.offset.checked_sub(8)?..)?.first_chunk()?);
    let distance = if earlier & 0xff80_ff00 == 0xbe80_0f00 { 8 } else { 4 };
    let address = usize::try_from(relocation.addend - distance).ok()?;
    let holds_it = |symbol: &&Symbol| (symbol.value()..symbol.value() + symbol.size()).contains(&address);
    object.variables.values().filter(|symbol| symbol.section == Some(".rodata")).find(holds_it)
}

fn note(model: &Object, kernels: Vec<Value>) -> Option<Vec<u8>> {
    let mut metadata = model.frame.metadata.clone();
    metadata.iter_mut().find(|(key, _)| key.as_str() == Some(KERNELS_KEY))?.1 = Value::Array(kernels);
    let mut note = model.sections.iter().find(|section| section.name == ".note")?.data[..NOTE_HEADER_SIZE].to_vec();
    rmpv::encode::write_value(&mut note, &Value::Map(metadata)).ok()?;
    let size = (note.len() - NOTE_HEADER_SIZE) as u32;
    note[4..8].copy_from_slice(&size.to_le_bytes());
    pad(&mut note, 4, 0, &[0]);
    Some(note)
}

fn number_of(sections: &[Section], name: &str) -> Option<u32> {
    Some(sections.iter().position(|section| section.name == name)? as u32 + 1)
}

fn symbol_table(symbols: &[Symbol], sections: &[Section], strings: &Strings) -> Option<Vec<u8>> {
    let mut table = vec![0; size_of::<Sym64<LE>>()];
    for &Symbol { name, section, mut entry } in symbols {
        entry.st_name.set(LE, strings.offsets[name]);
        if let Some(section) = section {
            entry.st_shndx.set(LE, elf::SymbolSection(number_of(sections, section)? as u16));
        }
        table.extend(bytes_of(&entry));
    }
    Some(table)
}

fn relocation_table(
    list: &[(usize, &Relocation)],
    numbers: &HashMap<&str, usize>,
    constants: usize,
) -> Option<Vec<u8>> {
    let mut table = Vec::new();
    for &(start, &Relocation { offset, mut entry, symbol, addend }) in list {
        entry.r_offset.set(LE, (start + offset) as u64);
        entry.r_info.set(LE, (*numbers.get(symbol)? as u64) << 32 | entry.r_info.get(LE) & 0xffff_ffff);
        entry.r_addend.set(LE, addend + if symbol.is_empty() { constants as i64 } else { 0 });
        table.extend(bytes_of(&entry));
    }
    Some(table)
}

/// The contents come first, then the symbols, the relocations, the strings and the section headers.
fn file(mut header: FileHeader64<LE>, mut sections: Vec<Section>, strings: &Strings, locals: usize) -> Option<Vec<u8>> {
    let mut order: Vec<usize> = (0..sections.len()).collect();
    order.sort_by_key(|&index| REBUILT[3..].iter().position(|name| *name == sections[index].name));
    let mut bytes = vec![0; size_of_val(&header)];
    for index in order {
        let Section { name, mut header, data } = sections[index];
        pad(&mut bytes, header.sh_addralign(LE).max(1) as usize, 0, &[0]);
        header.sh_name.set(LE, strings.offsets[name]);
        header.sh_offset.set(LE, bytes.len() as u64);
        if REBUILT.contains(&name) {
            header.sh_size.set(LE, data.len() as u64);
        }
        if let Some(subject) = name.strip_prefix(".rela") {
            header.sh_link.set(LE, number_of(&sections, ".symtab")?);
            header.sh_info.set(LE, number_of(&sections, subject)?);
        } else if name == ".symtab" {
            header.sh_info.set(LE, locals as u32);
        }
        bytes.extend(data);
        sections[index].header = header;
    }
    pad(&mut bytes, 8, 0, &[0]);
    header.e_shoff.set(LE, bytes.len() as u64);
    header.e_shnum.set(LE, sections.len() as u16 + 1);
    bytes[..size_of_val(&header)].copy_from_slice(bytes_of(&header));
    bytes.extend([0; size_of::<SectionHeader64<LE>>()]);
    bytes.extend(sections.iter().flat_map(|section| bytes_of(&section.header)));
    Some(bytes)
}

struct Strings<'a> {
    bytes: Vec<u8>,
    offsets: HashMap<&'a str, u32>,
}

impl<'a> Strings<'a> {
    /// Sorted by their ends, so that one which ends another can share its bytes.
    fn of(names: impl Iterator<Item = &'a str>) -> Self {
        let mut names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        names.sort_by(|first, second| second.bytes().rev().cmp(first.bytes().rev()));
        let mut strings = Self { bytes: vec![0], offsets: HashMap::from([("", 0)]) };
        let mut previous = "";
        for name in names {
            if !previous.ends_with(name) {
                strings.bytes.extend(name.bytes().chain([0]));
                previous = name;
            }
            strings.offsets.insert(name, (strings.bytes.len() - name.len() - 1) as u32);
        }
        strings
    }
}
