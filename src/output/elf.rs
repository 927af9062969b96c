//! llc's object output, patched in place.

use std::collections::HashMap;
use std::ops::Range;

use object::LittleEndian as LE;
use object::elf::{FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, NoteIterator, SectionHeader, Sym};

use super::setting::LAST_CONFIG_ADDRESS;
use super::{OutputError, Patch, pal, symbol_of};

const OS_ABI_PAL: u8 = 65;
const SYMBOL_WITH_HEADER: u8 = 10;
const KERNEL_HEADER_SIZE: usize = 256;
const NOTE_PAL_PAIRS: u32 = 12;
const NOTE_MESSAGE_PACK: u32 = 32;

pub struct Elf {
    bytes: Vec<u8>,
    symbols: HashMap<String, Symbol>,
    config: Option<Section>,
    pal_notes: Option<Section>,
}

struct Symbol {
    contents: Range<usize>,
    /// Whether it starts with an `amd_kernel_code_t`.
    has_header: bool,
}

struct Section {
    header: usize,
    contents: Range<usize>,
}

impl Elf {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, OutputError> {
        let data = bytes.as_slice();
        let file = FileHeader64::<LE>::parse(data)?;
        let sections = file.sections(LE, data)?;
        let within_file = |start: u64, size: u64| {
            let end = start.checked_add(size).filter(|&end| end <= data.len() as u64)?;
            Some(start as usize..end as usize)
        };
        let named = |name: &str| {
            let (index, section) = sections.section_by_name(LE, name.as_bytes())?;
            let header = file.e_shoff(LE) as usize + index.0 * size_of::<SectionHeader64<LE>>();
            Some(Section { header, contents: within_file(section.sh_offset(LE), section.sh_size(LE))? })
        };
        let table = sections.symbols(LE, data, object::elf::SHT_SYMTAB)?;
        let mut symbols = HashMap::new();
        for (index, symbol) in table.enumerate() {
            let Some(section) = table.symbol_section(LE, symbol, index)? else { continue };
            let start = sections.section(section)?.sh_offset(LE).saturating_add(symbol.st_value(LE));
            if let Some(contents) = within_file(start, symbol.st_size(LE)) {
                let name = String::from_utf8_lossy(table.symbol_name(LE, symbol)?).into_owned();
                symbols.insert(name, Symbol { contents, has_header: symbol.st_type().0 == SYMBOL_WITH_HEADER });
            }
        }
        let is_pal = file.e_ident().os_abi.0 == OS_ABI_PAL;
        Ok(Self { symbols, config: named(".AMDGPU.config"), pal_notes: named(".note").filter(|_| is_pal), bytes })
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn code_mut(&mut self, function: &str) -> Result<&mut [u8], OutputError> {
        let symbol = self.symbols.get(symbol_of(function)).ok_or_else(|| OutputError::NoFunction(function.into()))?;
        let header = if symbol.has_header { KERNEL_HEADER_SIZE } else { 0 };
        self.bytes[symbol.contents.clone()].get_mut(header..).ok_or(OutputError::Malformed("kernel header"))
    }

    pub(super) fn apply(&mut self, patches: &[Patch]) -> Result<(), OutputError> {
        let records = self.config_records();
        for patch in patches {
            self.patch_descriptor(patch)?;
            let is_wanted = |&offset: &usize| Some(self.word(offset) / 4) == patch.setting.register();
            if let Some(pair) = records.get(patch.position).into_iter().flatten().copied().find(is_wanted) {
                self.patch_word(pair + 4, patch);
            }
        }
        self.patch_pal_notes(patches)
    }

    /// Patches a kernel's descriptor or header, if it has one. Says whether that changed it.
    pub fn patch_descriptor(&mut self, patch: &Patch) -> Result<bool, OutputError> {
        let name = symbol_of(&patch.function);
        let (symbol, offset) = match (self.symbols.get(&format!("{name}.kd")), self.symbols.get(name)) {
            (Some(descriptor), _) => (descriptor, patch.setting.descriptor_offset()),
            (None, Some(code)) => (code, patch.setting.header_offset().filter(|_| code.has_header)),
            (None, None) => return Err(OutputError::NoFunction(patch.function.clone())),
        };
        match offset {
            Some(offset) if offset + 4 > symbol.contents.len() => Err(OutputError::Malformed("kernel descriptor")),
            Some(offset) => Ok(self.patch_word(symbol.contents.start + offset, patch)),
            None => Ok(false),
        }
    }

    /// For each function, the offsets of its pairs of address and value in Mesa's list.
    fn config_records(&self) -> Vec<Vec<usize>> {
        let contents = self.config.as_ref().map_or(0..0, |section| section.contents.clone());
        let pairs: Vec<usize> = contents.clone().step_by(8).take(contents.len() / 8).collect();
        pairs.split_inclusive(|&pair| self.word(pair) == LAST_CONFIG_ADDRESS).map(<[usize]>::to_vec).collect()
    }

    fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|index| self.bytes[offset + index]))
    }

    fn patch_word(&mut self, offset: usize, patch: &Patch) -> bool {
        let old = self.word(offset);
        self.bytes[offset..offset + 4].copy_from_slice(&patch.applied_to(old).to_le_bytes());
        self.word(offset) != old
    }

    fn patch_pal_notes(&mut self, patches: &[Patch]) -> Result<(), OutputError> {
        let Some(section) = self.pal_notes.take() else { return Ok(()) };
        let mut notes = NoteIterator::<FileHeader64<LE>>::new(LE, 4, &self.bytes[section.contents.clone()])?;
        let mut contents = Vec::new();
        while let Some(note) = notes.next()? {
            let kind = note.n_type(LE).0;
            let body = match kind {
                NOTE_PAL_PAIRS => pal::patch_pairs(note.desc(), patches),
                NOTE_MESSAGE_PACK => pal::patch_message_pack(note.desc(), patches)?,
                _ => note.desc().to_vec(),
            };
            contents.extend([note.n_namesz(LE), body.len() as u32, kind].into_iter().flat_map(u32::to_le_bytes));
            for part in [note.name_bytes(), &body] {
                contents.extend(part);
                contents.resize(contents.len().next_multiple_of(4), 0);
            }
        }
        self.pal_notes = Some(self.replace(section, &contents));
        Ok(())
    }

    /// Contents that have outgrown their place move to the end of the file, so that nothing else has to.
    fn replace(&mut self, section: Section, contents: &[u8]) -> Section {
        let mut start = section.contents.start;
        self.bytes[section.contents.clone()].fill(0);
        if contents.len() > section.contents.len() {
            start = self.bytes.len().next_multiple_of(8);
            self.bytes.resize(start + contents.len(), 0);
        }
        self.bytes[start..][..contents.len()].copy_from_slice(contents);
        let place = [start as u64, contents.len() as u64].map(u64::to_le_bytes);
        let field = section.header + std::mem::offset_of!(SectionHeader64<LE>, sh_offset);
        self.bytes[field..field + 16].copy_from_slice(place.as_flattened());
        Section { contents: start..start + contents.len(), ..section }
    }
}
