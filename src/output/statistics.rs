//! Figures for each function in llc's assembly. Registers, spills and occupancy come from its comments, so it must be verbose.

use serde::{Deserialize, Serialize};

use super::flow::Flow;
use super::{Assembly, OutputError};

/// Counts are static, and leave out the functions that this one calls. Registers and scratch include them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    pub is_kernel: bool,
    pub instructions: u32,
    pub code_bytes: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: u32,
    /// Words of vector registers that are stored to scratch memory.
    pub vgpr_spills: u32,
    /// Writes of a lane, which is where SGPRs are spilled to.
    pub sgpr_spills: u32,
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
    /// Waves per SIMD; 0 where llc does not say, as for a function that is not an entry point.
    pub occupancy: u32,
    /// Outermost ones.
    pub loops: u32,
    pub loop_instructions: u32,
    /// In the outermost loops that hold an MFMA.
    pub mfma_loop_instructions: u32,
    pub mfma_loop_agpr_copies: u32,
}

impl Statistics {
    /// Each function's symbol and figures, in the order of the output.
    pub fn of_all(assembly: &Assembly) -> Vec<(String, Self)> {
        let read = |name: &str| Some((name.to_owned(), Self::of(assembly, name).ok()?));
        assembly.symbols().into_iter().filter_map(read).collect()
    }

    pub fn of(assembly: &Assembly, function: &str) -> Result<Self, OutputError> {
        let (code, trailer) = (assembly.code(function)?, assembly.trailer(function)?);
        let value = |key: &str| {
            let line = trailer.iter().find_map(|line| line.strip_prefix("; ")?.strip_prefix(key))?;
            line.split_whitespace().next()?.parse::<u32>().ok()
        };
        let flow = Flow::new(code);
        let all = || flow.blocks.iter().flatten();
        let mut statistics = Self {
            is_kernel: trailer.iter().any(|line| line == "; Kernel info:"),
            instructions: all().count() as u32,
            code_bytes: value("codeLenInByte =").unwrap_or(0),
            vgprs: value("NumVgprs:").unwrap_or(0),
            agprs: value("NumAgprs:").unwrap_or(0),
            sgprs: value("TotalNumSgprs:").or_else(|| value("NumSgprs:")).unwrap_or(0),
            vgpr_spills: code
                .iter()
                .filter_map(|line| spilled_bytes(line))
                .fold(0, |words, bytes| words.saturating_add(bytes / 4)),
            sgpr_spills: all().filter(|inst| inst.starts_with("v_writelane_b32")).count() as u32,
            scratch_bytes: value("ScratchSize:").unwrap_or(0),
            lds_bytes: value("LDSByteSize:").unwrap_or(0),
            occupancy: value("Occupancy:").unwrap_or(0),
            ..Self::default()
        };
        for cycle in flow.loops.iter().filter(|cycle| cycle.depth == 1) {
            let count =
                |is_counted: fn(&str) -> bool| flow.instructions_in(cycle).filter(|it| is_counted(it)).count() as u32;
            statistics.loops += 1;
            statistics.loop_instructions += count(|_| true);
            if count(is_mfma) > 0 {
                statistics.mfma_loop_instructions += count(|_| true);
                statistics.mfma_loop_agpr_copies += count(|inst| inst.starts_with("v_accvgpr_"));
            }
        }
        Ok(statistics)
    }
}

pub fn is_mfma(inst: &str) -> bool {
    inst.starts_with("v_mfma") || inst.starts_with("v_smfmac")
}

/// Reads `buffer_store_dword ... ; 4-byte Folded Spill`.
fn spilled_bytes(line: &str) -> Option<u32> {
    let (inst, comment) = line.split_once("; ")?;
    let (bytes, kind) = comment.split_once("-byte ")?;
    bytes.parse().ok().filter(|_| inst.contains("_store_") && kind.ends_with("Spill"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_comments_are_read() {
        let text = "k:\n\tscratch_store_dwordx2 off, v[0:1], off ; 8-byte Folded Spill\n.LBB0_1:\n\
                    \tv_accvgpr_write_b32 a0, v0\n\tv_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]\n\ts_cbranch_scc1 .LBB0_1\n\
                    .LBB0_2:\n\tv_accvgpr_read_b32 v0, a0 ; Reload Reuse\n\ts_cbranch_scc1 .LBB0_2\n\ts_endpgm\n\
                    .Lfunc_end0:\n\t.size\tk, .Lfunc_end0-k\n; Kernel info:\n; NumVgprs: 2\n; NumAgprs: 4\n; Occupancy: 8\n";
        let expected = Statistics {
            is_kernel: true,
            instructions: 7,
            vgprs: 2,
            agprs: 4,
            vgpr_spills: 2,
            occupancy: 8,
            loops: 2,
            loop_instructions: 5,
            mfma_loop_instructions: 3,
            mfma_loop_agpr_copies: 1,
            ..Statistics::default()
        };
        assert_eq!(Statistics::of_all(&Assembly::parse(text.as_bytes())), [("k".to_owned(), expected)]);
    }
}
