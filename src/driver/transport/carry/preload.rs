//! Kernel arguments that arrive in SGPRs. Firmware that preloads them skips the kernel's first 256 bytes, which a
//! resumed llc leaves out. They are put back as the function's `prologue` data.

use std::ops::Range;

use super::{Carrier, Reason};
use crate::output::Setting;
use crate::target::PreloadHeader;

const HEADER_WORDS: usize = 64;
// The encodings of gfx9, the only generation that needs the header.
const S_NOP: u32 = 0xbf80_0000;
const S_ENDPGM: u32 = 0xbf81_0000;
const S_BRANCH: u32 = 0xbf82_0000;
const S_WAITCNT_LGKMCNT_0: u32 = 0xbf8c_c07f;
const S_TRAP_2: u32 = 0xbf92_0002;
const S_LOAD_DWORD_IMM: u32 = 0xc002_0000;

/// Elsewhere, `inreg` on a kernel's argument means nothing.
pub(super) fn is_possible_on(processor: &str) -> bool {
    ["gfx90a", "gfx94", "gfx95", "gfx9-4", "gfx125"].iter().any(|family| processor.starts_with(family))
}

pub(super) fn restore(
    carrier: &mut Carrier,
    header: PreloadHeader,
    pointer: u32,
    sgprs: Range<u32>,
) -> Result<(), Reason> {
    if carrier.tail.contains(" prologue ") {
        return Err(Reason::Preload);
    }
    carrier.settings.push((Setting::KernargPreloadLength, sgprs.end - sgprs.start));
    let mut words = match header {
        PreloadHeader::Nops => Vec::new(),
        PreloadHeader::Trap => vec![if carrier.job.triple.contains("amdhsa") { S_TRAP_2 } else { S_ENDPGM }],
        PreloadHeader::Loads => loads(pointer, sgprs),
    };
    words.resize(HEADER_WORDS, S_NOP);
    let words: Vec<String> = words.iter().map(|word| format!("i32 {word}")).collect();
    let place = [" personality ", " !", " {"].iter().find_map(|next| carrier.tail.find(next)).ok_or(Reason::Preload)?;
    carrier.tail.insert_str(place, &format!(" prologue [{HEADER_WORDS} x i32] [{}]", words.join(", ")));
    Ok(())
}

/// Loads the arguments with the widest instructions that their alignment allows, and jumps to the code.
fn loads(pointer: u32, sgprs: Range<u32>) -> Vec<u32> {
    let mut words = Vec::new();
    let mut next = sgprs.start;
    while next < sgprs.end {
        let fits = |width: &u32| next + width <= sgprs.end && next.is_multiple_of((*width).min(4));
        let width = [8, 4, 2].into_iter().find(fits).unwrap_or(1);
        words.extend([S_LOAD_DWORD_IMM | width.ilog2() << 18 | next << 6 | pointer >> 1, (next - sgprs.start) * 4]);
        next += width;
    }
    words.push(S_WAITCNT_LGKMCNT_0);
    words.push(S_BRANCH | (HEADER_WORDS - words.len() - 1) as u32);
    words
}
