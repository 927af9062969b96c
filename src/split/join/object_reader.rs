//! An HSA code object that has only kernels, taken apart into them and the rest.

use std::collections::HashMap;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use rmpv::Value;

use super::{Parts, object_writer};

pub const DESCRIPTOR_SIZE: usize = 64;
/// A note's three words, and the name `AMDGPU`.
pub const NOTE_HEADER_SIZE: usize = 20;
pub const KERNELS_KEY: &str = "amdhsa.kernels";
const LARGEST_ALIGNMENT: u64 = 4096;
/// The alignment and the length of what llc puts after the last function, by processor.
const END_PADDINGS: [(usize, usize); 4] = [(1, 0), (64, 192), (128, 384), (64, 1024)];

pub struct Object<'a> {
    pub header: FileHeader64<LE>,
    /// Without the null section.
    pub sections: Vec<Section<'a>>,
    pub frame: Frame<'a>,
    pub kernels: Vec<Kernel<'a>>,
    /// The value of one in `.rodata` counts from the end of the descriptors.
    pub variables: HashMap<&'a str, Symbol<'a>>,
    /// The symbol of `.rodata`, if a relocation uses it.
    pub constants_symbol: Option<Symbol<'a>>,
    /// Absolute symbols of no kernel.
    pub maxima: Vec<Symbol<'a>>,
}

/// What is the same in the object for every piece.
#[derive(PartialEq)]
pub struct Frame<'a> {
    /// `.rodata` after the descriptors.
    pub constants: &'a [u8],
    pub end_padding: (usize, usize),
    pub end_word: &'a [u8],
    /// With an empty list of kernels.
    pub metadata: Vec<(Value, Value)>,
    other_sections: Vec<(&'a str, &'a [u8])>,
}

#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub name: &'a str,
    pub header: SectionHeader64<LE>,
    pub data: &'a [u8],
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub section: Option<&'a str>,
    pub entry: Sym64<LE>,
}

pub struct Kernel<'a> {
    pub symbol: Symbol<'a>,
    pub code: &'a [u8],
    pub code_relocations: Vec<Relocation<'a>>,
    pub descriptor_symbol: Symbol<'a>,
    pub descriptor: &'a [u8],
    pub descriptor_relocations: Vec<Relocation<'a>>,
    /// Absolute symbols such as `KERNEL.num_vgpr`.
    pub figures: Vec<Symbol<'a>>,
    pub metadata: Value,
}

pub struct Relocation<'a> {
    /// From the start of the code or the descriptor.
    pub offset: usize,
    pub entry: Rela64<LE>,
    /// Empty for the symbol of `.rodata`. The addend then counts from the end of the descriptors.
    pub symbol: &'a str,
    pub addend: i64,
}

impl Symbol<'_> {
    pub fn value(&self) -> usize {
        self.entry.st_value(LE) as usize
    }

    pub fn size(&self) -> usize {
        self.entry.st_size(LE) as usize
    }

    pub fn at(mut self, value: usize) -> Self {
        self.entry.st_value.set(LE, value as u64);
        self
    }
}

impl<'a> Parts<'a> for Object<'a> {
    fn read(output: &'a [u8]) -> Option<Self> {
        let header = FileHeader64::<LE>::parse(output).ok()?;
        let (sections, symbols) = tables(header, output)?;
        let data = |name| sections.iter().find(|section| section.name == name).map(|section| section.data);
        let (text, rodata) = (data(".text")?, data(".rodata")?);
        let Value::Map(mut metadata) = rmpv::decode::read_value(&mut data(".note")?.get(NOTE_HEADER_SIZE..)?).ok()?
        else {
            return None;
        };
        let (_, list) = metadata.iter_mut().find(|(key, _)| key.as_str() == Some(KERNELS_KEY))?;
        let entries = Vec::<Value>::try_from(std::mem::replace(list, Value::Nil)).ok()?;
        let descriptors = entries.len() * DESCRIPTOR_SIZE;

        let by_name: HashMap<&str, Symbol> = symbols.iter().map(|symbol| (symbol.name, *symbol)).collect();
        let relocations = |section| relocations(data(section).unwrap_or_default(), &symbols, descriptors);
        let (mut in_text, mut in_rodata) = (relocations(".rela.text")?, relocations(".rela.rodata")?);
        let mut kernels = Vec::new();
        let functions = symbols.iter().filter(|symbol| symbol.section == Some(".text"));
        for (&symbol, metadata) in functions.rev().zip(entries.into_iter().rev()) {
            let descriptor_symbol = *by_name.get(format!("{}.kd", symbol.name).as_str())?;
            kernels.push(Kernel {
                code: text.get(symbol.value()..)?.get(..symbol.size())?,
                code_relocations: take_from(&mut in_text, symbol.value()),
                descriptor: rodata.get(descriptor_symbol.value()..)?.get(..DESCRIPTOR_SIZE)?,
                descriptor_relocations: take_from(&mut in_rodata, descriptor_symbol.value()),
                figures: Vec::new(),
                symbol,
                descriptor_symbol,
                metadata,
            });
        }
        kernels.reverse();

        let last = kernels.last()?.symbol;
        let padding = &text[last.value() + last.size()..];
        let is_padding = |(alignment, length): &(usize, usize)| (*length..length + alignment).contains(&padding.len());
        let is_other = |section: &&Section| !object_writer::REBUILT.contains(&section.name);
        let frame = Frame {
            constants: rodata.get(descriptors..)?,
            end_padding: END_PADDINGS.into_iter().find(is_padding)?,
            end_word: padding.get(..4).unwrap_or_default(),
            other_sections: sections.iter().filter(is_other).map(|section| (section.name, section.data)).collect(),
            metadata,
        };
        let (variables, maxima) = (HashMap::new(), Vec::new());
        let mut object = Self { header: *header, sections, frame, kernels, variables, constants_symbol: None, maxima };
        object.sort_out(&symbols[1..]);
        Some(object)
    }

    fn function_names(&self) -> Vec<&'a str> {
        self.kernels.iter().map(|kernel| kernel.symbol.name).collect()
    }

    fn write(picks: &[(&Self, usize)], variables: &[&str]) -> Option<Vec<u8>> {
        object_writer::write(picks, variables)
    }
}

impl<'a> Object<'a> {
    /// Files the symbols other than those of kernels and descriptors.
    fn sort_out(&mut self, symbols: &[Symbol<'a>]) {
        let descriptors = self.kernels.len() * DESCRIPTOR_SIZE;
        let positions: HashMap<&str, usize> = self.function_names().into_iter().zip(0..).collect();
        for &symbol in symbols {
            match symbol.section {
                Some(".text") => {}
                Some(".rodata") if symbol.name.is_empty() => self.constants_symbol = Some(symbol),
                Some(".rodata") if symbol.value() < descriptors => {}
                Some(".rodata") => _ = self.variables.insert(symbol.name, symbol.at(symbol.value() - descriptors)),
                Some(_) => _ = self.variables.insert(symbol.name, symbol),
                None => match symbol.name.rsplit_once('.').and_then(|(owner, _)| positions.get(owner)) {
                    Some(&position) => self.kernels[position].figures.push(symbol),
                    None => self.maxima.push(symbol),
                },
            }
        }
    }
}

/// Sums of such numbers do not overflow.
fn is_modest(number: u64) -> bool {
    number >> 48 == 0
}

fn tables<'a>(header: &FileHeader64<LE>, output: &'a [u8]) -> Option<(Vec<Section<'a>>, Vec<Symbol<'a>>)> {
    let table = header.sections(LE, output).ok()?;
    let mut sections = Vec::new();
    for header in table.iter().skip(1) {
        (header.sh_addralign(LE) <= LARGEST_ALIGNMENT).then_some(())?;
        let name = str::from_utf8(table.section_name(LE, header).ok()?).ok()?;
        sections.push(Section { name, header: *header, data: header.data(LE, output).ok()? });
    }
    let symbol_table = table.symbols(LE, output, elf::SHT_SYMTAB).ok()?;
    let mut symbols = Vec::new();
    for (index, entry) in symbol_table.enumerate() {
        let name = str::from_utf8(symbol_table.symbol_name(LE, entry).ok()?).ok()?;
        let section = symbol_table.symbol_section(LE, entry, index).ok()?;
        let section = section.and_then(|index| sections.get(index.0 - 1)).map(|section| section.name);
        is_modest(entry.st_value(LE) | entry.st_size(LE)).then_some(())?;
        symbols.push(Symbol { name, section, entry: *entry });
    }
    Some((sections, symbols))
}

fn relocations<'a>(data: &[u8], symbols: &[Symbol<'a>], descriptors: usize) -> Option<Vec<Relocation<'a>>> {
    let read = |entry: &Rela64<LE>| {
        let symbol = symbols.get(entry.r_sym(LE, false) as usize)?;
        let base = match (symbol.name, symbol.section) {
            ("", Some(".rodata")) => descriptors as i64,
            ("", _) => return None,
            _ => 0,
        };
        is_modest(entry.r_offset.get(LE) | entry.r_addend.get(LE).unsigned_abs()).then_some(())?;
        let (offset, addend) = (entry.r_offset.get(LE) as usize, entry.r_addend.get(LE) - base);
        Some(Relocation { offset, entry: *entry, symbol: symbol.name, addend })
    };
    if data.is_empty() { Some(Vec::new()) } else { object::slice_from_all_bytes(data).ok()?.iter().map(read).collect() }
}

/// Splits off those from `start` on, and makes them count from there.
fn take_from<'a>(relocations: &mut Vec<Relocation<'a>>, start: usize) -> Vec<Relocation<'a>> {
    let count = relocations.iter().rev().take_while(|relocation| relocation.offset >= start).count();
    let taken = relocations.drain(relocations.len() - count..);
    taken.map(|relocation| Relocation { offset: relocation.offset - start, ..relocation }).collect()
}
