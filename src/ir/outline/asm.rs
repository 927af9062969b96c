//! Whether a module's inline or module-level asm may make the assembler read a file.

use memchr::memmem;

use super::is_bitcode;
use crate::ir::bitstream::{Bitstream, CONSTANTS_BLOCK, FUNCTION_BLOCK, Item, MODULE_BLOCK, without_wrapper};

/// The last two can put the name of a directive together from pieces.
const DIRECTIVES: [&str; 4] = [".include", ".incbin", ".macro", ".irp"];
const MODULE_ASM: u64 = 4;
/// One for each layout that the record has had.
const INLINE_ASM: [u64; 4] = [18, 23, 28, 30];

/// True also for a module that cannot be read.
pub fn asm_may_read_files(module: &[u8]) -> bool {
    let mut text = if is_bitcode(module) {
        let Some(text) = bitcode_asm(module) else { return true };
        text
    } else if memmem::find(module, b"asm").is_some() {
        unescaped(module)
    } else {
        return false;
    };
    text.make_ascii_lowercase();
    DIRECTIVES.iter().any(|directive| memmem::find(&text, directive.as_bytes()).is_some())
}

fn unescaped(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let escaped = piece.get(..2).and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        bytes.push(escaped.unwrap_or(b'\\'));
        bytes.extend(&piece[if escaped.is_some() { 2 } else { 0 }..]);
    }
    bytes
}

fn bitcode_asm(module: &[u8]) -> Option<Vec<u8>> {
    let (mut stream, block) = Bitstream::at_module(without_wrapper(module)?)?;
    let mut open = vec![block];
    let mut text = Vec::new();
    loop {
        let block = open.last_mut()?;
        match (block.id, stream.next(block)?) {
            (MODULE_BLOCK, Item::End) => return Some(text),
            (_, Item::End) => _ = open.pop(),
            (_, Item::Block(inner)) if [MODULE_BLOCK, FUNCTION_BLOCK, CONSTANTS_BLOCK].contains(&inner.id) => {
                open.push(inner);
            }
            (_, Item::Block(inner)) => stream.skip(&inner),
            (id, Item::Record(record)) => {
                let (code, fields) = record.split_first()?;
                if (id, *code) == (MODULE_BLOCK, MODULE_ASM) || id == CONSTANTS_BLOCK && INLINE_ASM.contains(code) {
                    text.extend(fields.iter().map(|&field| field as u8));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directive_is_found_in_any_spelling() {
        assert!(asm_may_read_files(br#"module asm "\2eInc\62in \22x\22""#));
        assert!(!asm_may_read_files(br#"call void asm "s_nop 0", ""() ; /usr/include"#));
    }
}
