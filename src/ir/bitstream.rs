//! Reads LLVM's bitstream container: <https://llvm.org/docs/BitCodeFormat.html>.
//!
//! Damaged input gives None. The `llvm-bitcode` crate would panic on it, or allocate whatever length it reads.

use std::collections::HashMap;

pub const MAGIC: &[u8] = b"BC\xC0\xDE";
pub const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";
const BLOCK_INFO: u64 = 0;
pub const MODULE_BLOCK: u64 = 8;
pub const CONSTANTS_BLOCK: u64 = 11;
pub const FUNCTION_BLOCK: u64 = 12;
pub const FUNCTION_RECORD: u64 = 8;
const TRIPLE_RECORD: u64 = 2;

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// Takes the encoding of its elements from the next entry.
    Array,
    Blob,
}

type Abbreviation = Vec<Encoding>;

pub struct Block {
    pub id: u64,
    pub code_width: u32,
    end: usize,
    abbreviations: Vec<Abbreviation>,
}

pub enum Item<'a> {
    /// To be read to its end, or skipped.
    Block(Block),
    /// The code, then the fields.
    Record(&'a [u64]),
    End,
}

pub struct Bitstream<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
    /// The abbreviations that every block with an id starts with.
    shared: HashMap<u64, Vec<Abbreviation>>,
    record: Vec<u64>,
}

/// The module's target triple.
pub fn triple(module: &[u8]) -> Option<Vec<u8>> {
    let (mut stream, mut block) = Bitstream::at_module(without_wrapper(module)?)?;
    loop {
        match stream.next(&mut block)? {
            Item::Record([TRIPLE_RECORD, characters @ ..]) => {
                return characters.iter().map(|&it| it.try_into().ok()).collect();
            }
            Item::Record(_) => {}
            Item::Block(inner) => stream.skip(&inner),
            Item::End => return None,
        }
    }
}

/// The wrapper's third word is the offset of the bitcode.
pub fn without_wrapper(module: &[u8]) -> Option<&[u8]> {
    if !module.starts_with(WRAPPER_MAGIC) {
        return Some(module);
    }
    module.get(u32::from_le_bytes(*module.get(8..)?.first_chunk()?) as usize..)
}

impl<'a> Bitstream<'a> {
    /// Enters the block of the module. Positions count from after the magic number.
    pub fn at_module(module: &'a [u8]) -> Option<(Self, Block)> {
        let mut stream =
            Self { bytes: module.strip_prefix(MAGIC)?, position: 0, shared: HashMap::new(), record: Vec::new() };
        loop {
            let mut top_level = Block { id: u64::MAX, code_width: 2, end: usize::MAX, abbreviations: Vec::new() };
            match stream.next(&mut top_level)? {
                Item::Block(block) if block.id == MODULE_BLOCK => return Some((stream, block)),
                Item::Block(block) => stream.skip(&block),
                Item::Record(_) | Item::End => return None,
            }
        }
    }

    /// In bits.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn skip(&mut self, block: &Block) {
        self.position = block.end;
    }

    pub fn next(&mut self, block: &mut Block) -> Option<Item<'_>> {
        loop {
            match self.fixed(block.code_width)? {
                0 => {
                    self.align();
                    return Some(Item::End);
                }
                1 => match self.enter()? {
                    info if info.id == BLOCK_INFO => self.block_info(&info)?,
                    inner => return Some(Item::Block(inner)),
                },
                2 => block.abbreviations.push(self.abbreviation()?),
                3 => return self.plain_record().map(Item::Record),
                id => return self.abbreviated_record(block.abbreviations.get(id as usize - 4)?).map(Item::Record),
            }
        }
    }

    fn enter(&mut self) -> Option<Block> {
        let (id, code_width) = (self.variable(8)?, self.width(4).filter(|width| *width > 0)?);
        self.align();
        let words = self.fixed(32)? as usize;
        let abbreviations = self.shared.get(&id).cloned().unwrap_or_default();
        Some(Block { id, code_width, end: self.position + words * 32, abbreviations })
    }

    fn block_info(&mut self, block: &Block) -> Option<()> {
        const SET_BLOCK_ID: u64 = 1;
        let mut subject = None;
        loop {
            match self.fixed(block.code_width)? {
                0 => break,
                2 => {
                    let abbreviation = self.abbreviation()?;
                    self.shared.entry(subject?).or_default().push(abbreviation);
                }
                3 => {
                    if let [SET_BLOCK_ID, id] = *self.plain_record()? {
                        subject = Some(id);
                    }
                }
                _ => return None,
            }
        }
        self.align();
        Some(())
    }

    fn abbreviation(&mut self) -> Option<Abbreviation> {
        (0..self.variable(5)?).map(|_| self.encoding()).collect()
    }

    fn encoding(&mut self) -> Option<Encoding> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(Encoding::Literal);
        }
        match self.fixed(3)? {
            1 => self.width(5).map(Encoding::Fixed),
            2 => self.width(5).map(|width| if width == 0 { Encoding::Literal(0) } else { Encoding::Variable(width) }),
            3 => Some(Encoding::Array),
            // Six-bit characters, which are left undecoded.
            4 => Some(Encoding::Fixed(6)),
            5 => Some(Encoding::Blob),
            _ => None,
        }
    }

    fn plain_record(&mut self) -> Option<&[u64]> {
        self.record.clear();
        self.push(Encoding::Variable(6))?;
        self.push_array(Encoding::Variable(6))?;
        Some(&self.record)
    }

    fn abbreviated_record(&mut self, abbreviation: &[Encoding]) -> Option<&[u64]> {
        self.record.clear();
        let mut encodings = abbreviation.iter().copied();
        while let Some(encoding) = encodings.next() {
            match encoding {
                Encoding::Array => self.push_array(encodings.next()?)?,
                Encoding::Blob => {
                    let bytes = self.length()?;
                    self.align();
                    self.position += bytes * 8;
                    self.align();
                }
                scalar => self.push(scalar)?,
            }
        }
        Some(&self.record)
    }

    fn push_array(&mut self, element: Encoding) -> Option<()> {
        (0..self.length()?).try_for_each(|_| self.push(element))
    }

    fn push(&mut self, encoding: Encoding) -> Option<()> {
        let value = match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width)?,
            Encoding::Variable(width) => self.variable(width)?,
            Encoding::Array | Encoding::Blob => return None,
        };
        self.record.push(value);
        Some(())
    }

    fn length(&mut self) -> Option<usize> {
        usize::try_from(self.variable(6)?).ok().filter(|length| *length / 8 <= self.bytes.len())
    }

    fn width(&mut self, chunk: u32) -> Option<u32> {
        u32::try_from(self.variable(chunk)?).ok().filter(|width| *width <= 32)
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// `width` is at most 32. A stream ends with tables that are never read, so 8 bytes are always left.
    fn fixed(&mut self, width: u32) -> Option<u64> {
        let window = u64::from_le_bytes(*self.bytes.get(self.position / 8..)?.first_chunk()?);
        let value = window >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        Some(value)
    }

    /// The top bit of each chunk says whether another follows.
    fn variable(&mut self, width: u32) -> Option<u64> {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more).checked_shl(shift)?;
            if chunk & more == 0 {
                return Some(value);
            }
            shift += width - 1;
        }
    }
}
