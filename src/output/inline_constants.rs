//! Swaps the stand-ins in SDWA operands for the inline constants that llc refuses there. For gfx9 and gfx10.

use super::Code;
use crate::target::encoding::{self, SdwaSource};
use crate::target::sdwa::{Part, Placeholders};

impl Code<'_> {
    pub fn swap_stand_ins(self, placeholders: &Placeholders) {
        match self {
            Self::Lines(lines) => {
                for line in lines.iter_mut().filter(|line| line.contains("_sdwa ") && line.contains(" src_")) {
                    *line = swap_in_line(line, placeholders);
                }
            }
            Self::Bytes(bytes) => swap_in_bytes(bytes, placeholders),
        }
    }
}

/// A line reads `v_add_u32_sdwa v0, v1, src_vccz dst_sel:DWORD ... src0_sel:WORD_1 src1_sel:BYTE_0`.
fn swap_in_line(line: &str, placeholders: &Placeholders) -> String {
    let mut words: Vec<String> = line.split(' ').map(str::to_owned).collect();
    // After the opcode and the result.
    for (source, at) in (2..words.len().min(4)).enumerate() {
        for (stand_in, constant) in placeholders.iter() {
            let select = |part: Part| format!("src{source}_sel:{}", part.name());
            if words[at].trim_end_matches(',') == stand_in.register
                && let Some(select_at) = words.iter().position(|word| *word == select(stand_in.part))
            {
                words[at] = words[at].replace(stand_in.register, &constant.to_string());
                words[select_at] = select(Part::Dword);
            }
        }
    }
    words.join(" ")
}

fn swap_in_bytes(mut code: &mut [u8], placeholders: &Placeholders) {
    while let Some((head, _)) = code.split_first_chunk_mut::<8>() {
        let mut bits = u64::from_le_bytes(*head);
        let length = encoding::length(bits, placeholders.generation).min(code.len());
        for source in SdwaSource::BOTH {
            let is_there = |code, part| source.scalar_in(bits) == Some((code, part));
            if let Some((_, constant)) = placeholders.iter().find(|(it, _)| is_there(it.code, it.part)) {
                bits = source.with_scalar(bits, constant.code, Part::Dword);
                code[..8].copy_from_slice(&bits.to_le_bytes());
            }
        }
        code = &mut code[length..];
    }
}
