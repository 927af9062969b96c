//! Which kernels get a second try by default.

use memchr::memmem;
use object::LittleEndian as LE;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};

use crate::analysis::Pressure;
use crate::cli::Tuning;
use crate::output::Format;
use crate::output::statistics::Statistics;
use crate::passes::Context;
use crate::target::budget::Budget;

/// A guess from the code just after selection. A wrong one only costs time.
pub fn is_likely(cx: &Context, tuning: Tuning) -> bool {
    // With two files, every accumulator that other instructions touch is copied, whatever the room.
    let room = |budget: Budget| if cx.target.has_unified_accumulators() { budget.vgprs } else { budget.vgprs / 2 };
    tuning == Tuning::All || cx.budget().is_some_and(|budget| Pressure::new(cx).peak() > room(budget))
}

pub fn is_distressed(statistics: &Statistics) -> bool {
    statistics.vgpr_spills > 0 || statistics.mfma_loop_agpr_copies > 0
}

/// A quick look at an HSA module's output. It never misses a kernel in distress, so the choice is the same for either format.
pub fn may_hold_distress(output: &[u8], format: Format) -> bool {
    let counts = |key: &'static str| memmem::find_iter(output, key).map(move |at| &output[at + key.len()..]);
    // In MessagePack a zero is one byte.
    let zero: &[u8] = if format == Format::Object { b"\0" } else { b": 0" };
    let has_any = |key| counts(key).any(|rest| !rest.starts_with(zero));
    has_any(".vgpr_spill_count")
        || has_any(".sgpr_spill_count") && has_any(".private_segment_fixed_size")
        || match format {
            Format::Assembly => memmem::find(output, b"v_accvgpr_").is_some(),
            Format::Object => {
                code_sections(output).is_none_or(|sections| sections.into_iter().any(may_copy_agprs_in_loop))
            }
        }
}

fn code_sections(object: &[u8]) -> Option<Vec<&[u8]>> {
    let sections = FileHeader64::<LE>::parse(object).ok()?.sections(LE, object).ok()?;
    let is_code =
        |section: &&object::elf::SectionHeader64<LE>| section.sh_flags(LE).contains(object::elf::SHF_EXECINSTR);
    sections.iter().filter(is_code).map(|section| section.data(LE, object).ok()).collect()
}

/// Whether a word that reads like an AGPR copy is in reach of one that reads like a branch back, in gfx9's encoding.
fn may_copy_agprs_in_loop(code: &[u8]) -> bool {
    const SET_PC: u32 = 0xbe80_1d00;
    let mut last_copy = None;
    (0i64..).zip(code.as_chunks::<4>().0).any(|(at, &bytes)| {
        let word = u32::from_le_bytes(bytes);
        let (is_read_or_write, is_move) = (matches!(word >> 16, 0xd3d8 | 0xd3d9), word & 0xfe01_fe00 == 0x7e00_a400);
        if is_read_or_write || is_move {
            last_copy = Some(at);
        }
        let is_branch = matches!(word >> 16, 0xbf82 | 0xbf84..=0xbf89);
        last_copy.is_some_and(|copy| word & !0xff == SET_PC || is_branch && at + 1 + i64::from(word as i16) <= copy)
    })
}
