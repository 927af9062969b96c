//! Bounds on the input, far above real use. What is past them is refused before any work.

use std::io::{self, Read};

pub const INPUT_BYTES: u64 = 1 << 30;
/// Of the brackets in IR text. llc's parser overflows its stack at some thousands.
pub const NESTING: usize = 1000;
/// Of all response files of a call together. Their words have to fit on llc's command line.
pub const RESPONSE_BYTES: u64 = 1 << 20;
pub const RESPONSE_FILES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum Exceeded {
    #[error("the input is larger than the limit of {} MiB", INPUT_BYTES >> 20)]
    Input,
    #[error("line {0}: brackets are nested more deeply than the limit of {NESTING}")]
    Nesting(usize),
    #[error("the response files are larger than the limit of {} KiB", RESPONSE_BYTES >> 10)]
    ResponseBytes,
    #[error("more response files are named than the limit of {RESPONSE_FILES}")]
    ResponseFiles,
}

/// Nothing if there is more than `limit`, however much more.
pub fn read_at_most(input: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    input.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() as u64 <= limit))
}

pub fn check_nesting(ir: &[u8]) -> Result<(), Exceeded> {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(&byte) = ir.get(at) {
        at += 1;
        match byte {
            b'(' | b'[' | b'{' | b'<' if depth == NESTING => {
                return Err(Exceeded::Nesting(1 + memchr::memchr_iter(b'\n', &ir[..at]).count()));
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            b'"' => at += memchr::memchr(b'"', &ir[at..]).map_or(ir.len(), |end| end + 1),
            b';' => at += memchr::memchr2(b'\n', b'\r', &ir[at..]).unwrap_or(ir.len()),
            _ => {}
        }
    }
    Ok(())
}
