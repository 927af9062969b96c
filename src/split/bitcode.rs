//! Takes functions out of bitcode by changing a few bits in place.
//!
//! A trip through text would reorder the lists of uses, and with them the code. This way every offset and value
//! number stays, and llc reads the remaining functions exactly as it would have.

use std::ops::Range;

use crate::ir::bitstream::{Bitstream, FUNCTION_BLOCK, FUNCTION_RECORD, Item, MAGIC};

const KERNEL_CONVENTION: u64 = 91;
/// LLVM skips a block whose id it does not know.
const UNKNOWN_BLOCK: u8 = 127;
/// Positions in a function's record, which starts with its code.
const CONVENTION: usize = 4;
const IS_DECLARATION: usize = 5;
const LINKAGE: usize = 6;
const VISIBILITY: usize = 10;
const FIELD_BITS: usize = 6;
const BLOCK_ID_BITS: usize = 8;

pub struct Bitcode<'a> {
    /// After the magic number, from where all positions count.
    bytes: &'a [u8],
    /// In the module's order.
    definitions: Vec<Definition>,
}

struct Definition {
    is_kernel: bool,
    /// The positions of [`IS_DECLARATION`], [`LINKAGE`] and [`VISIBILITY`], in bits.
    fields: [usize; 3],
    block_id: usize,
    /// In bytes.
    body: Range<usize>,
}

impl<'a> Bitcode<'a> {
    pub fn read(module: &'a [u8]) -> Option<Self> {
        let bytes = module.strip_prefix(MAGIC)?;
        let (mut stream, mut block) = Bitstream::at_module(module)?;
        let (mut definitions, mut bodies) = (Vec::new(), 0);
        loop {
            let after_code = stream.position() + block.code_width as usize;
            match stream.next(&mut block)? {
                Item::Record(record)
                    if record.first() == Some(&FUNCTION_RECORD) && *record.get(IS_DECLARATION)? == 0 =>
                {
                    let record = record.to_vec();
                    let position = |field| field_position(bytes, &record, field, stream.position());
                    let fields = [position(IS_DECLARATION)?, position(LINKAGE)?, position(VISIBILITY)?];
                    let is_kernel = record[CONVENTION] == KERNEL_CONVENTION;
                    definitions.push(Definition { is_kernel, fields, block_id: 0, body: 0..0 });
                }
                Item::Record(_) => {}
                Item::Block(inner) => {
                    let start = stream.position() / 8;
                    stream.skip(&inner);
                    if inner.id == FUNCTION_BLOCK {
                        let definition = definitions.get_mut(bodies)?;
                        (definition.block_id, definition.body) = (after_code, start..stream.position() / 8);
                        bodies += usize::from(bits(bytes, after_code, BLOCK_ID_BITS)? == FUNCTION_BLOCK);
                    }
                }
                Item::End => return (bodies == definitions.len()).then_some(Self { bytes, definitions }),
            }
        }
    }

    pub fn kernels(&self) -> usize {
        self.definitions.iter().filter(|definition| definition.is_kernel).count()
    }

    /// The bytes of each function's body.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.definitions.iter().map(|definition| &self.bytes[definition.body.clone()])
    }

    /// The module with the other definitions turned into plain declarations, of which no output shows anything.
    pub fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Vec<u8> {
        let mut module = [MAGIC, self.bytes].concat();
        let bytes = &mut module[MAGIC.len()..];
        for (_, definition) in self.definitions.iter().enumerate().filter(|&(number, _)| !is_kept(number)) {
            for (position, value) in definition.fields.into_iter().zip([1, 0, 0]) {
                set_bits(bytes, position, FIELD_BITS, value);
            }
            set_bits(bytes, definition.block_id, BLOCK_ID_BITS, UNKNOWN_BLOCK);
        }
        module
    }
}

/// Of a small field in a record that ends at `end`. LLVM writes these records as chunks of five bits and a flag.
fn field_position(bytes: &[u8], record: &[u64], field: usize, end: usize) -> Option<usize> {
    let mut position = end;
    for &value in record.get(field..)?.iter().rev() {
        position = position.checked_sub((value.max(1).ilog2() as usize / 5 + 1) * FIELD_BITS)?;
        if bits(bytes, position, FIELD_BITS)? != value & 31 | u64::from(value > 31) << 5 {
            return None;
        }
    }
    (*record.get(field)? < 32).then_some(position)
}

fn bits(bytes: &[u8], position: usize, width: usize) -> Option<u64> {
    let pair = u16::from_le_bytes(*bytes.get(position / 8..)?.first_chunk()?);
    Some(u64::from(pair >> (position % 8)) & ((1 << width) - 1))
}

fn set_bits(bytes: &mut [u8], position: usize, width: usize, value: u8) {
    for (bit, at) in (position..position + width).enumerate() {
        bytes[at / 8] = bytes[at / 8] & !(1 << (at % 8)) | (value >> bit & 1) << (at % 8);
    }
}
